"""A trial measures the long run, however short it is."""

import json
from datetime import timedelta
from random import Random

import numpy as np
import pytest
from msgspec import convert

import k8sim
from k8sim.cluster import SimulatedCluster
from k8sim.engine import Simulation
from k8sim.faults.past import draw_past
from k8sim.runner import new_simulation
from k8sim.scenario.load import load_inputs
from k8sim.scenario.timeline import Timeline
from k8sim.scenario.warm_up import warmed_up
from k8sim_events.durations import DAY, HOUR, parse_duration
from k8sim_events.facts.nodes import NodeFailed, NodeRecovered
from k8sim_events.facts.run import StepStarted
from k8sim_events.state.cluster import DEFAULT_START
from tests.autoscaling.builders import load, web
from tests.simulation.test_adapting import adapting_scenario
from tests.study.cases import POOL, SHAKY
from tests.study.closed_forms import k_of_n, pinned
from tests.support import deployment, events, seconds, workload

LAWS = {
    "exponential": lambda hours: f"{hours}h",
    "fixed": lambda hours: {"distribution": "fixed", "mean": f"{hours}h"},
    "uniform": lambda hours: {"distribution": "uniform", "mean": f"{hours}h", "shape": 0.9},
    "weibull": lambda hours: {"distribution": "weibull", "mean": f"{hours}h", "shape": 0.6},
    "lognormal": lambda hours: {"distribution": "lognormal", "mean": f"{hours}h", "shape": 1.2},
    "observed": lambda hours: [f"{hours / 4}h", f"{hours * 7 / 4}h"],
}
RARE = {"fail": {"selector": "pool"}, "mtbf": "36500d", "mttr": "1h"}


def tolerating(seconds):
    return [{"operator": "Exists", "effect": "NoExecute", "tolerationSeconds": seconds}]


def many_nodes(fail, mtbf, mttr, until, count=100):
    """Each node's pod is a sample of its own, so a few trials tell much."""
    fault = {"fail": {"selector": "pool=node"} | fail, "mtbf": mtbf, "mttr": mttr}
    nodes = {"count": count, "size": {"cpu": 1, "memory": "1Gi"}}
    return {"until": until, "cluster": [nodes, workload("DaemonSet", "db")], "faults": [fault]}


def test_k_of_n_holds_in_trials_no_longer_than_a_repair():
    short, truth = pinned(3, 2, 1, 1), k_of_n(2, 3, 2, 1)
    (row,) = k8sim.study(short, 60, minimum=2).availability().to_dicts()
    assert row["low"] < truth < row["high"]
    (cold,) = k8sim.study(short | {"warm-up": "0s"}, 60, minimum=2).availability().to_dicts()
    assert cold["low"] > truth


@pytest.mark.parametrize("law", LAWS)
def test_nodes_are_down_for_their_long_run_share_whatever_the_law(law):
    scenario = many_nodes({}, LAWS[law](30), LAWS[law](10), "10h")
    capacity = k8sim.study(scenario, 10, workers=1).availability()["capacity"].item()
    assert capacity == pytest.approx(0.75, abs=0.04)


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("kind", ["power", "reclaim"])
def test_the_past_is_alike_at_any_distance(law, kind):
    """The share of units that are held, and how long they have to go, tell a stationary process."""
    fail = {"kind": kind} | ({"notice": "2h"} if kind == "reclaim" else {})
    fault = convert({"fail": fail, "mtbf": LAWS[law](6), "mttr": LAWS[law](2)}, k8sim.Fault)
    chance = Random(1)
    pasts = [draw_past(fault, -DAY, chance).strikes for _ in range(4000)]
    lefts = [
        [end - time for past in pasts for began, end in past if began <= time < end]
        for time in (0, -HOUR, -20 * HOUR)
    ]
    held = 0.4 if kind == "reclaim" else 0.25
    assert [len(each) / 4000 for each in lefts] == pytest.approx([held] * 3, abs=0.025)
    assert np.median(lefts[0]) == pytest.approx(np.median(lefts[2]), rel=0.15)


@pytest.mark.parametrize(("toleration", "outage"), [(300, 351), (7200, 7251)])
def test_a_failure_from_before_0s_is_not_charged_its_eviction_again(toleration, outage):
    """A pod is down from each failure of its node until it is evicted, however slow the repair.

    A tenth of the nodes are down at 0s. To evict their pods then would cost a tenth of the trial.
    """
    fixed = {"distribution": "fixed", "mean": "10d"}
    scenario = many_nodes({}, "90d", fixed, f"{toleration}s", count=50)
    scenario["cluster"][1] = deployment("web", 50, tolerations=tolerating(toleration))
    capacity = k8sim.study(scenario, 8, workers=1).availability()["capacity"].item()
    assert capacity == pytest.approx(1 - outage / (90 * 86_400), abs=0.004)


def test_an_outage_that_began_before_0s_counts_for_what_is_left_of_it():
    """Pods take 20m to start, so in a trial of 5m most downtime is from kills before it."""
    kills = {"fail": {"kind": "pod-kill", "selector": "app=web"}, "mtbf": "2h"}
    scenario = {"until": "5m", "cluster": [POOL, deployment("web", 100, startup="20m")]}
    study = k8sim.study(scenario | {"faults": [kills]}, 10, workers=1)
    assert study.availability()["capacity"].item() == pytest.approx(np.exp(-1 / 6), abs=0.03)


