"""The time that a reader asks about."""

from datetime import timedelta

from k8sim_events.durations import format_duration, parse_duration
from k8sim_events.errors import InputError
from k8sim_events.store.log import Log


def moment(log: Log, at: str | timedelta | int | None) -> int:
    """`at`, a duration or a count of microseconds, as a time in the run. None is its end."""
    end = log.info.end_us
    if at is None:
        return end
    if isinstance(at, str) and at.startswith("-"):
        time = -parse_duration(at[1:])
    else:
        time = at if isinstance(at, int) else parse_duration(at)
    if 0 <= time <= end:
        return time
    start = min(0, log.event(1).time)  # a warm-up comes before 0s
    if not start <= time <= end:
        span = f"{format_duration(start)} to {format_duration(end)}"
        raise InputError(f"{format_duration(time)} is outside the run, which goes from {span}")
    return time
