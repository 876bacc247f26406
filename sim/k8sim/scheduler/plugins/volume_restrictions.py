"""VolumeRestrictions: a ReadWriteOncePod claim serves one pod at a time."""

from collections import Counter
from typing import Any

import numpy as np

from k8sim.controllers.volumes.inventory import claim_ref
from k8sim.scheduler.arrays import Mask, Rows
from k8sim.scheduler.plugins.volume_claims import ClaimsPlugin
from k8sim.scheduler.pods import PodInfo
from k8sim_events.facts import Event
from k8sim_events.facts.pods import PodFinished, PodRemoved
from k8sim_events.objects.storage import claims_of
from k8sim_events.state import LivePod


class VolumeRestrictions(ClaimsPlugin):
    reason = (
        "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode"
        " already in-use by another pod"
    )
    resolvable = True
    wake_on = (PodFinished, PodRemoved)

    def setup(self) -> None:
        self._users: Counter[str] = Counter()
        self._tried: dict[str, Counter[int]] = {}
        """For each claim, the users that a trial has added or taken off, by row."""

    def placed(self, pod: PodInfo, row: int) -> None:
        if pod.live.shape.spec.volumes:
            self._count(pod, row, 1)

    def lifted(self, pod: PodInfo, row: int) -> None:
        if pod.live.shape.spec.volumes:
            self._count(pod, row, -1)

    def filter(self, pod: PodInfo, rows: Rows) -> Mask | None:
        sole = [c.ref for c in self.claims(pod) if "ReadWriteOncePod" in c.spec.access_modes]
        if not sole:
            return None
        users = np.full(len(rows), sum(self._users[ref] for ref in sole))
        for ref in sole:
            for row, change in self._tried.get(ref, {}).items():
                users[rows == row] += change
        passes: Mask = users == 0
        return passes

    def wakes(self, pod: PodInfo, event: Event, record: Any) -> bool:
        return isinstance(record, LivePod) and not set(_refs(record)).isdisjoint(_refs(pod.live))

    def _count(self, pod: PodInfo, row: int, change: int) -> None:
        for ref in _refs(pod.live):
            if self.cache.trial is None:
                self._users[ref] += change
            else:
                tried = self._tried.setdefault(ref, Counter())
                tried[row] += change
                if not tried[row]:
                    del tried[row]


def _refs(pod: LivePod) -> list[str]:
    return [claim_ref(pod.namespace, name) for name in claims_of(pod.name, pod.spec)]
