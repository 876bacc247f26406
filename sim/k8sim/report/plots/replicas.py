"""Replicas over time, a panel for each workload."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import polars as pl

from k8sim.report.plots import style
from k8sim.report.plots.style import TimeAxis, microseconds
from k8sim.report.stays import node_outages
from k8sim_events.analysis import Run
from k8sim_events.analysis.replicas import names
from k8sim_events.durations import format_duration
from k8sim_events.errors import InputError

TITLE = "Replicas over time"
_PANELS = 6
_BUCKETS = 240
_STEPS_LISTED = 12
_SERIES = {"serving": style.BLUE, "believed Ready": style.ORANGE, "desired": style.INK}
REF = pl.concat_str("kind", "namespace", "name", separator="/", ignore_nulls=True)


def chart(run: Run, wanted: Sequence[str]) -> alt.TopLevelMixin:
    ranked = run.availability().sort(
        pl.col("kind") == "Service", "availability", "capacity", "name", nulls_last=True
    )
    refs, shown = choose(ranked, wanted, _PANELS, "availability")
    if not refs:
        return style.nothing(TITLE, "The run has no workloads.")
    axis = TimeAxis(run.info.end_us)
    counts = run.replicas().with_columns(ref=REF, time_us=microseconds("time"))
    steps, failures = _steps(run, axis), _failures(run, axis)
    panels = [
        _panel(ref, _thinned(counts.filter(ref=ref), axis), axis, steps, failures, ref == shown[-1])
        for ref in shown
    ]
    notes = [
        style.shortened(f"{number}   at {format_duration(time)}: {text}", 120)
        for number, time, text in steps.select("number", "time_us", "text")
        .head(_STEPS_LISTED)
        .rows()
    ]
    if len(steps) > _STEPS_LISTED:
        notes.append("Later steps are marked, and not listed.")
    if len(failures):
        notes.append("Red bands: one or more nodes are down.")
    if not wanted and len(refs) > len(shown):
        notes.append(f"The {len(shown)} worst of {len(refs):,} workloads and Services.")
    return style.finished(alt.vconcat(*panels, spacing=12), TITLE, notes)


def choose(
    ranked: pl.DataFrame, wanted: Sequence[str], most: int, table: str
) -> tuple[list[str], list[str]]:
    """The refs of all its workloads, and of those `wanted`: by default, the first few."""
    refs = ranked.select(REF).to_series().to_list()
    if unknown := [key for key in wanted if not any(names(key, ref) for ref in refs)]:
        raise InputError(f"no workload is called {unknown[0]!r}; {table}() lists them")
    return refs, [ref for ref in refs if any(names(key, ref) for key in wanted)] or refs[:most]


def _thinned(counts: pl.DataFrame, axis: TimeAxis) -> pl.DataFrame:
    """Of each stretch of time the lowest row and the last, so that no dip is lost."""
    row = pl.int_range(pl.len())
    kept = (row == 0) | (row == pl.col("serving").arg_min()) | (row == pl.len() - 1)
    if len(counts) > 3 * _BUCKETS:
        counts = counts.filter(kept.over(axis.bucket(pl.col("time_us"), _BUCKETS)))
    last = counts.tail(1).with_columns(time_us=pl.col("time_us") + microseconds("length"))
    return pl.concat([counts, last]).select(
        "serving", "desired", pl.col("ready").alias("believed Ready"), t=axis.of(pl.col("time_us"))
    )


def _steps(run: Run, axis: TimeAxis) -> pl.DataFrame:
    """Top-level steps. Those too close to tell apart share the first one's mark."""
    steps = run.events("StepStarted").filter(~pl.col("name").str.contains(".", literal=True))
    marks = 100 // max(2, len(str(len(steps))))  # long numbers need more room
    return steps.select(
        number="name",
        time_us=microseconds("time"),
        text=pl.col("data").str.json_path_match("$.text"),
    ).with_columns(
        t=axis.of(pl.col("time_us")),
        marked=axis.bucket(pl.col("time_us"), marks).is_first_distinct(),
    )


def _failures(run: Run, axis: TimeAxis) -> pl.DataFrame:
    gap = pl.col("start") - pl.col("end").cum_max().shift(fill_value=0)
    return (
        node_outages(run)
        .sort("start")
        .group_by(band=(gap > axis.end_us // style.WIDTH).cum_sum(), maintain_order=True)
        .agg(t=axis.of(pl.min("start")), t2=axis.of(pl.max("end")))
        .drop("band")
    )


def _panel(
    ref: str,
    counts: pl.DataFrame,
    axis: TimeAxis,
    steps: pl.DataFrame,
    failures: pl.DataFrame,
    last: bool,
) -> Any:
    x = axis.x("t", titled=last)
    most = counts.select(pl.max_horizontal(list(_SERIES)).max()).item()
    ticks = alt.Axis(values=sorted({0, most // 2, most}), format=",d")
    y = alt.Y("pods:Q", title=None, axis=ticks, scale=alt.Scale(domain=[0, most or 1], nice=False))
    series = alt.Chart(counts).transform_fold(list(_SERIES), as_=["series", "pods"])
    colour = style.colours("series", _SERIES)
    area = series.transform_filter(alt.datum.series == "serving").mark_area(
        interpolate="step-after", opacity=0.55
    )
    dashes = alt.StrokeDash(
        "series:N",
        scale=alt.Scale(domain=list(_SERIES), range=[[1, 0], [1, 0], [4, 3]]),
        title=None,
    )
    lines = series.mark_line(interpolate="step-after", strokeWidth=1.4)
    marks = alt.Chart(steps.filter("marked").select("t", "number", "text")).encode(
        x, tooltip="text"
    )
    return alt.layer(
        alt.Chart(failures).mark_rect(color=style.RED, opacity=0.13).encode(x, x2="t2:Q"),
        area.encode(x, y, colour),
        lines.encode(x, y, colour, dashes),
        marks.mark_rule(color=style.GREY, strokeDash=[2, 2]),
        marks.mark_text(y=-6, color="#57606a", fontSize=10).encode(text="number:N"),
    ).properties(width=style.WIDTH, height=80, title=alt.Title(ref, anchor="start", fontSize=12))
