"""The PersistentVolumeClaims of a StatefulSet's pods."""

from collections.abc import Iterator

from k8sim.api import Api
from k8sim_events.objects.meta import ObjectMeta, OwnerReference
from k8sim_events.objects.pod import PodSpec, Volume
from k8sim_events.objects.storage import PersistentVolumeClaim
from k8sim_events.objects.workloads import StatefulSet
from k8sim_events.state import State


class Claims:
    def __init__(self, state: State, api: Api, stateful_set: StatefulSet) -> None:
        self._state = state
        self._api = api
        self._set = stateful_set

    def volumes(self, spec: PodSpec, ordinal: int) -> tuple[Volume, ...]:
        """A volume for each claim, and those of `spec` that have other names."""
        claimed: dict[str, Volume] = {
            template.name: {"name": template.name, "persistentVolumeClaim": {"claimName": name}}
            for template, name in self._names(ordinal)
        }
        return (*claimed.values(), *(v for v in spec.volumes if v.get("name") not in claimed))

    def missing(self, ordinal: int) -> list[PersistentVolumeClaim]:
        stateful_set = self._set
        return [
            PersistentVolumeClaim(
                template.spec,
                metadata=ObjectMeta(
                    name,
                    stateful_set.namespace,
                    labels=template.labels | stateful_set.spec.selector.match_labels,
                    annotations=template.annotations,
                    owner_references=self._owners(),
                ),
            )
            for template, name in self._names(ordinal)
            if not self._state.get(PersistentVolumeClaim, stateful_set.namespace, name)
        ]

    def apply_retention(self, ordinal: int, cause: int) -> None:
        """With `whenDeleted: Delete` the set owns its claims, and they are collected with it."""
        for claim in self._existing(ordinal):
            others = tuple(owner for owner in claim.owners if owner.uid != self._set.uid)
            if len(owners := others + self._owners()) != len(claim.owners):
                self._api.set_owners(claim, owners, cause)

    def scaled_away(self, ordinal: int, cause: int) -> None:
        """Upstream hands the claims to the condemned pod, and they are collected after it."""
        if self._set.spec.persistent_volume_claim_retention_policy.when_scaled == "Delete":
            for claim in list(self._existing(ordinal)):
                self._api.delete(claim, cause, "garbage-collector")

    def _owners(self) -> tuple[OwnerReference, ...]:
        policy = self._set.spec.persistent_volume_claim_retention_policy
        return (self._set.as_owner(),) if policy.when_deleted == "Delete" else ()

    def _names(self, ordinal: int) -> Iterator[tuple[PersistentVolumeClaim, str]]:
        for template in self._set.spec.volume_claim_templates:
            yield template, f"{template.name}-{self._set.name}-{ordinal}"

    def _existing(self, ordinal: int) -> Iterator[PersistentVolumeClaim]:
        for _, name in self._names(ordinal):
            if claim := self._state.get(PersistentVolumeClaim, self._set.namespace, name):
                yield claim
