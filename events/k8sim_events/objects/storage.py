"""Volumes and claims, as far as they decide where a pod runs."""

from typing import Literal

from msgspec import field

from k8sim_events.objects.container import Resources
from k8sim_events.objects.meta import Carried, KubeObject, Model, Status
from k8sim_events.objects.placement import NodeSelector
from k8sim_events.objects.quantity import ResourceList
from k8sim_events.objects.selectors import LabelSelector


class ClaimSpec(Model):
    access_modes: tuple[str, ...] = ()
    resources: Resources = field(default_factory=Resources)
    selector: LabelSelector | None = None
    storage_class_name: str | None = None
    volume_name: str = ""
    volume_mode: str = ""
    data_source: Carried = None
    data_source_ref: Carried = None
    volume_attributes_class_name: str | None = None


class VolumeStatus(Status):
    phase: str = ""
    access_modes: tuple[str, ...] = ()
    capacity: ResourceList = {}


class PersistentVolumeClaim(KubeObject):
    plural = "persistentvolumeclaims"
    short_names = ("pvc",)

    spec: ClaimSpec = field(default_factory=ClaimSpec)
    status: VolumeStatus = field(default_factory=VolumeStatus)


class ClaimReference(Status):
    name: str = ""
    namespace: str = ""
    uid: str = ""


class VolumeNodeAffinity(Model):
    required: NodeSelector | None = None


class CsiSource(Status):
    driver: str = ""


class HostSource(Status):
    path: str = ""


class NfsSource(HostSource):
    server: str = ""


class VolumeSpec(Model, forbid_unknown_fields=False):
    """Sources other than those named are dropped: their options may hold credentials."""

    access_modes: tuple[str, ...] = ()
    capacity: ResourceList = {}
    claim_ref: ClaimReference | None = None
    node_affinity: VolumeNodeAffinity | None = None
    persistent_volume_reclaim_policy: str = ""
    storage_class_name: str = ""
    volume_mode: str = ""
    csi: CsiSource | None = None
    host_path: HostSource | None = None
    local: HostSource | None = None
    nfs: NfsSource | None = None


class PersistentVolume(KubeObject):
    plural = "persistentvolumes"
    short_names = ("pv",)
    namespaced = False

    spec: VolumeSpec = field(default_factory=VolumeSpec)
    status: VolumeStatus = field(default_factory=VolumeStatus)


class TopologyRequirement(Model):
    key: str
    values: tuple[str, ...] = ()


class TopologyTerm(Model):
    match_label_expressions: tuple[TopologyRequirement, ...] = ()


class StorageClass(KubeObject):
    versions = ("storage.k8s.io/v1",)
    plural = "storageclasses"
    short_names = ("sc",)
    namespaced = False

    provisioner: str
    volume_binding_mode: Literal["", "Immediate", "WaitForFirstConsumer"] = ""
    allowed_topologies: tuple[TopologyTerm, ...] = ()
    reclaim_policy: str = ""
    allow_volume_expansion: bool = False
    mount_options: tuple[str, ...] = ()
    parameters: dict[str, str] = {}
