"""Making, opening and forking runs: the heart of the Python interface.

The simulator is imported only to simulate, so that opening a store stays quick.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from k8sim.garbage import rare_collections
from k8sim_events import analysis
from k8sim_events.arguments import as_list, whole_number
from k8sim_events.durations import format_duration, parse_duration
from k8sim_events.errors import located

if TYPE_CHECKING:
    from k8sim.engine import Simulation
    from k8sim.fork import StepLike
    from k8sim.objectives import Objective, Verdict
    from k8sim.report.plots import Plots
    from k8sim.scenario.inputs import Inputs
    from k8sim.scenario.load import ScenarioLike
    from k8sim_events.state import State
    from k8sim_events.store import Log

Location: TypeAlias = str | os.PathLike[str]
"""A store's path, or its SQLAlchemy URL."""


class Run(analysis.Run):
    """One run: its tables, its plots, the cluster at any time, and what might have been."""

    def __init__(
        self, log: Log, final: State | None = None, expect: Sequence[Objective] | None = None
    ) -> None:
        """`expect` is the scenario's objectives, if at hand: it spares reading all its inputs."""
        super().__init__(log, final)
        self._expect = expect

    @property
    def plot(self) -> Plots:
        """Altair charts, one call each: `run.plot.replicas()`."""
        from k8sim.report.plots import Plots

        return Plots(self)

    def report(self, path: Location = "report.html", minimum: int = 1) -> Path:
        """Write one HTML page that opens offline."""
        from k8sim.report.page import save
        from k8sim.report.run_page import run_page

        return save(run_page(self, minimum), path)

    def objectives(
        self, objectives: Sequence[Objective | Mapping[str, Any]] | None = None
    ) -> list[Verdict]:
        """Whether each objective was met: by default, those under the scenario's `expect`."""
        from k8sim.objectives import judge

        return judge(self, self._expect if objectives is None else as_list(objectives))

    def fork(
        self,
        at: str | timedelta,
        steps: Sequence[StepLike] | str = (),
        *,
        until: str | timedelta | None = None,
        skip_later: bool = False,
        store: Location | None = None,
        folder: Location = ".",
    ) -> Run:
        """A run that is this one up to `at`, and then also takes `steps`.

        `skip_later` leaves out this run's own steps from `at` on. Files that `steps` name are
        looked for in `folder`.
        """
        from k8sim.fork import branch, same_past

        time = parse_duration(at)
        listed = as_list(steps)
        inputs = branch(
            self.log, time, listed, until=until, skip_later=skip_later, folder=Path(folder)
        )
        with same_past(self.log, time) as observe:
            return play(inputs, self.info.seed, store, observe)


def run(
    scenario: ScenarioLike, *, seed: int = 0, store: Location | None = None, verbose: bool = False
) -> Run:
    """Play a scenario: a file's path, a `Scenario`, or a dict shaped like the file.

    The log stays in memory unless `store` is given. `verbose` logs each event.
    """
    from k8sim.scenario.load import load_inputs
    from k8sim.watching import log_events

    with rare_collections():
        inputs, observe = load_inputs(scenario), log_events if verbose else None
        return play(inputs, seed, store, observe, judged=True)


def open(store: Location = "k8sim.db", run: int | None = None) -> Run:
    """A stored run: by default, the latest."""
    from k8sim_events.store.sql import Store

    return Run(Store(store).log(None if run is None else whole_number("run", run)))


def play(
    inputs: Inputs,
    seed: int,
    store: Location | None,
    observe: Callable[[Simulation], object] | None = None,
    *,
    judged: bool = False,
) -> Run:
    """Simulate, with a progress bar if that takes long.

    If it is to be `judged`, an objective that matches nothing keeps the run from the store.
    """
    from k8sim.engine.seeds import checked_seed
    from k8sim.runner import simulate
    from k8sim.watching import progress_bar

    scenario, seed = inputs.scenario, checked_seed(seed)
    opened = cache(partial(Run, expect=scenario.expect))  # so that what judging found is kept

    def vet(log: Log, final: State) -> None:
        with located(inputs.source):
            opened(log, final).objectives()

    with rare_collections(), progress_bar(scenario.name, parse_duration(scenario.until)) as advance:

        def watch(sim: Simulation) -> None:
            sim.now_and_then.append(
                lambda: advance(sim.now, f"{format_duration(sim.now)}, {sim.seq:,} events")
            )
            if observe:
                observe(sim)

        log, final = simulate(
            inputs, seed, store, watch, vet if judged and scenario.expect else None
        )
    return opened(log, final)
