"""NodeVolumeLimits: a node takes no more volumes of a driver than its CSINode allows."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from k8sim.controllers.volumes.disks import Disk, attached_disk, disks_of, inline_disks
from k8sim.controllers.volumes.inventory import ClaimUsers, claim_refs
from k8sim.controllers.volumes.provisioning import ASSUMED_CLASS
from k8sim.scheduler.arrays import Mask, Rows
from k8sim.scheduler.nodes import Ledger
from k8sim.scheduler.plugin import Filter, Reads
from k8sim.scheduler.plugins.volume_claims import ClaimsPlugin, count_in, has_claims
from k8sim.scheduler.pods import NOWHERE, PodInfo
from k8sim_events.facts import Event
from k8sim_events.facts.nodes import NodeJoined
from k8sim_events.facts.objects import ObjectCreated, ObjectDeleted, Reconfigured
from k8sim_events.facts.volumes import ClaimBound, VolumeAttached, VolumeDetached
from k8sim_events.objects.csi import CSINode
from k8sim_events.objects.node import Node
from k8sim_events.objects.storage import PersistentVolume, PersistentVolumeClaim
from k8sim_events.state import LivePod


class NodeVolumeLimits(ClaimsPlugin):
    """It counts nothing until some node has a limit.

    Counts are kept by the node's name, since an attachment can outlive its Node.
    """

    reason = "node(s) exceed max volume count"
    resolvable = True
    reads = Reads.RESIDENTS  # VolumeBinding sees to it that no two pods with claims count as alike

    def setup(self) -> None:
        self._limits: dict[str, dict[str, int]] = {}
        """By node and driver."""
        self._slots: dict[str, Ledger] = {}
        """By driver: whether each node has a limit, and how many more volumes it can take."""
        self._holds: dict[tuple[str, str], Counter[Disk]] = {}
        """By node and driver, how many pods and attachments keep each volume there."""
        self._users: dict[Disk, Counter[int]] = {}
        """How many pods in each row use it."""
        self._disks: dict[PodInfo, frozenset[Disk]] = {}
        """What each pod on a node was counted with."""
        self._claimants: dict[str, Counter[PodInfo]] = {}
        """By the claim's ref."""
        self._attached: dict[str, tuple[Disk, str]] = {}
        """By the volume's ref, with the node."""
        self._claim_users = ClaimUsers(self.sim)
        on = self.sim.on
        on((ObjectCreated, ObjectDeleted, Reconfigured), self._limits_changed, kind="CSINode")
        on(NodeJoined, lambda _, node: self._post_all(node.name), once_there_is="CSINode")
        on((ObjectCreated, ClaimBound), self._claim_changed, kind="PersistentVolumeClaim")
        on(VolumeAttached, self._volume_attached)
        on(VolumeDetached, self._volume_detached)

    def variant(self, pod: PodInfo) -> Hashable:
        if not (self._slots and pod.spec.volumes):
            return None
        inline = tuple(inline_disks(pod.spec))
        return inline if inline or has_claims(pod) else None

    def pre_filter(self, pod: PodInfo) -> Filter | None:
        return None if self.variant(pod) is None else self

    def filter(self, pod: PodInfo, rows: Rows) -> Mask | None:
        wanted: dict[str, Any] = {}
        for disk in disks_of(pod.live, self.sim.state):
            if disk.driver in self._slots:
                there = self._users.get(disk)
                new = ~np.isin(rows, list(there)) if there else 1
                wanted[disk.driver] = wanted.get(disk.driver, 0) + new
        passes = None
        for driver, count in wanted.items():
            limited, free = self._slots[driver].values.T
            fits = (limited[rows] == 0) | (count <= np.maximum(free[rows], 0))
            passes = fits if passes is None else passes & fits
        return passes

    def likeness(self, pod: PodInfo) -> Hashable:
        """Equal for pods that need as many slots. One that may share a volume is like no other."""
        disks = disks_of(pod.live, self.sim.state)
        shares = (
            any(disk in self._users for disk in disks)
            or any(inline_disks(pod.spec))
            or any(len(self._claim_users.of(ref)) > 1 for ref in claim_refs(pod.live))
        )
        return None if shares else tuple(sorted(disk.driver for disk in disks))

    def wakes(self, pod: PodInfo, event: Event, record: Any) -> bool:
        state = self.sim.state
        if isinstance(record, Node):
            # Upstream hears only of the CSINode, which a real kubelet makes once it has joined.
            registered = state.born.get(f"CSINode/{record.name}")
            if registered is None:
                return bool(record.status.node_info)
            return registered > state.born.get(record.ref, registered)
        return isinstance(record, LivePod) and self.variant(PodInfo(record)) is not None

    def placed(self, pod: PodInfo, row: int) -> None:
        if self._slots and pod.spec.volumes:
            if self.cache.trial is None:
                self._disks[pod] = disks_of(pod.live, self.sim.state)
            self._use(pod, row, 1)

    def lifted(self, pod: PodInfo, row: int) -> None:
        if self._slots and pod.spec.volumes:
            self._use(pod, row, -1)
            if self.cache.trial is None:
                del self._disks[pod]

    def _use(self, pod: PodInfo, row: int, change: int) -> None:
        disks = self._disks[pod] if pod in self._disks else disks_of(pod.live, self.sim.state)
        node = self.nodes.node(row)
        kept = set()
        if self.cache.trial is not None and pod.live.node:
            # Upstream takes a victim off its node, and still counts its VolumeAttachments.
            kept = {attached_disk(volume, node, self.sim.state) for volume in self.volumes(pod)}
        for disk in disks:
            count_in(self._users, disk, row, change)
            if disk not in kept:
                self._hold(disk, node.name, change)
        for ref in claim_refs(pod.live) if self.cache.trial is None else ():
            count_in(self._claimants, ref, pod, change)

    def _hold(self, disk: Disk, node: str, change: int) -> None:
        count_in(self._holds, (node, disk.driver), disk, change)
        self._post(node, disk.driver)

    def _post(self, node: str, driver: str) -> None:
        row = self.nodes.row_of.get(node, NOWHERE)
        if row != NOWHERE and driver in self._slots:
            limit = self._limits.get(node, {}).get(driver)
            taken = len(self._holds.get((node, driver), ()))
            self._slots[driver][row] = limit is not None, (limit or 0) - taken

    def _post_all(self, node: str) -> None:
        for driver in self._slots:
            self._post(node, driver)

    def _limits_changed(self, event: Event, drivers: CSINode) -> None:
        node = drivers.name
        self._limits.pop(node, None)
        gone = isinstance(event, ObjectDeleted)
        if (limits := drivers.limits) and not gone:
            # A disk that was made up for want of a class is taken to be of the scarcest kind.
            self._limits[node] = limits | {ASSUMED_CLASS.provisioner: min(limits.values())}
            self._count_for(self._limits[node])
        self._post_all(node)
        self._room_changed(node, event.seq, (event, drivers) if gone else None)

    def _count_for(self, drivers: Iterable[str]) -> None:
        counting = bool(self._slots)
        for driver in drivers:
            if driver not in self._slots:
                self._slots[driver] = self.nodes.ledger(2)
        if not counting:
            for row in self.nodes.row_of.values():
                for pod in self.cache.residents.on(row):
                    self.placed(pod, row)
            for disk, node in self._attached.values():
                self._hold(disk, node, 1)

    def _claim_changed(self, event: Event, claim: PersistentVolumeClaim) -> None:
        """A pod that came with its node may have been counted before its claim had a volume."""
        for pod in list(self._claimants.get(claim.ref, ())):
            self.lifted(pod, pod.row)
            self.placed(pod, pod.row)
            self.cache.changes += 1

    def _volume_attached(self, event: VolumeAttached, _: object) -> None:
        state = self.sim.state
        volume, node = state.objects[event.subject], state.nodes.get(event.node)
        assert isinstance(volume, PersistentVolume)
        if node and (disk := attached_disk(volume, node, state)):
            self._attached[volume.ref] = disk, event.node
            if self._slots:
                self._hold(disk, event.node, 1)

    def _volume_detached(self, event: VolumeDetached, _: object) -> None:
        if (attachment := self._attached.pop(event.subject, None)) and self._slots:
            self._hold(*attachment, -1)
            self._room_changed(event.node, event.seq)

    def _room_changed(self, node: str, cause: int, heard: tuple[Event, Any] | None = None) -> None:
        if self._slots:
            self.cache.changes += 1
            self.scheduler.wake_for(self.nodes.row_of.get(node, NOWHERE), cause, heard)
