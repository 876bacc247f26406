"""The columns of `get`, after NAME, for each kind. A kind with no entry shows its AGE."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any, TypeAlias

from k8sim_events.objects.batch import CronJob, Job
from k8sim_events.objects.devices import ResourceClaim, ResourceSlice
from k8sim_events.objects.grouping import Service
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.node import Node
from k8sim_events.objects.pod import PodSpec
from k8sim_events.objects.policy import PodDisruptionBudget, ResourceQuota
from k8sim_events.objects.quantity import ResourceList, canonical
from k8sim_events.objects.storage import PersistentVolume, PersistentVolumeClaim, StorageClass
from k8sim_events.objects.workloads import (
    ControllerRevision,
    DaemonSet,
    Deployment,
    Replicator,
)
from k8sim_events.views.autoscaler_columns import autoscaler_columns
from k8sim_events.views.csi_columns import csi_driver_columns, csi_node_columns
from k8sim_events.views.pod_columns import pod_columns, wide_pod_columns
from k8sim_events.views.query import qualified_name
from k8sim_events.views.text import NONE, Row, age, listed, pairs

_Columns: TypeAlias = Callable[[Any, datetime], Row]

_ACCESS_MODES = {
    "ReadWriteOnce": "RWO",
    "ReadOnlyMany": "ROX",
    "ReadWriteMany": "RWX",
    "ReadWriteOncePod": "RWOP",
}
_JOB_ENDINGS = ("Complete", "Failed", "Suspended", "FailureTarget", "SuccessCriteriaMet")


def columns(obj: Manifest, now: datetime, *, wide: bool) -> Row:
    row = _COLUMNS.get(obj.kind, _age)(obj, now)
    return row | _WIDE_COLUMNS[obj.kind](obj) if wide and obj.kind in _WIDE_COLUMNS else row


def _age(obj: Manifest, now: datetime) -> Row:
    return {"AGE": age(obj.metadata.creation_timestamp, now)}


def _created(obj: Manifest, now: datetime) -> Row:
    return {"CREATED AT": f"{obj.metadata.creation_timestamp:%FT%TZ}"}


def _aged(before_age: Callable[[Any], Row]) -> _Columns:
    """Columns that end with AGE, as most do."""
    return lambda obj, now: before_age(obj) | _age(obj, now)


def node_roles(node: Node) -> str:
    prefix = "node-role.kubernetes.io/"
    roles = {key.removeprefix(prefix) for key in node.labels if key.startswith(prefix)}
    return listed(sorted({*roles, node.labels.get("kubernetes.io/role", "")} - {""}))


def _node(node: Node, now: datetime) -> Row:
    status = {"True": "Ready", "": "Unknown"}.get(node.readiness, "NotReady")
    return {
        "STATUS": status + ",SchedulingDisabled" * node.spec.unschedulable,
        "ROLES": node_roles(node),
        **_age(node, now),
        "VERSION": (node.status.node_info or {}).get("kubeletVersion", ""),
    }


def _wide_node(node: Node) -> Row:
    info = node.status.node_info or {}
    addresses = {
        each.get("type"): each.get("address") for each in (node.status.addresses or [])[::-1]
    }
    return {
        "INTERNAL-IP": addresses.get("InternalIP", NONE),
        "EXTERNAL-IP": addresses.get("ExternalIP", NONE),
        "OS-IMAGE": info.get("osImage") or "<unknown>",
        "KERNEL-VERSION": info.get("kernelVersion") or "<unknown>",
        "CONTAINER-RUNTIME": info.get("containerRuntimeVersion") or "<unknown>",
    }


def _ready(workload: Any) -> Row:
    return {"READY": f"{workload.status.ready_replicas}/{workload.spec.replicas}"}


def _deployment(deployment: Deployment) -> Row:
    return _ready(deployment) | {
        "UP-TO-DATE": deployment.status.updated_replicas,
        "AVAILABLE": deployment.status.available_replicas,
    }


def _replica_set(replica_set: Replicator) -> Row:
    return {
        "DESIRED": replica_set.spec.replicas,
        "CURRENT": replica_set.status.replicas,
        "READY": replica_set.status.ready_replicas,
    }


def _daemon_set(daemon_set: DaemonSet) -> Row:
    status = daemon_set.status
    return {
        "DESIRED": status.desired_number_scheduled,
        "CURRENT": status.current_number_scheduled,
        "READY": status.number_ready,
        "UP-TO-DATE": status.updated_number_scheduled,
        "AVAILABLE": status.number_available,
        "NODE SELECTOR": listed(pairs(daemon_set.spec.template.spec.node_selector)),
    }


def _job(job: Job, now: datetime) -> Row:
    spec, status = job.spec, job.status
    holding = {each.type for each in status.conditions if each.status == "True"}
    wanted: object = spec.completions
    if wanted is None:
        wanted = f"1 of {spec.parallelism}" if (spec.parallelism or 0) > 1 else 1
    began = status.start_time
    return {
        "STATUS": next((each for each in _JOB_ENDINGS if each in holding), "Running"),
        "COMPLETIONS": f"{status.succeeded}/{wanted}",
        "DURATION": age(began, status.completion_time or now) if began else "",
        **_age(job, now),
    }


def _cron_job(cron_job: CronJob, now: datetime) -> Row:
    latest = cron_job.status.last_schedule_time
    return {
        "SCHEDULE": cron_job.spec.schedule,
        "TIMEZONE": cron_job.spec.time_zone or NONE,
        "SUSPEND": cron_job.spec.suspend,
        "ACTIVE": len(cron_job.status.active),
        "LAST SCHEDULE": age(latest, now) if latest else NONE,
        **_age(cron_job, now),
    }


def _containers(spec: PodSpec) -> Row:
    return {
        "CONTAINERS": ",".join(each.name for each in spec.containers),
        "IMAGES": ",".join(each.image for each in spec.containers),
    }


def _template(spec: Any) -> Row:
    return _containers(spec.template.spec) | {"SELECTOR": str(spec.selector or "") or NONE}


def _revision(revision: ControllerRevision) -> Row:
    owner = revision.controller
    return {
        "CONTROLLER": qualified_name(owner.kind, owner.name) if owner else NONE,
        "REVISION": revision.revision,
    }


def _service(service: Service) -> Row:
    spec = service.spec
    ingress = service.status.get("loadBalancer", {}).get("ingress") or []
    outside = [each.get("ip") or each.get("hostname") for each in ingress] + [*spec.external_ips]
    if spec.type == "ExternalName":
        outside = [spec.external_name]
    return {
        "TYPE": spec.type or "ClusterIP",
        "CLUSTER-IP": spec.cluster_ip or NONE,
        "EXTERNAL-IP": listed(outside or ["<pending>"] * (spec.type == "LoadBalancer")),
        "PORT(S)": listed(
            f"{port.port}{f':{port.node_port}' if port.node_port else ''}/{port.protocol or 'TCP'}"
            for port in spec.ports
        ),
    }


def _budget(budget: PodDisruptionBudget) -> Row:
    spec = budget.spec
    return {
        "MIN AVAILABLE": "N/A" if spec.min_available is None else spec.min_available,
        "MAX UNAVAILABLE": "N/A" if spec.max_unavailable is None else spec.max_unavailable,
        "ALLOWED DISRUPTIONS": budget.status.disruptions_allowed,
    }


def _quota(quota: ResourceQuota) -> Row:
    shares = [
        f"{name}: {canonical(quota.status.used.get(name, 0))}/{canonical(hard)}"
        for name, hard in sorted(quota.status.hard.items())
    ]
    return {
        "REQUEST": ", ".join(each for each in shares if not each.startswith("limits.")),
        "LIMIT": ", ".join(each for each in shares if each.startswith("limits.")),
    }


def _storage(capacity: ResourceList, modes: Iterable[str]) -> Row:
    return {
        "CAPACITY": canonical(capacity["storage"]) if "storage" in capacity else "",
        "ACCESS MODES": ",".join(short for mode, short in _ACCESS_MODES.items() if mode in modes),
    }


def _phase(obj: PersistentVolume | PersistentVolumeClaim, at_first: str) -> str:
    return "Terminating" if obj.metadata.deletion_timestamp else obj.status.phase or at_first


def _volume(volume: PersistentVolume) -> Row:
    spec, claim = volume.spec, volume.spec.claim_ref
    return _storage(spec.capacity, spec.access_modes) | {
        "RECLAIM POLICY": spec.persistent_volume_reclaim_policy or "Retain",
        "STATUS": _phase(volume, "Bound" if claim else "Available"),
        "CLAIM": f"{claim.namespace}/{claim.name}" if claim else "",
        "STORAGECLASS": spec.storage_class_name,
        "VOLUMEATTRIBUTESCLASS": "<unset>",
        "REASON": "",
    }


def _claim(claim: PersistentVolumeClaim) -> Row:
    return {
        "STATUS": _phase(claim, "Pending"),
        "VOLUME": claim.spec.volume_name,
        **_storage(claim.status.capacity, claim.status.access_modes),
        "STORAGECLASS": claim.spec.storage_class_name or "",
        "VOLUMEATTRIBUTESCLASS": claim.spec.volume_attributes_class_name or "<unset>",
    }


def _storage_class(storage: StorageClass) -> Row:
    default = storage.annotations.get("storageclass.kubernetes.io/is-default-class") == "true"
    return ({"NAME": f"{storage.name} (default)"} if default else {}) | {
        "PROVISIONER": storage.provisioner,
        "RECLAIMPOLICY": storage.reclaim_policy or "Delete",
        "VOLUMEBINDINGMODE": storage.volume_binding_mode or "Immediate",
        "ALLOWVOLUMEEXPANSION": str(storage.allow_volume_expansion).lower(),
    }


def _resource_claim(claim: ResourceClaim) -> Row:
    states = {
        "deleted": claim.metadata.deletion_timestamp,
        "allocated": claim.status.allocation,
        "reserved": claim.status.reserved_for,
    }
    return {"STATE": ",".join(name for name, holds in states.items() if holds) or "pending"}


def _resource_slice(published: ResourceSlice) -> Row:
    spec = published.spec
    return {"NODE": spec.node_name, "DRIVER": spec.driver, "POOL": spec.pool.name}


def _volume_mode(obj: PersistentVolume | PersistentVolumeClaim) -> Row:
    return {"VOLUMEMODE": obj.spec.volume_mode or "Filesystem"}


_COLUMNS: dict[str, _Columns] = {
    "CSIDriver": _aged(csi_driver_columns),
    "CSINode": _aged(csi_node_columns),
    "CSIStorageCapacity": _created,
    "ControllerRevision": _aged(_revision),
    "CronJob": _cron_job,
    "DaemonSet": _aged(_daemon_set),
    "Deployment": _aged(_deployment),
    "HorizontalPodAutoscaler": _aged(autoscaler_columns),
    "Job": _job,
    "LimitRange": _created,
    "Namespace": _aged(lambda namespace: {"STATUS": namespace.status.get("phase", "")}),
    "Node": _node,
    "PersistentVolume": _aged(_volume),
    "PersistentVolumeClaim": _aged(_claim),
    "Pod": pod_columns,
    "PodDisruptionBudget": _aged(_budget),
    "PriorityClass": lambda obj, now: {
        "VALUE": obj.value,
        "GLOBAL-DEFAULT": str(obj.global_default).lower(),
        **_age(obj, now),
        "PREEMPTIONPOLICY": obj.preemption_policy or "PreemptLowerPriority",
    },
    "ReplicaSet": _aged(_replica_set),
    "ReplicationController": _aged(_replica_set),
    "ResourceClaim": _aged(_resource_claim),
    "ResourceQuota": _aged(_quota),
    "ResourceSlice": _aged(_resource_slice),
    "RuntimeClass": _aged(lambda runtime: {"HANDLER": runtime.handler}),
    "Service": _aged(_service),
    "StatefulSet": _aged(_ready),
    "StorageClass": _aged(_storage_class),
}

_WIDE_COLUMNS: dict[str, Callable[[Any], Row]] = {
    "CronJob": lambda obj: _template(obj.spec.job_template.spec),
    "DaemonSet": lambda obj: _template(obj.spec),
    "Deployment": lambda obj: _template(obj.spec),
    "Job": lambda obj: _template(obj.spec),
    "Node": _wide_node,
    "PersistentVolume": _volume_mode,
    "PersistentVolumeClaim": _volume_mode,
    "Pod": wide_pod_columns,
    "ReplicaSet": lambda obj: _template(obj.spec),
    "ReplicationController": lambda obj: _template(obj.spec),
    "Service": lambda obj: {"SELECTOR": listed(pairs(obj.spec.selector))},
    "StatefulSet": lambda obj: _containers(obj.spec.template.spec),
}
