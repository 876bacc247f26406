"""Lengths of time that are fixed, or drawn by chance."""

import math
from random import Random
from typing import Annotated, Literal, TypeAlias

import msgspec

from k8sim_events.durations import LONGEST, parse_duration


class Distribution(msgspec.Struct, forbid_unknown_fields=True, frozen=True, omit_defaults=True):
    """Such as `{distribution: lognormal, mean: 20s, shape: 0.5}`."""

    mean: str
    distribution: Literal["exponential", "fixed", "uniform", "weibull", "lognormal"] = "exponential"
    shape: Annotated[float, msgspec.Meta(ge=0.01, le=20)] = 1
    """Weibull's k; the log-normal's sigma; the uniform's half-width as a share of the mean."""

    def __post_init__(self) -> None:
        parse_duration(self.mean)
        if self.distribution == "uniform" and self.shape > 1:
            raise ValueError("the shape of a uniform distribution is at most 1")

    def draw(self, chance: Random) -> int:
        match self.distribution:
            case "exponential":
                factor = chance.expovariate(1)
            case "uniform":
                factor = chance.uniform(1 - self.shape, 1 + self.shape)
            case "weibull":
                factor = chance.weibullvariate(1 / math.gamma(1 + 1 / self.shape), self.shape)
            case "lognormal":
                factor = chance.lognormvariate(-(self.shape**2) / 2, self.shape)
            case "fixed":
                factor = 1
        return min(LONGEST, round(factor * parse_duration(self.mean)))


Span: TypeAlias = str | Distribution
"""A duration, or a distribution of durations."""


def draw(span: Span, chance: Random) -> int:
    return parse_duration(span) if isinstance(span, str) else span.draw(chance)
