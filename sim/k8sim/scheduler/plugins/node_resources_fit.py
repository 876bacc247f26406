"""NodeResourcesFit: a pod needs room, and nodes are scored by how full it would leave them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, field

from k8sim.scheduler.arrays import HUNDRED, ZERO, Mask, Rows, Score, rounded
from k8sim.scheduler.config import Percent
from k8sim.scheduler.plugin import Plugin, Reads, Rejection, Scorer
from k8sim.scheduler.pods import PodInfo
from k8sim.scheduler.remembered import Remembered
from k8sim_events.facts import Event
from k8sim_events.facts.pods import PodBound, PodTerminating
from k8sim_events.objects.meta import Model, Value
from k8sim_events.objects.quantity import Amounts

_ALWAYS_SCORED = ("cpu", "memory", "ephemeral-storage")


class WeightedResource(Value, frozen=True):
    name: str
    weight: Percent = 1

    def counts_for(self, requests: Amounts) -> bool:
        """An extended resource counts only for pods that request it."""
        return self.name in _ALWAYS_SCORED or (self.name in requests and self.name != "pods")


CPU_AND_MEMORY = (WeightedResource("cpu"), WeightedResource("memory"))


class ShapePoint(Model):
    utilization: Percent = 0
    score: Annotated[int, Meta(ge=0, le=10)] = 0


class Ratio(Model):
    shape: Annotated[tuple[ShapePoint, ...], Meta(min_length=1)]

    def __post_init__(self) -> None:
        if any(left.utilization >= right.utilization for left, right in pairwise(self.shape)):
            raise ValueError("list the shape's points by rising utilization")

    def score_at(self, utilization: int) -> int:
        """Mirrors BuildBrokenLinearFunction."""
        if utilization <= self.shape[0].utilization:
            return 10 * self.shape[0].score
        for left, right in pairwise(self.shape):
            if utilization <= right.utilization:
                rise = 10 * (right.score - left.score) * (utilization - left.utilization)
                return 10 * left.score + int(rise / (right.utilization - left.utilization))
        return 10 * self.shape[-1].score


class ScoringStrategy(Model):
    type: Literal["LeastAllocated", "MostAllocated", "RequestedToCapacityRatio"] = "LeastAllocated"
    resources: tuple[WeightedResource, ...] = ()
    requested_to_capacity_ratio: Ratio | None = None

    def __post_init__(self) -> None:
        if self.type == "RequestedToCapacityRatio" and self.requested_to_capacity_ratio is None:
            raise ValueError("this type needs requestedToCapacityRatio.shape")


class FitArgs(Model):
    scoring_strategy: ScoringStrategy = field(default_factory=ScoringStrategy)
    ignored_resources: tuple[str, ...] = ()
    ignored_resource_groups: tuple[str, ...] = ()


class NodeResourcesFit(Plugin):
    Args = FitArgs
    reads = Reads.RESIDENTS

    def setup(self) -> None:
        strategy: ScoringStrategy = self.args.scoring_strategy
        self._scored = strategy.resources or CPU_AND_MEMORY
        self._least = strategy.type == "LeastAllocated"
        self._curve = None
        if strategy.type == "RequestedToCapacityRatio" and strategy.requested_to_capacity_ratio:
            self._curve = np.array(
                [*map(strategy.requested_to_capacity_ratio.score_at, range(101))]
            )
        self._scorer = Remembered(self.nodes, self.score).score
        self._ignores = bool(self.args.ignored_resources or self.args.ignored_resource_groups)

    def checked(self, pod: PodInfo) -> Amounts:
        if not self._ignores:
            return pod.requests
        return {name: amount for name, amount in pod.requests.items() if not self._ignored(name)}

    def filter(self, pod: PodInfo, rows: Rows) -> Mask | None:
        nodes, passed = self.nodes, None
        for name, amount in self.checked(pod).items():
            if self.cache.trial or not nodes.all_have(name, amount):
                passes = nodes.resources[name].free[rows] >= amount
                passed = passes if passed is None else passed & passes
        return passed

    def rejections(self, pod: PodInfo, rows: Rows) -> Iterator[Rejection]:
        for name, amount in self.checked(pod).items():
            short = self.nodes.free(name, rows) < amount
            if name == "pods":
                yield Rejection("Too many pods", short, True)
            elif short.any():
                large_enough = self.nodes.allocatable(name, rows) >= amount
                yield Rejection(f"Insufficient {name}", short, large_enough)

    def wakes(self, pod: PodInfo, event: Event, record: Any) -> bool:
        return not isinstance(event, PodTerminating | PodBound)

    def pre_score(self, pod: PodInfo) -> Scorer:
        return self._scorer

    def score(self, pod: PodInfo, rows: Rows) -> Score:
        requests = pod.demand.incoming
        total: Any = None
        weights: Any = 0
        for scored in self._scored:
            if not scored.counts_for(requests):
                continue
            resource = self.nodes.resources[scored.name]
            allocatable = resource.allocatable[rows]
            left = np.maximum(resource.spare[rows] - requests.get(scored.name, 0), ZERO)
            share = (left if self._least else allocatable - left) * HUNDRED
            weight: Any = scored.weight or 1
            if resource.offered_by < len(self.nodes.row_of):
                weight = weight * (allocatable > 0)
                allocatable = np.maximum(allocatable, 1)
            share //= allocatable
            if self._curve is not None:
                share = self._curve[share]
                weight = weight * (share > 0)
            if not isinstance(weight, int) or weight != 1:
                share *= weight
            total = share if total is None else total + share
            weights = weights + weight
        if total is None:
            return 0
        if not isinstance(weights, int):
            weights = np.maximum(weights, 1)
        score: Score = total // weights if self._curve is None else rounded(total / weights)
        return score

    def _ignored(self, name: str) -> bool:
        group, extended, _ = name.partition("/")
        return bool(extended) and (
            name in self.args.ignored_resources or group in self.args.ignored_resource_groups
        )
