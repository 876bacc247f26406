"""Validation of what storage drivers publish."""

from k8sim.api.validation import names
from k8sim.api.validation.fields import (
    Problems,
    bad,
    each_bad,
    immutable,
    indexed,
    missing,
    not_negative,
    unique,
)
from k8sim.api.validation.meta import check_selector
from k8sim_events.objects.csi import CSIDriver, CSINode, CSIStorageCapacity
from k8sim_events.objects.quantity import millis


def check_csi_node(node: CSINode) -> Problems:
    seen: set[str] = set()
    for at, driver in indexed("spec.drivers", node.spec.drivers):
        if not driver.name:
            yield missing(f"{at}.name")
        yield from each_bad(f"{at}.name", driver.name, names.subdomain(driver.name.lower()))
        if not driver.node_id:
            yield missing(f"{at}.nodeID")
        if driver.allocatable:
            yield from not_negative(f"{at}.allocatable.count", driver.allocatable.count)
        yield from unique(f"{at}.name", driver.name, seen)


def check_capacity(given: CSIStorageCapacity) -> Problems:
    yield from check_selector("nodeTopology", given.node_topology)
    name = given.storage_class_name
    yield from each_bad("storageClassName", name, names.subdomain(name))
    if given.capacity is not None and millis(given.capacity) < 0:
        yield bad("capacity", given.capacity, "must be greater than or equal to 0")


def check_csi_update(new: CSIDriver | CSINode | CSIStorageCapacity, old: object) -> Problems:
    match new, old:
        case CSIDriver(spec=now), CSIDriver(spec=was):
            # The server's message has this misspelling.
            yield from immutable("spec.attachedRequired", now.attach_required, was.attach_required)
        case CSINode() as node, CSINode() as before:
            installed = {driver.name: driver for driver in before.spec.drivers}
            for driver in node.spec.drivers:
                yield from immutable("spec.drivers", driver, installed.get(driver.name, driver))
        case CSIStorageCapacity() as room, CSIStorageCapacity() as had:
            yield from immutable("nodeTopology", room.node_topology, had.node_topology)
            yield from immutable(
                "storageClassName", room.storage_class_name, had.storage_class_name
            )
