"""Facts about claims on devices."""

from k8sim_events.facts.base import ObjectEvent, PodEvent
from k8sim_events.objects.devices import PROTECTION, Allocation, Consumer, ResourceClaim
from k8sim_events.state import LivePod, State


class PodClaimsMade(PodEvent):
    """The claims that were made for it from templates: its `resourceClaimStatuses`."""

    claims: dict[str, str]

    def change(self, pod: LivePod, state: State) -> None:
        pod.made_claims = self.claims

    def story(self) -> str:
        return f"got the claims {', '.join(self.claims.values())}"


class DevicesAllocated(ObjectEvent):
    allocation: Allocation

    def change(self, claim: ResourceClaim, state: State) -> None:
        claim.status.allocation = self.allocation
        if PROTECTION not in claim.metadata.finalizers:
            claim.metadata.finalizers += (PROTECTION,)

    def story(self) -> str:
        names = ", ".join("/".join(each.id) for each in self.allocation.devices.results)
        return f"was allocated {names or 'no devices'}"


class DevicesFreed(ObjectEvent):
    def change(self, claim: ResourceClaim, state: State) -> None:
        claim.status.allocation, claim.status.reserved_for = None, ()
        claim.metadata.finalizers = tuple(f for f in claim.metadata.finalizers if f != PROTECTION)

    def story(self) -> str:
        return "gave up its devices"


class ClaimReserved(ObjectEvent):
    pod: str
    uid: str

    def change(self, claim: ResourceClaim, state: State) -> None:
        claim.status.reserved_for += (Consumer("pods", self.pod, self.uid),)

    def story(self) -> str:
        return f"was reserved for {self.pod}"


class ClaimReleased(ObjectEvent):
    pod: str
    uid: str

    def change(self, claim: ResourceClaim, state: State) -> None:
        status = claim.status
        status.reserved_for = tuple(each for each in status.reserved_for if each.uid != self.uid)

    def story(self) -> str:
        return f"was no longer reserved for {self.pod}"
