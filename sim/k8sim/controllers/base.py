"""What every workload controller has: a queue, a rate limit, and notes on each object."""

from collections.abc import Callable
from typing import Any, ClassVar, Generic, TypeVar

from k8sim.api import Api
from k8sim.engine import Client, Process, Simulation, WorkQueue
from k8sim_events.durations import LONGEST, MINUTE
from k8sim_events.facts import Event
from k8sim_events.facts.objects import (
    ConditionChanged,
    ObjectCreated,
    ObjectDeleted,
    Reconfigured,
)
from k8sim_events.facts.workloads import (
    RolloutPaused,
    RolloutResumed,
    TemplateChanged,
    WorkloadScaled,
)
from k8sim_events.objects.batch import CronJob, Job
from k8sim_events.objects.meta import OwnerReference, find_condition
from k8sim_events.objects.workloads import Workload, controller_name

T = TypeVar("T", bound=Workload | Job | CronJob)

_SPEC_CHANGES = (Reconfigured, RolloutPaused, RolloutResumed, TemplateChanged, WorkloadScaled)
# client-go's spam filter lets an object have 25 Events at once, and then one in five minutes.
_EVENT_BURST, _EVENT_INTERVAL = 25, 5 * MINUTE


class Tracked(Generic[T]):
    """An object, and what its controller remembers of it between syncs."""

    def __init__(self, obj: T, born: int) -> None:
        self.obj = obj
        self.ref = obj.ref
        self.deleted = False
        self.changed_by = born
        """The latest change to its spec."""
        self.events_spent_until = -LONGEST


N = TypeVar("N", bound=Tracked[Any])


class Controller(Generic[N]):
    kind: ClassVar[str]
    workers: ClassVar[int] = 5

    def __init__(self, sim: Simulation, api: Api, track: Callable[[Any, int], N]) -> None:
        self.sim = sim
        self.state = sim.state
        self.api = api
        self.name = controller_name(self.kind)
        self.client = Client(sim)
        self.queue: WorkQueue[str] = WorkQueue(sim, self._reconcile, self.workers)
        self.tracked: dict[str, N] = {}
        """By uid."""
        self._track = track
        sim.on(ObjectCreated, self._created, self.kind)
        sim.on(ObjectDeleted, self._deleted, self.kind)
        sim.on(_SPEC_CHANGES, self._spec_changed, self.kind)

    def sync(self, item: N, cause: int) -> Process:
        raise NotImplementedError

    def spec_changed(self, item: N, event: Event) -> None:
        item.changed_by = event.seq
        self.queue.add(item.ref, event.seq)

    def forget(self, item: N) -> None:
        item.deleted = True
        self.queue.cancel(item.ref)

    def owner(self, reference: OwnerReference | None) -> N | None:
        return self.tracked.get(reference.uid) if reference else None

    def record_event(self, item: N) -> None:
        """Charge for a Kubernetes Event. No sync waits for it, but it shares the rate limit."""
        now = self.sim.now
        spent_until = max(item.events_spent_until, now) + _EVENT_INTERVAL
        if spent_until - now <= _EVENT_BURST * _EVENT_INTERVAL and not self.sim.settling:
            item.events_spent_until = spent_until
            self.client.reserve()

    def set_condition(
        self, item: N, kind: str, status: str, reason: str, message: str, cause: int
    ) -> bool:
        """Whether status or reason changed, which alone is logged. No status removes it."""
        old = find_condition(item.obj.status.conditions, kind)
        if (status, reason) == ((old.status, old.reason) if old else ("", "")):
            return False
        self.sim.emit(item.ref, ConditionChanged(kind, status, reason, message), cause)
        return True

    def _reconcile(self, ref: str, cause: int) -> Process | None:
        obj = self.state.objects.get(ref)
        if obj is None or obj.metadata.deletion_timestamp:  # in a dump, held by a finalizer
            return None
        return self.sync(self.tracked[obj.uid], cause)

    def _created(self, event: Event, obj: T) -> None:
        self.tracked[obj.uid] = self._track(obj, event.seq)
        self.queue.add(event.subject, event.seq)

    def _deleted(self, event: Event, obj: T) -> None:
        self.forget(self.tracked.pop(obj.uid))

    def _spec_changed(self, event: Event, obj: T) -> None:
        self.spec_changed(self.tracked[obj.uid], event)
