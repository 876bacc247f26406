"""The claims that exist because a pod does: ephemeral volumes, and those that a dump left out."""

from functools import cached_property

from k8sim.api import Api, Refused
from k8sim.controllers.retries import DEFAULT_BACK_OFF, Retries
from k8sim.controllers.volumes import provisioning
from k8sim.controllers.volumes.inventory import ClaimUsers, FreeVolumes, claim_ref
from k8sim.engine import Simulation, WorkQueue
from k8sim_events.facts.objects import ObjectCreated, ObjectDeleted
from k8sim_events.facts.pods import PodCreated, PodRemoved
from k8sim_events.facts.volumes import ClaimBound
from k8sim_events.objects.container import Resources
from k8sim_events.objects.meta import ObjectMeta, OwnerReference
from k8sim_events.objects.pod import Volume
from k8sim_events.objects.storage import (
    ClaimSpec,
    PersistentVolumeClaim,
    claims_of,
    ephemeral_template,
)
from k8sim_events.state import LivePod


class PodClaims:
    def __init__(self, sim: Simulation, api: Api, free: FreeVolumes, users: ClaimUsers) -> None:
        self._sim = sim
        self._began = sim.now
        self._state = sim.state
        self._api = api
        self._free = free
        self._users = users
        self._queue = WorkQueue(sim, self._sync)
        self._blocked: dict[str, str] = {}
        """For an ephemeral claim that another pod still owns, the pod that wants its name."""
        self.found_gaps = False
        """Whether the starting cluster has shown itself to be a dump without all its storage."""
        sim.on(PodCreated, self._pod_created)
        sim.on(PodRemoved, self._pod_removed)
        sim.on(ObjectDeleted, self._claim_deleted, kind="PersistentVolumeClaim")

    @cached_property
    def _retries(self) -> Retries:
        return Retries(self._sim, self._queue, DEFAULT_BACK_OFF)

    def _pod_created(self, event: PodCreated, pod: LivePod) -> None:
        if pod.shape.spec.volumes and claims_of(pod.name, pod.spec):
            self._queue.add(pod.ref, event.seq)

    def _pod_removed(self, event: PodRemoved, pod: LivePod) -> None:
        if pod.shape.spec.volumes and self._state.family(pod.uid).objects:
            self._sim.after(0, self._collect, pod, event.seq)

    def _claim_deleted(self, event: ObjectDeleted, claim: PersistentVolumeClaim) -> None:
        if pod := self._blocked.pop(claim.ref, None):
            self._queue.add(pod, event.seq)

    def _collect(self, pod: LivePod, cause: int) -> None:
        for owned in list(self._state.family(pod.uid).objects.values()):
            if isinstance(owned, PersistentVolumeClaim):
                self._api.delete(owned, cause, "garbage-collector")

    def _sync(self, ref: str, cause: int) -> None:
        pod = self._state.pods.get(ref)
        if pod is None:
            self._retries.forget(ref)
            return
        refused = False
        # Only a dump's pod comes with a past, and to have one it must have had its volumes.
        was_placed = pod.bound_at is not None and (
            pod.phase != "Pending" or pod.bound_at < self._began
        )
        for name, volume in claims_of(pod.name, pod.spec).items():
            claim = self._state.get(PersistentVolumeClaim, pod.namespace, name)
            if "ephemeral" in volume and pod.finished:
                continue
            if "ephemeral" in volume and claim is None:
                claim = self._create_ephemeral(pod, name, volume, cause)
                refused |= claim is None
            elif "ephemeral" in volume and claim and not is_for(claim, pod):
                self._blocked[claim.ref] = ref
            if was_placed:
                claim = claim or self._assume_claim(pod, name, cause)
                if not claim.spec.volume_name:
                    self.assume_volume(claim, cause)
        if refused and not was_placed:
            self._retries.failed(ref)
        else:
            self._retries.forget(ref)

    def _create_ephemeral(
        self, pod: LivePod, name: str, volume: Volume, cause: int
    ) -> PersistentVolumeClaim | None:
        template = ephemeral_template(volume, pod.workload or pod.ref)
        owner = OwnerReference("Pod", pod.name, "v1", pod.uid, True, True)
        given = template.metadata
        meta = ObjectMeta(name, pod.namespace, "", "", given.labels, given.annotations, (owner,))
        try:
            self._api.create(PersistentVolumeClaim(metadata=meta, spec=template.spec), cause)
        except Refused as refusal:
            why = str(refusal).partition(": ")[2]
            self._sim.notice(f"Pods of {pod.workload or pod.ref} wait for a claim: {why}", cause)
        return self._state.get(PersistentVolumeClaim, pod.namespace, name)

    def _assume_claim(self, pod: LivePod, name: str, cause: int) -> PersistentVolumeClaim:
        meta = ObjectMeta(name, pod.namespace)
        users = self._users.of(claim_ref(pod.namespace, name))
        shared = len({user.node for user in users if user.phase == "Running"}) > 1
        mode = "ReadWriteMany" if shared else "ReadWriteOnce"
        spec = ClaimSpec((mode,), Resources({"storage": "1Gi"}))
        claim = PersistentVolumeClaim(api_version="v1", metadata=meta, spec=spec)
        volume = self._free.naming(claim.ref)
        if volume and volume.spec.claim_ref:
            meta.uid = volume.spec.claim_ref.uid
            spec.access_modes, spec.resources = (
                volume.spec.access_modes,
                Resources(volume.spec.capacity),
            )
            spec.storage_class_name = volume.class_name
        made = self._sim.emit(claim.ref, ObjectCreated(claim), cause)
        if volume:
            self._sim.emit(claim.ref, ClaimBound(volume.name), made)
        return self._state.in_namespace(PersistentVolumeClaim, pod.namespace)[name]

    def assume_volume(self, claim: PersistentVolumeClaim, cause: int) -> None:
        """Give a claim that was bound the volume that the dump does not hold."""
        self.found_gaps = True
        names = [pod.node for pod in self._users.of(claim.ref) if pod.node]
        names.append(claim.annotations.get("volume.kubernetes.io/selected-node", ""))
        self._sim.notice(
            "The starting cluster lacks claims or volumes that were in use. Each is taken to be"
            " what its StorageClass makes or, with none, a disk in its pod's zone. Add"
            " `kubectl get pvc,pv,storageclass -A -o json` to be sure.",
            cause,
        )
        storage_class = provisioning.class_of(claim, self._state) or provisioning.ASSUMED_CLASS
        provisioning.provision(
            self._sim, claim, storage_class, self._state.nodes.get(names[0]), cause
        )


def is_for(claim: PersistentVolumeClaim, pod: LivePod) -> bool:
    """Whether an ephemeral volume's claim was made for this pod, and not for a namesake."""
    return claim.controller is not None and claim.controller.uid == pod.uid
