"""Every kind that is simulated."""

from typing import TypeAlias, get_args

from k8sim_events.objects.autoscaling import HorizontalPodAutoscaler
from k8sim_events.objects.batch import CronJob, Job
from k8sim_events.objects.csi import CSIDriver, CSINode, CSIStorageCapacity
from k8sim_events.objects.devices import (
    DeviceClass,
    ResourceClaim,
    ResourceClaimTemplate,
    ResourceSlice,
)
from k8sim_events.objects.grouping import Namespace, Service
from k8sim_events.objects.meta import KubeObject
from k8sim_events.objects.node import Node
from k8sim_events.objects.pod import Pod
from k8sim_events.objects.pod_group import PodGroup
from k8sim_events.objects.policy import (
    LimitRange,
    PodDisruptionBudget,
    PriorityClass,
    ResourceQuota,
    RuntimeClass,
)
from k8sim_events.objects.storage import PersistentVolume, PersistentVolumeClaim, StorageClass
from k8sim_events.objects.workloads import (
    ControllerRevision,
    DaemonSet,
    Deployment,
    ReplicaSet,
    ReplicationController,
    StatefulSet,
)

Manifest: TypeAlias = (
    Namespace
    | PriorityClass
    | RuntimeClass
    | StorageClass
    | Node
    | CSIDriver
    | CSINode
    | CSIStorageCapacity
    | LimitRange
    | ResourceQuota
    | PersistentVolume
    | PersistentVolumeClaim
    | DeviceClass
    | ResourceSlice
    | ResourceClaimTemplate
    | ResourceClaim
    | Service
    | PodDisruptionBudget
    | PodGroup
    | CronJob
    | Deployment
    | StatefulSet
    | DaemonSet
    | ControllerRevision
    | ReplicaSet
    | ReplicationController
    | Job
    | HorizontalPodAutoscaler
    | Pod
)

KINDS: dict[str, type[Manifest]] = {kind.__name__: kind for kind in get_args(Manifest)}
"""By name. What an object depends on or is owned by comes before it."""


def _spellings(kind: type[KubeObject]) -> list[str]:
    names = [kind.__name__.lower(), kind.plural, *kind.short_names]
    group, _, version = kind.versions[0].rpartition("/")
    suffixes = ["", f".{group}", f".{version}.{group}"] if group else [""]
    return [name + suffix for name in names for suffix in suffixes]


_BY_SPELLING = {spelling: kind for kind in KINDS.values() for spelling in _spellings(kind)}


def find_kind(spelling: str) -> type[Manifest] | None:
    """The kind that kubectl would take `po`, `Pods` or `deployment.apps` for."""
    return _BY_SPELLING.get(spelling.lower())
