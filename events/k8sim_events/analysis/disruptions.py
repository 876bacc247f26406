"""Drains, and the pods that were evicted or preempted."""

import polars as pl

from k8sim_events.analysis import lives, machines
from k8sim_events.analysis.causes import ROOT_COLUMNS, with_roots
from k8sim_events.analysis.source import (
    Source,
    after_warm_up,
    decode,
    duration,
    is_a,
    ref_parts,
    type_name,
)
from k8sim_events.analysis.spells import OPEN
from k8sim_events.analysis.stretches import excerpt
from k8sim_events.facts.containers import PodDisplaced
from k8sim_events.facts.nodes import DrainCompleted, DrainFailed, DrainStarted
from k8sim_events.facts.pods import (
    PodCollected,
    PodEvicted,
    PodPreempted,
    PodStarted,
    PodTaintEvicted,
    PodTerminating,
)
from k8sim_events.facts.policy import EvictionRefused

_OF_DRAINS = (DrainStarted, DrainCompleted, DrainFailed)
_MOVES = (EvictionRefused, PodTerminating)


def drains(source: Source) -> pl.DataFrame:
    source = _concerning_drains(source)
    events = decode(
        source.read(_OF_DRAINS, "type", "subject", "data"),
        pods=pl.Int64,
        message=pl.String,
    ).with_columns(node=ref_parts("subject")[2])
    outcome = pl.when(is_a(DrainFailed)).then(pl.lit("failed")).otherwise(pl.lit("completed"))
    spells = (
        events.filter(is_a(DrainStarted))
        .select("node", "pods", start="seq")
        .join_asof(
            events.filter(~is_a(DrainStarted)).select(
                "node", "message", end="seq", outcome=outcome
            ),
            left_on="start",
            right_on="end",
            by="node",
            strategy="forward",
            check_sortedness=False,
        )
        .with_columns(pl.col("end").fill_null(OPEN), pl.col("outcome").fill_null("in progress"))
    )
    spells = spells.join(_obstacles(source, spells), on="start", how="left").sort("start")
    return with_roots(source, spells, "start").select(
        "node",
        source.time("start"),
        duration(source.time_us("end") - source.time_us("start")).alias("length"),
        "outcome",
        "pods",
        pl.col("evicted", "refused").fill_null(0),
        pl.col("blocked_by", "pods_left").fill_null([]),
        "message",
        *ROOT_COLUMNS,
    )


def _concerning_drains(source: Source) -> Source:
    """The drains' own events, and all those of each pod that one may have tried to move."""
    by_kubectl = pl.col("data").str.contains('"kubectl"', literal=True)
    moves = excerpt(source, is_a(EvictionRefused, PodEvicted) | (is_a(*_MOVES) & by_kubectl))
    pods = moves.read(_MOVES, "born")["born"]
    return excerpt(source, is_a(*_OF_DRAINS) | pl.col("born").is_in(pods.implode()))


def _obstacles(source: Source, spells: pl.DataFrame) -> pl.DataFrame:
    """What came of the pods that each drain, known by its `start`, tried to move."""
    events = source.read(_MOVES, "type", "born", "node", "data")
    # With --disable-eviction, a drain deletes.
    events = decode(events.join(spells, on="node", how="semi"), budget=pl.String, by=pl.String)
    tried = (
        events.filter(is_a(EvictionRefused, PodEvicted) | (pl.col("by") == "kubectl"))
        .sort("seq")
        .join_asof(
            spells.select("node", "start", "end"),
            left_on="seq",
            right_on="start",
            by="node",
            check_sortedness=False,
        )
        .filter(pl.col("seq") < pl.col("end"))
        .rename({"born": "pod"})
        .join(lives.endings(source), on="pod")
        .join(lives.creations(source).select("pod", "namespace", "name"), on="pod")
    )
    name = pl.concat_str("namespace", "name", separator="/")
    return tried.group_by("start").agg(
        evicted=pl.col("pod").filter(is_a(PodTerminating)).n_unique().cast(pl.Int64),
        refused=pl.col("pod").filter(is_a(EvictionRefused)).n_unique().cast(pl.Int64),
        blocked_by=pl.col("budget").drop_nulls().unique().sort(),
        pods_left=name.filter(pl.col("released") >= pl.col("end")).unique().sort(),
    )


def evictions(source: Source) -> pl.DataFrame:
    types = (PodEvicted, PodPreempted, PodTaintEvicted, PodCollected, PodDisplaced)
    events = decode(
        source.read(types, "type", "born", "node", "data"),
        by=pl.String,
        taint=pl.String,
        reason=pl.String,
    ).rename({"born": "pod"})
    starts = decode(source.read(PodStarted, "born", "data"), since=pl.Int64).select(
        pod="born", started="seq", started_us=pl.coalesce("since", source.time_us("seq"))
    )
    events = (
        # A pod that was already on its way out loses nothing more.
        events.join(lives.endings(source), left_on="seq", right_on="retired", how="semi")
        .filter(after_warm_up(source, "seq"))
        .sort("seq")
        .join_asof(starts, left_on="seq", right_on="started", by="pod", check_sortedness=False)
        .join(lives.creations(source).select("pod", "namespace", "name", "workload"), on="pod")
        .join(lives.requests(source), on="pod")
    )
    events = machines.with_last_downtime(source, events, "seq")
    stopped = pl.when(pl.col("rose") > pl.col("seq")).then("fell").otherwise("seq")
    lost = (source.time_us(stopped) - pl.col("started_us")).fill_null(0).clip(lower_bound=0)
    return with_roots(source, events, "seq").select(
        "namespace",
        "name",
        "workload",
        "node",
        source.time("seq").alias("time"),
        type_name().str.strip_prefix("Pod").alias("how"),
        pl.coalesce("by", "taint", "reason").alias("by"),
        "priority",
        duration(lost).alias("work_lost"),
        (lost / 1e6 * pl.col("cpu_millis") / 1000).alias("cpu_seconds_lost"),
        *ROOT_COLUMNS,
    )
