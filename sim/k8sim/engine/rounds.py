"""A periodic loop that sleeps through the rounds in which it would find nothing new."""

from collections.abc import Callable

from k8sim.engine.periods import on_grid
from k8sim.engine.simulation import Simulation, Timer
from k8sim_events.durations import LONGEST


class Rounds:
    """Calls `act(cause)` on a grid with a seeded phase, but only at the points asked for.

    Of several requests the earliest stands, and its round must ask again for what is still to come.
    """

    def __init__(
        self, sim: Simulation, name: str, period: int, act: Callable[[int], object]
    ) -> None:
        self.period = period
        self._sim = sim
        self._act = act
        self._phase = sim.stream(name).randrange(1, period)
        self._last = sim.now - 1
        self._next: tuple[int, Timer] | None = None

    def wake(self, cause: int, not_before: int = -LONGEST) -> None:
        time = max(not_before, self._sim.now, self._last + 1)
        time = on_grid(time, self._phase, self.period)
        if self._next is not None:
            if self._next[0] <= time:
                return
            self._next[1].cancel()
        self._next = time, self._sim.at(time, self._ring, time, cause)

    def _ring(self, time: int, cause: int) -> None:
        self._next = None
        if self._sim.now > time:  # the control plane was down
            self.wake(cause)
        else:
            self._last = time
            self._act(cause)
