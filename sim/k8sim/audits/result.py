"""An audit's result, and the ways to look at it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from k8sim.audits import scenarios, text
from k8sim.audits.model import Effect, Exposure, Finding, Trial
from k8sim.scenario.model import Scenario
from k8sim_events.errors import InputError
from k8sim_events.objects.meta import split_ref
from k8sim_events.views.text import Line, Printable

if TYPE_CHECKING:
    import altair as alt
    import polars as pl

    from k8sim.runs import Run


@dataclass(repr=False, kw_only=True)
class Audit(Printable):
    loaded: str
    seed: int
    minimum: int
    watch_seconds: float
    findings: list[Finding]
    """Worst first."""
    exposures: list[Exposure]
    already_broken: list[Effect]
    """What goes wrong with no fault at all."""
    notices: list[str]
    trials: list[Trial]
    _base: Scenario
    _folder: Path
    """Where the paths of `_base` lead from."""

    def __str__(self) -> str:
        return "\n".join(line for _, line in self.lines())

    def lines(self, *, whole: bool = False) -> Iterator[Line]:
        """The text report. Long lists are cut short, unless `whole`."""
        return text.lines(self, whole=whole)

    def to_dict(self) -> dict[str, Any]:
        """What `-o json` prints."""
        public = {key: value for key, value in vars(self).items() if not key.startswith("_")}
        found: dict[str, Any] = msgspec.to_builtins(public)
        return found

    def effects(self) -> pl.DataFrame:
        """A row for each thing that went wrong in each trial."""
        import polars as pl

        words = ("action", "scope", "target", "harm", "kind", "namespace", "name", "why")
        counts = dict.fromkeys(("outages", "serving", "desired"), pl.Int64)
        schema = {**dict.fromkeys(words, pl.String), "down_seconds": pl.Float64, **counts}
        rows = [
            (
                *(trial.target.action, trial.target.scope, trial.target.name),
                *(effect.harm, *split_ref(effect.subject), effect.why),
                *(effect.down_seconds, effect.outages, effect.serving, effect.desired),
            )
            for trial in self.trials
            for effect in trial.effects
        ]
        return pl.DataFrame(rows, schema, orient="row")

    def scenario(
        self, finding: Finding | int, folder: str | os.PathLike[str] = "."
    ) -> dict[str, Any]:
        """A scenario that shows a finding, or the one of this number, with paths from `folder`."""
        base = scenarios.moved(self._base, self._folder, Path(folder))
        return scenarios.stated(base, self.trial_of(finding))

    def trial_of(self, finding: Finding | int) -> Trial:
        """The trial in which a finding was at its worst."""
        found = self._finding(finding)
        return self._by_target[found.action, found.scope, found.targets[0]]

    def run(self, finding: Finding | int, store: str | os.PathLike[str] | None = None) -> Run:
        """Play a finding's scenario, with its whole log."""
        from k8sim.runs import run

        return run(self.scenario(finding), seed=self.seed, store=store)

    def write_scenarios(self, folder: str | os.PathLike[str]) -> list[Path]:
        """A file for each finding. Each finding's `scenario` then holds its path."""
        paths = [Path(folder, scenarios.file_name(finding)) for finding in self.findings]
        for finding, path in zip(self.findings, paths, strict=True):
            scenarios.write(path, self.scenario(finding, folder), finding, self.seed, self.minimum)
            finding.scenario = str(path)
        return paths

    def plot(self) -> alt.TopLevelMixin:
        """Which fault takes which workload down, and for how long."""
        from k8sim.audits.plot import chart

        return chart(self)

    def report(self, path: str | os.PathLike[str] = "audit.html") -> Path:
        """Write one HTML page that opens offline."""
        from k8sim.audits.page import audit_page
        from k8sim.report.page import save

        return save(audit_page(self), path)

    @cached_property
    def _by_target(self) -> dict[tuple[str, str, str], Trial]:
        return {(t.target.action, t.target.scope, t.target.name): t for t in self.trials}

    def _finding(self, given: Finding | int) -> Finding:
        if isinstance(given, Finding):
            return given
        if not 1 <= given <= len(self.findings):
            raise InputError(f"there is no finding {given}; the audit has {len(self.findings)}")
        return self.findings[given - 1]
