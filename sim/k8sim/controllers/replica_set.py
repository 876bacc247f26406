"""Keeps each ReplicaSet at its number of active pods."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from k8sim.api import Api
from k8sim.controllers.pod_owner import PodOwner, PodOwnerController
from k8sim.controllers.scale_down import ScaleDownOrder, siblings
from k8sim.engine import Process, Simulation
from k8sim_events.facts import Event
from k8sim_events.facts.workloads import WorkloadScaled
from k8sim_events.objects.workloads import Replicator
from k8sim_events.state import LivePod

BURST = 500
"""The most pods that one sync creates or deletes."""


class Counts(NamedTuple):
    replicas: int
    ready: int
    available: int


class _Set(PodOwner[Replicator]):
    def __init__(self, obj: Replicator, born: int) -> None:
        super().__init__(obj, born)
        self.scaled_by = born
        self.shrinking = False
        self.vacancies: deque[int] = deque()
        """The events that took pods away which are not yet replaced."""
        self.counts: Counts | None = None


class ReplicaSetController(PodOwnerController[_Set]):
    kind = "ReplicaSet"

    def __init__(self, sim: Simulation, api: Api) -> None:
        super().__init__(sim, api, _Set)
        self._orders: dict[str, ScaleDownOrder] = {}
        self._watchers: list[Callable[[Replicator, int], None]] = []

    def status(self, replica_set: Replicator) -> Counts:
        """As last written, which is behind the pods while a long sync is under way."""
        return self.tracked[replica_set.uid].counts or self._count(replica_set)

    def on_status(self, call: Callable[[Replicator, int], None]) -> None:
        """Have `call(replica_set, cause)` follow each write of new counts."""
        self._watchers.append(call)

    def spec_changed(self, item: _Set, event: Event) -> None:
        super().spec_changed(item, event)
        if isinstance(event, WorkloadScaled):
            item.scaled_by = event.seq
            item.shrinking = event.replicas < event.before

    def forget(self, item: _Set) -> None:
        super().forget(item)
        self._orders.pop(item.obj.uid, None)

    def pod_departed(self, item: _Set, pod: LivePod, event: Event) -> None:
        if len(item.active) + len(item.vacancies) < item.obj.spec.replicas:
            item.vacancies.append(event.seq)

    def pod_changed(self, item: _Set, pod: LivePod, event: Event, *, owned: bool) -> None:
        self.pod_moved(item, pod)

    def pod_moved(self, item: _Set, pod: LivePod) -> None:
        if self._orders:
            for uid in siblings(self.state, item.obj) or [item.obj.uid]:
                if order := self._orders.get(uid):
                    order.note(pod)
                    if order.stale:
                        del self._orders[uid]

    def manage(self, item: _Set, cause: int) -> Process:
        replica_set = item.obj
        counts, changed_by = self._count(replica_set), item.changed_by
        missing = replica_set.spec.replicas - counts.replicas
        while len(item.vacancies) > max(0, missing):
            item.vacancies.popleft()
        item.shrinking &= missing < 0
        if missing > 0:
            yield from self.slow_start(item, range(min(missing, BURST)), lambda _: self._add(item))
        elif missing < 0:
            why = item.scaled_by if item.shrinking else cause  # such as an adoption
            surplus = self._surplus(replica_set, min(-missing, BURST))
            yield from self.at_once(item, surplus, lambda pod: self.delete_pod(item, pod, why))
        yield from self.write_status(item, (counts, changed_by, bool(item.refusal)))
        if not item.deleted:
            self._publish(item, counts, cause)

    def _count(self, replica_set: Replicator) -> Counts:
        family = self.state.family(replica_set.uid)
        available = family.available(self.sim.now, replica_set.spec.min_ready_seconds)
        return Counts(len(family.active), len(family.ready), available)

    def _add(self, item: _Set) -> None:
        cause = item.vacancies[0] if item.vacancies else item.scaled_by
        if self.create_pod(item, item.obj.spec.template, cause) and item.vacancies:
            item.vacancies.popleft()

    def _surplus(self, replica_set: Replicator, count: int) -> list[LivePod]:
        order = self._orders.pop(replica_set.uid, None)
        order = order or ScaleDownOrder(self.state, replica_set, self.sim.now)
        pods = order.take(count)
        if not order.stale:
            self._orders[replica_set.uid] = order
        return pods

    def _publish(self, item: _Set, counts: Counts, cause: int) -> None:
        if item.refusal:
            failure = ("True", "FailedCreate", item.refusal, item.refused_by)
            self.set_condition(item, "ReplicaFailure", *failure)
        elif item.obj.status.conditions:
            self.set_condition(item, "ReplicaFailure", "", "", "", cause)
        if counts != item.counts:
            item.counts = counts
            for call in self._watchers:
                call(item.obj, cause)
        if counts.available < counts.ready:
            family = self.state.family(item.obj.uid)
            maturing = family.maturing(self.sim.now, item.obj.spec.min_ready_seconds)
            overdue = len(family.ready) - len(maturing) != counts.available or not maturing
            self.queue.add_at(self.sim.now if overdue else maturing[-1], item.ref, cause)


class ReplicationManager(ReplicaSetController):
    """Upstream runs the same code for the older kind, with a rate limit of its own."""

    kind = "ReplicationController"
