"""How long pods waited for a node."""

import altair as alt
import polars as pl

from k8sim.report.plots import style
from k8sim_events.analysis import Run
from k8sim_events.durations import parse_duration

TITLE = "Time spent waiting for a node"
_EDGES = ("0s", "1s", "3s", "10s", "30s", "1m", "3m", "10m", "30m", "1h", "3h", "12h", "2d")
_LABELS = ["none", *(f"≤ {edge}" for edge in _EDGES[1:]), "longer"]
_OUTCOMES = {"bound": style.BLUE, "deleted first": style.GREY, "still waiting": style.RED}


def chart(run: Run) -> alt.TopLevelMixin:
    """Pods that were running when the clock started did not wait, and are left out."""
    edges = pl.Series([parse_duration(edge) for edge in _EDGES])
    starting = run.events("ClockStarted", "WarmUpEnded")["seq"].max() or 0
    there_already = (pl.col("born") < starting) & (style.microseconds("bound") <= 0).fill_null(
        False
    )
    counts = (
        run.pods()
        .filter(~there_already)
        .group_by(
            bin=pl.lit(edges).search_sorted(style.microseconds("waited")),
            outcome=pl.when(pl.col("bound").is_not_null())
            .then(pl.lit("bound"))
            .when(pl.col("removed").is_not_null())
            .then(pl.lit("deleted first"))
            .otherwise(pl.lit("still waiting")),
        )
        .agg(pods=pl.len())
        .sort("bin", "outcome")
        .with_columns(waited=pl.lit(pl.Series(_LABELS)).gather(pl.col("bin")))
    )
    if counts.is_empty():
        return style.nothing(TITLE, "No pod needed a node after the start.")
    shown = _LABELS[: max(6, counts["bin"][-1] + 1)]
    x = alt.X("waited:N", scale=alt.Scale(domain=shown), title=None, axis=alt.Axis(labelAngle=0))
    bars = alt.Chart(counts).mark_bar()
    totals = alt.Chart(counts.group_by("waited", maintain_order=True).agg(pl.sum("pods")))
    y = alt.Y("pods:Q", axis=alt.Axis(tickMinStep=1))
    layers = alt.layer(
        bars.encode(x, y, style.colours("outcome", _OUTCOMES), tooltip=["outcome", "pods"]),
        totals.mark_text(dy=-7).encode(x, y, text=alt.Text("pods:Q", format=",")),
    )
    return style.finished(layers.properties(width=style.WIDTH, height=160), TITLE)
