"""Rolls each Deployment from its old ReplicaSets to its new one, and reports on progress."""

from typing import NamedTuple

from k8sim.api import Api, Refused
from k8sim.controllers.adoption import Adoption
from k8sim.controllers.base import Controller, Tracked
from k8sim.controllers.deployment_sets import MAX_REPLICAS, ReplicaSets, number
from k8sim.controllers.deployment_sizes import Size, grown, roll, spread
from k8sim.controllers.replica_set import ReplicaSetController
from k8sim.controllers.retries import DEFAULT_BACK_OFF, Retries
from k8sim.engine import Process, Simulation
from k8sim_events.durations import SECOND
from k8sim_events.facts import Event
from k8sim_events.facts.objects import (
    Annotated,
    ConditionChanged,
    ObjectCreated,
    ObjectDeleted,
    OwnerChanged,
)
from k8sim_events.facts.pods import PodFinished, PodRemoved
from k8sim_events.facts.workloads import (
    PodCreationRefused,
    RolloutCompleted,
    RolloutStalled,
    RolloutStarted,
    WorkloadScaled,
)
from k8sim_events.objects.meta import find_condition
from k8sim_events.objects.workloads import Deployment, ReplicaSet, Replicator
from k8sim_events.state import LivePod

_NO_DEADLINE = 2**31 - 1
_COMPLETE = "NewReplicaSetAvailable"
_TIMED_OUT = "ProgressDeadlineExceeded"
_PAUSED = "DeploymentPaused"
_PROGRESSED = "ReplicaSetUpdated"
_REFUSED = "ReplicaSetCreateError"
_PROGRESSING = {
    "NewReplicaSetCreated": ("True", 'Created new replica set "{}"'),
    "FoundNewReplicaSet": ("True", 'Found new replica set "{}"'),
    _PROGRESSED: ("True", 'ReplicaSet "{}" is progressing.'),
    _COMPLETE: ("True", 'ReplicaSet "{}" has successfully progressed.'),
    _TIMED_OUT: ("False", 'ReplicaSet "{}" has timed out progressing.'),
    _REFUSED: ("False", "Failed to create new replica set: {}"),
    _PAUSED: ("Unknown", "Deployment is paused"),
    "DeploymentResumed": ("Unknown", "Deployment is resumed"),
}
_AVAILABLE = {
    True: ("True", "MinimumReplicasAvailable", "Deployment has minimum availability."),
    False: (
        "False",
        "MinimumReplicasUnavailable",
        "Deployment does not have minimum availability.",
    ),
}


class _Status(NamedTuple):
    updated: int
    old: int
    ready: int
    available: int

    def advances_on(self, before: "_Status") -> bool:
        return (
            self.updated > before.updated
            or self.old < before.old
            or self.ready > before.ready
            or self.available > before.available
        )


class _Deployment(Tracked[Deployment]):
    def __init__(self, obj: Deployment, born: int) -> None:
        super().__init__(obj, born)
        self.status: _Status | None = None
        self.progressed_at = 0
        self.revision = 0
        """The latest that began to roll out."""
        self.rollout = 0
        """The RolloutStarted that is not yet completed. All its scaling has this one cause."""

    @property
    def progress(self) -> str:
        condition = find_condition(self.obj.status.conditions, "Progressing")
        return condition.reason if condition else ""


