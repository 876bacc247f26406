"""When parked pods are tried again.

Upstream wakes every pod whose queueing hint accepts an event, and all of them every five minutes;
nearly all fail again. Here an event makes an *opening*, on one node or for one kind of pod, which
wakes only pods that it could help, one at a time and in the queue's order. The hints still decide
whether that happens now or at the flush.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from k8sim.engine import Simulation
from k8sim.scheduler.cache import Cache
from k8sim.scheduler.parking import CANNOT_PREEMPT, NEVER_BY_ROOM, Alike, Cohort, Kind, Lot
from k8sim.scheduler.plugin import Filter, Plugin, Reads
from k8sim.scheduler.plugins import is_built_in
from k8sim.scheduler.pods import NOWHERE, PodInfo
from k8sim.scheduler.queue import Queue, Waiter
from k8sim.scheduler.watchers import Watchers
from k8sim_events.durations import MINUTE, SECOND
from k8sim_events.facts import Event
from k8sim_events.facts.nodes import NodeDeleted, NodeJoined, NodeUncordoned, NodeUntainted
from k8sim_events.facts.objects import Relabelled
from k8sim_events.objects.meta import Labels

_FLUSH_PERIOD = 30 * SECOND
_LONGEST_PARKED = 5 * MINUTE
_EASINGS = (NodeUncordoned, NodeUntainted, Relabelled)
_FEW = 100
"""Up to this many parked pods are sometimes retried only to renew their messages."""
_DOMAIN_CHANGES = (NodeJoined, NodeDeleted, Relabelled)


class Change(NamedTuple):
    event: Event
    record: Any


class Opening(NamedTuple):
    place: int | Kind
    """A node's row, or a kind that may now fit anywhere."""
    clock: int
    cause: int
    change: Change | None = None
    """What to put to the hints; None if they have no say."""


