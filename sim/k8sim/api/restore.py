"""Puts an object into the cluster as a real server had it: status, age and all.

Nothing is validated or admitted, since a real API server has done both.
"""

from datetime import datetime
from typing import TypeAlias

from msgspec.structs import replace

from k8sim.api.defaults import with_defaults
from k8sim.api.pod_defaults import with_template_defaults
from k8sim.api.server import Api
from k8sim.engine import Simulation
from k8sim_events.durations import SECOND
from k8sim_events.facts.containers import ContainersRestored
from k8sim_events.facts.devices import PodClaimsMade
from k8sim_events.facts.nodes import NodeFailed, NodeJoined
from k8sim_events.facts.objects import ObjectCreated
from k8sim_events.facts.pods import (
    PodBound,
    PodCreated,
    PodDeleted,
    PodFinished,
    PodLost,
    PodNominated,
    PodReady,
    PodStarted,
)
from k8sim_events.facts.workloads import WorkloadCreated
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.meta import find_condition, make_ref
from k8sim_events.objects.node import Node
from k8sim_events.objects.pod import ContainerStatus, Pod, PodSpec, StateDetail
from k8sim_events.objects.shape import Shape
from k8sim_events.objects.workloads import (
    ControllerRevision,
    DaemonSet,
    Workload,
    readable_template,
    revision_data,
)
from k8sim_events.state import ContainerRecord, LivePod, Record, State
from k8sim_events.state.machine import HEARTBEAT, Fault

Shapes: TypeAlias = dict[int, Shape]
"""A cache to keep over many calls. The reader lets replicas share containers, which are its key."""

_FAULT_BY_READINESS: dict[str, Fault] = {"Unknown": "power", "False": "kubelet"}
_ORDINARY_WAITS = ("ContainerCreating", "PodInitializing")


def restore(
    sim: Simulation, api: Api, manifest: Manifest, cause: int, shapes: Shapes | None = None
) -> Record:
    """Emit the events that leave `manifest` in the state. Its owners must be there first."""
    if isinstance(manifest, Pod):
        shape = _shape_of(api, manifest.spec, {} if shapes is None else shapes)
        return _restore_pod(sim, api, manifest, shape, cause)
    # An older server may have left out a default; a later update must not look like a change.
    obj = with_defaults(manifest)
    if isinstance(obj, ControllerRevision) and (template := readable_template(obj)):
        obj.data = revision_data(with_template_defaults(template))
    if isinstance(obj, Node):
        age = sim.fresh_stream(f"heartbeat/{obj.name}").randrange(HEARTBEAT)
        joined = sim.emit(obj.ref, NodeJoined(obj, age), cause)
        if fault := _FAULT_BY_READINESS.get(obj.readiness):
            sim.emit(obj.ref, NodeFailed(fault), joined)
    elif isinstance(obj, Workload):
        wanted = (
            obj.status.desired_number_scheduled if isinstance(obj, DaemonSet) else obj.spec.replicas
        )
        owner = sim.state.workload_of(obj.namespace, obj.controller)
        sim.emit(obj.ref, WorkloadCreated(obj, wanted or 0, owner), cause)
    else:
        sim.emit(obj.ref, ObjectCreated(obj), cause)
    return sim.state.objects[obj.ref]


def _shape_of(api: Api, given: PodSpec, shapes: Shapes) -> Shape:
    spec = replace(given, node_name="")
    shape = shapes.get(id(spec.containers))
    if shape is None or shape.spec != spec:
        shape = shapes[id(spec.containers)] = api.shape_of(spec)
    return shape


