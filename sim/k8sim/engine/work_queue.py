"""The queue that a controller sleeps on."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

import simpy

from k8sim.engine.simulation import Process, Simulation, Timer

K = TypeVar("K", bound=Hashable)


class WorkQueue(Generic[K]):
    """Calls `reconcile(key, cause)` for each key added, first in, first out.

    A key that is already waiting keeps its place and its earlier cause, so add one only for an
    event that may call for action. No two workers hold one key. `reconcile` may be a generator,
    to wait for its rate limit.
    """

    def __init__(
        self, sim: Simulation, reconcile: Callable[[K, int], Process | None], workers: int = 1
    ) -> None:
        self._sim = sim
        self._reconcile = reconcile
        self._waiting: OrderedDict[K, int] = OrderedDict()
        self._in_hand: dict[K, int | None] = {}  # with the cause of any further round
        self._timers: dict[K, tuple[int, Timer]] = {}
        self._asleep: list[simpy.Event] = []
        self._waking = False
        for _ in range(workers):
            sim.process(self._work())

    def add(self, key: K, cause: int) -> None:
        if key in self._in_hand:
            self._in_hand[key] = self._in_hand[key] or cause
        elif key not in self._waiting:
            self._waiting[key] = cause
            self._wake()

    def add_at(self, time: int, key: K, cause: int) -> None:
        """Add `key` later. Of two times the earlier stands, and its round asks again."""
        if key not in self._timers or time < self._timers[key][0]:
            self.cancel(key)
            self._timers[key] = time, self._sim.at(time, self._ring, key, cause)

    def cancel(self, key: K) -> None:
        """Take back `add_at`."""
        if key in self._timers:
            self._timers.pop(key)[1].cancel()

    def _ring(self, key: K, cause: int) -> None:
        del self._timers[key]
        self.add(key, cause)

    def _wake(self) -> None:
        if self._asleep and not self._waking:
            self._waking = True
            self._asleep.pop().succeed()

    def _work(self) -> Process:
        while True:
            while self._waiting:
                key, cause = self._waiting.popitem(last=False)
                self._in_hand[key] = None
                if (steps := self._reconcile(key, cause)) is not None:
                    if self._waiting:
                        self._wake()  # this one may be held up
                    yield from steps
                if again := self._in_hand.pop(key):
                    self._waiting[key] = again
            alarm = self._sim.env.event()
            self._asleep.append(alarm)
            yield alarm
            self._waking = False
