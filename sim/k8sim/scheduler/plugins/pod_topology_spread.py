"""PodTopologySpread: keeps the pods that a selector matches evenly spread over domains."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import numpy as np
from msgspec.structs import replace

from k8sim.scheduler.arrays import HUNDRED, Array, Mask, Rows, Score, highest, lowest, rounded
from k8sim.scheduler.cache import Cache
from k8sim.scheduler.columns import Column
from k8sim.scheduler.plugin import Checklist, Filter, Plugin, Reads, Scorer
from k8sim.scheduler.plugins.node_affinity import selected
from k8sim.scheduler.plugins.taint_toleration import tolerated
from k8sim.scheduler.pods import PodInfo
from k8sim.scheduler.siblings import Siblings
from k8sim.scheduler.terms import Scope, rules_of
from k8sim_events.facts import Event
from k8sim_events.facts.objects import Relabelled
from k8sim_events.facts.pods import PodTerminating
from k8sim_events.objects.meta import Model
from k8sim_events.objects.node import HOSTNAME, ZONE, Node
from k8sim_events.objects.placement import TopologySpreadConstraint as Constraint
from k8sim_events.objects.selectors import LabelSelector, Requirement
from k8sim_events.state import LivePod

_SKEWED = "node(s) didn't match pod topology spread constraints"
_SYSTEM_DEFAULTS = (
    Constraint(3, HOSTNAME, "ScheduleAnyway"),
    Constraint(5, ZONE, "ScheduleAnyway"),
)


class SpreadArgs(Model):
    defaulting_type: Literal["System", "List"] = "System"
    default_constraints: tuple[Constraint, ...] = ()

    def __post_init__(self) -> None:
        if self.default_constraints and self.defaulting_type != "List":
            raise ValueError("defaultConstraints need defaultingType: List")
        if any(each.label_selector or each.max_skew < 1 for each in self.default_constraints):
            raise ValueError("a default constraint has no labelSelector, and a maxSkew above 0")


class PodTopologySpread(Plugin):
    Args = SpreadArgs

    def setup(self) -> None:
        self._system = self.args.defaulting_type == "System"
        self._defaults = _SYSTEM_DEFAULTS if self._system else self.args.default_constraints
        self._siblings = Siblings(self.sim, self.cache.recompile)

    def pre_filter(self, pod: PodInfo) -> Filter | None:
        constraints = self._constraints(pod, "DoNotSchedule")
        keys = tuple(each.topology_key for each in constraints)
        spreads = [_Spread(self.cache, pod, each, keys) for each in constraints]
        return _Hard(self.cache, spreads) if spreads else None

    def pre_score(self, pod: PodInfo) -> Scorer | None:
        constraints = self._constraints(pod, "ScheduleAnyway")
        strict = bool(pod.spec.topology_spread_constraints) or not self._system
        keys = tuple(each.topology_key for each in constraints) if strict else ()
        spreads = [_Spread(self.cache, pod, each, keys) for each in constraints]
        return _Soft(spreads, strict).score if spreads else None

    def _constraints(self, pod: PodInfo, action: str) -> list[Constraint]:
        own = pod.spec.topology_spread_constraints
        chosen = [each for each in own or self._defaults if each.when_unsatisfiable == action]
        if own or not chosen:
            return chosen
        selector = self._siblings.selector(pod.live)
        if selector.empty:
            return []
        return [replace(each, label_selector=selector, match_label_keys=()) for each in chosen]


class _Spread:
    """One constraint, and its counts over the nodes that have all of `keys` and are included."""

    def __init__(
        self, cache: Cache, pod: PodInfo, constraint: Constraint, keys: tuple[str, ...]
    ) -> None:
        census, key = cache.census, constraint.topology_key
        rules = rules_of(constraint.label_selector)
        if same := [name for name in constraint.match_label_keys if name in pod.labels]:
            # Admission has merged these, except in pods from before Kubernetes 1.34.
            rules = tuple(sorted({*rules, *(Requirement(k, "In", (pod.labels[k],)) for k in same)}))
        self.scope = Scope(rules, (pod.namespace,))
        self.max_skew = constraint.max_skew
        self.honors_taints = constraint.node_taints_policy == "Honor"
        self.min_domains = constraint.min_domains or 1
        self.selects_itself = census.covers(self.scope, pod.namespace, pod.labels)
        self.domains = cache.nodes.domains(key)
        self.by_node = key == HOSTNAME and constraint.when_unsatisfiable == "ScheduleAnyway"
        # An empty selector counts no pod.
        counted = self.scope if rules else Scope(rules_of(None), ())
        tally = census.matching(counted, with_terminating=False)
        if self.by_node:
            self.counts = census.by_domain(tally, None)
        else:
            self.counts = census.by_domain(tally, key, _included(cache, pod, constraint, keys))


def _included(
    cache: Cache, pod: PodInfo, constraint: Constraint, keys: tuple[str, ...]
) -> Column | None:
    nodes = cache.nodes
    parts: list[Column] = [nodes.domains(key) for key in keys if key != constraint.topology_key]
    if constraint.node_affinity_policy != "Ignore" and (column := selected(nodes, pod.spec)):
        parts.append(column)
    if constraint.node_taints_policy == "Honor":
        parts.append(tolerated(nodes, pod.spec.tolerations))
    return nodes.all_of(*parts) if parts else None


class _Hard(Checklist):
    reads = Reads.DOMAINS

    def __init__(self, cache: Cache, spreads: list[_Spread]) -> None:
        self._cache = cache
        self._spreads = spreads
        self.minds_taints = any(spread.honors_taints for spread in spreads)

    def checks(self, pod: PodInfo, rows: Rows) -> Iterator[tuple[Mask, str, bool]]:
        for spread in self._spreads:
            if (labelled := spread.domains.holds(rows)) is not None:
                yield labelled, f"{_SKEWED} (missing required label)", False
            yield self._within_skew(spread, rows), _SKEWED, True

    def watches(self) -> Iterable[LabelSelector]:
        return [spread.scope.selector for spread in self._spreads]

    def pivots(self) -> Iterable[Rows]:
        """Only the loss of the emptiest domains raises the limit on the others."""
        return [
            spread.counts.emptiest()
            for spread in self._spreads
            if len(spread.counts.present()) >= spread.min_domains
        ]

    def barring_label(self, row: int) -> str:
        rows = np.array([row])
        for spread in self._spreads:
            if not (spread.domains[row] and self._within_skew(spread, rows)[0]):
                return spread.counts.label
        return ""

    def wakes(self, pod: PodInfo, event: Event, record: Any) -> bool:
        if not isinstance(record, LivePod) or isinstance(event, PodTerminating):
            return isinstance(record, Node)
        seen = [record.labels, event.before] if isinstance(event, Relabelled) else [record.labels]
        covers = self._cache.census.covers
        return any(
            covers(spread.scope, record.namespace, labels)
            for spread in self._spreads
            for labels in seen
        )

    def _within_skew(self, spread: _Spread, rows: Rows) -> Mask:
        counts = spread.counts.at(rows, self._cache.trial)
        allowed = self._fewest(spread, rows, counts) + spread.max_skew - spread.selects_itself
        within: Mask = counts <= allowed
        return within

    def _fewest(self, spread: _Spread, rows: Rows, counts: Array) -> Any:
        """The count in the emptiest domain. In a trial, each row sees its own change to it."""
        present = spread.counts.present()
        if len(present) < spread.min_domains:
            return 0
        totals = spread.counts.totals()[present]
        fewest = lowest(totals)
        if self._cache.trial is None:
            return fewest
        if len(present) == 1:
            return counts
        in_emptiest = spread.domains[rows] == present[totals.argmin()]
        return np.minimum(counts, np.where(in_emptiest, np.partition(totals, 1)[1], fewest))


class _Soft:
    def __init__(self, spreads: list[_Spread], strict: bool) -> None:
        self._spreads = spreads
        self._strict = strict

    def score(self, pod: PodInfo, rows: Rows) -> Score:
        labelled = [spread.domains.holds(rows) for spread in self._spreads]
        partly = [mask for mask in labelled if mask is not None]
        if not (self._strict and partly):
            return self._score(rows, labelled)
        # With explicit constraints, a node that lacks a key scores 0 and takes no part.
        scored = np.logical_and.reduce(partly)
        scores = np.zeros(len(rows), np.int64)
        if scored.any():
            scores[scored] = self._score(rows[scored], [None] * len(labelled))
        return scores

    def _score(self, rows: Rows, labelled: list[Mask | None]) -> Score:
        total: Any = None
        for spread, has_key in zip(self._spreads, labelled, strict=True):
            domains = len(rows)
            if not spread.by_node:
                domains = int(np.count_nonzero(np.bincount(spread.domains[rows])))
            part = spread.counts.at(rows) * math.log(domains + 2)
            if spread.max_skew > 1:
                part += spread.max_skew - 1
            if has_key is not None:
                part *= has_key
            total = part if total is None else total + part
        raw = rounded(total)
        least, most = lowest(raw), highest(raw)
        if least == most:
            return 100
        score: Score = (most + least - raw) * HUNDRED // most
        return score
