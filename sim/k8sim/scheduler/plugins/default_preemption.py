"""DefaultPreemption: finds the node on which deleting pods of lower priority costs least.

All candidate nodes are tried together, a layer of the roster at a time.
"""

from itertools import zip_longest
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta

from k8sim.scheduler.arrays import Array, Mask, Rows
from k8sim.scheduler.config import Percent
from k8sim.scheduler.filtering import Diagnosis, Filters
from k8sim.scheduler.plugin import Plugin, Remedy
from k8sim.scheduler.pods import NOWHERE, PodInfo
from k8sim.scheduler.roster import COUNT, NOT_STARTED, Crowd
from k8sim_events.facts.pods import PodPreempted
from k8sim_events.objects.meta import Model
from k8sim_events.objects.policy import PodDisruptionBudget

_PRIORITY_FLOOR = -(2**31)


class PreemptionArgs(Model):
    min_candidate_nodes_percentage: Percent = 10
    min_candidate_nodes_absolute: Annotated[int, Meta(ge=0)] = 100

    def __post_init__(self) -> None:
        if not (self.min_candidate_nodes_percentage or self.min_candidate_nodes_absolute):
            raise ValueError("the percentage and the number of candidates cannot both be 0")


class _Candidates(NamedTuple):
    crowd: Crowd
    victims: Mask
    violations: Array


