"""A CronJob's schedule, as Kubernetes' cron library (robfig/cron) reads it.

cronsim finds the matching wall-clock times. It follows Debian's cron, so the differences are
dealt with here: macros, `?`, stepped days, and the changes to and from summer time.
"""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from k8sim_events.durations import SECOND, parse_duration
from k8sim_events.errors import InputError

_MACROS = {
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
    "@monthly": "0 0 1 * *",
    "@weekly": "0 0 * * 0",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@hourly": "0 * * * *",
}
_ZONE_PREFIX = re.compile(r"(?:CRON_)?TZ=(\S+)\s+(.*)")
_DEBIAN_ONLY = re.compile(r"#|L", re.IGNORECASE)
_MINUTE, _DAY = timedelta(minutes=1), timedelta(days=1)


class Schedule:
    def __init__(self, text: str, time_zone: str | None = None) -> None:
        """Raises ValueError for a schedule or a zone that Kubernetes would not take."""
        if prefixed := _ZONE_PREFIX.fullmatch(text):
            time_zone, text = prefixed.groups()
        self._zone = _zone(time_zone) if time_zone else UTC
        self._every = _period(text.removeprefix("@every ")) if text.startswith("@every ") else None
        self._expression = "" if self._every else _expression(_MACROS.get(text.strip(), text))

    def after(self, moment: datetime) -> datetime | None:
        """The first time of the schedule after `moment`; None if it never comes."""
        if self._every:
            return moment.replace(microsecond=0) + self._every
        if not self._expression:
            return None
        wall = self._wall(moment)
        # Where the clock is about to go back, times that it has shown already come again.
        repeated = max(timedelta(), wall + _DAY - self._wall(moment + _DAY))
        found: list[datetime] = []
        for match in CronSim(self._expression, wall - repeated):
            folds = (match.replace(tzinfo=self._zone, fold=f).astimezone(UTC) for f in (0, 1))
            later = [time for time in folds if time > moment and self._wall(time) == match]
            found += later
            if later and match > wall:
                break
        return min(found, default=None)

    def latest(self, since: datetime, until: datetime) -> datetime | None:
        """The last time of the schedule that is after `since` and not after `until`."""
        if self._every:
            periods = (until - since.replace(microsecond=0)) // self._every
            return since.replace(microsecond=0) + periods * self._every if periods > 0 else None
        latest, start, window = None, until, _MINUTE
        while latest is None and start > since:  # from the end, as `since` may be years ago
            time: datetime | None
            time = start = max(since, until - window)
            while time and (time := self.after(time)) and time <= until:
                latest = time
            window *= 2
        return latest

    def _wall(self, moment: datetime) -> datetime:
        return moment.astimezone(self._zone).replace(tzinfo=None)


def _zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"unknown time zone {name}") from None


def _period(text: str) -> timedelta:
    try:
        return timedelta(seconds=max(1, parse_duration(text) // SECOND))
    except InputError:
        raise ValueError(f"failed to parse duration @every {text}") from None


def _expression(text: str) -> str:
    """The same schedule for cronsim; empty for a date that does not exist, such as 30 February."""
    fields = text.replace("?", "*").split()
    if len(fields) != 5:
        raise ValueError(f"expected exactly 5 fields, found {len(fields)}: [{' '.join(fields)}]")
    if _DEBIAN_ONLY.search(fields[2] + fields[4]) or "7" in re.split("[,-]", fields[4]):
        raise ValueError("days of the month are 1 to 31, and days of the week 0 to 6")
    # Day and weekday must both match only if one is a plain `*`, and the week ends at 6.
    fields[2] = re.sub(r"^\*/(?!1$)", "1-31/", fields[2])
    fields[4] = re.sub(r"(^|,)(\w+)/", r"\1\2-6/", re.sub(r"^\*/(?!1$)", "0/", fields[4]))
    if error := _error(" ".join([*fields[:3], "*", fields[4]])) or _error(f"* * * {fields[3]} *"):
        raise ValueError(error)
    return "" if _error(" ".join(fields)) else " ".join(fields)


def _error(expression: str) -> str:
    try:
        CronSim(expression, datetime.min)
    except CronSimError as error:
        return str(error).lower()
    return ""
