"""LowNodeUtilization and HighNodeUtilization, which go by requests over allocatable."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from k8sim.descheduler.policy import HighNodeUtilization, LowNodeUtilization, Percents, Utilization
from k8sim.descheduler.strategy import Strategy, least_important_first
from k8sim.descheduler.survey import Survey
from k8sim.scheduler import Mask
from k8sim.scheduler.arrays import Array
from k8sim_events.objects.fit import untolerated_taint
from k8sim_events.objects.node import Node
from k8sim_events.state import LivePod

U = TypeVar("U", bound=Utilization)


class _Usage:
    """Matrices with a row for each resource, and a column for each of the survey's nodes."""

    def __init__(self, survey: Survey, thresholds: Percents) -> None:
        table, rows = survey.scheduler.cache.nodes, survey.rows
        self.names = list(dict.fromkeys(("cpu", "memory", "pods", *thresholds)))
        self.allocatable = np.array([table.allocatable(name, rows) for name in self.names], float)
        self.requested = np.array([table.requested(name, rows) for name in self.names], float)
        self.percent = 100 * self.requested / np.maximum(self.allocatable, 1)
        cordoned = table.column("descheduler/cordoned", lambda node: node.spec.unschedulable)
        self.schedulable: Mask = ~cordoned[rows]

    def levels(self, thresholds: Percents, deviation: int = 0) -> Array:
        """A resource that is not named has 100. With a `deviation`, that way from the mean."""
        levels = np.array([thresholds.get(name, np.nan) for name in self.names])
        if deviation:
            levels = np.clip(self.percent.mean(axis=1) + deviation * levels, 0, 100)
        return np.where(np.isnan(levels), 100, levels).reshape(-1, 1)

    def within(self, levels: Array) -> Mask:
        return np.asarray((self.percent <= levels).all(axis=0))

    def of(self, pod: LivePod) -> Array:
        return np.array([pod.shape.requests.get(n, 0) + (n == "pods") for n in self.names], float)


class _Rebalancing(Strategy[U]):
    def enough(self, underused: Mask) -> bool:
        return self.args.number_of_nodes < int(underused.sum()) < len(underused)

    def takes(self, pod: LivePod) -> bool:
        return self.args.evictable_namespaces.admit(pod.namespace)

    def shift(
        self,
        usage: _Usage,
        sources: Sequence[int],
        destinations: Mask,
        target: Array | None = None,
        most: int | None = None,
    ) -> None:
        """Evict while the destinations have room between them: evictPodsFromSourceNodes.

        With a `target`, they are filled and a source is emptied only that far.
        """
        table, rows = self.survey.scheduler.cache.nodes, self.survey.rows
        full = usage.allocatable if target is None else np.floor(usage.allocatable * target / 100)
        room = (full - usage.requested)[:, destinations].sum(axis=1)
        taints = {table.node(row).spec.taints for row in rows[destinations].tolist()}
        for column in sources:
            node, load, evicted = table.node(rows.item(column)), usage.requested[:, column], 0
            if (room < 1).any():
                return
            reason = _describe(node, usage, column, "under" if target is None else "over")
            pods = self.survey.state.pods_on(node.name).values()
            for pod in least_important_first(p for p in pods if p.active and self.takes(p)):
                relieved = target is not None and (load <= full[:, column]).all()
                if relieved or evicted == most or (room < 1).any():
                    break
                tolerations = pod.spec.tolerations
                welcome = any(not untolerated_taint(each, tolerations) for each in taints)
                if welcome and self.evict(pod, reason):
                    load, room, evicted = load - usage.of(pod), room - usage.of(pod), evicted + 1


class LowUtilization(_Rebalancing[LowNodeUtilization]):
    def run(self, changed: Sequence[LivePod], *, upheaval: bool) -> None:
        args, usage = self.args, _Usage(self.survey, self.args.thresholds)
        deviation = int(args.use_deviation_thresholds)
        target = usage.levels(args.target_thresholds, deviation)
        underused = usage.within(usage.levels(args.thresholds, -deviation)) & usage.schedulable
        overused = ~usage.within(target) & ~underused
        if self.enough(underused):
            sources = _emptiest_first(usage, overused)[::-1]
            self.shift(usage, sources, underused, target, args.eviction_limits.node)


class HighUtilization(_Rebalancing[HighNodeUtilization]):
    def takes(self, pod: LivePod) -> bool:
        asks = any(pod.shape.requests.get(name) for name in self.args.thresholds)
        return super().takes(pod) and (asks or not self.args.eviction_modes)

    def run(self, changed: Sequence[LivePod], *, upheaval: bool) -> None:
        usage = _Usage(self.survey, self.args.thresholds)
        underused = usage.within(usage.levels(self.args.thresholds))
        if self.enough(underused):
            self.shift(usage, _emptiest_first(usage, underused), ~underused & usage.schedulable)


def _emptiest_first(usage: _Usage, among: Mask) -> list[int]:
    """Upstream adds up amounts of every unit, so that memory decides."""
    columns = among.nonzero()[0]
    order: list[int] = columns[
        usage.requested[:, columns].sum(axis=0).argsort(kind="stable")
    ].tolist()
    return order


def _describe(node: Node, usage: _Usage, column: int, side: str) -> str:
    shares = zip(usage.names, usage.percent[:, column].tolist(), strict=True)
    figures = ", ".join(f"{name} {share:.0f}%" for name, share in shares)
    return f"{node.name} is {side}used ({figures})"
