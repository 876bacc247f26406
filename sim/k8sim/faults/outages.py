"""Holding a node down, and letting it go."""

from collections import Counter
from collections.abc import Iterable

from k8sim.engine import Simulation
from k8sim_events.facts.nodes import NodeFailed, NodeRecovered
from k8sim_events.objects.node import Node
from k8sim_events.state.machine import Fault


class Outages:
    """A node suffers a fault for as long as anything holds it to that. A run has one of these."""

    def __init__(self, sim: Simulation) -> None:
        self.zones: dict[str, int] = {}
        """Until when each zone that failed as a whole is down, so that no new node boots there."""
        self._sim = sim
        self._holds: Counter[tuple[str, Fault]] = Counter()

    def hold(self, node: Node, cause: int, fault: Fault = "power") -> None:
        """A node that has left the cluster is passed over, here and in `release`."""
        if self._sim.state.nodes.get(node.name) is not node:
            return
        key = node.uid, fault
        suffering = fault in self._sim.state.machines[node.name].faults
        if suffering and not self._holds[key]:
            self._holds[key] += 1  # it was so in the dump, and stays so
        self._holds[key] += 1
        if not suffering:
            self._sim.emit(node.ref, NodeFailed(fault), cause)

    def hold_zones(self, nodes: Iterable[Node], until: int) -> None:
        for node in nodes:
            if zone := node.failure_zone[1]:
                self.zones[zone] = max(until, self.zones.get(zone, until))

    def release(self, node: Node, cause: int, fault: Fault = "power") -> None:
        """Take back one `hold`."""
        key = node.uid, fault
        self._holds[key] -= 1
        if self._holds[key] <= 0:
            del self._holds[key]
            if self._sim.state.nodes.get(node.name) is node:
                self._sim.emit(node.ref, NodeRecovered(fault), cause)
