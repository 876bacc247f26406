"""A row for each Job."""

import polars as pl

from k8sim_events.analysis.source import (
    OWNERS,
    Source,
    after_warm_up,
    at,
    controller_of,
    decode,
    duration,
    is_a,
    ref_parts,
    struct,
    type_name,
)
from k8sim_events.analysis.spells import OPEN
from k8sim_events.facts.jobs import JobCompleted, JobFailed, JobFinished, JobPodCounted
from k8sim_events.facts.objects import ObjectCreated, ObjectDeleted

_OUTCOMES = {JobCompleted.__name__: "completed", JobFailed.__name__: "failed"}
_CONDITIONS = pl.List(struct(type=pl.String, status=pl.String))


def jobs(source: Source) -> pl.DataFrame:
    return careers(source).drop("born", "end")


def careers(source: Source) -> pl.DataFrame:
    """The table, with the events between which each Job ran: `born` and `end`."""
    types = (ObjectCreated, JobPodCounted, JobFinished, ObjectDeleted)
    events = source.read(types, "type", "subject", "born", "data")
    events = decode(
        events.filter(pl.col("subject").str.starts_with("Job/")),
        outcome=pl.String,
        reason=pl.String,
        manifest=struct(
            metadata=struct(ownerReferences=OWNERS), status=struct(conditions=_CONDITIONS)
        ),
    )
    # A Job that a dump shows as over has no part in the run.
    condition = pl.element().struct
    final = condition.field("type").is_in(["Complete", "Failed"]) & (
        condition.field("status") == "True"
    )
    over = at("manifest", "status", "conditions").list.eval(final).list.any().fill_null(False)
    created = events.filter(is_a(ObjectCreated) & ~over).select(
        "subject",
        "born",
        owner=controller_of(at("manifest", "metadata", "ownerReferences"), ref_parts("subject")[1]),
    )
    outcome = type_name().replace_strict(_OUTCOMES, default="deleted")
    ended = (
        events.filter(is_a(JobFinished, ObjectDeleted))
        .filter(pl.col("born").is_first_distinct())
        .select("born", "reason", end="seq", outcome=outcome)
    )
    tallies = events.group_by("born").agg(
        (pl.col("outcome") == name).sum().cast(pl.Int64).alias(name)
        for name in ("succeeded", "failed")
    )
    end_us = source.time_us("end")
    return (
        created.join(ended, on="born", how="left")
        .join(tallies, on="born")
        .sort("born")
        .select(
            *ref_parts("subject")[1:],
            "owner",
            source.time("born").alias("created"),
            duration(end_us).alias("ended"),
            duration(end_us.fill_null(source.end_us) - source.time_us("born")).alias("length"),
            pl.col("outcome").fill_null("running"),
            "reason",
            "succeeded",
            "failed",
            "born",
            pl.col("end").fill_null(OPEN),
        )
        .filter(after_warm_up(source, "end"))
    )
