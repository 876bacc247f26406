"""The up and down times of a random fault: their means, and draws from them."""

import math
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from k8sim.engine.distributions import Distribution
from k8sim.faults.model import Times
from k8sim_events.durations import LONGEST, parse_duration
from k8sim_events.errors import InputError


class Place(NamedTuple):
    """A moment within a cycle of phases."""

    phase: int
    behind: int
    """How long the phase has lasted."""
    ahead: int


def mean_of(times: Times) -> float:
    if isinstance(times, tuple):
        if not times:
            raise InputError("a list of durations must not be empty")
        return sum(map(parse_duration, times)) / len(times)
    return parse_duration(_law(times).mean)


def draw_time(times: Times, chance: Random) -> int:
    if isinstance(times, tuple):
        return parse_duration(chance.choice(times))
    return _law(times).draw(chance)


def is_memoryless(times: Times) -> bool:
    return not isinstance(times, tuple) and _law(times).distribution == "exponential"


def place_in(cycle: Sequence[Times], chance: Random) -> Place:
    """Where a moment chosen by chance falls, in a cycle that has been going round for ever."""
    (phase,) = chance.choices(range(len(cycle)), [mean_of(times) for times in cycle])
    share = chance.random()
    length = _draw_by_length(cycle[phase], chance)
    behind = round(share * length)
    return Place(phase, behind, length - behind)


def _draw_by_length(times: Times, chance: Random) -> int:
    """A given moment is the likelier to fall in a spell, the longer that spell is."""
    if isinstance(times, tuple):
        lengths = [parse_duration(time) for time in times]
        return chance.choices(lengths, lengths)[0]
    law = _law(times)
    shape = law.shape
    match law.distribution:
        case "exponential":
            factor = chance.gammavariate(2, 1)
        case "uniform":
            factor = math.sqrt(chance.uniform((1 - shape) ** 2, (1 + shape) ** 2))
        case "weibull":
            factor = chance.gammavariate(1 + 1 / shape, 1) ** (1 / shape)
            factor /= math.gamma(1 + 1 / shape)
        case "lognormal":
            factor = chance.lognormvariate(shape**2 / 2, shape)
        case "fixed":
            factor = 1
    return round(min(LONGEST, factor * parse_duration(law.mean)))


def _law(times: str | Distribution) -> Distribution:
    return Distribution(times) if isinstance(times, str) else times
