"""Downtime by root cause."""

import altair as alt
import polars as pl

from k8sim.report.plots import style
from k8sim_events.analysis import Run
from k8sim_events.analysis.replicas import Minimum

TITLE = "Downtime by cause"
_MOST_CAUSES = 12
_PHASES = {
    "detection": style.RED,
    "eviction wait": style.ORANGE,
    "scheduling": style.BLUE,
    "startup": style.GREEN,
}


def chart(run: Run, minimum: Minimum) -> alt.TopLevelMixin:
    outages = run.outages(minimum)
    if (outages["kind"] != "Service").any():  # a Service's outage repeats its workloads'
        outages = outages.filter(pl.col("kind") != "Service")
    if outages.is_empty():
        return style.nothing(TITLE, "No workload went down.")
    random = pl.col("root_type") == "FaultStruck"
    cause = pl.when(random).then(pl.col("root_subject").str.replace("Fault/", "random fault "))
    totals = (
        outages.group_by(cause=cause.otherwise("root_cause"))
        .agg(
            style.microseconds("length").sum(),
            *(style.microseconds(name.replace(" ", "_")).sum().alias(name) for name in _PHASES),
        )
        .sort("length", "cause", descending=[True, False])
    )
    notes = ["Summed over workloads."]
    if len(totals) > _MOST_CAUSES:
        notes = [f"Summed over workloads; the {_MOST_CAUSES} largest of {len(totals):,} causes."]
    unit, size = style.TimeAxis(totals["length"][0]).unit
    totals = totals.head(_MOST_CAUSES).drop("length")
    parts = totals.unpivot(index="cause", variable_name="phase").with_columns(
        pl.col("value") / size, order=pl.int_range(pl.len())
    )
    bars = (
        alt.Chart(parts)
        .mark_bar()
        .encode(
            alt.X("value:Q", title=unit),
            alt.Y("cause:N", sort=totals["cause"].to_list(), title=None),
            style.colours("phase", _PHASES),
            order="order:Q",
            tooltip=["cause", "phase", alt.Tooltip("value:Q", title=unit, format=".3~f")],
        )
    )
    sized = bars.properties(width=style.WIDTH - 200, height=alt.Step(26))
    return style.finished(sized, TITLE, notes)
