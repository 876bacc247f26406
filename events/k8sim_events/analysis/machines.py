"""The course of each node's life. `machine` is the `seq` of its joining, as names are reused."""

import polars as pl

from k8sim_events.analysis import lives
from k8sim_events.analysis.source import LABELS, Source, at, decode, is_a, shared, struct
from k8sim_events.analysis.spells import OPEN, add_up, merged, overlap, stack, until_next
from k8sim_events.errors import InputError
from k8sim_events.facts.nodes import (
    NodeDeleted,
    NodeFailed,
    NodeJoined,
    NodeRecovered,
    NodeResized,
)
from k8sim_events.facts.objects import Relabelled
from k8sim_events.objects.node import LEGACY_ZONE, POOL, ZONE
from k8sim_events.objects.quantity import amount

_POOL_LABELS = (
    POOL,
    "karpenter.sh/nodepool",
    "eks.amazonaws.com/nodegroup",
    "cloud.google.com/gke-nodepool",
    "kubernetes.azure.com/agentpool",
)


def label(*keys: str) -> pl.Expr:
    """The value of the first of `keys` in the column `labels`."""
    return pl.coalesce(pl.col("labels").map.get(key) for key in keys)


@shared
def machines(source: Source) -> pl.DataFrame:
    """One spell a `machine`, with its name as `node`, its last `labels`, `zone` and `pool`."""
    events = source.read((NodeJoined, NodeDeleted, Relabelled), "type", "born", "node", "data")
    events = decode(
        events.join(events.filter(is_a(NodeJoined)), on="born", how="semi").sort("seq"),
        labels=LABELS,
        manifest=struct(metadata=struct(labels=LABELS)),
    ).with_columns(
        labels=pl.when(is_a(Relabelled))
        .then("labels")
        .otherwise(at("manifest", "metadata", "labels"))
    )
    deleted = events.filter(is_a(NodeDeleted)).select("born", end="seq")
    return (
        events.filter(~is_a(NodeDeleted))
        .filter(pl.col("born").is_last_distinct())
        .join(deleted, on="born", how="left")
        .select(
            "node",
            "labels",
            machine="born",
            zone=label(ZONE, LEGACY_ZONE),
            pool=label(*_POOL_LABELS),
            start="born",
            end=pl.col("end").fill_null(OPEN),
        )
        .sort("machine")
    )


def lifetimes(source: Source) -> pl.DataFrame:
    return machines(source).select("machine", "start", "end")


def heading(by: str) -> str:
    """The column that holds a grouping. A label's own key could be that of any other column."""
    return by if by in ("node", "zone", "pool", "cluster") else "label"


def grouped(source: Source, rows: pl.DataFrame, by: str) -> pl.DataFrame:
    """Add `heading(by)` to rows about a `machine`: node, zone, pool, cluster or a label's key."""
    nodes = machines(source)
    if by in ("node", "zone", "pool"):
        value = pl.col(by)
    elif by == "cluster":
        value = pl.lit("all")
    elif nodes.is_empty() or nodes["labels"].map.contains_key(by).any():
        value = label(by)
    else:
        raise InputError(
            f"no node has the label {by!r}; group by node, zone, pool, cluster or a node label"
        )
    return rows.join(nodes.select("machine", value.alias(heading(by))), on="machine")


@shared
def faults(source: Source) -> pl.DataFrame:
    """Spells of each `fault` of a `machine`, with its name as `node`."""
    events = source.read((NodeFailed, NodeRecovered), "type", "born", "node", "data")
    events = decode(events, fault=pl.String).rename({"born": "machine"})
    held = until_next(events, ["machine", "fault"]).filter(is_a(NodeFailed)).drop("type")
    return overlap(held, lifetimes(source), "machine")


@shared
def downtimes(source: Source) -> pl.DataFrame:
    """Spells in which any fault holds a `machine`, with its name as `node`."""
    held = add_up(faults(source).with_columns(faults=1), ["machine"], ["faults"])
    down = merged(held.filter(pl.col("faults") > 0), "machine")
    return grouped(source, down, "node")


@shared
def placements(source: Source) -> pl.DataFrame:
    """`bindings` with the `machine` that bore the node's name: null if none ever did."""
    return (
        lives.bindings(source)
        .join_asof(
            machines(source).select("node", "machine"),
            left_on="bound",
            right_on="machine",
            by="node",
            check_sortedness=False,
        )
        # A pod may name its node before that has joined.
        .join(machines(source).group_by("node").agg(first=pl.min("machine")), on="node", how="left")
        .select("pod", "node", "bound", machine=pl.coalesce("machine", "first"))
    )


@shared
def stays(source: Source) -> pl.DataFrame:
    """Spells in which a `pod` holds room on a `machine`."""
    held = placements(source).join(lives.endings(source), on="pod")
    held = held.select("pod", "node", "machine", start="bound", end="released")
    # A pod that outlives its node is on the next one to take the name. Only those few pods are
    # paired with every namesake.
    gone = machines(source).select("machine", gone="end")
    outliving = held.join(gone, on="machine").filter(pl.col("end") > pl.col("gone"))
    later = overlap(
        outliving.select("pod", "node", "end", start="gone"),
        machines(source).select("node", "machine", "start", "end"),
        "node",
    )
    return stack(overlap(held, lifetimes(source), "machine"), later).drop("node")


def with_last_downtime(source: Source, rows: pl.DataFrame, seq: str) -> pl.DataFrame:
    """Add when each row's `node` last `fell` before the event in `seq`, and when it `rose`."""
    down = downtimes(source).select("node", fell="start", rose="end").sort("fell")
    return rows.sort(seq).join_asof(
        down, left_on=seq, right_on="fell", by="node", check_sortedness=False
    )


@shared
def _sizes(source: Source) -> pl.DataFrame:
    events = decode(
        source.read((NodeJoined, NodeResized), "born", "data"),
        allocatable=LABELS,
        manifest=struct(status=struct(allocatable=LABELS)),
    )
    size = pl.coalesce("allocatable", at("manifest", "status", "allocatable"))
    sizes = until_next(events.select("seq", machine="born", allocatable=size), "machine")
    return overlap(sizes, lifetimes(source), "machine")


def allocatable(source: Source, resource: str) -> pl.DataFrame:
    """Spells of what each `machine` offers of a resource, as `allocatable`."""
    sizes = _sizes(source).with_columns(pl.col("allocatable").map.get(resource))
    spellings = sizes["allocatable"].drop_nulls().unique()
    values = {text: amount(resource, text) for text in spellings}
    return sizes.with_columns(
        pl.col("allocatable").replace_strict(values, default=0, return_dtype=pl.Int64)
    )
