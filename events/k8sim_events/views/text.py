"""Plain text laid out as kubectl lays it out."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Literal, TypeAlias

from k8sim_events.durations import DAY, HOUR, MINUTE, SECOND

Row: TypeAlias = dict[str, object]
"""Cells by heading."""
Tone: TypeAlias = Literal["heading", "good", "bad", "note", "plain"]
Line: TypeAlias = tuple[Tone, str]

NONE = "<none>"

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_SIZES = {"y": 365 * DAY, "d": DAY, "h": HOUR, "m": MINUTE, "s": SECOND}
_AGE_UNITS = (  # below each limit, the units shown: HumanDuration in k8s.io/apimachinery
    (2 * MINUTE, "s"),
    (10 * MINUTE, "ms"),
    (3 * HOUR, "m"),
    (8 * HOUR, "hm"),
    (2 * DAY, "h"),
    (8 * DAY, "dh"),
    (2 * 365 * DAY, "d"),
    (8 * 365 * DAY, "yd"),
)


class Printable:
    """Something that shows as its `str` at a prompt and in a notebook."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"


class Lined(Printable):
    """A result that a terminal shows in colour, and anything else as plain text."""

    __slots__ = ()

    def lines(self) -> Iterator[Line]:
        raise NotImplementedError

    def __str__(self) -> str:
        return "\n".join(text for _, text in self.lines())


class Text(Printable, str):
    """A string that shows without quotes."""

    __slots__ = ()


def one_line(value: object) -> str:
    """`value` with control characters spelt out, so that it cannot steer a terminal."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], str(value))


def aligned(lines: Sequence[Sequence[object]], *, gap: int = 3, narrowest: int = 6) -> str:
    """Lines of cells, in columns."""
    cells = [[one_line(cell) for cell in line] for line in lines]
    widths = [max(narrowest, gap + max(map(len, column))) for column in zip(*cells, strict=True)]
    return "\n".join("".join(map(str.ljust, line, widths)).rstrip() for line in cells)


def table(rows: Sequence[Row], *, headers: bool = True) -> str:
    """Rows that share their headings. No rows make no text."""
    lines = [list(row.values()) for row in rows]
    return aligned([list(rows[0]), *lines] if headers and rows else lines)


def human_duration(time_us: int) -> str:
    """A length of time as in the AGE column: `45s`, `5m30s`, `3h12m`, `40d`."""
    if time_us <= -2 * SECOND:
        return "<invalid>"
    rest, text = max(time_us, 0), ""
    for unit in next((units for limit, units in _AGE_UNITS if time_us < limit), "y"):
        count, rest = divmod(rest, _SIZES[unit])
        if count or not text:
            text += f"{count}{unit}"
    return text


def age(since: datetime | None, now: datetime) -> str:
    return human_duration(int((now - since).total_seconds()) * SECOND) if since else "<unknown>"


def pairs(mapping: Mapping[str, object]) -> list[str]:
    return [f"{key}={mapping[key]}" for key in sorted(mapping)]


def listed(items: Iterable[object], separator: str = ",") -> str:
    return separator.join(map(str, items)) or NONE
