"""Binds and reclaims. Mirrors the PersistentVolume controller and the two protection controllers.

A claim that waits for its first consumer is bound by the scheduler's VolumeBinding plugin.
"""

from k8sim.api import Api
from k8sim.api.admission import set_default_storage_class
from k8sim.controllers.volumes import provisioning
from k8sim.controllers.volumes.capacity import Capacities
from k8sim.controllers.volumes.inventory import ClaimUsers, FreeVolumes, claim_ref, suits
from k8sim.controllers.volumes.pod_claims import PodClaims
from k8sim.engine import Simulation, WorkQueue
from k8sim_events.facts import Event
from k8sim_events.facts.nodes import NodeDeleted, NodeJoined
from k8sim_events.facts.objects import (
    Annotated,
    ObjectCreated,
    ObjectDeleted,
    Reconfigured,
    Relabelled,
)
from k8sim_events.facts.pods import PodRemoved
from k8sim_events.facts.volumes import ClaimBound, DeletionRequested, VolumePhaseChanged
from k8sim_events.objects.csi import CSIDriver, CSIStorageCapacity
from k8sim_events.objects.node import Node
from k8sim_events.objects.storage import (
    PersistentVolume,
    PersistentVolumeClaim,
    StorageClass,
    claims_of,
)
from k8sim_events.state import LivePod

_CHANGES = (ObjectCreated, ObjectDeleted, Reconfigured, Relabelled, DeletionRequested)


