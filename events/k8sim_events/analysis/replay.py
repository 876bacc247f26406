"""The part of the summary that is about traces."""

from collections import Counter
from collections.abc import Sequence

import polars as pl

from k8sim_events.analysis import lives
from k8sim_events.analysis.replay_summary import Distance, ReplayResult, TraceResult, Waits
from k8sim_events.analysis.run import Run
from k8sim_events.analysis.source import decode, ratio
from k8sim_events.durations import HOUR, SECOND
from k8sim_events.facts import Event
from k8sim_events.facts.nodes import NodeFailed
from k8sim_events.facts.pods import PodFinished
from k8sim_events.facts.traces import RecordingCompared, RowsDropped, TraceLoaded, WorkLost


def replay_result(run: Run, told: Sequence[Event]) -> ReplayResult:
    """`told` holds the run's TraceLoaded, RowsDropped and RecordingCompared events."""
    source = run.source
    nodes = run.nodes()
    present = _seconds("deleted").fill_null(source.end_us / SECOND) - _seconds("joined")
    created = lives.creations(source)
    ends = decode(source.read(PodFinished, "data"), exit_code=pl.Int64)
    losses = decode(
        source.read(WorkLost, "data"),
        ran_us=pl.Float64,
        cpu_millis=pl.Float64,
        gpu_millis=pl.Float64,
        requeued=pl.Boolean,
    )
    lost = losses.select(
        (pl.col("cpu_millis", "gpu_millis") * pl.col("ran_us")).sum() / HOUR / 1000
    )
    shares = run.utilisation("cluster")["resource", "requested"].drop_nulls()
    return ReplayResult(
        traces=[_trace(event, told) for event in told if isinstance(event, TraceLoaded)],
        nodes=len(nodes),
        node_outages=len(source.read(NodeFailed)),
        nodes_removed=nodes["deleted"].count(),
        node_time_down=nodes.select(ratio(_seconds("downtime").sum(), present.sum())).item() or 0,
        tasks=created.n_unique(["namespace", "name"]),
        submissions=len(created),
        completed=len(ends.filter(exit_code=0)),
        waits=_waits(run),
        utilisation=dict(shares.iter_rows()),
        requeued=len(losses.filter("requeued")),
        lost_cpu_hours=lost["cpu_millis"].item(),
        lost_gpu_hours=lost["gpu_millis"].item(),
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


def _waits(run: Run) -> Waits | None:
    spread = _seconds("mean", "p50", "p90", "p99", "longest")
    table = run.waits("cluster").select("pods", "still_waiting", spread.name.suffix("_seconds"))
    return Waits(**table.row(0, named=True)) if len(table) else None


def _seconds(*columns: str) -> pl.Expr:
    return pl.col(*columns).dt.total_microseconds() / SECOND
