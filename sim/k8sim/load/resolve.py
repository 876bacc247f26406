"""Checking a scenario's loads, and turning each one's curve into steps."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from k8sim.load import tables
from k8sim.load.model import (
    HIGHEST_RATE,
    MOST_STEPS,
    Curve,
    Load,
    RateStep,
    ResolvedLoad,
    Resources,
    Steps,
    Wave,
)
from k8sim.part import Duration
from k8sim_events.durations import SECOND, format_duration, parse_duration
from k8sim_events.errors import InputError, located
from k8sim_events.objects.kinds import find_kind
from k8sim_events.objects.meta import make_ref
from k8sim_events.objects.quantity import exact
from k8sim_events.objects.workloads import Workload

ReadText: TypeAlias = Callable[[str], str]

_CURVES = ("rate", "wave", "file", "arrivals")
_WAVE_STEPS = 288
_LARGEST_AMOUNT = 2**50


def resolve_loads(loads: Sequence[Load], read: ReadText) -> list[ResolvedLoad]:
    resolved: dict[str, ResolvedLoad] = {}
    for number, load in enumerate(loads, 1):
        with located(f"load {number}"):
            ref = _workload(load)
            if ref in resolved:
                raise InputError(f"{load.workload} has a load already; give each workload one")
            cost, idle = _amounts(load.cost, "cost"), _amounts(load.idle, "idle")
            none = dict.fromkeys(cost | idle, 0.0)
            resolved[ref] = ResolvedLoad(
                ref,
                _curve(load, read),
                none | cost,
                none | idle,
                load.capacity,
                load.metrics,
                _metrics_window(load),
                load.retries,
            )
    return list(resolved.values())


def _workload(load: Load) -> str:
    spelling, _, name = load.workload.partition("/")
    kind = find_kind(spelling)
    if kind is None or not issubclass(kind, Workload) or not name or "/" in name:
        raise InputError(
            f"workload: write {load.workload!r} as deployment/NAME, or as a statefulset, "
            "daemonset or replicaset; its namespace goes in `namespace`"
        )
    return make_ref(kind.__name__, load.namespace, name)


def _amounts(given: Resources, key: str) -> dict[str, float]:
    """Not rounded, since a request may cost under a millicore."""
    amounts: dict[str, float] = {}
    for name, quantity in given.items():
        with located(f"{key}.{name}"):
            amounts[name] = float(exact(quantity) * (1000 if name == "cpu" else 1))
            if not 0 <= amounts[name] <= _LARGEST_AMOUNT:
                raise InputError(f"{quantity} is negative, or more than any machine has")
    return amounts


def _metrics_window(load: Load) -> int:
    if load.metrics_window is None:
        return 0
    if not load.metrics:
        raise InputError(
            "`metrics-window` goes with `metrics`; for CPU and memory, set `metric-resolution` "
            "under `flags`"
        )
    return _length(load.metrics_window, "metrics-window")


def _curve(load: Load, read: ReadText) -> Curve:
    if sum(getattr(load, key) not in (None, "") for key in _CURVES) != 1:
        raise InputError("give exactly one of `rate`, `wave`, `file` and `arrivals`")
    if load.column and not (load.file or load.arrivals):
        raise InputError("`column` goes with `file` or `arrivals`")
    if load.every is not None and not load.arrivals:
        raise InputError("`every` goes with `arrivals`")
    period = 0 if load.repeat is None else _length(load.repeat, "repeat")
    if load.wave:
        if period:
            raise InputError("a wave repeats by itself; give its `period`, and no `repeat`")
        period = _length(load.wave.period, "wave.period")
        steps = _wave(load.wave, period)
    elif load.arrivals:
        every = _length("1m" if load.every is None else load.every, "every")
        steps = tables.arrivals(read(load.arrivals), load.arrivals, every, load.column)
    elif load.file:
        steps = tables.rates(read(load.file), load.file, load.column)
    else:
        steps = _steps(load.rate) if isinstance(load.rate, tuple) else [(0, load.rate or 0)]
    scaled = [
        (time, float(rate * load.scale)) for time, rate in steps if time < (period or math.inf)
    ]
    if any(rate > HIGHEST_RATE for _, rate in scaled):
        raise InputError(f"the rate passes the limit of {HIGHEST_RATE:.0e} a second")
    return Curve.of(scaled, period)


def _length(duration: Duration, key: str) -> int:
    with located(key):
        if (length := parse_duration(duration)) < SECOND:
            raise InputError("it must be 1s or longer")
    return length


def _steps(given: Iterable[RateStep]) -> Steps:
    steps: Steps = []
    for step in given:
        time = parse_duration(step.at)
        if steps and time <= steps[-1][0]:
            raise InputError(f"the step at {step.at} must come later than the one before")
        steps.append((time, step.rate))
    if not steps:
        raise InputError("`rate` has no steps; give a number, or a list of {at, rate}")
    return steps


def _wave(wave: Wave, period: int) -> Steps:
    if wave.low > wave.high:
        raise InputError("wave: `low` is above `high`; swap them")
    usual = max(SECOND, period // _WAVE_STEPS)
    step = usual if wave.step is None else _length(wave.step, "wave.step")
    if not 2 <= period / step <= MOST_STEPS:
        raise InputError(
            f"wave: a period of {format_duration(period)} must hold from 2 to {MOST_STEPS:,} "
            "steps; change `step`"
        )
    with located("wave.peak"):
        peak = period // 2 if wave.peak is None else parse_duration(wave.peak)

    def height(time: int) -> float:
        share = (1 + math.cos(math.tau * (time - peak) / period)) / 2
        # Rounded, so that the log does not depend on the last bit of a machine's cosine.
        return round(wave.low + (wave.high - wave.low) * share, 6)

    return [(time, height(time)) for time in range(0, period, step)]
