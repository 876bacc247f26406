"""What StatefulSets and DaemonSets share: a place for each pod, and rollouts by revision.

A place is an ordinal or a node. Upstream walks all of them in every sync. Here a sync looks only at
the places that changed, and keeps the rest filed by what they need.
"""

from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from k8sim.api import Api, Refused
from k8sim.controllers.adoption import Adoption
from k8sim.controllers.pod_owner import PodOwner, PodOwnerController
from k8sim.controllers.revisions import History, Revision
from k8sim.engine import Process, Simulation
from k8sim_events.durations import MINUTE, SECOND
from k8sim_events.facts import Event
from k8sim_events.facts.workloads import RolloutCompleted, RolloutStalled, RolloutStarted
from k8sim_events.objects.pod import PodTemplate
from k8sim_events.objects.workloads import REVISION_HASH, DaemonSet, StatefulSet, updated_hashes
from k8sim_events.state import LivePod

STALLED_AFTER = 10 * MINUTE
"""These kinds have no progress deadline. This is a Deployment's default, and is only reported."""

W = TypeVar("W", bound=StatefulSet | DaemonSet)
P = TypeVar("P", bound=Hashable)


class Revisioned(PodOwner[W], Generic[W, P]):
    update: Revision
    """The revision of `template`."""

    def __init__(self, obj: W, born: int) -> None:
        super().__init__(obj, born)
        self.template: PodTemplate | None = None
        self.label = ""
        self.taken_as: dict[str, str] = {}
        """The label that a hash counts as: a dump's that has no revision, or a respelt one."""
        self.surveyed = 0
        """The `changed_by` for which every place was last looked at."""
        self.changed: dict[P, int] = {}
        """Places to look at, each with its cause."""
        self.vacated: dict[P, int] = {}
        """The event that took each place's pod away."""
        self.rollout = 0
        """The RolloutStarted that is not yet completed."""
        self.left = (0, 0)
        self.stalls_at: int | None = None

    def is_updated(self, pod: LivePod) -> bool:
        label = pod.labels.get(REVISION_HASH, "")
        return self.label in (label, self.taken_as.get(label))

    @property
    def rolling(self) -> bool:
        return self.obj.spec.update_strategy.type == "RollingUpdate"


N = TypeVar("N", bound=Revisioned[Any, Any])


class RevisionedController(PodOwnerController[N], Generic[N, P]):
    def __init__(self, sim: Simulation, api: Api, track: Callable[[Any, int], N]) -> None:
        super().__init__(sim, api, track)
        self._revisions = Adoption(sim, api, self.kind, "ControllerRevision", self.queue.add)

    def place_of(self, item: N, pod: LivePod) -> P | None:
        raise NotImplementedError

    def seat(self, item: N, place: P, pod: LivePod, *, owned: bool) -> None:
        """Note that the pod is in this place, or no longer is."""
        raise NotImplementedError

    def survey(self, item: N) -> list[P]:
        """Take in a new spec, and return every place that has a pod or may need one."""
        raise NotImplementedError

    def file(self, item: N, place: P, cause: int) -> None:
        """Work out what one place needs."""
        raise NotImplementedError

    def act(self, item: N, cause: int) -> Process:
        raise NotImplementedError

    def left(self, item: N) -> tuple[int, int]:
        """How many pods a rollout has yet to replace, and how many places are not in order."""
        raise NotImplementedError

    def labels_in_use(self, item: N) -> set[str]:
        pods = self.state.family(item.obj.uid).active.values()
        return {item.label, *(pod.labels.get(REVISION_HASH, "") for pod in pods)}

    def pod_departed(self, item: N, pod: LivePod, event: Event) -> None:
        if (place := self.place_of(item, pod)) is not None:
            item.vacated[place] = event.seq

    def pod_changed(self, item: N, pod: LivePod, event: Event, *, owned: bool) -> None:
        if (place := self.place_of(item, pod)) is not None:
            self.seat(item, place, pod, owned=owned)
            item.changed.setdefault(place, event.seq)

    def look_at(self, item: N, place: P, cause: int) -> None:
        if not item.deleted:
            item.changed.setdefault(place, cause)
            self.queue.add(item.ref, cause)

    def available(self, item: N, place: P, pod: LivePod, cause: int) -> bool:
        """If the pod needs only time to become so, its place is looked at again then."""
        if not (pod.ready and pod.active):
            return False
        due: int = (pod.ready_changed_at or 0) + item.obj.spec.min_ready_seconds * SECOND
        if due > self.sim.now:
            self.sim.at(due + SECOND, self.look_at, item, place, cause)  # upstream's allowance
        return due <= self.sim.now

    def manage(self, item: N, cause: int) -> Process:
        self._revisions.claim(item.obj)
        first, label = item.template is None, item.label
        if item.template is not item.obj.spec.template:
            try:
                self._revise(item)
            except Refused as refusal:
                self.refused(item, refusal, cause)
                return
        if item.surveyed != item.changed_by:
            item.surveyed = item.changed_by
            item.changed = dict.fromkeys(self.survey(item), item.changed_by) | item.changed
        changed, item.changed = item.changed, {}
        for place, why in changed.items():
            self.file(item, place, why)
        family = self.state.family(item.obj.uid)
        # Where pods are there already, as in a dump, only outdated ones make it a rollout.
        revised = not family.pods if first else item.label not in (label, item.taken_as.get(label))
        completed = self._report(item, revised=revised)
        status = (len(family.pods), len(family.ready), item.left, item.changed_by)
        yield from self.act(item, cause)
        if completed and not item.deleted:
            History(self.sim, self.api, item.obj).trim(
                self.labels_in_use(item), completed, self.name
            )
        yield from self.write_status(item, status)

    def _revise(self, item: N) -> None:
        history = History(self.sim, self.api, item.obj)
        item.update = history.record(item.changed_by)
        item.label = history.label(item.update)
        if item.template is None and self.sim.settling:
            unknown = (label for label in self.labels_in_use(item) if not history.find(label))
            item.taken_as = dict.fromkeys(unknown, item.label)
        if isinstance(item.obj, DaemonSet):
            same = updated_hashes(revision.obj for revision in history.revisions)
            same += [label for label, taken in item.taken_as.items() if taken in same]
            item.taken_as |= dict.fromkeys(same, item.label)
        item.template = item.obj.spec.template
        self.client.reserve()

    def _report(self, item: N, *, revised: bool) -> int | None:
        """Log the course of the rollout. Returns its RolloutCompleted, if it ends now."""
        before, item.left = item.left, self.left(item)
        outdated, unsettled = item.left
        revision, now = item.update.obj.revision, self.sim.now
        started = revised or (item.rolling and outdated and not item.rollout)
        if started:
            item.rollout = self.sim.emit(item.ref, RolloutStarted(revision), item.changed_by)
        if not item.rollout:
            return None
        if started or outdated < before[0] or unsettled < before[1]:
            item.stalls_at = now + STALLED_AFTER if item.rolling else None
        if not outdated and not unsettled:
            rollout, item.rollout = item.rollout, 0
            self.queue.cancel(item.ref)
            return self.sim.emit(item.ref, RolloutCompleted(revision), rollout)
        if item.stalls_at is not None and now >= item.stalls_at:
            self.sim.emit(item.ref, RolloutStalled(revision), item.rollout)
            item.stalls_at = None
        elif item.stalls_at is not None:
            self.queue.add_at(item.stalls_at, item.ref, item.rollout)
        return None
