"""A warm-up runs before 0s, where no part may take 0 for "long ago"."""

from datetime import timedelta
from itertools import takewhile

import pytest
from msgspec.structs import replace

from k8sim.engine import Simulation
from k8sim.runner import simulate
from k8sim.scenario import timeline
from k8sim.scenario.load import load_inputs
from k8sim_events.durations import HOUR, parse_duration
from tests.simulation.scenarios import random_scenario

SHIFT = 4 * HOUR


class Early(str):
    """The time of a step that is to be taken `SHIFT` sooner."""


def course(inputs, seed, shift, until):
    log, _ = simulate(inputs, seed)
    events = takewhile(lambda event: event.time + shift < until, log.events())
    return [(e.time + shift, type(e).__name__, e.subject, e.node, e.cause) for e in events]


def check(seed, monkeypatch):
    inputs = load_inputs(random_scenario(seed) | {"faults": [], "warm-up": "0s"})
    scenario, until = inputs.scenario, parse_duration(inputs.scenario.until)
    plain = course(inputs, seed, 0, until)

    # No scenario can put its steps, or its starting cluster's work, into the warm-up.
    monkeypatch.setattr(Simulation, "head_start", 0)
    monkeypatch.setattr(
        timeline, "parse_duration", lambda at: parse_duration(at) - SHIFT * isinstance(at, Early)
    )
    steps = tuple(replace(step, at=Early(step.at or "0s")) for step in scenario.timeline)
    inputs = replace(
        inputs,
        scenario=replace(scenario, warm_up="4h", timeline=steps),
        start=inputs.start + timedelta(microseconds=SHIFT),
    )
    assert course(inputs, seed, SHIFT, until) == plain


@pytest.mark.parametrize("seed", [*range(12), 70])  # in 70, a DaemonSet has a Failed pod
def test_a_scenario_played_before_0s_takes_the_same_course(seed, monkeypatch):
    check(seed, monkeypatch)
