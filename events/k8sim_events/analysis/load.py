"""The load on each workload over time, and how much of it was served."""

import polars as pl

from k8sim_events.analysis.source import Source, decode, duration, ratio, ref_parts, seconds, shared
from k8sim_events.facts.autoscaling import LoadShared

_WORKLOAD = ["kind", "namespace", "name"]


@shared
def load(source: Source) -> pl.DataFrame:
    rows = decode(
        source.read(LoadShared, "data"),
        workload=pl.String,
        rate=pl.Float64,
        served=pl.Float64,
        pods=pl.Int64,
    ).with_columns(source.measured_us("seq").alias("time_us"))
    until = pl.col("time_us").shift(-1, fill_value=source.end_us).over("workload")
    last = pl.col("workload").is_last_distinct()
    return (
        rows.with_columns(length=until - pl.col("time_us"))
        .filter((pl.col("length") > 0) | last)
        .sort("workload", "seq")
        .select(
            *ref_parts("workload"),
            duration("time_us").alias("time"),
            duration("length"),
            "rate",
            "served",
            unserved=pl.col("rate") - pl.col("served"),
            serving="pods",
        )
    )


def requests(source: Source) -> pl.DataFrame:
    return totals(spans(source))


def spans(source: Source) -> pl.DataFrame:
    """Sums and extremes for each workload, which `totals` can take from several stretches."""
    length = seconds("length")
    return (
        load(source)
        .group_by(_WORKLOAD)
        .agg(
            requests=(pl.col("rate") * length).sum(),
            unserved=(pl.col("unserved") * length).sum(),
            short_for=pl.col("length").filter(pl.col("unserved") > 0).sum(),
            peak_rate=pl.max("rate"),
            fewest_serving=pl.min("serving"),
            most_serving=pl.max("serving"),
            pod_seconds=(pl.col("serving") * length).sum(),
            seconds=length.sum(),
        )
    )


def totals(sums: pl.DataFrame) -> pl.DataFrame:
    return (
        sums.group_by(_WORKLOAD)
        .agg(
            pl.sum("requests", "unserved", "short_for"),
            pl.max("peak_rate"),
            pl.min("fewest_serving"),
            pl.max("most_serving"),
            mean_serving=ratio(pl.sum("pod_seconds"), pl.sum("seconds")),
        )
        .sort(pl.concat_str(_WORKLOAD, separator="/"))
        .with_columns(served_share=1 - ratio(pl.col("unserved"), pl.col("requests")))
    )
