"""InterPodAffinity: a pod's own terms, and the terms of placed pods that select it."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from k8sim.scheduler.arrays import PERCENT, ZERO, Array, Mask, Rows, Score, highest, lowest
from k8sim.scheduler.cache import Cache
from k8sim.scheduler.census import DomainCounts
from k8sim.scheduler.config import Percent
from k8sim.scheduler.plugin import Checklist, Filter, Plugin, Reads, Scorer
from k8sim.scheduler.pods import Form, PodInfo
from k8sim.scheduler.terms import Role, Term
from k8sim_events.facts import Event
from k8sim_events.facts.nodes import NodeJoined
from k8sim_events.facts.objects import Relabelled
from k8sim_events.facts.pods import PodBound, PodFinished, PodRemoved
from k8sim_events.objects.meta import Labels, Model
from k8sim_events.objects.node import Node
from k8sim_events.objects.selectors import LabelSelector
from k8sim_events.state import LivePod


class InterPodAffinityArgs(Model):
    hard_pod_affinity_weight: Percent = 1
    ignore_preferred_terms_of_existing_pods: bool = False


class InterPodAffinity(Plugin):
    Args = InterPodAffinityArgs

    def pre_filter(self, pod: PodInfo) -> Filter:
        return _Required(self.cache, pod.form)

    def pre_score(self, pod: PodInfo) -> Scorer | None:
        census, form = self.cache.census, pod.form
        own = [
            (census.by_domain(census.matching(term.scope), term.topology_key), weight)
            for term, weight in form.terms.items()
            if term.role == "prefers"
        ]
        if not own and self.args.ignore_preferred_terms_of_existing_pods:
            return None
        factors: dict[Role, int] = {"prefers": 1, "requires": self.args.hard_pod_affinity_weight}

        def score(pod: PodInfo, rows: Rows) -> Score:
            credits = own
            if census.roles_held:
                credits = own + [
                    (counts, factor)
                    for role, factor in factors.items()
                    if role in census.roles_held
                    for counts in census.aimed_at(form, role)
                ]
            return _normalised(credits, rows) if credits else 0

        return score


def _normalised(credits: list[tuple[DomainCounts, int]], rows: Rows) -> Score:
    raw: Any = None
    for counts, weight in credits:
        credit = counts.at(rows) if weight == 1 else counts.at(rows) * weight
        raw = credit if raw is None else raw + credit
    least, most = lowest(raw), highest(raw)
    if least == most:
        return 0
    score: Array = ((raw - least) / (most - least) * PERCENT).astype(np.int64)
    return score


class _Required(Checklist):
    reads = Reads.DOMAINS
    minds_taints = False

    def __init__(self, cache: Cache, form: Form) -> None:
        self._cache = cache
        self._form = form
        census = cache.census
        self._required = [term for term in form.terms if term.role == "requires"]
        self._repelled = [term for term in form.terms if term.role == "repels"]
        self._enemies = [
            census.by_domain(census.matching(term.scope), term.topology_key)
            for term in self._repelled
        ]
        self._friends = []
        if self._required:
            self.attracts = True
            friends = census.matching(*(term.scope for term in self._required))
            self._friends = [census.by_domain(friends, t.topology_key) for t in self._required]

    def filter(self, pod: PodInfo, rows: Rows) -> Mask | None:
        if self._friends or self._enemies or "repels" in self._cache.census.roles_held:
            return super().filter(pod, rows)
        return None

    def checks(self, pod: PodInfo, rows: Rows) -> Iterator[tuple[Mask, str, bool]]:
        trial = self._cache.trial
        if self._friends:
            yield self._near_friends(rows), "node(s) didn't match pod affinity rules", False
        for counts in self._enemies:
            yield (
                counts.at(rows, trial) <= ZERO,
                "node(s) didn't match pod anti-affinity rules",
                True,
            )
        for counts in self._cache.census.aimed_at(self._form, "repels"):
            reason = "node(s) didn't satisfy existing pods anti-affinity rules"
            yield counts.at(rows, trial) <= ZERO, reason, True

    def watches(self) -> Iterable[LabelSelector]:
        return [term.scope.selector for term in self._required + self._repelled]

    def pivots(self) -> Iterable[Rows]:
        return ()

    def barring_label(self, row: int) -> str:
        rows = np.array([row])
        if len(self._friends) == 1 and not self._near_friends(rows)[0]:
            return self._friends[0].label
        repelling = self._enemies + self._cache.census.aimed_at(self._form, "repels")
        return next((counts.label for counts in repelling if counts.at(rows)[0] > 0), "")

    def wakes(self, pod: PodInfo, event: Event, record: Any) -> bool:
        """Upstream's hints overlook other pods' anti-affinity, and want all own terms matched."""
        if isinstance(record, Node):
            keys = [term.topology_key for term in self._required + self._repelled]
            if isinstance(event, Relabelled):
                return any(event.before.get(key) != event.labels.get(key) for key in keys)
            return bool(keys) and isinstance(event, NodeJoined)
        if not isinstance(record, LivePod):
            return False
        friend = self._selects(self._required, record.namespace, record.labels)
        enemy = self._selects(self._repelled, record.namespace, record.labels)
        if isinstance(event, Relabelled):
            was_enemy = self._selects(self._repelled, record.namespace, event.before)
            return friend or (was_enemy and not enemy)
        if isinstance(event, PodBound):
            return friend
        return enemy and isinstance(event, PodRemoved | PodFinished)

    def _near_friends(self, rows: Rows) -> Mask:
        trial = self._cache.trial
        near = np.ones(len(rows), bool)
        for counts in self._friends:
            near &= counts.at(rows, trial) > 0
        if not self._selects(self._required, self._form.namespace, self._form.labels):
            return near
        # The first of pods that want each other may go wherever the keys are.
        first = np.ones(len(rows), bool)
        for counts in self._friends:
            anywhere = counts.totals().sum() + (0 if trial is None else counts.shift(trial))
            first &= (counts.domains[rows] > 0) & (anywhere == 0)
        return near | first

    def _selects(self, terms: list[Term], namespace: str, labels: Labels) -> bool:
        covers = self._cache.census.covers
        return bool(terms) and all(covers(term.scope, namespace, labels) for term in terms)
