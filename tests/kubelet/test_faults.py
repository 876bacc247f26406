"""What a node's troubles do to its pods."""

import pytest

from k8sim_events.durations import HOUR, SECOND
from k8sim_events.facts.containers import ContainerExited, PodRebooted
from k8sim_events.facts.nodes import NodeFailed
from k8sim_events.facts.pods import (
    PodFinished,
    PodLost,
    PodReady,
    PodRemoved,
    PodStarted,
    PodUnready,
)
from tests.kubelet.rig import Rig
from tests.support import events, node, notices, play, pod, pods, seconds


def fail(at, duration):
    return {"at": at, "fail": {"nodes": ["n1"], "for": duration}}


def test_a_power_cut_stops_a_pod_at_once_and_it_starts_again_afterwards():
    run = play([node("n1"), pod("web", startup="20s")], fail("1m", "15s"))
    [lost] = events(run, PodLost)
    assert (lost.time, lost.cause) == (60e6, events(run, NodeFailed)[0].seq)
    assert [(each.serving, each.ready) for each in pods(run, "70s")] == [(False, True)]
    assert [(each.serving, each.ready) for each in pods(run, "80s")] == [(False, False)]
    assert (seconds(run, PodRebooted), seconds(run, PodReady)) == ([75], [0, 95])
    assert pods(run)[0].restarts == 1


def test_work_is_lost_in_a_power_cut():
    job = pod("job", startup="0s", sim={"run-for": "90s"}, restartPolicy="OnFailure")
    assert seconds(play([node("n1"), job], fail("1m", "40s")), PodFinished) == [190]


def test_a_crash_long_after_a_power_cut_is_not_put_down_to_it():
    web = pod("web", sim={"run-for": "5m", "exit-code": "1"})
    run = play([node("n1"), web], fail("1m", "15s"))
    assert [e.cause for e in events(run, ContainerExited)] == [pods(run)[0].born]


def test_through_a_partition_a_pod_runs_on_and_serves_again_when_it_heals():
    rig = Rig(node("n1"), pod("web", startup="20s", nodeName="n1"))
    rig.fail("network", 60, 180)
    rig.sim.run_through(HOUR)
    assert (rig.seconds(PodLost), len(rig.seconds(PodUnready))) == ([60], 1)
    assert (rig.seconds(PodReady), rig.seconds(PodRebooted)) == ([0, 180], [])
    assert "Unknown" not in {each.status for each in rig.sim.state.nodes["n1"].status.conditions}


def test_a_pod_that_ends_behind_a_partition_is_reported_when_it_heals():
    rig = Rig(node("n1"), pod("job", sim={"run-for": "90s"}, restartPolicy="Never", nodeName="n1"))
    rig.fail("network", 60, 180)
    rig.sim.run_through(HOUR)
    assert (rig.seconds(PodReady), rig.seconds(PodFinished)) == ([0], [180])


@pytest.mark.parametrize("policy", ["Never", "OnFailure"])
def test_a_pod_that_outlives_a_power_cut_against_its_restart_policy_is_named(policy):
    run = play([node("n1"), pod("task", restartPolicy=policy)], fail("1m", "2m"))
    assert ("A real kubelet would mark it Failed" in notices(run)) == (policy == "Never")


def test_a_pod_deleted_on_a_dead_node_stays_until_the_node_is_back():
    run = play([node("n1"), pod("web", shutdown="8s")], fail("1m", "2m"), ("70s", "delete pod web"))
    assert seconds(run, PodRemoved) == [188]


def test_a_sick_kubelet_says_so_and_its_pods_go_on_serving():
    rig = Rig(node("n1"), pod("web", nodeName="n1"))
    rig.fail("kubelet", 60, 180)
    rig.sim.run_through(90 * SECOND)
    assert rig.sim.state.nodes["n1"].readiness == "False"
    rig.create(pod("late", nodeName="n1"))
    rig.sim.run_through(HOUR)
    assert rig.sim.state.nodes["n1"].readiness == "True"
    assert (rig.seconds(PodLost), rig.seconds(PodStarted)) == ([], [0, 180])


def test_pods_on_a_deleted_node_stop_serving():
    assert seconds(play([node("n1"), pod("web")], ("1m", "delete node n1")), PodLost) == [60]


def test_a_pod_that_names_a_missing_node_waits_for_it():
    run = play([node("n1")], ("1s", [pod("web", nodeName="n2")]), ("15s", [node("n2")]))
    assert seconds(run, PodStarted) == [15]
