"""How often a study's 95% interval holds the truth.

`python -m tests.benchmarks.coverage` draws trials from known laws, and with `STUDIES` as an
argument it runs that many real studies of each case whose availability has a closed form.
"""

import sys

import numpy as np

import k8sim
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
        count = chance.poisson(outages)
        struck = chance.integers(trials, size=count)
        down = np.bincount(struck, LENGTHS[lengths](chance, count) * _OUTAGE, trials)
        _, low, high = estimate(1 - np.minimum(down, 1.0), usual=1)
        held += low <= 1 - truth <= high
    return held / studies


def drawn():
    expected = (0.3, 1, 3, 10, 30, 100, 1000)
    print(f"{'outages in a study':20}", *(f"{each:>6}" for each in expected))
    for name in LENGTHS:
        print(f"{name:20}", *(f"{coverage(name, each):6.1%}" for each in expected))


def simulated(studies, cases=((2, 30, 40), (2, 100, 10), (1, 100, 10))):
    for needed, days, trials in cases:
        scenario, truth = pinned(3, 9, 1, days), k_of_n(needed, 3, 9, 1, days)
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
