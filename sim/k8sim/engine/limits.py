"""Stops a run that would never end, or never fit in memory."""

from collections import Counter
from collections.abc import Sequence

from k8sim.engine.simulation import Simulation
from k8sim_events.durations import format_duration
from k8sim_events.errors import RunStopped
from k8sim_events.facts import Event
from k8sim_events.facts.jobs import JobFinished, JobStarted
from k8sim_events.facts.objects import ObjectDeleted
from k8sim_events.facts.workloads import WorkloadCreated, WorkloadScaled
from k8sim_events.objects.batch import Job
from k8sim_events.objects.workloads import ReplicaSet, Workload

MOST_PODS = 1_000_000
IDLE_EVENTS = 300_000
"""How many events one instant may hold beyond those that the cluster's size explains."""
EVENTS_PER_OBJECT = 30


class RunawayGuard:
    def __init__(self, sim: Simulation, recent: Sequence[Event]) -> None:
        self._sim = sim
        self._recent = recent
        self._instant = -1
        self._first_seq = 0
        self._largest = 0
        sim.now_and_then.append(self._check)
        self._wanted: dict[str, int] = {}
        self._total = 0
        sim.on((WorkloadCreated, WorkloadScaled), self._count_replicas)
        sim.on(JobStarted, self._count_parallelism)
        sim.on((ObjectDeleted, JobFinished), self._forget)

    def _count_replicas(self, event: Event, workload: Workload) -> None:
        assert isinstance(event, WorkloadCreated | WorkloadScaled)
        if not (isinstance(workload, ReplicaSet) and workload.metadata.owner_references):
            self._want(event.subject, event.replicas)

    def _count_parallelism(self, event: Event, job: Job) -> None:
        at_once, in_all = job.spec.parallelism or 0, job.spec.completions
        self._want(event.subject, at_once if in_all is None else min(at_once, in_all))

    def _forget(self, event: Event, _: object) -> None:
        self._total -= self._wanted.pop(event.subject, 0)

    def _want(self, ref: str, pods: int) -> None:
        """Making a million pods takes a minute, so the wish for more is refused."""
        self._total += pods - self._wanted.get(ref, 0)
        self._wanted[ref] = pods
        if self._total > MOST_PODS:
            raise RunStopped(f"{ref} wants {pods:,} pods; the limit is {MOST_PODS:,} in all")

    def _check(self) -> None:
        sim, state = self._sim, self._sim.state
        if len(state.pods) > MOST_PODS:
            raise RunStopped(
                f"at {format_duration(sim.now)} the cluster has over {MOST_PODS:,} pods, which is "
                f"the limit; the latest events are {self._commonest()}"
            )
        if sim.now != self._instant:
            self._instant, self._first_seq, self._largest = sim.now, sim.seq, 0
        self._largest = max(self._largest, len(state.pods) + len(state.objects))
        if sim.seq - self._first_seq > IDLE_EVENTS + EVENTS_PER_OBJECT * self._largest:
            raise RunStopped(
                f"at {format_duration(sim.now)} the scenario loops without time moving on: "
                f"{self._commonest()}; give these pods a startup, run-for or shutdown time"
            )

    def _commonest(self) -> str:
        latest = self._recent[-1000:]
        examples = {type(event).__name__: event.subject for event in latest}
        counts = Counter(type(event).__name__ for event in latest)
        return ", ".join(f"{name} ({examples[name]})" for name, _ in counts.most_common(4))
