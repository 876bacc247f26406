"""How often a study's 95% interval holds the truth.

`python -m tests.benchmarks.coverage` draws trials from known laws, and with `STUDIES` as an
argument it runs that many real studies of each case whose availability has a closed form.
"""

import sys

import numpy as np

import k8sim
from k8sim.studies.api import _rounds
from k8sim.studies.doubts import tail_for
from k8sim.studies.intervals import estimate
from tests.study.closed_forms import k_of_n, pinned

LENGTHS = {
    "fixed": lambda chance, count: np.ones(count),
    "exponential": lambda chance, count: chance.exponential(1, count),
    "log-normal 1": lambda chance, count: chance.lognormal(-(1**2) / 2, 1, count),
    "log-normal 2": lambda chance, count: chance.lognormal(-(2**2) / 2, 2, count),
}
"""Of an outage, each with a mean of 1."""
_OUTAGE = 1e-4


def coverage(lengths, outages, trials=200, studies=2000):
    """`outages` is how many a whole study expects."""
    chance, truth, held = np.random.default_rng(1), outages * _OUTAGE / trials, 0
    for _ in range(studies):
        _, low, high = estimate(_trials(lengths, outages, trials, chance), usual=1)
        held += low <= 1 - truth <= high
    return held / studies


def coverage_when_stopping(lengths, outages, precision, most=4000, studies=400):
    """`outages` is how many a trial expects, and `precision` is in lengths of an outage."""
    chance, held = np.random.default_rng(1), 0
    for _ in range(studies):
        values = _trials(lengths, outages * most, most, chance)
        for count in _rounds(most, precision):
            mean, low, high = estimate(values[:count], usual=1, tail=tail_for(precision))
            if max(mean - low, high - mean) <= precision * _OUTAGE:
                break
        held += low <= 1 - outages * _OUTAGE <= high
    return held / studies


def _trials(lengths, outages, trials, chance):
    count = chance.poisson(outages)
    struck = chance.integers(trials, size=count)
    down = np.bincount(struck, LENGTHS[lengths](chance, count) * _OUTAGE, trials)
    return 1 - np.minimum(down, 1.0)


def drawn():
    expected = (0.3, 1, 3, 10, 30, 100, 1000)
    print(f"{'outages in a study':20}", *(f"{each:>6}" for each in expected))
    for name in LENGTHS:
        print(f"{name:20}", *(f"{coverage(name, each):6.1%}" for each in expected))
    stops = ((0.01, 1), (0.01, 0.3), (0.05, 0.5), (0.05, 0.1), (0.3, 0.3), (2, 0.5), (2, 0.15))
    print("stopping at a precision")
    for name in LENGTHS:
        print(f"{name:20}", *(f"{coverage_when_stopping(name, *each):6.1%}" for each in stops))


def simulated(studies, cases=((2, 30, 40), (2, 100, 10), (1, 100, 10), (2, 1, 40))):
    for needed, days, trials in cases:
        scenario, truth = pinned(3, 9, 1, days), k_of_n(needed, 3, 9, 1)
        rows = [
            k8sim.study(scenario, trials, seed=seed, minimum=needed)
            .availability()
            .row(0, named=True)
            for seed in range(studies)
        ]
        held = np.mean([row["low"] <= truth <= row["high"] for row in rows])
        mean, outages = (np.mean([row[key] for row in rows]) for key in ("availability", "outages"))
        print(
            f"{needed} of 3, {trials} trials, {trials * outages:.1f} outages in a study: "
            f"{held:.1%} of {studies} "
            f"studies hold {truth:.6f}; their mean is {mean:.6f}"
        )


if __name__ == "__main__":
    simulated(int(sys.argv[1])) if sys.argv[1:] else drawn()
