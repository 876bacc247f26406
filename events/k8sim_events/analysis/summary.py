"""What a run came to, as data and as text. Lists are whole in the data, and cut in the text."""

from collections.abc import Iterator, Sequence
from typing import Literal, TypeAlias

import msgspec

from k8sim_events.analysis.add_ons import Descheduling, GroupResult, Holdup
from k8sim_events.analysis.replay_summary import ReplayResult
from k8sim_events.durations import MINUTE, SECOND, format_roughly
from k8sim_events.facts.autoscaling import per_second
from k8sim_events.views.text import Printable, aligned, one_line
from k8sim_events.wording import counted, some

Tone: TypeAlias = Literal["heading", "good", "bad", "note", "plain"]
Line: TypeAlias = tuple[Tone, str]

_SHOWN = 12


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


class Summary(msgspec.Struct, Printable):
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

    __repr__ = Printable.__repr__

    def __str__(self) -> str:
        return "\n".join(text for _, text in self.lines())

    def lines(self) -> Iterator[Line]:
        reach = _time(self.seconds) + (" simulated" if self.finished else ", and did not finish")
        yield "heading", one_line(f"Run {self.run} of {self.name} (seed {self.seed}): {reach}")
        if self.loaded and not (self.replay and self.loaded == "nothing"):
            yield "plain", one_line(f"Loaded {self.loaded}.")
        yield "plain", f"Ended with {counted(self.nodes, 'node')} and {counted(self.pods, 'pod')}."
        for section in (
            _replay,
            _workloads,
            _loads,
            _node_groups,
            _holdups,
            _descheduled,
            _jobs,
            _rollouts,
            _steps,
            _pending,
            _refusals,
            _notices,
        ):
            if lines := list(section(self)):
                yield "plain", ""
                yield from lines
        yield "plain", ""
        yield self._verdict()

    def _verdict(self) -> Line:
        counts = (
            (sum(w.outages > 0 for w in self.workloads), "workload", "went down"),
            (sum(w.short for w in self.workloads), "workload", "ended short of replicas"),
            (sum(load.unserved > 0 for load in self.loads), "workload", "left requests unserved"),
            (sum(job.outcome == "failed" for job in self.jobs), "Job", "failed"),
            (sum(r.stalled_seconds is not None for r in self.rollouts), "rollout", "stalled"),
            (sum(step.outcome == "failed" for step in self.steps), "step", "failed"),
            (sum(step.outcome != "failed" for step in self.steps), "step", "never ended"),
            (
                len({d.workload for d in self.descheduled if d.loops}),
                "workload",
                "in an eviction loop",
            ),
            (sum(group.pods for group in self.pending), "pod", "still Pending"),
        )
        found = [f"{counted(count, noun)} {verb}" for count, noun, verb in counts if count]
        if found:
            return "bad", f"{', '.join(found)}."
        return "good", "No workload went down, no step failed and no pod is Pending."


def _replay(summary: Summary) -> Iterator[Line]:
    for heading, text in summary.replay.rows(_time) if summary.replay else ():
        yield "note" if heading == "Scaled" else "plain", f"{heading:<11}{one_line(text)}"


def _workloads(summary: Summary) -> Iterator[Line]:
    rows = [
        (
            "bad" if each.outages or each.short else "plain",
            [
                f"{each.kind.lower()}/{each.name}",
                each.namespace or "-",
                "-" if each.fewest_serving is None else each.fewest_serving,
                f"{each.serving_at_end}/{each.desired_at_end}",
                _time(each.down_seconds)
                + (f" ({each.outages} outages)" if each.outages > 1 else ""),
                each.root_cause or "",
            ],
        )
        for each in summary.workloads
    ]
    headings = ["WORKLOAD", "NAMESPACE", "FEWEST SERVING", "AT END", "DOWN", "ROOT CAUSE"]
    hidden = sum(each.outages > 0 for each in summary.workloads[_SHOWN:])
    yield from _table(headings, rows, f", of which {hidden or 'none'} went down", "availability")


def _loads(summary: Summary) -> Iterator[Line]:
    rows = [
        (
            "bad" if load.unserved else "plain",
            [
                f"{load.kind.lower()}/{load.name}",
                load.namespace,
                per_second(load.peak_rate),
                f"{load.fewest_serving} to {load.most_serving}",
                f"{load.requests:,.0f}",
                f"{load.unserved:,.0f} ({100 * load.unserved / load.requests:.3g}%), "
                f"over {_time(load.short_seconds)}"
                if load.unserved
                else 0,
            ],
        )
        for load in summary.loads
    ]
    headings = ["LOAD ON", "NAMESPACE", "PEAK", "SERVING", "REQUESTS", "UNSERVED"]
    yield from _table(headings, rows, "", "requests")


