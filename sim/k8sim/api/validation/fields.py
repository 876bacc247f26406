"""How the API server words what is wrong with one field."""

from collections.abc import Collection, Iterable, Iterator
from typing import TypeAlias, TypeVar

import msgspec

from k8sim_events.objects.quantity import same_by_value

T = TypeVar("T")
Problems: TypeAlias = Iterator[str]
"""Each reads `<path>: <kind of problem>: <detail>`."""

_encode = msgspec.json.Encoder().encode


def show(value: object) -> str:
    return _encode(value).decode()


def bad(path: str, value: object, detail: str) -> str:
    return f"{path}: Invalid value: {show(value)}: {detail}"


def missing(path: str, detail: str = "") -> str:
    return f"{path}: Required value: {detail}" if detail else f"{path}: Required value"


def barred(path: str, detail: str) -> str:
    return f"{path}: Forbidden: {detail}"


def each_bad(path: str, value: object, details: Iterable[str]) -> list[str]:
    return [bad(path, value, detail) for detail in details]


def indexed(path: str, items: Iterable[T]) -> Iterator[tuple[str, T]]:
    return ((f"{path}[{index}]", item) for index, item in enumerate(items))


def one_of(path: str, value: str, choices: Collection[str]) -> Problems:
    if value not in choices:
        listed = ", ".join(map(show, choices))
        yield f"{path}: Unsupported value: {show(value)}: supported values: {listed}"


def not_negative(path: str, value: int | None) -> Problems:
    if value is not None and value < 0:
        yield bad(path, value, "must be greater than or equal to 0")


def between(path: str, value: int, least: int, most: int) -> Problems:
    if not least <= value <= most:
        yield bad(path, value, f"must be between {least} and {most}, inclusive")


def unique(path: str, value: str, seen: set[str]) -> Problems:
    """Adds `value` to `seen`."""
    if value in seen:
        yield f"{path}: Duplicate value: {show(value)}"
    seen.add(value)


def immutable(path: str, new: object, old: object) -> Problems:
    if not same_by_value(new, old):
        yield bad(path, new, "field is immutable")
