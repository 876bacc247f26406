"""The recent past of a level that changes in steps."""

from bisect import bisect_left
from collections.abc import Iterator

from k8sim.engine import Simulation
from k8sim_events.durations import LONGEST


class Series:
    """Its first level, and whatever is set while the cluster settles, has always held."""

    __slots__ = ("_kept_for", "_levels", "_sim", "_times")

    def __init__(self, sim: Simulation, kept_for: int, level: float) -> None:
        self._sim = sim
        self._kept_for = kept_for
        self._times = [-LONGEST]
        self._levels = [level]

    @property
    def changed_at(self) -> int:
        return self._times[-1]

    def set(self, level: float) -> None:
        if self._sim.settling:
            self._levels[-1] = level
        elif level != self._levels[-1]:
            forgotten = self._place(self._sim.now - self._kept_for)
            del self._times[:forgotten], self._levels[:forgotten]
            self._times.append(self._sim.now)
            self._levels.append(level)

    def before(self, time: int) -> float:
        """A change at `time` itself is not seen, so the order within an instant cannot matter."""
        return self._levels[self._place(time)]

    def spells(self, start: int, end: int) -> Iterator[tuple[int, int, float]]:
        """The start, end and level of each step between two times."""
        first, last = self._place(start), self._place(end)
        turns = self._times[first + 1 : last + 1]
        return zip([start, *turns], [*turns, end], self._levels[first : last + 1], strict=True)

    def area(self, start: int, end: int) -> float:
        return sum((until - since) * level for since, until, level in self.spells(start, end))

    def _place(self, time: int) -> int:
        return max(0, bisect_left(self._times, time) - 1)
