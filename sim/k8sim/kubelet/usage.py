"""What a pod wants to use over time: constant, in steps, or from a CSV file."""

import csv
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest
from typing import TypeAlias

import msgspec

from k8sim.manifests.csv_text import CsvRows
from k8sim_events.durations import parse_duration
from k8sim_events.errors import InputError
from k8sim_events.objects.quantity import Amounts, Quantity, amounts

METERED = ("cpu", "memory", "ephemeral-storage")
LARGEST = 2**60


class UsageStep(
    msgspec.Struct, rename="kebab", forbid_unknown_fields=True, frozen=True, omit_defaults=True
):
    """A resource that a step leaves out stays as it was."""

    after: str | None = None
    """Counted from the container's latest start, as a leak is."""
    at: str | None = None
    """On the scenario's clock, as traffic is."""
    cpu: Quantity | None = None
    memory: Quantity | None = None
    ephemeral_storage: Quantity | None = None

    def wanted(self) -> Amounts:
        given = zip(METERED, (self.cpu, self.memory, self.ephemeral_storage), strict=True)
        return amounts({name: quantity for name, quantity in given if quantity is not None})


Usage: TypeAlias = str | UsageStep | tuple[UsageStep, ...]
"""The path of a CSV file, a constant, or steps."""


@dataclass(frozen=True, slots=True)
class Curve:
    times: list[int]
    levels: list[Amounts]
    on_clock: bool

    def read(self, now: int, started: int) -> tuple[Amounts, int | None]:
        """The level now, and how long it holds; None if for good."""
        time = now if self.on_clock else now - started
        passed = bisect_right(self.times, max(0, time))
        level = self.levels[passed - 1] if passed else {}
        return level, self.times[passed] - time if passed < len(self.times) else None


def curve_of(steps: UsageStep | Iterable[UsageStep]) -> Curve:
    times: list[int] = []
    levels: list[Amounts] = []
    clocks = set()
    previous = -1
    for step in [steps] if isinstance(steps, UsageStep) else steps:
        clocks |= {name for name in ("at", "after") if getattr(step, name) is not None}
        if len(clocks) > 1:
            raise InputError("give the time of every usage step with `at`, or of all with `after`")
        written = step.at or step.after or "0s"
        time, wanted = parse_duration(written), step.wanted()
        if time <= previous:
            raise InputError(f"the usage step at {written} must come later than the one before")
        if not all(0 <= value < LARGEST for value in wanted.values()):
            raise InputError(f"the usage step at {written} must be from 0 to 1Ei")
        previous, level = time, levels[-1] | wanted if levels else wanted
        if not levels or level != levels[-1]:
            times.append(time)
            levels.append(level)
    return Curve(times, levels, "at" in clocks)


def read_curve(text: str, path: str) -> Curve:
    """A CSV file whose columns are the fields of a step."""
    rows = CsvRows(text)
    try:
        header = [name.lower().replace("_", "-") for name in next(rows, [])]
        _check_header([name for name in header if name])
        curve = curve_of(_step(header, cells) for cells in rows)
        if not curve.times:
            raise InputError("it has no rows; write some, such as 0s,200m,1Gi")
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}, line {rows.line or 1}: {error}") from None
    return curve


def _check_header(names: list[str]) -> None:
    clocks = [name for name in names if name not in METERED]
    if clocks not in (["at"], ["after"]) or not 1 < len(names) == len(set(names)):
        shown = ", ".join(repr(name[:40]) for name in names[:8]) or "nothing"
        raise InputError(
            f"the header must be `at` or `after`, and any of {', '.join(METERED)}, "
            f"with commas between them; it has {shown}"
        )


def _step(header: list[str], cells: list[str]) -> UsageStep:
    given = {name: cell for name, cell in zip_longest(header, cells) if cell}
    if not all(given):
        raise InputError("it has more cells than the header")
    if not given.keys() - set(METERED):
        raise InputError("its time is missing")
    return msgspec.convert(given, UsageStep)
