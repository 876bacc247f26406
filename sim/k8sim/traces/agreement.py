"""How far a replay is from what was recorded, by each workload's count of Ready pods."""

from collections import Counter
from collections.abc import Sequence

from k8sim.engine import Simulation
from k8sim.traces.recording import Readiness
from k8sim_events.facts import Event
from k8sim_events.facts.pods import PodFinished, PodReady, PodRemoved, PodTerminating, PodUnready
from k8sim_events.facts.traces import RecordingCompared
from k8sim_events.state import LivePod


class Agreement:
    def __init__(self, sim: Simulation, recorded: Sequence[Readiness]) -> None:
        self._sim = sim
        self._recorded = recorded
        self._workloads = {each.workload for each in recorded}
        self._replayed: list[Readiness] = []
        self._ready: set[str] = set()
        sim.on((PodReady, PodUnready, PodTerminating, PodFinished, PodRemoved), self._note)

    def _note(self, event: Event, pod: LivePod) -> None:
        ready, workload = pod.ready and pod.active, pod.workload or pod.ref
        if workload in self._workloads and ready != (pod.ref in self._ready):
            self._ready ^= {pod.ref}
            self._replayed.append(Readiness(event.time, workload, 1 if ready else -1))

    def result(self, end_us: int) -> RecordingCompared:
        end = min(end_us, self._sim.now)
        steps = [*self._recorded, *(each._replace(step=-each.step) for each in self._replayed)]
        gaps: Counter[str] = Counter()
        apart = 0
        for time, workload, step in sorted(steps, key=lambda each: each.time_us):
            if time <= end:
                apart += (abs(gaps[workload] + step) - abs(gaps[workload])) * (end - time)
                gaps[workload] += step
        recorded = sum(step * max(0, end - time) for time, _, step in self._recorded)
        return RecordingCompared(recorded, apart, sum(map(abs, gaps.values())))
