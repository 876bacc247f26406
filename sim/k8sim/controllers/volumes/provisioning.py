"""What a storage driver would make for a claim. No driver runs, so much goes by its name."""

import re
from collections.abc import Mapping, Sequence
from zlib import crc32

from k8sim.engine import Simulation
from k8sim_events.facts.volumes import ClaimBound, VolumeProvisioned
from k8sim_events.objects.csi import CSINode
from k8sim_events.objects.meta import ObjectMeta
from k8sim_events.objects.node import HOSTNAME, LEGACY_ZONE, ZONE, Node
from k8sim_events.objects.placement import NodeSelector, NodeSelectorTerm
from k8sim_events.objects.redaction import redact_text
from k8sim_events.objects.selectors import Requirement
from k8sim_events.objects.storage import (
    CsiSource,
    HostSource,
    PersistentVolume,
    PersistentVolumeClaim,
    StorageClass,
    VolumeNodeAffinity,
    VolumeSpec,
)
from k8sim_events.state import State

ASSUMED = "k8sim/assumed-storage"
"""The annotation of a claim that is given `ASSUMED_CLASS` for want of its own, and of a
CSIDriver that is taken to have room for want of its reports."""
ASSUMED_CLASS = StorageClass(provisioner="k8sim/disk", volume_binding_mode="WaitForFirstConsumer")

_ON_THE_NODE = re.compile(r"local|host-?path|lvm|zfs")
_ON_THE_NETWORK = re.compile(r"nfs|efs|file|smb|ceph|rbd|longhorn|gluster|portworx")
# A class's parameters are redacted on load, so these are known by their digests.
_IN_TWO_ZONES = {
    ("replication-type", redact_text("regional-pd")),
    ("type", redact_text("hyperdisk-balanced-high-availability")),
}
_IN_EVERY_ZONE = {
    (key, redact_text(sku))
    for key in ("skuname", "storageaccounttype")
    for sku in ("Premium_ZRS", "StandardSSD_ZRS")
}


def class_of(claim: PersistentVolumeClaim, state: State) -> StorageClass | None:
    found = state.get(StorageClass, "", claim.class_name or "")
    return found or (ASSUMED_CLASS if ASSUMED in claim.annotations else None)


def waits_for_consumer(storage_class: StorageClass | None) -> bool:
    return storage_class is not None and storage_class.volume_binding_mode == "WaitForFirstConsumer"


def can_provision(storage_class: StorageClass | None) -> bool:
    return storage_class is not None and storage_class.provisioner != "kubernetes.io/no-provisioner"


def allowed_nodes(storage_class: StorageClass) -> NodeSelector | None:
    """Its `allowedTopologies`; None for all nodes."""
    terms = tuple(
        NodeSelectorTerm(
            tuple(Requirement(rule.key, "In", rule.values) for rule in term.match_label_expressions)
        )
        for term in storage_class.allowed_topologies
    )
    return NodeSelector(terms) if terms else None


def choose_place(claim: PersistentVolumeClaim, places: Sequence[Node]) -> Node:
    """Like ChooseZonesForVolume, this gives a StatefulSet's claims the zones in turn."""
    stem, _, ordinal = claim.name.rpartition("-")
    if not (ordinal.isascii() and ordinal.isdecimal()):
        stem, ordinal = claim.name, "0"
    return places[(crc32(stem.rpartition("-")[2].encode()) + int(ordinal)) % len(places)]


def provision(
    sim: Simulation,
    claim: PersistentVolumeClaim,
    storage_class: StorageClass,
    node: Node | None,
    cause: int,
    topology: Sequence[str] = (),
) -> None:
    """Make a volume that `node` can reach, and bind the claim to it.

    `topology` has the labels that confine it, if the driver has made them known.
    """
    driver = storage_class.provisioner
    spec = VolumeSpec(
        claim.spec.access_modes,
        claim.spec.resources.requests,
        persistent_volume_reclaim_policy=storage_class.reclaim_policy or "Delete",
        storage_class_name=claim.class_name or "",
        volume_mode=claim.spec.volume_mode or "Filesystem",
    )
    labels = node.labels if node else {}
    keys = [
        r.key for term in storage_class.allowed_topologies for r in term.match_label_expressions
    ]
    topology = _registered_topology(driver, node, sim.state) or topology
    spare_zones: tuple[str, ...] = ()
    if _ON_THE_NODE.search(driver):
        spec.host_path, kind = HostSource(f"/volumes/{claim.name}"), "directories on any node"
        if waits_for_consumer(storage_class):
            keys, kind = [HOSTNAME], "directories that stay on one node"
    elif _ON_THE_NETWORK.search(driver) or "ReadWriteMany" in claim.spec.access_modes:
        spec.csi, kind = CsiSource(driver), "volumes that every zone can reach"
    elif _asks_for(storage_class, _IN_EVERY_ZONE):
        spec.csi, kind, keys, topology = CsiSource(driver), "zone-redundant disks", [], ()
    elif _asks_for(storage_class, _IN_TWO_ZONES):
        spec.csi, kind, keys, topology = CsiSource(driver), "disks in two zones", [ZONE], ()
        spare_zones = _second_zone(storage_class, labels.get(ZONE), sim.state)
    else:
        spec.csi, kind = CsiSource(driver), "disks that stay in one zone"
        keys = keys or [ZONE if ZONE in labels else LEGACY_ZONE]
    spec.node_affinity = _confined_to(labels, topology or keys, spare_zones)
    if storage_class is not ASSUMED_CLASS and not topology:
        sim.notice(f"The provisioner {driver} is taken to make {kind}, at once.", cause)
    meta = ObjectMeta(claim.spec.volume_name or f"pvc-{claim.uid}")
    volume = PersistentVolume(api_version="v1", metadata=meta, spec=spec)
    made = sim.emit(volume.ref, VolumeProvisioned(volume), cause)
    sim.emit(claim.ref, ClaimBound(volume.name), made)


def _registered_topology(driver: str, node: Node | None, state: State) -> list[str]:
    """The labels by which the node's CSINode says that the driver's volumes are confined."""
    drivers = node and state.get(CSINode, "", node.name)
    if not (node and drivers):
        return []
    keys = (
        key for each in drivers.spec.drivers if each.name == driver for key in each.topology_keys
    )
    return [key for key in keys if key in node.labels]


def _asks_for(storage_class: StorageClass, settings: set[tuple[str, str]]) -> bool:
    given = storage_class.parameters.items()
    return any((key.lower(), value) in settings for key, value in given)


def _second_zone(storage_class: StorageClass, first: str | None, state: State) -> tuple[str, ...]:
    allowed = allowed_nodes(storage_class)
    for node in state.nodes.values():
        zone = node.labels.get(ZONE)
        if zone and zone != first and (allowed is None or allowed.matches(node.name, node.labels)):
            return (zone,)
    return ()


def _confined_to(
    labels: Mapping[str, str], keys: Sequence[str], others: tuple[str, ...]
) -> VolumeNodeAffinity | None:
    held = (key for key in dict.fromkeys(keys) if key in labels)
    rules = tuple(Requirement(key, "In", (labels[key], *others)) for key in held)
    return VolumeNodeAffinity(NodeSelector((NodeSelectorTerm(rules),))) if rules else None
