"""When fewer pods truly serve than a disruption budget asks for."""

import polars as pl

from k8sim_events.analysis import lives, replicas, selections
from k8sim_events.analysis.source import Source, decode, is_a, shared
from k8sim_events.analysis.spells import (
    add_up,
    merged,
    overlap,
    stack,
    time_where,
    timed,
    until_next,
)
from k8sim_events.facts.objects import ObjectDeleted
from k8sim_events.facts.policy import BudgetAssessed


@shared
def time_below(source: Source) -> pl.DataFrame:
    """For each `workload` with a pod under a budget, the time that any such budget was short."""
    if selections.selectors(source).filter(selections.BUDGET).is_empty():
        return pl.DataFrame(schema={"workload": pl.String, "below_budget": pl.Int64})
    guarded = selections.selected(source).filter(selections.BUDGET)
    assessed = source.read((BudgetAssessed, ObjectDeleted), "type", "subject", "data")
    wanted = until_next(decode(assessed.filter(selections.BUDGET), desired=pl.Int64), "subject")
    parts = stack(
        wanted.filter(is_a(BudgetAssessed)), overlap(guarded, lives.readiness(source), "pod")
    )
    sums = add_up(parts, ["subject"], ["desired", "serving"])
    short = merged(sums.filter(pl.col("serving") < pl.col("desired")), "subject")
    covered = (
        overlap(guarded, replicas.pods_of(source), "pod")
        .select("subject", "selector", "workload")
        .unique()
        .join(selections.selectors(source), on=["subject", "selector"])
    )
    measured = merged(replicas.counts(source).filter(pl.col("desired") > 0), "workload")
    parts = stack(
        overlap(covered, short, "subject").with_columns(short=1),
        measured.join(covered, on="workload", how="semi").with_columns(measured=1),
    )
    return (
        timed(source, add_up(parts, ["workload"], ["short", "measured"]))
        .group_by("workload")
        .agg(below_budget=time_where((pl.col("short") > 0) & (pl.col("measured") > 0)))
    )
