"""`why`: which events a person means who asks about a pod, a node, a workload or a step."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from k8sim_events.durations import format_duration
from k8sim_events.facts import Event
from k8sim_events.facts.containers import ContainerRestarted, ContainerWaiting, PodRebooted
from k8sim_events.facts.nodes import (
    DrainCompleted,
    DrainFailed,
    DrainStarted,
    NodeConditionChanged,
    NodeCordoned,
    NodeFailed,
    NodeRecovered,
    NodeTainted,
    NodeUncordoned,
)
from k8sim_events.facts.objects import ObjectDeleted
from k8sim_events.facts.pods import (
    PodBound,
    PodCreated,
    PodFinished,
    PodLost,
    PodNominated,
    PodReady,
    PodRemoved,
    PodTerminating,
    PodUnready,
    PodUnschedulable,
)
from k8sim_events.facts.policy import EvictionRefused
from k8sim_events.facts.probes import ProbeErrored, ProbeFailed
from k8sim_events.facts.run import FaultStruck, StepFailed, StepSucceeded
from k8sim_events.facts.workloads import (
    PodCreationRefused,
    RolloutCompleted,
    RolloutPaused,
    RolloutStalled,
    RolloutStarted,
    WorkloadScaled,
)
from k8sim_events.objects.batch import Job
from k8sim_events.objects.grouping import Service
from k8sim_events.objects.meta import split_ref
from k8sim_events.objects.node import UNSCHEDULABLE, Node
from k8sim_events.objects.policy import PodDisruptionBudget
from k8sim_events.objects.selectors import LabelSelector
from k8sim_events.objects.workloads import DaemonSet, Deployment, StatefulSet, Workload
from k8sim_events.state import LivePod, State
from k8sim_events.store.log import Log
from k8sim_events.views.columns import columns
from k8sim_events.views.explanation import Chain, Explanation, effects_of
from k8sim_events.views.history import STEP_KINDS, History, find_history
from k8sim_events.views.manifests import manifest_of
from k8sim_events.views.moment import moment
from k8sim_events.views.pod_columns import pod_status_word
from k8sim_events.views.query import short_ref
from k8sim_events.views.statuses import dependents, pods_of
from k8sim_events.views.text import NONE

_Answer = tuple[str, list[Chain]]
_ADJECTIVES = ("Pending", "Running", "Terminating", "Completed", "Failed", "Evicted", "OOMKilled")


def why(
    log: Log, target: str, namespace: str | None = None, at: str | timedelta | int | None = None
) -> Explanation:
    """Why `KIND/NAME` is as it is at the time `at`; by default, at the end of the run."""
    history = find_history(log, target, namespace, moment(log, at))
    if split_ref(history.ref)[0] in STEP_KINDS:
        return Explanation(history.ref, history.time, *_step(history))
    state = log.state_at(history.time)
    match record := state.find(history.ref):
        case None:
            answer = "is gone", list(_ending(history, "it"))
        case LivePod():
            answer = _pod_summary(state, record), list(_pod(history, state, record))
        case Node():
            answer = _node_summary(state, record), list(_node(history, state, record))
        case _ if isinstance(record, Workload):
            answer = _workload(history, state, record)
        case _:
            answer = _other(history, state, record)
    return Explanation(history.ref, history.time, *answer)


def _pod_summary(state: State, pod: LivePod) -> str:
    word = pod_status_word(manifest_of(state, pod))
    if gates := pod.spec.scheduling_gates:
        return f"is {word} by {', '.join(gate.name for gate in gates)}"
    summary = f"is {word}" if word in _ADJECTIVES else f"is in {word}"
    summary += f" on {pod.node}" * bool(pod.node)
    if pod.phase == "Running" and pod.active and not pod.serving:
        return summary + (", and believed Ready but not serving" if pod.ready else ", not Ready")
    return summary


def _pod(history: History, state: State, pod: LivePod) -> Iterator[Chain]:
    if not pod.active or (pod.node and not pod.serving):
        yield from _trouble(history, state, pod, "it")
    if not pod.active:
        return
    bound = history.latest(PodBound)
    if bound is None:
        yield from history.chain("Why it exists", history.events[0])
        yield from _trouble(history, state, pod, "it")
        return
    yield from history.chain(f"Why it exists and is on {pod.node}", bound, history.first(PodReady))
    yield from history.chain("Why it had to wait", history.latest(PodUnschedulable))
    if bound.unblocked_by is not None:
        yield from history.chain("What let it through", history.log.event(bound.unblocked_by))
    restart = history.latest(ContainerRestarted, PodRebooted)
    yield from history.chain("Why it last restarted", restart)
    yield from history.chain("Why it was not evicted", history.latest(EvictionRefused))


def _trouble(history: History, state: State, pod: LivePod, it: str) -> Iterator[Chain]:
    """Why a pod is not serving. `it` is what the titles call it."""
    if not pod.active:
        yield from _ending(history, it)
    elif not pod.node:
        waiting = history.latest(PodUnschedulable)
        yield from history.chain(f"Why {it} waits", waiting, history.latest(PodNominated))
    else:
        ready = history.latest(PodReady)
        setback = history.latest(PodLost, PodUnready, ContainerWaiting, ProbeFailed, ProbeErrored)
        if setback and not (ready and ready.seq > setback.seq):
            yield from history.chain(f"Why {it} is not serving", setback)
            return
    machine = state.machines.get(pod.node)
    if machine and not machine.reachable and not pod.finished:
        title = f"Why {it} {'lingers' if pod.terminating else 'cannot start'}: its node is down"
        node = History(history.log, f"Node/{pod.node}", history.time)
        yield from node.chain(title, node.latest(NodeFailed))


def _ending(history: History, it: str) -> Iterator[Chain]:
    ending = history.first(PodFinished, PodTerminating, PodRemoved, ObjectDeleted)
    verb = "ended" if isinstance(ending, PodFinished) else "had to go"
    yield from history.chain(f"Why {it} {verb}", ending, history.latest(PodRemoved))
    if ending and (pod := history.first(PodCreated)) and pod.workload:
        later = history.log.events(after_seq=ending.seq, until=history.time, types=["PodCreated"])
        own = {event.seq for event in history.events}
        if heir := next((event for event in later if event.cause in own), None):
            yield Chain("What took its place", [heir])


def _node_summary(state: State, node: Node) -> str:
    status = str(columns(node, state.start, wide=False)["STATUS"])
    if not state.machines[node.name].faults:
        return f"is {status}"
    return f"is down, and {'still believed' if node.readiness == 'True' else 'shown as'} {status}"


def _node(history: History, state: State, node: Node) -> Iterator[Chain]:
    faults = state.machines[node.name].faults
    belief = history.latest(NodeConditionChanged, where=lambda event: event.condition == "Ready")
    if faults:
        failure = history.latest(NodeFailed, where=lambda event: event.fault in faults)
        yield from history.chain("Why it is down", failure, belief)
    if node.spec.unschedulable:
        yield from history.chain("Why it is cordoned", history.latest(NodeCordoned))
        yield from _drain(history, node)
    taints = [taint for taint in node.spec.taints if taint.key != UNSCHEDULABLE]
    tainting = history.latest(NodeTainted, where=lambda event: event.taint in taints)
    yield from history.chain("Why it is tainted", tainting)
    if not faults:
        recovery = history.latest(NodeRecovered)
        yield from history.chain("Why it was last down", history.latest(NodeFailed), recovery)
    if not node.spec.unschedulable:
        end = history.latest(NodeUncordoned)
        yield from history.chain("Why it was last cordoned", history.latest(NodeCordoned), end)
    if not faults and not (node.spec.unschedulable and history.latest(NodeCordoned)):
        yield from history.chain("Why it exists", history.events[0])


def _drain(history: History, node: Node) -> Iterator[Chain]:
    if start := history.latest(DrainStarted):
        end = history.latest(DrainCompleted, DrainFailed, where=lambda each: each.seq > start.seq)
        until = end.time if end else history.time
        refusals = history.log.events(after_seq=start.seq, until=until, types=["EvictionRefused"])
        by_pod = {each.subject: each for each in refusals if each.node == node.name}
        in_order = sorted(by_pod.values(), key=lambda each: each.seq)
        yield from history.chain("Its drain", start, *in_order, end)


def _workload(history: History, state: State, workload: Workload) -> _Answer:
    if isinstance(workload, DaemonSet):
        wanted = workload.status.desired_number_scheduled or 0
    else:
        wanted = workload.spec.replicas
    pods = pods_of(state, workload)
    serving = sum(pod.serving for pod in pods)
    chains = _ailing_pod(history, state, pods) if serving != wanted or len(pods) > wanted else []
    if sum(pod.active for pod in pods) < wanted or history.latest(RolloutStalled):
        chains += _refusal(history, state, workload)
    rollout = history.latest(RolloutStarted)
    outcome = history.latest(RolloutCompleted, RolloutStalled, RolloutPaused)
    past = [
        *history.chain("Its latest rollout", rollout, outcome),
        *history.chain("Why it has this size", history.latest(WorkloadScaled)),
    ]
    if pods and not chains:
        past += _latest_setback(history, pods, since=max(_last_seq(past), history.events[0].seq))
    past.sort(key=lambda chain: -chain.events[-1].seq)
    chains += past or history.chain("Why it exists", history.events[0])
    return f"has {serving} of {wanted} pods serving", chains


def _last_seq(chains: list[Chain]) -> int:
    return max((chain.events[0].seq for chain in chains), default=0)


def _ailing_pod(history: History, state: State, pods: list[LivePod]) -> list[Chain]:
    """The troubles of the first pod that has any to tell, and why that pod exists."""
    for pod in sorted(pods, key=lambda pod: not pod.active):
        if pod.serving:
            continue
        its, name = History(history.log, pod.ref, history.time), short_ref(pod.ref)
        troubles = list(_trouble(its, state, pod, name))
        if pod.active and not (troubles and pod.node):
            origin = its.latest(PodBound) or its.events[0]
            return [*its.chain(f"Why {name}, which is not Ready, exists", origin), *troubles]
        return troubles
    return []


def _refusal(history: History, state: State, owner: Any) -> Iterator[Chain]:
    """Admission's latest refusal to whichever of `owner` and its dependents still lacks pods."""
    for each in (owner, *dependents(state, owner)):
        active = state.family(each.uid).active
        if len(active) < getattr(getattr(each, "spec", None), "replicas", len(active) + 1):
            refusal = History(history.log, each.ref, history.time).latest(PodCreationRefused)
            yield from history.chain("Why pods are missing", refusal)


