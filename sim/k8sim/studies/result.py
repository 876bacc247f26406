"""A study's results, and every question that can be put to them."""

from __future__ import annotations

import shlex
import warnings
from collections import defaultdict
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from k8sim.runs import Location, Run, play
from k8sim.studies import tables
from k8sim.studies.doubts import Doubts, harm_of, tail_for
from k8sim.studies.ledger import Ledger
from k8sim.studies.tables import TOTAL_MEASURES, WORKLOAD, WORKLOAD_MEASURES
from k8sim.studies.trial import Plan, is_repeat_of
from k8sim_events.arguments import whole_number
from k8sim_events.errors import InputError
from k8sim_events.store.studies import VariantInfo
from k8sim_events.views.text import Printable
from k8sim_events.wording import some

if TYPE_CHECKING:
    from k8sim.studies.plots import StudyPlots


class StaleWarning(UserWarning):
    """The simulator has changed since a study was run, and so has its trial."""


class Study(Printable):
    """Tables are polars frames, and `low` and `high` bound a 95% interval.

    A variant is given by its name, or by its number from 1. See docs/studies.md.
    """

    def __init__(self, ledger: Ledger, reused: int = 0) -> None:
        self.info = ledger.info
        self.reused = reused
        """How many of its trials were in the store already."""
        self._ledger = ledger

    def variants(self) -> pl.DataFrame:
        """A row for each variant, with a column for each axis."""
        return pl.DataFrame([each.choices | {"variant": each.name} for each in self.info.variants])

    def availability(self) -> pl.DataFrame:
        """A row for each variant and workload: means with intervals, and the tail of downtime."""
        return self._availability

    def differences(self, baseline: str | int = 1) -> pl.DataFrame:
        """Each variant less the baseline, for each workload and measure, and for the totals."""
        name = self.variant(baseline).name
        of_workloads = tables.differences(
            self.trials(), name, WORKLOAD, WORKLOAD_MEASURES, self._doubts
        )
        totals = tables.differences(self._summaries, name, [], TOTAL_MEASURES, self._doubts)
        return pl.concat([of_workloads, totals], how="diagonal")

    def totals(self) -> pl.DataFrame:
        """For each variant: the cost of a trial, its mean wait for a node, and its failed steps."""
        return tables.by_measure(self._summaries, ["variant"], TOTAL_MEASURES, self._doubts)

    def objectives(self) -> pl.DataFrame:
        """The share of trials that met each objective, and a seed that did not."""
        by = ["variant", "objective"]
        verdicts = tables.spread(self._summaries, "objective", "met").unique(maintain_order=True)
        missed = verdicts.filter(~pl.col("met")).group_by(by).agg(missed_seed=pl.min("seed"))
        shares = tables.estimates(verdicts, by, "met", self._doubts).rename({"mean": "met"})
        return shares.join(missed, on=by, how="left", maintain_order="left")

    def trials(self) -> pl.DataFrame:
        """A row for each trial and workload."""
        return self._workloads

    def worst(self, count: int = 3) -> pl.DataFrame:
        """Each variant's worst trials, by the workload that fared worst in each."""
        down = self.trials().filter(pl.col("outages") > 0)
        ranked = down.sort("availability", pl.col("kind") == "Service", maintain_order=True)
        once = ranked.unique(["variant", "seed"], keep="first", maintain_order=True)
        return once.filter(pl.int_range(pl.len()).over("variant") < whole_number("count", count))

    def crashes(self) -> pl.DataFrame:
        """The trials that crashed, which no figure includes."""
        names = {each.digest: each.name for each in self.info.variants}
        rows = [
            (names[digest], seed, crash.message, crash.trace)
            for (digest, seed), crash in self._ledger.crashes.items()
        ]
        columns = {"variant": str, "seed": int, "message": str, "trace": str}
        return pl.DataFrame(rows, columns, orient="row").sort("seed", "variant")

    def rare_faults(self) -> pl.DataFrame:
        """The faults that struck too seldom to show what they do. The intervals allow for them."""
        return tables.rare_faults(self._summaries)

    def notices(self) -> list[str]:
        """What any trial assumed, or did not simulate."""
        return (
            tables.spread(self._summaries, "notices")["notices"]
            .unique(maintain_order=True)
            .to_list()
        )

    @property
    def finished(self) -> int:
        """How many trials have a summary, over all variants."""
        return len(self._summaries)

    @property
    def precision(self) -> float:
        """How far the widest interval of availability reaches from its mean."""
        mean = pl.col("availability")
        reach = pl.max_horizontal(mean - pl.col("low"), pl.col("high") - mean)
        return float(self.availability().select(reach.max().fill_null(1)).item())

    def variant(self, given: str | int) -> VariantInfo:
        variants = self.info.variants
        named = {str(number): each for number, each in enumerate(variants, 1)}
        if isinstance(given, str):
            named |= {each.name: each for each in variants}
        if str(given) not in named:
            raise InputError(
                f"there is no variant {given!r}; give a number from 1 to {len(variants)}, or a "
                f"name: {some([repr(each.name) for each in variants])}"
            )
        return named[str(given)]

    def plan(self, variant: str | int = 1) -> Plan:
        return Plan.unpack(self._ledger.plans[self.variant(variant).digest])

    def rerun(self, seed: int, variant: str | int = 1, *, store: Location | None = None) -> Run:
        """One trial alone, with its full log."""
        seed, seeds = whole_number("the seed", seed), self.info.seeds
        if seed not in seeds:
            raise InputError(f"the study's trials have the seeds {seeds[0]} to {seeds[-1]}")
        plan = self.plan(variant)
        run = play(plan.inputs, seed, store)
        summary = self._ledger.summaries[self.variant(variant).digest].get(seed)
        if summary and not is_repeat_of(run, plan, summary):
            warnings.warn(
                f"this trial came out otherwise in the study, which k8sim "
                f"{self.info.product_version} ran with other code or plugins; run the study again",
                StaleWarning,
                stacklevel=2,
            )
        return run

    def command(self, seed: int, variant: str | int = 1, *, with_store: bool = True) -> str:
        """What to type for `rerun`: in a shell if the study is stored, and else in Python."""
        number, store = self.info.variants.index(self.variant(variant)) + 1, self._ledger.store
        several = len(self.info.variants) > 1
        if store is None:
            return f"study.rerun({seed}{f', variant={number}' * several})"
        words = ["k8sim", "trial", seed, *("--variant", number) * several, "--study", self.info.id]
        return shlex.join(map(str, [*words, *("--store", store.database.address) * with_store]))

    @property
    def plot(self) -> StudyPlots:
        """Altair charts, one call each: `study.plot.availability()`."""
        from k8sim.studies.plots import StudyPlots

        return StudyPlots(self)

    def report(self, path: Location = "report.html") -> Path:
        """Write one HTML page that opens offline."""
        from k8sim.report.page import save
        from k8sim.studies.page import study_page

        return save(study_page(self), path)

    def records(self) -> list[dict[str, Any]]:
        """`availability()` as plain data, with all else that is known of each row's variant."""
        extras: dict[str, dict[str, Any]] = {
            each.name: {"choices": each.choices, "objectives": [], "crashed": []}
            for each in self.info.variants
        }
        for variant, measure, mean, low, high, _ in self.totals().iter_rows():
            extras[variant] |= {measure: mean, f"{measure}_low": low, f"{measure}_high": high}
        for row in self.objectives().to_dicts():
            extras[row.pop("variant")]["objectives"].append(row)
        for variant, seed, *_ in self.crashes().iter_rows():
            extras[variant]["crashed"].append(seed)
        gaps: defaultdict[tuple[Any, ...], dict[str, Any]] = defaultdict(dict)
        for row in self.differences().to_dicts():
            key = tuple(row.pop(name) for name in ("variant", *WORKLOAD))
            gaps[key][row.pop("measure")] = row
        return [
            dict(_in_seconds(*item) for item in row.items())
            | extras[row["variant"]]
            | {
                "differences": gaps[tuple(row[name] for name in ("variant", *WORKLOAD))]
                | gaps[row["variant"], None, None, None]
            }
            for row in self.availability().to_dicts()
        ]

    def __str__(self) -> str:
        from k8sim.studies.text import as_text

        return as_text(self)

    @cached_property
    def _summaries(self) -> pl.DataFrame:
        return tables.summaries(self._ledger)

    @cached_property
    def _doubts(self) -> Doubts:
        feared = {each.name: 0.0 for each in self.info.variants}
        for (variant,), rare in self.rare_faults().group_by("variant"):
            scenario = self.plan(variant).inputs.scenario
            feared[variant] = max(harm_of(scenario, number) for number in rare["fault"])
        return Doubts(feared, tail_for(self.info.precision))

    @cached_property
    def _workloads(self) -> pl.DataFrame:
        return tables.of_workloads(self._summaries)

    @cached_property
    def _availability(self) -> pl.DataFrame:
        return tables.availability(self._workloads, self._doubts)


def _in_seconds(name: str, value: Any) -> tuple[str, Any]:
    return (
        (f"{name}_seconds", value.total_seconds())
        if isinstance(value, timedelta)
        else (name, value)
    )
