"""A pod's volumes as CSI drivers count them, with the in-tree kinds that drivers now serve."""

from collections.abc import Iterator
from typing import NamedTuple

from k8sim.controllers.volumes import provisioning
from k8sim_events.objects.csi import CSIDriver, needs_attaching
from k8sim_events.objects.node import ATTACH_LIMITS, LIKE, Node
from k8sim_events.objects.pod import PodSpec
from k8sim_events.objects.storage import PersistentVolume, PersistentVolumeClaim, claims_of
from k8sim_events.state import LivePod, State


class Disk(NamedTuple):
    driver: str
    handle: str


class _InTree(NamedTuple):
    provisioner: str
    driver: str
    id_field: str


_IN_TREE = {
    "awsElasticBlockStore": _InTree("kubernetes.io/aws-ebs", "ebs.csi.aws.com", "volumeID"),
    "azureDisk": _InTree("kubernetes.io/azure-disk", "disk.csi.azure.com", "diskURI"),
    "cinder": _InTree("kubernetes.io/cinder", "cinder.csi.openstack.org", "volumeID"),
    "gcePersistentDisk": _InTree("kubernetes.io/gce-pd", "pd.csi.storage.gke.io", "pdName"),
    "portworxVolume": _InTree("kubernetes.io/portworx-volume", "pxd.portworx.com", "volumeID"),
}
_SUCCESSORS = {each.provisioner: each.driver for each in _IN_TREE.values()}
_MANAGED = ("volumes.kubernetes.io/controller-managed-attach-detach", ATTACH_LIMITS, LIKE)
"""A real kubelet sets the first on its node. The others mark nodes that stand for such."""


def disks_of(pod: LivePod, state: State) -> frozenset[Disk]:
    """Mirrors filterAttachableVolumes. A claim that does not exist counts for nothing."""
    claims = state.in_namespace(PersistentVolumeClaim, pod.namespace)
    claimed = (_claimed(claims[n], state) for n in claims_of(pod.name, pod.spec) if n in claims)
    return frozenset([*filter(None, claimed), *inline_disks(pod.spec)])


def inline_disks(spec: PodSpec) -> Iterator[Disk]:
    for volume in spec.volumes:
        for key, source in volume.items():
            if key in _IN_TREE and isinstance(source, dict):
                yield _migrated(key, str(source.get(_IN_TREE[key].id_field)))


def attached_disk(volume: PersistentVolume, node: Node, state: State) -> Disk | None:
    """What a VolumeAttachment would count as, if a controller would make one."""
    managed = any(key in node.annotations for key in _MANAGED)
    drivers = state.in_namespace(CSIDriver, "")
    return _csi_disk(volume) if managed and needs_attaching(volume, drivers) else None


def _csi_disk(volume: PersistentVolume) -> Disk | None:
    """None unless it names its driver. One that was provisioned in the run has no handle."""
    if not (source := volume.spec.csi):
        return None
    if source.driver == provisioning.ASSUMED_CLASS.provisioner and not volume.exclusive:
        return None
    return Disk(_SUCCESSORS.get(source.driver, source.driver), source.volume_handle or volume.ref)


def _claimed(claim: PersistentVolumeClaim, state: State) -> Disk | None:
    volume = state.get(PersistentVolume, "", claim.spec.volume_name)
    # A driver of local disks is given a directory here, which is its volume all the same.
    if volume and not (volume.spec.host_path and volume.name == f"pvc-{claim.uid}"):
        return _csi_disk(volume) or _in_tree_disk(volume)
    if storage_class := provisioning.class_of(claim, state):
        driver = storage_class.provisioner
        return Disk(_SUCCESSORS.get(driver, driver), claim.ref)
    return None


def _in_tree_disk(volume: PersistentVolume) -> Disk | None:
    spec = volume.spec
    sources = (
        spec.aws_elastic_block_store,
        spec.azure_disk,
        spec.cinder,
        spec.gce_persistent_disk,
        spec.portworx_volume,
    )
    for key, source in zip(_IN_TREE, sources, strict=True):
        if source:
            return _migrated(key, source.volume_id or source.pd_name or source.disk_uri)
    return None


def _migrated(key: str, name: str) -> Disk:
    """An EBS volume may be written `aws://zone/vol-1`, which its driver calls `vol-1`."""
    handle = name.rpartition("/")[2] if name.startswith("aws://") else name
    return Disk(_IN_TREE[key].driver, handle)
