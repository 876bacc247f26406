"""The difference between an object and what is wanted of it, as events."""

from collections.abc import Iterator
from typing import Any

import msgspec

from k8sim_events.facts import Event
from k8sim_events.facts.nodes import (
    NodeCordoned,
    NodeResized,
    NodeTainted,
    NodeUncordoned,
    NodeUntainted,
)
from k8sim_events.facts.objects import Annotated, Reconfigured, Relabelled
from k8sim_events.facts.workloads import (
    RolloutPaused,
    RolloutResumed,
    TemplateChanged,
    WorkloadScaled,
)
from k8sim_events.objects.grouping import Namespace
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.node import Node
from k8sim_events.objects.pod import Pod
from k8sim_events.objects.workloads import Workload


def changes(old: Manifest, new: Manifest) -> Iterator[Event]:
    """Both have their defaults. Owners and a pod's spec are left to the caller."""
    if new.labels != old.labels:
        yield Relabelled(new.labels, old.labels)
    if new.annotations != old.annotations:
        after = dict.fromkeys(old.annotations) | new.annotations
        yield Annotated({k: v for k, v in after.items() if old.annotations.get(k) != v})
    if isinstance(new, Pod | Namespace):
        return
    was, now = _settings(old), _settings(new)
    differing = {name: value for name, value in now.items() if value != was[name]}
    if isinstance(old, Node) and isinstance(new, Node):
        yield from _node_changes(old, new)
        differing.pop("taints", None)
        differing.pop("unschedulable", None)
    if isinstance(new, Workload):
        if "paused" in differing:
            yield RolloutPaused() if differing.pop("paused") else RolloutResumed()
        if "template" in differing:
            yield TemplateChanged(differing.pop("template"))
        if "replicas" in differing:
            yield WorkloadScaled(differing.pop("replicas"), was["replicas"])
    if differing:
        yield Reconfigured(msgspec.json.decode(msgspec.json.encode(differing)))


def _settings(obj: Manifest) -> dict[str, Any]:
    settings = msgspec.structs.asdict(getattr(obj, "spec", obj))
    return {name: v for name, v in settings.items() if name not in ("api_version", "metadata")}


def _node_changes(old: Node, new: Node) -> Iterator[Event]:
    had, wanted = ({str(taint): taint for taint in node.spec.taints} for node in (old, new))
    replaced = {(taint.key, taint.effect) for taint in new.spec.taints}
    # Additions go first, so that swapping one taint for another never leaves the node clear.
    yield from (NodeTainted(taint) for text, taint in wanted.items() if text not in had)
    yield from (NodeUntainted(t) for t in had.values() if (t.key, t.effect) not in replaced)
    if new.spec.unschedulable != old.spec.unschedulable:
        yield NodeCordoned() if new.spec.unschedulable else NodeUncordoned()
    size = new.status.capacity, new.status.allocatable
    if any(size) and size != (old.status.capacity, old.status.allocatable):
        yield NodeResized(*size)
