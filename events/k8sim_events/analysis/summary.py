"""What a run came to, as data."""

from collections.abc import Iterator
from typing import Literal

import msgspec

from k8sim_events.analysis.add_ons import Descheduling, GroupResult, Holdup
from k8sim_events.analysis.replay_summary import ReplayResult
from k8sim_events.views.text import Line, Lined

SHOWN = 12
"""Rows of each list in the text."""


class WorkloadResult(msgspec.Struct):
    kind: str
    namespace: str | None
    name: str
    availability: float | None
    fewest_serving: int | None
    serving_at_end: int
    desired_at_end: int
    down_seconds: float
    outages: int
    root_cause: str | None
    """Of the most downtime."""

    @property
    def short(self) -> bool:
        return self.serving_at_end < self.desired_at_end


class LoadResult(msgspec.Struct):
    kind: str
    namespace: str
    name: str
    requests: float
    unserved: float
    short_seconds: float
    peak_rate: float
    fewest_serving: int
    most_serving: int


class JobResult(msgspec.Struct):
    namespace: str
    name: str
    outcome: str
    reason: str | None
    seconds: float


class UnfinishedRollout(msgspec.Struct):
    kind: str
    namespace: str
    name: str
    revision: int
    started_seconds: float
    stalled_seconds: float | None


class Digest(msgspec.Struct):
    """The fields of a summary that are worked out from tables."""

    workloads: list[WorkloadResult] = []
    loads: list[LoadResult] = []
    jobs: list[JobResult] = []
    job_outcomes: dict[str, int] = {}
    rollouts: list[UnfinishedRollout] = []


class StepProblem(msgspec.Struct):
    text: str
    at_seconds: float
    outcome: Literal["failed", "never ended"]
    message: str
    blocked_by: list[str]


class PendingPods(msgspec.Struct):
    owner: str
    """Their workload; for bare pods, the first of them."""
    pods: int
    since_seconds: float
    reason: str


class Refusal(msgspec.Struct):
    """A controller that lacks something at the end, because admission refused it."""

    controller: str
    message: str


class Summary(Lined, msgspec.Struct):
    run: int
    name: str
    seed: int
    seconds: float
    finished: bool
    loaded: str
    nodes: int
    pods: int
    """At the end, like `nodes`."""
    workloads: list[WorkloadResult]
    """Worst first."""
    loads: list[LoadResult]
    jobs: list[JobResult]
    rollouts: list[UnfinishedRollout]
    steps: list[StepProblem]
    pending: list[PendingPods]
    refusals: list[Refusal]
    notices: list[str]
    replay: ReplayResult | None = None
    node_groups: list[GroupResult] = []
    holdups: list[Holdup] = []
    descheduled: list[Descheduling] = []
    job_outcomes: dict[str, int] = {}
    """How many Jobs ended in each way, listed or not."""
    warm_up_seconds: float = 0

    def lines(self) -> Iterator[Line]:
        from k8sim_events.analysis.summary_text import lines

        return lines(self)
