"""The part of the summary that is about traces."""

from collections import Counter
from collections.abc import Sequence

import polars as pl

from k8sim_events.analysis import lives, queue, resources
from k8sim_events.analysis.nodes import nodes
from k8sim_events.analysis.replay_summary import Distance, ReplayResult, TraceResult, Waits
from k8sim_events.analysis.source import Source, after_warm_up, decode, is_a, ratio, seconds
from k8sim_events.analysis.stretches import excerpt, gather
from k8sim_events.durations import HOUR, SECOND
from k8sim_events.facts import Event
from k8sim_events.facts.nodes import NodeDeleted, NodeFailed, NodeJoined, NodeRecovered
from k8sim_events.facts.pods import PodFinished
from k8sim_events.facts.run import WarmUpEnded
from k8sim_events.facts.traces import RecordingCompared, RowsDropped, TraceLoaded, WorkLost

_OF_NODES = (NodeJoined, NodeDeleted, NodeFailed, NodeRecovered, WarmUpEnded)


def replay_result(source: Source, told: Sequence[Event]) -> ReplayResult:
    """`told` holds the run's TraceLoaded, RowsDropped and RecordingCompared events."""
    of_nodes = excerpt(source, is_a(*_OF_NODES))
    table = nodes(of_nodes)
    present = seconds("deleted").fill_null(source.end_us / SECOND) - seconds("joined")
    names, tallies, waits, integrals = gather(
        source, _names, _tallies, queue.decided, lambda each: resources.integrals(each, "cluster")
    )
    shares = resources.shares(integrals, "cluster")["resource", "requested"].drop_nulls()
    return ReplayResult(
        traces=[_trace(event, told) for event in told if isinstance(event, TraceLoaded)],
        nodes=len(table),
        node_outages=len(of_nodes.read(NodeFailed).filter(after_warm_up(of_nodes, "seq"))),
        nodes_removed=table["deleted"].count(),
        node_time_down=table.select(ratio(seconds("downtime").sum(), present.sum())).item() or 0,
        tasks=names.n_unique(),
        submissions=len(names),
        waits=_waits(waits),
        utilisation=dict(shares.iter_rows()),
        **tallies.sum().row(0, named=True),
    )


def _names(source: Source) -> pl.DataFrame:
    """Of each pod that was submitted, as 64 bits."""
    created = lives.creations(source).filter(pl.col("pod") >= source.first_seq)
    return created.select(pl.concat_str("namespace", "name", separator="/").hash())


def _tallies(source: Source) -> pl.DataFrame:
    own = pl.col("seq") >= source.first_seq
    ends = decode(source.read(PodFinished, "data").filter(own), exit_code=pl.Int64)
    losses = decode(
        source.read(WorkLost, "data").filter(own),
        ran_us=pl.Float64,
        cpu_millis=pl.Float64,
        gpu_millis=pl.Float64,
        requeued=pl.Boolean,
    )
    hours = pl.col("ran_us") / HOUR / 1000
    return losses.select(
        completed=pl.lit(len(ends.filter(exit_code=0)), pl.Int64),
        requeued=pl.sum("requeued"),
        lost_cpu_hours=(pl.col("cpu_millis") * hours).sum(),
        lost_gpu_hours=(pl.col("gpu_millis") * hours).sum(),
    )


def _trace(loaded: TraceLoaded, told: Sequence[Event]) -> TraceResult:
    dropped: Counter[str] = Counter()
    distance = None
    for event in told:
        if event.subject == loaded.subject and isinstance(event, RowsDropped):
            dropped.update(event.counts)
        elif event.subject == loaded.subject and isinstance(event, RecordingCompared):
            recorded, apart = event.recorded_pod_us / SECOND, event.apart_pod_us / SECOND
            distance = Distance(recorded, apart, event.apart_at_end)
    files = list(loaded.files)
    return TraceResult(loaded.format, files, loaded.scale, loaded.rate, dict(dropped), distance)


def _waits(waits: pl.DataFrame) -> Waits | None:
    spread = seconds(pl.col("mean", "p50", "p90", "p99", "longest"))
    table = queue.spread(waits, "cluster").select(
        "pods", "still_waiting", spread.name.suffix("_seconds")
    )
    return Waits(**table.row(0, named=True)) if len(table) else None
