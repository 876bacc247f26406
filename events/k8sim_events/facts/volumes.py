"""Facts about volumes and claims."""

from k8sim_events.facts.base import Event, ObjectEvent
from k8sim_events.facts.objects import ObjectCreated
from k8sim_events.objects.storage import (
    ClaimReference,
    PersistentVolume,
    PersistentVolumeClaim,
    VolumeStatus,
)
from k8sim_events.state import State


class VolumeProvisioned(ObjectCreated):
    def story(self) -> str:
        return "was provisioned"


class ClaimBound(ObjectEvent):
    """The subject is the claim. The volume changes with it."""

    volume: str

    def change(self, claim: PersistentVolumeClaim, state: State) -> None:
        volume = state.in_namespace(PersistentVolume, "")[self.volume]
        volume.spec.claim_ref = ClaimReference(claim.name, claim.namespace, claim.uid)
        volume.status.phase = "Bound"
        claim.spec.volume_name = self.volume
        claim.status = VolumeStatus("Bound", volume.spec.access_modes, volume.spec.capacity)

    def story(self) -> str:
        return f"was bound to the volume {self.volume}"


class VolumePhaseChanged(ObjectEvent):
    """A volume is Available or Released, or a claim has Lost its volume."""

    phase: str

    def change(self, obj: PersistentVolume | PersistentVolumeClaim, state: State) -> None:
        obj.status.phase = self.phase

    def story(self) -> str:
        return f"became {self.phase}"


class DeletionRequested(ObjectEvent):
    """A claim stays while a pod on a node uses it, and a volume while it is bound."""

    def change(self, obj: PersistentVolume | PersistentVolumeClaim, state: State) -> None:
        obj.metadata.deletion_timestamp = state.calendar(self.time)

    def story(self) -> str:
        return "was marked for deletion"


class VolumeAttached(Event):
    """The subject is the volume. Logged for disks that one node at a time can have."""

    def story(self) -> str:
        return f"was attached to {self.node}"


class VolumeDetached(Event):
    forced: bool = False
    """Whether its node never said that it had unmounted the volume."""

    def story(self) -> str:
        return f"was detached from {self.node}" + (" by force" if self.forced else "")
