"""Pods taken off and put on many nodes at once, each node as if the others were untouched."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Protocol

import numpy as np

from k8sim.scheduler.arrays import Array, Mask, Rows
from k8sim.scheduler.nodes import NodeTable
from k8sim.scheduler.pods import Form, PodInfo
from k8sim.scheduler.roster import COUNT, Crowd


class Keeper(Protocol):
    """One who keeps figures of its own about the pods on each node."""

    def placed(self, pod: PodInfo, row: int) -> None: ...
    def lifted(self, pod: PodInfo, row: int) -> None: ...


class Trial:
    """Free resources and keepers' figures change in place until `undo`.

    Counts that span nodes cannot, so their filters ask what was `added` and `removed`.
    """

    def __init__(
        self, nodes: NodeTable, rows: Rows, keepers: Sequence[Keeper], residents: Crowd | None
    ) -> None:
        self.rows = rows
        self.has_guests = False
        self._nodes = nodes
        self._keepers = keepers
        self._residents = residents
        shape = residents.shape if residents else (0, 0)
        self._taken: Callable[[], Mask] = lambda: np.zeros(shape, bool)
        self._back: Mask = np.zeros(shape, bool)
        self._guests: tuple[Crowd, Mask] | None = None
        self._free_before: dict[str, Array] = {}

    def removed(self, weigh: Callable[[Form], int]) -> Array:
        """For each row, the weight of the pods taken off, even if they were put back since."""
        if self._residents is None:
            return np.zeros(len(self.rows), np.int64)
        return _sum(self._residents.weights(weigh), self._taken())

    def added(self, weigh: Callable[[Form], int]) -> Array:
        """For each row, the weight of the pods put back and of those nominated."""
        total = np.zeros(len(self.rows), np.int64)
        if self._residents is not None:
            total += _sum(self._residents.weights(weigh), self._back)
        if self._guests is not None and self.has_guests:
            total += _sum(self._guests[0].weights(weigh), self._guests[1])
        return total

    def take_off_below(self, priority: int) -> None:
        """All pods of lower priority. Unless a rule asks which they are, their sums will do."""
        crowd = self._residents
        assert crowd is not None
        self._taken = cache(lambda: crowd.lower(priority))
        for name, freed in crowd.below(priority).items():
            if name != COUNT:
                self._shift(name, freed)
        if self._keepers:
            self._tell_keepers(crowd, self._taken(), 0, -1)

    def put_back(self, layer: int, columns: Mask, sign: int = 1) -> None:
        """With a sign of -1, take them off again."""
        assert self._residents is not None
        self._back[layer] ^= columns
        self._move(self._residents, columns[None], layer, sign)

    def invite(self, nominated: Crowd, cells: Mask) -> None:
        self._guests = nominated, cells
        self.host(True)

    def host(self, hosting: bool) -> None:
        """Put the nominated pods on, or take them off."""
        if self._guests is not None and hosting != self.has_guests:
            self.has_guests = hosting
            self._move(*self._guests, 0, 1 if hosting else -1)

    def undo(self) -> None:
        if self._keepers:
            self.host(False)
            if self._residents is not None:
                self._move(self._residents, self._taken() & ~self._back, 0, 1)
        for name, free in self._free_before.items():
            self._nodes.resources[name].free[self.rows] = free

    def _move(self, crowd: Crowd, cells: Mask, first_layer: int, sign: int) -> None:
        layers = slice(first_layer, first_layer + len(cells))
        for name, requests in crowd.requests.items():
            moved = _sum(requests[layers], cells)
            self._shift(name, -moved if sign > 0 else moved)
        self._tell_keepers(crowd, cells, first_layer, sign)

    def _shift(self, name: str, freed: Array) -> None:
        column = self._nodes.resources[name].free
        free = column[self.rows]
        self._free_before.setdefault(name, free)
        column[self.rows] = free + freed

    def _tell_keepers(self, crowd: Crowd, cells: Mask, first_layer: int, sign: int) -> None:
        for keeper in self._keepers:
            tell = keeper.placed if sign > 0 else keeper.lifted
            for pod, row in crowd.pods(cells, first_layer):
                tell(pod, row)


def _sum(values: Array, cells: Mask) -> Array:
    total: Array = values[0] * cells[0] if len(cells) == 1 else (values * cells).sum(axis=0)
    return total