def _latest_setback(history: History, pods: list[LivePod], since: int) -> Iterator[Chain]:
    """For the pod that became Ready last, unless that goes back to an event up to `since`."""
    pod = max(pods, key=lambda pod: (pod.ready_changed_at or 0, pod.born))
    its = History(history.log, pod.ref, history.time)
    setback: Event | None = its.latest(PodLost, PodUnready) or its.latest(PodBound)
    for chain in its.chain("Its latest trouble", setback, its.latest(PodReady)):
        if chain.events[0].seq > since:
            yield chain


def _other(history: History, state: State, obj: Any) -> _Answer:
    row = columns(manifest_of(state, obj), state.calendar(state.now), wide=False)
    shown = {heading: cell for heading, cell in row.items() if cell not in ("", NONE, "N/A")}
    summary = ", ".join(f"{heading.lower()} {cell}" for heading, cell in shown.items())
    pods = [pod for pod in _concerned(state, obj) if pod.phase != "Succeeded"]
    chains = _ailing_pod(history, state, pods[::-1])
    if isinstance(obj, Job) and not (obj.outcome or pods):
        chains += _refusal(history, state, obj)
    if isinstance(obj, Service) and not pods:
        for workload in _behind(state, obj):
            its = History(history.log, workload.ref, history.time)
            chains += _refusal(its, state, workload)
            if not isinstance(workload, DaemonSet) and not workload.spec.replicas:
                title = f"Why {short_ref(workload.ref)} has no pods"
                chains += its.chain(title, its.latest(WorkloadScaled) or its.events[0])
    if len(history.events) > 1:
        chains += history.chain("Its latest change", history.events[-1])
    return f"shows {summary}", [*chains, *history.chain("Why it exists", history.events[0])]


