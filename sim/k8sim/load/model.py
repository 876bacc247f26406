"""A load as a scenario states it, and as a run keeps it."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import Annotated, Literal, TypeAlias

import msgspec

from k8sim.part import Duration, Part
from k8sim_events.objects.quantity import Quantity

HIGHEST_RATE = 1e12
MOST_STEPS = 1_000_000

Rate: TypeAlias = Annotated[float, msgspec.Meta(ge=0, le=HIGHEST_RATE)]
"""Requests a second."""
Resources: TypeAlias = dict[Literal["cpu", "memory"], Quantity]
Steps: TypeAlias = list[tuple[int, float]]
"""Rates, each from a time on."""


class RateStep(Part, kw_only=True):
    at: Duration
    rate: Rate


class Wave(Part, kw_only=True):
    """A cosine, held level for each `step`."""

    low: Rate
    high: Rate
    period: Duration = "24h"
    peak: Duration | None = None
    """When it is highest; by default, half way through the period."""
    step: Duration | None = None
    """By default a 288th of the period, which is five minutes of a day."""


class Load(Part, kw_only=True):
    """Its curve is one of `rate`, `wave`, `file` and `arrivals`."""

    workload: str
    """Such as `deployment/web`."""
    namespace: str = "default"

    rate: Rate | tuple[RateStep, ...] | None = None
    wave: Wave | None = None
    file: str = ""
    """A CSV file of times and rates."""
    arrivals: str = ""
    """A CSV file with a row for each request."""
    column: str = ""
    """Of `file`, the rates. Of `arrivals`, what each row counts for."""
    every: Duration | None = None
    """Over how long `arrivals` are counted; a minute by default."""
    scale: Rate = 1
    repeat: Duration | None = None

    cost: Resources = {}
    """What a pod uses for each request a second."""
    idle: Resources = {}
    capacity: Rate | None = None
    """The most requests a second that one pod serves."""
    retries: bool = False
    """Whether a request that is sent to a dead pod is then sent to a live one."""
    metrics: tuple[str, ...] = ()
    """The names under which autoscalers read the rate."""
    metrics_window: Duration | None = None
    """Over how long that rate is averaged; by default, from one scrape to the next."""


class Curve(msgspec.Struct):
    times: list[int]
    """From 0."""
    rates: list[float]
    period: int = 0
    """After which it starts again, if ever."""

    @classmethod
    def of(cls, steps: Iterable[tuple[int, float]], period: int = 0) -> "Curve":
        """Before the first step the rate is 0. Steps that change nothing are dropped."""
        curve = cls([], [], period)
        for time, rate in ({0: 0.0} | dict(steps)).items():
            if curve.rates[-1:] != [rate]:
                curve.times.append(time)
                curve.rates.append(rate)
        return curve

    def read(self, now: int) -> tuple[float, int | None]:
        """The rate now, and how long until the next step; None if there is none."""
        repeats = self.period and len(self.times) > 1
        time = now % self.period if repeats and now > 0 else now
        passed = bisect_right(self.times, max(0, time))  # a warm-up has the rate of 0s
        if passed < len(self.times):
            return self.rates[passed - 1], self.times[passed] - time
        return self.rates[-1], self.period - time if repeats else None


class ResolvedLoad(msgspec.Struct):
    """It needs no file. CPU is in millicores and memory in bytes."""

    workload: str
    """Its ref."""
    curve: Curve
    cost: dict[str, float]
    idle: dict[str, float]
    """With the same keys as `cost`."""
    capacity: float | None
    metrics: tuple[str, ...]
    metrics_window: int = 0
    retries: bool = False
