"""Facts about the replay of a trace, whose subject is `Trace/<number>`."""

from k8sim_events.durations import format_duration
from k8sim_events.facts.base import Event


class TraceLoaded(Event):
    """The root cause of its nodes and tasks."""

    format: str
    files: tuple[str, ...]
    scale: float
    """What tasks' CPU and memory were multiplied by."""
    rate: float

    def story(self) -> str:
        return f"was read as {self.format}" + (f" from {self.files[-1]}" if self.files else "")


class RowsDropped(Event):
    counts: dict[str, int]
    """By reason."""

    def story(self) -> str:
        return "left out " + "; ".join(f"{count:,} {why}" for why, count in self.counts.items())


class ChangeReplayed(Event):
    """Someone did this when the trace was recorded."""

    text: str

    def story(self) -> str:
        return f"replayed: {self.text}"


class WorkLost(Event):
    """A task must start over. The subject is its pod, which may be gone."""

    ran_us: int
    cpu_millis: int
    gpu_millis: int
    requeued: bool
    """Whether it goes back to the queue, rather than waits for its node to have power again."""

    def story(self) -> str:
        lost = f"lost {format_duration(self.ran_us)} of work"
        return lost + (", and went back to the queue" if self.requeued else "")


class RecordingCompared(Event):
    """Ready pods, counted for each workload, in the replay and in what was recorded."""

    recorded_pod_us: int
    apart_pod_us: int
    """The integral of the differences, of either sign."""
    apart_at_end: int

    def story(self) -> str:
        return "was compared with its replay"
