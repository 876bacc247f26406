"""The cloud's side: which nodes each group has, and the machines that are on their way."""

from collections.abc import Sequence
from dataclasses import dataclass

from k8sim.api import Api
from k8sim.engine import Simulation
from k8sim.engine.distributions import draw
from k8sim.faults import Faults
from k8sim.faults.targets import origin
from k8sim.node_autoscaler.groups import DEFAULT_BOOT, Group
from k8sim.pools.nodes import node_like
from k8sim_events.durations import LONGEST, parse_duration
from k8sim_events.facts import Event
from k8sim_events.facts.node_autoscaler import NodeRetired, ScaleUpRequested
from k8sim_events.facts.nodes import NodeDeleted, NodeJoined
from k8sim_events.objects.node import Node


@dataclass(eq=False)
class Order:
    """One machine that has been asked for."""

    cause: int
    placed_at: int
    refused: bool


class Cloud:
    def __init__(self, sim: Simulation, api: Api, faults: Faults, groups: Sequence[Group]) -> None:
        self.groups = groups
        self.group_of = {name: group for group in groups for name in group.founders}
        """By the name of any node that a group has had."""
        self.orders: dict[Group, dict[Order, None]] = {group: {} for group in groups}
        self.losses: dict[Group, int] = {}
        """The latest deletion of each group's nodes."""
        self._sim = sim
        self._api = api
        self._faults = faults
        faults.reclaims.in_stock_at = self._in_stock_at
        sim.on(NodeJoined, self._joined)
        sim.on(NodeDeleted, self._deleted)

    def size(self, group: Group) -> int:
        """Its target size, which counts nodes that are dead or yet to join."""
        return len(group.nodes) + self.awaited(group)

    def awaited(self, group: Group, by: int = LONGEST) -> int:
        """Its orders, and the replacements for reclaimed nodes that are due `by` then."""
        return len(self.orders[group]) + sum(
            due <= by and self.group_of.get(name) is group and name not in group.nodes
            for name, due in self._faults.replacements_due.items()
        )

    def next_replacement(self) -> int:
        """When one is next due. If it is put off then, no event says so."""
        dues = self._faults.replacements_due.values()
        return min((due for due in dues if due > self._sim.now), default=LONGEST)

    def grow(self, group: Group, nodes: int, reason: str, cause: int) -> None:
        sim, size = self._sim, self.size(group)
        cause = sim.emit(group.ref, ScaleUpRequested(size, size + nodes, group.max, reason), cause)
        refused = any(start <= sim.now < end for start, end in _spells(group, silent=False))
        for _ in range(nodes):
            order = Order(cause, sim.now, refused)
            self.orders[group][order] = None
            if not refused:
                self._boot(group, order)

    def retire(self, node: Node, cause: int, *, repair: bool = False) -> int:
        """The Node goes with its machine, where a cloud controller would take some seconds."""
        cause = self._sim.emit(node.ref, NodeRetired(self.group_of[node.name].name, repair), cause)
        self._api.delete(node, cause, "cluster-autoscaler")
        return cause

    def in_outage(self, group: Group) -> bool:
        return self._faults.zone_outages.get(group.zone, -LONGEST) > self._sim.now

    def available_at(self, group: Group) -> int:
        """The first time from now on at which a machine can be had, as far as is known."""
        time = max(self._sim.now, self._faults.zone_outages.get(group.zone, -LONGEST))
        for start, end in sorted(_spells(group, silent=False) + _spells(group, silent=True)):
            if start <= time < end:
                time = end
        return time

    def _in_stock_at(self, node: Node) -> int:
        group = self.group_of.get(node.name)
        return self.available_at(group) if group else self._sim.now

    def _boot(self, group: Group, order: Order) -> None:
        sim = self._sim
        start = self.available_at(group)
        if sim.settling and start == sim.now:
            sim.after(0, self._join, group, order)
        elif start < LONGEST:
            boot = draw(group.scaling.boot or DEFAULT_BOOT, sim.stream(f"boot/{group.name}"))
            sim.at(start + boot, self._join, group, order)

    def _join(self, group: Group, order: Order) -> None:
        if order not in self.orders[group]:
            return
        if self.in_outage(group):
            self._boot(group, order)
            return
        del self.orders[group][order]
        names = (f"{group.pool}-{number}" for number in group.numbers)
        taken = self._sim.state.nodes
        name = next(name for name in names if name not in taken and name not in self.group_of)
        self.group_of[name] = group
        self._api.create(node_like(group.template, name), order.cause)

    def _joined(self, event: Event, node: Node) -> None:
        if group := self.group_of.get(node.name) or self.group_of.get(origin(node)):
            self.group_of[node.name] = group
            group.nodes[node.name] = node

    def _deleted(self, event: Event, node: Node) -> None:
        if group := self.group_of.get(node.name):
            del group.nodes[node.name]
            self.losses[group] = event.seq


def _spells(group: Group, *, silent: bool) -> list[tuple[int, int]]:
    spells = []
    for each in group.scaling.out_of_stock:
        if each.silent == silent and (not each.zones or group.zone in each.zones):
            start = parse_duration(each.at)
            end = LONGEST if each.duration is None else start + parse_duration(each.duration)
            spells.append((start or -LONGEST, end))  # a warm-up has the stock of 0s
    return spells
