"""The nodes, as NumPy columns. A node keeps its row for life, and rows are used again."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from k8sim.scheduler.arrays import Array, Rows, widened
from k8sim.scheduler.columns import Column, Conjunction, Groups, Journal, Within
from k8sim.scheduler.demand import MOST, Demand, countable
from k8sim_events.objects.node import Node
from k8sim_events.objects.quantity import Amounts, amounts

C = TypeVar("C", bound=Column)

_FIRST_CAPACITY = 16
_MOST_COLUMNS = 1024
_MEASURE_EVERY = 256


class Resource:
    """One resource on every node."""

    __slots__ = ("allocatable", "free", "least_free", "measured_at", "offered_by", "spare")

    def __init__(self, capacity: int) -> None:
        self.allocatable: Array = np.zeros(capacity, np.int64)
        self.free: Array = np.zeros(capacity, np.int64)
        """Allocatable less requested."""
        self.spare: Array = np.zeros(capacity, np.int64)
        """Like `free`, when containers that request no CPU or memory count their stand-ins."""
        self.offered_by = 0
        """How many nodes have any."""
        self.least_free = 0
        """No node has less, unless this is 0 or below."""
        self.measured_at = -_MEASURE_EVERY


class _Resources(dict[str, Resource]):
    capacity = _FIRST_CAPACITY

    def __missing__(self, name: str) -> Resource:
        made = self[name] = Resource(self.capacity)
        return made


class Ledger:
    """A plugin's own figures for each node, zero at first. Index it as you would an array."""

    def __init__(self, values: Array) -> None:
        self.values = values

    def __getitem__(self, index: Any) -> Any:
        return self.values[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        self.values[index] = value


class NodeTable(Journal):
    """CPU is in millicores, the rest in whole units, and each pod requests one of `pods`."""

    def __init__(self) -> None:
        super().__init__(_FIRST_CAPACITY)
        self.resources = _Resources()
        self.touches = 0
        self.touched: Array = np.zeros(_FIRST_CAPACITY, np.int64)
        """For each node, what `touches` was when its resources last changed."""
        self._offers: dict[int, Amounts] = {}
        self._vacant = list(reversed(range(_FIRST_CAPACITY)))
        self._zones: dict[tuple[str, str], dict[int, None]] = {}
        self._zone_of: dict[int, tuple[str, str]] = {}
        self._ring: Rows | None = None
        self._columns: dict[Hashable, Any] = {}
        self._ledgers: list[Ledger] = []

    def allocatable(self, resource: str, rows: Rows) -> Array:
        return self.resources[resource].allocatable[rows]

    def free(self, resource: str, rows: Rows) -> Array:
        return self.resources[resource].free[rows]

    def requested(self, resource: str, rows: Rows) -> Array:
        requested: Array = self.allocatable(resource, rows) - self.free(resource, rows)
        return requested

    def all_have(self, name: str, amount: int) -> bool:
        """True only if every node has this much free, trials aside. It spares a search a test."""
        resource = self.resources[name]
        if resource.least_free < amount and self.touches - resource.measured_at >= _MEASURE_EVERY:
            resource.measured_at = self.touches
            resource.least_free = int(resource.free[self.in_order()].min(initial=MOST))
        return resource.least_free >= amount

    def node(self, row: int) -> Node:
        node = self.objects[row]
        assert node is not None
        return node

    def rows_named(self, names: Iterable[str]) -> Rows:
        return np.array([self.row_of[name] for name in names if name in self.row_of], np.intp)

    def in_order(self, start: int = 0) -> Rows:
        """Every node from the `start`th on and around, a zone at a time. Mirrors nodeTree.list."""
        if self._ring is None:
            zones = [np.fromiter(zone, np.intp) for zone in self._zones.values()]
            rows = np.concatenate([np.zeros(0, np.intp), *zones])
            turns = np.concatenate([np.zeros(0, np.intp), *(np.arange(len(z)) for z in zones)])
            self._ring = np.tile(rows[turns.argsort(kind="stable")], 2)
        return self._ring[start : start + len(self.row_of)]

    def column(
        self,
        key: Hashable,
        value_of: Callable[[Node], Any],
        dtype: DTypeLike = bool,
        *,
        alike: Groups | None = None,
        among: Callable[[], Iterable[int]] | None = None,
    ) -> Column:
        """A column that follows the nodes. All who ask with one `key` share it."""
        found: Column | None = self._columns.get(key)
        return found or self._keep(key, Column(self, value_of, dtype, alike, among))

    def groups(self, key: Hashable, trait: Callable[[Node], Hashable]) -> Groups:
        found: Groups | None = self._columns.get(key)
        return found or self._keep(key, Groups(self, trait))

    def domains(self, label: str) -> Groups:
        """Nodes grouped by a label's value. Those without it are in group 0."""
        return self.groups(("label", label), lambda node: node.labels.get(label))

    def all_of(self, *parts: Column) -> Column:
        """True where none of `parts` is zero."""
        found: Column | None = self._columns.get(parts)
        return found or self._keep(parts, Conjunction(self, parts))

    def within(self, groups: Groups, eligible: Column | None) -> Within:
        key = "within", groups, eligible
        found: Within | None = self._columns.get(key)
        return found or self._keep(key, Within(self, groups, eligible))

    def ledger(self, *shape: int, dtype: DTypeLike = np.int64) -> Ledger:
        """An array with `shape` in each row, which grows with the table."""
        self._ledgers.append(Ledger(np.zeros((len(self.objects), *shape), dtype)))
        return self._ledgers[-1]

    # What follows is for the cache to call.

    def put(self, node: Node) -> int:
        """Add a node, or take note that it changed."""
        row = self.row_of.get(node.name)
        if row is None:
            if not self._vacant:
                self._grow()
            row = self.row_of[node.name] = self._vacant.pop()
        self.objects[row] = node
        self._offer(row, countable(amounts(node.status.allocatable)))
        self._file(row, node.failure_zone)
        self.touched[row] = self.touches = self.touches + 1
        self._note(row)
        return row

    def drop(self, name: str) -> None:
        row = self.row_of.pop(name)
        self.objects[row] = None
        self._offer(row, {})
        self._file(row, None)
        self._vacant.append(row)
        for ledger in self._ledgers:
            ledger[row] = 0
        self.touched[row] = 0
        self._note(row)

    def charge(self, row: int, demand: Demand, sign: int) -> None:
        resources = self.resources
        self.touched[row] = self.touches = self.touches + 1
        for name, amount in demand.requests.items():
            resource = resources[name]
            free = resource.free[row] = resource.free.item(row) - sign * amount
            if free < resource.least_free:
                resource.least_free = free
        for name, amount in demand.once_placed.items():
            resources[name].spare[row] -= sign * amount

    def _keep(self, key: Hashable, column: C) -> C:
        if len(self._columns) >= _MOST_COLUMNS:
            self._columns.clear()  # one that is still in use keeps catching up by itself
        self._columns[key] = column
        return column

    def _offer(self, row: int, offer: Amounts) -> None:
        before = self._offers.get(row, {})
        self._offers[row] = offer
        for resource in self.resources.values():
            resource.least_free = 0
        for name in before | offer:
            old, new = before.get(name, 0), offer.get(name, 0)
            resource = self.resources[name]
            resource.allocatable[row] = new
            resource.free[row] += new - old
            resource.spare[row] += new - old
            resource.offered_by += (new > 0) - (old > 0)

    def _file(self, row: int, zone: tuple[str, str] | None) -> None:
        before = self._zone_of.get(row)
        if before == zone:
            return
        self._ring = None
        if before is not None:
            del self._zones[before][row], self._zone_of[row]
            if not self._zones[before]:
                del self._zones[before]
        if zone is not None:
            self._zones.setdefault(zone, {})[row] = None
            self._zone_of[row] = zone

    def _grow(self) -> None:
        before = len(self.objects)
        capacity = self.resources.capacity = 2 * before
        self.objects += [None] * before
        self._vacant += reversed(range(before, capacity))
        self.touched = widened(self.touched, capacity)
        for resource in self.resources.values():
            resource.allocatable = widened(resource.allocatable, capacity)
            resource.free = widened(resource.free, capacity)
            resource.spare = widened(resource.spare, capacity)
        for ledger in self._ledgers:
            ledger.values = np.concatenate([ledger.values, np.zeros_like(ledger.values)])
