"""A row for each rollout."""

import polars as pl

from k8sim_events.analysis import replicas, workloads
from k8sim_events.analysis.causes import ROOT_COLUMNS, with_roots
from k8sim_events.analysis.source import (
    Source,
    after_warm_up,
    decode,
    duration,
    is_a,
    ref_parts,
    shared,
    type_name,
)
from k8sim_events.analysis.spells import OPEN, add_up, stack, timed, until_next
from k8sim_events.analysis.stretches import excerpt
from k8sim_events.facts.objects import ObjectDeleted
from k8sim_events.facts.run import ClockStarted, WarmUpEnded
from k8sim_events.facts.workloads import RolloutCompleted, RolloutStalled, RolloutStarted

_TYPES = (RolloutStarted, RolloutStalled, RolloutCompleted, ObjectDeleted)


def rollouts(source: Source) -> pl.DataFrame:
    spells = _courses(source)
    spells = spells.join(_fewest_serving(source, spells), on="start", how="left").sort("start")
    return _table(source, spells, "fewest_serving")


@shared
def outcomes(source: Source, *only: str) -> pl.DataFrame:
    """The table without `fewest_serving`, for which far less of a long log must be held."""
    rolled = pl.col("subject").str.contains("^(Deployment|StatefulSet|DaemonSet)/")
    source = excerpt(source, (is_a(*_TYPES) & rolled) | is_a(ClockStarted, WarmUpEnded))
    spells = _courses(source)
    return _table(source, spells.filter(pl.col("outcome").is_in(only)) if only else spells)


def _table(source: Source, spells: pl.DataFrame, *columns: str) -> pl.DataFrame:
    return with_roots(source, spells, "start").select(
        *ref_parts("subject"),
        "revision",
        source.time("start"),
        duration(source.time_us("end") - source.time_us("start")).alias("length"),
        "outcome",
        source.time("stalled"),
        *columns,
        *ROOT_COLUMNS,
    )


def _courses(source: Source) -> pl.DataFrame:
    """A spell for each `revision` of a `subject`, in order, with `outcome` and `stalled`."""
    events = decode(source.read(_TYPES, "type", "subject", "born", "data"), revision=pl.Int64)
    spells = (
        until_next(events.filter(~is_a(RolloutStalled)), "born")
        .with_columns(next=pl.when(pl.col("end") < OPEN).then(type_name().shift(-1)))
        .filter(is_a(RolloutStarted) & after_warm_up(source, "end", ClockStarted))
        .sort("start")
        .join_asof(
            events.filter(is_a(RolloutStalled)).select("born", stalled="seq"),
            left_on="start",
            right_on="stalled",
            by="born",
            strategy="forward",
            check_sortedness=False,
        )
        .with_columns(stalled=pl.when(pl.col("stalled") < pl.col("end")).then("stalled"))
    )
    endings = {RolloutCompleted.__name__: "completed", RolloutStarted.__name__: "superseded"}
    outcome = (
        pl.when(pl.col("end") < OPEN)
        .then(pl.col("next").replace_strict(endings, default="deleted"))
        .when(pl.col("stalled").is_not_null())
        .then(pl.lit("stalled"))
        .otherwise(pl.lit("in progress"))
    )
    return spells.with_columns(outcome=outcome)


def _fewest_serving(source: Source, spells: pl.DataFrame) -> pl.DataFrame:
    """By the `start` of each rollout that is all of its workload's."""
    topmost = workloads.controllers(source).filter(pl.col("subject") == pl.col("workload"))
    marks = spells.join(topmost, on="subject", how="semi").select(
        "start", "end", workload="subject", rollout="start"
    )
    counts = replicas.counts(source).join(marks, on="workload", how="semi")
    # A workload's rollouts never overlap, so the sum of their numbers names the current one.
    sums = add_up(stack(counts, marks), ["workload"], ["serving", "rollout"])
    return timed(source, sums).group_by(start="rollout").agg(fewest_serving=pl.min("serving"))