def _behind(state: State, service: Service) -> Iterator[Workload]:
    """The workloads whose pods it would select."""
    selector = LabelSelector(service.spec.selector)
    kinds: tuple[type[Workload], ...] = (Deployment, StatefulSet, DaemonSet)
    for kind in kinds if service.spec.selector else ():
        for workload in state.in_namespace(kind, service.namespace).values():
            if selector.matches(workload.spec.template.metadata.labels):
                yield workload


def _concerned(state: State, obj: Any) -> list[LivePod]:
    """The pods that it selects, or else owns."""
    if isinstance(obj, Service) and obj.spec.selector:
        return state.select_pods(LabelSelector(obj.spec.selector), obj.namespace)
    if isinstance(obj, PodDisruptionBudget) and obj.spec.selector:
        return state.select_pods(obj.spec.selector, obj.namespace)
    return pods_of(state, obj)


def _step(history: History) -> _Answer:
    start = history.latest(*STEP_KINDS.values()) or history.events[0]
    end = history.latest(StepSucceeded, StepFailed, where=lambda event: event.cause == start.seq)
    chains = list(history.chain("What it was", start, end))
    effects = effects_of(history.log, start, history.time)
    if effects.events:
        chains.append(effects)
    if isinstance(start, FaultStruck):
        return f"last struck at {format_duration(start.time)}", chains
    if end is None:
        return "has not ended", chains
    return "has failed" if isinstance(end, StepFailed) else "has succeeded", chains
