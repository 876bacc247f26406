"""The pods that fit nowhere, kept so that the first to fit on some node is found at once.

Pods that differ only in their requests are of one kind, and those of a kind that request the
same are a cohort. What fails one of a cohort fails all, so each is one entry in the columns.
"""

from collections import OrderedDict
from collections.abc import Hashable, Iterator
from enum import Enum
from heapq import heappop, heappush
from itertools import count
from zlib import crc32

import numpy as np

from k8sim.engine import Timer
from k8sim.scheduler.arrays import Array, lowest, widened
from k8sim.scheduler.cache import Cache
from k8sim.scheduler.demand import MOST
from k8sim.scheduler.first_fit import FirstFit
from k8sim.scheduler.plugin import Filter, Plugin
from k8sim.scheduler.pods import PodInfo
from k8sim.scheduler.profile import Compiled
from k8sim.scheduler.queue import Rank, Waiter
from k8sim_events.objects.node import HOSTNAME
from k8sim_events.objects.quantity import Amounts
from k8sim_events.objects.shape import digest

CANNOT_PREEMPT = -(2**32)
NEVER_BY_ROOM = {"pods": 2 * MOST}
"""The needs of a pod that something other than the nodes turned away."""
_VACANT = 2**62
_LONGEST_SCANNED = 4096


class Alike(Enum):
    """Who shares a cohort's obstacle on a node. The value names what they have in common."""

    KIND = "kind"
    NODE_RULES = "node_rules"
    LIKENESS = "likeness"


class Kind:
    def __init__(self, key: Hashable, number: int, pod: PodInfo, compiled: Compiled) -> None:
        self.key = key
        self.number = number
        self.cohorts: OrderedDict[Hashable, Cohort] = OrderedDict()  # quick to find its first
        self.rejecting: dict[Plugin, Filter] = {}
        self.obstacles: dict[Plugin, Filter] = {}
        """`rejecting`, and those that kept preemption from helping, which give no hints."""
        self.barred_from: list[set[int]] = []
        """The entries of `Lot._barred` that hold its number."""
        self.node_events_seen = 0
        self.flush: Timer | None = None
        spec = pod.spec
        affinity = spec.affinity and spec.affinity.node_affinity
        rules = spec.scheduler_name, spec.node_selector, affinity, spec.tolerations
        self.node_rules = _number_for(rules)
        """Equal for kinds that the built-in filters which read only the Node cannot tell apart."""
        filters = compiled.filters.by_plugin.items()
        self.alike_to = {p: like for p, each in filters if (like := each.likeness(pod)) is not None}
        named = [(type(plugin).__name__, like) for plugin, like in self.alike_to.items()]
        self.likeness = _number_for((spec.scheduler_name, named)) if named else 0
        """Equal for kinds that the plugins in `alike_to` cannot tell apart."""
        only = compiled.filters.only
        self.pin = _pin(only[0]) if only and len(only) == 1 else 0

    @property
    def head(self) -> Waiter:
        return next(iter(self.cohorts.values())).head


class Cohort:
    __slots__ = ("key", "kind", "members", "slot")

    def __init__(self, key: Hashable, kind: Kind, slot: int) -> None:
        self.key = key
        self.kind = kind
        self.slot = slot
        self.members: list[tuple[Rank, Waiter]] = []

    @property
    def head(self) -> Waiter:
        return self.members[0][1]

    def holds(self, rank: Rank, waiter: Waiter) -> bool:
        """Whether an entry of `members` is current: one that left stays until it comes first."""
        return waiter.cohort is self and waiter.rank == rank


