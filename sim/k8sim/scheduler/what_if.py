"""Where would a pod fit, if nodes were added and pods were moved? Nothing reaches the log."""

from collections.abc import Iterable
from contextlib import ExitStack

import numpy as np

from k8sim.scheduler.arrays import Rows
from k8sim.scheduler.pods import NOWHERE, PodInfo
from k8sim.scheduler.scheduler import Scheduler
from k8sim_events.objects.node import Node
from k8sim_events.state import LivePod


class WhatIf(ExitStack):
    """Changes last until the `with` block ends. Blocks nest; do not emit or yield inside one."""

    def __init__(self, scheduler: Scheduler) -> None:
        super().__init__()
        self._scheduler = scheduler
        self._cache = scheduler.cache

    def pod(self, live: LivePod) -> PodInfo:
        """The scheduler's view of a pod, which need not be in the state."""
        known = self._scheduler.informer.pods.get(live.ref)
        return known if known and known.live is live else self._cache.describe(live)

    def add_node(self, node: Node) -> None:
        if node.name in self._cache.nodes.row_of:
            raise ValueError(f"there is a node {node.name} already")
        self._cache.put_node(node)
        self.callback(self._cache.drop_node, node.name)

    def move(self, pod: PodInfo, node: str | None) -> None:
        """Put a pod on a node, whether it fits or not; with None, on no node."""
        self.callback(self._put, pod, pod.row, pod.nominated_row)
        self._put(pod, NOWHERE if node is None else self._cache.nodes.row_of[node], NOWHERE)

    def feasible(self, pod: PodInfo, among: Iterable[str] | None = None) -> list[str]:
        """The nodes that pass its profile's filters. To ask about a placed pod, move it first."""
        nodes = self._cache.nodes
        rows = self.feasible_rows(pod, None if among is None else nodes.rows_named(among))
        return [nodes.node(row).name for row in rows.tolist()]

    def feasible_rows(self, pod: PodInfo, among: Rows | None = None) -> Rows:
        profile = self._scheduler.profile_of(pod)
        filters = profile and profile.compile(pod).filters
        if not filters or filters.refused(pod):
            return np.zeros(0, np.intp)
        rows = filters.worth_examining() if among is None else among
        return rows[filters.fitting(pod, rows)] if len(rows) else rows

    def scores(self, pod: PodInfo, among: Iterable[str]) -> dict[str, dict[str, int]]:
        """Each plugin's weighted score on each of these nodes, which should be feasible."""
        scores: dict[str, dict[str, int]] = {name: {} for name in among}
        rows, profile = self._cache.nodes.rows_named(scores), self._scheduler.profile_of(pod)
        for plugin, scorer, weight in profile.compile(pod).scorers if profile and scores else ():
            weighted = np.broadcast_to(scorer(pod, rows), rows.shape) * weight
            for by_plugin, score in zip(scores.values(), weighted.tolist(), strict=True):
                by_plugin[plugin] = score
        return scores

    def _put(self, pod: PodInfo, row: int, nominated_row: int) -> None:
        self._cache.lift(pod)
        if row != NOWHERE:
            self._cache.place(pod, row)
        self._cache.nominate(pod, nominated_row)
