"""What the node autoscaler and the descheduler did, for a run's summary."""

from collections.abc import Iterator, Sequence

import msgspec

from k8sim_events.durations import SECOND
from k8sim_events.facts import Event, type_names
from k8sim_events.facts import node_autoscaler as scaling
from k8sim_events.facts.descheduler import DeschedulingLooped, PodDescheduled
from k8sim_events.facts.pods import PodEvicted
from k8sim_events.state import State
from k8sim_events.store.log import Log

TOLD = (
    *(scaling.ScaleUpRequested, scaling.ScaleUpFailed, scaling.ScaleUpBlocked),
    *(scaling.NodeUnneeded, scaling.NodeNeeded, scaling.ScaleDownBlocked, scaling.NodeRetired),
    *(scaling.AutoscalerHalted, scaling.AutoscalerResumed),
    *(PodDescheduled, DeschedulingLooped),
)


class GroupResult(msgspec.Struct):
    name: str
    requested: int = 0
    failed: int = 0
    """Of the nodes requested, those that never came."""
    failure: str = ""
    """The latest reason."""
    removed: int = 0


class Holdup(msgspec.Struct):
    """A scale-up that was blocked at some time, or a scale-down that still is at the end."""

    action: str
    subjects: list[str]
    reason: str
    since_seconds: float


class Descheduling(msgspec.Struct):
    workload: str
    plugin: str
    evicted: int = 0
    refused: int = 0
    """Pods that it picked, and a budget never let go."""
    last_seconds: float = 0
    loops: bool = False
    """Whether replacements were evicted in their turn, four times over."""


def node_groups(told: Sequence[Event]) -> list[GroupResult]:
    groups: dict[str, GroupResult] = {}

    def result(name: str) -> GroupResult:
        name = name.removeprefix("NodeGroup/")
        return groups.setdefault(name, GroupResult(name))

    for event in _from_0s(told):
        match event:
            case scaling.ScaleUpRequested():
                result(event.subject).requested += event.size - event.before
            case scaling.ScaleUpFailed():
                result(event.subject).failed += event.nodes
                result(event.subject).failure = event.reason
            case scaling.NodeRetired():
                result(event.group).removed += 1
    return [groups[name] for name in sorted(groups)]


def holdups(told: Sequence[Event], final: State) -> list[Holdup]:
    found: dict[tuple[str, str], Holdup] = {}
    for event, action, subject, reason in _holdups(told, final):
        holdup = found.setdefault((action, reason), Holdup(action, [], reason, event.time / SECOND))
        holdup.subjects.append(subject)
    for holdup in found.values():
        holdup.subjects = list(dict.fromkeys(holdup.subjects))
    return list(found.values())


def _holdups(told: Sequence[Event], final: State) -> Iterator[tuple[Event, str, str, str]]:
    verdicts: dict[str, Event] = {}
    for event in told:
        match event:
            case scaling.AutoscalerHalted():
                yield event, "scaling", "every group", f"the autoscaler {event.story()}"
            case scaling.ScaleUpBlocked():
                yield event, "scale-up", event.workload or event.subject, event.message
            case scaling.ScaleDownBlocked() | scaling.NodeUnneeded() | scaling.NodeNeeded():
                verdicts[event.subject] = event
    for ref, event in verdicts.items():
        if isinstance(event, scaling.ScaleDownBlocked) and final.born.get(ref) == event.born:
            yield event, "scale-down", event.node, event.reason


def deschedulings(told: Sequence[Event], log: Log) -> list[Descheduling]:
    """Loops first, then the most evicted."""
    picks = {event.seq: event for event in _from_0s(told) if isinstance(event, PodDescheduled)}
    if not picks:
        return []
    evictions = log.events(types=set(type_names(PodEvicted)), until=log.info.end_us)
    times = {event.cause: event.time for event in evictions}
    found: dict[tuple[str, str], Descheduling] = {}
    for seq, pick in picks.items():
        key = pick.workload or pick.subject, pick.plugin
        each = found.setdefault(key, Descheduling(*key))
        each.evicted += seq in times
        each.refused += seq not in times
        each.last_seconds = max(each.last_seconds, times.get(seq, pick.time) / SECOND)
    for event in told:
        if isinstance(event, DeschedulingLooped) and (event.subject, event.plugin) in found:
            found[event.subject, event.plugin].loops = True
    return sorted(found.values(), key=lambda each: (not each.loops, -each.evicted))


def _from_0s(told: Sequence[Event]) -> Iterator[Event]:
    """What happened in a warm-up is not counted."""
    return (event for event in told if event.time >= 0)
