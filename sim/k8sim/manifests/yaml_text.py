"""YAML as kubectl reads it.

libyaml parses; the values are built here from its events. PyYAML's own loaders differ from
kubectl's on plain scalars, recurse without bound, and expand aliases without a cap.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import yaml

from k8sim.manifests import limits
from k8sim_events.errors import InputError

_WORDS: dict[str, bool | None] = {
    spelling: value
    for words, value in (("y yes true on", True), ("n no false off", False), ("~ null ", None))
    for word in words.split(" ")
    for spelling in (word, word.title(), word.upper())
}
_INTEGER = re.compile(r"[-+]?(?:0[xX][0-9a-fA-F]+|0[bB][01]+|0[oO][0-7]+|(0[0-7]*)|[1-9][0-9]*)")
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
_TYPED_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("bool", "float", "int", "null")}
_TEMPLATE = "if this is a template, render it first, as with `helm template`"
_ADVICE = {
    rb"^ *\t": "indent with spaces, not tabs",
    rb"^```": "remove the Markdown fence",
    rb"\xc2\xa0": "there is a no-break space, as in text copied from a web page",
    rb"\{\{": _TEMPLATE,
    rb"^\s*//": "JSON has no comments, and YAML's begin with #",
}


class Spelt:
    """A number or a boolean with the text that it was read from, such as `1.10` or `on`."""

    def __init__(self, text: str, value: float) -> None:
        self.text = text
        self.value = value


def parse_yaml(
    data: bytes, source: str, on_duplicate: Callable[[str], object], *, spelt: bool = False
) -> list[Any]:
    """The documents in `data`, as JSON values. Of two equal keys the later stands."""
    if len(data) > limits.YAML_BYTES:
        raise InputError(
            f"{source}: larger than the limit of {limits.YAML_BYTES >> 20} MiB for YAML; "
            "save it with `-o json`"
        )
    if data.count(b"\n---") + data.count(b"\n- ") > limits.OBJECTS:  # sooner than by parsing
        raise InputError(f"{source}: more than the limit of {limits.OBJECTS:,} objects")
    try:
        return list(_Builder(data, source, on_duplicate, spelt).documents())
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f", line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        raise InputError(
            f"{source}{place}: not valid YAML or JSON: {error.problem}{_advice(data, error)}"
        ) from None
    except yaml.reader.ReaderError as error:
        raise InputError(
            f"{source}: not text: {error.reason} at byte {error.position}; save it as UTF-8"
        ) from None


def _advice(data: bytes, error: yaml.MarkedYAMLError) -> str:
    """By the look of the line at fault and the one before it, which are never quoted."""
    number = error.problem_mark.line if error.problem_mark else 0
    lines = data.split(b"\n", number + 1)[: number + 1][-2:]
    for sign, advice in _ADVICE.items():
        if any(re.search(sign, line) for line in lines):
            return f"; {advice}"
    return f" {error.context}" if error.context else ""


@lru_cache(maxsize=8192)
def resolve(text: str) -> Any:
    """A plain scalar, by the rules of go-yaml 2: `on` is true, and `12:30` and dates are text."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "+-.0123456789" or len(text) > 100:
        return text
    digits = text.replace("_", "")
    if found := _INTEGER.fullmatch(digits):
        return int(digits, 8 if found[1] else 0)
    if _FLOAT.fullmatch(digits) and abs(number := float(digits)) != float("inf"):
        return int(number) if number.is_integer() and abs(number) < 2**63 else number
    return text


def _resolve_spelt(text: str) -> Any:
    value = resolve(text)
    return Spelt(text, value) if isinstance(value, int | float) else value


class _Builder:
    def __init__(
        self, data: bytes, source: str, on_duplicate: Callable[[str], object], spelt: bool
    ) -> None:
        self._resolve = _resolve_spelt if spelt else resolve
        self._next: Callable[[], Any] = yaml.CBaseLoader(data).get_event
        self._source = source
        self._on_duplicate = on_duplicate
        self._anchors: dict[str, tuple[Any, int, int, int]] = {}
        """Each value, with how many values, characters and levels it has."""
        self._deepest = 0
        self._values = self._characters = 0
        """Built so far, with aliases written out."""
        self._aliased_values = self._aliased_characters = 0

    def documents(self) -> Iterator[Any]:
        while event := self._next():
            if isinstance(event, yaml.DocumentStartEvent):
                self._anchors.clear()
                yield self._value(self._next(), 0)

    def _value(self, event: Any, depth: int) -> Any:
        kind = type(event)
        if kind is yaml.AliasEvent:
            return self._alias(event, depth)
        values, characters = self._values, self._characters
        self._values += 1
        if event.anchor:
            around, self._deepest = self._deepest, depth
        if kind is yaml.ScalarEvent:
            value = event.value
            self._characters += len(value)
            if (event.implicit[0] and not event.tag) or event.tag in _TYPED_TAGS:
                value = self._resolve(value)
        elif kind is yaml.MappingStartEvent:
            self._reach(depth + 1, event)
            value = self._mapping(depth + 1)
        else:
            self._reach(depth + 1, event)
            value = []
            while type(item := self._next()) is not yaml.SequenceEndEvent:
                value.append(self._value(item, depth + 1))
        if event.anchor:
            size = self._values - values, self._characters - characters
            self._anchors[event.anchor] = value, *size, self._deepest - depth
            self._deepest = max(around, self._deepest)
        return value

    def _reach(self, depth: int, event: Any) -> None:
        if depth > self._deepest:
            if depth > limits.DEPTH:
                raise self._error(event, f"nested deeper than the limit of {limits.DEPTH} levels")
            self._deepest = depth

    def _mapping(self, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        merged: set[str] = set()
        while type(event := self._next()) is not yaml.MappingEndEvent:
            key = self._value(event, depth)
            value = self._value(self._next(), depth)
            if type(key) is not str:
                key = self._key_text(key, event)
            if key == "<<" and getattr(event, "implicit", (False,))[0]:
                for other in reversed(value) if isinstance(value, list) else [value]:
                    if not isinstance(other, dict):
                        raise self._error(event, "`<<` must be followed by a mapping to merge")
                    mapping |= other
                    merged |= other.keys()
                continue
            if key in mapping and key not in merged:
                self._on_duplicate(f"{self._place(event)}: the key {key!r} is there twice")
            mapping[key] = value
        return mapping

    def _key_text(self, key: Any, event: Any) -> str:
        if key is None or isinstance(key, dict | list):
            raise self._error(
                event,
                f"a key must be text; {_TEMPLATE}",
            )
        return key.text if isinstance(key, Spelt) else str(key).lower()

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            raise self._error(event, "an alias has no anchor before it; quote text that has a `*`")
        value, values, characters, levels = self._anchors[event.anchor]
        self._reach(depth + levels, event)
        self._values += values
        self._characters += characters
        self._aliased_values += values
        self._aliased_characters += characters
        if (
            self._aliased_values > limits.ALIASED_VALUES
            or self._aliased_characters > limits.ALIASED_CHARACTERS
        ):
            raise self._error(
                event,
                f"aliases expand past the limit of {limits.ALIASED_VALUES:,} values "
                f"or {limits.ALIASED_CHARACTERS >> 20} MiB",
            )
        return value

    def _place(self, event: Any) -> str:
        return f"{self._source}, line {event.start_mark.line + 1}"

    def _error(self, event: Any, problem: str) -> InputError:
        return InputError(f"{self._place(event)}: {problem}")
