"""Runs a scenario into a log."""

import os
from collections.abc import Callable
from contextlib import closing

from k8sim.cluster import SimulatedCluster
from k8sim.engine import Simulation
from k8sim.engine.limits import RunawayGuard
from k8sim.scenario.foresight import foresee
from k8sim.scenario.inputs import Inputs
from k8sim_events import __version__
from k8sim_events.durations import parse_duration
from k8sim_events.errors import InputError, located
from k8sim_events.facts import Event
from k8sim_events.state import State
from k8sim_events.store import Log, MemoryLog, RunInfo

BATCH = 20_000
"""Events in one transaction."""


def simulate(
    inputs: Inputs,
    seed: int = 0,
    store: str | os.PathLike[str] | None = None,
    observe: Callable[[Simulation], object] | None = None,
) -> tuple[Log, State]:
    """The log, in memory unless `store` is given, and the state at the end.

    `observe` is shown the simulation before its first event, to subscribe to it.
    """
    scenario = inputs.scenario
    until = parse_duration(scenario.until)
    info = RunInfo(1, scenario.name, seed, inputs.start, until, store is None, __version__)
    events: list[Event] = []
    sim = new_simulation(inputs, seed, events)
    if observe:
        observe(sim)
    if store is None:
        _play(sim, inputs)
        return MemoryLog(info, events, inputs.encode), sim.state

    from k8sim_events.store.sql import Store
    from k8sim_events.store.writer import Writer

    writer = Writer(Store(store), info, inputs.encode)

    def write_batch() -> None:
        if len(events) >= BATCH and not sim.settling:  # a bad starting cluster leaves no trace
            writer.write(events, sim.state)
            events.clear()

    sim.now_and_then.append(write_batch)
    with closing(writer):
        _play(sim, inputs)
    return writer.finish(events, until), sim.state


def new_simulation(inputs: Inputs, seed: int, events: list[Event]) -> Simulation:
    """An empty simulation that appends to `events`."""
    if not 0 <= seed < 2**63:
        raise InputError(f"the seed is {seed}; give a whole number from 0 to 2^63 - 1")
    scenario = inputs.scenario
    sim = Simulation(
        events.append,
        seed=seed,
        settings=scenario.flags,
        paced=scenario.pace == "real",
        start=inputs.start,
    )
    RunawayGuard(sim, events)
    return sim


def _play(sim: Simulation, inputs: Inputs) -> None:
    cluster = SimulatedCluster(sim, inputs)
    cluster.settle()
    with located(inputs.source):
        foresee(sim, inputs)
        cluster.play()
