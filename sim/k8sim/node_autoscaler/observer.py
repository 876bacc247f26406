"""What has changed since the last scan, so that a scan looks at nothing else."""

from collections.abc import Callable, Hashable
from typing import Any

from k8sim.engine import Simulation
from k8sim_events.facts import Event, nodes, objects, pods
from k8sim_events.facts.devices import DevicesFreed
from k8sim_events.facts.policy import BudgetAssessed
from k8sim_events.facts.volumes import ClaimBound
from k8sim_events.facts.workloads import WorkloadScaled
from k8sim_events.objects.devices import ResourceSlice
from k8sim_events.objects.node import NOT_READY, Node
from k8sim_events.state import LivePod

_INPUTS = (
    *(pods.PodUnschedulable, pods.PodNominated, pods.PodBound, pods.PodRespecified),
    *(pods.PodTerminating, pods.PodFinished, pods.PodRemoved),
    *(nodes.NodeConditionChanged, nodes.NodeTainted, nodes.NodeUntainted, nodes.NodeResized),
    *(nodes.NodeCordoned, nodes.NodeUncordoned),
    *(objects.ObjectCreated, objects.ObjectDeleted, objects.Reconfigured),
    *(objects.Relabelled, objects.Annotated, objects.OwnerChanged),
    *(BudgetAssessed, ClaimBound, DevicesFreed, WorkloadScaled),
)


def is_daemon(pod: LivePod) -> bool:
    controller = pod.controller
    return controller is not None and controller.kind == "DaemonSet"


def _wants_a_node(pod: LivePod) -> bool:
    return bool(pod.unschedulable) and pod.active and not (pod.nominated_node or is_daemon(pod))


class Observer:
    def __init__(self, sim: Simulation, cutoff: int, wake: Callable[[int], object]) -> None:
        self.pending: dict[Hashable, dict[str, LivePod]] = {}
        """The unschedulable pods that a node could help, by ref, with those alike together."""
        self.expendable: dict[str, LivePod] = {}
        """Those on nodes."""
        self.unready: dict[str, tuple[int, int]] = {}
        """By node: since when, and by which event."""
        self.starting: dict[str, None] = {}
        """Nodes that have joined and are yet to take pods."""
        self.touched: dict[str, int] = {}
        """Nodes that changed, or whose pods did, with the latest such event. Scans empty it."""
        self.news = 0
        """The latest event that could change a scan's outcome."""
        self.budget_news = 0
        self._sim = sim
        self._cutoff = cutoff
        self._wake = wake
        self._filed: dict[str, tuple[Hashable, int]] = {}
        sim.on(_INPUTS, self._hear)

    def refusal_of(self, pod: LivePod) -> int:
        """The event in which the scheduler first turned a pending pod away."""
        return self._filed[pod.ref][1]

    def _hear(self, event: Event, record: Any) -> None:
        self.news = event.seq
        self._wake(event.seq)
        if isinstance(record, LivePod):
            self._pod_changed(event, record)
        elif isinstance(record, Node):
            self._node_changed(event, record)
        elif isinstance(event, BudgetAssessed):
            self.budget_news = event.seq
        elif isinstance(record, ResourceSlice) and record.spec.node_name:
            self.touched[record.spec.node_name] = event.seq

    def _pod_changed(self, event: Event, pod: LivePod) -> None:
        kind, since = self._filed.pop(pod.ref, (None, event.seq))
        if kind is not None:
            del self.pending[kind][pod.ref]
            if not self.pending[kind]:
                del self.pending[kind]
        expendable = pod.shape.priority < self._cutoff
        if pod.node:
            self.touched[pod.node] = event.seq
            if expendable and pod.active:
                self.expendable[pod.ref] = pod
            elif expendable:
                self.expendable.pop(pod.ref, None)
        elif _wants_a_node(pod) and not expendable:
            owner = pod.controller
            kind = (pod.shape.id, pod.namespace, owner.uid if owner else (*pod.labels.items(),))
            self.pending.setdefault(kind, {})[pod.ref] = pod
            self._filed[pod.ref] = kind, since

    def _node_changed(self, event: Event, node: Node) -> None:
        name = node.name
        self.touched[name] = event.seq
        gone = isinstance(event, nodes.NodeDeleted)
        if gone or node.readiness in ("True", ""):
            self.unready.pop(name, None)
        else:
            self.unready.setdefault(name, (event.time, event.seq))
        if isinstance(event, nodes.NodeJoined) and not self._sim.settling:
            self.starting[name] = None
        if gone or name in self.unready or all(t.key != NOT_READY for t in node.spec.taints):
            self.starting.pop(name, None)
