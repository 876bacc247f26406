"""Columns that follow from the Node objects, and catch up with them when read."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from k8sim.scheduler.arrays import Array, Mask, Rows
from k8sim_events.objects.node import Node


class Journal:
    """The node in each row, and which rows changed lately."""

    def __init__(self, capacity: int) -> None:
        self.objects: list[Node | None] = [None] * capacity
        self.row_of: dict[str, int] = {}
        self.version = 0
        self._changed: list[int] = []

    def __len__(self) -> int:
        return len(self.row_of)

    def changed_since(self, version: int) -> Iterable[int] | None:
        """None if that is too long ago for patching to pay."""
        behind = self.version - version
        if behind > min(len(self._changed), len(self.objects) // 4):
            return None
        return dict.fromkeys(self._changed[-behind:])

    def _note(self, row: int) -> None:
        self.version += 1
        self._changed.append(row)
        if len(self._changed) > len(self.objects):
            del self._changed[: len(self.objects) // 2]


class Column:
    """`value_of(node)` in each row. Rows without a node hold zero.

    Two hints spare most calls: nodes of one group in `alike` have one value, and nodes outside
    `among()` have zero.
    """

    def __init__(
        self,
        nodes: Journal,
        value_of: Callable[[Node], Any],
        dtype: DTypeLike,
        alike: "Groups | None" = None,
        among: Callable[[], Iterable[int]] | None = None,
    ) -> None:
        self._nodes = nodes
        self._value_of = value_of
        self._alike = alike
        self._among = among
        self._values: Array = np.zeros(0, dtype)
        self._version = -1
        self._nonzero = 0
        self._edition = 0

    def __getitem__(self, rows: Rows | int) -> Any:
        return self.values()[rows]

    def values(self) -> Array:
        if self._version != self._nodes.version:
            self._catch_up()
        return self._values

    def nonzero(self) -> int:
        """How many nodes have a value other than zero."""
        if self._version != self._nodes.version:
            self._catch_up()
        return self._nonzero

    def edition(self) -> int:
        """Rises whenever a value may have changed."""
        if self._version != self._nodes.version:
            self._catch_up()
        return self._edition

    def holds(self, rows: Rows) -> Mask | None:
        """Where the value is other than zero; None if that is so on every node there is."""
        if self.nonzero() == len(self._nodes.row_of):
            return None
        return self._values[rows].astype(bool, copy=False)

    def _catch_up(self) -> None:
        nodes = self._nodes
        resized = len(self._values) != len(nodes.objects)
        changed = None if resized else nodes.changed_since(self._version)
        if changed is None:
            self._rebuild()
        if changed is None or self._patch(changed):
            self._edition += 1
            self._nonzero = int(np.count_nonzero(self._values))
        self._version = nodes.version

    def _patch(self, rows: Iterable[int]) -> bool:
        """Return whether that changed anything."""
        values, differs = self._values, False
        for row in rows:
            node, before = self._nodes.objects[row], values.item(row)
            values[row] = 0 if node is None else self._value_of(node)
            differs |= values.item(row) != before
        return differs

    def _rebuild(self) -> None:
        self._values = np.zeros(len(self._nodes.objects), self._values.dtype)
        if self._among is not None:
            self._patch(self._among())
        elif self._alike is not None:
            groups = self._alike.values()
            live = groups.nonzero()[0]
            sample = np.zeros(self._alike.size(), np.intp)
            sample[groups[live]] = live
            self._patch(sample.tolist())
            self._values[live] = self._values[sample[groups[live]]]
        else:
            self._patch(self._nodes.row_of.values())


class Groups(Column):
    """Numbers the distinct values of `trait(node)` from 1. None is 0."""

    def __init__(self, nodes: Journal, trait: Callable[[Node], Hashable]) -> None:
        self._numbers: dict[Hashable, int] = {None: 0}
        super().__init__(
            nodes, lambda node: self._numbers.setdefault(trait(node), len(self._numbers)), np.intp
        )

    def size(self) -> int:
        """One more than the highest number."""
        self.values()
        return len(self._numbers)

    def rows_with(self, value: Hashable) -> list[int]:
        groups = self.values()
        rows: list[int] = (groups == self._numbers.get(value, -1)).nonzero()[0].tolist()
        return rows

    def _catch_up(self) -> None:
        if len(self._numbers) > 2 * len(self._nodes.objects):  # most are of nodes long gone
            self._numbers = {None: 0}
            self._values = self._values[:0]
        super()._catch_up()


class Within(Column):
    """The numbers of some groups, on the nodes that are `eligible`, and elsewhere 0."""

    def __init__(self, nodes: Journal, groups: Groups, eligible: Column | None) -> None:
        super().__init__(nodes, lambda node: self._number(nodes.row_of[node.name]), np.intp)
        self._groups = groups
        self._eligible = eligible
        self._groups_edition = -1
        self._present: tuple[int, Array] = -1, self._values

    def present(self) -> Array:
        """The numbers that some node has."""
        if self._present[0] != self.edition():
            self._present = self._edition, np.bincount(self._values)[1:].nonzero()[0] + 1
        return self._present[1]

    def _number(self, row: int) -> Any:
        return self._groups[row] if self._eligible is None or self._eligible[row] else 0

    def _catch_up(self) -> None:
        if self._groups_edition != (edition := self._groups.edition()):  # all may be renumbered
            self._groups_edition, self._values = edition, self._values[:0]
        super()._catch_up()

    def _rebuild(self) -> None:
        eligible = True if self._eligible is None else self._eligible.values() != 0
        self._values = self._groups.values() * eligible


class Conjunction(Column):
    def __init__(self, nodes: Journal, parts: tuple[Column, ...]) -> None:
        super().__init__(nodes, lambda node: all(p[nodes.row_of[node.name]] for p in parts), bool)
        self._parts = parts

    def _rebuild(self) -> None:
        self._values = np.logical_and.reduce([part.values() != 0 for part in self._parts])
