"""Scenarios as people type them: whatever can mean only one thing is put in the model's form."""

import os
import re
import shlex
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from k8sim.manifests import convert
from k8sim.manifests.conversion import SEQUENCES, branch, describe, fields_of
from k8sim.manifests.text import too_deep
from k8sim.manifests.yaml_text import Spelt, resolve
from k8sim.pools.model import NodePool
from k8sim_events.errors import InputError
from k8sim_events.objects.selectors import LabelSelector

T = TypeVar("T")

_SCALARS = {
    bool: (inspect.BoolType,),
    int: (inspect.IntType, inspect.FloatType),
    float: (inspect.FloatType,),
    str: (inspect.StrType, inspect.LiteralType, inspect.DateTimeType),
}


def interpret(typed: Any, kind: type[T], source: str) -> T:
    """`typed` is what `load_spelt` gives, or a Python caller's dicts and structs."""
    try:
        return convert(_Reader(source).read(typed, describe(kind), ""), kind, source)
    except RecursionError:
        raise too_deep(source) from None


class _Reader:
    def __init__(self, source: str) -> None:
        self._source = source

    def read(self, value: Any, kind: inspect.Type, path: str) -> Any:
        """What it cannot mend, it leaves for `convert` to name."""
        members = _members(kind)
        if value is None or isinstance(kind, inspect.AnyType):
            return self._plain(value, path)
        if not isinstance(value, dict | list | Spelt):
            value = self._plain(value, path)
        wanted = branch(kind, value)
        if isinstance(wanted, SEQUENCES):
            if isinstance(value, str) and "," in value and not path.endswith("cluster"):
                raise self._error(path, "expected a list; write it in brackets, as [a, b]")
            items = value if isinstance(value, list | tuple) else [value]
            return [
                self.read(item, _item_kind(wanted, item, path), f"{path}[{index}]")
                for index, item in enumerate(items)
            ]
        if isinstance(value, dict) and isinstance(wanted, inspect.StructType):
            return self._struct(value, wanted, path)
        if isinstance(value, dict) and isinstance(wanted, inspect.DictType):
            return {
                str(key): self.read(item, wanted.value_type, f"{path}.{key}")
                for key, item in value.items()
            }
        if isinstance(value, dict | list | tuple):
            return self._plain(value, path)
        return _scalar(value, members)

    def _struct(self, value: dict[Any, Any], kind: inspect.StructType, path: str) -> dict[str, Any]:
        fields = fields_of(kind.cls)
        names = {_bare(name): name for name in fields}
        read: dict[str, Any] = {}
        for key, item in value.items():
            name = names.get(_bare(str(key)), str(key))
            place = f"{path}.{name}" if path else name
            if name in read:
                raise self._error(path, f"{name!r} is there twice, in two spellings; keep one")
            if name == "selector" and isinstance(item, dict | list):
                item = self._selector(item, place)
            elif name == "kubectl" and isinstance(item, list):
                item = self._command(item, place)
            read[name] = self.read(item, fields.get(name, inspect.AnyType()), place)
        return read

    def _selector(self, given: dict[str, Any] | list[Any], path: str) -> str:
        """Labels, a LabelSelector or a list of clauses, as kubectl's `-l` writes them."""
        if isinstance(given, list):
            return ",".join(self._typed(given, list[str], path))
        if not {"matchlabels", "matchexpressions"} & {_bare(str(key)) for key in given}:
            given = {"matchLabels": given}
        return str(self._typed(given, LabelSelector, path))

    def _command(self, given: list[Any], path: str) -> str:
        words = self._typed(given, list[str], path)
        if len(words) > 1 and " " in words[0]:
            raise self._error(path, "a step is one command; list several under `steps`")
        return words[0] if len(words) == 1 else shlex.join(words)

    def _typed(self, value: Any, kind: Any, path: str) -> Any:
        return convert(self.read(value, describe(kind), path), kind, f"{self._source}: {path}")

    def _plain(self, value: Any, path: str) -> Any:
        try:
            return msgspec.to_builtins(value, enc_hook=_builtin)
        except TypeError as error:
            raise self._error(path, str(error)) from None

    def _error(self, path: str, problem: str) -> InputError:
        return InputError(": ".join(filter(None, (self._source, path, problem))))


def _members(kind: inspect.Type) -> list[inspect.Type]:
    listed = kind.types if isinstance(kind, inspect.UnionType) else (kind,)
    return [branch(member, None) for member in listed]


def _item_kind(sequence: Any, item: Any, path: str) -> inspect.Type:
    """The model leaves the items of `cluster` open; those that are no manifests are pools."""
    is_pool = path == "cluster" and isinstance(item, dict) and "kind" not in item
    kind: inspect.Type = describe(NodePool) if is_pool else sequence.item_type
    return kind


def _scalar(given: Any, members: list[inspect.Type]) -> Any:
    """Where text is wanted, `1.10` and `on` are the text that was typed; elsewhere "3" is 3."""
    meanings: tuple[Any, ...]
    if isinstance(given, Spelt):
        text, meanings = given.text, (given.value, given.text)
    elif isinstance(given, str):
        text, meanings = given, (given, resolve(given))
    else:
        text = str(given).lower()
        meanings = (given, int(given) if text.endswith(".0") else given, text)
    for member in members:
        if isinstance(member, inspect.LiteralType):
            return {_bare(str(each)): each for each in member.values}.get(_bare(text), meanings[0])
    for meaning in meanings:
        if any(isinstance(member, _SCALARS.get(type(meaning), ())) for member in members):
            return meaning
    return meanings[0]


def _bare(word: str) -> str:
    """What `keep-going`, `keep_going` and `keepGoing` have in common."""
    return re.sub(r"[-_ ]", "", word).lower()


def _builtin(value: Any) -> Any:
    if isinstance(value, Spelt):
        return value.value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):  # NumPy's
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be written in a scenario")
