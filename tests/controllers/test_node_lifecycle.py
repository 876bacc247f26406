from itertools import pairwise

import pytest

from k8sim_events.facts.nodes import NodeConditionChanged, NodeTainted, ZoneStateChanged
from k8sim_events.facts.pods import PodCollected, PodRemoved, PodTaintEvicted, PodUnready
from tests.support import deployment, events, node, play, pod, seconds, state


def zone(name, size):
    return [node(f"{name}{number}", zone=name) for number in range(size)]


def fail(at, names, lasting=None):
    return {"at": at, "fail": {"nodes": names, "for": lasting}}


def evicting_taints(run):
    return [e.time / 1e6 for e in events(run, NodeTainted) if e.taint.effect == "NoExecute"]


@pytest.mark.parametrize("seed", range(8))
def test_a_dead_node_is_noticed_within_a_minute_and_its_pods_go_five_minutes_later(seed):
    cluster = [node("n1"), node("n2"), pod("web", nodeName="n1")]
    run = play(cluster, fail("100s", ["n1"]), seed=seed)
    (noticed,) = seconds(run, PodUnready)
    (evicted,) = seconds(run, PodTaintEvicted)
    assert 140 <= noticed <= 155
    assert evicted - noticed == pytest.approx(300, abs=0.2)
    assert seconds(run, PodRemoved) == []  # only its kubelet can confirm that it stopped


def test_a_short_silence_goes_unnoticed():
    run = play([node("n1"), node("n2")], fail("1m", ["n1"], "39s"))
    assert {event.status for event in events(run, NodeConditionChanged)} == {"True"}


def test_recovery_lifts_the_taints_and_spares_the_pods():
    run = play([node("n1"), node("n2"), pod("web", nodeName="n1")], fail("1m", ["n1"], "3m"))
    assert len(state(run, "3m").nodes["n1"].spec.taints) == 2
    assert state(run, "4m6s").nodes["n1"].spec.taints == ()
    assert events(run, PodTaintEvicted) == []


def test_the_grace_period_is_a_flag():
    flags = {"node-monitor-grace-period": "20s"}
    run = play([node("n1"), node("n2")], fail("100s", ["n1"]), flags=flags)
    assert 110 <= evicting_taints(run)[0] <= 125.2


def test_a_dead_zone_is_tainted_one_node_every_ten_seconds():
    step = {"at": "1m", "fail": {"selector": "topology.kubernetes.io/zone=a"}}
    run = play([*zone("a", 4), *zone("b", 4)], step)
    times = evicting_taints(run)
    assert len(times) == 4
    assert all(later - earlier >= 10 for earlier, later in pairwise(times))
    assert events(run, ZoneStateChanged, "Zone/a")[-1].state == "FullDisruption"


def test_eviction_resumes_when_the_whole_cluster_is_no_longer_down():
    steps = fail("1m", ["a0", "a1"]), fail("1m", ["b0"], "10m")
    run = play([*zone("a", 2), *zone("b", 1)], *steps, until="20m")

    def tainted(at):
        nodes = state(run, at).nodes.values()
        return [n.name for n in nodes if any(t.effect == "NoExecute" for t in n.spec.taints)]

    assert (tainted("10m"), tainted("12m")) == ([], ["a0", "a1"])


def test_a_running_eviction_timer_is_not_moved_by_a_later_taint():
    tolerations = [
        {"key": key, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": patience}
        for key, patience in (("first", 100), ("second", 5))
    ]
    run = play(
        [node("n1"), pod("web", tolerations=tolerations)],
        ("10s", "taint node n1 first:NoExecute"),
        ("20s", "taint node n1 second:NoExecute"),
    )
    assert seconds(run, PodTaintEvicted) == [110]


def test_pods_of_a_deleted_node_are_collected_and_replaced():
    run = play([node("n1"), deployment("web")], ("1m", [node("n2")]), ("100s", "delete node n1"))
    (collected,) = seconds(run, PodCollected)
    assert 140 <= collected <= 160
    assert [(p.node, p.serving) for p in state(run).pods.values()] == [("n2", True)]


def test_finished_pods_beyond_the_threshold_go_oldest_first():
    def task(name):
        return [pod(name, sim={"run-for": "1s"}, restartPolicy="Never")]

    steps = [(f"{n}m", task(f"task-{n}")) for n in range(4)]
    run = play([node("n1")], *steps, flags={"terminated-pod-gc-threshold": 2})
    assert [p.name for p in state(run).pods.values()] == ["task-2", "task-3"]


@pytest.mark.parametrize("seed", range(4))
def test_a_heartbeat_that_is_due_at_the_moment_of_the_failure_is_lost(seed):
    run = play([node("n2")], ("0s", [node("n1")]), fail("20s", ["n1"]), seed=seed)
    assert 60 <= evicting_taints(run)[0] <= 65.2
