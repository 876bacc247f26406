"""How well each workload served."""

import polars as pl

from k8sim_events.analysis import budgets, replicas, services
from k8sim_events.analysis.source import Source, duration, ratio, ref_parts
from k8sim_events.analysis.spells import add_up, mean_over_time, stack, time_where, timed

_WANTED = pl.col("desired") > 0


def availability(source: Source, minimum: replicas.Minimum = 1) -> pl.DataFrame:
    sums = replicas.judged(source, minimum)
    serving, lasts = pl.col("serving"), pl.col("length_us") > 0
    figures = (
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
    table = sums.select("workload", "minimum").unique().join(figures, on="workload", how="left")
    zonal = services.preferences(source).select("workload").unique()
    if not zonal.is_empty():
        table = table.update(_traffic(source, zonal).select("workload", "success"), on="workload")
    unavailable = ratio(pl.col("downtime"), pl.col("measured"))
    return (
        table.join(budgets.time_below(source), on="workload", how="left")
        .sort("workload")
        .select(
            *ref_parts("workload"),
            (1 - unavailable).alias("availability"),
            "capacity",
            "success",
            (1 / unavailable).log10().alias("nines"),
            duration(pl.col("downtime").fill_null(0)),
            "fewest_serving",
            pl.col("most_desired").fill_null(0),
            duration("below_budget"),
            "minimum",
            duration(pl.col("measured").fill_null(0)),
        )
    )


def traffic(source: Source) -> pl.DataFrame:
    every = services.selectors(source).select("workload").unique()
    zonal = pl.col("workload").is_in(services.preferences(source)["workload"].implode())
    return (
        every.join(_traffic(source, every), on="workload", how="left")
        .sort("workload")
        .select(*ref_parts("workload")[1:], zonal.alias("prefers_zone"), "success", "cross_zone")
    )


def _traffic(source: Source, chosen: pl.DataFrame) -> pl.DataFrame:
    wanting = replicas.counts(source).join(chosen, on="workload", how="semi")
    routes = services.routing(source, chosen).sort("start")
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
