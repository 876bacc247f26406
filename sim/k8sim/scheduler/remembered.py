"""Scores that follow from a pod's requests and a node's room, kept while replicas are placed."""

import numpy as np

from k8sim.scheduler.arrays import Array, Rows, Score, highest
from k8sim.scheduler.demand import Demand
from k8sim.scheduler.nodes import NodeTable
from k8sim.scheduler.plugin import Scorer
from k8sim.scheduler.pods import PodInfo

_SHORTEST_RUN = 8


class Remembered:
    """A scorer whose answers for the latest requests are patched row by row.

    Searches move around a large cluster, so one patch serves a whole round of them: on 5,000
    nodes a score takes 3 microseconds in place of 10. Where each search meets the node that the
    last one filled, nothing is kept.
    """

    def __init__(self, nodes: NodeTable, scorer: Scorer) -> None:
        self._nodes = nodes
        self._scorer = scorer
        self._demand: Demand | None = None
        self._run = 0
        self._scores: Array = np.zeros(0, np.int64)
        self._as_of = 0

    def score(self, pod: PodInfo, rows: Rows) -> Score:
        nodes, demand, last = self._nodes, pod.demand, self._demand
        if last and demand.requests == last.requests and demand.incoming == last.incoming:
            self._run += 1
        else:
            self._demand, self._run, self._as_of = demand, 0, 0
        if self._run < _SHORTEST_RUN or 3 * len(rows) > len(nodes.row_of):
            return self._scorer(pod, rows)
        if len(self._scores) != len(nodes.touched):
            self._scores, self._as_of = np.zeros(len(nodes.touched), np.int64), 0
        if highest(nodes.touched[rows]) > self._as_of:
            changed = (nodes.touched > self._as_of).nonzero()[0]
            self._scores[changed] = self._scorer(pod, changed)
            self._as_of = nodes.touches
        return self._scores[rows]
