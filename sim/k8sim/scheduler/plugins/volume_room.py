"""For VolumeBinding: the largest volume that each class can make on each node."""

import numpy as np

from k8sim.controllers.volumes.capacity import Capacities, largest_volume
from k8sim.engine import Simulation
from k8sim.scheduler.arrays import Array, Mask, Rows, widened
from k8sim.scheduler.demand import MOST
from k8sim.scheduler.nodes import Ledger, NodeTable
from k8sim_events.facts import Event
from k8sim_events.facts.objects import ObjectCreated, ObjectDeleted, Reconfigured, Relabelled
from k8sim_events.objects.csi import CSIStorageCapacity
from k8sim_events.objects.node import Node

_Reports = tuple[str, ...]
"""The refs of those that cover a node."""


class Room:
    """Nodes with the same reports share one figure, so a new volume costs the same in any zone."""

    def __init__(self, sim: Simulation, nodes: NodeTable, capacities: Capacities) -> None:
        self._state = sim.state
        self._nodes = nodes
        self._capacities = capacities
        self._numbers: dict[_Reports, int] = {}
        self._of_nodes: dict[str, Ledger] = {}
        """By class, the number of each node's reports; zero until it is looked up."""
        self._including: dict[str, list[_Reports]] = {}
        self._largest: Array = np.array([-1])
        """By number, in bytes."""
        edits = (ObjectCreated, ObjectDeleted, Reconfigured)
        sim.on(edits, self._report_changed, kind="CSIStorageCapacity")
        sim.on(Relabelled, self._node_changed, kind="Node", once_there_is="CSIStorageCapacity")

    def holds(self, class_name: str, size: int, rows: Rows) -> Mask:
        """Mirrors hasEnoughCapacity."""
        if class_name not in self._of_nodes:
            self._of_nodes[class_name] = self._nodes.ledger()
        numbers = self._of_nodes[class_name]
        for row in rows[numbers[rows] == 0].tolist():
            node = self._nodes.node(row)
            if node.status.allocatable:  # a node that a trial has taken away is a blank
                reports = self._capacities.covering(class_name, node.labels)
                numbers[row] = self._number(tuple(report.ref for report in reports))
        fits: Mask = self._largest[numbers[rows]] >= min(size, MOST)
        return fits

    def _number(self, refs: _Reports) -> int:
        if refs not in self._numbers:
            number = self._numbers[refs] = len(self._numbers) + 1
            if number == len(self._largest):
                self._largest = widened(self._largest, 2 * number)
            for ref in refs:
                self._including.setdefault(ref, []).append(refs)
            self._measure(refs)
        return self._numbers[refs]

    def _measure(self, refs: _Reports) -> None:
        reports = map(self._state.objects.get, refs)
        sizes = [largest_volume(each) for each in reports if isinstance(each, CSIStorageCapacity)]
        self._largest[self._numbers[refs]] = min(max([0, *sizes]), MOST)

    def _report_changed(self, event: Event, report: CSIStorageCapacity) -> None:
        for refs in self._including.get(report.ref, ()):
            self._measure(refs)
        numbers = self._of_nodes.get(report.storage_class_name)
        if numbers is None or report.node_topology is None or isinstance(event, Reconfigured):
            return  # no edit may change which nodes it covers
        if label := next(iter(report.node_topology.match_labels.items()), None):
            numbers[self._nodes.domains(label[0]).rows_with(label[1])] = 0
        else:
            numbers[:] = 0

    def _node_changed(self, event: Event, node: Node) -> None:
        for numbers in self._of_nodes.values():
            numbers[self._nodes.row_of[node.name]] = 0