class Wakeups:
    def __init__(
        self, sim: Simulation, cache: Cache, queue: Queue, rouse: Callable[[], None]
    ) -> None:
        self._sim = sim
        self._cache = cache
        self._queue = queue
        self._rouse = rouse
        self._lot = Lot(cache)
        self._clock = 0
        self.openings: dict[int | Kind, Opening] = {}
        self._node_events = 0
        self._node_change: Change | None = None
        self._renewal_due = False
        # Kinds, by what could help them.
        self._by_plugin: dict[Plugin, dict[Kind, None]] = {}
        self._watchers = Watchers(cache.nodes, sim.stream("pivots"))
        self._by_anything: dict[Kind, None] = {}
        self._undisturbed: dict[Kind, None] = {}
        self._preemptors: dict[Kind, None] = {}
        self._overdue: dict[Kind, int] = {}
        """Kinds that await the flush, and the event that could have helped them."""

    @property
    def parked(self) -> int:
        return self._lot.size

    def park(
        self,
        waiter: Waiter,
        rejecting: dict[Plugin, Filter],
        others: Mapping[Plugin, Filter],
        *,
        by_nodes: bool,
    ) -> None:
        """`by_nodes` is false if the pod was turned away whatever room there is."""
        pod, profile = waiter.pod, waiter.profile
        compiled = profile.compile(pod)
        nominated = pod.nominated_row != NOWHERE
        alone = nominated or not by_nodes or compiled.filters.read_anything
        key: Hashable = pod.live.ref if alone else (pod.form.key, compiled.variants)
        kind = self._lot.kind_for(key, pod, compiled)
        needs = profile.needs(pod) if by_nodes else NEVER_BY_ROOM
        reach = pod.priority if profile.lets_preempt(pod) and not nominated else CANNOT_PREEMPT
        self._lot.add(waiter, kind, needs, reach, self._clock)
        obstacles = {**rejecting, **others}
        if alone and any(_may_read_the_clock(*each) for each in obstacles.items()):
            self._sim.at(_first_flush(self._sim.now), self._look_again, kind, pod.live.born)
        news = True
        if len(kind.cohorts) == 1:
            kind.node_events_seen = self._node_events
            self._cancel_flush(kind)
        else:
            if waiter.opening is not None:
                self._lot.rule_out(kind, needs if profile.fit in obstacles else {}, self._clock)
            news = bool(rejecting.keys() - kind.rejecting or obstacles.keys() - kind.obstacles)
            rejecting, obstacles = kind.rejecting | rejecting, kind.obstacles | obstacles
        if news:
            self._unfile(kind)
            kind.rejecting, kind.obstacles = rejecting, obstacles
            self._file(kind, pod)
        if kind in self._watchers.kinds:
            filters = compiled.filters.by_plugin
            current = (each for plugin, each in filters.items() if plugin in kind.obstacles)
            self._watchers.hinge(kind, _about_domains(current))

    def preempted_for(self, waiter: Waiter) -> None:
        """Its message changes at its next attempt, which upstream makes when any pod goes."""
        if waiter.cohort and self._lot.size <= _FEW:
            self._preemptors[waiter.cohort.kind] = None

    def unpark(self, waiter: Waiter) -> None:
        assert waiter.cohort is not None
        kind = waiter.cohort.kind
        self._lot.remove(waiter)
        if not kind.cohorts:
            self._cancel_flush(kind)
            self._unfile(kind)

    def advance(self) -> None:
        """Have each opening wake the next pod that it could help."""
        openings, self.openings = self.openings, {}
        for opening in openings.values():
            place = opening.place
            if isinstance(place, Kind):
                if len(slots := self._lot.of_kind(place, opening.clock)):
                    self._wake(self._lot.first(slots).head, opening)
            elif self._lot.size and self._cache.nodes.objects[place] is not None:
                self._advance_on_node(opening, place)

    def attempted(self, waiter: Waiter) -> None:
        """The opening that woke this pod may go on to the next."""
        if waiter.opening is not None:
            self.openings.setdefault(waiter.opening.place, waiter.opening)
            waiter.opening = None

    def open(self, place: int | Kind, cause: int, change: Change | None = None) -> None:
        if self._lot.size and place != NOWHERE:
            self._clock += 1
            self.openings[place] = Opening(place, self._clock, cause, change)
            self._rouse()

    def pod_changed(self, change: Change, *label_sets: Labels) -> None:
        """A placed pod with these labels came, began to go, went or was relabelled."""
        for labels in label_sets if self._watchers.kinds else ():
            self._stir(self._watchers.of_labels(labels), change)
        for kind in list(self._undisturbed):
            self._defer(kind, change.event.seq)

    def pod_left(self, pod: PodInfo, row: int, change: Change) -> None:
        self.open(row, change.event.seq, change)
        self.pod_changed(change, pod.labels)
        self._stir(self._watchers.repelled_by(pod), change)
        self._stir([*self._by_anything, *self._overdue, *self._preemptors], change)

    def node_changed(self, row: int, change: Change, gone_with_it: Iterable[PodInfo] = ()) -> None:
        self._node_events += 1
        self._node_change = change
        if not self._lot.size:
            return
        self.open(row, change.event.seq, change)
        watching = self._watching_node(change, chain(self._cache.residents.on(row), gone_with_it))
        self._stir([*watching, *self._by_anything, *self._overdue], change)
        if self._lot.size > _FEW:
            return
        if isinstance(change.event, _EASINGS):  # an obstacle may be gone, though another remains
            eased = [
                kind
                for kind in self._lot.kinds.values()
                if any(each.reads is Reads.NODE for each in kind.rejecting.values())
            ]
            self._sim.after(0, self._renew, change.event.seq, eased)
        if not self._renewal_due:
            self._renewal_due = True
            due = min(self._next_flush(waiter.failed_at) for waiter in self._lot)
            self._sim.at(due, self._renew_all, change.event.seq)

    def selectors_changed(self, cause: int) -> None:
        """No hint upstream hears of Services and namespaces."""
        for kind in list(self._watchers.kinds):
            self._defer(kind, cause)

    def plugin_event(self, plugin: Plugin, change: Change) -> None:
        rejected = self._by_plugin.get(plugin, {})
        refs = plugin.concerned(*change) if rejected else ()
        for kind in (
            list(rejected) if refs is None else filter(None, map(self._lot.kinds.get, refs))
        ):
            if kind in rejected and kind.rejecting[plugin].wakes(kind.head.pod, *change):
                self.open(kind, change.event.seq)

    def wake_rejected_by(self, plugin: Plugin, cause: int) -> None:
        for kind in self._by_plugin.get(plugin, ()):
            self.open(kind, cause)

    def _watching_node(self, change: Change, residents: Iterable[PodInfo]) -> Iterable[Kind]:
        watchers, moved = self._watchers, isinstance(change.event, _DOMAIN_CHANGES)
        if self._lot.size <= _FEW:
            return watchers.kinds
        if not (watchers.kinds if moved else watchers.minding_taints):
            return ()
        kinds = watchers.of_node(change.record.name, residents)
        return [kind for kind in kinds if moved or kind in watchers.minding_taints]

    def _advance_on_node(self, opening: Opening, row: int) -> None:
        lot = self._lot
        for pod in self._cache.nominated.on(row):
            kind = lot.kinds.get(pod.live.ref)
            if kind and kind.head.cohort and lot.untried(kind.head.cohort, opening.clock):
                self._wake(kind.head, Opening(kind, opening.clock, opening.cause))
        just_first = lot.long
        slots = lot.with_room(row, opening.clock, just_first=just_first)
        while len(slots):
            cohort = lot.first(slots)
            blocker = self._blocker(cohort, row)
            if blocker is None:
                if opening.change is None or self._hinted(cohort.kind, opening.change):
                    self._wake(cohort.head, opening)
                    return
                self._defer(cohort.kind, opening.cause)
            if just_first:
                slots, just_first = lot.with_room(row, opening.clock), False
            slots = lot.without(slots, cohort, blocker or Alike.KIND)

    def _blocker(self, cohort: Cohort, row: int) -> Alike | None:
        """If it is plain without an attempt that the pod cannot go here: who else cannot."""
        pod, profile, rows = cohort.head.pod, cohort.head.profile, np.array([row])
        for plugin, each in profile.compile(pod).filters.by_plugin.items():
            if each.reads > Reads.RESIDENTS or plugin is profile.fit:
                continue
            passes = each.filter(pod, rows)
            if passes is None or passes[0]:
                continue
            if each.reads is Reads.NODE and is_built_in(type(plugin)):
                return Alike.NODE_RULES
            if each.reads is Reads.NODE or not self._lot.may_preempt(cohort, row):
                return Alike.LIKENESS if plugin in cohort.kind.alike_to else Alike.KIND
        return Alike.KIND if self._bar(cohort, row) else None

    def _bar(self, cohort: Cohort, row: int) -> bool:
        """If a rule that it waits on keeps it out of the node's whole domain, note that."""
        lot, kind, head = self._lot, cohort.kind, cohort.head
        if lot.size <= _FEW or kind not in self._watchers.kinds or lot.may_preempt(cohort, row):
            return False
        for plugin, each in head.profile.compile(head.pod).filters.by_plugin.items():
            if plugin in kind.rejecting and (label := each.barring_label(row)):
                lot.bar(kind, label, row)
                return True
        return False

    def _wake(self, waiter: Waiter, opening: Opening) -> None:
        self.unpark(waiter)
        waiter.opening, waiter.unblocked_by = opening, opening.cause
        self._queue.push(waiter)

    def _hinted(self, kind: Kind, change: Change) -> bool:
        changes = [change]
        if self._node_change and kind.node_events_seen != self._node_events:
            # Upstream would have retried then, and might now be waiting on other plugins.
            changes.append(self._node_change)
        pod = kind.head.pod
        return any(each.wakes(pod, *heard) for each in kind.rejecting.values() for heard in changes)

    def _stir(self, kinds: Iterable[Kind], change: Change) -> None:
        for kind in kinds:
            if self._sim.settling or self._hinted(kind, change):
                self._cancel_flush(kind)
                self.open(kind, change.event.seq)
            else:
                self._defer(kind, change.event.seq)

    def _defer(self, kind: Kind, cause: int) -> None:
        self._undisturbed.pop(kind, None)
        if kind not in self._overdue:
            self._overdue[kind] = cause
            kind.flush = self._sim.at(self._next_flush(kind.head.failed_at), self._flush, kind)

    def _flush(self, kind: Kind) -> None:
        self.open(kind, self._overdue.pop(kind))

    def _look_again(self, kind: Kind, cause: int) -> None:
        if kind.cohorts:
            self.open(kind, cause)

    def _cancel_flush(self, kind: Kind) -> None:
        if self._overdue.pop(kind, None) is not None and kind.flush is not None:
            kind.flush.cancel()

    def _next_flush(self, failed_at: int) -> int:
        """The flushes since `failed_at` met the same cluster, failed, and so set the phase."""
        now = self._sim.now
        if self._sim.settling:
            return now
        first = _first_flush(failed_at)
        return first if first >= now else now + (first - now) % (_LONGEST_PARKED + _FLUSH_PERIOD)

    def _renew_all(self, cause: int) -> None:
        self._renewal_due = False
        self._renew(cause, self._lot.kinds.values())

    def _renew(self, cause: int, kinds: Iterable[Kind]) -> None:
        if self._lot.size > _FEW:
            return
        due = {kind for kind in kinds if kind not in self._overdue}
        if not due:
            return
        for waiter in sorted(self._lot, key=lambda waiter: waiter.rank):
            kind = waiter.cohort.kind if waiter.cohort else None
            if kind in due and waiter.nodes_seen != self._cache.nodes.version:
                self._wake(waiter, Opening(kind, 0, cause))
                self._rouse()

    def _file(self, kind: Kind, pod: PodInfo) -> None:
        for plugin in kind.rejecting:
            self._by_plugin.setdefault(plugin, {})[kind] = None
        filters = kind.obstacles.values()
        if wide := _about_domains(filters):
            self._watchers.add(kind, pod.labels, wide)
        if any(map(_minds_everything, filters)):
            self._by_anything[kind] = self._undisturbed[kind] = None

    def _unfile(self, kind: Kind) -> None:
        for plugin in kind.rejecting:
            del self._by_plugin[plugin][kind]
        self._watchers.discard(kind)
        self._preemptors.pop(kind, None)
        self._by_anything.pop(kind, None)
        self._undisturbed.pop(kind, None)


def _first_flush(failed_at: int) -> int:
    return ((failed_at + _LONGEST_PARKED) // _FLUSH_PERIOD + 1) * _FLUSH_PERIOD


def _about_domains(filters: Iterable[Filter]) -> list[Filter]:
    return [each for each in filters if each.reads is Reads.DOMAINS]


def _minds_everything(rule: Filter) -> bool:
    return rule.reads is Reads.ANYTHING and not rule.calls_back


def _may_read_the_clock(plugin: Plugin, rule: Filter) -> bool:
    """A user's plugin that promises nothing is asked again at every flush, as upstream asks."""
    return _minds_everything(rule) and not (plugin.timeless or is_built_in(type(plugin)))
