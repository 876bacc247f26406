"""Pods that come to a node past the scheduler."""

import pytest

from k8sim_events.facts.containers import PodDisplaced, PodRejected
from tests.support import deployment, events, node, play, pod, state


def outcome(cluster, newcomer):
    return state(play(cluster, ("10s", [newcomer]), until="20s")).pods["Pod/default/new"]


def test_a_pod_that_does_not_fit_fails_for_good():
    new = outcome([node("n1"), pod("old", cpu="3")], pod("new", cpu="2", nodeName="n1"))
    assert (new.phase, new.reason) == ("Failed", "OutOfcpu")
    assert new.message == (
        "Pod was rejected: Node didn't have enough resource: cpu, requested: 2000, used: 3000,"
        " capacity: 4000"
    )


@pytest.mark.parametrize(
    ("host", "spec", "reason"),
    [
        ({"room": {"pods": "0"}}, {}, "OutOfpods"),
        ({}, {"memory": "17Gi"}, "OutOfmemory"),
        ({}, {"nodeSelector": {"disk": "ssd"}}, "NodeAffinity"),
        ({"taints": [{"key": "gpu", "effect": "NoSchedule"}]}, {}, ""),
        ({"unschedulable": True}, {}, ""),
    ],
)
def test_the_kubelet_checks_some_of_what_the_scheduler_does(host, spec, reason):
    new = outcome([node("n1", **host)], pod("new", nodeName="n1", **spec))
    assert (new.reason, new.ready) == (reason, not reason)


def test_a_host_port_can_be_taken_once():
    old, new = pod("old"), pod("new", nodeName="n1")
    for each in (old, new):
        each["spec"]["containers"][0]["ports"] = [{"containerPort": 80, "hostPort": 80}]
    assert outcome([node("n1"), old], new).reason == "NodePorts"


def test_a_controller_that_keeps_trying_does_not_stop_the_clock():
    run = play([node("n1"), deployment("web", cpu="5", nodeName="n1")], until="10s")
    assert len(events(run, PodRejected)) == 10


def test_a_critical_pod_displaces_the_least_that_makes_room():
    cluster = [node("n1"), pod("small", cpu="500m"), pod("fair", cpu="1"), pod("big", cpu="2500m")]
    critical = pod("new", cpu="1", nodeName="n1", priorityClassName="system-node-critical")
    run = play(cluster, ("10s", [critical]))
    assert [(e.subject, e.reason) for e in events(run, PodDisplaced)] == [
        ("Pod/default/fair", "Preempting")
    ]
    assert state(run).pods["Pod/default/new"].ready
