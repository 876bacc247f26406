"""Each stretch of time in which a workload was down, and where that time went."""

import polars as pl

from k8sim_events.analysis import lives, machines, replicas
from k8sim_events.analysis.causes import ROOT_COLUMNS, with_roots
from k8sim_events.analysis.source import Source, duration, is_a, ref_parts, shared
from k8sim_events.analysis.spells import OPEN, merged
from k8sim_events.facts.pods import PodReady
from k8sim_events.facts.probes import PodHung

STAGES = ("detection", "eviction_wait", "scheduling", "startup")
TIMING = (
    duration("start_us").alias("start"),
    duration(pl.col("end_us") - pl.col("start_us")).alias("length"),
    (pl.col("end") == OPEN).alias("ongoing"),
)
"""Of outages that were `joined`."""


@shared
def outages(source: Source, minimum: replicas.Minimum = 1) -> pl.DataFrame:
    down = replicas.judged(source, minimum).filter("down")
    found = joined(dips(source, down))
    found = _staged(source, _with_detection(source, found, down))
    first = (
        lives.turns(source)
        .select("pod", start="seq")
        .join(found, on="start", how="semi")
        .join(lives.creations(source).select("pod", "name"), on="pod")
        .join(lives.bindings(source), on="pod", how="left")
        .select("start", "node", pod="name")
    )
    found = with_roots(source, found.join(first, on="start", how="left"), "start")
    return found.sort("start_us", "workload").select(
        *ref_parts("workload"),
        *TIMING,
        ROOT_COLUMNS[0],
        *map(duration, STAGES),
        "pod",
        "node",
        pl.col("start").alias("cause"),
        *ROOT_COLUMNS[1:],
    )


def dips(source: Source, down: pl.DataFrame) -> pl.DataFrame:
    """The spells in which a `workload` is `down`. One that takes no time is no outage."""
    return (
        merged(down, "workload")
        .with_columns(start_us=source.measured_us("start"), end_us=source.measured_us("end"))
        .filter(pl.col("end_us") > pl.col("start_us"))
    )


def joined(spells: pl.DataFrame) -> pl.DataFrame:
    """`dips`, in order, as outages. A respite that takes no time does not end one."""
    anew = (pl.col("workload") != pl.col("workload").shift()) | (
        pl.col("start_us") > pl.col("end_us").shift()
    )
    return spells.group_by("workload", outage=anew.fill_null(True).cum_sum()).agg(
        pl.first("start", "start_us"), pl.last("end", "end_us")
    )


def _with_detection(source: Source, found: pl.DataFrame, down: pl.DataFrame) -> pl.DataFrame:
    """Add when the control plane first believed that too few pods were ready."""
    known = down.filter(pl.col("ready") < pl.col("minimum")).select("workload", detected="start")
    return found.sort("start").join_asof(
        known.sort("detected"),
        left_on="start",
        right_on="detected",
        by="workload",
        strategy="forward",
        check_sortedness=False,
    )


def _with_hangs(source: Source, found: pl.DataFrame) -> pl.DataFrame:
    """Add whether each outage's `pod` was `hung` when it began."""
    turns = lives.turns(source).filter(is_a(PodReady, PodHung))
    return found.sort("start").join_asof(
        turns.select("pod", turn="seq", hung=is_a(PodHung)),
        left_on="start",
        right_on="turn",
        by="pod",
        check_sortedness=False,
    )


def _staged(source: Source, found: pl.DataFrame) -> pl.DataFrame:
    """Split each outage by the milestones of the pod that ended it, or else of the newest pod."""
    newest = replicas.pods_of(source).join(found, on="workload", how="semi")
    ended_by = lives.readiness(source).filter("serving").select("pod", end="start")
    pods = (
        found.sort("end")
        .join_asof(
            newest.select("workload", newest="pod", joined="start").sort("joined"),
            left_on="end",
            right_on="joined",
            by="workload",
            check_sortedness=False,
        )
        .join(ended_by, on="end", how="left")
        .with_columns(pod=pl.coalesce("pod", "newest"))
        .join(lives.endings(source), on="pod", how="left")
        .join(lives.bindings(source), on="pod", how="left")
    )
    pods = machines.with_last_downtime(source, _with_hangs(source, pods), "end")
    # A pod on a dead node, or on its way out, is not starting: the wait is for the node to
    # come back or for a replacement to be made. Nor is one whose hang nobody has noticed.
    freed = (
        pl.when(pl.col("retired") < pl.col("end"))
        .then("end")
        .when(pl.col("rose") > pl.max_horizontal("start", "bound"))
        .then("rose")
        .when("hung")
        .then(pl.coalesce("detected", "end"))
    )

    def moment(*seqs: pl.Expr | str) -> pl.Expr:
        return source.time_us(pl.coalesce(*seqs, "end").clip("start", "end"))

    pods = pods.with_columns(created=moment(freed, "pod"), bound=moment(freed, "bound"))
    detected = pl.min_horizontal(moment("detected"), "created")
    return pods.select(
        "workload",
        "start",
        "end",
        "start_us",
        "end_us",
        detection=detected - pl.col("start_us"),
        eviction_wait=pl.col("created") - detected,
        scheduling=pl.col("bound") - pl.col("created"),
        startup=pl.col("end_us") - pl.col("bound"),
    )
