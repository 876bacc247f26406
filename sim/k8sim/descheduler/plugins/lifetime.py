"""PodLifeTime."""

from collections.abc import Sequence
from heapq import heappop, heappush

from k8sim.descheduler.evictions import Evictions
from k8sim.descheduler.evictor import Evictor
from k8sim.descheduler.policy import PodLifeTime
from k8sim.descheduler.strategy import Strategy, counted_containers
from k8sim.descheduler.survey import Survey
from k8sim_events.durations import LONGEST, SECOND, format_duration
from k8sim_events.state import LivePod


class Lifetime(Strategy[PodLifeTime]):
    """Like upstream's, it sees only pods that are on nodes."""

    def __init__(
        self, args: PodLifeTime, survey: Survey, evictor: Evictor, evictions: Evictions
    ) -> None:
        super().__init__(args, survey, evictor, evictions)
        self._life = args.max_pod_life_time_seconds * SECOND
        self._wanted: dict[int, LivePod] = {}
        """By `born`: those that are to go once they are old."""
        self._ageing: list[tuple[int, int]] = []
        self._old: dict[int, LivePod] = {}

    def cause(self, pod: LivePod) -> int:
        return pod.born

    def run(self, changed: Sequence[LivePod], *, upheaval: bool) -> None:
        for pod in changed:
            if not self._selects(pod):
                self._wanted.pop(pod.born, None)
                self._old.pop(pod.born, None)
            elif pod.born not in self._wanted:
                self._wanted[pod.born] = pod
                # Ages are compared in whole seconds.
                heappush(self._ageing, (pod.created_at + self._life + SECOND, pod.born))
        now, ageing = self.survey.scheduler.sim.now, self._ageing
        while ageing and (ageing[0][0] <= now or ageing[0][1] not in self._wanted):
            if found := self._wanted.get(heappop(ageing)[1]):
                self._old[found.born] = found
        self.due = ageing[0][0] if ageing else LONGEST
        for pod in sorted(self._old.values(), key=lambda pod: pod.created_at):
            self.evict(pod, f"it is older than {format_duration(self._life)}")

    def _selects(self, pod: LivePod) -> bool:
        args = self.args
        return (
            self.survey.sees(pod)
            and args.namespaces.admit(pod.namespace)
            and args.owner_kinds.admit(*(owner.kind for owner in pod.owners))
            and (args.label_selector is None or args.label_selector.matches(pod.labels))
            and (not args.states or not self._states(pod).isdisjoint(args.states))
        )

    def _states(self, pod: LivePod) -> set[str]:
        states = {pod.phase, pod.reason}
        for record in counted_containers(pod, self.args.including_init_containers):
            if not record.running:
                states.add(record.waiting_reason or record.exit_reason)
        if pod.phase == "Pending" and not pod.containers:
            states.add("PodInitializing" if pod.spec.init_containers else "ContainerCreating")
        return states
