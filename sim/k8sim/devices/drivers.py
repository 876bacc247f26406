"""Stands in for the drivers on nodes: each publishes the slices marked `sim/for-each-node`."""

from msgspec.structs import replace

from k8sim.engine import Simulation, WorkQueue
from k8sim_events.facts import Event
from k8sim_events.facts.nodes import NodeJoined
from k8sim_events.facts.objects import ObjectCreated, ObjectDeleted, Reconfigured, Relabelled
from k8sim_events.objects.devices import FOR_EACH_NODE, Pool, ResourceSlice
from k8sim_events.objects.meta import ObjectMeta
from k8sim_events.objects.node import Node


class DeviceDrivers:
    """A node owns its slices, so the garbage collector deletes them with it."""

    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._patterns: dict[str, ResourceSlice] = {}
        self._queue = WorkQueue(sim, self._publish)
        edits = (ObjectCreated, ObjectDeleted, Reconfigured)
        sim.on(edits, self._slice_changed, kind="ResourceSlice")
        sim.on((NodeJoined, Relabelled), self._node_changed, kind="Node")

    def _slice_changed(self, event: Event, changed: ResourceSlice) -> None:
        if not changed.is_pattern:
            if isinstance(event, ObjectDeleted) and self._patterns:  # a namesake may have joined
                self._queue.add(changed.spec.node_name, event.seq)
        elif isinstance(event, ObjectCreated):
            self._patterns[changed.name] = changed
            for name in self._sim.state.nodes:
                self._queue.add(name, event.seq)
        else:
            if isinstance(event, ObjectDeleted):
                self._patterns.pop(changed.name, None)
            notice = (
                f"a change to a {FOR_EACH_NODE} slice leaves what nodes have published as it is"
            )
            self._sim.after(0, self._sim.notice, notice, event.seq)

    def _node_changed(self, event: Event, node: Node) -> None:
        if self._patterns:
            self._queue.add(node.name, event.seq)

    def _publish(self, name: str, cause: int) -> None:
        node = self._sim.state.nodes.get(name)
        for pattern in list(self._patterns.values()):
            selector = pattern.spec.node_selector
            if node and (selector is None or selector.matches(name, node.labels)):
                own = _copy_for(node, pattern)
                if own.ref not in self._sim.state.objects:
                    self._sim.emit(own.ref, ObjectCreated(own), cause)


def _copy_for(node: Node, pattern: ResourceSlice) -> ResourceSlice:
    name = f"{node.name}-{pattern.name}"
    return ResourceSlice(
        api_version=pattern.api_version,
        metadata=ObjectMeta(name, labels=pattern.labels, owner_references=(node.as_owner(),)),
        spec=replace(
            pattern.spec,
            pool=Pool(name, 1, 1),
            node_name=node.name,
            node_selector=None,
            all_nodes=False,
        ),
    )
