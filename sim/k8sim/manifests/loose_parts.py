"""Finds misspellings in the few parts that decide results and whose types take any field."""

from collections.abc import Collection, Iterable
from typing import Any

import msgspec

from k8sim.manifests.conversion import convert
from k8sim.manifests.pod_forms import StrictPodSpec
from k8sim.manifests.quantities import pod_spec_of
from k8sim_events.errors import InputError
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.node import Node
from k8sim_events.objects.storage import PersistentVolume, VolumeSpec
from k8sim_events.wording import did_you_mean

_SOURCES = {
    *("awsElasticBlockStore", "azureDisk", "azureFile", "cephfs", "cinder", "csi", "fc"),
    *("flexVolume", "flocker", "gcePersistentDisk", "glusterfs", "hostPath", "iscsi", "nfs"),
    *("photonPersistentDisk", "portworxVolume", "quobyte", "rbd", "scaleIO", "storageos"),
    "vsphereVolume",
}
_POD_VOLUME = _SOURCES | {
    *("name", "configMap", "downwardAPI", "emptyDir", "ephemeral", "gitRepo", "image"),
    *("persistentVolumeClaim", "projected", "secret"),
}
_PERSISTENT_VOLUME = _SOURCES | {
    *VolumeSpec.__struct_encode_fields__,
    *("mountOptions", "volumeAttributesClassName"),
}
_NODE_STATUS = {
    *("addresses", "allocatable", "capacity", "conditions", "config", "daemonEndpoints"),
    *("features", "images", "nodeInfo", "phase", "runtimeHandlers", "volumesAttached"),
    "volumesInUse",
}


class _Keys(msgspec.Struct):
    spec: dict[str, msgspec.Raw] | None = None
    status: dict[str, msgspec.Raw] | None = None


_decode_keys = msgspec.json.Decoder(_Keys).decode


def check_loose_parts(manifest: Manifest, body: Any, source: str) -> None:
    """What a server wrote passes: it may be of a later version."""
    if manifest.metadata.uid:
        return
    if isinstance(manifest, Node):
        _check(_decode_keys(body).status or (), _NODE_STATUS, manifest, source, "status")
    elif isinstance(manifest, PersistentVolume):
        _check(_decode_keys(body).spec or (), _PERSISTENT_VOLUME, manifest, source, "spec")
    elif found := pod_spec_of(manifest):
        place = f"{source}: {manifest.kind} {manifest.name}"
        convert(msgspec.to_builtins(found[1]), StrictPodSpec, place, found[0])
        for index, volume in enumerate(found[1].volumes):
            path = f"{found[0]}.volumes[{index}]"
            _check(volume, _POD_VOLUME, manifest, source, path)
            if isinstance(claim := volume.get("persistentVolumeClaim"), dict):
                path += ".persistentVolumeClaim"
                _check(claim, ("claimName", "readOnly"), manifest, source, path)


def _check(
    keys: Iterable[str], known: Collection[str], manifest: Manifest, source: str, path: str
) -> None:
    for key in keys:
        if key not in known:
            raise InputError(
                f"{source}: {manifest.kind} {manifest.name}: {path}: "
                f"unknown field {key!r}{did_you_mean(key, sorted(known))}"
            )