class DeploymentController(Controller[_Deployment]):
    kind = "Deployment"

    def __init__(self, sim: Simulation, api: Api, replica_sets: ReplicaSetController) -> None:
        super().__init__(sim, api, _Deployment)
        self._counts = replica_sets.status
        self._adoption = Adoption(sim, api, self.kind, "ReplicaSet", self.queue.add)
        self._retries = Retries(sim, self.queue, DEFAULT_BACK_OFF)
        replica_sets.on_status(self._wake_owner)
        sim.on(
            (ObjectCreated, ObjectDeleted, OwnerChanged, WorkloadScaled, ConditionChanged),
            lambda event, replica_set: self._wake_owner(replica_set, event.seq),
            "ReplicaSet",
        )
        sim.on(Annotated, lambda event, _: self.queue.add(event.subject, event.seq), self.kind)
        sim.on((PodFinished, PodRemoved), self._pod_stopped, once_there_is=self.kind)

    def forget(self, item: _Deployment) -> None:
        super().forget(item)
        self._retries.forget(item.ref)

    def sync(self, item: _Deployment, cause: int) -> Process:
        """All at one instant; its requests are paid for afterwards, which delays the next sync."""
        deployment = item.obj
        requests = self._adoption.claim(deployment)
        sets = ReplicaSets(self.sim, self.api, deployment)
        before = item.status or self._first_sight(item, sets)
        conditions = deployment.status.conditions
        if item.progress != _TIMED_OUT and deployment.spec.paused != (item.progress == _PAUSED):
            reason = _PAUSED if deployment.spec.paused else "DeploymentResumed"
            self._set_progress(item, reason, "", item.changed_by)
        sets.sync_revision(item.changed_by)
        if sets.new and not item.progress:
            self._set_progress(item, "FoundNewReplicaSet", sets.new.name, cause)
        scale_only = deployment.spec.paused or sets.rescaled
        if scale_only:
            self._scale(item, sets)
        else:
            self._roll_out(item, sets, cause)
        item.status = status = self._status(sets)
        available = _AVAILABLE[status.available >= sets.limits.fewest]
        self.set_condition(item, "Available", *available, cause)
        complete = not status.old and status.updated == status.available == sets.limits.replicas
        if not scale_only:
            self._report_failure(item, sets, cause)
            self._report_progress(item, sets, complete, status.advances_on(before), cause)
        elif sets.writes:
            self.queue.add(item.ref, cause)
        if deployment.spec.paused or (complete and not scale_only):
            sets.trim_history(cause, self.name)
        for _ in range(sets.scalings):
            self.record_event(item)
        requests += sets.writes + (status != before or conditions != deployment.status.conditions)
        if requests:
            # Even without a wait, the ReplicaSet controller acts on this step before the next.
            yield self.sim.env.timeout(self.client.reserve(requests))

    def _wake_owner(self, replica_set: Replicator, cause: int) -> None:
        if item := self.owner(replica_set.controller):
            self.queue.add(item.ref, cause)

    def _pod_stopped(self, event: Event, pod: LivePod) -> None:
        owner = self.state.owner(pod.controller)
        item = self.owner(owner.controller) if owner else None
        if item and item.obj.spec.strategy.type == "Recreate":
            self.queue.add(item.ref, event.seq)

    def _first_sight(self, item: _Deployment, sets: ReplicaSets) -> _Status:
        """Carry on from where a Deployment of a dump was."""
        if sets.new and not any(old.spec.replicas for old in sets.old):
            item.revision = sets.revision
        condition = find_condition(item.obj.status.conditions, "Progressing")
        since = condition.last_update_time if condition else None
        item.progressed_at = self.state.time_of(since) if since else self.sim.now
        return self._status(sets)

    def _status(self, sets: ReplicaSets) -> _Status:
        replicas, ready, available = map(
            sum, zip((0, 0, 0), *map(self._counts, sets.all), strict=True)
        )
        updated = self._counts(sets.new).replicas if sets.new else 0
        return _Status(updated, replicas - updated, ready, available)

    def _size(self, replica_set: ReplicaSet) -> Size:
        available = self._counts(replica_set).available
        return Size(replica_set.spec.replicas, available, number(replica_set, MAX_REPLICAS))

    def _scale(self, item: _Deployment, sets: ReplicaSets) -> None:
        """Follow a change of replicas without taking the rollout any further."""
        active, new, replicas, cause = sets.active, sets.new, sets.limits.replicas, item.changed_by
        if len(active) <= 1:
            if sets.all:
                sets.scale(active[0] if active else new or sets.all[-1], replicas, cause)
            return
        sizes = [self._size(replica_set) for replica_set in active]
        saturated = new and new.spec.replicas == self._counts(new).available == replicas
        if item.obj.spec.strategy.type == "RollingUpdate" and not saturated:
            spread(sets.limits, sizes)
        for replica_set, size in zip(active, sizes, strict=True):
            sets.scale(
                replica_set, 0 if saturated and replica_set is not new else size.wanted, cause
            )

    def _roll_out(self, item: _Deployment, sets: ReplicaSets, cause: int) -> None:
        if item.revision != sets.revision:
            item.revision = sets.revision
            item.rollout = self.sim.emit(item.ref, RolloutStarted(item.revision), item.changed_by)
        cause = item.rollout or cause
        if item.obj.spec.strategy.type == "Recreate" and not self._stop_old(sets, cause):
            return
        new = sets.new or self._create(item, sets, cause)
        if new is None:
            return
        sizes = [self._size(replica_set) for replica_set in (new, *sets.old)]
        roll(sets.limits, sizes[0], sizes[1:])
        for replica_set, size in zip((new, *sets.old), sizes, strict=True):
            if size.wanted != replica_set.spec.replicas:
                sets.scale(replica_set, size.wanted, cause)

    def _stop_old(self, sets: ReplicaSets, cause: int) -> bool:
        """Scale the old ReplicaSets to nothing; say whether their last pod has stopped."""
        for old in sets.old:
            if old.spec.replicas:
                sets.scale(old, 0, cause)
        pods = (pod for old in sets.old for pod in self.state.family(old.uid).pods.values())
        return not sets.scalings and all(pod.finished for pod in pods)

    def _create(self, item: _Deployment, sets: ReplicaSets, cause: int) -> ReplicaSet | None:
        total = sum(old.spec.replicas for old in sets.old)
        try:
            new = sets.create_new(grown(sets.limits, 0, total), cause)
        except Refused as refusal:
            if item.ref not in self._retries:
                cause = self.sim.emit(
                    item.ref, PodCreationRefused(refusal.message, "ReplicaSet"), cause
                )
            self._set_progress(item, _REFUSED, refusal.message, cause)
            self._retries.failed(item.ref)
            return None
        self._retries.forget(item.ref)
        self._set_progress(item, "NewReplicaSetCreated", new.name, cause)
        return new

    def _report_failure(self, item: _Deployment, sets: ReplicaSets, cause: int) -> None:
        for replica_set in filter(None, (sets.new, *sets.old)):
            if found := find_condition(replica_set.status.conditions, "ReplicaFailure"):
                self.set_condition(
                    item, found.type, found.status, found.reason, found.message, cause
                )
                return
        self.set_condition(item, "ReplicaFailure", "", "", "", cause)

    def _report_progress(
        self, item: _Deployment, sets: ReplicaSets, complete: bool, advanced: bool, cause: int
    ) -> None:
        """Upstream's syncRolloutStatus and requeueStuckDeployment."""
        if sets.new is None and item.progress == _REFUSED:
            return
        name, rollout = (sets.new or item.obj).name, item.rollout or cause
        if complete and sets.new:
            self._set_progress(item, _COMPLETE, name, rollout)
            if item.rollout:
                self.sim.emit(item.ref, RolloutCompleted(item.revision), rollout)
                item.rollout = 0
        elif advanced and (item.progress != _COMPLETE or (item.status and item.status.old)):
            self._set_progress(item, _PROGRESSED, name, rollout)
            item.progressed_at = self.sim.now
        if item.progress in ("", _COMPLETE, _TIMED_OUT):
            self.queue.cancel(item.ref)
            return
        # The condition's time is stored to the second.
        deadline = (item.progressed_at // SECOND + item.obj.spec.progress_deadline_seconds) * SECOND
        if self.sim.now > deadline:
            self._set_progress(item, _TIMED_OUT, name, rollout)
            self.sim.emit(item.ref, RolloutStalled(item.revision), rollout)
        else:
            self.queue.add_at(deadline + SECOND, item.ref, rollout)

    def _set_progress(self, item: _Deployment, reason: str, name: str, cause: int) -> None:
        status, message = _PROGRESSING[reason]
        if item.obj.spec.progress_deadline_seconds == _NO_DEADLINE:
            status = reason = message = ""
        if self.set_condition(item, "Progressing", status, reason, message.format(name), cause):
            item.progressed_at = self.sim.now
