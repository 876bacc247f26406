"""For VolumeBinding: the largest volume that each class can make on each node."""

from k8sim.controllers.volumes.capacity import Capacities, largest_volume
from k8sim.engine import Simulation
from k8sim.scheduler.arrays import Mask, Rows
from k8sim.scheduler.demand import MOST
from k8sim.scheduler.nodes import Ledger, NodeTable
from k8sim_events.facts import Event
from k8sim_events.facts.objects import ObjectCreated, ObjectDeleted, Reconfigured, Relabelled
from k8sim_events.objects.csi import CSIStorageCapacity
from k8sim_events.objects.node import Node


class Room:
    def __init__(self, sim: Simulation, nodes: NodeTable, capacities: Capacities) -> None:
        self._nodes = nodes
        self._capacities = capacities
        self._too_large: dict[str, Ledger] = {}
        """By class, the least size that each node cannot have; zero until it is looked up."""
        edits = (ObjectCreated, ObjectDeleted, Reconfigured)
        sim.on(edits, self._report_changed, kind="CSIStorageCapacity")
        sim.on(Relabelled, self._node_changed, kind="Node", once_there_is="CSIStorageCapacity")

    def holds(self, class_name: str, size: int, rows: Rows) -> Mask:
        """Mirrors hasEnoughCapacity."""
        if class_name not in self._too_large:
            self._too_large[class_name] = self._nodes.ledger()
        known = self._too_large[class_name]
        for row in rows[known[rows] == 0].tolist():
            node = self._nodes.node(row)
            if node.status.allocatable:  # a node that a trial has taken away is a blank
                report = self._capacities.roomiest(class_name, node)
                known[row] = min(max(largest_volume(report), 0), MOST) + 1
        fits: Mask = known[rows] > min(size, MOST)
        return fits

    def _report_changed(self, event: Event, report: CSIStorageCapacity) -> None:
        known = self._too_large.get(report.storage_class_name)
        if known is not None and report.node_topology is not None:
            for key, value in report.node_topology.match_labels.items():
                known[self._nodes.domains(key).rows_with(value)] = 0
                return
            known[:] = 0

    def _node_changed(self, event: Event, node: Node) -> None:
        for known in self._too_large.values():
            known[self._nodes.row_of[node.name]] = 0