class VolumeController:
    def __init__(self, sim: Simulation, api: Api, assume_storage: bool = False) -> None:
        """With `assume_storage`, a claim whose class is missing gets a zonal disk all the same."""
        self._sim = sim
        self._state = sim.state
        self._assume_storage = assume_storage
        self._free = FreeVolumes(sim)
        self._users = ClaimUsers(sim)
        self._capacities = Capacities(sim)
        self._queue = WorkQueue(sim, self._sync)
        self._pod_claims = PodClaims(sim, api, self._free, self._users)
        self._unmatched: dict[str, None] = {}
        """Claims that a new volume, class or node may help."""
        self._places: dict[str, list[Node]] = {}
        """For each class, a node in each zone that it can provision in."""
        sim.on(_CHANGES, self._claim_changed, kind="PersistentVolumeClaim")
        sim.on(_CHANGES, self._volume_changed, kind="PersistentVolume")
        sim.on(_CHANGES, self._supply_changed, kind="StorageClass")
        sim.on((NodeJoined, NodeDeleted, Relabelled), self._supply_changed, kind="Node")
        sim.on(PodRemoved, self._pod_removed)
        sim.on(ObjectCreated, lambda e, _: self._queue.add(e.subject, e.seq), kind="CSIDriver")

    def _claim_changed(self, event: Event, claim: PersistentVolumeClaim) -> None:
        self._queue.add(claim.ref, event.seq)
        if claim.spec.volume_name:
            self._queue.add(f"PersistentVolume/{claim.spec.volume_name}", event.seq)

    def _volume_changed(self, event: Event, volume: PersistentVolume) -> None:
        self._queue.add(volume.ref, event.seq)
        if ref := volume.spec.claim_ref:
            self._queue.add(claim_ref(ref.namespace, ref.name), event.seq)
        else:
            self._retry_unmatched(event.seq)

    def _supply_changed(self, event: Event, record: object) -> None:
        self._places.clear()
        self._retry_unmatched(event.seq)

    def _retry_unmatched(self, cause: int) -> None:
        for ref in self._unmatched:
            self._queue.add(ref, cause)
        self._unmatched.clear()

    def _pod_removed(self, event: PodRemoved, pod: LivePod) -> None:
        if pod.shape.spec.volumes:
            for name in claims_of(pod.name, pod.spec):
                claim = self._state.get(PersistentVolumeClaim, pod.namespace, name)
                if claim and claim.metadata.deletion_timestamp:
                    self._queue.add(claim.ref, event.seq)

    def _sync(self, ref: str, cause: int) -> None:
        match self._state.objects.get(ref):
            case CSIDriver() as driver if driver.spec.storage_capacity:
                self._miss_reports(driver, cause)
            case PersistentVolume() as volume:
                self._sync_volume(volume, cause)
            case PersistentVolumeClaim() as claim if claim.metadata.deletion_timestamp:
                if not any(pod.node for pod in self._users.of(ref)):
                    self._sim.emit(ref, ObjectDeleted(), cause)
            case PersistentVolumeClaim() as claim:
                if claim.spec.volume_name:
                    self._sync_named(claim, cause)
                else:
                    self._sync_unbound(claim, cause)

    def _sync_volume(self, volume: PersistentVolume, cause: int) -> None:
        ref = volume.spec.claim_ref
        claim = self._state.get(PersistentVolumeClaim, ref.namespace, ref.name) if ref else None
        if ref and claim and ref.uid == claim.uid:
            return
        released = ref is not None and bool(ref.uid)
        if released and volume.status.phase == "Bound" and self._is_given(volume):
            return  # a dump may leave out its claims
        reclaimed = released and volume.spec.persistent_volume_reclaim_policy == "Delete"
        phase = "Released" if released else "Available"
        if volume.metadata.deletion_timestamp or (reclaimed and not self._is_given(volume)):
            deleted = self._sim.emit(volume.ref, ObjectDeleted(), cause)
            if reclaimed:
                self._capacities.give_back(volume, deleted)
        elif volume.status.phase != phase:
            self._sim.emit(volume.ref, VolumePhaseChanged(phase), cause)

    def _is_given(self, volume: PersistentVolume) -> bool:
        return self._sim.settling and volume.metadata.deletion_timestamp is None

    def _sync_named(self, claim: PersistentVolumeClaim, cause: int) -> None:
        """The claim names its volume: it is bound, or wants that one alone."""
        volume = self._state.get(PersistentVolume, "", claim.spec.volume_name)
        bound = claim.status.phase == "Bound"
        if volume is None:
            if bound and self._sim.settling:
                self._pod_claims.assume_volume(claim, cause)
            elif bound:
                self._sim.emit(claim.ref, VolumePhaseChanged("Lost"), cause)
            else:
                self._unmatched[claim.ref] = None
            return
        ref = volume.spec.claim_ref
        if ref is None:
            free = bound or (suits(volume, claim) and volume.class_name == (claim.class_name or ""))
        else:
            named = claim_ref(ref.namespace, ref.name) == claim.ref
            free = named and (not ref.uid or (ref.uid == claim.uid and not bound))
        if free:
            self._sim.emit(claim.ref, ClaimBound(volume.name), cause)
        elif not bound:
            self._unmatched[claim.ref] = None

    def _sync_unbound(self, claim: PersistentVolumeClaim, cause: int) -> None:
        delayed = provisioning.waits_for_consumer(
            self._state.get(StorageClass, "", claim.class_name or "")
        )
        volume = self._free.reserved_for(claim)
        if volume is None and not delayed:
            volume = next(self._free.matching(claim), None)
        if volume:
            self._sim.emit(claim.ref, ClaimBound(volume.name), cause)
            return
        if delayed or self._take_default_class(claim, cause):
            return
        storage_class = provisioning.class_of(claim, self._state)
        if storage_class is None:
            self._miss_class(claim, cause)
        elif (
            storage_class is not provisioning.ASSUMED_CLASS
            and provisioning.can_provision(storage_class)
            and (places := self._places_for(storage_class))
        ):
            node = provisioning.choose_place(claim, places)
            provisioning.provision(self._sim, claim, storage_class, node, cause)
            return
        self._unmatched[claim.ref] = None

    def _take_default_class(self, claim: PersistentVolumeClaim, cause: int) -> bool:
        """A claim made before there was a default class takes it when it comes."""
        twin = claim.detached()
        set_default_storage_class(twin, self._state)
        if twin.class_name != claim.class_name:
            self._sim.emit(claim.ref, Reconfigured({"storage_class_name": twin.class_name}), cause)
        return twin.class_name != claim.class_name

    def _miss_class(self, claim: PersistentVolumeClaim, cause: int) -> None:
        name = claim.class_name
        if name == "" or not (self._assume_storage or self._pod_claims.found_gaps):
            return
        missing = f"no StorageClass {name}" if name else "no default StorageClass"
        self._sim.notice(
            f"The cluster has {missing}, so claims that need it get a disk in the zone of their"
            " first pod, as on most clouds. Add the StorageClass to say otherwise.",
            cause,
        )
        self._sim.emit(claim.ref, Annotated({provisioning.ASSUMED: "true"}), cause)

    def _miss_reports(self, driver: CSIDriver, cause: int) -> None:
        """A chart holds the CSIDriver, but only the driver itself would make the reports."""
        assumes = self._assume_storage or self._sim.settling
        if assumes and not self._state.all(CSIStorageCapacity):
            self._sim.notice(
                f"The cluster has no CSIStorageCapacity from {driver.name}, so its storage is"
                " taken never to run out. Add `kubectl get csistoragecapacities -A -o json`.",
                cause,
            )
            self._sim.emit(driver.ref, Annotated({provisioning.ASSUMED: "true"}), cause)

    def _places_for(self, storage_class: StorageClass) -> list[Node]:
        if storage_class.name not in self._places:
            allowed = provisioning.allowed_nodes(storage_class)
            zones = {
                node.failure_zone: node
                for node in self._state.nodes.values()
                if allowed is None or allowed.matches(node.name, node.labels)
            }
            if len(zones) > 1:
                zones.pop(("", ""), None)
            self._places[storage_class.name] = [zones[zone] for zone in sorted(zones)]
        return self._places[storage_class.name]
