"""Makes claims from templates, and frees them. Mirrors pkg/controller/resourceclaim in 1.34."""

from functools import cached_property

from k8sim.api import Api, Refused
from k8sim.controllers.retries import DEFAULT_BACK_OFF, Retries
from k8sim.devices.claims import claim_names, existing_claims, from_template, unmade
from k8sim.engine import Client, Process, Simulation, WorkQueue
from k8sim_events.durations import SECOND
from k8sim_events.facts import Event
from k8sim_events.facts.devices import ClaimReleased, ClaimReserved, DevicesFreed, PodClaimsMade
from k8sim_events.facts.objects import ObjectDeleted
from k8sim_events.facts.pods import PodCreated, PodFinished, PodRemoved
from k8sim_events.facts.volumes import DeletionRequested
from k8sim_events.objects.devices import PROTECTION, ResourceClaim
from k8sim_events.objects.meta import make_ref
from k8sim_events.state import LivePod

_WORKERS = 50
_PATIENCE = 10 * SECOND
"""How long a claim or template may be missing before the user is told."""


class ResourceClaimController:
    def __init__(self, sim: Simulation, api: Api) -> None:
        self._sim = sim
        self._state = sim.state
        self._api = api
        self._client = Client(sim)
        self._leavers: dict[str, list[LivePod]] = {}
        """By claim, its users that have ended."""
        sim.on(PodCreated, self._pod_created)
        sim.on((PodFinished, PodRemoved), self._pod_ended)
        sim.on(DeletionRequested, self._deletion_requested, kind="ResourceClaim")
        sim.on(ObjectDeleted, self._claim_deleted, kind="ResourceClaim")

    # A cluster without claims starts no workers.

    @cached_property
    def _pods(self) -> WorkQueue[str]:
        return WorkQueue(self._sim, self._sync_pod, _WORKERS)

    @cached_property
    def _claims(self) -> WorkQueue[str]:
        return WorkQueue(self._sim, self._sync_claim, _WORKERS)

    @cached_property
    def _retries(self) -> Retries:
        return Retries(self._sim, self._pods, DEFAULT_BACK_OFF)

    def _pod_created(self, event: Event, pod: LivePod) -> None:
        if pod.shape.spec.resource_claims:
            self._pods.add(pod.ref, event.seq)

    def _pod_ended(self, event: Event, pod: LivePod) -> None:
        if pod.shape.spec.resource_claims:
            for claim in existing_claims(pod, self._state):
                self._leavers.setdefault(claim.ref, []).append(pod)
                self._claims.add(claim.ref, event.seq)

    def _deletion_requested(self, event: Event, claim: ResourceClaim) -> None:
        self._claims.add(claim.ref, event.seq)

    def _claim_deleted(self, event: Event, claim: ResourceClaim) -> None:
        if (owner := claim.controller) and owner.kind == "Pod":
            self._pods.add(make_ref("Pod", claim.namespace, owner.name), event.seq)

    def _sync_pod(self, ref: str, cause: int) -> Process:
        pod = self._state.pods.get(ref)
        if pod is None or not pod.active:
            self._retries.forget(ref)
            return
        if pod.node:
            self._reserve_for_placed(pod, cause)
            return
        made = {}
        for entry in list(unmade(pod, self._state)):
            wanted = from_template(pod, entry, self._state)
            if wanted is None:
                break
            yield from self._client.request()
            try:
                made[entry.name] = self._api.create(wanted, cause).name
            except Refused as refusal:
                why = str(refusal).partition(": ")[2]
                self._sim.notice(f"Pods of {pod.workload or ref} wait for a claim: {why}", cause)
                break
        if made:
            yield from self._client.request()
            if not pod.removed:
                self._sim.emit(ref, PodClaimsMade(pod.made_claims | made), cause)
        if pod.active and any(unmade(pod, self._state)):
            self._retries.failed(ref)
        else:
            self._retries.forget(ref)
        if len(existing_claims(pod, self._state)) < len(pod.spec.resource_claims):
            self._sim.after(0 if self._sim.settling else _PATIENCE, self._mention_missing, pod)

    def _mention_missing(self, pod: LivePod) -> None:
        """Such a pod is Pending with no event to say why."""
        for entry in pod.spec.resource_claims if pod.active and not pod.node else ():
            kind = "ResourceClaim" if entry.resource_claim_name else "ResourceClaimTemplate"
            name = entry.resource_claim_name or entry.resource_claim_template_name
            if (ref := make_ref(kind, pod.namespace, name)) not in self._state.objects:
                self._sim.notice(
                    f"There is no {ref}, so pods that name it stay Pending. A dump needs `kubectl"
                    " get deviceclasses,resourceslices,resourceclaims,resourceclaimtemplates -A`.",
                    pod.born,
                )

    def _reserve_for_placed(self, pod: LivePod, cause: int) -> None:
        """For a pod that passed no scheduler."""
        served = [claim for claim in existing_claims(pod, self._state) if claim.status.allocation]
        for claim in served:
            if not claim.is_reserved_for(pod.uid):
                self._sim.emit(claim.ref, ClaimReserved(pod.name, pod.uid), cause)
        if len(served) < len(set(claim_names(pod))):
            self._sim.notice(
                "Some pods are on a node though their ResourceClaims are missing or not allocated."
                " They run here, and hold no devices.",
                cause,
            )

    def _sync_claim(self, ref: str, cause: int) -> Process:
        yield from self._client.request()
        leavers = self._leavers.pop(ref, [])
        claim = self._state.objects.get(ref)
        if not isinstance(claim, ResourceClaim):
            return
        released = False
        for pod in leavers:
            if claim.is_reserved_for(pod.uid):
                cause, released = self._sim.emit(ref, ClaimReleased(pod.name, pod.uid), cause), True
        if claim.status.reserved_for:
            return
        owner = claim.controller
        spent = claim.metadata.deletion_timestamp or (
            owner and any(pod.uid == owner.uid for pod in leavers)
        )
        if claim.status.allocation and (
            spent or (released and PROTECTION in claim.metadata.finalizers)
        ):
            cause = self._sim.emit(ref, DevicesFreed(), cause)
            self._client.reserve()  # to take off the finalizer
        if spent:
            self._sim.emit(ref, ObjectDeleted(), cause)
