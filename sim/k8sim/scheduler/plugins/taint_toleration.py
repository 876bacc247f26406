"""TaintToleration: hard taints bar a pod, and PreferNoSchedule taints count against a node."""

from functools import lru_cache

import numpy as np

from k8sim.scheduler.arrays import Rows, Score, share_of_highest
from k8sim.scheduler.columns import Column, Groups
from k8sim.scheduler.node_filter import NodeFilter
from k8sim.scheduler.nodes import NodeTable
from k8sim.scheduler.plugin import Filter, Plugin, Scorer
from k8sim.scheduler.pods import PodInfo
from k8sim_events.objects.fit import untolerated_taint
from k8sim_events.objects.node import Node
from k8sim_events.objects.placement import Toleration, toleration_for


class TaintToleration(Plugin):
    def setup(self) -> None:
        # Most forms differ in other things than their tolerations.
        self._filter_for = lru_cache(256)(self._make_filter)
        self._scorer_for = lru_cache(256)(self._make_scorer)

    def pre_filter(self, pod: PodInfo) -> Filter:
        return self._filter_for(pod.spec.tolerations)

    def pre_score(self, pod: PodInfo) -> Scorer:
        return self._scorer_for(pod.spec.tolerations)

    def _make_filter(self, tolerations: tuple[Toleration, ...]) -> Filter:
        return NodeFilter(tolerated(self.nodes, tolerations), "node(s) had untolerated taint(s)")

    def _make_scorer(self, tolerations: tuple[Toleration, ...]) -> Scorer:
        def count(node: Node) -> int:
            soft = (taint for taint in node.spec.taints if taint.effect == "PreferNoSchedule")
            return sum(toleration_for(taint, tolerations) is None for taint in soft)

        key = "soft taints", tolerations
        against = self.nodes.column(key, count, np.int64, alike=_by_taints(self.nodes))

        def score(pod: PodInfo, rows: Rows) -> Score:
            return 100 - share_of_highest(against[rows]) if against.nonzero() else 100

        return score


def tolerated(nodes: NodeTable, tolerations: tuple[Toleration, ...]) -> Column:
    """The nodes whose hard taints are all tolerated."""
    return nodes.column(
        ("tolerated", tolerations),
        lambda node: untolerated_taint(node.spec.taints, tolerations) is None,
        alike=_by_taints(nodes),
    )


def _by_taints(nodes: NodeTable) -> Groups:
    return nodes.groups("taints", lambda node: tuple(map(str, node.spec.taints)))
