"""The quick way through many pods: equal specs are decoded, checked and redacted once.

A dump's replicas differ only in their node and in the random name of their token volume.
"""

import re
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from k8sim.manifests.decoding import decoder
from k8sim.manifests.loose_parts import check_loose_parts
from k8sim.manifests.quantities import check_quantities
from k8sim.manifests.text import check_depth
from k8sim_events.objects.meta import Model, ObjectMeta
from k8sim_events.objects.pod import Pod, PodSpec, PodStatus
from k8sim_events.objects.redaction import redact_metadata, redact_pod_spec, redact_pod_status

_TOKEN_VOLUME = re.compile(rb'"kube-api-access-[a-z0-9]{5}"')


class _Outline(Model):
    metadata: ObjectMeta
    spec: dict[str, msgspec.Raw]
    status: PodStatus = msgspec.field(default_factory=PodStatus)
    api_version: Literal["", "v1"] = ""
    kind: Literal["", "Pod"] = ""


_encode = msgspec.json.Encoder().encode
_decode_outline, _decode_spec, _decode_name = map(decoder, (_Outline, PodSpec, str))


def with_plain_token_name(body: Any) -> bytes:
    return _TOKEN_VOLUME.sub(b'"kube-api-access"', body)


class PodDecoder:
    def __init__(self) -> None:
        self._specs: dict[bytes, PodSpec] = {}

    def decode(self, body: Any, source: str, in_pod_list: bool) -> Pod | None:
        """None for anything but a flawless pod: the general way says what is wrong."""
        try:
            outline = _decode_outline(body)
            if not (in_pod_list or (outline.kind and outline.api_version)):
                return None
            placed = outline.spec.pop("nodeName", None)
            node = _decode_name(placed) if placed else ""
            key = with_plain_token_name(_encode(outline.spec))
            known = self._specs.get(key)
            spec = known or _decode_spec(key)
        except msgspec.ValidationError:
            return None
        pod = Pod(api_version="v1", metadata=outline.metadata, spec=spec, status=outline.status)
        if known is None:
            check_depth(key, source)
            check_quantities(pod, source)
            check_loose_parts(pod, body, source)
            redact_pod_spec(spec)
            self._specs[key] = spec
        if node:
            pod.spec = replace(spec, node_name=node)
        redact_metadata(pod.metadata)
        redact_pod_status(pod.status)
        return pod