class Lot:
    """A selection of cohorts is an array of slots."""

    def __init__(self, cache: Cache) -> None:
        self.kinds: dict[Hashable, Kind] = {}
        self.size = 0
        self._cache = cache
        self._numbers = count()
        self._cohorts: list[Cohort | None] = []
        self._vacant: list[int] = []
        self._farthest_reach = CANNOT_PREEMPT
        names = "tried", "kind", "node_rules", "likeness", "pin", "priority", "reach"
        self._columns = {name: np.zeros(0, np.int64) for name in names}
        self._needs: dict[str, Array] = {}
        self._ranks: list[Array] = []
        self._index: FirstFit | None = None
        self._barred: dict[str, dict[str | None, set[int]]] = {}
        """By a node's label and its value, the numbers of the kinds that cannot go there."""

    @property
    def long(self) -> bool:
        """Whether `just_first` saves time."""
        return len(self._cohorts) - len(self._vacant) > _LONGEST_SCANNED

    def __iter__(self) -> Iterator[Waiter]:
        for cohort in filter(None, self._cohorts):
            yield from (waiter for rank, waiter in cohort.members if cohort.holds(rank, waiter))

    def kind_for(self, key: Hashable, pod: PodInfo, compiled: Compiled) -> Kind:
        if key not in self.kinds:
            self.kinds[key] = Kind(key, next(self._numbers), pod, compiled)
        return self.kinds[key]

    def add(self, waiter: Waiter, kind: Kind, needs: Amounts, reach: int, clock: int) -> None:
        """`reach` is the priority below which it may preempt."""
        _unbar(kind)
        key = tuple(needs.items())
        cohort = kind.cohorts.get(key)
        if cohort is None:
            cohort = kind.cohorts[key] = Cohort(key, kind, self._take_slot())
            self._enter(cohort, needs, waiter.pod.priority, reach)
        heappush(cohort.members, (waiter.rank, waiter))
        waiter.cohort = cohort
        self.size += 1
        self._columns["tried"][cohort.slot] = clock
        self._show_head(cohort)

    def remove(self, waiter: Waiter) -> None:
        """A kind goes with its last pod."""
        cohort, waiter.cohort = waiter.cohort, None
        assert cohort is not None
        self.size -= 1
        while cohort.members and not cohort.holds(*cohort.members[0]):
            heappop(cohort.members)
        if cohort.members:
            self._show_head(cohort)
            return
        self._cohorts[cohort.slot] = None
        self._vacant.append(cohort.slot)
        self._note(cohort.slot)
        self._columns["tried"][cohort.slot] = _VACANT
        del cohort.kind.cohorts[cohort.key]
        if not cohort.kind.cohorts:
            del self.kinds[cohort.kind.key]
            _unbar(cohort.kind)

    def bar(self, kind: Kind, label: str, row: int) -> None:
        """Until one of the kind next fails, it has no room where `label` is as on this node."""
        if label != HOSTNAME:
            value = self._cache.nodes.node(row).labels.get(label)
            kind.barred_from.append(self._barred.setdefault(label, {}).setdefault(value, set()))
            kind.barred_from[-1].add(kind.number)

    def untried(self, cohort: Cohort, clock: int) -> bool:
        return bool(self._columns["tried"][cohort.slot] < clock)

    def of_kind(self, kind: Kind, clock: int) -> Array:
        """Its cohorts that were last tried before `clock`."""
        slots = self._slots(kind)
        found: Array = slots[self._columns["tried"][slots] < clock]
        return found

    def rule_out(self, kind: Kind, needs: Amounts, clock: int) -> None:
        """Count as tried those of a kind that need at least as much as one that just failed."""
        slots = self._slots(kind)
        for name, amount in needs.items():
            slots = slots[self._needs[name][slots] >= amount]
        self._columns["tried"][slots] = clock

    def with_room(self, row: int, clock: int, *, just_first: bool = False) -> Array:
        """The cohorts, last tried before `clock`, for which the node has room or could make it.

        With `just_first`, any but the first in the queue's order may be left out.
        """
        cache, columns = self._cache, self._columns
        guests = cache.nominated.on(row)
        lower = []
        if cache.has_pods_below(self._farthest_reach):
            lower = [p for p in cache.residents.on(row) if p.priority < self._farthest_reach]
        free = {name: cache.nodes.resources[name].free.item(row) for name in self._needs}
        most = {
            name: max(0, amount + sum(pod.requests.get(name, 0) for pod in lower))
            for name, amount in free.items()
        }

        node = cache.nodes.node(row)
        barred: list[int] = []
        for label, kinds in self._barred.items():
            barred += kinds.get(node.labels.get(label), ())

        def fitting(among: Array | None) -> Array:
            part = slice(None) if among is None else among
            wanted = columns["tried"][part] < clock
            for name, needs in self._needs.items():
                wanted &= needs[part] <= most[name]
            slots: Array = wanted.nonzero()[0] if among is None else among[wanted]
            if not len(slots):
                return slots
            pins = columns["pin"][slots]
            slots = slots.compress((pins == 0) | (pins == _pin(node.name)))
            if barred:
                lowest_there = min((pod.priority for pod in lower), default=_VACANT)
                may_preempt = columns["reach"][slots] > lowest_there
                slots = slots.compress(may_preempt | ~np.isin(columns["kind"][slots], barred))
            for name, needs in self._needs.items() if lower or guests else ():
                held = sum(guest.requests.get(name, 0) for guest in guests)
                room = free[name] + _below(lower, name, columns["reach"][slots])
                room -= held - _below(guests, name, columns["priority"][slots])
                slots = slots.compress(needs[slots] <= np.maximum(room, 0))
            return slots

        if not (just_first and self.long):
            return fitting(None)
        if self._index is None:
            self._index = FirstFit(columns["tried"] < _VACANT, self._ranks, self._needs)
        return self._index.shortlist(most, fitting)

    def first(self, slots: Array) -> Cohort:
        """The cohort whose head is first in the queue's order."""
        for ranks in self._ranks:
            values = ranks[slots]
            slots = slots[values == lowest(values)]
        cohort: Cohort = self._cohorts[slots.item(0)]
        return cohort

    def may_preempt(self, cohort: Cohort, row: int) -> bool:
        reach = self._columns["reach"].item(cohort.slot)
        return any(pod.priority < reach for pod in self._cache.residents.on(row))

    def without(self, slots: Array, cohort: Cohort, alike: Alike) -> Array:
        column, reach = self._columns[alike.value], self._columns["reach"]
        others = column[slots] != column[cohort.slot]
        if alike is Alike.LIKENESS:  # one of higher priority may clear the obstacle away
            others |= reach[slots] > reach[cohort.slot]
        kept: Array = slots[others]
        return kept

    def _slots(self, kind: Kind) -> Array:
        if len(kind.cohorts) < 100:
            return np.array([cohort.slot for cohort in kind.cohorts.values()], np.intp)
        columns = self._columns
        slots: Array = ((columns["kind"] == kind.number) & (columns["tried"] < _VACANT)).nonzero()[
            0
        ]
        return slots

    def _take_slot(self) -> int:
        if not self._vacant:
            before = len(self._cohorts)
            length = before + max(8, before // 4)
            self._cohorts += [None] * (length - before)
            self._vacant += reversed(range(before, length))
            self._columns = {k: widened(v, length, _VACANT) for k, v in self._columns.items()}
            self._needs = {name: widened(needs, length) for name, needs in self._needs.items()}
            self._ranks = [widened(ranks, length) for ranks in self._ranks]
        return self._vacant.pop()

    def _enter(self, cohort: Cohort, needs: Amounts, priority: int, reach: int) -> None:
        slot, kind, columns = cohort.slot, cohort.kind, self._columns
        self._cohorts[slot] = cohort
        self._farthest_reach = max(self._farthest_reach, reach)
        columns["kind"][slot], columns["node_rules"][slot] = kind.number, kind.node_rules
        columns["likeness"][slot], columns["pin"][slot] = kind.likeness, kind.pin
        columns["priority"][slot], columns["reach"][slot] = priority, reach
        for name in needs:
            if name not in self._needs:
                self._needs[name] = np.zeros(len(self._cohorts), np.int64)
        for name, column in self._needs.items():
            column[slot] = needs.get(name, 0)

    def _show_head(self, cohort: Cohort) -> None:
        rank = cohort.head.rank
        if not self._ranks:
            self._ranks = [np.zeros(len(self._cohorts)) for _ in rank]
        for ranks, value in zip(self._ranks, rank, strict=True):
            ranks[cohort.slot] = value
        self._note(cohort.slot)

    def _note(self, slot: int) -> None:
        if self._index is not None and not self._index.note(slot):
            self._index = None


def _number_for(value: object) -> int:
    return int(digest(value)[:15], 16)


def _unbar(kind: Kind) -> None:
    while kind.barred_from:
        kind.barred_from.pop().discard(kind.number)


def _pin(node: str) -> int:
    return crc32(node.encode()) + 1


def _below(pods: list[PodInfo], resource: str, priorities: Array) -> Array:
    """For each of `priorities`, what the pods of lower priority request."""
    pods = sorted(pods, key=lambda pod: pod.priority)
    totals = np.array([0, *(pod.requests.get(resource, 0) for pod in pods)]).cumsum()
    found: Array = totals[np.array([pod.priority for pod in pods]).searchsorted(priorities)]
    return found
