"""Sleeping until an object changes, where kubectl would poll or watch."""

from collections.abc import Callable, Iterable
from typing import Any

import simpy
from simpy.events import NORMAL, EventPriority

from k8sim.engine import Process, Simulation
from k8sim_events.facts import Event
from k8sim_events.facts.objects import ObjectCreated, Reconfigured, Relabelled
from k8sim_events.facts.pods import PodCreated
from k8sim_events.facts.policy import EvictionRefused
from k8sim_events.state import LivePod


class Lull(simpy.Event):
    """Comes after all else that is due now, as controllers are quicker than kubectl."""

    def __init__(self, env: simpy.Environment) -> None:
        super().__init__(env)
        self._ok, self._value = True, None
        env.schedule(self, EventPriority(NORMAL + 1))


class Watch:
    """It listens to events only while a command sleeps on it.

    A topic is a ref, for any event about that object or about what it owns; or a kind, for
    whatever may bring an object of that kind into a selection.
    """

    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._sleepers: dict[str, dict[simpy.Event, None]] = {}

    def change(self, topics: Iterable[str], *deadlines: int | None) -> Process:
        """Sleep until the next event on one of `topics`, or the first of `deadlines`."""
        sim, topics = self._sim, list(dict.fromkeys(topics))
        alarm = sim.env.event()
        if not self._sleepers:
            sim.on(Event, self._hear)
        for topic in topics:
            self._sleepers.setdefault(topic, {})[alarm] = None
        times = [time for time in deadlines if time is not None]
        timer = sim.at(min(times), _ring, alarm) if times else None
        yield alarm
        if timer:
            timer.cancel()
        for topic in topics:
            del self._sleepers[topic][alarm]
            if not self._sleepers[topic]:
                del self._sleepers[topic]
        if not self._sleepers:
            sim.off(self._hear)

    def until(self, done: Callable[[], object], topic: str, deadline: int | None) -> Process:
        """Sleep until `done()` or the deadline."""
        while not done() and not self.passed(deadline):
            yield from self.change([topic], deadline)

    def passed(self, deadline: int | None) -> bool:
        return deadline is not None and self._sim.now >= deadline

    def next_poll(self, first: int, period: int) -> simpy.Timeout:
        """The first poll from now on, of those that come every `period` from `first`."""
        now = self._sim.now
        return self._sim.env.timeout(first - now if first > now else (first - now) % period)

    def _hear(self, event: Event, record: Any) -> None:
        if isinstance(event, EvictionRefused):
            return  # it changes nothing, and two drains of one pod would wake each other for ever
        topics = [event.subject]
        if isinstance(event, ObjectCreated | PodCreated | Relabelled | Reconfigured):
            topics.append(record.kind)
        if isinstance(record, LivePod):
            topics.append(record.workload)
        for owner in getattr(record, "owners", ()):
            if found := self._sim.state.owner(owner):
                topics.append(found.ref)
        for topic in topics:
            for alarm in self._sleepers.get(topic, ()):
                _ring(alarm)


def _ring(alarm: simpy.Event) -> None:
    if not alarm.triggered:
        alarm.succeed()
