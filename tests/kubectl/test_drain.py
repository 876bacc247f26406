import pytest
from simpy import Environment

from k8sim.engine import Simulation
from k8sim_events.facts.nodes import DrainCompleted, DrainFailed, DrainStarted, NodeCordoned
from k8sim_events.facts.pods import PodDeleted, PodEvicted
from k8sim_events.facts.policy import EvictionRefused
from k8sim_events.facts.run import StepFailed
from tests.support import budget, deployment, events, node, play, pod, pods, seconds, workload


def on_first(*objects):
    """Two nodes, with everything on n1. Uncordon n2 to let it move."""
    return [node("n1", cpu=64), node("n2", cpu=64, unschedulable=True), *objects]


def test_a_drain_is_the_cause_of_its_evictions_and_ends_at_the_next_poll():
    run = play(on_first(deployment("web", 2, shutdown="2500ms")), ("10s", "drain n1"))
    (started,) = events(run, DrainStarted)
    assert (started.node, started.pods) == ("n1", 2)
    assert [event.cause for event in events(run, PodEvicted)] == [started.seq] * 2
    assert [(event.node, event.time) for event in events(run, DrainCompleted)] == [("n1", 13e6)]


def test_a_refused_eviction_is_tried_again_on_the_five_second_grid():
    cluster = on_first(deployment("web", 2, startup="12s"), budget("web", minAvailable=1))
    run = play(cluster, ("0s", "uncordon n2"), ("1s", "drain n1"))
    assert seconds(run, PodEvicted) == [1, 16]


def test_a_timeout_is_noticed_between_tries_and_the_next_node_is_attempted():
    cluster = on_first(deployment("db"), budget("db", maxUnavailable=0))
    run = play(cluster, ("0s", "uncordon n2"), ("1s", "drain n1 n2 --timeout=62s"))
    assert seconds(run, NodeCordoned) == [1, 1]
    assert seconds(run, DrainFailed, "n1") == seconds(run, DrainCompleted, "n2") == [66]
    assert events(run, StepFailed)[0].message.endswith("global timeout reached: 1m2s")


def test_drains_that_are_blocked_for_a_year_cost_nothing(monkeypatch):
    def count_steps(until):
        steps = []
        with monkeypatch.context() as patch:
            patch.setattr("simpy.Environment.step", lambda env: steps.append(step(env)))
            run = play(cluster, ("1s", "drain n1"), ("2s", "drain n1"), until=until)
        assert len(events(run, EvictionRefused)) == 1
        return len(steps)

    step = Environment.step
    cluster = on_first(deployment("db"), budget("db", maxUnavailable=0))
    assert count_steps("365d") == count_steps("1h")


def test_a_drain_that_has_ended_listens_to_nothing(monkeypatch):
    listening, on, off = [], Simulation.on, Simulation.off
    monkeypatch.setattr(Simulation, "off", lambda s, call: (listening.append(False), off(s, call)))

    def noted_on(*given, **options):
        listening.append(True)
        on(*given, **options)

    monkeypatch.setattr(Simulation, "on", noted_on)
    play(on_first(deployment("web", 3)), ("1s", "drain n1"))
    assert listening[-1] is False


@pytest.mark.parametrize("relief", ["delete pdb db", "label pods -l app=db app-"])
def test_a_blocked_drain_goes_on_once_the_budget_no_longer_applies(relief):
    cluster = on_first(deployment("db"), budget("db", maxUnavailable=0))
    run = play(cluster, ("1s", "drain n1"), ("1h2s", relief), until="2h")
    assert seconds(run, PodEvicted) == [3606]


def test_one_objection_keeps_every_pod_in_place():
    scratch = deployment("cache", volumes=[{"name": "tmp", "emptyDir": {}}])
    cluster = on_first(deployment("web"), scratch, pod("bare"), workload("DaemonSet", "agent"))
    run = play(cluster, ("1s", "drain n1"))
    (failed,) = events(run, DrainFailed)
    for flag in ("--ignore-daemonsets", "--delete-emptydir-data", "--force"):
        assert flag in failed.message
    assert not events(run, PodEvicted)


def test_static_pods_stay_and_finished_ones_need_no_flag():
    static = pod("etcd", nodeName="n1")
    static["metadata"]["annotations"]["kubernetes.io/config.mirror"] = "1"
    done = pod("done", restartPolicy="Never", sim={"run-for": "1s"})
    run = play(on_first(static, done), ("1m", "drain n1"))
    assert [each.name for each in pods(run)] == ["etcd"]
    assert events(run, DrainCompleted)


def test_without_eviction_no_budget_is_asked():
    cluster = on_first(deployment("db", shutdown="20s"), budget("db", maxUnavailable=0))
    run = play(cluster, ("1s", "drain n1 --disable-eviction --grace-period=5"))
    assert [(event.by, event.grace_seconds) for event in events(run, PodDeleted)] == [
        ("kubectl", 5)
    ]
    assert seconds(run, DrainCompleted) == [6]


def test_a_dead_node_holds_a_drain_until_it_is_told_to_stop_waiting():
    failure = {"at": "1s", "fail": {"nodes": ["n1"]}}
    cluster = on_first(deployment("web"))
    assert not events(play(cluster, failure, ("10s", "drain n1")), DrainCompleted)
    run = play(cluster, failure, ("10s", "drain n1 --skip-wait-for-delete-timeout=60"))
    assert seconds(run, DrainCompleted) == [10 + 30 + 61]


def test_ten_evictions_go_at_once_and_then_five_a_second():
    cluster = on_first(deployment("web", 20))
    paced = seconds(play(cluster, ("0s", "drain n1")), PodEvicted)
    assert paced == pytest.approx([0] * 10 + [n / 5 for n in range(1, 11)])
    assert seconds(play(cluster, ("0s", "drain n1"), pace="unlimited"), PodEvicted) == [0] * 20
