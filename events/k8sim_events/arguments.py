"""Arguments as Python callers give them: NumPy's numbers, `1e3`, and one thing for a list of it."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

from k8sim_events.errors import InputError


def whole_number(name: str, given: Any, least: int = 0, most: int | None = None) -> int:
    is_whole = isinstance(given, Real) and not isinstance(given, bool) and given % 1 == 0
    if not is_whole or given < least or (most is not None and given > most):
        span = f"from {least}" + ("" if most is None else f" to {most:,}")
        shown = given if isinstance(given, Real) else repr(given)
        raise InputError(f"{name} is {shown}; give a whole number {span}")
    return int(given)


def as_list(given: Any) -> list[Any]:
    """A text or a mapping is one item, and not its letters or keys."""
    several = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
    return list(given) if several else [given]


def words(given: Any) -> list[str]:
    """One name, several, or several in one list where they were wanted side by side."""
    found = [word for each in as_list(given) for word in as_list(each)]
    for word in found:
        if not isinstance(word, str):
            raise InputError(f"{word!r} is not a name; give it as text")
    return found
