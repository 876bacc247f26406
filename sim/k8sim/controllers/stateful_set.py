"""Gives each ordinal of a StatefulSet its pod, in order or all at once."""

from bisect import bisect_left

from k8sim.api import Api, Refused
from k8sim.controllers.revisioned import Revisioned, RevisionedController
from k8sim.controllers.revisions import History, Revision
from k8sim.controllers.stateful_claims import Claims
from k8sim.controllers.templates import labelled
from k8sim.engine import Process, Simulation
from k8sim_events.facts import Event
from k8sim_events.facts.objects import ObjectDeleted
from k8sim_events.facts.workloads import RevisionsChanged
from k8sim_events.objects.storage import PersistentVolumeClaim
from k8sim_events.objects.workloads import POD_INDEX, POD_NAME, REVISION_HASH, StatefulSet
from k8sim_events.state import LivePod


class _Ordinals(list[int]):
    """A sorted set."""

    def keep(self, ordinal: int, member: object) -> None:
        place = bisect_left(self, ordinal)
        there = place < len(self) and self[place] == ordinal
        if member and not there:
            self.insert(place, ordinal)
        elif there and not member:
            del self[place]


class _Set(Revisioned[StatefulSet, int]):
    current: Revision
    """The revision of the ordinals below the partition."""

    def __init__(self, obj: StatefulSet, born: int) -> None:
        super().__init__(obj, born)
        self.pods: dict[int, LivePod] = {}
        self.wanted = range(0)
        self.partition = 0
        """The lowest ordinal that is updated."""
        # Of the wanted ordinals:
        self.broken = _Ordinals()  # with no pod, a finished one, or a claim missing
        self.unavailable = _Ordinals()
        self.outdated = _Ordinals()
        # Of the others:
        self.condemned = _Ordinals()
        self.condemned_unavailable = _Ordinals()


