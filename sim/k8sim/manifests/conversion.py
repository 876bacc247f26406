"""From builtins to typed structs, with errors that a person can act on.

Messages name places and types, and never quote a free-text value: it may be a secret.
"""

import re
from collections import deque
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, TypeVar, overload

import msgspec
from msgspec import inspect

from k8sim_events.errors import InputError
from k8sim_events.wording import did_you_mean

T = TypeVar("T")

_AT = re.compile(r"(.*?)(?: - at `(?:key` in `)?\$\.?(.*)`)?", re.DOTALL)
_MISMATCH = re.compile(r"Expected `([^`]*)`, got `([^`]*)`")
_BOUND = re.compile(r"Expected `(\w+)` (of length )?([<>]=?) (\S+)")
_SIGNS = {"<": "below", "<=": "of at most", ">": "above", ">=": "of at least"}
_NOUNS = {
    "array": "a list",
    "bool": "true or false",
    "datetime": "a time such as 2026-01-01T00:00:00Z",
    "float": "a number",
    "int": "a whole number",
    "null": "nothing",
    "object": "a mapping",
    "str": "text",
}
SEQUENCES = (inspect.ListType, inspect.VarTupleType, inspect.SetType, inspect.FrozenSetType)
_HOLDERS: dict[type, tuple[type[inspect.Type], ...]] = {
    dict: (inspect.StructType, inspect.DictType),
    list: SEQUENCES,
    tuple: SEQUENCES,
}


@overload
def convert(value: Any, kind: type[T], source: str, at: str = "") -> T: ...
@overload
def convert(value: Any, kind: Any, source: str, at: str = "") -> Any: ...
def convert(value: Any, kind: Any, source: str, at: str = "") -> Any:
    """`value` as a `kind`. A null stands for a field that is not there.

    `at` is its path, if it is a part of something larger.
    """
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError:
        return convert_carefully(value, kind, source, at=at)


def convert_carefully(
    value: Any,
    kind: Any,
    source: str,
    on_unknown: Callable[[str], object] | None = None,
    at: str = "",
) -> Any:
    """The slow path. Unknown fields are errors, or are dropped and told to `on_unknown`."""
    tidy = _Tidier(describe(kind), source, on_unknown, at).tidy(value, describe(kind), at)
    try:
        return msgspec.convert(tidy, kind)
    except msgspec.ValidationError as error:
        found = _AT.fullmatch(str(error))
        assert found
        raise _error(source, ".".join(filter(None, (at, found[2]))), _reword(found[1])) from None


describe: Callable[[Any], inspect.Type] = cache(inspect.type_info)


def _error(source: str, path: str, problem: str) -> InputError:
    return InputError(f"{source}: {path}: {problem}" if path else f"{source}: {problem}")


def _reword(problem: str) -> str:
    if found := _MISMATCH.fullmatch(problem):
        wanted = [name for name in found[1].split(" | ") if name != "null"]
        problem = (
            f"expected {' or '.join(_NOUNS.get(name, name) for name in wanted)}, "
            f"not {(_NOUNS | {'float': 'a fraction'}).get(found[2], found[2])}"
        )
        if "str" in wanted and found[2] in ("bool", "float", "int"):
            return f"{problem}; put it in quotes"
        if "array" in wanted and found[2] in ("object", "str"):
            return f"{problem}; begin each item with `- `"
        if found[2] == "str" and {"bool", "float", "int"} & set(wanted):
            return f"{problem}; write it without quotes"
        return problem
    if found := _BOUND.fullmatch(problem):
        kind, length, sign, bound = found.groups()
        if length:
            return "must not be empty" if (sign, bound) == (">=", "1") else problem.lower()
        return f"expected {_NOUNS[kind]} {_SIGNS[sign]} {bound.removesuffix('.0')}"
    problem = re.sub(r"Expected `str` matching regex", "a name here must match", problem)
    problem = re.sub(r"Object missing required field `(.*)`", r"the field '\1' is missing", problem)
    return problem[0].lower() + problem[1:]


def _not_text(key: str, value: object) -> str:
    if key == "matchLabels":
        return "expected text; here the labels stand by themselves, without matchLabels"
    if isinstance(value, dict | list):
        return f"expected text, not {_NOUNS['object' if isinstance(value, dict) else 'array']}"
    return "expected text; put it in quotes"


