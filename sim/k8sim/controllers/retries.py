"""When a controller tries again after admission refused its pod.

Upstream retries for ever, with exponential back-off. Here a retry is made only if something that
admission reads has changed, and then at the moment when upstream's next retry would come.
"""

from collections import defaultdict
from dataclasses import dataclass

from k8sim.engine import Simulation, WorkQueue
from k8sim.engine.periods import BackOff
from k8sim_events.durations import MILLISECOND, SECOND
from k8sim_events.facts import Event
from k8sim_events.facts.objects import ObjectCreated, ObjectDeleted, Reconfigured, Relabelled
from k8sim_events.facts.pods import PodFinished, PodRemoved, PodTerminating
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.meta import split_ref
from k8sim_events.objects.policy import ResourceQuota
from k8sim_events.state import LivePod
from k8sim_events.state.quota import written_off_at

_READ_BY_ADMISSION = frozenset(
    {
        "LimitRange",
        "Namespace",
        "PersistentVolumeClaim",
        "PriorityClass",
        "ResourceClaim",
        "ResourceClaimTemplate",
        "ResourceQuota",
        "RuntimeClass",
    }
)


DEFAULT_BACK_OFF = BackOff(5 * MILLISECOND, 1000 * SECOND)


@dataclass
class _Streak:
    failures: int
    due: int


class Retries:
    def __init__(self, sim: Simulation, queue: WorkQueue[str], back_off: BackOff) -> None:
        self._sim = sim
        self._queue = queue
        self._back_off = back_off
        self._streaks: dict[str, _Streak] = {}
        self._asleep: defaultdict[str, dict[str, None]] = defaultdict(dict)  # by namespace
        sim.on((PodFinished, PodRemoved), self._pod_left)
        sim.on(PodTerminating, self._pod_terminating, once_there_is="ResourceQuota")
        sim.on((ObjectCreated, ObjectDeleted, Reconfigured, Relabelled), self._object_changed)

    def __contains__(self, key: str) -> bool:
        return key in self._streaks

    def failed(self, key: str) -> None:
        now = self._sim.now
        streak = self._streaks.setdefault(key, _Streak(0, now))
        self._catch_up(streak)
        streak.failures += 1
        if streak.due == now:  # else an event brought this try on, and the earlier timer stands
            streak.due = now + self._back_off.after(streak.failures)
        self._asleep[split_ref(key)[1]][key] = None

    def forget(self, key: str) -> None:
        if self._streaks.pop(key, None):
            self._asleep[split_ref(key)[1]].pop(key, None)

    def _catch_up(self, streak: _Streak) -> None:
        """Count the retries that were slept through."""
        now, longest = self._sim.now, self._back_off.longest
        while streak.due < now:
            streak.failures += 1
            wait = self._back_off.after(streak.failures)
            streak.due += wait if wait < longest else -((streak.due - now) // wait) * wait

    def _wake(self, namespace: str, cause: int) -> None:
        for key in self._asleep.pop(namespace, ()):
            streak = self._streaks[key]
            self._catch_up(streak)
            if self._sim.settling:
                self._queue.add(key, cause)
            else:  # not `add_at`: an earlier timer for the key would swallow this one
                self._sim.at(streak.due, self._queue.add, key, cause)

    def _pod_left(self, event: Event, pod: LivePod) -> None:
        if self._streaks:
            self._wake(pod.namespace, event.seq)

    def _pod_terminating(self, event: Event, pod: LivePod) -> None:
        if pod.grace_seconds and self._sim.state.in_namespace(ResourceQuota, pod.namespace):
            self._sim.at((written_off_at(pod) or 0) + 1, self._pod_left, event, pod)  # if it sticks

    def _object_changed(self, event: Event, obj: Manifest) -> None:
        if self._streaks and obj.kind in _READ_BY_ADMISSION:
            for namespace in [obj.namespace] if obj.namespace else list(self._asleep):
                self._wake(namespace, event.seq)
