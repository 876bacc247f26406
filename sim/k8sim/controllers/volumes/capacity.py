"""The room that storage drivers report, and what provisioning takes from it."""

from collections.abc import Iterator, Mapping

from k8sim.controllers.volumes.inventory import storage
from k8sim.controllers.volumes.provisioning import ASSUMED, waits_for_consumer
from k8sim.engine import Simulation
from k8sim_events.facts import Event
from k8sim_events.facts.objects import ObjectCreated, ObjectDeleted, Reconfigured
from k8sim_events.objects.csi import CSIDriver, CSIStorageCapacity
from k8sim_events.objects.node import Node
from k8sim_events.objects.quantity import Quantity, amount, format_amount
from k8sim_events.objects.storage import PersistentVolume, StorageClass

_Label = tuple[str, str] | None
"""One that a report's nodes all have; None if it selects them in another way."""


class Capacities:
    """Reports by class and label: a driver of local disks makes one for every node."""

    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._reports: dict[str, dict[_Label, dict[str, CSIStorageCapacity]]] = {}
        sim.on((ObjectCreated, ObjectDeleted), self._file, kind="CSIStorageCapacity")

    def apply_to(self, storage_class: StorageClass) -> bool:
        driver = self._sim.state.get(CSIDriver, "", storage_class.provisioner)
        return (
            driver is not None
            and driver.spec.storage_capacity
            and waits_for_consumer(storage_class)
            and (storage_class.name in self._reports or ASSUMED not in driver.annotations)
        )

    def covering(self, class_name: str, labels: Mapping[str, str]) -> Iterator[CSIStorageCapacity]:
        """The class's reports for a node with these labels."""
        by_label = self._reports.get(class_name, {})
        for label in (*labels.items(), None):
            for report in by_label.get(label, {}).values():
                if report.node_topology is not None and report.node_topology.matches(labels):
                    yield report

    def roomiest(self, class_name: str, node: Node) -> CSIStorageCapacity | None:
        """Of the reports for the node, the one that allows the largest volume."""
        return max(self.covering(class_name, node.labels), key=largest_volume, default=None)

    def give_back(self, volume: PersistentVolume, cause: int) -> None:
        """The volume is deleted, so the report that covers all of its nodes has room again."""
        terms = volume.reach.node_selector_terms if volume.reach else ()
        rules = terms[0].match_expressions if terms else ()
        place = {rule.key: rule.values[0] for rule in rules if rule.operator == "In"}
        if report := next(self.covering(volume.class_name, place), None):
            self.adjust(report, storage(volume.spec.capacity), cause)

    def adjust(self, report: CSIStorageCapacity, gain: int, cause: int) -> None:
        """What the driver reports next. A largest size that was all of the room stays so."""
        if report.capacity is None:
            return
        before = _bytes(report.capacity)
        sizes = {"capacity": (left := max(0, before + gain))}
        if report.maximum_volume_size is not None:
            largest = _bytes(report.maximum_volume_size)
            if largest == before or left < largest < before:
                sizes["maximum_volume_size"] = left
        settings = {name: format_amount("storage", size) for name, size in sizes.items()}
        self._sim.emit(report.ref, Reconfigured(settings), cause)

    def _file(self, event: Event, report: CSIStorageCapacity) -> None:
        labels = report.node_topology.match_labels if report.node_topology else {}
        label = next(iter(labels.items()), None)
        by_label = self._reports.setdefault(report.storage_class_name, {})
        by_label.setdefault(label, {})[report.ref] = report
        if isinstance(event, ObjectDeleted):
            del by_label[label][report.ref]
            if not by_label[label]:
                del by_label[label]


def largest_volume(report: CSIStorageCapacity) -> int:
    """In bytes. Mirrors volumeLimit."""
    limit = report.capacity if report.maximum_volume_size is None else report.maximum_volume_size
    return _bytes(limit or 0)


def _bytes(size: Quantity) -> int:
    return amount("storage", size)
