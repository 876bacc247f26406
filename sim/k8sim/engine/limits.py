"""Stops a run that would never end, or never fit in memory."""

from collections import Counter
from collections.abc import Sequence

from k8sim.engine.simulation import Simulation
from k8sim_events.durations import format_duration
from k8sim_events.errors import InputError
from k8sim_events.facts import Event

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

    def _check(self) -> None:
        sim, state = self._sim, self._sim.state
        if len(state.pods) > MOST_PODS:
            raise InputError(
                f"at {format_duration(sim.now)} the cluster has over {MOST_PODS:,} pods, which is "
                f"the limit; the latest events are {self._commonest()}"
            )
        if sim.now != self._instant:
            self._instant, self._first_seq, self._largest = sim.now, sim.seq, 0
        self._largest = max(self._largest, len(state.pods) + len(state.objects))
        if sim.seq - self._first_seq > IDLE_EVENTS + EVENTS_PER_OBJECT * self._largest:
            raise InputError(
                f"at {format_duration(sim.now)} the scenario loops without time moving on: "
                f"{self._commonest()}; give these pods a startup, run-for or shutdown time"
            )

    def _commonest(self) -> str:
        latest = self._recent[-1000:]
        examples = {type(event).__name__: event.subject for event in latest}
        counts = Counter(type(event).__name__ for event in latest)
        return ", ".join(f"{name} ({examples[name]})" for name, _ in counts.most_common(4))
