"""A pod spec that many pods share, with what follows from it worked out once."""

from hashlib import blake2b

import msgspec

from k8sim_events.objects.pod import PodSpec
from k8sim_events.objects.requests import pod_requests

_encode = msgspec.json.Encoder(order="deterministic").encode


def digest(value: object) -> str:
    """A short name for a value's content, the same in every process."""
    return _digest(_encode(value))


def _digest(body: bytes) -> str:
    return blake2b(body, digest_size=10).hexdigest()


class Shape:
    """An admitted pod spec without its `nodeName`. The log stores it once, under `id`."""

    __slots__ = ("__weakref__", "body", "id", "priority", "requests", "spec")

    def __init__(self, spec: PodSpec) -> None:
        self.spec = spec
        self.body = _encode(spec)
        self.id = _digest(self.body)
        self.requests = pod_requests(spec)
        self.priority = spec.priority or 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Shape) and self.id == other.id

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return f"Shape({self.id})"
