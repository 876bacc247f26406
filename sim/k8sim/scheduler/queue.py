"""The pods that are due an attempt. Mirrors the active and back-off queues."""

from heapq import heappop, heappush
from itertools import count
from typing import TYPE_CHECKING, TypeAlias

from k8sim.engine import Simulation
from k8sim.engine.periods import BackOff, on_grid
from k8sim.scheduler.config import SchedulerConfig
from k8sim.scheduler.pods import PodInfo
from k8sim.scheduler.profile import Profile
from k8sim_events.durations import SECOND

if TYPE_CHECKING:
    from k8sim.scheduler.parking import Cohort
    from k8sim.scheduler.wakeups import Opening

Rank: TypeAlias = tuple[float, ...]
"""The QueueSort plugin's numbers, and then a ticket that stands for the queue timestamp."""


class Waiter:
    """An unbound pod on its way through the queues."""

    __slots__ = (
        "cohort",
        "dropped",
        "failed_at",
        "failures",
        "nodes_seen",
        "opening",
        "pod",
        "profile",
        "rank",
        "unblocked_by",
    )

    def __init__(self, pod: PodInfo, profile: Profile) -> None:
        self.pod = pod
        self.profile = profile
        self.rank: Rank = ()
        self.failures = 0
        self.failed_at = 0
        self.nodes_seen = 0
        """The node table's version when it last failed."""
        self.unblocked_by: int | None = None
        self.cohort: Cohort | None = None
        """Set while it is parked."""
        self.opening: Opening | None = None
        """What woke it, until its attempt."""
        self.dropped = False


class Queue:
    def __init__(self, sim: Simulation, config: SchedulerConfig) -> None:
        self._sim = sim
        self._back_off = BackOff(
            config.pod_initial_backoff_seconds * SECOND, config.pod_max_backoff_seconds * SECOND
        )
        self._active: list[tuple[Rank, Waiter]] = []
        self._backing_off: list[tuple[int, Rank, Waiter]] = []
        self._tickets = count()

    def rank(self, waiter: Waiter) -> None:
        """Put a pod behind all that QueueSort holds equal."""
        sorter = waiter.profile.at["queueSort"][0]
        waiter.rank = (*sorter.queue_sort(waiter.pod), next(self._tickets))

    def push(self, waiter: Waiter) -> None:
        if waiter.failures and not self._sim.settling:
            second = (waiter.failed_at + self._back_off.after(waiter.failures)) // SECOND
            heappush(self._backing_off, (second, waiter.rank, waiter))
        else:
            heappush(self._active, (waiter.rank, waiter))

    def pop(self) -> Waiter | None:
        """With nothing active, a pod need not sit out its back-off. It may be `dropped`."""
        backing_off = self._backing_off
        while backing_off and backing_off[0][0] < self._sim.now // SECOND:
            heappush(self._active, heappop(backing_off)[1:])
        if self._active:
            return heappop(self._active)[1]
        return heappop(backing_off)[2] if backing_off else None

    def next_blind_retry(self, waiter: Waiter) -> int:
        """A pod that met no nodes retries after each back-off: the first such time from now."""
        now = self._sim.now
        due = waiter.failed_at + self._back_off.after(waiter.failures)
        while due < now and self._back_off.after(waiter.failures) < self._back_off.longest:
            waiter.failures += 1
            due += self._back_off.after(waiter.failures)
        return due if due >= now else on_grid(now, due, self._back_off.longest)
