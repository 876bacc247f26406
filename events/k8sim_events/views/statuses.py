"""The parts of a status that follow from other objects, and so are not kept up in the state."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from msgspec.structs import replace

from k8sim_events.objects.batch import CronJob, Job
from k8sim_events.objects.grouping import Namespace, Service
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.meta import Condition, find_condition
from k8sim_events.objects.node import Node
from k8sim_events.objects.policy import ResourceQuota
from k8sim_events.objects.workloads import (
    ControllerRevision,
    DaemonSet,
    Deployment,
    ReplicaSet,
    Replicator,
    StatefulSet,
    same_template,
    updated_hashes,
)
from k8sim_events.state import LivePod, State
from k8sim_events.state.headcount import Standing
from k8sim_events.state.quota import quota_status

_NO_PRESSURE = {
    "MemoryPressure": ("KubeletHasSufficientMemory", "kubelet has sufficient memory available"),
    "DiskPressure": ("KubeletHasNoDiskPressure", "kubelet has no disk pressure"),
    "PIDPressure": ("KubeletHasSufficientPID", "kubelet has sufficient PID available"),
}


def dependents(state: State, owner: Manifest) -> list[Manifest]:
    """What `owner` owns, other than pods."""
    return list(state.family(owner.uid).objects.values())


def pods_of(state: State, owner: Manifest) -> list[LivePod]:
    """Its own pods, and those of its ReplicaSets or Jobs."""
    owners = (owner, *dependents(state, owner))
    return [pod for each in owners for pod in state.family(each.uid).pods.values()]


def replica_sets(state: State, deployment: Deployment) -> list[ReplicaSet]:
    return [each for each in dependents(state, deployment) if isinstance(each, ReplicaSet)]


def new_replica_set(state: State, deployment: Deployment) -> ReplicaSet | None:
    """The oldest one that has the Deployment's template, as in FindNewReplicaSet."""
    sets, wanted = replica_sets(state, deployment), deployment.spec.template
    return next((each for each in sets if same_template(each.spec.template, wanted)), None)


def _replica_set(state: State, replica_set: Replicator) -> None:
    family, status = state.family(replica_set.uid), replica_set.status
    status.replicas, status.ready_replicas = len(family.active), len(family.ready)
    status.available_replicas = family.available(state.now, replica_set.spec.min_ready_seconds)


def _deployment(state: State, deployment: Deployment) -> None:
    sets = [(each.spec, state.family(each.uid)) for each in replica_sets(state, deployment)]
    new, status = new_replica_set(state, deployment), deployment.status
    status.replicas = sum(len(family.active) for _, family in sets)
    status.ready_replicas = sum(len(family.ready) for _, family in sets)
    status.updated_replicas = len(state.family(new.uid).active) if new else 0
    status.available_replicas = sum(
        family.available(state.now, spec.min_ready_seconds) for spec, family in sets
    )
    wanted = sum(spec.replicas for spec, _ in sets)
    status.unavailable_replicas = max(0, wanted - status.available_replicas)
    # SetDeploymentCondition moves a condition to the end, and a sync sets Progressing last.
    status.conditions = tuple(
        sorted(
            status.conditions,
            key=lambda each: (each.last_update_time or state.start, each.type == "Progressing"),
        )
    )


def _stateful_set(state: State, stateful_set: StatefulSet) -> None:
    """As in computeReplicaStatus, a terminating pod is a replica, and ready while it says so."""
    pods, status = state.headcount(stateful_set).counts(state.now), stateful_set.status
    status.replicas = pods.total()
    status.ready_replicas = _count(pods, lambda pod: pod.ready)
    status.available_replicas = _count(pods, lambda pod: pod.available)
    staying = {pod: count for pod, count in pods.items() if not pod.terminating}
    status.current_replicas = _count(staying, lambda pod: pod.revision == status.current_revision)
    status.updated_replicas = _count(staying, lambda pod: pod.revision == status.update_revision)


def _daemon_set(state: State, daemon_set: DaemonSet) -> None:
    """As in updateDaemonSetStatus, each node counts once, by its oldest pod.

    Readers have no scheduling rules: pods beyond the desired number count as misscheduled,
    first those whose node is gone or has a taint against them, then terminating and outdated ones.
    """
    everywhere, status = state.headcount(daemon_set).counts(state.now), daemon_set.status
    history = [e for e in dependents(state, daemon_set) if isinstance(e, ControllerRevision)]
    updated = updated_hashes(history)

    def outdated(pod: Standing) -> bool:
        return bool(updated) and pod.revision not in updated

    desired = status.desired_number_scheduled = status.desired_number_scheduled or 0
    pods: Counter[Standing] = Counter()
    for pod in sorted(
        everywhere, key=lambda p: (p.repelled, p.terminating, outdated(p), p.ready, p.available)
    ):
        pods[pod] = min(everywhere[pod], desired - pods.total())
    status.current_number_scheduled = pods.total()
    status.number_misscheduled = everywhere.total() - pods.total()
    status.number_ready = _count(pods, lambda pod: pod.ready)
    status.number_available = _count(pods, lambda pod: pod.available)
    status.number_unavailable = desired - status.number_available
    status.updated_number_scheduled = pods.total() - _count(pods, outdated)


def _job(state: State, job: Job) -> None:
    family, status = state.family(job.uid), job.status
    status.active, status.ready = len(family.active), len(family.ready)
    pods = state.headcount(job).counts(state.now)
    status.terminating = _count(pods, lambda pod: pod.terminating and not pod.finished)


def _count(pods: Mapping[Standing, int], where: Callable[[Standing], bool]) -> int:
    return sum(count for pod, count in pods.items() if where(pod))


def _cron_job(state: State, cron_job: CronJob) -> None:
    cron_job.status.active = tuple(
        {
            "apiVersion": job.versions[0],
            "kind": job.kind,
            "name": job.name,
            "namespace": job.namespace,
            "uid": job.uid,
        }
        for job in state.family(cron_job.uid).objects.values()
        if isinstance(job, Job) and job.outcome is None
    )


def _quota(state: State, quota: ResourceQuota) -> None:
    quota.status = quota_status(state, quota)


def _node(state: State, node: Node) -> None:
    """A kubelet reports on each pressure, and the log holds only those that ever arose."""
    ready = find_condition(node.status.conditions, "Ready")
    if ready is None:
        return
    unreported = (
        replace(ready, type=kind)
        if ready.status == "Unknown"
        else Condition(kind, "False", reason, message, ready.last_transition_time)
        for kind, (reason, message) in _NO_PRESSURE.items()
        if not find_condition(node.status.conditions, kind)
    )
    node.status.conditions = (*unreported, *node.status.conditions)


def _namespace(state: State, namespace: Namespace) -> None:
    namespace.status = namespace.status or {"phase": "Active"}


def _service(state: State, service: Service) -> None:
    service.status = service.status or {"loadBalancer": {}}


FILL_STATUS: dict[str, Callable[[State, Any], None]] = {
    "CronJob": _cron_job,
    "DaemonSet": _daemon_set,
    "Deployment": _deployment,
    "Job": _job,
    "Namespace": _namespace,
    "Node": _node,
    "ReplicaSet": _replica_set,
    "ReplicationController": _replica_set,
    "ResourceQuota": _quota,
    "Service": _service,
    "StatefulSet": _stateful_set,
}
"""By kind. Each assigns to the status of a detached copy."""
