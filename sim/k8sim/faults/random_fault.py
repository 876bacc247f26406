"""A fault that strikes again and again."""

from collections import Counter
from collections.abc import Generator
from typing import Any

import simpy
from msgspec.structs import replace

from k8sim.engine import Process, Simulation
from k8sim.faults.effects import Effects
from k8sim.faults.model import POD_KINDS, Fault
from k8sim.faults.past import draw_past, has_long_run
from k8sim.faults.reclaim import notice_of
from k8sim.faults.targets import Target, Targets
from k8sim.faults.times import draw_time
from k8sim_events.durations import LONGEST, format_duration, parse_duration
from k8sim_events.facts.run import FaultStruck


class RandomFault:
    """Each unit has a stream of its own, so that variants of a scenario meet the same failures."""

    def __init__(self, sim: Simulation, effects: Effects, fault: Fault, number: int) -> None:
        self.targets = Targets(sim, fault.fail)
        self._sim = sim
        self._effects = effects
        self._fault = fault
        self._number = number
        self._until = LONGEST if fault.until is None else parse_duration(fault.until)
        self._each = fault.fail if fault.fail.together else replace(fault.fail, selector=None)
        """A strike at one target is not at all that the selector names."""
        self._afflicted: set[str] = set()
        self._dormant: dict[str, int] = {}
        """How far each unit's draws had got when it was found empty. If it fills again, they go
        on as if it never had been, so that no strike's time depends on what the cluster did."""
        self._strikes: Counter[str] = Counter()
        if fault.fail.count is None:
            for key in self.targets.units:
                self._begin(key)
            self.targets.follow(self._begin)
        else:
            self._begin("")
            self.targets.follow(lambda _: None)

    def _begin(self, key: str) -> None:
        if key not in self._afflicted:
            self._afflicted.add(key)
            self._sim.env.process(self._afflict(key))

    def _afflict(self, key: str) -> Process:
        sim, fault = self._sim, self._fault
        name = f"fault/{self._number}/{key}"
        chance = sim.stream(name)
        assert fault.mtbf is not None  # checked on load
        up_for = None
        if sim.now < 0 and has_long_run(fault):
            up_for = yield from self._play_past(key, f"{name}/past")
        clock = self._dormant.pop(key, max(0, sim.now))
        while True:
            drawn = draw_time(fault.mtbf, chance)
            clock, up_for = clock + (drawn if up_for is None else up_for), None
            if clock > self._until:
                return
            duration = None if fault.mttr is None else draw_time(fault.mttr, chance)
            self._strikes[key] += 1
            due, clock = clock, clock + (duration or 0)
            if due < sim.now:
                continue
            yield sim.env.timeout(due - sim.now)
            if fault.fail.count is None and key not in self.targets.units:
                self._afflicted.remove(key)
                self._dormant[key] = clock
                return
            yield from self._strike(key, duration, f"{name}/{self._strikes[key]}")
            clock = max(clock, sim.now)

    def _play_past(self, key: str, name: str) -> Generator[simpy.Event, Any, int | None]:
        """Ends as `Past.up_for`. A strike that is already under way lands at once, for its rest."""
        sim, fault = self._sim, self._fault
        strikes, up_for = draw_past(fault, sim.now, sim.fresh_stream(name))
        for number, (began, end) in enumerate(strikes, -len(strikes)):
            yield sim.env.timeout(max(0, began - sim.now))
            if fault.fail.count or key in self.targets.units:
                left = max(0, end - sim.now - notice_of(fault.fail))
                duration = None if fault.mttr is None else left
                yield from self._strike(key, duration, f"{name}/{number}")
            yield sim.env.timeout(max(0, end - sim.now))
        return up_for

    def _strike(self, key: str, duration: int | None, stream: str) -> Process:
        sim, fail = self._sim, self._fault.fail
        units = self.targets.units
        targets = self.targets.choose(stream) if fail.count else list(units[key].values())
        if units and not (fail.kind == "pod-kill" and sim.control_plane.down):
            told = FaultStruck(self._text(key, targets, duration))
            struck = sim.emit(f"Fault/{self._number}", told, None)
            yield from self._effects.strike(self._each, targets, duration, struck, stream)

    def _text(self, key: str, targets: list[Target], duration: int | None) -> str:
        """The one-off step that would do the same."""
        lasts = None if duration is None else format_duration(duration)
        fail = replace(self._fault.fail, duration=lasts, count=None, together="")
        names = tuple(target.name for target in targets)
        if key and self._fault.fail.together:
            return str(replace(fail, nodes=(), pods=(), selector=key))
        return str(
            replace(fail, pods=names) if fail.kind in POD_KINDS else replace(fail, nodes=names)
        )
