"""A `LivePod` as the Pod that the API server would hold.

The status is what the kubelet would have written: generateAPIPodStatus in Kubernetes 1.34.
"""

from datetime import datetime

import msgspec

from k8sim_events.durations import SECOND
from k8sim_events.objects.container import Container
from k8sim_events.objects.meta import Condition, ObjectMeta
from k8sim_events.objects.pod import (
    ContainerState,
    ContainerStatus,
    MadeClaim,
    Pod,
    PodStatus,
    StateDetail,
)
from k8sim_events.objects.requests import qos_class
from k8sim_events.state import ContainerRecord, LivePod, State

GATED = "Scheduling is blocked due to non-empty scheduling gates"


def pod_manifest(state: State, pod: LivePod) -> Pod:
    metadata = ObjectMeta(
        name=pod.name,
        namespace=pod.namespace,
        uid=pod.uid,
        labels=pod.labels,
        annotations=pod.annotations,
        owner_references=pod.owners,
        creation_timestamp=state.calendar(pod.created_at),
    )
    if pod.terminating_since is not None:
        deadline = pod.terminating_since + pod.grace_seconds * SECOND
        metadata.deletion_timestamp = state.calendar(deadline)
        metadata.deletion_grace_period_seconds = pod.grace_seconds
    status = PodStatus(
        phase=pod.phase,
        reason=pod.reason,
        message=pod.message,
        nominated_node_name=pod.nominated_node,
        qos_class=qos_class(pod.spec),
        resource_claim_statuses=tuple(MadeClaim(*each) for each in pod.made_claims.items()),
    )
    if pod.bound_at is None:
        status.conditions = _unbound_conditions(state, pod)
    else:
        _fill_bound(state, pod, status, state.calendar(pod.bound_at))
    if pod.disruption:
        since = _moment(state, pod.terminating_since, pod.finished_at)
        target = Condition(
            "DisruptionTarget", "True", pod.disruption, pod.disruption_message, since
        )
        status.conditions = (target, *status.conditions)
    spec = msgspec.structs.replace(pod.spec, node_name=pod.node)
    return Pod(api_version="v1", metadata=metadata, spec=spec, status=status)


def _moment(state: State, *times: int | None) -> datetime | None:
    """The first of `times` that is known."""
    for time in times:
        if time is not None:
            return state.calendar(time)
    return None


def _unbound_conditions(state: State, pod: LivePod) -> tuple[Condition, ...]:
    since = state.calendar(pod.created_at)
    if pod.spec.scheduling_gates:
        return (Condition("PodScheduled", "False", "SchedulingGated", GATED, since),)
    if pod.unschedulable:
        return (Condition("PodScheduled", "False", "Unschedulable", pod.unschedulable, since),)
    return ()


def _fill_bound(state: State, pod: LivePod, status: PodStatus, bound: datetime) -> None:
    scheduled = Condition("PodScheduled", "True", last_transition_time=bound)
    status.start_time = bound
    if pod.finished and pod.started_at is None and pod.exit_code is None:
        status.conditions = (scheduled,)  # the kubelet refused it, or never saw it
        return
    started = _moment(state, pod.started_at)
    ready = pod.ready or _silenced(state, pod)
    inits = status.init_container_statuses = _init_statuses(state, pod, ready)
    apps = status.container_statuses = tuple(
        [_container_status(state, pod, each, ready) for each in pod.spec.containers]
    )
    incomplete = [] if started else [each.name for each in inits[pod.initialized :]]
    if incomplete:
        message = f"containers with incomplete status: [{' '.join(incomplete)}]"
        initialized = Condition("Initialized", "False", "ContainersNotInitialized", message, bound)
    else:
        since = started if inits and started else bound
        initialized = Condition("Initialized", "True", last_transition_time=since)
    reason = message = ""
    if pod.finished:
        reason = "PodCompleted" if pod.phase == "Succeeded" else "PodFailed"
    elif not ready:
        reason = "ContainersNotReady"
        lasting = {each.name for each in pod.spec.lasting_containers}
        names = " ".join(e.name for e in (*inits, *apps) if e.name in lasting and not e.ready)
        message = f"containers with unready status: [{names}]"
    changed = _moment(state, pod.ready_changed_at, pod.finished_at) or bound
    sandbox = started is not None and not pod.finished
    status.conditions = (
        Condition("PodReadyToStartContainers", str(sandbox), last_transition_time=started or bound),
        initialized,
        Condition("Ready", str(pod.ready), reason, message, changed),
        Condition("ContainersReady", str(ready), reason, message, changed),
        scheduled,
    )


