"""Facts about nodes."""

from k8sim_events.durations import format_duration
from k8sim_events.facts.base import Event, ObjectEvent
from k8sim_events.facts.objects import ConditionChanged, ObjectCreated, ObjectDeleted
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.node import Node
from k8sim_events.objects.placement import Taint
from k8sim_events.objects.quantity import ResourceList
from k8sim_events.state import Machine, State
from k8sim_events.state.machine import Fault
from k8sim_events.wording import counted

_FAULTS: dict[Fault, str] = {
    "power": "power",
    "network": "its network",
    "kubelet": "a working kubelet",
}


class NodeJoined(ObjectCreated):
    heartbeat_age: int = 0
    """How long ago its latest heartbeat was."""

    def apply(self, state: State) -> Manifest:
        self.node = self.manifest.name
        state.machines[self.node] = Machine(self.time - self.heartbeat_age)
        return super().apply(state)

    def story(self) -> str:
        return "joined the cluster"


class NodeDeleted(ObjectDeleted):
    """Its machine goes with it."""


class NodeFailed(ObjectEvent):
    """The truth. What the control plane makes of it follows as NodeConditionChanged."""

    fault: Fault

    def change(self, node: Node, state: State) -> None:
        state.machines[node.name].faults += (self.fault,)

    def story(self) -> str:
        return f"lost {_FAULTS[self.fault]}"


class NodeRecovered(ObjectEvent):
    fault: Fault

    def change(self, node: Node, state: State) -> None:
        machine = state.machines[node.name]
        machine.faults = tuple(fault for fault in machine.faults if fault != self.fault)
        if self.fault == "power":
            machine.heartbeat_origin = self.time

    def story(self) -> str:
        return f"got {_FAULTS[self.fault]} back"


class ReclaimAnnounced(ObjectEvent):
    """Its cloud will take the machine back."""

    notice: int

    def story(self) -> str:
        return f"was given {format_duration(self.notice)} of notice that it will be reclaimed"


class NodeConditionChanged(ConditionChanged):
    """What the control plane believes of a node."""


class NodeTainted(ObjectEvent):
    taint: Taint

    def change(self, node: Node, state: State) -> None:
        node.spec.taints = (*_without(node, self.taint), self.taint)

    def story(self) -> str:
        return f"was tainted {self.taint}"


class NodeUntainted(ObjectEvent):
    taint: Taint

    def change(self, node: Node, state: State) -> None:
        node.spec.taints = _without(node, self.taint)

    def story(self) -> str:
        return f"lost the taint {self.taint}"


class NodeCordoned(ObjectEvent):
    def change(self, node: Node, state: State) -> None:
        node.spec.unschedulable = True

    def story(self) -> str:
        return "was cordoned"


class NodeUncordoned(ObjectEvent):
    def change(self, node: Node, state: State) -> None:
        node.spec.unschedulable = False

    def story(self) -> str:
        return "was uncordoned"


class NodeResized(ObjectEvent):
    capacity: ResourceList
    allocatable: ResourceList

    def change(self, node: Node, state: State) -> None:
        node.status.capacity, node.status.allocatable = self.capacity, self.allocatable

    def story(self) -> str:
        return "was resized to " + ", ".join(f"{k}={v}" for k, v in self.allocatable.items())


class ZoneStateChanged(Event):
    """The node controller's view of a zone, whose ref is `Zone/<name>`."""

    state: str
    evictions_per_second: float

    def story(self) -> str:
        return f"is in state {self.state}: {self.evictions_per_second:g} nodes a second are evicted"


class DrainStarted(Event):
    """The subject is the node, which may be deleted before the drain ends."""

    pods: int

    def story(self) -> str:
        return f"began to be drained of {counted(self.pods, 'pod')}"


class DrainCompleted(Event):
    def story(self) -> str:
        return "was drained"


class DrainFailed(Event):
    message: str

    def story(self) -> str:
        return f"could not be drained: {self.message}"


def _without(node: Node, taint: Taint) -> tuple[Taint, ...]:
    return tuple(t for t in node.spec.taints if (t.key, t.effect) != (taint.key, taint.effect))
