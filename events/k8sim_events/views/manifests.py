"""Objects of the state as the API server would return them."""

from typing import Any, TypeAlias, TypeVar, overload

import msgspec

from k8sim_events.objects.container import Probe
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.meta import KubeObject
from k8sim_events.objects.pod import Pod, PodSpec
from k8sim_events.state import LivePod, Record, State
from k8sim_events.views.pod_manifest import pod_manifest
from k8sim_events.views.statuses import FILL_STATUS

Json: TypeAlias = dict[str, Any]
T = TypeVar("T", bound=KubeObject)

_encode = msgspec.json.Encoder(order="sorted").encode


def _counts_omitted_by(struct: type[msgspec.Struct]) -> Json:
    """The default numbers that `struct` leaves out and the API server spells out."""
    fields = msgspec.structs.fields(struct)
    return {f.encode_name: f.default for f in fields if type(f.default) is int and f.default}


_POD_DEFAULTS = _counts_omitted_by(PodSpec)
_PROBE_DEFAULTS = _counts_omitted_by(Probe)


@overload
def manifest_of(state: State, record: LivePod) -> Pod: ...
@overload
def manifest_of(state: State, record: T) -> T: ...
def manifest_of(state: State, record: Any) -> Any:
    """A copy of `record`, with its status worked out for `state.now`.

    Its metadata, spec and status can be assigned to. Deeper parts are shared with the state.
    """
    if isinstance(record, LivePod):
        return pod_manifest(state, record)
    manifest: Manifest = record.detached()
    manifest.api_version = manifest.api_version or manifest.versions[0]
    if fill := FILL_STATUS.get(manifest.kind):
        fill(state, manifest)
    return manifest


def as_json(state: State, record: Record) -> Json:
    """What `kubectl get -o json` prints for `record`. Nothing in it is shared."""
    encoded = _encode(manifest_of(state, record))
    tree: Json = msgspec.json.decode(encoded)
    if b":null" in encoded:
        tree = _without_nulls(tree)
    if spec := _pod_spec(tree):
        spec |= _POD_DEFAULTS | spec
        for container in (*spec.get("containers", ()), *spec.get("initContainers", ())):
            for name in ("livenessProbe", "readinessProbe", "startupProbe"):
                if name in container:
                    container[name] = _PROBE_DEFAULTS | container[name]
    return tree


def as_list(items: list[Json]) -> Json:
    return {"apiVersion": "v1", "items": items, "kind": "List", "metadata": {"resourceVersion": ""}}


def _pod_spec(tree: Json) -> Json | None:
    spec: Json = tree.get("spec", {})
    if tree["kind"] == "Pod":
        return spec
    spec = spec.get("jobTemplate", tree).get("spec", {})
    return spec["template"].get("spec") if "template" in spec else None


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(each) for key, each in value.items() if each is not None}
    return [_without_nulls(each) for each in value] if isinstance(value, list) else value
