"""A warm-up neither uses up what the starting cluster states, nor shows in what a run counts."""

import pytest

import k8sim
from k8sim.scenario.load import load_inputs
from k8sim.scenario.warm_up import warmed_up
from k8sim_events.facts.descheduler import PodDescheduled
from k8sim_events.facts.node_autoscaler import NodeRetired
from k8sim_events.facts.nodes import NodeFailed
from k8sim_events.facts.pods import PodFinished
from tests.dependability.growth import CLUSTER
from tests.descheduler.builders import descheduled, policy
from tests.manifests.test_dumps import load, running, served
from tests.node_autoscaler.builders import pool
from tests.support import deployment, node, notices, play, pod, pods, seconds

WARM = {"warm-up": "1h"}


@pytest.mark.parametrize("age", [20, 90])
def test_a_dumps_pods_have_as_long_to_go_at_0s_as_they_had_in_the_dump(age):
    dump = [
        served(node("n1"), {}),
        running("timed", "n1", restartPolicy="Never", sim={"run-for": "2h"}),
        running("limited", "n1", activeDeadlineSeconds=7200),
    ]
    run = load(dump, until="3h", start=f"2026-03-01T{12 + age // 60}:{age % 60}:00Z", **WARM)
    assert seconds(run, PodFinished) == [(120 - age) * 60] * 2


def test_a_pod_that_names_its_node_is_not_taken_to_have_had_its_claim():
    volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "missing"}}]
    run = play([node("n1"), pod("db", nodeName="n1", volumes=volumes)], **WARM)
    assert [each.phase for each in pods(run)] == ["Pending"]
    assert "lacks claims" not in notices(run)


def test_pods_that_were_gone_by_0s_are_in_no_table():
    run = play(CLUSTER, until="2m5s", **WARM)
    left = {each.name for at in ("0s", None) for each in pods(run, at)}
    assert set(run.pods()["name"]) == left
    assert run.nodes()["pods_bound"].item() == 4  # the crash loop, and a Job in each minute


def test_nodes_that_were_gone_by_0s_are_in_no_table():
    run = play([pool(count=3), deployment("web")], **WARM)
    assert [time < 0 for time in seconds(run, NodeRetired)] == [True, True]
    assert len(run.nodes()) == 1
    assert run.summary().node_groups == []


def test_the_summary_counts_deschedulings_from_0s():
    aged = policy("PodLifeTime", {"maxPodLifeTimeSeconds": 600})
    run = descheduled([node("n1"), node("n2"), deployment("web")], aged, until="30m", **WARM)
    times = seconds(run, PodDescheduled)
    (row,) = run.summary().descheduled
    assert len(times) > row.evicted == sum(time >= 0 for time in times) > 0


def test_a_replay_counts_node_outages_from_0s():
    trace = {"format": "synthetic", "generate": {"tasks": 10, "nodes": 3}}
    faults = [{"fail": {"selector": "pool=synthetic"}, "mtbf": "10m", "mttr": "1m"}]
    run = k8sim.run({"until": "30m", "traces": [trace], "faults": faults} | WARM)
    times = seconds(run, NodeFailed)
    assert len(times) > run.summary().replay.node_outages == sum(time >= 0 for time in times) > 0


@pytest.mark.parametrize(
    "cluster",
    [
        [pool(), deployment("web", startup=None, sim={"answers-after": "2h"})],
        [pool(boot="2h"), deployment("web")],
    ],
)
def test_it_outlasts_a_slow_answer_and_a_slow_boot(cluster):
    faults = [{"fail": {"selector": "pool"}, "mtbf": "30d", "mttr": "1h"}]
    patient = {"node-autoscaler": {"max-node-provision-time": "3h"}}
    inputs = load_inputs({"until": "1h", "cluster": cluster, "faults": faults} | patient)
    assert warmed_up(inputs).scenario.warm_up == "5h"
