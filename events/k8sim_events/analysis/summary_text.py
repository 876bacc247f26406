"""A run's summary as lines of text, with long lists cut."""

from collections.abc import Iterator, Sequence

from k8sim_events.analysis.summary import (
    SHOWN,
    PendingPods,
    Summary,
)
from k8sim_events.durations import MINUTE, SECOND, format_roughly
from k8sim_events.facts.autoscaling import per_second
from k8sim_events.views.text import Line, Tone, aligned, one_line
from k8sim_events.wording import counted, some


def lines(summary: Summary) -> Iterator[Line]:
    reach = _time(summary.seconds) + (" simulated" if summary.finished else ", and did not finish")
    if summary.warm_up_seconds:
        reach += f", after a warm-up of {_time(summary.warm_up_seconds)}"
    yield "heading", one_line(f"Run {summary.run} of {summary.name} (seed {summary.seed}): {reach}")
    if summary.loaded and not (summary.replay and summary.loaded == "nothing"):
        yield "plain", one_line(f"Loaded {summary.loaded}.")
    yield (
        "plain",
        f"Ended with {counted(summary.nodes, 'node')} and {counted(summary.pods, 'pod')}.",
    )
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
        if lines := list(section(summary)):
            yield "plain", ""
            yield from lines
    yield "plain", ""
    yield _verdict(summary)


def _verdict(summary: Summary) -> Line:
    counts = (
        (sum(w.outages > 0 for w in summary.workloads), "workload", "went down"),
        (sum(w.short for w in summary.workloads), "workload", "ended short of replicas"),
        (sum(load.unserved > 0 for load in summary.loads), "workload", "left requests unserved"),
        (summary.job_outcomes.get("failed", 0), "Job", "failed"),
        (sum(r.stalled_seconds is not None for r in summary.rollouts), "rollout", "stalled"),
        (sum(step.outcome == "failed" for step in summary.steps), "step", "failed"),
        (sum(step.outcome != "failed" for step in summary.steps), "step", "never ended"),
        (
            len({d.workload for d in summary.descheduled if d.loops}),
            "workload",
            "in an eviction loop",
        ),
        (sum(group.pods for group in summary.pending), "pod", "still Pending"),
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
    hidden = sum(each.outages > 0 for each in summary.workloads[SHOWN:])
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
        for job in summary.jobs[:SHOWN]
    ]
    hidden = max(0, summary.job_outcomes.get("failed", 0) - SHOWN)  # the failed come first
    more = f", of which {hidden or 'none'} failed"
    total = sum(summary.job_outcomes.values())
    yield from _table(["JOB", "NAMESPACE", "TOOK", "OUTCOME"], rows, more, "jobs", total)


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
    headings: list[str],
    rows: Sequence[tuple[str, Sequence[object]]],
    more: str,
    table: str,
    total: int = 0,
) -> Iterator[Line]:
    if not rows:
        return
    heading, *lines = aligned([headings, *(cells for _, cells in rows[:SHOWN])]).split("\n")
    yield "heading", heading
    for (tone, _), line in zip(rows, lines, strict=False):
        yield "bad" if tone == "bad" else "plain", line
    if (rest := (total or len(rows)) - SHOWN) > 0:
        yield "plain", f"... and {rest:,} more{more}: k8sim export {table}"


def _list(
    title: str, items: list[list[str]], tone: Tone = "bad", limit: int = SHOWN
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
