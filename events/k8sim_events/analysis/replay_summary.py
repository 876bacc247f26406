"""What the replay of traces came to, as data and as text."""

from collections.abc import Callable, Iterator

import msgspec


class Distance(msgspec.Struct):
    """Between a replay and its recording, in Ready pods counted for each workload."""

    recorded_pod_seconds: float
    apart_pod_seconds: float
    apart_at_end: int


class TraceResult(msgspec.Struct):
    format: str
    files: list[str]
    scale: float
    rate: float
    dropped: dict[str, int]
    """Rows, by reason."""
    distance: Distance | None


class Waits(msgspec.Struct):
    """For a node. A pod that still waits counts with its wait so far."""

    pods: int
    still_waiting: int
    mean_seconds: float
    p50_seconds: float
    p90_seconds: float
    p99_seconds: float
    longest_seconds: float


class ReplayResult(msgspec.Struct):
    """The figures are for the whole cluster."""

    traces: list[TraceResult]
    nodes: int
    node_outages: int
    nodes_removed: int
    node_time_down: float
    """As a share."""
    tasks: int
    """Pods of different names."""
    submissions: int
    completed: int
    waits: Waits | None
    utilisation: dict[str, float]
    """For each resource, the share of what was allocatable that was requested."""
    requeued: int
    lost_cpu_hours: float
    lost_gpu_hours: float

    def rows(self, time: Callable[[float], str]) -> Iterator[tuple[str, str]]:
        """Headings and their text. `time` words a number of seconds."""
        for trace in self.traces:
            yield from _trace_rows(trace)
        outages = f"outages: {self.node_outages:,}; removed: {self.nodes_removed:,}"
        yield "Nodes", f"{self.nodes:,}; {outages}; down {self.node_time_down:.3%} of the time"
        if not self.tasks:
            return
        submitted = f"submissions: {self.submissions:,}; completed: {self.completed:,}"
        yield "Tasks", f"{self.tasks:,}; {submitted}"
        if waits := self.waits:
            yield (
                "Waits",
                f"mean {time(waits.mean_seconds)}, median {time(waits.p50_seconds)}, "
                f"p99 {time(waits.p99_seconds)}, longest {time(waits.longest_seconds)}",
            )
        yield "Requested", ", ".join(f"{name} {x:.1%}" for name, x in self.utilisation.items())
        gpu = f", {self.lost_gpu_hours:,.1f} GPU-hours" if self.lost_gpu_hours else ""
        lost = f"{self.lost_cpu_hours:,.1f} core-hours{gpu}"
        yield "Lost work", f"{lost}; sent back to the queue: {self.requeued:,}"


def _trace_rows(trace: TraceResult) -> Iterator[tuple[str, str]]:
    yield "Trace", " ".join([trace.format, *trace.files])
    if trace.scale != 1:
        yield "Scaled", f"tasks ask for {trace.scale:g} times the CPU and memory in the trace"
    if trace.rate != 1:
        yield "Scaled", f"things arrive {trace.rate:g} times as fast"
    for why, count in trace.dropped.items():
        yield "Dropped", f"{count:,} ({why})"
    if not trace.dropped:
        yield "Dropped", "nothing"
    if (distance := trace.distance) and distance.recorded_pod_seconds:
        share = distance.apart_pod_seconds / distance.recorded_pod_seconds
        yield (
            "Distance",
            f"Ready pods differ from the recording's by {share:.1%} of its "
            f"{distance.recorded_pod_seconds:,.0f} pod-seconds, and by {distance.apart_at_end:,} "
            "at the end",
        )
