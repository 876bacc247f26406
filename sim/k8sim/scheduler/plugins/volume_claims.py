"""What the volume plugins share: they judge pods with claims, by the claims as they are now."""

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import Any

from k8sim.scheduler.plugin import Filter, Plugin
from k8sim.scheduler.pods import PodInfo
from k8sim_events.objects.storage import PersistentVolume, PersistentVolumeClaim, claims_of


class ClaimsPlugin(Plugin):
    resolvable = False

    def variant(self, pod: PodInfo) -> Hashable:
        return has_claims(pod)

    def pre_filter(self, pod: PodInfo) -> Filter | None:
        return self if has_claims(pod) else None

    def claims(self, pod: PodInfo) -> Iterator[PersistentVolumeClaim]:
        """Those of the pod's claims that exist."""
        for name in claims_of(pod.name, pod.spec):
            if claim := self.sim.state.get(PersistentVolumeClaim, pod.namespace, name):
                yield claim

    def volumes(self, pod: PodInfo) -> Iterator[PersistentVolume]:
        """Those that its claims are bound to."""
        for claim in self.claims(pod):
            if volume := self.sim.state.get(PersistentVolume, "", claim.spec.volume_name):
                yield volume


def has_claims(pod: PodInfo) -> bool:
    spec = pod.live.shape.spec
    return bool(spec.volumes and claims_of(pod.name, spec))


def count_in(table: dict[Any, Counter[Any]], key: Hashable, item: Hashable, change: int) -> None:
    """Change a count, keeping no zeros and no empty counters."""
    counter = table.setdefault(key, Counter())
    counter[item] += change
    if not counter[item]:
        del counter[item]
        if not counter:
            del table[key]
