"""How well each workload served."""

import polars as pl

from k8sim_events.analysis import budgets, replicas, routing, services
from k8sim_events.analysis.source import Source, duration, ratio, ref_parts, shared
from k8sim_events.analysis.spells import add_up, mean_over_time, merged, stack, time_where, timed

_WANTED = pl.col("desired") > 0


@shared
def figures(source: Source, minimum: replicas.Minimum) -> pl.DataFrame:
    """What follows from the counts of each `workload` alone."""
    sums = replicas.judged(source, minimum)
    serving, lasts = pl.col("serving"), pl.col("length_us") > 0
    found = (
        timed(source, sums)
        .filter(_WANTED)
        .with_columns(
            # Surge pods are not capacity to set against a later shortfall.
            capacity=(serving / pl.col("desired")).clip(upper_bound=1),
            success=ratio(serving, pl.col("ready")).fill_null(0),
        )
        .group_by("workload")
        .agg(
            capacity=mean_over_time(pl.col("capacity")),
            success=mean_over_time(pl.col("success")),
            downtime=time_where(pl.col("down")),
            measured=pl.col("length_us").sum(),
            fewest_serving=pl.coalesce(serving.filter(lasts).min(), serving.min()),
            most_desired=pl.col("desired").max(),
        )
    )
    every = sums.group_by("workload").agg(pl.first("minimum"))
    return every.join(found, on="workload", how="left").with_columns(
        duration(pl.col("downtime", "measured").fill_null(0)),
        pl.col("most_desired").fill_null(0),
        unavailable=ratio(pl.col("downtime"), pl.col("measured")),
    )


@shared
def availability(source: Source, minimum: replicas.Minimum = 1) -> pl.DataFrame:
    table = figures(source, minimum)
    steered = routing.policies(source).select("workload").unique()
    if not steered.is_empty():
        table = table.update(_traffic(source, steered).select("workload", "success"), on="workload")
    unavailable = pl.col("unavailable")
    return (
        table.join(budgets.time_below(source), on="workload", how="left")
        .sort("workload")
        .select(
            *ref_parts("workload"),
            (1 - unavailable).alias("availability"),
            "capacity",
            "success",
            (1 / unavailable).log10().alias("nines"),
            "downtime",
            "fewest_serving",
            "most_desired",
            duration("below_budget"),
            "minimum",
            "measured",
        )
    )


def traffic(source: Source) -> pl.DataFrame:
    every = services.selectors(source).select("workload").unique()
    preferring = routing.policies(source).filter(same_zone=1)["workload"]
    zonal = pl.col("workload").is_in(preferring.implode())
    return (
        every.join(_traffic(source, every), on="workload", how="left")
        .sort("workload")
        .select(*ref_parts("workload")[1:], zonal.alias("prefers_zone"), "success", "cross_zone")
    )


def _traffic(source: Source, chosen: pl.DataFrame) -> pl.DataFrame:
    wanting = replicas.counts(source).filter(pl.col("workload").is_in(chosen["workload"].implode()))
    wanting = merged(wanting.filter(_WANTED), "workload").with_columns(desired=1)
    routes = routing.routing(source, chosen).sort("start")
    # Both are step functions, so meet them at every step of either.
    grid = add_up(stack(wanting, routes), ["workload"], ["desired"]).sort("start")
    steps = grid.join_asof(routes.drop("end"), on="start", by="workload", check_sortedness=False)
    return (
        timed(source, steps)
        .filter(_WANTED)
        .group_by("workload")
        .agg(
            success=mean_over_time(pl.col("success").fill_null(0)),
            cross_zone=mean_over_time(pl.col("cross_zone")),
        )
    )