def _silenced(state: State, pod: LivePod) -> bool:
    """Whether the node controller marked the pod not Ready, over its kubelet's last word.

    That leaves the containers' statuses alone, so kubectl goes on showing `1/1 Running`.
    """
    node = state.nodes.get(pod.node)
    was_ready = pod.ready_changed_at is not None and not pod.finished
    return was_ready and (node is None or node.readiness != "True")


def _init_statuses(state: State, pod: LivePod, ready: bool) -> tuple[ContainerStatus, ...]:
    """Those that the pod has got past are through, the next one runs, and the rest wait."""
    containers = pod.spec.init_containers
    if not containers:
        return ()
    through = pod.initialized if pod.started_at is None else len(containers)
    statuses = []
    for index, container in enumerate(containers):
        status = _container_status(state, pod, container, ready)
        if index < through and not container.is_sidecar:
            began, ended = _moment(state, pod.bound_at), _moment(state, pod.started_at, state.now)
            status.state = ContainerState(terminated=StateDetail("Completed", "", 0, began, ended))
            status.ready, status.started = True, False
        elif index <= through and status.state.waiting and container.name not in pod.containers:
            running = StateDetail(started_at=_moment(state, pod.bound_at))
            status.state, status.started = ContainerState(running=running), index < through
        statuses.append(status)
    return tuple(statuses)


def _container_status(
    state: State, pod: LivePod, container: Container, ready: bool
) -> ContainerStatus:
    record = pod.containers.get(container.name)
    last = _exit(state, pod, record) if record else None
    started = _moment(state, record.since if record and record.running else pod.started_at)
    if pod.finished:
        if last and record and not record.running:
            now, last = ContainerState(terminated=last), None
        else:
            code = 137 if pod.exit_code is None else pod.exit_code
            ended = _moment(state, pod.finished_at)
            reason = "Error" if code else "Completed"
            now = ContainerState(terminated=StateDetail(reason, "", code, started, ended))
    elif record and record.waiting_reason:
        now = ContainerState(waiting=StateDetail(record.waiting_reason, record.waiting_message))
    elif record and last and not record.running:
        now, last = ContainerState(terminated=last), None
    elif started:
        now = ContainerState(running=StateDetail(started_at=started))
    else:
        reason = "PodInitializing" if pod.spec.init_containers else "ContainerCreating"
        now = ContainerState(waiting=StateDetail(reason))
    running = now.running is not None
    status = ContainerStatus(
        container.name,
        ready=running and (ready or _others_to_blame(pod, container)),
        restart_count=record.restarts if record else 0,
        image=container.image,
        started=running,
        state=now,
    )
    if last:
        status.last_state = ContainerState(terminated=last)
    return status


def _others_to_blame(pod: LivePod, container: Container) -> bool:
    """Whether another container's exit, wait or probe explains why the pod is not Ready."""
    if not _probed(container) and any(map(_probed, pod.spec.lasting_containers)):
        return True
    records = pod.containers
    return container.name not in records and any(not each.running for each in records.values())


def _probed(container: Container) -> bool:
    return bool(container.readiness_probe or container.startup_probe)


def _exit(state: State, pod: LivePod, record: ContainerRecord) -> StateDetail | None:
    if record.exit_code is None:
        return None
    reason = record.exit_reason or ("Error" if record.exit_code else "Completed")
    began = None if record.restarts else _moment(state, pod.started_at)
    return StateDetail(reason, "", record.exit_code, began, _moment(state, record.exited_at))
