"""Runs a scenario into a log."""

import os
from collections.abc import Callable
from contextlib import closing

from msgspec.structs import replace

from k8sim.cluster import SimulatedCluster
from k8sim.engine import Simulation
from k8sim.engine.limits import RunawayGuard
from k8sim.engine.seeds import checked_seed
from k8sim.scenario.foresight import foresee
from k8sim.scenario.inputs import Inputs
from k8sim_events import __version__
from k8sim_events.durations import parse_duration
from k8sim_events.errors import located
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
    vet: Callable[[Log, State], object] | None = None,
) -> tuple[Log, State]:
    """The log, in memory unless `store` is given, and the state at the end.

    `observe` is shown the simulation before its first event, to subscribe to it. `vet` is shown a
    run that is for a store, and may raise InputError. Readers never see a run with bad inputs.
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
        if len(events) >= BATCH and sim.now > 0:  # a bad starting cluster leaves no trace
            writer.write(events, sim.state)
            events.clear()

    sim.now_and_then.append(write_batch)
    with closing(writer), writer.refusing_bad_input():
        _play(sim, inputs)
    short = not writer.began
    if vet and short:
        vet(MemoryLog(replace(info, finished=True), events, inputs.encode), sim.state)
    log = writer.finish(events, until)
    if vet and not short:
        with writer.refusing_bad_input():
            vet(log, sim.state)
    return log, sim.state


def new_simulation(inputs: Inputs, seed: int, events: list[Event]) -> Simulation:
    """An empty simulation that appends to `events`."""
    scenario = inputs.scenario
    sim = Simulation(
        events.append,
        seed=checked_seed(seed),
        settings=scenario.flags,
        paced=scenario.pace == "real",
        start=inputs.start,
        warm_up=parse_duration(scenario.warm_up or 0),
    )
    RunawayGuard(sim, events)
    return sim


def _play(sim: Simulation, inputs: Inputs) -> None:
    cluster = SimulatedCluster(sim, inputs)
    cluster.settle()
    with located(inputs.source):
        foresee(sim, inputs)
        cluster.play()
