"""Counts of placed pods for each selector and topology key, kept up as pods come and go."""

from collections.abc import Callable, Hashable
from operator import attrgetter
from typing import get_args

import numpy as np

from k8sim.scheduler.arrays import Array, Rows, lowest
from k8sim.scheduler.columns import Column
from k8sim.scheduler.nodes import NodeTable
from k8sim.scheduler.pods import Form, PodInfo
from k8sim.scheduler.terms import NamespaceLabels, Role, Scope, Term
from k8sim.scheduler.trial import Trial
from k8sim_events.objects.fit import HostPort
from k8sim_events.objects.label_index import LabelIndex, SelectorIndex
from k8sim_events.objects.selectors import LabelSelector

_MOST_CELLS = 2**25
"""Counts by domain are dropped, and made again on demand, past this many rows in all."""
_MOST_LOOKS = 4096
_name_of = attrgetter("name")


class Tally:
    """The sum on each node of `weigh(form)` over its pods."""

    __slots__ = ("on_row", "users", "views", "weigh", "with_terminating")

    def __init__(self, weigh: Callable[[Form], int], with_terminating: bool = True) -> None:
        self.weigh = weigh
        self.with_terminating = with_terminating
        self.on_row: dict[int, int] = {}
        self.views: dict[Hashable, DomainCounts] = {}
        self.users = 0

    def add(self, row: int, amount: int) -> None:
        if total := self.on_row.pop(row, 0) + amount:
            self.on_row[row] = total
        for view in self.views.values():
            view.add(row, amount)


class DomainCounts:
    """A tally summed by domain, over the nodes that are `eligible`. Domain 0 holds nothing."""

    def __init__(
        self, nodes: NodeTable, tally: Tally, label: str | None, eligible: Column | None
    ) -> None:
        self.tally = tally
        self.label = label or ""
        self.domains = nodes.groups("name", _name_of) if label is None else nodes.domains(label)
        self._nodes = nodes
        self._within = nodes.within(self.domains, eligible)
        self._version = self._edition = -1
        self._totals: Array = np.zeros(0, np.int64)
        self._numbers = self._counted = self._totals

    def add(self, row: int, amount: int) -> None:
        current = self._version == self._nodes.version or self._still_holds()
        if current and (domain := self._counted.item(row)):
            self._totals[domain] += amount

    def totals(self) -> Array:
        """By domain number."""
        if self._version != self._nodes.version and not self._still_holds():
            self._recount()
        return self._totals

    def at(self, rows: Rows, trial: Trial | None = None) -> Array:
        """The total in each row's domain."""
        found: Array = self.totals()[self._numbers[rows]]
        return found if trial is None else found + self.shift(trial)

    def shift(self, trial: Trial) -> Array:
        """What the trial's changes on each of its rows add to that row's domain."""
        self.totals()
        change = trial.added(self.tally.weigh) - trial.removed(self.tally.weigh)
        return np.where(self._counted[trial.rows], change, 0)

    def present(self) -> Array:
        """The numbers of the domains that have an eligible node."""
        return self._within.present()

    def emptiest(self) -> Rows:
        """The eligible nodes of the domains whose total is lowest. Some domain must be present."""
        totals = self.totals()
        fewest = lowest(totals[self.present()])
        return np.flatnonzero((totals[self._counted] == fewest) & (self._counted > 0))

    def _still_holds(self) -> bool:
        """Most changes to nodes move none of them between domains."""
        if self._edition >= 0 and self._edition == self._within.edition():
            self._version = self._nodes.version
            return True
        self._edition = -1
        return False

    def _recount(self) -> None:
        self._numbers, self._counted = self.domains.values(), self._within.values()
        on_row = self.tally.on_row
        self._totals = np.zeros(self.domains.size(), np.int64)
        if on_row:
            np.add.at(self._totals, self._counted[list(on_row)], list(on_row.values()))
            self._totals[0] = 0
        self._version, self._edition = self._nodes.version, self._within.edition()


class _Kin:
    """The placed pods of one form, and the tallies of the selectors that match them."""

    __slots__ = ("pods", "tallies")

    def __init__(self, tallies: list[Tally]) -> None:
        self.pods: dict[PodInfo, None] = {}
        self.tallies = tallies


