"""Pods that wait for a node."""

import polars as pl

from k8sim_events.analysis import lives, pods
from k8sim_events.analysis.source import Source, after_warm_up, duration, shared
from k8sim_events.analysis.spells import OPEN, add_up, changes_only, stack, timed
from k8sim_events.analysis.stretches import decided_in
from k8sim_events.errors import InputError
from k8sim_events.facts.pods import PodUnschedulable
from k8sim_events.facts.run import ClockStarted

_GROUPS = ("workload", "namespace", "priority", "cluster")
_WAITING = pl.col("end") == OPEN


@shared
def _queued(source: Source) -> pl.DataFrame:
    """The spell in which each `pod` is unbound, with whether it ended by being `bound`."""
    return (
        lives.endings(source)
        .join(lives.bindings(source), on="pod", how="left")
        .select(
            "pod",
            pl.col("bound").is_not_null(),
            start="pod",
            end=pl.min_horizontal("bound", "retired"),
        )
    )


def queue(source: Source) -> pl.DataFrame:
    refused = source.read(PodUnschedulable, "born").group_by(pod="born").agg(start=pl.min("seq"))
    stuck = _queued(source).drop("start").join(refused, on="pod")
    parts = stack(
        _queued(source).select("start", "end", waiting=1),
        stuck.filter(pl.col("start") < pl.col("end")).select("start", "end", unschedulable=1),
    )
    counts = ["waiting", "unschedulable"]
    return changes_only(timed(source, add_up(parts, [], counts)), [], counts).select(
        duration("time_us").alias("time"), duration("length_us").alias("length"), *counts
    )


def waits(source: Source, by: str) -> pl.DataFrame:
    if by not in _GROUPS:
        raise InputError(f"waits cannot be grouped by {by!r}; choose from {', '.join(_GROUPS)}")
    return spread(_waits(source), by)


def decided(source: Source) -> pl.DataFrame:
    """The waits that are a stretch's to report, for `spread` over the cluster."""
    return _waits(source).filter(decided_in(source, "end")).select("wait", "bound", "end")


def spread(waited: pl.DataFrame, by: str) -> pl.DataFrame:
    wait = pl.col("wait")
    ranks = {f"p{n}": wait.quantile(n / 100, "equiprobable") for n in (50, 90, 99)}
    return (
        waited.with_columns(cluster=pl.lit("all"))
        .group_by(by)
        .agg(
            pods=pl.len().cast(pl.Int64),
            bound=pl.sum("bound").cast(pl.Int64),
            still_waiting=_WAITING.sum().cast(pl.Int64),
            mean=duration(wait.mean().round()),
            **{name: duration(value) for name, value in ranks.items()},
            longest=duration(wait.max()),
        )
        .sort(by)
    )


def pending(source: Source) -> pl.DataFrame:
    return (
        _waits(source)
        .filter(_WAITING)
        .join(pods.last_refusals(source), on="pod", how="left")
        .group_by("namespace", "workload", reason="refusal")
        .agg(
            pods=pl.len().cast(pl.Int64),
            longest=duration(pl.max("wait")),
            oldest=pl.col("name").sort_by("pod").first(),
        )
        .sort("pods", "namespace", "oldest", descending=[True, False, False])
    )


@shared
def _waits(source: Source) -> pl.DataFrame:
    """How long each pod waited, or has so far. The starting cluster's placed pods never did."""
    return (
        _queued(source)
        .filter(after_warm_up(source, "end", ClockStarted))
        .join(lives.creations(source).select("pod", "namespace", "name", "workload"), on="pod")
        .join(lives.requests(source).select("pod", "priority"), on="pod")
        .with_columns(wait=source.time_us("end") - source.time_us("start"))
    )
