"""kubectl's dialect of JSONPath, for `--sort-by`, `wait --for` and `-o jsonpath`.

General JSONPath libraries read neither its escaped dots nor its templates.
"""

import operator
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, TypeAlias

import msgspec

from k8sim_events.errors import InputError

_Step: TypeAlias = Callable[[Any], list[Any]]

_NAME = r"(?:\\.|[^.\[\]\s=!<>(){},\\])+"
_QUOTED = r""""(?:\\.|[^"\\])*"|'[^']*'"""
_STEP = re.compile(
    rf"(?P<deep>\.(?=\.))|\.(?P<name>{_NAME})|\.(?=\[|$)|\[(?P<quoted>{_QUOTED})\]"
    r"|\[(?P<index>-?\d{1,9})\]|\[(?P<slice>\*|(?:-?\d{1,9})?:(?:-?\d{1,9})?)\]"
    rf"|\[\?\(\s*@(?P<left>(?:\.{_NAME}|\[\d+\])*)\s*"
    rf"(?:(?P<sign>==|!=|<=|>=|<|>)\s*(?P<right>{_QUOTED}|[\w.+-]+)\s*)?\)\]"
)
_ACTION = re.compile(rf"""\{{((?:{_QUOTED}|[^{{}}"'])*)\}}""")
_SIGNS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class JsonPath:
    """One path, such as `{.status.conditions[?(@.type=="Ready")].status}`.

    The braces and the first dot may be left out. A path that cannot be read is an `InputError`.
    """

    def __init__(self, text: str) -> None:
        path = text.strip().removeprefix("{").removesuffix("}").strip().lstrip("$@")
        path = path if path[:1] in ".[" else f".{path}"
        self._steps: list[_Step] = []
        position = 0
        while position < len(path):
            found = _STEP.match(path, position)
            if not found:
                raise InputError(
                    f"cannot read the JSONPath {text!r} from {path[position:]!r} on; write it as "
                    """{.spec.containers[0].image} or {.status.conditions[?(@.type=="Ready")]}"""
                )
            self._steps.append(_step(found))
            position = found.end()

    def find(self, tree: Any) -> list[Any]:
        """Every value at the path; none if a key is missing."""
        values = [tree]
        for step in self._steps:
            values = [inner for value in values for inner in step(value)]
        return values


_path = lru_cache(maxsize=256)(JsonPath)


def render(template: str, tree: Any) -> str:
    """Fill in a template such as `{range .items[*]}{.metadata.name}{"\\n"}{end}`."""
    parts = _ACTION.split(template)  # text and actions, by turns
    if any("{" in text for text in parts[::2]):
        raise InputError(f"the JSONPath template {template!r} has an unclosed {{")
    return "".join(_rendered(parts, 0, tree))


def as_text(value: Any) -> str:
    """A value as kubectl prints it: a string bare, anything else as JSON."""
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def _rendered(parts: list[str], position: int, tree: Any) -> Iterator[str]:
    """From `position` to the `{end}` of the range that it is in."""
    while position < len(parts):
        action = parts[position].strip()
        if position % 2 == 0:
            yield parts[position]
        elif action == "end":
            return
        elif action.startswith("range "):
            for item in _path(action.removeprefix("range ")).find(tree):
                yield from _rendered(parts, position + 1, item)
            position = _end_of_range(parts, position)
        elif action[:1] in ("'", '"'):
            yield str(_literal(action))
        else:
            yield " ".join(as_text(value) for value in _path(action).find(tree))
        position += 1


def _end_of_range(parts: list[str], start: int) -> int:
    depth = 0
    for position in range(start, len(parts), 2):
        action = parts[position].strip()
        depth += action.startswith("range ") - (action == "end")
        if not depth:
            return position
    return len(parts)


def _step(found: re.Match[str]) -> _Step:
    if found["deep"]:
        return _descendants
    if found["name"] == "*" or found["slice"] == "*":
        return _children
    if found["name"] or found["quoted"]:
        key = re.sub(r"\\(.)", r"\1", found["name"] or found["quoted"][1:-1])
        return lambda value: [value[key]] if isinstance(value, dict) and key in value else []
    if found["index"] or found["slice"]:
        if found["index"]:
            span = slice(int(found["index"]), int(found["index"]) + 1 or None)
        else:
            span = slice(*(int(end) if end else None for end in found["slice"].split(":")))
        return lambda value: value[span] if isinstance(value, list) else []
    if found["left"] is not None:
        return _filter(JsonPath(found["left"]), found["sign"], found["right"])
    return lambda value: [value]


def _filter(left: JsonPath, sign: str | None, right: str | None) -> _Step:
    wanted: Any = right and _literal(right)

    def passes(value: Any) -> bool:
        if sign is None:
            return True
        comparable = isinstance(value, str if isinstance(wanted, str) else (int, float))
        return comparable and bool(_SIGNS[sign](value, wanted))

    return lambda items: [each for each in _children(items) if any(map(passes, left.find(each)))]


def _literal(text: str) -> Any:
    try:
        return msgspec.json.decode(f'"{text[1:-1]}"' if text[0] == "'" else text)
    except msgspec.DecodeError:
        raise InputError(f"{text} is neither a number nor quoted text, in a JSONPath") from None


def _children(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else []


def _descendants(value: Any) -> list[Any]:
    return [value, *(deeper for child in _children(value) for deeper in _descendants(child))]
