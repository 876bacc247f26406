"""The pods on each node as matrices, so that many nodes can be tried at once.

Each matrix has a column for each node. Layer k holds every node's kth most important pod.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from k8sim.scheduler.arrays import Array, Mask, Rows, highest
from k8sim.scheduler.pods import Form, PodInfo
from k8sim_events.durations import SECOND

NOT_STARTED = 2**62
COUNT = ""
_MOST_PRIORITIES = 64


class Roster:
    """The matrices are patched only when asked for: a run without preemption never pays."""

    def __init__(self) -> None:
        self.pods: dict[int, dict[PodInfo, None]] = {}
        """By row, for rows that have any."""
        self.stale: dict[int, None] = {}
        self.ranked: dict[int, list[PodInfo]] = {}
        self.counts: Array = np.zeros(0, np.intp)
        self.traits: dict[str, Array] = {}
        self.requests: dict[str, Array] = {}
        self._layers = 0
        self._below: dict[int, tuple[Mask, dict[str, Array]]] = {}
        """By priority, the sums that `below` last gave, and for which rows they still hold."""

    def on(self, row: int) -> list[PodInfo]:
        return list(self.pods.get(row, ()))

    def add(self, row: int, pod: PodInfo) -> None:
        self.pods.setdefault(row, {})[pod] = None
        self.stale[row] = None

    def remove(self, row: int, pod: PodInfo) -> None:
        del self.pods[row][pod]
        if not self.pods[row]:
            del self.pods[row]
        self.stale[row] = None

    def catch_up(self, capacity: int) -> None:
        layers = max([self._layers, 1, *(len(self.pods.get(row, ())) for row in self.stale)])
        if layers > self._layers or capacity > len(self.counts):
            self._layers = 1 << (layers - 1).bit_length()
            self.counts = np.zeros(capacity, np.intp)
            self.traits = {name: self._blank() for name in ("priority", "started", "form")}
            self.requests = {}
            self.stale |= dict.fromkeys(self.pods)
            self._below.clear()
        if self.stale:
            for current, _ in self._below.values():
                current[list(self.stale)] = False
        for row in self.stale:
            self._rewrite(row)
        self.stale.clear()

    def below(self, priority: int, rows: Rows) -> dict[str, Array]:
        """For each row, what pods of lower priority request in all, and under COUNT how many.

        Kept between calls: on 12,000 full nodes, summing afresh was two thirds of a run.
        """
        if priority not in self._below:
            if len(self._below) >= _MOST_PRIORITIES:
                self._below.clear()
            self._below[priority] = np.zeros(len(self.counts), bool), {}
        current, sums = self._below[priority]
        for name in (COUNT, *self.requests):
            if name not in sums:
                sums[name] = np.zeros(len(self.counts), np.int64)
        if len(changed := rows[~current[rows]]):
            crowd = Crowd(self, changed)
            lower = crowd.lower(priority)
            sums[COUNT][changed] = lower.sum(axis=0)
            for name, requests in crowd.requests.items():
                sums[name][changed] = (requests * lower).sum(axis=0)
            current[changed] = True
        return {name: column[rows] for name, column in sums.items()}

    def _blank(self) -> Array:
        return np.zeros((self._layers, len(self.counts)), np.int64)

    def _rewrite(self, row: int) -> None:
        # Mirrors MoreImportantPod.
        pods = sorted(self.pods.get(row, ()), key=lambda pod: (-pod.priority, _started(pod)))
        self.ranked[row] = pods
        count = self.counts[row] = len(pods)
        self.traits["priority"][:count, row] = [pod.priority for pod in pods]
        self.traits["started"][:count, row] = [_started(pod) for pod in pods]
        self.traits["form"][:count, row] = [pod.form.number for pod in pods]
        for pod in pods:
            for name in pod.requests:
                if name not in self.requests:
                    self.requests[name] = self._blank()
        for name, matrix in self.requests.items():
            matrix[:count, row] = [pod.requests.get(name, 0) for pod in pods]


class Crowd:
    """The part of a roster that is on some rows. Only cells that are `present` mean anything."""

    def __init__(self, roster: Roster, rows: Rows) -> None:
        self.rows = rows
        self._roster = roster
        self._counts = roster.counts[rows]
        self._layers = highest(self._counts) if len(rows) else 0
        self.shape = self._layers, len(rows)
        self._weights: dict[Callable[[Form], int], Array] = {}

    @cached_property
    def present(self) -> Mask:
        present: Mask = np.arange(self._layers)[:, None] < self._counts
        return present

    @cached_property
    def priority(self) -> Array:
        return self._cut(self._roster.traits["priority"])

    def lower(self, priority: int) -> Mask:
        return self.present & (self.priority < priority)

    def below(self, priority: int) -> dict[str, Array]:
        return self._roster.below(priority, self.rows)

    @cached_property
    def started(self) -> Array:
        return self._cut(self._roster.traits["started"])

    @cached_property
    def requests(self) -> dict[str, Array]:
        return {name: self._cut(matrix) for name, matrix in self._roster.requests.items()}

    def weights(self, weigh: Callable[[Form], int]) -> Array:
        """`weigh(form)` in each cell, with one call for each form."""
        if weigh not in self._weights:
            samples, which = self.forms
            weights = [0, *(weigh(sample.form) for sample in samples)]
            self._weights[weigh] = np.array(weights, np.int64)[which]
        return self._weights[weigh]

    def pod(self, layer: int, column: int) -> PodInfo:
        return self._roster.ranked[self.rows.item(column)][layer]

    def pods(self, cells: Mask, first_layer: int = 0) -> Iterator[tuple[PodInfo, int]]:
        """The pod and the row of each of these cells."""
        layers, columns = cells.nonzero()
        for layer, column in zip((layers + first_layer).tolist(), columns.tolist(), strict=True):
            yield self.pod(layer, column), self.rows.item(column)

    def cell_of(self, pod: PodInfo, row: int) -> tuple[int, Mask]:
        return self._roster.ranked[row].index(pod), self.rows == row

    @cached_property
    def forms(self) -> tuple[list[PodInfo], Array]:
        """One pod of each form, and in each cell the place of its own in that list, from 1."""
        numbers = self._cut(self._roster.traits["form"])[self.present]
        _, firsts, inverse = np.unique(numbers, return_index=True, return_inverse=True)
        layers, columns = (axis[firsts].tolist() for axis in self.present.nonzero())
        which = np.zeros(self.present.shape, np.intp)
        which[self.present] = inverse + 1
        return list(map(self.pod, layers, columns)), which

    def _cut(self, matrix: Array) -> Array:
        return matrix[: self._layers].take(self.rows, axis=1)


def _started(pod: PodInfo) -> int:
    """As the API server stores it: to the second."""
    return NOT_STARTED if pod.live.bound_at is None else pod.live.bound_at // SECOND