class _Tidier:
    """Walks a value beside its type: drops nulls, and checks field names and enums."""

    def __init__(
        self, root: inspect.Type, source: str, on_unknown: Callable[[str], object] | None, at: str
    ) -> None:
        self._root = root
        self._at = at.split(".") if at else []
        self._source = source
        self._on_unknown = on_unknown

    def tidy(self, value: Any, kind: inspect.Type, path: str) -> Any:
        kind = branch(kind, value)
        if isinstance(value, dict):
            if isinstance(kind, inspect.StructType):
                return self._struct(value, kind, path)
            if isinstance(kind, inspect.DictType):
                return self._dict(value, kind.value_type, path)
        elif isinstance(value, list | tuple) and isinstance(kind, SEQUENCES):
            return [
                self.tidy(item, kind.item_type, f"{path}[{index}]")
                for index, item in enumerate(value)
                if item is not None
            ]
        elif isinstance(value, float) and value.is_integer():
            return int(value)  # kubectl sends 30.0 as 30
        elif isinstance(kind, inspect.LiteralType) and value not in kind.values:
            choices = [str(choice) for choice in kind.values if choice != ""]
            problem = f"must be one of {', '.join(choices)}{did_you_mean(str(value), choices)}"
            raise _error(self._source, path, problem)
        return value

    def _dict(self, value: dict[str, Any], kind: inspect.Type, path: str) -> dict[str, Any]:
        if isinstance(kind, inspect.AnyType):
            return value
        tidy = {}
        for key, item in value.items():
            if item is not None:
                tidy[key] = self.tidy(item, kind, f"{path}.{key}")
            # As in Go, a null among strings is an empty one. msgspec would not name the key.
            if isinstance(kind, inspect.StrType) and not isinstance(tidy.setdefault(key, ""), str):
                raise _error(self._source, f"{path}.{key}", _not_text(key, item))
        return tidy

    def _struct(self, value: dict[str, Any], kind: inspect.StructType, path: str) -> dict[str, Any]:
        fields = fields_of(kind.cls)
        tidy = {}
        for key, item in value.items():
            if key in fields:
                if item is not None and not isinstance(fields[key], inspect.RawType):
                    tidy[key] = self.tidy(item, fields[key], f"{path}.{key}" if path else key)
            elif key == kind.tag_field:
                tidy[key] = item
            elif kind.forbid_unknown_fields and self._on_unknown:
                self._on_unknown(re.sub(r"\[[0-9]+\]", "[]", f"{path}.{key}" if path else key))
            elif kind.forbid_unknown_fields:
                advice = self._advice(key, fields, path)
                raise _error(self._source, path, f"unknown field {key!r}{advice}")
        return tidy

    def _advice(self, key: str, fields: Iterable[str], path: str) -> str:
        here = re.sub(r"\[[0-9]+\]", "[]", path).split(".")

        def distance(home: list[str]) -> int:
            shared = next(
                (i for i, (a, b) in enumerate(zip(here, home, strict=False)) if a != b),
                min(len(here), len(home)),
            )
            return len(here) + len(home) - 2 * shared

        home = min(_homes(self._root, self._at, key), key=distance, default=None)
        spelling = did_you_mean(key, fields)
        if home is None or (spelling and distance(home) > 2):
            return spelling or f"; the fields here are {', '.join(sorted(fields))}"
        place = f"under {'.'.join(home)}" if home else "at the top level"
        return f"; it belongs {place}" + spelling.replace("; did", ", or did")


@cache
def fields_of(struct: type) -> dict[str, inspect.Type]:
    described = describe(struct)
    assert isinstance(described, inspect.StructType)
    return {field.encode_name: field.type for field in described.fields}


def branch(kind: inspect.Type, value: Any) -> inspect.Type:
    """The member of a union that `value` is meant for."""
    if isinstance(kind, inspect.Metadata):
        return branch(kind.type, value)
    if not isinstance(kind, inspect.UnionType):
        return kind
    members = [member for member in kind.types if not isinstance(member, inspect.NoneType)]
    for member in (branch(member, value) for member in members):
        tag = getattr(member, "tag_field", None)
        if isinstance(member, _HOLDERS.get(type(value), ())) and (
            tag is None or value.get(tag) == getattr(member, "tag", None)
        ):
            return member
    return members[0] if len(members) == 1 else kind


def _homes(root: inspect.Type, at: list[str], key: str) -> list[list[str]]:
    """The paths in `root`, which is `at` a path itself, that have a field `key`."""
    homes = []
    waiting: deque[tuple[inspect.Type, list[str], tuple[type, ...]]] = deque([(root, at, ())])
    while waiting:
        kind, path, above = waiting.popleft()
        if isinstance(kind, inspect.UnionType):
            waiting.extend((member, path, above) for member in kind.types)
        elif isinstance(kind, SEQUENCES) and path:
            waiting.append((kind.item_type, [*path[:-1], f"{path[-1]}[]"], above))
        elif isinstance(kind, inspect.StructType) and kind.cls not in above:
            for name, member in fields_of(kind.cls).items():
                if name == key:
                    homes.append(path)
                if name != "status":
                    waiting.append((member, [*path, name], (*above, kind.cls)))
    return homes
