"""Which volumes are free for a claim, and which pods use it."""

from collections import defaultdict
from typing import Any

from k8sim.engine import Simulation
from k8sim_events.facts import Event
from k8sim_events.facts.objects import ObjectCreated, ObjectDeleted, Reconfigured
from k8sim_events.facts.pods import PodCreated, PodRemoved
from k8sim_events.facts.volumes import ClaimBound, VolumePhaseChanged
from k8sim_events.objects.meta import make_ref
from k8sim_events.objects.quantity import ResourceList, amount
from k8sim_events.objects.storage import PersistentVolume, PersistentVolumeClaim, claims_of
from k8sim_events.state import LivePod


def claim_ref(namespace: str, name: str) -> str:
    return make_ref("PersistentVolumeClaim", namespace, name)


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


class FreeVolumes:
    """The volumes that are not bound, so that a claim need not look at all the others."""

    def __init__(self, sim: Simulation) -> None:
        self._state = sim.state
        # By class or, for those set aside for one claim, by its ref.
        self._shelves: defaultdict[str, dict[str, PersistentVolume]] = defaultdict(dict)
        self._shelf_of: dict[str, str] = {}
        changes = (ObjectCreated, ObjectDeleted, Reconfigured, VolumePhaseChanged)
        sim.on(changes, self._shelve, kind="PersistentVolume")
        sim.on(ClaimBound, lambda event, _: self._unshelve(event.volume))

    def naming(self, claim: str) -> PersistentVolume | None:
        """The Bound volume of a claim that a dump has left out."""
        volumes = self._shelves.get(claim, {}).values()
        return next((volume for volume in volumes if volume.status.phase == "Bound"), None)

    def reserved_for(self, claim: PersistentVolumeClaim) -> PersistentVolume | None:
        """The volume that has been set aside for the claim."""
        for volume in self._shelves.get(claim.ref, {}).values():
            ref = volume.spec.claim_ref
            if ref and ref.uid in ("", claim.uid) and suits(volume, claim):
                return volume
        return None

    def matching(self, claim: PersistentVolumeClaim) -> list[PersistentVolume]:
        """Mirrors FindMatchingVolume: the fewest access modes first, and then the smallest."""
        selector = claim.spec.selector
        found = [
            volume
            for volume in self._shelves.get(claim.class_name or "", {}).values()
            if suits(volume, claim) and (selector is None or selector.matches(volume.labels))
        ]
        return sorted(found, key=lambda v: (len(v.spec.access_modes), storage(v.spec.capacity)))

    def _shelve(self, event: Event, volume: PersistentVolume) -> None:
        self._unshelve(volume.name)
        if volume.ref in self._state.objects:
            ref = volume.spec.claim_ref
            shelf = claim_ref(ref.namespace, ref.name) if ref else volume.class_name
            self._shelves[shelf][volume.name] = volume
            self._shelf_of[volume.name] = shelf

    def _unshelve(self, name: str) -> None:
        if (shelf := self._shelf_of.pop(name, None)) is not None:
            del self._shelves[shelf][name]
            if not self._shelves[shelf]:
                del self._shelves[shelf]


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
        for name in claims_of(pod.name, pod.spec):
            ref = claim_ref(pod.namespace, name)
            users = self._users.setdefault(ref, {})
            users[pod.ref] = pod
            if pod.removed:
                del users[pod.ref]
            if not users:
                del self._users[ref]
