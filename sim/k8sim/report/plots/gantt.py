"""Pods on nodes over time."""

from collections.abc import Sequence

import altair as alt
import polars as pl

from k8sim.report.plots import style
from k8sim.report.plots.style import TimeAxis
from k8sim.report.stays import eventful_nodes, natural_order, node_outages, pod_stays
from k8sim_events.analysis import Run
from k8sim_events.durations import format_duration, parse_duration
from k8sim_events.errors import InputError

TITLE = "Pods on nodes"
_MOST_NODES = 24
_MOST_PODS = 1500
_MOST_LANES = 160
_COLOURED = 9


def chart(run: Run, nodes: Sequence[str], start: str, end: str | None) -> alt.TopLevelMixin:
    since, until = parse_duration(start), run.info.end_us if end is None else parse_duration(end)
    stays = pod_stays(run).filter(pl.col("gone") > since, pl.col("bound") <= until)
    known = run.nodes()["name"].unique()
    if unknown := [name for name in nodes if name not in known]:
        raise InputError(f"there is no node {unknown[0]!r}; nodes() lists them")
    names = list(nodes) or eventful_nodes(run, stays, _MOST_PODS)[:_MOST_NODES]
    stays = stays.filter(pl.col("node").is_in(names)).sort("bound", "born")
    if stays.is_empty():
        return style.nothing(TITLE, "No pod was on these nodes in this time.")
    notes = ["Pale: starting or terminating. Red: the node is down."]
    if len(stays) > _MOST_PODS:
        until = max(since + 1, stays["bound"][_MOST_PODS])
        stays = stays.head(_MOST_PODS)
        notes.append(f"Only the first {_MOST_PODS:,} pods, up to {format_duration(until)}.")
    axis = TimeAxis(until, since)
    bars, rows = _laid_out(stays, names)
    if len(rows) < len(known):
        notes.append(f"{len(rows)} of {len(known):,} nodes; name others with nodes=.")

    lanes = int(rows["bottom"].max())  # type: ignore[arg-type]
    y = alt.Y("top:Q", scale=alt.Scale(domain=[lanes, 0], nice=False), axis=None)
    bars = bars.with_columns(group=_group(bars)).select(
        "name",
        "group",
        top=pl.col("lane") + 0.1,
        bottom=pl.col("lane") + 0.9,
        **{name: axis.of(pl.col(name)) for name in ("bound", "ready", "leaving", "gone")},
    )
    colour = alt.Color(
        "group:N",
        title=None,
        scale=alt.Scale(scheme="tableau10"),
        legend=alt.Legend(columns=5, symbolOpacity=1),
    )
    pods = alt.Chart(bars).encode(y, colour, y2="bottom:Q", tooltip="name")
    down = (
        node_outages(run)
        .join(rows, on="node")
        .filter(pl.col("end") > since, pl.col("start") < until)
    )
    down = down.head(_MOST_PODS).select("top", "bottom", axis.of(pl.col("start", "end")))
    labels = alt.Chart(rows.with_columns(middle=(pl.col("top") + pl.col("bottom")) / 2))
    layers = alt.layer(
        pods.mark_rect(opacity=0.35).encode(axis.x("bound"), x2="gone:Q"),
        pods.mark_rect().encode(axis.x("ready"), x2="leaving:Q"),
        alt.Chart(down)
        .mark_rect(color="#ffe3e3", opacity=0.7, stroke=style.RED, strokeWidth=1)
        .encode(axis.x("start"), y, x2="end:Q", y2="bottom:Q"),
        labels.mark_rule(color="#d0d7de").encode(y),
        labels.mark_text(x=-8, align="right", limit=200).encode(
            alt.Y("middle:Q", axis=None), text="node:N"
        ),
    )
    height = max(14 * len(rows), min(720, 11 * lanes))
    return style.finished(layers.properties(width=style.WIDTH, height=height), TITLE, notes)


def _laid_out(stays: pl.DataFrame, names: Sequence[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Give each pod the first free `lane` of its node, and each node its `top` and `bottom`."""
    on_node = stays.partition_by("node", as_dict=True)
    packed: dict[str, list[int]] = {}
    room = _MOST_LANES
    for name in names:
        free_at: list[int] = []
        packed[name] = []
        for bound, gone in on_node.get((name,), stays.clear()).select("bound", "gone").rows():
            lane = next((n for n, time in enumerate(free_at) if time <= bound), len(free_at))
            free_at[lane : lane + 1] = [gone]
            packed[name].append(lane)
        room -= len(free_at)
        if room <= 0:
            break
    bars, rows, top = [], [], 0
    for name in sorted(packed, key=natural_order):
        lanes = pl.Series(packed[name], dtype=pl.Float64)
        bottom = top + max(packed[name], default=0) + 2
        bars.append(on_node.get((name,), stays.clear()).with_columns(lane=lanes + top + 0.5))
        rows.append((name, top, bottom))
        top = bottom
    return pl.concat(bars), pl.DataFrame(rows, ["node", "top", "bottom"], orient="row")


def _group(bars: pl.DataFrame) -> pl.Expr:
    commonest = bars.group_by("group").len().sort("len", "group", descending=[True, False])
    coloured = commonest["group"].head(_COLOURED).to_list()
    return pl.when(pl.col("group").is_in(coloured)).then("group").otherwise(pl.lit("(others)"))
