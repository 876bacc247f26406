"""What a study's intervals must allow for, beyond the spread of its trials."""

from collections.abc import Mapping
from typing import NamedTuple

from k8sim.faults.past import has_long_run
from k8sim.faults.times import mean_of
from k8sim.scenario.model import Scenario
from k8sim.studies.intervals import TAIL
from k8sim_events.durations import MINUTE, parse_duration

ENOUGH_STRIKES = 5
"""With fewer in a whole study, a fault may well not have shown what it can do."""
_RECOVERY = 10 * MINUTE
_STOPPING_TAIL = TAIL / 5
"""A study that stops at a precision stops soonest when its trials happen to agree.

This brings it back to the coverage of a set number of trials; see tests/benchmarks/coverage.py.
"""


class Doubts(NamedTuple):
    feared: Mapping[str, float]
    """By variant, the share of a trial that a fault which was hardly met could take."""
    tail: float


def tail_for(precision: float | None) -> float:
    return _STOPPING_TAIL if precision else TAIL


def harm_of(scenario: Scenario, number: int) -> float:
    """The share of a trial that a long strike of this fault could take."""
    fault = scenario.faults[number - 1]
    lasts = 2 * mean_of(fault.mttr or "0s") + _RECOVERY
    return lasts / max(lasts, parse_duration(scenario.until)) if has_long_run(fault) else 1