class StatefulSetController(RevisionedController[_Set, int]):
    kind = "StatefulSet"

    def __init__(self, sim: Simulation, api: Api) -> None:
        super().__init__(sim, api, _Set)
        sim.on(ObjectDeleted, self._claim_deleted, "PersistentVolumeClaim")

    def place_of(self, item: _Set, pod: LivePod) -> int | None:
        name, _, ordinal = pod.name.rpartition("-")
        return int(ordinal) if name == item.obj.name and ordinal.isdecimal() else None

    def seat(self, item: _Set, place: int, pod: LivePod, *, owned: bool) -> None:
        if owned:
            item.pods[place] = pod
        else:
            item.pods.pop(place, None)

    def labels_in_use(self, item: _Set) -> set[str]:
        return super().labels_in_use(item) | {item.obj.status.current_revision}

    def survey(self, item: _Set) -> list[int]:
        spec, before = item.obj.spec, item.wanted
        start = spec.ordinals.start if spec.ordinals else 0
        item.wanted = range(start, start + spec.replicas)
        rule = spec.update_strategy.rolling_update
        item.partition = start + ((rule.partition or 0) if rule else 0)
        history = History(self.sim, self.api, item.obj)
        self._set_current(item, history.find(item.obj.status.current_revision) or item.update)
        for ordinal in item.pods:
            self._claims(item).apply_retention(ordinal, item.changed_by)
        return sorted({*before, *item.wanted, *item.pods})

    def file(self, item: _Set, place: int, cause: int) -> None:
        pod, wanted = item.pods.get(place), place in item.wanted
        available = pod is not None and self.available(item, place, pod, cause)
        lacks_claim = pod and pod.phase == "Pending" and self._claims(item).missing(place)
        item.broken.keep(place, wanted and (pod is None or pod.finished or lacks_claim))
        item.unavailable.keep(place, wanted and not available)
        item.outdated.keep(place, wanted and pod and pod.active and not item.is_updated(pod))
        item.condemned.keep(place, pod and not wanted)
        item.condemned_unavailable.keep(place, pod and not wanted and not available)
        if pod is None and not wanted and (left_by := item.vacated.pop(place, None)):
            self._claims(item).scaled_away(place, left_by)

    def left(self, item: _Set) -> tuple[int, int]:
        outdated = len(item.outdated) - bisect_left(item.outdated, item.partition)
        return outdated, len(item.unavailable) + len(item.condemned)

    def act(self, item: _Set, cause: int) -> Process:
        """Upstream's updateStatefulSet."""
        ready = len(self.state.family(item.obj.uid).ready)
        if item.rolling and not item.outdated and ready >= len(item.wanted):
            self._set_current(item, item.update)
        ordered = item.obj.spec.pod_management_policy == "OrderedReady"
        if ordered and item.unavailable:
            if item.broken[:1] == item.unavailable[:1]:
                yield from self.at_once(item, item.broken[:1], lambda n: self._mend(item, n, cause))
        elif item.broken:
            yield from self.slow_start(item, item.broken[:], lambda n: self._mend(item, n, cause))
        elif surplus := self._surplus(item, ordered=ordered):
            why = item.changed_by
            yield from self.slow_start(item, surplus, lambda pod: self.delete_pod(item, pod, why))
        elif not (ordered and item.condemned) and (pod := self._next_to_update(item)):
            why = item.rollout
            yield from self.at_once(item, [pod], lambda pod: self.delete_pod(item, pod, why))

    def _surplus(self, item: _Set, *, ordered: bool) -> list[LivePod]:
        """Highest first. In order, one that is unavailable goes only if no lower one is."""
        ordinals = item.condemned[-1:] if ordered else item.condemned[::-1]
        unavailable = item.condemned_unavailable
        if ordered and len(unavailable) > 1 and unavailable[-1] == ordinals[0]:
            return []
        return [item.pods[n] for n in ordinals if not item.pods[n].terminating]

    def _next_to_update(self, item: _Set) -> LivePod | None:
        if not item.rolling or not item.outdated or (highest := item.outdated[-1]) < item.partition:
            return None
        return None if item.unavailable and item.unavailable[-1] > highest else item.pods[highest]

    def _mend(self, item: _Set, ordinal: int, cause: int) -> None:
        pod, claims = item.pods.get(ordinal), self._claims(item)
        if pod and pod.finished:
            self.delete_pod(item, pod, item.vacated.get(ordinal, cause))
            return
        if pod is None:
            cause = item.vacated.get(ordinal, item.surveyed)
        try:
            for claim in claims.missing(ordinal):
                self.client.reserve()
                self.record_event(item)
                self.api.create(claim, cause)
        except Refused as refusal:
            self.refused(item, refusal, cause)
            return
        if pod:
            self.look_at(item, ordinal, cause)
            return
        claims.apply_retention(ordinal, cause)
        revision = item.current if _is_held_back(item, ordinal) else item.update
        name, template = f"{item.obj.name}-{ordinal}", revision.template
        labels = {REVISION_HASH: revision.obj.name, POD_NAME: name, POD_INDEX: str(ordinal)}
        if item.obj.spec.volume_claim_templates:
            template = labelled(template, {}, volumes=claims.volumes(template.spec, ordinal))
        if self.create_pod(item, labelled(template, labels), cause, name):
            item.vacated.pop(ordinal, None)

    def _set_current(self, item: _Set, revision: Revision) -> None:
        item.current, status = revision, item.obj.status
        if (status.current_revision, status.update_revision) != (revision.obj.name, item.label):
            changed = RevisionsChanged(revision.obj.name, item.label)
            self.sim.emit(item.ref, changed, item.changed_by)

    def _claims(self, item: _Set) -> Claims:
        return Claims(self.state, self.api, item.obj)

    def _claim_deleted(self, event: Event, claim: PersistentVolumeClaim) -> None:
        """A Pending pod gets its claim back. Its name is the end of the claim's."""
        words = claim.name.split("-")
        for first in range(1, len(words) - 1):
            owner = self.state.get(StatefulSet, claim.namespace, "-".join(words[first:-1]))
            if owner and words[-1].isdecimal():
                self.look_at(self.tracked[owner.uid], int(words[-1]), event.seq)


def _is_held_back(item: _Set, ordinal: int) -> bool:
    """Whether its pod is made at the current revision: upstream's newVersionedStatefulSetPod.

    A rolling update with no partition at all draws the line at the number of current pods.
    """
    if item.obj.spec.update_strategy.rolling_update or not item.rolling:
        return ordinal < item.partition
    place, name = ordinal - item.wanted.start, item.current.obj.name
    return place < len(item.outdated) + len(item.condemned) and place < sum(
        pod.active and pod.labels.get(REVISION_HASH) == name for pod in item.pods.values()
    )
