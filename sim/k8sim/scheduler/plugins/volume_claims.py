"""What the volume plugins share: they judge pods with claims, by the claims as they are now."""

from collections.abc import Hashable, Iterator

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
