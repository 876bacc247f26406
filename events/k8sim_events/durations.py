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
_WORDS = {
    spelling: size
    for words, size in (
        ("msec millisecond", MILLISECOND),
        ("sec second", SECOND),
        ("min minute", MINUTE),
        ("hr hour", HOUR),
        ("day", DAY),
        ("week", 7 * DAY),
        ("year", 365 * DAY),
    )
    for word in words.split()
    for spelling in (word, f"{word}s")
} | {"w": 7 * DAY, "y": 365 * DAY}
_NUMBER = r"[0-9]{1,20}(?:\.[0-9]{0,20})?|\.[0-9]{1,20}"
_PART = re.compile(rf"({_NUMBER}) *([A-Za-zµ]+) *")
_TIMEDELTA = re.compile(r"P(?=.)(?:([0-9]+)D)?(?:T([0-9.]+)S)?")
"""What a timedelta in a scenario has become, once msgspec has written it."""


@lru_cache(maxsize=4096)
def parse_duration(value: str | int | timedelta) -> int:
    """Microseconds in a Go duration such as `1m30s`, or in `7d`, `15min`, `2H` or `1 year`."""
    if isinstance(value, timedelta):
        return value // timedelta(microseconds=1)
    text = str(value).strip()
    if text == "0":
        return 0
    if re.fullmatch(_NUMBER, text):
        raise InputError(f"{text!r} is not a duration; give it a unit, as in {text}s or {text}m")
    if found := _TIMEDELTA.fullmatch(text):
        return parse_duration(f"{found[1] or 0}d{found[2] or 0}s")
    if re.match(r"-[0-9.P]", text):
        raise InputError(f"{text!r} is negative; give a time from 0s on")
    parts = [(number, _size(unit)) for number, unit in _PART.findall(text)]
    if not text or _PART.sub("", text) or not all(size for _, size in parts):
        raise InputError(f"{text!r} is not a duration; write it as 500ms, 45s, 1m30s, 2h or 7d")
    total = sum(Decimal(number) * size for number, size in parts)
    if total > LONGEST:
        raise InputError(f"{text!r} is longer than the limit of 100 years")
    return int(total)


def _size(unit: str) -> Decimal | int:
    """0 for what is no unit. `M` is months to some and minutes to others."""
    return 0 if unit == "M" else _UNITS.get(unit.lower()) or _WORDS.get(unit.lower(), 0)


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


def format_roughly(time_us: int, exact_up_to: int = 10 * SECOND) -> str:
    """To the second, unless it is so short that milliseconds matter."""
    return format_duration(round(time_us, -6) if time_us > exact_up_to else time_us)
