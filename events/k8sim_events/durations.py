"""Simulated time is an integer count of microseconds; people write it as Go durations."""

import re
from datetime import timedelta
from decimal import Decimal
from functools import lru_cache

from k8sim_events.errors import InputError

MILLISECOND = 1_000
SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
LONGEST = 100 * 365 * DAY

_UNITS: dict[str, Decimal | int] = {
    "ns": Decimal("0.001"),
    "us": 1,
    "µs": 1,
    "ms": MILLISECOND,
    "s": SECOND,
    "m": MINUTE,
    "h": HOUR,
    "d": DAY,
}
_PART = re.compile(rf"([0-9]{{1,20}}(?:\.[0-9]{{0,20}})?|\.[0-9]{{1,20}}) *({'|'.join(_UNITS)}) *")


@lru_cache(maxsize=4096)
def parse_duration(value: str | int | timedelta) -> int:
    """Microseconds in a Go duration such as `1m30s`, where `d` also stands for 24 hours."""
    if isinstance(value, timedelta):
        return value // timedelta(microseconds=1)
    text = str(value).strip()
    if text == "0":
        return 0
    if not text or _PART.sub("", text):
        raise InputError(f"{text!r} is not a duration; write it as 500ms, 45s, 1m30s, 2h or 7d")
    total = sum(Decimal(number) * Decimal(_UNITS[unit]) for number, unit in _PART.findall(text))
    if total > LONGEST:
        raise InputError(f"{text!r} is longer than the limit of 100 years")
    return int(total)


def format_duration(time_us: int) -> str:
    """`time_us` to the millisecond, as `parse_duration` reads it: `5m50s`, `1.25s`."""
    rest = round(abs(time_us), -3)
    text = ""
    for unit, size in (("d", DAY), ("h", HOUR), ("m", MINUTE)):
        count, rest = divmod(rest, size)
        if count:
            text += f"{count}{unit}"
    if rest or not text:
        text += f"{rest / SECOND:g}s"
    return f"-{text}" if time_us < 0 else text
