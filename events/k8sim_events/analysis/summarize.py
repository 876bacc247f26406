"""Gather a run's summary. Tables, and so polars, are called on only if the run has need of them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec.structs import asdict

from k8sim_events.analysis import add_ons
from k8sim_events.analysis.summary import (
    Digest,
    PendingPods,
    Refusal,
    StepProblem,
    Summary,
    UnfinishedRollout,
)
from k8sim_events.durations import SECOND
from k8sim_events.facts import Event, type_names
from k8sim_events.facts.inferred import ControllerInferred
from k8sim_events.facts.nodes import DrainStarted, NodeJoined
from k8sim_events.facts.objects import ObjectCreated
from k8sim_events.facts.run import (
    ClusterLoaded,
    NoticeRaised,
    StepFailed,
    StepStarted,
    StepSucceeded,
)
from k8sim_events.facts.traces import RecordingCompared, RowsDropped, TraceLoaded
from k8sim_events.facts.workloads import PodCreationRefused
from k8sim_events.objects.batch import Job
from k8sim_events.objects.grouping import Service
from k8sim_events.objects.policy import PodDisruptionBudget
from k8sim_events.objects.workloads import DaemonSet, ReplicaSet, ReplicationController, StatefulSet
from k8sim_events.state import LivePod, State
from k8sim_events.wording import some

if TYPE_CHECKING:
    from k8sim_events.analysis.replicas import Minimum
    from k8sim_events.analysis.run import Run

_OF_STEPS = (StepStarted, StepSucceeded, StepFailed, DrainStarted)
_TOLD = (
    ClusterLoaded,
    NoticeRaised,
    *_OF_STEPS,
    PodCreationRefused,
    *add_ons.TOLD,
    TraceLoaded,
    RowsDropped,
    RecordingCompared,
)
_TOPOLOGY_MODES = (
    "service.kubernetes.io/topology-mode",
    "service.kubernetes.io/topology-aware-hints",
)
_MEASURED = (
    "Deployment/",
    "ReplicaSet/",
    "ReplicationController/",
    "StatefulSet/",
    "DaemonSet/",
    "Job/",
    "Service/",
)


def summarize(run: Run, final: State, minimum: Minimum, most_jobs: int | None) -> Summary:
    info = run.info
    told, has_workloads = _read(run, final)
    found = Digest()
    if has_workloads:
        from k8sim_events.analysis.digests import digest

        found = digest(run.source, minimum, most_jobs)
    replay = None
    if any(isinstance(event, TraceLoaded) for event in told):
        from k8sim_events.analysis.replay import replay_result

        replay = replay_result(run.source, told)
    # Steps can outnumber all else that is told, and only one section needs them.
    steps = list(_steps(run, final, told, found.rollouts))
    told = [event for event in told if not isinstance(event, _OF_STEPS)]
    loaded = next((event for event in told if isinstance(event, ClusterLoaded)), None)
    return Summary(
        run=info.id,
        name=info.name,
        seed=info.seed,
        seconds=info.end_us / SECOND,
        finished=info.finished,
        loaded=loaded.summary if loaded else "",
        warm_up_seconds=max(0, -loaded.time) / SECOND if loaded else 0,
        nodes=len(final.nodes),
        pods=len(final.pods),
        **asdict(found),
        steps=steps,
        pending=_pending(final),
        refusals=_refusals(final, told),
        notices=[event.message for event in told if isinstance(event, NoticeRaised)]
        + _routing_notices(final),
        replay=replay,
        node_groups=add_ons.node_groups(told),
        holdups=add_ons.holdups(told, final),
        descheduled=add_ons.deschedulings(told, run.log),
    )


def _read(run: Run, final: State) -> tuple[list[Event], bool]:
    """The events of `_TOLD`, and whether the run ever had a workload, in one pass over the log."""
    types = set(type_names(*_TOLD))
    evident = any(ref.startswith(_MEASURED) for ref in final.objects)
    if not evident:
        types |= set(type_names(ObjectCreated, ControllerInferred)) - set(type_names(NodeJoined))
    told = []
    for event in run.log.events(types=types, until=run.info.end_us):
        if isinstance(event, ControllerInferred | ObjectCreated):
            evident |= isinstance(event, ControllerInferred) or event.subject.startswith(_MEASURED)
        elif not isinstance(event, PodCreationRefused) or event.subject in final.objects:
            told.append(event)
    return told, evident


def _steps(
    run: Run, final: State, told: list[Event], rollouts: list[UnfinishedRollout]
) -> Iterator[StepProblem]:
    ends = {e.cause: e for e in told if isinstance(e, (StepSucceeded, StepFailed))}
    steps = [
        step
        for step in told
        if isinstance(step, StepStarted)
        and step.subject.startswith("Step/")
        and not isinstance(ends.get(step.seq), StepSucceeded)
    ]
    drained = steps and any(isinstance(event, DrainStarted) for event in told)
    drains = run.drains().to_dicts() if drained else []
    for step in steps:
        blockers = [
            blocker
            for drain in drains
            if drain["root_seq"] == step.seq and drain["outcome"] != "completed"
            for blocker in _drain_blockers(
                final, drain["node"], drain["blocked_by"], drain["pods_left"]
            )
        ]
        if re.search(r"\b(rollout\s+status|wait)\b", step.text):
            words = re.split(r"[\s/=]", step.text)
            blockers += [f"the rollout of {r.kind}/{r.name}" for r in rollouts if r.name in words]
        end = ends.get(step.seq)
        yield StepProblem(
            text=step.text,
            at_seconds=step.time / SECOND,
            outcome="failed" if end else "never ended",
            message=end.message if isinstance(end, StepFailed) else "",
            blocked_by=blockers,
        )


def _drain_blockers(final: State, node: str, budgets: list[str], pods: list[str]) -> list[str]:
    found = []
    for ref in budgets:
        budget = final.find(ref)
        if isinstance(budget, PodDisruptionBudget) and not budget.status.disruptions_allowed:
            healthy, needed = budget.status.current_healthy, budget.status.desired_healthy
            ref += f", which ends the run with {healthy} healthy and needs {needed}"
        found.append(ref)
    if pods:
        found.append(f"pods that had not left {node}: {some(pods)}")
    return found


def _pending(final: State) -> list[PendingPods]:
    groups: dict[tuple[str, str], PendingPods] = {}
    for pod in [pod for pod in final.pods.values() if pod.phase == "Pending" and pod.active]:
        reason = why_pending(final, pod)
        key = (pod.workload, reason)
        if key not in groups:
            groups[key] = PendingPods(
                pod.workload or pod.ref, 0, max(pod.created_at, 0) / SECOND, reason
            )
        groups[key].pods += 1
    return sorted(groups.values(), key=lambda group: -group.pods)


def why_pending(final: State, pod: LivePod) -> str:
    if not pod.node:
        if gates := pod.spec.scheduling_gates:
            return f"held by the scheduling gate {', '.join(gate.name for gate in gates)}"
        return pod.unschedulable or "not yet tried by the scheduler"
    machine = final.machines.get(pod.node)
    if machine is None or machine.faults:
        return f"bound to a node that is {'down' if machine else 'not in the cluster'}"
    for record in pod.containers.values():
        if record.waiting_reason:
            return f"{record.waiting_reason}: {record.waiting_message}"
    return "bound to a node, and still starting"


def _refusals(final: State, told: list[Event]) -> list[Refusal]:
    latest = {e.subject: e for e in told if isinstance(e, PodCreationRefused)}
    return [Refusal(ref, event.message) for ref, event in latest.items() if _stands(final, event)]


def _stands(final: State, refusal: Event) -> bool:
    """Whether the controller that was refused still lacks what it asked for."""
    owner = final.objects.get(refusal.subject)
    if owner is None or final.born[owner.ref] != refusal.born:
        return False
    family = final.family(owner.uid)
    match owner:
        case ReplicaSet() | ReplicationController() | StatefulSet():
            return len(family.active) < owner.spec.replicas
        case DaemonSet():
            return len(family.active) < (owner.status.desired_number_scheduled or 0)
        case Job():
            return not owner.outcome and all(p.born < refusal.seq for p in family.pods.values())
    return all(final.born[ref] < refusal.seq for ref in family.objects)


def _routing_notices(final: State) -> list[str]:
    """Settings of Services that would send requests otherwise than the tables take them to go."""
    found: dict[str, list[str]] = {}
    for service in final.all(Service):
        modes = (service.annotations.get(key, "").lower() for key in _TOPOLOGY_MODES)
        settings = {
            "`externalTrafficPolicy: Local`": service.spec.external_traffic_policy == "Local",
            "`topology-mode: Auto`": "auto" in modes,
        }
        for setting, present in settings.items():
            if present:
                found.setdefault(setting, []).append(service.ref)
    return [
        f"The success and cross-zone shares leave out {setting}: {some(refs)}."
        for setting, refs in found.items()
    ]
