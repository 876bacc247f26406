"""Which fields a dump's last-applied annotation states. Their values may be secrets, and go."""

from typing import Any

import msgspec

from k8sim.manifests import limits

ANNOTATION = "kubectl.kubernetes.io/last-applied-configuration"

_BY_NAME = (
    "containers initContainers ephemeralContainers env volumes imagePullSecrets schedulingGates "
    "resourceClaims"
)
MERGE_KEYS = {
    **dict.fromkeys(_BY_NAME.split(), ("name",)),
    "ports": ("containerPort", "port"),
    "volumeMounts": ("mountPath",),
    "volumeDevices": ("devicePath",),
    "hostAliases": ("ip",),
    "topologySpreadConstraints": ("topologyKey",),
    "ownerReferences": ("uid",),
    "conditions": ("type",),
}
"""The lists whose items are merged, with what tells them apart. Others are replaced whole."""


class _Metadata(msgspec.Struct):
    labels: dict[str, Any] | None = None
    annotations: dict[str, Any] | None = None


class _Object(msgspec.Struct):
    metadata: _Metadata
    spec: msgspec.Raw = msgspec.Raw(b"null")


_decode = msgspec.json.Decoder(_Object).decode


def applied_fields(body: Any) -> dict[str, Any] | None:
    """From an object's JSON. None if the annotation cannot be read."""
    try:
        applied = _decode((_decode(body).metadata.annotations or {})[ANNOTATION])
        spec = msgspec.json.decode(applied.spec)
    except (KeyError, TypeError, RecursionError, msgspec.DecodeError):
        return None
    fields = {"metadata": msgspec.structs.asdict(applied.metadata), "spec": spec}
    outline: dict[str, Any] = _outline(fields, "", limits.DEPTH)
    return outline


def _outline(value: Any, field: str, depth: int) -> Any:
    """Empty parts are left out, as they are from a typed manifest."""
    if depth and isinstance(value, dict):
        stated = (key for key, item in value.items() if item not in (None, {}, []))
        return {key: _outline(value[key], key, depth - 1) for key in stated}
    if depth and field in MERGE_KEYS and isinstance(value, list):
        return [
            _outline(item, "", depth - 1) | identity
            for item in value
            if isinstance(item, dict)
            and (identity := {key: item[key] for key in MERGE_KEYS[field] if key in item})
        ]
    return None
