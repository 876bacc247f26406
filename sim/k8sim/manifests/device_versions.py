"""What sets a device manifest apart from 1.34's: an older version, or an alpha feature."""

from collections.abc import Iterator
from typing import Any

import msgspec

from k8sim_events.objects.devices import (
    DeviceClass,
    ResourceClaim,
    ResourceClaimTemplate,
    ResourceSlice,
    device_claim_of,
)
from k8sim_events.objects.kinds import Manifest

KINDS = ("DeviceClass", "ResourceClaim", "ResourceClaimTemplate", "ResourceSlice")
FIRST_BETA = "resource.k8s.io/v1beta1"
VERSIONS = (FIRST_BETA, "resource.k8s.io/v1beta2")

_ALPHA = {
    "DRAConsumableCapacity": ("allow_multiple_allocations", "distinct_attribute"),
    "DRADeviceBindingConditions": ("binding_conditions", "binds_to_node"),
    "DRADeviceTaints": ("taints", "tolerations"),
    "DRAExtendedResource": ("extended_resource_name",),
    "DRAPartitionableDevices": (
        "consumes_counters",
        "per_device_node_selection",
        "shared_counters",
    ),
}


_WITH_ALPHA_FIELDS = (DeviceClass, ResourceSlice, ResourceClaim, ResourceClaimTemplate)


def alpha_notices(manifest: Manifest) -> Iterator[str]:
    parts: list[msgspec.Struct] = []
    if not isinstance(manifest, _WITH_ALPHA_FIELDS):
        return
    match manifest:
        case DeviceClass():
            parts = [manifest.spec]
        case ResourceSlice():
            parts = [manifest.spec, *manifest.spec.devices]
        case ResourceClaim() | ResourceClaimTemplate():
            claim = device_claim_of(manifest)
            parts = [*claim.constraints, *(ask for _, ask in claim.asks())]
            if any(ask.capacity for _, ask in claim.asks()):
                yield _off("capacity", "DRAConsumableCapacity")
    for gate, names in _ALPHA.items() if parts else ():
        for name in names:
            if any(getattr(part, name, None) for part in parts):
                first, *rest = name.split("_")
                yield _off(first + "".join(map(str.title, rest)), gate)


def upgrade_first_beta(fields: dict[str, Any]) -> None:
    """It kept a device's details under `basic`, and had no `exactly`."""
    match fields.get("spec"):
        case {"devices": list(devices)}:
            for device in devices:
                if isinstance(device, dict) and isinstance(device.get("basic"), dict):
                    device |= device.pop("basic")
        case {"devices": {"requests": list(requests)}} | {
            "spec": {"devices": {"requests": list(requests)}}
        }:
            for request in requests:
                if isinstance(request, dict) and request.get("deviceClassName"):
                    details = [key for key in request if key not in ("name", "firstAvailable")]
                    request["exactly"] = {key: request.pop(key) for key in details}


def _off(field: str, gate: str) -> str:
    return f"{field} is ignored, as it is in Kubernetes 1.34 unless the alpha feature {gate} is on"
