"""Load curves from CSV files."""

import csv
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from k8sim.load.model import MOST_STEPS, Steps
from k8sim.manifests.csv_text import CsvRows
from k8sim_events.durations import SECOND, parse_duration
from k8sim_events.errors import InputError, located

MOST_ROWS = 5_000_000

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_SERIAL_DATE = re.compile(r"[3-5][0-9]{4}(?:\.[0-9]*)?")
_TIME_NAMES = ("time", "timestamp")
_UNIX_TIMES = 10**9, 10**11
"""In seconds, from the year 2001. Anything smaller is on the scenario's clock."""


class Row(NamedTuple):
    line: int
    time: int
    on_calendar: bool
    value: float


def rates(text: str, path: str, column: str = "") -> Steps:
    """Each row's rate holds until the next row. Calendar times count from the first row."""
    steps: Steps = []
    origin = 0
    with located(path):
        for row in _rows(text, column or None, MOST_STEPS):
            if not steps and row.on_calendar:
                origin = row.time
            if steps and row.time - origin <= steps[-1][0]:
                raise InputError(f"line {row.line}: its time must be later than the one before")
            steps.append((row.time - origin, row.value))
    return steps


def arrivals(text: str, path: str, every: int, column: str = "") -> Steps:
    """The mean rate in each `every` of the file's clock, and 0 where it has no row.

    With calendar times, the first that has a row is put at 0s.
    """
    counts: defaultdict[int, float] = defaultdict(float)
    with located(path):
        for row in _rows(text, column, MOST_ROWS):
            counts[row.time // every] += row.value
    first = min(counts) if row.on_calendar else 0
    changes = sorted({*counts, *(bucket + 1 for bucket in counts)})
    return [((each - first) * every, counts[each] * SECOND / every) for each in changes]


def _rows(text: str, column: str | None, most: int) -> Iterator[Row]:
    """With `column` at None the header must show which is the value; with "", each value is 1."""
    if text.count("\n") > most + 1:
        raise InputError(f"it passes the limit of {most:,} rows; thin it out")
    rows = CsvRows(text, strict=True)
    first = None
    try:
        header = next(rows, [])
        when, what = _places(header, column) if header else (0, None)
        for cells in rows:
            if len(cells) != len(header):
                raise InputError(f"it has {len(cells)} cells, and the header has {len(header)}")
            time = cells[when]
            row = Row(rows.line, *_time(time), 1 if what is None else _value(cells[what]))
            if first is None and _SERIAL_DATE.fullmatch(time):
                raise InputError(f"{time} may be a spreadsheet's date; write a date, or {time}s")
            first = first or row
            if row.on_calendar != first.on_calendar:
                raise InputError(f"write {time[:40]!r} in the same way as the first row's time")
            yield row
    except (InputError, csv.Error) as error:
        raise InputError(f"line {rows.line}: {error}") from None
    if first is None:
        raise InputError("it has no rows; write a header such as time,value and then the rows")


def _places(header: list[str], column: str | None) -> tuple[int, int | None]:
    """Of the time and of the value."""
    if header[0][:1].isdigit():
        raise InputError("the header is missing; put one first, such as time,value")
    when = next((n for n, name in enumerate(header) if name.lower() in _TIME_NAMES), 0)
    if column == "":
        return when, None
    others = [n for n, name in enumerate(header) if n != when and name]
    found = [n for n in others if header[n].lower() == (column or "value").lower()]
    if len(chosen := found if found or column else others) == 1:
        return when, chosen[0]
    shown = ", ".join(repr(name[:40]) for name in header[:8])
    if column:
        raise InputError(f"exactly one column must be {column!r}; there are {shown}")
    if not others:
        raise InputError(f"the header must be like time,value, with a comma; it is {shown}")
    raise InputError(
        f"say which of {shown} is the rate, with `column`; "
        "if each row is a request, give the file as `arrivals`"
    )


def _value(cell: str) -> float:
    if not _NUMBER.fullmatch(cell) or not 0 <= float(cell) < math.inf:
        raise InputError(f"{cell[:40]!r} is not a number from 0; write it as 1200 or 0.5")
    return float(cell)


def _time(cell: str) -> tuple[int, bool]:
    """Microseconds, and whether they count from 1970."""
    if _NUMBER.fullmatch(cell):
        seconds = float(cell)
        if not 0 <= seconds < _UNIX_TIMES[1]:
            raise InputError(f"{cell[:40]!r} is out of range; a bare number is taken as seconds")
        return round(seconds * SECOND), seconds >= _UNIX_TIMES[0]
    try:
        if not _DATE.match(cell):
            return parse_duration(cell), False
        moment = datetime.fromisoformat(cell)
    except (InputError, ValueError):
        raise InputError(
            f"{cell[:40]!r} is not a time; write it as 90s, 90 or 2026-01-01T09:30:00Z"
        ) from None
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return (moment - _EPOCH) // timedelta(microseconds=1), True
