"""What `kubectl apply` last said of each object.

Real kubectl keeps this in an annotation. Here that annotation never reaches the log.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import msgspec

from k8sim.engine import Simulation
from k8sim.manifests.bundle import Document
from k8sim_events.facts.objects import ObjectCreated
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.meta import Explicit
from k8sim_events.objects.workloads import REVISION
from k8sim_events.state import Record

RESTARTED_AT = "kubectl.kubernetes.io/restartedAt"
_SET_ELSEWHERE = {
    *(RESTARTED_AT, "replicas", "paused", "suspend"),
    *("apiVersion", "defaultMode", "divisor", "dnsPolicy", "imagePullPolicy", "path", "protocol"),
    *("restartPolicy", "schedulerName", "scheme", "securityContext", "serviceAccount", "type"),
    *("terminationMessagePath", "terminationMessagePolicy", "volumeClaimTemplates"),
}
"""Fields that a live object is likely to have from a command or a default, not from its file."""
_COMPLETED_BY_SERVER = ("Job", "Node", "PersistentVolume", "PersistentVolumeClaim", "Service")


class LastApplied:
    def __init__(self, sim: Simulation, cluster: Iterable[Document]) -> None:
        self._sim = sim
        self._dumped = {d.manifest.uid: d.applied for d in cluster if d.applied is not None}
        self.documents: dict[str, Document | None] = {}
        """By the object's uid. None after a `replace`, which drops the annotation."""
        self._at_start: dict[str, Manifest] = {}
        sim.on(ObjectCreated, self._created)

    def _created(self, event: ObjectCreated, record: Manifest) -> None:
        if self._sim.settling:
            self._at_start[record.uid] = event.manifest

    def of(self, record: Record) -> dict[str, Any]:
        """For an object of the starting cluster with no annotation, its spec then stands in."""
        if record.uid in self.documents:
            document = self.documents[record.uid]
            return stated(document) if document else {}
        if record.uid in self._dumped:
            return self._dumped[record.uid]
        if record.uid in self._at_start and record.kind not in _COMPLETED_BY_SERVER:
            spec = as_builtins(self._at_start[record.uid]).get("spec")
            return {"spec": _without(spec, _SET_ELSEWHERE)}
        return {}

    def is_assumed(self, record: Record) -> bool:
        """Whether `of` rests on a dump that does not tell a file's fields from later edits."""
        at_start = self._at_start.get(record.uid)
        from_dump = at_start is not None and bool(at_start.metadata.creation_timestamp)
        return from_dump and record.uid not in self.documents and record.uid not in self._dumped


def stated(document: Document) -> dict[str, Any]:
    """What a file says that a client may set, as JSON."""
    manifest = document.manifest
    body = as_builtins(manifest)
    annotations = {key: value for key, value in manifest.annotations.items() if key != REVISION}
    body["metadata"] = {"annotations": annotations, "labels": manifest.labels}
    if not manifest.labels:
        del body["metadata"]["labels"]
    body.pop("status", None)
    if isinstance(getattr(manifest, "spec", None), Explicit):
        body["spec"] = {key: value for key, value in body["spec"].items() if key in document.stated}
    for (*parents, key), value in document.defaults:
        with suppress(KeyError):  # a part that is wholly at its default
            part: Any = body
            for parent in parents:
                part = part[parent]
            part[key] = value
    return body


def as_builtins(manifest: Manifest) -> dict[str, Any]:
    body: dict[str, Any] = _without(msgspec.json.decode(msgspec.json.encode(manifest)), set())
    body["apiVersion"] = manifest.api_version or manifest.versions[0]
    return body


def _without(value: Any, keys: set[str]) -> Any:
    """Without these keys at any depth, and without nulls."""
    if isinstance(value, dict):
        return {k: _without(v, keys) for k, v in value.items() if k not in keys and v is not None}
    if isinstance(value, list):
        return [_without(item, keys) for item in value]
    return value
