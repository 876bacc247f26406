"""Load over time, and the pods that met it: two panels for each workload."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import polars as pl

from k8sim.report.plots import style
from k8sim.report.plots.replicas import REF, choose
from k8sim.report.plots.style import TimeAxis, microseconds
from k8sim_events.analysis import Run

TITLE = "Load, and the pods that serve it"
_WORKLOADS = 3
_BUCKETS = 360
_SERIES = {"served": style.BLUE, "unserved": style.RED, "serving pods": style.INK}


def chart(run: Run, wanted: Sequence[str]) -> alt.TopLevelMixin:
    ranked = run.requests().sort("unserved", "requests", descending=True, maintain_order=True)
    refs, shown = choose(ranked, wanted, _WORKLOADS, "requests")
    if not refs:
        return style.nothing(TITLE, "The scenario has no `load`.")
    axis = TimeAxis(run.info.end_us)
    rows = run.load().with_columns(ref=REF, time_us=microseconds("time"))
    panels = [p for ref in shown for p in _panels(ref, _thinned(rows.filter(ref=ref), axis), axis)]
    cut = not wanted and len(refs) > len(shown)
    notes = [f"The {len(shown)} worst served of {len(refs):,} workloads."] * cut
    return style.finished(alt.vconcat(*panels, spacing=8), TITLE, notes)


def _thinned(rows: pl.DataFrame, axis: TimeAxis) -> pl.DataFrame:
    """Of each stretch of time the worst row, the busiest and the last."""
    row = pl.int_range(pl.len())
    kept = (row == 0) | (row == pl.len() - 1)
    kept |= (row == pl.col("unserved").arg_max()) | (row == pl.col("rate").arg_max())
    if len(rows) > 4 * _BUCKETS:
        rows = rows.filter(kept.over(axis.bucket(pl.col("time_us"), _BUCKETS)))
    last = rows.tail(1).with_columns(time_us=pl.col("time_us") + microseconds("length"))
    return pl.concat([rows, last]).select("rate", "served", "serving", t=axis.of(pl.col("time_us")))


def _panels(ref: str, rows: pl.DataFrame, axis: TimeAxis) -> list[Any]:
    def series(name: str) -> Any:
        return (
            alt.Chart(rows)
            .transform_calculate(series=f"'{name}'")
            .encode(color=style.colours("series", _SERIES))
        )

    x, title = axis.x("t", titled=False), "requests a second"
    served = series("served").mark_area(interpolate="step-after", opacity=0.55)
    unserved = series("unserved").mark_area(interpolate="step-after")
    pods = series("serving pods").mark_line(interpolate="step-after", strokeWidth=1.4)
    return [
        alt.layer(
            served.encode(x, alt.Y("served:Q", title=title)),
            unserved.encode(x, alt.Y("rate:Q", title=title), y2="served:Q"),
        ).properties(
            width=style.WIDTH, height=130, title=alt.Title(ref, anchor="start", fontSize=12)
        ),
        pods.encode(axis.x("t"), alt.Y("serving:Q", title="pods").axis(tickMinStep=1)).properties(
            width=style.WIDTH, height=70
        ),
    ]
