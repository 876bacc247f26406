"""DynamicResources: a node must reach the devices that a pod's claims have, or could get."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from typing import Any

import numpy as np

from k8sim.devices.allocation import TimedOut, Unanswerable, allocate
from k8sim.devices.claims import POD_CLAIM_NAME, claim_names, existing_claims, why_held
from k8sim.devices.inventory import EDITS, Inventory
from k8sim.scheduler.arrays import Array, Mask, Rows
from k8sim.scheduler.filtering import Aborted, Diagnosis
from k8sim.scheduler.plugin import Checklist, Filter, Plugin, Reads, Remedy
from k8sim.scheduler.plugins.node_affinity import reached_by
from k8sim.scheduler.pods import PodInfo
from k8sim_events.facts import Event
from k8sim_events.facts.devices import (
    ClaimReleased,
    ClaimReserved,
    DevicesAllocated,
    DevicesFreed,
    PodClaimsMade,
)
from k8sim_events.facts.objects import ObjectCreated, Relabelled
from k8sim_events.objects.devices import Allocation, DeviceClass, ResourceClaim, ResourceSlice
from k8sim_events.objects.node import Node
from k8sim_events.objects.shape import digest
from k8sim_events.state import LivePod

_FITS, _SHORT, _TIMED_OUT, _ERROR = range(4)
_MOST_USERS = 256
_MOST_REMEMBERED = 256
_RESERVED, _MISPLACED = "DynamicResources/reserved", "DynamicResources/misplaced"


class DynamicResources(Checklist, Plugin):
    wake_on = (*EDITS, PodClaimsMade, DevicesAllocated, DevicesFreed, ClaimReleased)
    reads = Reads.DOMAINS  # one node's devices may be another's too

    def setup(self) -> None:
        self.inventory = Inventory(self.sim, self.devices_changed)
        self._stamps = self.nodes.ledger()
        """For each node, a number that is new whenever its devices change; zero until asked."""
        self._last_stamp = 0
        self._outcomes: dict[str, Array] = {}
        """By what claims ask for: each node's outcome, and its stamp at the time."""
        self._binding: Counter[str] = Counter()
        """The claims of pods that are reserved and not yet bound."""
        self.sim.on(EDITS, lambda *_: self.devices_changed(""), kind="DeviceClass")
        self.sim.on(Relabelled, lambda _, node: self.devices_changed(node.name), kind="Node")

    def pre_enqueue(self, pod: PodInfo) -> bool:
        return not (pod.live.shape.spec.resource_claims and why_held(pod.live, self.sim.state))

    def ungated_by(self, event: Event, record: Any, gated: Iterable[PodInfo]) -> Iterable[PodInfo]:
        if isinstance(record, LivePod):
            return filter(None, [self.scheduler.informer.pods.get(record.ref)])
        # A claim that is made for a pod is followed by PodClaimsMade.
        if isinstance(event, ObjectCreated) and isinstance(record, ResourceClaim):
            return () if POD_CLAIM_NAME in record.annotations else gated
        return ()

    def variant(self, pod: PodInfo) -> Hashable:
        """Replicas whose own claims ask for the same are alike."""
        if not pod.live.shape.spec.resource_claims:
            return None
        own = pod.live.made_claims.values()
        return tuple(
            digest(claim.spec) if claim.name in own and not claim.status.allocation else claim.name
            for claim in self.claims(pod)
        )

    def pre_filter(self, pod: PodInfo) -> Filter | None:
        return self if pod.spec.resource_claims else None

    def refusal(self, pod: PodInfo) -> str:
        if held := why_held(pod.live, self.sim.state):
            return held
        classes = self.sim.state.in_namespace(DeviceClass, "")
        for claim in self.claims(pod):
            if claim.status.allocation:
                users = len(claim.status.reserved_for) + self._binding[claim.ref]
                if users >= _MOST_USERS and not claim.is_reserved_for(pod.live.uid):
                    return "resourceclaim in use"
                continue
            if self._binding[claim.ref]:
                called = f"{claim.namespace}/{claim.name}"
                return f"resource claim {called} is in the process of being allocated"
            for name, ask in claim.spec.devices.asks():
                if ask.device_class_name not in classes:
                    return f"request {name}: device class {ask.device_class_name} does not exist"
        return self._error(pod)

    def checks(self, pod: PodInfo, rows: Rows) -> Iterator[tuple[Mask, str, bool]]:
        outcomes = self._outcomes_on(pod, rows)
        yield outcomes != _TIMED_OUT, "timed out trying to allocate devices", False
        yield outcomes == _FITS, "cannot allocate all claims", False
        for _, reached in self._reaches(pod, rows):
            yield reached, "resourceclaim not available on the node", False

    def post_filter(self, pod: PodInfo, diagnosis: Diagnosis) -> Remedy:
        if diagnosis.refusal and self not in diagnosis.rejecting:
            # Upstream's own PreFilter was never reached, and it fails on missing its state.
            return Remedy("not found", final=True)
        if diagnosis.refusal or not pod.spec.resource_claims:
            return Remedy("no new claims to deallocate")
        rows = self._examined(pod)
        for claim, reached in self._reaches(pod, rows[self._outcomes_on(pod, rows) == _FITS]):
            unused = all(user.uid == pod.live.uid for user in claim.status.reserved_for)
            if unused and not self._binding[claim.ref] and not reached.all():
                pod.notes[_MISPLACED] = claim
                return Remedy("deallocation of ResourceClaim completed")
        return Remedy("still not schedulable")

    def failed(self, pod: PodInfo) -> None:
        if claim := pod.notes.pop(_MISPLACED, None):
            self.sim.emit(claim.ref, DevicesFreed(), pod.live.born)

    def reserve(self, pod: PodInfo, row: int) -> str | None:
        if pod.live.shape.spec.resource_claims:
            held = pod.notes[_RESERVED] = self.allocations(pod, row)
            self._binding.update(claim.ref for claim, _ in held)
            self.inventory.hold((allocation for _, allocation in held), 1)
        return None

    def unreserve(self, pod: PodInfo, row: int) -> None:
        if _RESERVED in pod.notes:
            self._let_go(pod)
            self.scheduler.wake(self, pod.live.born)

    def pre_bind(self, pod: PodInfo, row: int) -> None:
        live = pod.live
        for claim, allocation in self._let_go(pod) if _RESERVED in pod.notes else ():
            if self.sim.state.objects.get(claim.ref) is not claim:
                continue
            if not claim.status.allocation:
                self.sim.emit(claim.ref, DevicesAllocated(allocation), live.born)
            if not claim.is_reserved_for(live.uid):
                self.sim.emit(claim.ref, ClaimReserved(live.name, live.uid), live.born)

    def wakes(self, pod: PodInfo, event: Event, record: Any) -> bool:
        if isinstance(record, ResourceClaim):
            mine = record.namespace == pod.namespace and record.name in claim_names(pod.live)
            return mine or isinstance(event, DevicesFreed)
        if isinstance(record, LivePod):
            return record is pod.live
        return isinstance(record, ResourceSlice | DeviceClass | Node)

    def allocations(self, pod: PodInfo, row: int) -> list[tuple[ResourceClaim, Allocation]]:
        """What each of the pod's claims has, or would get, on a node that passes the filter."""
        return self.serve(self.claims(pod), row)

    def serve(
        self, claims: list[ResourceClaim], row: int
    ) -> list[tuple[ResourceClaim, Allocation]]:
        unallocated = [claim for claim in claims if not claim.status.allocation]
        new = iter(self._allocate(unallocated, row) or ())
        return [
            (claim, allocation)
            for claim in claims
            if (allocation := claim.status.allocation or next(new, None))
        ]

    def claims(self, pod: PodInfo) -> list[ResourceClaim]:
        supposed = self.inventory.supposed
        return [supposed.get(each.ref, each) for each in existing_claims(pod.live, self.sim.state)]

    def devices_changed(self, node: str) -> None:
        """Empty if it may be any node."""
        self.cache.changes += 1
        if not node:
            self._stamps.values[:] = 0
        elif node in self.nodes.row_of:
            self._stamps.values[self.nodes.row_of[node]] = 0

    def _unallocated(self, pod: PodInfo) -> list[ResourceClaim]:
        return [claim for claim in self.claims(pod) if not claim.status.allocation]

    def _allocate(self, claims: list[ResourceClaim], row: int) -> list[Allocation] | None:
        classes = self.sim.state.in_namespace(DeviceClass, "")
        pools = self.inventory.pools(self.nodes.node(row))
        return allocate(claims, classes, pools, self.inventory.taken)

    def _outcomes_on(self, pod: PodInfo, rows: Rows) -> Array:
        """Only nodes whose devices changed since such claims last asked are searched again."""
        claims = self._unallocated(pod)
        if not claims:
            return np.full(len(rows), _FITS)
        key, stamps = digest([claim.spec for claim in claims]), self._stamps.values
        known = self._outcomes.get(key)
        if known is None or known.shape[1] != len(stamps):
            if len(self._outcomes) >= _MOST_REMEMBERED:
                self._outcomes.clear()
            known = self._outcomes[key] = np.zeros((2, len(stamps)), np.int64)
        outcomes, as_of = known
        self._last_stamp += 1
        stamps[rows[stamps[rows] == 0]] = self._last_stamp
        for row in rows[as_of[rows] != stamps[rows]].tolist():
            outcomes[row], as_of[row] = self._outcome(claims, row), stamps[row]
        found: Array = outcomes[rows]
        return found

    def _outcome(self, claims: list[ResourceClaim], row: int) -> int:
        try:
            return _SHORT if self._allocate(claims, row) is None else _FITS
        except TimedOut:
            return _TIMED_OUT
        except Unanswerable:
            return _ERROR

    def _reaches(self, pod: PodInfo, rows: Rows) -> Iterator[tuple[ResourceClaim, Mask]]:
        for claim in self.claims(pod):
            if (allocation := claim.status.allocation) and allocation.node_selector:
                yield claim, reached_by(self.nodes, allocation.node_selector)[rows]

    def _examined(self, pod: PodInfo) -> Rows:
        """The nodes that pass every filter before this one."""
        profile = self.scheduler.profile_of(pod)
        assert profile is not None
        filters = profile.compile(pod).filters
        rows = filters.worth_examining()
        for plugin, each in filters.by_plugin.items():
            if plugin is self or not len(rows):
                break
            if (passes := each.filter(pod, rows)) is not None:
                rows = rows[passes]
        return rows

    def _error(self, pod: PodInfo) -> str:
        """A selector that fails on one node's device ends the attempt for all nodes."""
        if _ERROR in self._outcomes_on(pod, self.nodes.in_order()):
            rows = self._examined(pod)
            for row in rows[self._outcomes_on(pod, rows) == _ERROR].tolist():
                try:
                    self._allocate(self._unallocated(pod), row)
                except Unanswerable as error:
                    return Aborted(f'running "DynamicResources" filter plugin: {error}')
        return ""

    def _let_go(self, pod: PodInfo) -> list[tuple[ResourceClaim, Allocation]]:
        held: list[tuple[ResourceClaim, Allocation]] = pod.notes.pop(_RESERVED)
        for claim, _ in held:
            self._binding[claim.ref] -= 1
            if not self._binding[claim.ref]:
                del self._binding[claim.ref]
        self.inventory.hold((allocation for _, allocation in held), -1)
        return held
