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
        self._afflicted: set[str] = set()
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
        while (up := _draw(fault.mtbf, chance)) is not None and sim.now + up <= self._until:
            yield sim.env.timeout(up)
            duration = _draw(fault.mttr, chance)
            self._strikes[key] += 1
            stream = f"{name}/{self._strikes[key]}"
            if fault.fail.count is not None:
                targets = self.targets.choose(stream)
            elif key in self.targets.units:
                targets = list(self.targets.units[key].values())
            else:  # it begins anew if the unit comes back
                self._afflicted.remove(key)
                return
            if (key or fault.fail.count) and not targets:
                yield sim.env.timeout(duration or 0)
            elif not (fault.fail.kind == "pod-kill" and sim.control_plane.down):
                told = FaultStruck(self._text(key, targets, duration))
                struck = sim.emit(f"Fault/{self._number}", told, None)
                yield from self._effects.strike(fault.fail, targets, duration, struck, stream)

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


def _draw(times: Times | None, chance: Random) -> int | None:
    if isinstance(times, tuple):
        return parse_duration(chance.choice(times))
    if isinstance(times, str):
        times = Distribution(times)
    return times.draw(chance) if times else None