class Census:
    def __init__(self, nodes: NodeTable, namespace_labels: NamespaceLabels) -> None:
        self.ports: dict[int, dict[HostPort, Tally]] = {}
        """By port number, the pods that hold or are nominated to hold each host port."""
        self._nodes = nodes
        self._namespace_labels = namespace_labels
        self._kin: dict[Form, _Kin] = {}
        self._forms: LabelIndex[Form] = LabelIndex()
        self._selected: dict[Hashable, Tally] = {}
        self._selectors: SelectorIndex[Tally] = SelectorIndex()
        self._held: dict[Term, Tally] = {}
        self._terms: dict[Role, SelectorIndex[Term]] = {r: SelectorIndex() for r in get_args(Role)}
        self.roles_held: set[Role] = set()
        self._cells = 0
        # By a form's looks, until a selector or a term comes or goes.
        self._selecting: dict[Hashable, list[Tally]] = {}
        self._aimed: dict[Hashable, list[DomainCounts]] = {}

    def covers(self, scope: Scope, namespace: str, labels: dict[str, str]) -> bool:
        return scope.covers(namespace, labels, self._namespace_labels)

    def matching(self, *scopes: Scope, with_terminating: bool = True) -> Tally:
        """The tally of the pods that are in all of these scopes."""
        key = scopes, with_terminating
        if key in self._selected:
            return self._selected[key]

        def weigh(form: Form) -> int:
            return all(self.covers(scope, form.namespace, form.labels) for scope in scopes)

        tally = self._selected[key] = Tally(weigh, with_terminating)
        selector = LabelSelector(match_expressions=sum((scope.rules for scope in scopes), ()))
        self._selectors.add(tally, selector)
        self._selecting.clear()
        for form in filter(weigh, self._forms.select(selector)):
            kin = self._kin[form]
            kin.tallies.append(tally)
            for pod in kin.pods:
                if with_terminating or not pod.terminating:
                    tally.add(pod.row, 1)
        return tally

    def aimed_at(self, form: Form, role: Role) -> list[DomainCounts]:
        """For each term of other pods that selects this form, its weight by domain."""
        found = self._aimed.get((role, form.looks))
        if found is None:
            if len(self._aimed) >= _MOST_LOOKS:
                self._aimed.clear()
            found = self._aimed[role, form.looks] = [
                self.by_domain(self._held[term], term.topology_key)
                for term in self._terms[role].matching(form.labels)
                if term.scope.covers_namespace(form.namespace, self._namespace_labels)
            ]
        return found

    def by_domain(
        self, tally: Tally, topology_key: str | None, eligible: Column | None = None
    ) -> DomainCounts:
        """With no key, each node is a domain of its own."""
        view = tally.views.get((topology_key, eligible))
        if view is None:
            view = DomainCounts(self._nodes, tally, topology_key, eligible)
            tally.views[topology_key, eligible] = view
            self._cells += view.domains.size() + 1024
        return view

    # What follows is for the cache to call.

    @property
    def overgrown(self) -> bool:
        return self._cells > _MOST_CELLS

    def forget(self) -> None:
        """Drop what can be made again. Nobody may go on using a tally from before."""
        if self._selected:
            for kin in self._kin.values():
                kin.tallies.clear()
        self._selected.clear()
        self._selecting.clear()
        self._aimed.clear()
        self._selectors = SelectorIndex()
        for tally in self._held.values():
            tally.views.clear()
        for holders in self.ports.values():
            for tally in holders.values():
                tally.views.clear()
        self._cells = 0

    def add(self, pod: PodInfo) -> None:
        form = pod.form
        kin = self._kin.get(form)
        if kin is None:
            kin = self._kin[form] = _Kin(self._tallies_of(form).copy())
            self._forms.add(form, form.labels)
            self.expect(form)
        kin.pods[pod] = None
        self._count(pod, kin, 1)

    def remove(self, pod: PodInfo) -> None:
        form = pod.form
        kin = self._kin[form]
        self._count(pod, kin, -1)
        del kin.pods[pod]
        if not kin.pods:
            del self._kin[form]
            self._forms.discard(form)
            self.release(form)

    def begin_terminating(self, pod: PodInfo) -> None:
        for tally in self._kin[pod.form].tallies:
            if not tally.with_terminating:
                tally.add(pod.row, -1)

    def expect(self, form: Form) -> None:
        """Have a tally for each of this form's terms and ports, until `release`."""
        for term in form.terms:
            tally = self._held.get(term)
            if tally is None:
                tally = self._held[term] = Tally(_weight_of(term))
                self._terms[term.role].add(term, term.scope.selector)
                self.roles_held.add(term.role)
                self._aimed.clear()
            tally.users += 1
        for port in form.ports:
            holders = self.ports.setdefault(port.port, {})
            holders.setdefault(port, Tally(_uses_of(port))).users += 1

    def release(self, form: Form) -> None:
        for term in form.terms:
            self._held[term].users -= 1
            if not self._held[term].users:
                del self._held[term]
                self._aimed.clear()
                self._terms[term.role].discard(term)
                if not self._terms[term.role]:
                    self.roles_held.discard(term.role)
        for port in form.ports:
            holders = self.ports[port.port]
            holders[port].users -= 1
            if not holders[port].users:
                del holders[port]
            if not holders:
                del self.ports[port.port]

    def _tallies_of(self, form: Form) -> list[Tally]:
        if form.looks not in self._selecting:
            if len(self._selecting) >= _MOST_LOOKS:
                self._selecting.clear()
            found = self._selectors.matching(form.labels)
            self._selecting[form.looks] = [tally for tally in found if tally.weigh(form)]
        return self._selecting[form.looks]

    def _count(self, pod: PodInfo, kin: _Kin, sign: int) -> None:
        for tally in kin.tallies:
            if tally.with_terminating or not pod.terminating:
                tally.add(pod.row, sign)
        for term, weight in pod.form.terms.items():
            self._held[term].add(pod.row, sign * weight)
        for port in pod.form.ports:
            self.ports[port.port][port].add(pod.row, sign)


def _weight_of(term: Term) -> Callable[[Form], int]:
    return lambda form: form.terms.get(term, 0)


def _uses_of(port: HostPort) -> Callable[[Form], int]:
    return lambda form: form.ports.count(port)
