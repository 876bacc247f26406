"""A row for each pod."""

import polars as pl

from k8sim_events.analysis import lives, workloads
from k8sim_events.analysis.source import Source, after_warm_up, decode, duration, shared, type_name
from k8sim_events.facts import Event
from k8sim_events.facts.pods import (
    PodBound,
    PodFinished,
    PodReady,
    PodRemoved,
    PodStarted,
    PodTerminating,
    PodUnschedulable,
)

_STAGES: dict[str, type[Event]] = {
    "bound": PodBound,
    "started": PodStarted,
    "ready": PodReady,
    "terminating": PodTerminating,
    "finished": PodFinished,
    "removed": PodRemoved,
}


@shared
def pods(source: Source) -> pl.DataFrame:
    created = lives.creations(source).with_columns(
        created=pl.coalesce("since", source.time_us("pod"))
    )
    latest = workloads.members(source).sort("start").filter(pl.col("pod").is_last_distinct())
    table = created.drop("since").update(latest, on="pod")
    for part in (
        lives.requests(source),
        lives.bindings(source).drop("bound"),
        *_stages(source),
        last_refusals(source),
    ):
        table = table.sort("pod").join(
            part.sort("pod"), on="pod", how="left", maintain_order="left"
        )
    table = table.filter(after_warm_up(source, "removed_seq").fill_null(True))
    left_queue = pl.coalesce("bound", pl.min_horizontal("terminating", "finished", "removed"))
    phase = (
        pl.when(pl.col("exit_code") == 0)
        .then(pl.lit("Succeeded"))
        .when(pl.col("finished").is_not_null())
        .then(pl.lit("Failed"))
        .when(pl.col("started").is_not_null())
        .then(pl.lit("Running"))
        .otherwise(pl.lit("Pending"))
    )
    deleted_first = pl.col("finished").is_null() | (
        pl.col("terminating_seq") < pl.col("finished_seq")
    )
    outcome = pl.coalesce(
        "finish_reason", pl.when(pl.col("exit_code") == 0).then(pl.lit("Completed"))
    )
    return table.select(
        "namespace",
        "name",
        "node",
        "owner",
        "workload",
        phase.alias("phase"),
        "priority",
        "cpu_millis",
        "memory_bytes",
        *map(duration, ["created", *_STAGES]),
        duration(left_queue.fill_null(source.end_us) - pl.col("created")).alias("waited"),
        pl.when(deleted_first)
        .then("how")
        .otherwise(outcome.fill_null("Error"))
        .alias("end_reason"),
        "exit_code",
        pl.when(pl.col("bound").is_null()).then("refusal").alias("pending_reason"),
        "requests",
        born="pod",
    )


@shared
def last_refusals(source: Source) -> pl.DataFrame:
    """For each `pod` that the scheduler ever refused, its latest message as `refusal`."""
    events = source.read(PodUnschedulable, "born", "data")
    latest = decode(events.filter(pl.col("born").is_last_distinct()), message=pl.String)
    return latest.select(pod="born", refusal="message")


def _stages(source: Source) -> list[pl.DataFrame]:
    """When each `pod` first reached each stage. A dump tells of times before the run."""
    extras = {
        "terminating": [
            type_name().str.strip_prefix("Pod").alias("how"),
            pl.col("seq").alias("terminating_seq"),
        ],
        "finished": [
            pl.col("exit_code"),
            pl.col("reason").alias("finish_reason"),
            pl.col("seq").alias("finished_seq"),
        ],
        "removed": [pl.col("seq").alias("removed_seq")],
    }
    return [
        decode(
            source.read(kind, "type", "born", "data").filter(pl.col("born").is_first_distinct()),
            since=pl.Int64,
            exit_code=pl.Int64,
            reason=pl.String,
        ).select(
            pl.coalesce("since", source.time_us("seq")).alias(stage),
            *extras.get(stage, ()),
            pod="born",
        )
        for stage, kind in _STAGES.items()
    ]
