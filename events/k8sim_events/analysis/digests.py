"""The parts of the summary that come from tables."""

from functools import partial
from typing import TypeVar

import msgspec
import polars as pl

from k8sim_events.analysis import jobs, load, rollouts, uptime
from k8sim_events.analysis.replicas import Minimum
from k8sim_events.analysis.source import Source, ref_parts, seconds, shared
from k8sim_events.analysis.stretches import decided_in, gather
from k8sim_events.analysis.summary import (
    Digest,
    JobResult,
    LoadResult,
    UnfinishedRollout,
    WorkloadResult,
)
from k8sim_events.facts.autoscaling import LoadShared
from k8sim_events.facts.objects import ObjectCreated

T = TypeVar("T", bound=msgspec.Struct)
_NOTHING = pl.DataFrame()


def digest(source: Source, minimum: Minimum, most_jobs: int | None) -> Digest:
    found, (loads, worst, outcomes) = _gathered(source, minimum, most_jobs)
    return Digest(
        _workloads(found),
        _loads(loads) if len(loads) else [],
        _records(_worst_first(worst, most_jobs), JobResult) if len(worst) else [],
        dict(outcomes.group_by("outcome").sum().sort("outcome").rows()) if len(outcomes) else {},
        _rollouts(source),
    )


@shared
def _gathered(
    source: Source, minimum: Minimum, most_jobs: int | None
) -> tuple[uptime.Uptime, list[pl.DataFrame]]:
    """Kept with their root causes, since objectives may ask for the summary again and again."""
    figures, dips, *others = gather(
        source, *uptime.parts(minimum), _spans, partial(_worst, most_jobs), _outcomes
    )
    return uptime.combined(source, figures, dips), others


def _workloads(found: uptime.Uptime) -> list[WorkloadResult]:
    blame = (
        found.outages.group_by("workload", "root_cause")
        .agg(pl.sum("length"), pl.min("start"), outages=pl.len())
        .sort("length", "start", descending=[True, False])
        .group_by("workload")
        .agg(pl.first("root_cause"), pl.sum("outages"))
    )
    table = found.workloads.join(blame, on="workload", how="left").with_columns(
        *ref_parts("workload"),
        pl.col("outages").fill_null(0),
        serving_at_end="serving",
        desired_at_end="desired",
        down_seconds=seconds("downtime"),
    )
    # A Service mostly repeats the workload behind it, so it is shown only if it has news.
    service = pl.col("kind") == "Service"
    story = ["namespace", "downtime", "outages", "root_cause"]
    news = table.filter(service & (pl.col("outages") > 0)).join(
        table.filter(~service), on=story, how="anti", nulls_equal=True
    )
    table = pl.concat([table.filter(~service), news]).sort(
        "downtime",
        pl.col("desired") > pl.col("serving"),
        pl.col("capacity").round(12),
        "kind",
        "namespace",
        "name",
        descending=[True, True, False, False, False, False],
        nulls_last=True,
    )
    return _records(table, WorkloadResult)


def _spans(source: Source) -> pl.DataFrame:
    return load.spans(source) if len(source.read(LoadShared)) else _NOTHING


def _loads(spans: pl.DataFrame) -> list[LoadResult]:
    """The worst served first."""
    table = load.totals(spans).sort("unserved", descending=True, maintain_order=True)
    return _records(table.with_columns(short_seconds=seconds("short_for")), LoadResult)


@shared
def _jobs(source: Source) -> pl.DataFrame | None:
    if not source.read(ObjectCreated, "subject")["subject"].str.starts_with("Job/").any():
        return None
    table = jobs.careers(source).filter(decided_in(source, "end"))
    return table.select("namespace", "name", "outcome", "reason", "born", seconds=seconds("length"))


def _worst(most: int | None, source: Source) -> pl.DataFrame:
    return _NOTHING if (table := _jobs(source)) is None else _worst_first(table, most)


def _outcomes(source: Source) -> pl.DataFrame:
    return _NOTHING if (table := _jobs(source)) is None else table["outcome"].value_counts()


def _worst_first(table: pl.DataFrame, most: int | None) -> pl.DataFrame:
    """The failed first, then the unfinished, and then the slowest."""
    outcome = pl.col("outcome")
    order = outcome == "failed", outcome == "running", "seconds", -pl.col("born")
    return table.sort(order, descending=True).slice(0, most)


def _rollouts(source: Source) -> list[UnfinishedRollout]:
    table = (
        rollouts.outcomes(source, "stalled", "in progress")
        .sort("stalled", nulls_last=True, maintain_order=True)
        .with_columns(started_seconds=seconds("start"), stalled_seconds=seconds("stalled"))
    )
    return _records(table, UnfinishedRollout)


def _records(table: pl.DataFrame, kind: type[T]) -> list[T]:
    names = [field.name for field in msgspec.structs.fields(kind)]
    return [kind(*row) for row in table.select(names).iter_rows()]