def _node_groups(summary: Summary) -> Iterator[Line]:
    rows = [
        (
            "bad" if each.failed else "plain",
            [
                each.name,
                each.requested,
                each.removed,
                f"{each.failed}: {each.failure}" if each.failed else 0,
            ],
        )
        for each in summary.node_groups
    ]
    yield from _table(["NODE GROUP", "REQUESTED", "REMOVED", "NEVER CAME"], rows, "", "events")


def _holdups(summary: Summary) -> Iterator[Line]:
    items = [
        [f"{each.action}, from {_time(each.since_seconds)}: {some(each.subjects)}", each.reason]
        for each in summary.holdups
    ]
    yield from _list("Node autoscaling was blocked", items, "note")


def _descheduled(summary: Summary) -> Iterator[Line]:
    rows = [
        (
            "bad" if each.loops else "plain",
            [each.workload, each.plugin, each.evicted, each.refused, _time(each.last_seconds)],
        )
        for each in summary.descheduled
    ]
    yield from _table(["DESCHEDULED", "BY", "EVICTED", "REFUSED", "LAST AT"], rows, "", "events")
    loops = [
        [f"{each.workload}: {each.plugin} evicts its replacements too, again and again"]
        for each in summary.descheduled
        if each.loops
    ]
    yield from _list("Eviction loops", loops)


def _jobs(summary: Summary) -> Iterator[Line]:
    rows = [
        (
            "bad" if job.outcome == "failed" else "plain",
            [
                job.name,
                job.namespace,
                _time(job.seconds),
                job.outcome + (f": {job.reason}" if job.outcome == "failed" else ""),
            ],
        )
        for job in summary.jobs
    ]
    hidden = sum(job.outcome == "failed" for job in summary.jobs[_SHOWN:])
    more = f", of which {hidden or 'none'} failed"
    yield from _table(["JOB", "NAMESPACE", "TOOK", "OUTCOME"], rows, more, "jobs")


def _rollouts(summary: Summary) -> Iterator[Line]:
    items = [
        [
            f"{each.kind.lower()}/{each.name} in {each.namespace}: revision {each.revision}, "
            f"begun at {_time(each.started_seconds)}, "
            + (
                "is still under way"
                if each.stalled_seconds is None
                else f"stalled at {_time(each.stalled_seconds)}"
            )
        ]
        for each in summary.rollouts
    ]
    yield from _list("Rollouts that did not complete", items)


def _steps(summary: Summary) -> Iterator[Line]:
    items = [
        [
            f"at {_time(step.at_seconds)}, {step.outcome}: {step.text}",
            *step.message.splitlines(),
            *(f"blocked by {blocker}" for blocker in step.blocked_by),
        ]
        for step in summary.steps
    ]
    yield from _list("Steps that did not succeed", items, limit=len(items))


def _pending(summary: Summary) -> Iterator[Line]:
    by_reason: dict[str, list[PendingPods]] = {}
    for group in summary.pending:
        by_reason.setdefault(group.reason, []).append(group)
    items = []
    for reason, groups in by_reason.items():
        pods = counted(sum(group.pods for group in groups), "pod")
        since = _time(min(group.since_seconds for group in groups))
        owners = [
            group.owner + " and others" * (group.owner.startswith("Pod/") and group.pods > 1)
            for group in groups
        ]
        items.append([f"{pods}, since {since}: {some(owners)}", reason])
    yield from _list("Pods still Pending", items)


def _refusals(summary: Summary) -> Iterator[Line]:
    items = [[refusal.controller, refusal.message] for refusal in summary.refusals]
    yield from _list("Refused by admission", items)


def _notices(summary: Summary) -> Iterator[Line]:
    items = [[notice] for notice in summary.notices]
    yield from _list("Not simulated, or assumed", items, "note", limit=len(items))


def _table(
    headings: list[str], rows: Sequence[tuple[str, Sequence[object]]], more: str, table: str
) -> Iterator[Line]:
    if not rows:
        return
    heading, *lines = aligned([headings, *(cells for _, cells in rows[:_SHOWN])]).split("\n")
    yield "heading", heading
    for (tone, _), line in zip(rows, lines, strict=False):
        yield "bad" if tone == "bad" else "plain", line
    if len(rows) > _SHOWN:
        yield "plain", f"... and {len(rows) - _SHOWN:,} more{more}: k8sim export {table}"


def _list(
    title: str, items: list[list[str]], tone: Tone = "bad", limit: int = _SHOWN
) -> Iterator[Line]:
    if not items:
        return
    yield "heading", title
    for first, *details in items[:limit]:
        yield tone, f"  {one_line(first)}"
        yield from (("plain", f"    {one_line(detail)}") for detail in details)
    if len(items) > limit:
        yield "plain", f"  ... and {len(items) - limit:,} more: -o json has them all"


def _time(seconds: float) -> str:
    return format_roughly(round(seconds * SECOND), MINUTE)
