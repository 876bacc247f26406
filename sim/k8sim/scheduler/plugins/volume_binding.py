"""VolumeBinding: a node must reach the pod's volumes, or one that each unbound claim can get."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from k8sim.controllers.volumes import provisioning
from k8sim.controllers.volumes.capacity import Capacities
from k8sim.controllers.volumes.inventory import ClaimUsers, FreeVolumes, storage
from k8sim.controllers.volumes.pod_claims import is_for
from k8sim.scheduler.arrays import Mask, Rows
from k8sim.scheduler.columns import Column
from k8sim.scheduler.plugin import Rejection
from k8sim.scheduler.plugins.node_affinity import selected
from k8sim.scheduler.plugins.volume_claims import ClaimsPlugin, has_claims
from k8sim.scheduler.plugins.volume_room import Room
from k8sim.scheduler.pods import PodInfo
from k8sim_events.facts import Event
from k8sim_events.facts.objects import Annotated, ObjectCreated, Reconfigured, Relabelled
from k8sim_events.facts.volumes import ClaimBound, VolumePhaseChanged, VolumeProvisioned
from k8sim_events.objects.csi import CSIDriver, CSIStorageCapacity
from k8sim_events.objects.node import HOSTNAME, Node
from k8sim_events.objects.placement import Affinity, NodeAffinity, NodeSelector
from k8sim_events.objects.pod import PodSpec
from k8sim_events.objects.storage import (
    PersistentVolume,
    PersistentVolumeClaim,
    StorageClass,
    claims_of,
)

_OUT_OF_REACH = "node(s) didn't match PersistentVolume's node affinity"
_NONE_TO_BIND = "node(s) didn't find available persistent volumes to bind"
_NO_ROOM = "node(s) did not have enough free storage"

_Offer = tuple[PersistentVolume | StorageClass, Mask]
"""A free volume, or a class to make one of, and the rows on which a claim would take it."""


class _Prospect(NamedTuple):
    claim: PersistentVolumeClaim
    offers: list[_Offer]
    unserved: Mask
    cramped: Mask | bool
    """Those of the unserved rows on which its class could make a volume, but for its size."""


class VolumeBinding(ClaimsPlugin):
    wake_on = (ObjectCreated, Annotated, Reconfigured, Relabelled, ClaimBound, VolumePhaseChanged)

    def setup(self) -> None:
        self._free = FreeVolumes(self.sim)
        self._users = ClaimUsers(self.sim)
        self._capacities = Capacities(self.sim)
        self._room = Room(self.sim, self.nodes, self._capacities)
        self._reaches: dict[NodeSelector | None, Column | None] = {}

    def refusal(self, pod: PodInfo) -> str:
        """Mirrors podHasPVCs and PreFilter."""
        state = self.sim.state
        for name, volume in claims_of(pod.name, pod.spec).items():
            claim = state.get(PersistentVolumeClaim, pod.namespace, name)
            called = f'persistentvolumeclaim "{name}"'
            if claim is None and "ephemeral" in volume:
                return f"waiting for ephemeral volume controller to create the {called}"
            if claim is None:
                return f"{called} not found"
            if claim.status.phase == "Lost":
                return f'{called} bound to non-existent persistentvolume "{claim.spec.volume_name}"'
            if claim.metadata.deletion_timestamp:
                return f"{called} is being deleted"
            if "ephemeral" in volume and not is_for(claim, pod.live):
                return (
                    f"PVC {pod.namespace}/{name} was not created for pod"
                    f" {pod.namespace}/{pod.name} (pod is not owner)"
                )
        for claim in self._unbound(pod):
            waits = provisioning.waits_for_consumer(provisioning.class_of(claim, state))
            if claim.spec.volume_name or not waits:
                return "pod has unbound immediate PersistentVolumeClaims"
        return ""

    def filter(self, pod: PodInfo, rows: Rows) -> Mask | None:
        failed = [rejection.nodes for rejection in self.rejections(pod, rows)]
        return ~np.logical_or.reduce(failed) if failed else None

    def rejections(self, pod: PodInfo, rows: Rows) -> Iterator[Rejection]:
        if reaches := [self._reach(v.reach, rows) for v in self.volumes(pod) if v.reach]:
            yield Rejection(_OUT_OF_REACH, ~np.logical_and.reduce(reaches), False)
        if prospects := list(self._prospects(pod, rows)):
            # On each node, the first claim that fails gives the reason.
            failed, cramped = np.zeros((2, len(rows)), bool)
            for each in prospects:
                cramped |= each.cramped & ~failed
                failed |= each.unserved
            yield Rejection(_NONE_TO_BIND, failed & ~cramped, False)
            yield Rejection(_NO_ROOM, cramped, False)

    def reserve(self, pod: PodInfo, row: int) -> str | None:
        """Upstream only assumes the bindings here, and makes them a moment later."""
        if has_claims(pod):
            for claim, [(source, _)], *_ in list(self._prospects(pod, np.array([row]))):
                if isinstance(source, PersistentVolume):
                    self.sim.emit(claim.ref, ClaimBound(source.name), pod.live.born)
                elif not self._provision(claim, source, row, pod.live.born):
                    return _NO_ROOM
        return None

    def concerned(self, event: Event, record: Any) -> Iterable[str] | None:
        if isinstance(record, PersistentVolumeClaim):
            return [pod.ref for pod in self._users.of(record.ref)]
        return None if _adds_supply(event, record) else ()

    def wakes(self, pod: PodInfo, event: Event, record: Any) -> bool:
        if isinstance(record, PersistentVolumeClaim):
            return record.namespace == pod.namespace and record.name in claims_of(
                pod.name, pod.spec
            )
        return _adds_supply(event, record)

    def _provision(
        self, claim: PersistentVolumeClaim, source: StorageClass, row: int, cause: int
    ) -> bool:
        """The filter tries each claim alone, so a pod's earlier claims may have taken the room."""
        node, size = self.nodes.node(row), storage(claim.spec.resources.requests)
        if not self._capacities.apply_to(source):
            provisioning.provision(self.sim, claim, source, node, cause)
            return True
        report = self._capacities.roomiest(source.name, node)
        if report is None or not self._room.holds(source.name, size, np.array([row])):
            return False
        assert report.node_topology is not None
        topology = list(report.node_topology.match_labels)
        provisioning.provision(self.sim, claim, source, node, cause, topology)
        self._capacities.adjust(report, -size, cause)
        return True

    def _unbound(self, pod: PodInfo) -> list[PersistentVolumeClaim]:
        claims = [claim for claim in self.claims(pod) if claim.status.phase != "Bound"]
        return sorted(claims, key=lambda claim: storage(claim.spec.resources.requests))

    def _prospects(self, pod: PodInfo, rows: Rows) -> Iterator[_Prospect]:
        """Each unbound claim, what it would get, and where nothing. Mirrors FindPodVolumes."""
        taken: dict[str, Mask] = {}
        claims = self._unbound(pod)
        for claim in claims:
            unserved = np.ones(len(rows), bool)
            sources: Iterable[PersistentVolume | StorageClass]
            if reserved := self._free.reserved_for(claim):
                sources = [reserved]
            elif len(rows) == 1:
                sources = self._free.matching(claim, self._hostnames(rows))
            elif len(claims) == 1:  # which local volume it gets matters only once it has a node
                served = self._free.hosts_serving(claim)
                unserved = np.array([host not in served for host in self._hostnames(rows)], bool)
                sources = self._free.matching(claim, ())
            else:
                sources = self._free.matching(claim)
            storage_class = provisioning.class_of(claim, self.sim.state)
            if storage_class and provisioning.can_provision(storage_class):
                sources = chain(sources, [storage_class])
            offers = []
            cramped: Mask | bool = False
            for source in sources:
                if isinstance(source, StorageClass):
                    takers = unserved & self._reach(provisioning.allowed_nodes(source), rows)
                    if self._capacities.apply_to(source):
                        size = storage(claim.spec.resources.requests)
                        cramped = takers & ~self._room.holds(source.name, size, rows)
                        takers &= ~cramped
                else:
                    takers = unserved & self._reach(source.reach, rows)
                    if (others := taken.get(source.name)) is not None:
                        takers &= ~others
                    taken[source.name] = takers if others is None else takers | others
                if takers.any():
                    offers.append((source, takers))
                    unserved &= ~takers
                    if not unserved.any():
                        break
            yield _Prospect(claim, offers, unserved, cramped)

    def _hostnames(self, rows: Rows) -> list[str]:
        column = self.nodes.column("hostname", lambda node: node.labels.get(HOSTNAME, ""), object)
        names: list[str] = column[rows].tolist()
        return names

    def _reach(self, selector: NodeSelector | None, rows: Rows) -> Mask:
        if selector and selector not in self._reaches:
            spec = PodSpec(affinity=Affinity(NodeAffinity(selector)))
            self._reaches[selector] = selected(self.nodes, spec)
        column = self._reaches.get(selector)
        return np.ones(len(rows), bool) if column is None else column.values()[rows]


def _adds_supply(event: Event, record: Any) -> bool:
    if isinstance(record, PersistentVolume):
        return not isinstance(event, VolumeProvisioned)
    return isinstance(record, Node | StorageClass | CSIDriver | CSIStorageCapacity)