def _restore_pod(sim: Simulation, api: Api, pod: Pod, shape: Shape, cause: int) -> LivePod:
    state, status, node = sim.state, pod.status, pod.spec.node_name
    namespace = pod.namespace or "default"
    created_at = _time(state, pod.metadata.creation_timestamp, 0)
    workload = state.workload_of(namespace, pod.controller)
    created = PodCreated(
        shape, pod.labels, pod.annotations, pod.owners, workload, pod.uid, created_at
    )
    born = sim.emit(make_ref("Pod", namespace, pod.name), created, cause)
    live = state.pods[created.subject]
    if status.resource_claim_statuses:
        sim.emit(live.ref, PodClaimsMade(status.made_claims), born)
    if status.nominated_node_name in state.nodes:
        sim.emit(live.ref, PodNominated(node=status.nominated_node_name), born)
    if node:
        bound_at = _time(state, status.start_time, created_at)
        sim.emit(live.ref, PodBound(node=node, preassigned=True, since=bound_at), born)
    _restore_course(sim, live, pod)
    if (deadline := pod.metadata.deletion_timestamp) is not None:
        left = max(1, state.time_of(deadline) // SECOND)
        api.terminate(live, PodDeleted("a request from before the dump"), born, left)
    return live


def _restore_course(sim: Simulation, live: LivePod, pod: Pod) -> None:
    """What its kubelet had reported."""
    state, status = sim.state, pod.status
    bound_at = live.created_at if live.bound_at is None else live.bound_at
    if restored := _containers(state, pod):
        sim.emit(live.ref, restored, live.born)
    apps = [container.state for container in status.container_statuses]
    runs = [run for app in apps if (run := app.running or app.terminated) and run.started_at]
    if live.node and (
        status.phase in ("Running", "Unknown") or (runs and status.phase != "Pending")
    ):
        first = min((_time(state, run.started_at, 0) for run in runs), default=bound_at)
        sim.emit(live.ref, PodStarted(first), live.born)
    ready = find_condition(status.conditions, "Ready")
    if status.finished:
        sim.emit(live.ref, _ending(state, pod, bound_at), live.born)
    elif live.phase == "Running" and (ready.status == "True" if ready else not apps):
        since = _time(state, ready.last_transition_time if ready else None, bound_at)
        sim.emit(live.ref, PodReady(since), live.born)
        machine = state.machines.get(live.node)
        if machine and not machine.reachable:
            sim.emit(live.ref, PodLost(), live.born)


def _ending(state: State, pod: Pod, fallback: int) -> PodFinished:
    status = pod.status
    containers = status.init_container_statuses + status.container_statuses
    exits = [end for container in containers if (end := container.state.terminated)]
    failure = next((end.exit_code for end in exits if end.exit_code), None)
    since = max((_time(state, end.finished_at, fallback) for end in exits), default=fallback)
    code = 0 if status.phase == "Succeeded" else failure
    return PodFinished(code, status.reason, status.message, since)


def _containers(state: State, pod: Pod) -> ContainersRestored | None:
    """None if every container is on its ordinary course."""
    status = pod.status
    records = {
        container.name: _record(state, container)
        for container in status.init_container_statuses + status.container_statuses
        if _is_off_course(container, status.phase)
    }
    passed = 0
    if status.phase == "Pending":
        for container in status.init_container_statuses:
            end = container.state.terminated
            sidecar = container.state.running and any(
                spec.is_sidecar and spec.name == container.name for spec in pod.spec.init_containers
            )
            passed += bool(sidecar or (end and not end.exit_code))
    return ContainersRestored(records, passed) if records or passed else None


def _is_off_course(container: ContainerStatus, phase: str | None) -> bool:
    waiting, end = container.state.waiting, container.state.terminated
    if container.restart_count:
        return True
    if waiting:
        return waiting.reason not in _ORDINARY_WAITS
    return bool(end and end.exit_code and phase != "Succeeded")


def _record(state: State, container: ContainerStatus) -> ContainerRecord:
    now = container.state
    waiting = now.waiting or StateDetail()
    end = now.terminated or container.last_state.terminated
    exited_at = _time(state, end.finished_at, 0) if end else None
    return ContainerRecord(
        restarts=container.restart_count or 0,
        running=now.running is not None,
        since=_time(state, now.running.started_at if now.running else None, exited_at or 0),
        waiting_reason="" if waiting.reason in _ORDINARY_WAITS else waiting.reason,
        waiting_message=waiting.message,
        exit_code=end.exit_code if end else None,
        exit_reason=end.reason if end else "",
        exited_at=exited_at,
    )


def _time(state: State, moment: datetime | None, fallback: int) -> int:
    """Never in the future, though the scenario's `start` be earlier than the dump.

    The starting cluster's pods have their dump's ages when the clock begins, even before 0s.
    """
    if moment is None:
        return min(fallback, state.now)
    return min(state.time_of(moment) + (0 if state.settled else state.now), state.now)
