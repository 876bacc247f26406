"""How full each node, zone or pool was over time."""

import altair as alt
import polars as pl
import polars.selectors as cs

from k8sim.report.plots import style
from k8sim.report.plots.style import TimeAxis, microseconds
from k8sim.report.stays import natural_order
from k8sim_events.analysis import Run

_COLUMNS = 72
_MOST_ROWS = 40


def chart(run: Run, by: str, resource: str) -> alt.TopLevelMixin:
    title = f"Share of {resource} requested, by {by}"
    steps = run.resources(by, resource).select(
        group=pl.col(by).fill_null("(none)"),
        time_us=microseconds("time"),
        length_us=microseconds("length").cast(pl.Float64),
        allocatable=cs.starts_with("allocatable_"),
        requested=cs.starts_with("requested_"),
    )
    if steps.is_empty() or run.info.end_us < _COLUMNS:
        return style.nothing(title, "The run has no nodes, or no length.")
    share = (pl.col("requested") * pl.col("length_us")).sum() / (
        pl.col("allocatable") * pl.col("length_us")
    ).sum()
    ranked = steps.group_by("group").agg(share=share.fill_nan(0)).sort("share", "group")["group"]
    order, notes = sorted(ranked, key=natural_order), []
    if len(ranked) > _MOST_ROWS:
        picks = [(len(ranked) - 1) * row // (_MOST_ROWS - 1) for row in range(_MOST_ROWS)]
        order = ranked.gather(picks).reverse().to_list()
        notes = [f"{_MOST_ROWS} of {len(ranked):,}, evenly from the fullest to the emptiest."]
    axis = TimeAxis(run.info.end_us)
    cells = mean_shares(steps.filter(pl.col("group").is_in(order)), axis, _COLUMNS)
    colour = alt.Color(
        "share:Q",
        title=None,
        scale=alt.Scale(domain=[0, 1], scheme="yellowgreenblue", clamp=True),
        legend=alt.Legend(format="%"),
    )
    drawn = (
        alt.Chart(cells)
        .mark_rect(aria=False)
        .encode(
            axis.x("t").axis(grid=False, tickCount=12),
            alt.Y("group:N", sort=order, title=None),
            colour,
            x2="t2:Q",
            tooltip=["group", alt.Tooltip("share:Q", format=".0%")],
        )
    )
    return style.finished(drawn.properties(width=style.WIDTH, height=alt.Step(16)), title, notes)


def mean_shares(steps: pl.DataFrame, axis: TimeAxis, columns: int) -> pl.DataFrame:
    """Each cell's exact mean: the difference between the integrals up to its two edges."""
    amounts = ("allocatable", "requested")
    steps = steps.sort("time_us").with_columns(
        ((area := pl.col(name) * pl.col("length_us")).cum_sum() - area)
        .over("group")
        .alias(f"{name}_before")
        for name in amounts
    )
    edges = pl.DataFrame({"edge": [axis.end_us * n // columns for n in range(columns + 1)]})
    elapsed = pl.min_horizontal(pl.col("edge") - pl.col("time_us"), "length_us")
    allocatable, requested = (
        (pl.col(f"{name}_before") + pl.col(name) * elapsed).fill_null(0).diff().over("group")
        for name in amounts
    )
    return (
        edges.join(steps.select("group").unique(), how="cross")
        .sort("edge", "group")
        .join_asof(steps, left_on="edge", right_on="time_us", by="group", check_sortedness=False)
        .select(
            "group",
            t=axis.of(pl.col("edge").shift().over("group")),
            t2=axis.of(pl.col("edge")),
            share=pl.when(allocatable > 0).then(requested / allocatable).round(4),
        )
        .drop_nulls()
    )
