"""Which volumes are free for a claim, and which pods use it."""

from bisect import bisect_left, insort
from collections.abc import Container, Iterable, Iterator
from heapq import merge
from itertools import count
from typing import Any, NamedTuple

from k8sim.engine import Simulation
from k8sim_events.facts import Event
from k8sim_events.facts.objects import ObjectCreated, ObjectDeleted, Reconfigured, Relabelled
from k8sim_events.facts.pods import PodCreated, PodRemoved
from k8sim_events.facts.volumes import ClaimBound, DeletionRequested, VolumePhaseChanged
from k8sim_events.objects.meta import make_ref
from k8sim_events.objects.node import HOSTNAME
from k8sim_events.objects.quantity import ResourceList, amount
from k8sim_events.objects.selectors import Requirement
from k8sim_events.objects.shape import digest
from k8sim_events.objects.storage import PersistentVolume, PersistentVolumeClaim, claims_of
from k8sim_events.state import LivePod

_MOST_ASKS = 64


def claim_ref(namespace: str, name: str) -> str:
    return make_ref("PersistentVolumeClaim", namespace, name)


def claim_refs(pod: LivePod) -> list[str]:
    return [claim_ref(pod.namespace, name) for name in claims_of(pod.name, pod.spec)]


def storage(resources: ResourceList) -> int:
    return amount("storage", resources.get("storage", 0))


def suits(volume: PersistentVolume, claim: PersistentVolumeClaim) -> bool:
    """Mirrors checkVolumeSatisfyClaim."""
    have, want = volume.spec, claim.spec
    return (
        volume.metadata.deletion_timestamp is None
        and storage(have.capacity) >= storage(want.resources.requests)
        and (have.volume_mode or "Filesystem") == (want.volume_mode or "Filesystem")
        and set(want.access_modes) <= set(have.access_modes)
    )


def _serves(volume: PersistentVolume, claim: PersistentVolumeClaim) -> bool:
    selector = claim.spec.selector
    return suits(volume, claim) and (selector is None or selector.matches(volume.labels))


def _hosts_of(volume: PersistentVolume) -> set[str]:
    """The hostnames of a local volume; none if its reach is any other rule."""
    terms = volume.reach.node_selector_terms if volume.reach else ()
    hosts: set[str] = set()
    for term in terms:
        match term.match_expressions:
            case [Requirement(key=key, operator="In") as rule] if key == HOSTNAME:
                if term.match_fields:
                    return set()
                hosts.update(rule.values)
            case _:
                return set()
    return hosts


class _Entry(NamedTuple):
    """Ordered as FindMatchingVolume prefers: the fewest access modes, and then the smallest."""

    modes: int
    size: int
    ticket: int
    volume: PersistentVolume
    shelves: list["_Shelf"]


class _Shelf(NamedTuple):
    name: str
    """A class or, for volumes set aside for one claim, its ref."""
    host: str | None = None
    """None for all of the volumes, and empty for those that are not local."""


class FreeVolumes:
    """The volumes that are not bound, so that a claim need not look at all the others."""

    def __init__(self, sim: Simulation) -> None:
        self._state = sim.state
        self._shelves: dict[_Shelf, list[_Entry]] = {}
        self._entries: dict[str, _Entry] = {}
        self._tickets = count()
        self._supplies: dict[str, tuple[PersistentVolumeClaim, set[str]]] = {}
        """By the digest of what claims ask: one of them, and its `hosts_serving`."""
        changes = (ObjectCreated, ObjectDeleted, Reconfigured, Relabelled, DeletionRequested)
        sim.on((*changes, VolumePhaseChanged), self._shelve, kind="PersistentVolume")
        sim.on(ClaimBound, lambda event, _: self._unshelve(event.volume))

    def naming(self, claim: str) -> PersistentVolume | None:
        """The Bound volume of a claim that a dump has left out."""
        volumes = (entry.volume for entry in self._shelves.get(_Shelf(claim), ()))
        return next((volume for volume in volumes if volume.status.phase == "Bound"), None)

    def reserved_for(self, claim: PersistentVolumeClaim) -> PersistentVolume | None:
        """The volume that has been set aside for the claim."""
        for entry in self._shelves.get(_Shelf(claim.ref), ()):
            ref = entry.volume.spec.claim_ref
            if ref and ref.uid in ("", claim.uid) and suits(entry.volume, claim):
                return entry.volume
        return None

    def matching(
        self, claim: PersistentVolumeClaim, hosts: Iterable[str] | None = None
    ) -> Iterator[PersistentVolume]:
        """The best first. With `hosts`, of local volumes only those that are on these."""
        places = [None] if hosts is None else dict.fromkeys(["", *hosts])
        return (entry.volume for entry in merge(*(self._serving(claim, at) for at in places)))

    def hosts_serving(self, claim: PersistentVolumeClaim) -> Container[str]:
        """The hostnames that have a local volume for the claim."""
        ask = digest((claim.class_name, claim.spec))
        if ask not in self._supplies:
            if len(self._supplies) >= _MOST_ASKS:
                self._supplies.clear()
            hosts = {host for volume in self.matching(claim) for host in _hosts_of(volume)}
            self._supplies[ask] = claim.detached(), hosts
        return self._supplies[ask][1]

    def _serving(self, claim: PersistentVolumeClaim, host: str | None) -> Iterator[_Entry]:
        shelf = self._shelves.get(_Shelf(claim.class_name or "", host), [])
        size, place = storage(claim.spec.resources.requests), 0
        while place < len(shelf):
            entry = shelf[place]
            if entry.size < size:
                place = bisect_left(shelf, (entry.modes, size))
                continue
            if _serves(entry.volume, claim):
                yield entry
            place += 1

    def _shelve(self, event: Event, volume: PersistentVolume) -> None:
        self._unshelve(volume.name)
        if volume.ref in self._state.objects:
            spec, ref = volume.spec, volume.spec.claim_ref
            name = claim_ref(ref.namespace, ref.name) if ref else volume.class_name
            shelves = [_Shelf(name, host) for host in (None, *(_hosts_of(volume) or [""]))]
            rank = len(spec.access_modes), storage(spec.capacity), next(self._tickets)
            entry = self._entries[volume.name] = _Entry(*rank, volume, shelves)
            for shelf in shelves:
                insort(self._shelves.setdefault(shelf, []), entry)
            self._restock(entry)

    def _unshelve(self, name: str) -> None:
        if entry := self._entries.pop(name, None):
            for shelf in entry.shelves:
                entries = self._shelves[shelf]
                del entries[bisect_left(entries, entry[:3])]
                if not entries:
                    del self._shelves[shelf]
            self._restock(entry)

    def _restock(self, entry: _Entry) -> None:
        for host in filter(None, (shelf.host for shelf in entry.shelves)):
            for claim, hosts in self._supplies.values():
                if any(self._serving(claim, host)):
                    hosts.add(host)
                else:
                    hosts.discard(host)


class ClaimUsers:
    """The pods that name each claim, whether or not it exists."""

    def __init__(self, sim: Simulation) -> None:
        self._users: dict[str, dict[str, LivePod]] = {}
        sim.on((PodCreated, PodRemoved), self._note)

    def of(self, claim: str) -> list[LivePod]:
        return list(self._users.get(claim, {}).values())

    def _note(self, event: Any, pod: LivePod) -> None:
        if not pod.shape.spec.volumes:
            return
        for ref in claim_refs(pod):
            users = self._users.setdefault(ref, {})
            users[pod.ref] = pod
            if pod.removed:
                del users[pod.ref]
            if not users:
                del self._users[ref]
