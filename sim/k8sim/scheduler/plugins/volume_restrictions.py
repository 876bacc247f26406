"""VolumeRestrictions: some volumes serve one pod at a time, or one pod on a node."""

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

from k8sim.controllers.volumes.inventory import claim_refs
from k8sim.scheduler.arrays import Mask, Rows
from k8sim.scheduler.plugin import Checklist, Filter
from k8sim.scheduler.plugins.volume_claims import ClaimsPlugin, count_in, has_claims
from k8sim.scheduler.pods import PodInfo
from k8sim_events.facts import Event
from k8sim_events.facts.pods import PodFinished, PodRemoved
from k8sim_events.objects.pod import PodSpec
from k8sim_events.state import LivePod

_SOURCES = frozenset(("awsElasticBlockStore", "gcePersistentDisk", "iscsi", "rbd"))
_CLASH = "node(s) had no available disk"
_IN_USE = (
    "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode"
    " already in-use by another pod"
)

_Mount = tuple[str, bool]
"""A disk that a pod names itself, and whether it could share that with others who only read."""


class VolumeRestrictions(Checklist, ClaimsPlugin):
    wake_on = (PodFinished, PodRemoved)

    def setup(self) -> None:
        self._users: Counter[str] = Counter()
        self._tried: dict[str, Counter[int]] = {}
        """For each claim, the users that a trial has added or taken off, by row."""
        self._mounts: dict[_Mount, Counter[int]] = {}
        """By row."""

    def variant(self, pod: PodInfo) -> Hashable:
        return bool(pod.spec.volumes) and (has_claims(pod) or any(_mounts_of(pod.spec)))

    def pre_filter(self, pod: PodInfo) -> Filter | None:
        return self if self.variant(pod) else None

    def placed(self, pod: PodInfo, row: int) -> None:
        if pod.live.shape.spec.volumes:
            self._count(pod, row, 1)

    def lifted(self, pod: PodInfo, row: int) -> None:
        if pod.live.shape.spec.volumes:
            self._count(pod, row, -1)

    def checks(self, pod: PodInfo, rows: Rows) -> Iterator[tuple[Mask, str, bool]]:
        for disk, shares in _mounts_of(pod.spec):
            rivals = [(disk, False)] if shares else [(disk, False), (disk, True)]
            taken = [row for rival in rivals for row in self._mounts.get(rival, ())]
            yield ~np.isin(rows, taken), _CLASH, True
        if sole := [c.ref for c in self.claims(pod) if "ReadWriteOncePod" in c.spec.access_modes]:
            users = np.full(len(rows), sum(self._users[ref] for ref in sole))
            for ref in sole:
                for row, change in self._tried.get(ref, {}).items():
                    users[rows == row] += change
            yield users == 0, _IN_USE, True

    def wakes(self, pod: PodInfo, event: Event, record: Any) -> bool:
        return isinstance(record, LivePod) and not _needs(record).isdisjoint(_needs(pod.live))

    def _count(self, pod: PodInfo, row: int, change: int) -> None:
        for mount in _mounts_of(pod.spec):
            count_in(self._mounts, mount, row, change)
        for ref in claim_refs(pod.live):
            if self.cache.trial is None:
                self._users[ref] += change
            else:
                count_in(self._tried, ref, row, change)


def _needs(pod: LivePod) -> set[str]:
    return {*claim_refs(pod), *(disk for disk, _ in _mounts_of(pod.spec))}


def _mounts_of(spec: PodSpec) -> Iterator[_Mount]:
    """Mirrors isVolumeConflict. Two RBD images are one if they have any monitor in common."""
    for volume in spec.volumes:
        if _SOURCES.isdisjoint(volume):
            continue
        match volume:
            case {"awsElasticBlockStore": {"volumeID": name}}:
                yield f"ebs/{name}", False
            case {"gcePersistentDisk": {"pdName": name} as source}:
                yield f"pd/{name}", bool(source.get("readOnly"))
            case {"iscsi": {"iqn": name} as source}:
                yield f"iscsi/{name}", bool(source.get("readOnly"))
            case {"rbd": {"monitors": list(monitors), "image": name} as source}:
                for monitor in monitors:
                    image = f"rbd/{monitor}/{source.get('pool') or 'rbd'}/{name}"
                    yield image, bool(source.get("readOnly"))
