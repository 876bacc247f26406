"""Altair charts of a study."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import altair as alt
import polars as pl

from k8sim.report.plots import style
from k8sim.studies import findings
from k8sim_events.analysis.replicas import names
from k8sim_events.errors import InputError

if TYPE_CHECKING:
    from k8sim.studies.result import Study

_MOST_PANELS = 4
_MOST_ROWS = 60
_MOST_LINES = 10
_MOST_POINTS = 300
_NO_WORKLOAD = "No trial had a workload to measure."
_NINES_LEGEND = "Means with 95% intervals. A hollow mark: no outage was seen."


class StudyPlots:
    """Name workloads as `web` or `deployment/web`. By default, those that fared worst."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._order = [each.name for each in study.info.variants]

    def availability(self, *workloads: str) -> alt.TopLevelMixin:
        """Each variant's mean and its interval, on a scale of nines."""
        title = "Availability"
        rows, notes = self._rows(self._study.availability(), workloads)
        if rows.is_empty():
            return style.nothing(title, _NO_WORKLOAD)
        rows, nines = _in_nines(rows)
        return style.finished(self._whiskers(rows, nines), title, [_NINES_LEGEND, *notes])

    def differences(self, *workloads: str, baseline: str | int = 1) -> alt.TopLevelMixin:
        """Availability gained over the baseline, with its interval."""
        title = f"Availability gained over {style.shortened(self._study.variant(baseline).name)}"
        gaps = self._study.differences(baseline).filter(measure="availability")
        rows, notes = self._rows(gaps, workloads)
        if rows.is_empty():
            return style.nothing(title, "There is nothing to compare.")
        rows = rows.with_columns(
            pl.col("low", "high") * 100, mean=pl.col("difference") * 100, solid="clear"
        )
        # Variants that never differed have very wide intervals, which may run off the scale.
        telling = rows.filter((pl.col("mean") != 0) | (pl.col("mean") == 0).all())
        ends = [min(0, *telling["low"]), max(0, *telling["high"])]
        x = {"scale": alt.Scale(domain=ends, nice=True, clamp=True), "title": "percentage points"}
        legend = "Under the same failures, with 95% intervals. A hollow mark: it may be chance."
        return style.finished(self._whiskers(rows, x), title, [legend, *notes])

    def downtime(self, workload: str | None = None) -> alt.TopLevelMixin:
        """The tail: the share of trials in which a workload was down for at least so long."""
        rows, _ = self._rows(self._study.trials(), [workload] if workload else [], panels=1)
        order = self._order[:_MOST_LINES]
        ranked = (
            rows.filter(pl.col("variant").is_in(order))
            .select("variant", "workload", time=style.microseconds("downtime"))
            .sort("time", "variant", descending=True)
            .with_columns(rank=pl.int_range(1, pl.len() + 1).over("variant"))
            .with_columns(share=pl.col("rank") / pl.len().over("variant"))
            .filter(pl.col("time") > 0)
        )
        if ranked.is_empty():
            return style.nothing("Time down in a trial", "No outage was seen.")
        unit, size = style.TimeAxis(ranked["time"][len(ranked) // 2]).unit
        step = (pl.col("rank").log() / pl.len().log1p().over("variant") * _MOST_POINTS).floor()
        points = ranked.filter(pl.struct("variant", step).is_last_distinct()).select(
            "variant", "share", pl.col("time") / size
        )
        lines = (
            alt.Chart(points)
            .mark_line(interpolate="step-before", point=alt.OverlayMarkDef(size=8))
            .encode(
                alt.X("time:Q", scale=alt.Scale(type="log"), title=f"{unit} down, or more"),
                alt.Y("share:Q", scale=alt.Scale(type="log"), title="share of trials").axis(
                    format="~%", tickCount=4
                ),
                alt.Color("variant:N", sort=order, title=None).legend(columns=3),
            )
        )
        notes = [f"The first {_MOST_LINES} variants."] * (len(order) < len(self._order))
        sized = lines.properties(width=style.WIDTH - 60, height=260)
        return style.finished(sized, f"Time down in a trial: {ranked['workload'][0]}", notes)

    def cost(self, workload: str | None = None) -> alt.TopLevelMixin:
        """What each variant costs, against the availability that it buys."""
        rows, _ = self._rows(self._study.availability(), [workload] if workload else [], panels=1)
        costs = self._study.totals().filter(measure="cost").select("variant", cost="mean")
        rows = rows.join(costs, on="variant", maintain_order="left")
        if rows.is_empty():
            return style.nothing("Cost against availability", "No node has a price.")
        rows, nines = _in_nines(rows)
        base = alt.Chart(rows.select("variant", "cost", "mean", "low", "high", "solid")).encode(
            alt.X("cost:Q", title="cost of a trial", scale=alt.Scale(zero=False, padding=30)),
            alt.Y("mean:Q", **nines),
        )
        whiskers = base.mark_rule(color=style.BLUE).encode(alt.Y("low:Q", title=None), y2="high:Q")
        labels = base.mark_text(align="left", dx=9, color=style.INK).encode(text="variant:N")
        sized = (whiskers + _marks(base) + labels).properties(width=style.WIDTH - 160, height=280)
        title = f"Cost against availability: {rows['workload'][0]}"
        return style.finished(sized, title, [_NINES_LEGEND])

    def __repr__(self) -> str:
        return "<Plots: availability(), differences(), downtime(), cost()>"

    def _rows(
        self, table: pl.DataFrame, asked: Sequence[str], panels: int = _MOST_PANELS
    ) -> tuple[pl.DataFrame, list[str]]:
        every = findings.worst_workloads(self._study)
        refs = ["/".join(filter(None, row[:3])) for row in every.iter_rows()]
        for key in asked:
            if not any(names(key, ref) for ref in refs):
                raise InputError(f"no workload is called {key!r}; see availability() for names")
        if asked:
            every = every.filter([any(names(key, ref) for key in asked) for ref in refs])
        shown = every.head(max(1, min(max(panels, len(asked)), _MOST_ROWS // len(self._order))))
        note = f"The worst {len(shown)} of {len(every):,} workloads."
        return findings.of(shown, table), [note] * (len(shown) < len(every))

    def _whiskers(self, rows: pl.DataFrame, x: dict[str, Any]) -> Any:
        base = alt.Chart(rows.select("workload", "variant", "mean", "low", "high", "solid")).encode(
            alt.X("mean:Q", **x),
            alt.Y(
                "variant:N",
                sort=self._order,
                title=None,
                axis=alt.Axis(labels=len(self._order) > 1),
            ),
        )
        whiskers = base.mark_rule(color=style.BLUE, size=2).encode(alt.X("low:Q", **x), x2="high:Q")
        header = alt.Header(labelAngle=0, labelOrient="top", labelAnchor="start", labelFontSize=12)
        panels = alt.Row("workload:N", sort=rows["workload"].unique(maintain_order=True).to_list())
        sized = (whiskers + _marks(base)).properties(width=style.WIDTH - 200, height=alt.Step(24))
        return sized.facet(row=panels.header(header).title(None), spacing=8)


def _marks(base: alt.Chart) -> Any:
    fill = alt.when("datum.solid").then(alt.value(style.BLUE)).otherwise(alt.value("white"))
    return base.mark_point(size=70, stroke=style.BLUE, opacity=1).encode(fill=fill)


def _in_nines(rows: pl.DataFrame) -> tuple[pl.DataFrame, dict[str, Any]]:
    """Shares of time down on a log scale, labelled as time up. A last tick stands for 100%."""
    down = rows.with_columns(
        -pl.col("low", "high") + 1, mean=1 - pl.col("availability"), solid=pl.col("trials_down") > 0
    )
    values = pl.concat([down["mean"], down["low"], down["high"]])
    nines = -values.filter(values > 0).log10()
    fewest, most = int(min(nines.floor())), int(max(nines.floor())) + 1
    perfect = (values == 0).any()
    ticks = [10.0**-power for power in range(fewest, most + 1 + perfect)]
    label = f"datum.value < {10.0**-most / 2} ? '100%' : format(1 - datum.value, '.9~%')"
    return down.with_columns(pl.col("mean", "low", "high").clip(ticks[-1])), {
        "scale": alt.Scale(type="log", domain=[ticks[0], ticks[-1]], nice=False),
        "axis": alt.Axis(values=ticks, labelExpr=label),
        "title": None,
    }
