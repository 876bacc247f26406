"""Volumes and claims, as far as they decide where a pod runs."""

from typing import Literal

from msgspec import ValidationError, convert, field

from k8sim_events.errors import InputError
from k8sim_events.objects.container import Resources
from k8sim_events.objects.meta import Carried, KubeObject, Model, ObjectMeta, Status
from k8sim_events.objects.placement import NodeSelector
from k8sim_events.objects.pod import PodSpec, Volume
from k8sim_events.objects.quantity import ResourceList
from k8sim_events.objects.selectors import LabelSelector

_LEGACY_CLASS = "volume.beta.kubernetes.io/storage-class"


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

    @property
    def class_name(self) -> str | None:
        """None if it takes the default class, and empty if it asks for none."""
        return self.annotations.get(_LEGACY_CLASS, self.spec.storage_class_name)


class ClaimTemplate(Model):
    """What a pod's `ephemeral` volume holds."""

    spec: ClaimSpec
    metadata: ObjectMeta = field(default_factory=ObjectMeta)


def ephemeral_template(volume: Volume, holder: str) -> ClaimTemplate:
    try:
        return convert(volume["ephemeral"].get("volumeClaimTemplate"), ClaimTemplate)
    except ValidationError as error:
        where = f"{holder}: the volumeClaimTemplate of the volume {volume.get('name')}"
        raise InputError(f"{where}: {error}") from None


def claims_of(pod_name: str, spec: PodSpec) -> dict[str, Volume]:
    """A pod's volumes that are claims, by the claim's name."""
    claims = {}
    for volume in spec.volumes:
        if "persistentVolumeClaim" not in volume and "ephemeral" not in volume:
            continue
        match volume:
            case {"persistentVolumeClaim": {"claimName": str(name)}}:
                claims[name] = volume
            case {"ephemeral": {"volumeClaimTemplate": _}}:
                claims[f"{pod_name}-{volume.get('name')}"] = volume
            case _ if volume.get("persistentVolumeClaim") or volume.get("ephemeral"):
                raise InputError(
                    f"pod {pod_name}: write the volume {volume.get('name')} as"
                    " `persistentVolumeClaim: {claimName: ...}` or"
                    " `ephemeral: {volumeClaimTemplate: ...}`"
                )
    return claims


class ClaimReference(Status):
    name: str = ""
    namespace: str = ""
    uid: str = ""


class VolumeNodeAffinity(Model):
    required: NodeSelector | None = None


class CsiSource(Status):
    driver: str = ""
    volume_handle: str = ""


class DiskSource(Status):
    """One of the in-tree sources that a CSI driver now serves. Each names its disk in its way."""

    volume_id: str = field(name="volumeID", default="")
    pd_name: str = ""
    disk_uri: str = field(name="diskURI", default="")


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
    aws_elastic_block_store: DiskSource | None = None
    azure_disk: DiskSource | None = None
    cinder: DiskSource | None = None
    gce_persistent_disk: DiskSource | None = None
    portworx_volume: DiskSource | None = None


class PersistentVolume(KubeObject):
    plural = "persistentvolumes"
    short_names = ("pv",)
    namespaced = False

    spec: VolumeSpec = field(default_factory=VolumeSpec)
    status: VolumeStatus = field(default_factory=VolumeStatus)

    @property
    def class_name(self) -> str:
        return self.annotations.get(_LEGACY_CLASS, self.spec.storage_class_name)

    @property
    def reach(self) -> NodeSelector | None:
        """The nodes that can use it; None for all."""
        return self.spec.node_affinity.required if self.spec.node_affinity else None

    @property
    def exclusive(self) -> bool:
        """Whether it is a disk that is attached to one node at a time."""
        spec = self.spec
        shared = {"ReadWriteMany", "ReadOnlyMany"}.intersection(spec.access_modes)
        return not (shared or spec.host_path or spec.local or spec.nfs)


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
