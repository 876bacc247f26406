"""A fault that strikes again and again."""

from collections import Counter
from random import Random

from msgspec.structs import replace

from k8sim.engine import Process, Simulation
from k8sim.engine.distributions import Distribution
from k8sim.faults.effects import Effects
from k8sim.faults.targets import Target, Targets
from k8sim.scenario.fault_model import POD_KINDS, Fault, Times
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
        clock = self._dormant.pop(key, sim.now)
        while (clock := clock + _draw(fault.mtbf, chance)) <= self._until:
            duration = None if fault.mttr is None else _draw(fault.mttr, chance)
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


def _draw(times: Times, chance: Random) -> int:
    if isinstance(times, tuple):
        return parse_duration(chance.choice(times))
    if isinstance(times, str):
        times = Distribution(times)
    return times.draw(chance)
