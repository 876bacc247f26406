"""How late an autoscaler learns. These clusters start empty, so scrapes fall on 0s, 15s, 30s..."""

import pytest

from k8sim_events.errors import InputError
from k8sim_events.facts.autoscaling import AutoscalerAssessed
from tests.autoscaling.builders import NODE, autoscaler, load, rescales, utilization, web
from tests.support import events, notices, play

RPS = {"metric": {"name": "rps"}, "target": {"type": "AverageValue", "averageValue": 10}}


def watch(metric, *steps, **scenario):
    """Each new reading of an autoscaler that cannot scale, and looks 1 s after each scrape."""
    fixed = autoscaler(minReplicas=2, maxReplicas=2, metrics=[metric])
    run = play([], ("0s", [NODE, web()]), ("61s", [fixed]), *steps, **scenario)
    readings = {}
    for event in events(run, AutoscalerAssessed):
        (read,) = event.metrics
        source = read.resource or read.pods or read.external
        value = source and source.current.average_value
        if list(readings.values())[-1:] != [value]:
            readings[event.time // 10**6] = value
    return readings, run


def test_cpu_is_the_mean_between_the_last_two_scrapes():
    readings, _ = watch(utilization(50), load=load(("0s", 20), ("130s", 80)))
    assert readings == {76: "100m", 136: "200m", 151: "400m"}


def test_memory_is_as_the_last_scrape_found_it():
    steps = load(("0s", 20), ("130s", 80), ("135.5s", 20), cost={"memory": "1k"})
    readings, _ = watch(utilization(50, "memory"), load=steps)
    assert readings == {76: "10k", 136: "40k", 151: "10k"}


def test_usage_given_under_pods_is_as_late():
    usage = [{"at": "0s", "cpu": "200m"}, {"at": "130s", "cpu": "500m"}]
    readings, _ = watch(utilization(50), pods=[{"usage": usage}])
    assert readings == {76: "200m", 136: "300m", 151: "500m"}


def test_the_resolution_is_a_flag():
    steps, slow = load(("0s", 20), ("150s", 80)), {"metric-resolution": "1m"}
    readings, _ = watch(utilization(50), load=steps, flags=slow)
    assert readings == {76: None, 121: "100m", 181: "250m", 241: "400m"}
    with pytest.raises(InputError, match="metric-resolution: it must be longer than 0s"):
        play([], flags={"metric-resolution": "0s"})


@pytest.mark.parametrize("kind", ["Pods", "External"])
def test_a_custom_metric_is_averaged_over_its_window_and_the_default_is_named(kind):
    metric, steps = {"type": kind, kind.lower(): RPS}, (("0s", 20), ("180s", 100))
    readings, run = watch(metric, load=load(*steps, metrics=["rps"]))
    assert readings == {76: "10", 196: "50"}
    assert "rps is taken to be the rate over the last 15s" in notices(run)
    readings, run = watch(metric, load=load(*steps, metrics=["rps"], **{"metrics-window": "1m"}))
    assert readings == {76: "10", 196: "20", 211: "30", 226: "40", 241: "50"}
    assert not notices(run)


@pytest.mark.parametrize(("crash", "gap"), [("123s", []), ("126s", [136])])
def test_a_container_has_no_sample_until_a_scrape_finds_it_ten_seconds_old(crash, gap):
    both = {"at": crash, "fail": {"kind": "crash", "selector": "app=web"}}
    steady = load(rate=20, cost={"memory": "1k"})
    readings, _ = watch(utilization(50, "memory"), both, load=steady)
    assert [time for time, reading in readings.items() if reading is None] == gap


def test_a_node_that_was_cut_off_is_missed_at_the_next_scrape_and_needs_two_to_be_back():
    cut = {"at": "125s", "fail": {"kind": "partition", "nodes": ["n1"], "for": "20s"}}
    readings, _ = watch(utilization(50), cut, load=load(rate=20))
    assert readings == {76: "100m", 136: None, 166: "100m"}


def test_a_rise_is_seen_whole_15_to_45_seconds_later_whatever_the_phases():
    def delay(seed):
        cluster = [NODE, web(10), autoscaler()]
        run = play(cluster, load=load(("0s", 100), ("10m", 112)), until="12m", seed=seed)
        return rescales(run)[0][0] - 600

    delays = [delay(seed) for seed in range(20)]
    assert 13 < min(delays) < 22  # seven eighths of the rise take it past the tolerance
    assert 35 < max(delays) < 45
