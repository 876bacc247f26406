import numpy as np
import polars as pl
import pytest
from scipy import stats

from k8sim.studies.doubts import Doubts
from k8sim.studies.intervals import TAIL, estimate
from k8sim.studies.tables import WORKLOAD_MEASURES, differences
from tests.benchmarks.coverage import coverage, coverage_when_stopping


@pytest.mark.parametrize("met", [0, 1, 7, 20, 39, 40])
def test_a_share_of_trials_gets_the_exact_binomial_interval(met):
    exact = stats.binomtest(met, 40).proportion_ci()
    assert estimate((np.arange(40) < met) * 1.0) == pytest.approx((met / 40, *exact))


def test_no_outage_seen_is_not_certainty():
    assert estimate(np.ones(1000)) == pytest.approx((1, 0.025 ** (1 / 1000), 1))


def test_one_trial_says_next_to_nothing():
    _, low, high = estimate(np.array([0.9]))
    assert low < 0.1
    assert high > 0.99


def test_many_ordinary_trials_get_students_interval():
    values = np.random.default_rng(1).normal(0.9, 0.01, 5000)
    mean, low, high = estimate(values)
    assert mean == pytest.approx(values.mean())
    assert (high - low) / 2 == pytest.approx(1.96 * stats.sem(values), rel=0.05)


def test_one_trial_that_differs_does_not_show_a_difference():
    gaps = np.zeros(100)
    gaps[0] = 0.001
    assert estimate(gaps, floor=-1).low < 0


def test_a_handful_of_trials_that_agree_do_not_show_a_difference():
    gaps = np.linspace(0.00100, 0.00101, 8)
    assert estimate(gaps[:4], floor=-1, usual=0).low < 0 < estimate(gaps, floor=-1, usual=0).low


@pytest.mark.parametrize("lengths", ["fixed", "exponential", "log-normal 1"])
@pytest.mark.parametrize("outages", [1, 10, 300])
def test_the_interval_holds_the_truth_however_rare_outages_are(lengths, outages):
    assert coverage(lengths, outages, studies=400) >= 0.94


@pytest.mark.parametrize(("lengths", "least"), [("exponential", 0.95), ("log-normal 2", 0.9)])
def test_the_interval_holds_the_truth_when_a_study_stops_at_a_precision(lengths, least):
    assert coverage_when_stopping(lengths, 0.3, 0.3, studies=200) >= least


def gaps_among(values):
    """Of the variant b against a, whose trials are all 0.5. There is a row for each workload."""
    rows = [
        (variant, seed, name, 0.5 + gap * (variant == "b"))
        for variant in "ab"
        for name, gaps in enumerate(values)
        for seed, gap in enumerate(gaps)
    ]
    trials = pl.DataFrame(rows, ["variant", "seed", "name", "availability"], orient="row")
    measures = {"availability": WORKLOAD_MEASURES["availability"]}
    return differences(trials, "a", ["name"], measures, Doubts({"a": 0, "b": 0}, TAIL))


def test_among_many_differences_none_is_clear_by_chance_and_a_true_one_still_is():
    noise = np.random.default_rng(1).normal(0, 0.001, (200, 100))
    assert any(low * high > 0 for _, low, high in (estimate(each, floor=-1) for each in noise))
    noise[7] += 0.001
    assert gaps_among(noise).filter("clear")["name"].to_list() == [7]


def test_workloads_that_repeat_another_or_never_differ_widen_no_interval():
    gaps = np.random.default_rng(1).normal(0, 0.001, 100)
    assert gaps_among([gaps, gaps, 0 * gaps]).row(0) == gaps_among([gaps]).row(0)
