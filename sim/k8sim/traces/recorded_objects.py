"""From the objects that a real server wrote to what a person would have sent it."""

from typing import Any

import msgspec
from msgspec.structs import replace

from k8sim.kubelet import check_annotations
from k8sim.kubelet.behaviour import Script
from k8sim.manifests import Document, parse_bundle
from k8sim.traces.model import Remarks
from k8sim.traces.recording import is_outside
from k8sim_events.objects.batch import Job
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.meta import Labels, ObjectMeta
from k8sim_events.objects.node import Node, NodeStatus
from k8sim_events.objects.workloads import REVISION

_GENERATED = ("controller-uid", "job-name")


def decode(fields: Any, source: str, remarks: Remarks) -> Document | None:
    """Typed and redacted like any manifest. None, and counted, if its kind is not replayed."""
    if isinstance(fields, dict) and fields.get("kind") == "HorizontalPodAutoscaler":
        remarks.dropped["HorizontalPodAutoscalers, whose decisions are replayed instead"] += 1
        return None
    bundle = parse_bundle(msgspec.json.encode(fields).decode(), source)
    remarks.notices += [notice for notice in bundle.notices if notice not in remarks.notices]
    remarks.dropped.update({f"{kind}: not simulated": n for kind, n in bundle.left_out.items()})
    for document in bundle.documents:
        check_annotations(document.manifest, source)
    return next(iter(bundle.documents), None)


def as_requested(stored: Manifest) -> Manifest:
    """Without what the server and the controllers added."""
    obj: Any = stored.detached()
    namespace = obj.namespace or "default" * obj.namespaced
    annotations = {key: value for key, value in obj.annotations.items() if key != REVISION}
    obj.metadata = ObjectMeta(obj.name, namespace, labels=obj.labels, annotations=annotations)
    if isinstance(obj, Node):
        obj.spec.taints = tuple(
            replace(taint, time_added=None) for taint in obj.spec.taints if is_outside(taint)
        )
        obj.status = NodeStatus(obj.status.capacity, obj.status.allocatable)
    elif isinstance(getattr(obj, "status", None), msgspec.Struct):
        obj.status = type(obj.status)()
    if isinstance(obj, Job) and not obj.spec.manual_selector:
        template = obj.spec.template
        meta = replace(template.metadata, labels=_ungenerated(template.metadata.labels))
        obj.spec.selector, obj.spec.template = None, replace(template, metadata=meta)
        obj.metadata.labels = _ungenerated(obj.labels)
    requested: Manifest = obj
    return requested


def script(startup: float | None, run_for: float | None, exit_code: int = 0) -> Script:
    """From seconds. What was not seen is left to the defaults."""
    return Script(
        startup=None if startup is None else f"{max(0, startup):f}s",
        run_for=None if run_for is None else f"{max(0, run_for):f}s",
        exit_code=exit_code % 256 or None,
    )


def _ungenerated(labels: Labels) -> Labels:
    return {key: value for key, value in labels.items() if key.split("/")[-1] not in _GENERATED}
