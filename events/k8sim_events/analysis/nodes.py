"""A row for each node."""

import polars as pl

from k8sim_events.analysis import lives, machines
from k8sim_events.analysis.source import Source, after_warm_up, duration, shared
from k8sim_events.analysis.spells import OPEN


@shared
def nodes(source: Source) -> pl.DataFrame:
    table = machines.machines(source).filter(after_warm_up(source, "end"))
    for resource, column in (("cpu", "cpu_millis"), ("memory", "memory_bytes")):
        sizes = machines.allocatable(source, resource).group_by("machine")
        last = sizes.agg(pl.col("allocatable").sort_by("start").last().alias(column))
        table = table.join(last, on="machine", how="left")
    faults = (
        machines.downtimes(source)
        .filter(after_warm_up(source, "end"))
        .with_columns(length_us=source.time_us("end") - source.time_us("start"))
        .group_by("machine")
        .agg(failures=pl.len().cast(pl.Int64), downtime=pl.sum("length_us"))
    )
    hosted = (
        machines.placements(source)
        .join(lives.endings(source), on="pod")
        .filter(after_warm_up(source, "released"))
        .group_by("machine")
        .agg(pods_bound=pl.len().cast(pl.Int64))
    )
    return (
        table.join(faults, on="machine", how="left")
        .join(hosted, on="machine", how="left")
        .sort("machine")
        .select(
            pl.col("node").alias("name"),
            "zone",
            "pool",
            "cpu_millis",
            "memory_bytes",
            source.time("start").alias("joined"),
            pl.when(pl.col("end") < OPEN).then(source.time("end")).alias("deleted"),
            pl.col("failures", "pods_bound").fill_null(0),
            duration(pl.col("downtime").fill_null(0)),
            "labels",
            born="machine",
        )
    )