class DefaultPreemption(Plugin):
    Args = PreemptionArgs

    def post_filter(self, pod: PodInfo, diagnosis: Diagnosis) -> Remedy:
        rows, filters = diagnosis.resolvable, diagnosis.filters
        if pod.spec.preemption_policy == "Never":
            return Remedy("preemption: not eligible due to preemptionPolicy=Never.")
        if self._awaits_victims(pod) and pod.nominated_row in rows:
            return Remedy(
                "preemption: not eligible due to a terminating pod on the nominated node."
            )
        reasons = Diagnosis(filters, diagnosis.nodes)
        reasons.reasons["Preemption is not helpful for scheduling"] = diagnosis.nodes - len(rows)
        tried = 0
        if len(rows) and self.cache.has_pods_below(pod.priority):
            if found := self._search(pod, filters, rows):
                return self._choose(found)
            tried = self._explain(pod, filters, rows, reasons)
        reasons.reasons["No preemption victims found for incoming pod"] = len(rows) - tried
        return Remedy(f"preemption: {reasons}", node="", obstacles=reasons.rejecting)

    def _awaits_victims(self, pod: PodInfo) -> bool:
        return pod.nominated_row != NOWHERE and any(
            other.priority < pod.priority and other.live.disruption == PodPreempted.disruption[0]
            for other in self.cache.residents.on(pod.nominated_row)
        )

    def _search(self, pod: PodInfo, filters: Filters, rows: Rows) -> _Candidates | None:
        """From a random node on, until there are enough and one of them breaks no budget."""
        share = len(rows) * self.args.min_candidate_nodes_percentage // 100
        wanted = max(share, self.args.min_candidate_nodes_absolute, 1)
        if len(rows) > wanted:
            rows = np.roll(rows, -self.sim.stream("preemption").randrange(len(rows)))
        reach = 2 * wanted
        hopeful = self._hopeful(pod, filters, rows[:reach])
        if len(hopeful) < wanted:
            hopeful = np.concatenate([hopeful, self._hopeful(pod, filters, rows[reach:])])
            reach = len(rows)
        if not len(hopeful):
            return None
        found = self._reprieve(pod, filters, hopeful[:wanted])
        if found.violations.all() and len(rows) > wanted:
            hopeful = np.concatenate([hopeful, self._hopeful(pod, filters, rows[reach:])])
            found = self._reprieve(pod, filters, hopeful)
            if not found.violations.all():
                found.victims[:, found.violations.argmin() + 1 :] = False
        return found if found.victims.any() else None

    def _crowd(self, rows: Rows) -> Crowd:
        return self.cache.crowd(self.cache.residents, rows)

    def _with_lower(self, pod: PodInfo, rows: Rows) -> Rows:
        found: Rows = rows[self._crowd(rows).below(pod.priority)[COUNT] > 0]
        return found

    def _hopeful(self, pod: PodInfo, filters: Filters, rows: Rows) -> Rows:
        """The nodes that would take the pod if all pods of lower priority were gone."""
        rows = self._with_lower(pod, rows)
        if not len(rows):
            return rows
        with filters.trying(pod, rows, self._crowd(rows)) as trial:
            trial.take_off_below(pod.priority)
            hopeful: Rows = rows[filters.passing_in(trial, pod)]
        return hopeful

    def _explain(self, pod: PodInfo, filters: Filters, rows: Rows, reasons: Diagnosis) -> int:
        """Add why nodes that have pods of lower priority will not do; return how many have."""
        rows = self._with_lower(pod, rows)
        if len(rows):
            with filters.trying(pod, rows, self._crowd(rows)) as trial:
                trial.take_off_below(pod.priority)
                filters.diagnose_in(trial, pod, reasons)
        return len(rows)

    def _reprieve(self, pod: PodInfo, filters: Filters, rows: Rows) -> _Candidates:
        """Put pods back for as long as the preemptor fits. Mirrors SelectVictimsOnNode."""
        crowd = self._crowd(rows)
        lower = crowd.lower(pod.priority)
        violating = self._violating(crowd, lower)
        victims = np.zeros_like(lower)
        with filters.trying(pod, rows, crowd) as trial:
            trial.take_off_below(pod.priority)
            for group in (violating, lower & ~violating):
                for layer in np.flatnonzero(group.any(axis=1)).tolist():
                    trial.put_back(layer, group[layer])
                    in_the_way = group[layer] & ~filters.passing_in(trial, pod)
                    if in_the_way.any():
                        trial.put_back(layer, in_the_way, -1)
                        victims[layer] |= in_the_way
        return _Candidates(crowd, victims, (victims & violating).sum(axis=0))

    def _violating(self, crowd: Crowd, lower: Mask) -> Mask:
        """The pods that would overdraw a budget, if each node's went in order of importance."""
        violating = np.zeros_like(lower)
        if not self.sim.state.all(PodDisruptionBudget):
            return violating
        samples, which = crowd.forms
        numbers: dict[int, int] = {}
        allowed = [0]
        charged = []
        for sample in samples:
            budgets = self._budgets(sample)
            for budget in budgets:
                if numbers.setdefault(id(budget), len(allowed)) == len(allowed):
                    allowed.append(budget.status.disruptions_allowed)
            charged.append([numbers[id(budget)] for budget in budgets])
        # For each cell its budgets' numbers, padded with 0, on a third axis.
        by_form = np.array([*zip_longest([], *charged, fillvalue=0)], np.intp).T
        if not by_form.size:
            return violating
        drawn_on = by_form[which * lower]
        limits = np.array(allowed)[drawn_on]
        for layer in np.flatnonzero(lower.any(axis=1)).tolist():
            for nth in range(drawn_on.shape[2]):
                budget_of = drawn_on[layer, :, nth]
                draws = (drawn_on[: layer + 1] == budget_of[:, None]).sum(axis=(0, 2))
                violating[layer] |= (budget_of > 0) & (draws > limits[layer, :, nth])
        return violating

    def _budgets(self, pod: PodInfo) -> list[PodDisruptionBudget]:
        return [
            budget
            for budget in self.scheduler.api.budgets.matching(pod.live)
            if pod.labels and budget.spec.selector and not budget.spec.selector.empty
        ]

    def _choose(self, found: _Candidates) -> Remedy:
        """Mirrors pickOneNodeForPreemption."""
        crowd, victims, violations = found
        top = np.where(victims, crowd.priority, _PRIORITY_FLOOR).max(axis=0)
        among_top = victims & (crowd.priority == top)
        best = np.flatnonzero(victims.any(axis=0))
        for cost in (
            violations,
            top,
            ((crowd.priority - _PRIORITY_FLOOR) * victims).sum(axis=0),
            victims.sum(axis=0),
            -np.where(among_top, crowd.started, NOT_STARTED).min(axis=0),
        ):
            best = best[cost[best] == cost[best].min()]
        column = best.item(self.sim.stream("preemption").randrange(len(best)))
        chosen = (crowd.pod(layer, column) for layer in victims[:, column].nonzero()[0].tolist())
        return Remedy(node=self.nodes.node(crowd.rows.item(column)).name, victims=tuple(chosen))
