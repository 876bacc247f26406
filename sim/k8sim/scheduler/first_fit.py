"""An index that finds the first parked pod to fit without reading the whole queue."""

from collections.abc import Callable, Mapping, Sequence
from math import isqrt

import numpy as np

from k8sim.scheduler.arrays import Array, Mask

_BLOCK = 128


class FirstFit:
    """Slots in the queue's order, in blocks, with the least that any of a block needs.

    It is a snapshot. Slots that change are set aside and always read, until so many have changed
    that a new index pays.
    """

    def __init__(self, taken: Mask, ranks: Sequence[Array], needs: Mapping[str, Array]) -> None:
        slots = taken.nonzero()[0]
        slots = slots[np.lexsort([each[slots] for each in reversed(ranks)])]
        self._blocks = np.pad(slots, (0, -len(slots) % _BLOCK), "edge").reshape(-1, _BLOCK)
        self._least = {name: each[self._blocks].min(axis=1) for name, each in needs.items()}
        self._changed = np.zeros(len(taken), bool)
        self._aside = np.zeros(4 * isqrt(len(taken)), np.intp)
        self._count = 0

    def note(self, slot: int) -> bool:
        """A slot was taken or left, or its rank changed. Return whether the index is still good."""
        if slot >= len(self._changed) or self._count == len(self._aside):
            return False
        if not self._changed[slot]:
            self._changed[slot] = True
            self._aside[self._count] = slot
            self._count += 1
        return True

    def shortlist(self, room: Mapping[str, int], fitting: Callable[[Array], Array]) -> Array:
        """Some slots that are `fitting`, the first among them. None needs more than `room`."""
        hopeful = np.ones(len(self._blocks), bool)
        for name, least in self._least.items():
            hopeful &= least <= room[name]
        blocks, found = hopeful.nonzero()[0], self._aside[:0]
        start, count = 0, 1
        while start < len(blocks) and not len(found):
            slots = self._blocks[blocks[start : start + count]].ravel()
            found = fitting(slots[~self._changed[slots]])
            start, count = start + count, 4 * count
        return np.concatenate([found, fitting(self._aside[: self._count])])
