"""Making and opening runs: the heart of the Python interface."""

import os
from typing import TYPE_CHECKING

from k8sim_events.analysis import Run
from k8sim_events.durations import format_duration, parse_duration

if TYPE_CHECKING:
    from k8sim.scenario.load import ScenarioLike


def run(
    scenario: "ScenarioLike",
    *,
    seed: int = 0,
    store: str | os.PathLike[str] | None = None,
    verbose: bool = False,
) -> Run:
    """Play a scenario: a file's path, a `Scenario`, or a dict shaped like the file.

    The log stays in memory unless `store` gives a path or a URL. `verbose` logs each event.
    """
    from k8sim.engine import Simulation
    from k8sim.runner import rare_collections, simulate
    from k8sim.scenario.load import load_inputs
    from k8sim.watching import log_events, progress_bar

    with rare_collections():
        inputs = load_inputs(scenario)
        with progress_bar(inputs.scenario.name, parse_duration(inputs.scenario.until)) as advance:

            def observe(sim: Simulation) -> None:
                if verbose:
                    log_events(sim)
                else:
                    sim.now_and_then.append(
                        lambda: advance(sim.now, f"{format_duration(sim.now)}, {sim.seq:,} events")
                    )

            log, final = simulate(inputs, seed, store, observe)
    return Run(log, final=final)


def open(store: str | os.PathLike[str] = "k8sim.db", run: int | None = None) -> Run:
    """A stored run: by default, the latest."""
    from k8sim_events.store.sql import Store

    return Run(Store(store).log(run))