def test_a_run_starts_from_the_cluster_as_given_unless_it_states_a_warm_up():
    scenario = many_nodes({}, "3d", "1d", "1h", count=20)
    assert k8sim.run(scenario).replicas()["serving"][0] == 20
    study = k8sim.study(scenario, 1, workers=1)
    warm = k8sim.run(scenario | {"warm-up": "1h"})
    assert warm.replicas()["serving"][0] < 20
    assert list(warm.log.events()) == list(study.rerun(0).log.events())


def test_variants_meet_the_same_failures_though_their_warm_ups_differ():
    scenario = many_nodes({"kind": "partition"}, LAWS["weibull"](3), "1h", "3h", count=10)
    study = k8sim.study(scenario, 1, vary={"warm-up": ["1h", "5h"]}, workers=1)
    short, long = (
        [(e.time, e.node) for e in events(run, (NodeFailed, NodeRecovered)) if e.time > -HOUR]
        for run in (study.rerun(0, 1), study.rerun(0, 2))
    )
    assert min(short)[0] < 0 < max(short)[0]
    assert short == long


def test_what_the_scenario_states_still_counts_from_0s():
    job = workload("Job", "batch", sim={"run-for": "10m"}, restartPolicy="Never")
    job["spec"] = {"template": job["spec"]["template"], "activeDeadlineSeconds": 900}
    job["apiVersion"] = "batch/v1"
    scenario = {
        "until": "1h",
        "cluster": [POOL, web(), job],
        "timeline": [{"at": "20m", "fail": {"selector": "pool", "for": "5m"}}],
        "load": load(("0s", 10), ("30m", 50)),
        "faults": [RARE],
    }
    cold, warm = k8sim.run(scenario), k8sim.study(scenario, 1, workers=1).rerun(0)
    assert next(warm.log.events()).time == -HOUR
    assert seconds(warm, StepStarted) == [1200]
    for table in ("availability", "requests", "cost", "waits"):
        assert warm.table(table).equals(cold.table(table)), table
    assert warm.jobs()["outcome"].equals(cold.jobs()["outcome"])
    assert warm.pods()["finished"].max() == cold.pods()["finished"].max()


def test_nodes_that_are_never_replaced_are_not_lost_before_0s():
    reclaims = {"fail": {"kind": "reclaim", "selector": "pool"}, "mtbf": "10m"}
    run = k8sim.study(SHAKY | {"faults": [RARE, reclaims]}, 1, workers=1).rerun(0)
    assert min(seconds(run, NodeFailed)) > 0


@pytest.mark.parametrize(
    ("pods", "mttr", "expected"),
    [
        ({}, "1d", "1h"),
        ({"startup": "2h"}, "1m", "5h"),
        ({"tolerations": tolerating(86_400)}, "1d", "2d1h"),
        ({"tolerations": tolerating(86_400)}, "1m", "1h"),
    ],
)
def test_the_warm_up_outlasts_the_clusters_answer_to_a_failure(pods, mttr, expected):
    cluster = [POOL, deployment("web", **pods)]
    inputs = load_inputs({"until": "1h", "cluster": cluster, "faults": [RARE | {"mttr": mttr}]})
    assert warmed_up(inputs).scenario.warm_up == expected


def test_a_stored_trial_shows_its_warm_up_and_has_the_studys_figures(cli, tmp_path):
    scenario = many_nodes({}, "1d", "1d", "10m", count=3)
    (tmp_path / "scenario.yaml").write_text(json.dumps(scenario))
    assert cli("study", "--trials", 4, "--minimum", 3, "--workers", 1)[0] == 0
    worst = k8sim.open_study().worst(1).row(0, named=True)
    assert worst["downtime"] == timedelta(minutes=10)
    code, _, err = cli("trial", worst["seed"])
    assert (code, err) == (0, "")
    assert k8sim.open().availability(3)["downtime"].item() == worst["downtime"]
    assert "NotReady" in cli("get", "nodes", "--at", "0s")[1]
    assert "-1h" in cli("why", "daemonset/db")[1] + cli("why", "node/node-1")[1]
    assert "30m" in cli("get", "nodes", "--at", "-30m")[1]
    assert cli("why", "node/node-1", "--at=-30m")[1].startswith("At -30m, ")
    assert "goes from -1h to 10m" in cli("get", "nodes", "--at=-2h")[2]
    assert cli("report")[0] == 0
    assert "10m simulated, after a warm-up of 1h." in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("seed", range(6))
def test_no_part_of_the_cluster_takes_0s_for_the_beginning_of_time(seed, monkeypatch):
    """The same steps, all taken before 0s, give the same log. Every period divides the shift."""
    scenario = adapting_scenario(seed) | {"faults": [], "load": load(("0s", 100))}
    for item in scenario["cluster"]:
        item.pop("out-of-stock", None)
    length = parse_duration(scenario["until"])

    def story(shift):
        start = DEFAULT_START + timedelta(microseconds=shift)
        inputs = load_inputs(scenario | {"warm-up": f"{shift}us", "start": start})
        told = []
        sim = new_simulation(inputs, seed, told)
        cluster = SimulatedCluster(sim, inputs)
        cluster.settle()
        steps = Timeline(sim, cluster.kubectl, cluster.faults)
        for number, step in enumerate(inputs.scenario.timeline):
            playing = steps._perform(step, str(number), "", None)
            sim.after_anyway(parse_duration(step.at or "1m"), sim.env.process, playing)
        sim.run_through(length - shift)
        return [(event.time + shift, type(event), event.subject, event.cause) for event in told]

    monkeypatch.setattr(Simulation, "head_start", 0)
    assert story(77 * DAY) == story(0)
