"""How long each workload was down, and why: what the summary and objectives ask of a whole run."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import polars as pl

from k8sim_events.analysis import outages
from k8sim_events.analysis.availability import figures
from k8sim_events.analysis.causes import with_roots
from k8sim_events.analysis.replicas import Minimum, counts, judged
from k8sim_events.analysis.source import Source, ratio, shared
from k8sim_events.analysis.spells import OPEN
from k8sim_events.analysis.stretches import gather


class Uptime(NamedTuple):
    workloads: pl.DataFrame
    """For each `workload`: `availability`, `capacity`, `downtime` and `fewest_serving`, and how
    many were `serving` and `desired` at the end."""
    outages: pl.DataFrame
    """`workload`, `start`, `length`, `ongoing` and the root columns, in order."""


@shared
def uptime(source: Source, minimum: Minimum) -> Uptime:
    return combined(source, *gather(source, *parts(minimum)))


def parts(minimum: Minimum) -> list[Callable[[Source], pl.DataFrame]]:
    """What to take from each stretch of the log, for `combined`."""
    return [partial(part, minimum=minimum) for part in (_figures, _dips)]


def combined(source: Source, stretches: pl.DataFrame, dips: pl.DataFrame) -> Uptime:
    fewest, measured = pl.col("fewest_serving"), pl.col("measured").to_physical()
    workloads = stretches.group_by("workload").agg(
        pl.sum("downtime", "serving", "desired"),
        availability=1 - ratio(pl.sum("downtime"), pl.sum("measured")),
        capacity=ratio((pl.col("capacity") * measured).sum(), measured.sum()),
        fewest_serving=pl.coalesce(fewest.filter(measured > 0).min(), fewest.min()),
    )
    found = outages.joined(dips.sort("workload", "start_us")).sort("start_us", "workload")
    found = with_roots(source, found, "start").with_columns(outages.TIMING)
    return Uptime(workloads.sort("workload"), found)


def _figures(source: Source, minimum: Minimum) -> pl.DataFrame:
    at_end = counts(source).filter((pl.col("end") == OPEN) & source.last)
    return (
        figures(source, minimum)
        .select("workload", "downtime", "measured", "capacity", "fewest_serving")
        .join(at_end.select("workload", "serving", "desired"), on="workload", how="left")
    )


def _dips(source: Source, minimum: Minimum) -> pl.DataFrame:
    return outages.dips(source, judged(source, minimum).filter("down"))
