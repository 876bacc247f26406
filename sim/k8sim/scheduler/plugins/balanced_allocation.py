"""NodeResourcesBalancedAllocation: favours nodes whose resources would be equally full."""

from typing import Any

import numpy as np

from k8sim.scheduler.arrays import HALF, PERCENT, WHOLE, ZERO, Array, Rows, Score
from k8sim.scheduler.plugin import Plugin, Scorer
from k8sim.scheduler.plugins.node_resources_fit import CPU_AND_MEMORY, WeightedResource
from k8sim.scheduler.pods import PodInfo
from k8sim.scheduler.remembered import Remembered
from k8sim_events.objects.meta import Model


class BalancedArgs(Model):
    resources: tuple[WeightedResource, ...] = ()


class NodeResourcesBalancedAllocation(Plugin):
    Args = BalancedArgs

    def setup(self) -> None:
        self._scored: tuple[WeightedResource, ...] = self.args.resources or CPU_AND_MEMORY
        self._scorer = Remembered(self.nodes, self.score).score
        self._names = {each.name for each in self._scored} - {"pods"}

    def pre_score(self, pod: PodInfo) -> Scorer:
        return self._scorer

    def score(self, pod: PodInfo, rows: Rows) -> Score:
        requests = pod.requests
        if self._names.isdisjoint(requests):
            return 0
        fractions, offers, everywhere = [], [], True
        for scored in self._scored:
            if not scored.counts_for(requests):
                continue
            resource = self.nodes.resources[scored.name]
            allocatable = resource.allocatable[rows]
            offers.append(allocatable)
            left = np.maximum(resource.free[rows] - requests.get(scored.name, 0), ZERO)
            used = allocatable - left
            if resource.offered_by < len(self.nodes.row_of):
                everywhere, allocatable = False, np.maximum(allocatable, 1)
            fractions.append(used / allocatable)
        if everywhere and len(fractions) == 2:
            deviation = _half_gap(*fractions)
        else:
            deviation = _deviation(np.array(fractions), np.array(offers) > 0)
        score: Array = ((WHOLE - deviation) * PERCENT).astype(np.int64)
        return score


def _half_gap(first: Array, second: Array) -> Any:
    return np.abs(first - second) * HALF


def _deviation(fractions: Array, offered: Array) -> Any:
    """Over the resources that each node has. Two get their own formula, which rounds otherwise."""
    counts = offered.sum(axis=0)
    mean = fractions.sum(axis=0) / np.maximum(counts, 1)
    variance = ((fractions - mean) ** 2 * offered).sum(axis=0) / np.maximum(counts, 1)
    gap = _half_gap(fractions.max(axis=0), np.where(offered, fractions, 1).min(axis=0))
    return np.where(counts == 2, gap, np.sqrt(variance))
