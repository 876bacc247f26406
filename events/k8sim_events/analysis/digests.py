"""The parts of the summary that come from tables."""

from typing import TypeVar

import msgspec
import polars as pl

from k8sim_events.analysis.availability import figures
from k8sim_events.analysis.replicas import Minimum, counts
from k8sim_events.analysis.rollouts import courses
from k8sim_events.analysis.run import Run
from k8sim_events.analysis.source import ref_parts
from k8sim_events.analysis.spells import OPEN
from k8sim_events.analysis.summary import JobResult, LoadResult, UnfinishedRollout, WorkloadResult
from k8sim_events.facts.autoscaling import LoadShared
from k8sim_events.facts.objects import ObjectCreated

T = TypeVar("T", bound=msgspec.Struct)
_WORKLOAD = ["kind", "namespace", "name"]


def workloads(run: Run, minimum: Minimum) -> list[WorkloadResult]:
    blame = (
        run.outages(minimum)
        .group_by(*_WORKLOAD, "root_cause")
        .agg(pl.sum("length"), pl.min("start"), outages=pl.len())
        .sort("length", "start", descending=[True, False])
        .group_by(_WORKLOAD)
        .agg(pl.first("root_cause"), pl.sum("outages"))
    )
    at_end = (
        counts(run.source)
        .filter(pl.col("end") == OPEN)
        .select("workload", serving_at_end="serving", desired_at_end="desired")
    )
    lacking = pl.col("desired_at_end") - pl.col("serving_at_end")
    table = (
        figures(run.source, minimum)
        .with_columns(*ref_parts("workload"), availability=1 - pl.col("unavailable"))
        .join(blame, on=_WORKLOAD, how="left", nulls_equal=True)
        .join(at_end, on="workload", how="left")
        .with_columns(
            pl.col("outages", "serving_at_end", "desired_at_end").fill_null(0),
            down_seconds=_seconds("downtime"),
        )
    )
    # A Service mostly repeats the workload behind it, so it is shown only if it has news.
    service = pl.col("kind") == "Service"
    story = ["namespace", "downtime", "outages", "root_cause"]
    news = table.filter(service & (pl.col("outages") > 0)).join(
        table.filter(~service), on=story, how="anti", nulls_equal=True
    )
    table = pl.concat([table.filter(~service), news]).sort(
        "downtime",
        lacking > 0,
        "capacity",
        *_WORKLOAD,
        descending=[True, True, False, False, False, False],
        nulls_last=True,
    )
    return _records(table, WorkloadResult)


def loads(run: Run) -> list[LoadResult]:
    """The worst served first."""
    if run.source.read(LoadShared).is_empty():
        return []
    table = run.requests().sort("unserved", descending=True, maintain_order=True)
    return _records(table.with_columns(short_seconds=_seconds("short_for")), LoadResult)


def jobs(run: Run) -> list[JobResult]:
    """The failed first, then the unfinished, and then the slowest."""
    if not run.source.read(ObjectCreated, "subject")["subject"].str.starts_with("Job/").any():
        return []
    outcome = pl.col("outcome")
    table = run.jobs().sort(
        outcome == "failed", outcome == "running", "length", descending=True, maintain_order=True
    )
    return _records(table.with_columns(seconds=_seconds("length")), JobResult)


def rollouts(run: Run) -> list[UnfinishedRollout]:
    table = (
        courses(run.source)
        .filter(pl.col("outcome").is_in(["stalled", "in progress"]))
        .with_columns(*ref_parts("subject"), run.source.time("start"), run.source.time("stalled"))
        .sort("stalled", nulls_last=True, maintain_order=True)
        .with_columns(started_seconds=_seconds("start"), stalled_seconds=_seconds("stalled"))
    )
    return _records(table, UnfinishedRollout)


def _seconds(column: str) -> pl.Expr:
    return pl.col(column).dt.total_microseconds() / 1e6


def _records(table: pl.DataFrame, kind: type[T]) -> list[T]:
    names = [field.name for field in msgspec.structs.fields(kind)]
    return [kind(*row) for row in table.select(names).iter_rows()]
