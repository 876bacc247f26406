"""Stands in for the controller of a dump's pod whose owner is not simulated, such as an operator.

All that is known of it is its pods, so each comes back as it was:

- under a new name at once, if its name was generated, as with a ReplicaSet;
- otherwise under its own name once it is gone, as with a StatefulSet;
- on the same node, once that is Ready and not cordoned, if its name or a label names the node.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from msgspec.structs import replace

from k8sim.api import Api, Refused
from k8sim.engine import Client, Process, Simulation, WorkQueue
from k8sim_events.durations import SECOND
from k8sim_events.facts import Event
from k8sim_events.facts.inferred import ControllerInferred
from k8sim_events.facts.nodes import NodeConditionChanged, NodeJoined, NodeUncordoned
from k8sim_events.facts.pods import PodCreated, PodFinished, PodRemoved, PodTerminating
from k8sim_events.objects.meta import ObjectMeta, split_ref
from k8sim_events.objects.node import Node
from k8sim_events.objects.pod import Pod
from k8sim_events.state import LivePod

_GENERATED = re.compile(r"(.*-)[bcdfghjklmnpqrstvwxz2456789]{5}")
_PAUSE_AFTER_FAILURE = 30 * SECOND


@dataclass
class _Slot:
    """One pod that the owner wants."""

    pod: LivePod
    prefix: str
    """Of a generated name."""
    node: str
    """The one that it belongs to, if any."""


def belongs_to_node(pod: LivePod) -> bool:
    return pod.node in pod.labels.values() or f"-{pod.node}-" in f"-{pod.name}-"


class InferredController:
    def __init__(self, sim: Simulation, api: Api) -> None:
        self._sim = sim
        self._api = api
        self._client = Client(sim)
        self._candidates: list[LivePod] = []
        self._slots: dict[str, _Slot] = {}  # by the ref of the latest pod
        self._waiting_for: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._queue = WorkQueue(sim, self._reconcile)
        sim.on(PodCreated, self._pod_created)
        sim.on((PodTerminating, PodFinished, PodRemoved), self._pod_left)
        sim.on((NodeConditionChanged, NodeJoined, NodeUncordoned), self._node_changed)

    def _pod_created(self, event: PodCreated, pod: LivePod) -> None:
        owner = None if event.since is None else pod.controller
        if owner and owner.kind not in ("Job", "Node") and not self._sim.state.owner(owner):
            if not self._candidates:  # by then the whole dump is in
                self._sim.after(0, self._infer, event.cause)
            self._candidates.append(pod)
            self._assume_scale(pod)

    def _assume_scale(self, pod: LivePod) -> None:
        """Kept up while the dump comes in, since budgets are assessed before `_infer` runs."""
        if owner := pod.controller:
            self._api.budgets.assume_scale(owner.uid, len(self._sim.state.family(owner.uid).active))

    def _infer(self, cause: int) -> None:
        pods = [pod for pod in self._candidates if pod.active and not pod.static]
        self._candidates = []
        for pod in pods:
            generated = _GENERATED.fullmatch(pod.name)
            prefix = generated[1] if generated else ""
            self._slots[pod.ref] = _Slot(pod, prefix, pod.node if belongs_to_node(pod) else "")
        for workload, count in Counter(pod.workload for pod in pods).items():
            self._sim.emit(workload, ControllerInferred(count), cause)
        for kind, count in Counter(split_ref(pod.workload)[0] for pod in pods).items():
            self._sim.notice(
                f"the controller of {kind} is not simulated: its pods ({count:,}) are taken to "
                "come back as they were",
                cause,
            )

    def _pod_left(self, event: Event, pod: LivePod) -> None:
        if self._candidates and self._candidates[-1] is pod:
            self._assume_scale(pod)
        elif pod.ref in self._slots:
            pause = _PAUSE_AFTER_FAILURE if isinstance(event, PodFinished) else 0
            self._queue.add_at(self._sim.now + pause, pod.ref, event.seq)

    def _node_changed(self, event: Event, node: Node) -> None:
        for ref in self._waiting_for.pop(node.name, ()):
            self._queue.add(ref, event.seq)

    def _reconcile(self, ref: str, cause: int) -> Process:
        yield from self._client.request()
        slot = self._slots.get(ref)
        if slot is None or slot.pod.active:
            return
        old = slot.pod
        if old.phase == "Succeeded" or old.controller is None:
            del self._slots[ref]
            return
        if old.finished:
            self._api.delete(old, cause, "its inferred controller")
        if not old.removed and (slot.node or not slot.prefix):
            return
        node = self._sim.state.nodes.get(slot.node)
        if slot.node and (node is None or node.spec.unschedulable or node.readiness != "True"):
            self._waiting_for[slot.node][ref] = None
            return
        name = "" if slot.prefix else old.name
        meta = ObjectMeta(
            name, old.namespace, slot.prefix, "", old.labels, old.annotations, old.owners
        )
        spec = replace(old.spec, node_name=slot.node, ephemeral_containers=None)
        try:
            new = self._api.create(Pod(metadata=meta, spec=spec), cause)
        except Refused as refusal:
            self._sim.notice(f"{old.workload} could not replace a pod: {refusal}", cause)
            return
        assert isinstance(new, LivePod)
        slot.pod = new
        self._slots[new.ref] = self._slots.pop(ref)
