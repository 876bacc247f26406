"""Stands in for the drivers on nodes, which publish their fittings when the node joins."""

from k8sim.devices.fittings import Fitting, Fittings, node_names
from k8sim.engine import Simulation, WorkQueue
from k8sim_events.facts import Event
from k8sim_events.facts.nodes import NodeJoined
from k8sim_events.facts.objects import ObjectCreated, ObjectDeleted, Reconfigured, Relabelled
from k8sim_events.objects.devices import FOR_EACH_NODE, ResourceSlice
from k8sim_events.objects.node import Node


class NodeDrivers:
    """A node owns what it publishes, so the garbage collector deletes that with it."""

    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._fittings = Fittings(sim)
        self._queue = WorkQueue(sim, self._publish)
        edits = (ObjectCreated, ObjectDeleted, Reconfigured)
        sim.on(edits, self._slice_changed, kind="ResourceSlice")
        sim.on(ObjectDeleted, self._withdrawn, kind="CSINode")
        sim.on((NodeJoined, Relabelled), self._node_changed, kind="Node")

    def _slice_changed(self, event: Event, changed: ResourceSlice) -> None:
        if not changed.is_pattern:
            if isinstance(event, ObjectDeleted):
                self._withdrawn(event, changed)
        elif isinstance(event, ObjectCreated):
            for name in self._sim.state.nodes:
                self._queue.add(name, event.seq)
        else:
            notice = (
                f"a change to a {FOR_EACH_NODE} slice leaves what nodes have published as it is"
            )
            self._sim.after(0, self._sim.notice, notice, event.seq)

    def _withdrawn(self, event: Event, fitting: Fitting) -> None:
        """It may have gone with its node, and a namesake of that may have joined."""
        for name in node_names(fitting):
            if node := self._sim.state.nodes.get(name):
                self._node_changed(event, node)

    def _node_changed(self, event: Event, node: Node) -> None:
        if self._fittings.patterns or any(self._fittings.of(node)):
            self._queue.add(node.name, event.seq)

    def _publish(self, name: str, cause: int) -> None:
        node = self._sim.state.nodes.get(name)
        for own in self._fittings.of(node) if node else ():
            if own.ref not in self._sim.state.objects:
                self._sim.emit(own.ref, ObjectCreated(own), cause)
