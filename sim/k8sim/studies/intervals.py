"""95% intervals for a mean, which hold up when most trials are alike and a few are far worse.

Student's interval fails there: it has no width when no outage was seen, and too little when few
were. This one is the Bayesian bootstrap with one more trial, worse than any that was seen (Gaffke's
bound). For values of 0 and 1 it is Clopper and Pearson's exact interval, and as trials
that differ become many, it tends to Student's.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv

TAIL = 0.025
"""The chance that the truth lies beyond one end."""
_HANDFUL = 5


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float


def estimate(
    values: NDArray[np.float64],
    floor: float = 0,
    ceiling: float = 1,
    unseen: float = math.inf,
    usual: float | None = None,
    *,
    feared: float = 0,
    tail: float = TAIL,
) -> Estimate:
    """Values lie between `floor` and `ceiling`.

    If all are alike, nothing tells how far off another could be, so it is taken to be `unseen`.
    `usual` is the value of a trial in which nothing happens. Whatever was seen, another trial could
    be `feared` off.
    """
    offsets = values - (middle := float(np.sort(values)[len(values) // 2]))
    reach = _reach(np.abs(offsets[offsets != 0])) if offsets.any() else unseen
    reach = max(reach, feared)
    if usual is not None:  # a handful of trials can agree by chance, as with one outage each
        reach = max(reach, 2 * abs(middle - usual) * min(1, _HANDFUL / len(values)))
    mean = middle + float(offsets.mean())
    low = middle - _upper(-offsets, min(reach, middle - floor), tail)
    high = middle + _upper(offsets, min(reach, ceiling - middle), tail)
    return Estimate(mean, max(floor, min(low, mean)), min(ceiling, max(high, mean)))


def _reach(distances: NDArray[np.float64]) -> float:
    """How far out the unseen trial lies: the further, the fewer differed and the heavier the tail.

    The constants were chosen by the coverage that tests/benchmarks/coverage.py measures.
    """
    count = len(distances)
    top = np.sort(distances)[-(math.isqrt(count) + 2) :]
    heaviness = float(np.log(top[1:] / top[0]).mean()) if count > 1 else 1  # Hill's estimator
    return float(top[-1]) * (1 + 3 / count) * (1 + 4 * heaviness**2)


def _upper(values: NDArray[np.float64], worst: float, tail: float) -> float:
    """The mean under random (Dirichlet) weights is close to the beta with its first two moments."""
    least = float(values.min())
    if worst <= least:
        return least
    scaled = (np.append(values, worst) - least) / (worst - least)
    mean, variance = float(scaled.mean()), float(scaled.var()) / (len(scaled) + 1)
    size = mean * (1 - mean) / variance - 1
    return least + (worst - least) * float(betaincinv(mean * size, (1 - mean) * size, 1 - tail))
