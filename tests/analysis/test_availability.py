"""Availability and outages, on cases worked out on paper."""

import math
from datetime import timedelta

import pytest
from pytest import approx

from k8sim_events.errors import InputError
from k8sim_events.facts.containers import ContainerExited
from k8sim_events.facts.inferred import ControllerInferred
from k8sim_events.facts.objects import ObjectDeleted, OwnerChanged, Reconfigured
from k8sim_events.facts.pods import (
    PodCreated,
    PodDeleted,
    PodEvicted,
    PodReady,
    PodTaintEvicted,
    PodUnready,
)
from k8sim_events.facts.policy import BudgetAssessed
from k8sim_events.facts.workloads import WorkloadScaled
from k8sim_events.objects.meta import OwnerReference
from tests.analysis.script import ONE_CORE, Script, rows, service
from tests.support import budget, deployment, node, play, workload

WEB = "Deployment/default/web"
STAGES = ("detection", "eviction_wait", "scheduling", "startup")
HANG = {"kind": "hang", "selector": "app=web", "for": "2m"}
PROBE = {"httpGet": {"port": 80}}


def web_on(*nodes):
    """Nodes a, b and c in zones of those names, and a pod of `web` on each of `nodes`."""
    log = Script()
    for name in "abc":
        log.create(node(name, zone=name))
    log.create(deployment("web", len(nodes)))
    for number, name in enumerate(nodes):
        log.pod(f"web-{number}", WEB, name)
    return log


def lose_and_replace_web_0(log):
    """Lost at 10s, known at 30s, evicted at 60s; its replacement is bound at 64s, ready at 70s."""
    log.at(10).fail("a")
    log.at(30).emit("Pod/default/web-0", PodUnready())
    log.at(60).emit("Pod/default/web-0", PodTaintEvicted("unreachable"))
    replacement = log.pod("web-new", WEB)
    log.at(64).bind(replacement, "b")
    log.at(70).start(replacement)
    return log.run(100)


def test_three_replicas_on_one_failed_node_are_down_until_their_toleration_runs_out():
    run = play(
        [node("n1"), deployment("web", 3)],
        ("10s", [node("n2")]),
        {"at": "1m", "fail": {"nodes": ["n1"]}},
    )
    assert rows(run.replicas(), "time", "ready", "serving")[:2] == [(0, 3, 3), (60, 3, 0)]
    ((start, length, detection, wait),) = rows(run.outages(), "start", "length", *STAGES[:2])
    assert start == 60
    assert 340 <= length <= 360
    assert 40 <= detection <= 55
    assert wait == approx(300, abs=5)
    assert rows(run.outages(), "root_cause", "node") == [("fail n1", "n1")]
    assert run.availability()["availability"].item() == approx(1 - length / 600)


def hanging(**probes):
    web = deployment("web", 2, startup=None)
    web["spec"]["template"]["spec"]["containers"][0] |= probes
    return play([node("n1"), web], {"at": "1m", "fail": HANG}).outages()


def test_a_hang_is_undetected_until_a_readiness_probe_fails():
    ((detection, *waits, startup),) = rows(hanging(readinessProbe=PROBE), *STAGES)
    assert 21 <= detection <= 31
    assert waits == [0, 0]
    assert 120 <= detection + startup <= 131


def test_a_hang_that_no_probe_sees_is_never_detected():
    assert rows(hanging(), "length", *STAGES) == [(120, 120, 0, 0, 0)]


def test_each_of_the_three_figures_shows_what_the_others_hide():
    run = lose_and_replace_web_0(web_on("a", "b", "c"))
    assert rows(run.availability(), "availability", "capacity", "success", "fewest_serving") == [
        (1, approx(1 - 60 / 3 / 100), approx(1 - 20 / 3 / 100), 2)
    ]
    assert run.availability()["nines"].item() == math.inf
    assert run.outages().is_empty()


def test_an_outage_is_split_by_the_milestones_of_the_pod_that_ends_it():
    run = lose_and_replace_web_0(web_on("a"))
    assert rows(run.outages(), "start", "length", *STAGES, "root_cause", "pod", "ongoing") == [
        (10, 60, 20, 30, 4, 6, "fail a", "web-0", False)
    ]
    assert rows(run.availability(), "availability", "downtime", "nines") == [
        (approx(0.4), 60, approx(-math.log10(0.6)))
    ]


@pytest.mark.parametrize(
    "minimum", [3, {"web": 3}, {"deploy/web": 3}, {"default/web": 3}, {WEB: 3}]
)
def test_the_minimum_is_set_for_all_or_by_workload(minimum):
    run = lose_and_replace_web_0(web_on("a", "b", "c"))
    assert rows(run.availability(minimum), "availability", "minimum") == [(approx(0.4), 3)]
    assert rows(run.outages(minimum), *STAGES) == [(20, 30, 4, 6)]


@pytest.mark.parametrize(
    ("minimum", "complaint"),
    [({"wbe": 2}, "no workload is called 'wbe'"), (0, "whole number"), ({"web": 1.5}, "whole")],
)
def test_a_minimum_that_means_nothing_is_refused(minimum, complaint):
    with pytest.raises(InputError, match=complaint):
        web_on("a").run(10).availability(minimum)


def test_waiting_for_a_node_to_come_back_is_not_start_up():
    log = web_on("a")
    log.at(10).fail("a")
    log.at(30).emit("Pod/default/web-0", PodUnready())
    log.at(50).recover("a")
    log.at(55).start("Pod/default/web-0")
    assert rows(log.run(100).outages(), *STAGES) == [(20, 20, 0, 5)]


def test_a_crash_is_known_at_once_and_is_all_start_up():
    log = web_on("a")
    log.at(10).cause = None
    log.emit("Pod/default/web-0", ContainerExited("Error", container="main", exit_code=1))
    log.at(25).emit("Pod/default/web-0", PodReady())
    assert rows(log.run(100).outages(), *STAGES, "root_type", "root_cause") == [
        (
            0,
            0,
            0,
            15,
            "ContainerExited",
            "Pod/default/web-0 had its container main exit with 1 (Error)",
        )
    ]


def test_an_outage_that_outlasts_the_run_is_charged_to_the_stage_that_it_is_stuck_in():
    log = web_on("a")
    log.at(10).step("drain a").emit("Pod/default/web-0", PodEvicted())
    log.at(12).pod("web-new", WEB)
    assert rows(log.run(100).outages(), "ongoing", *STAGES) == [(True, 0, 2, 88, 0)]


def test_an_outage_belongs_to_the_failure_that_took_the_last_pod():
    log = web_on("a", "b")
    log.at(10).fail("a")
    log.at(20).fail("b")
    log.at(30).fail("c")
    assert rows(log.run(100).outages(), "start", "root_cause") == [(20, "fail b")]


def test_a_step_that_follows_another_is_the_root_of_what_it_does():
    run = play(
        [node("n1"), deployment("web")],
        {"at": "1m", "sleep": "1m", "name": "pause"},
        {"after": "pause", "kubectl": "drain n1"},
    )
    assert rows(run.outages(), "start", "root_cause") == [(120, "kubectl drain n1")]


def test_a_dip_that_takes_no_time_is_no_outage():
    log = web_on("a")
    log.at(10).emit("Pod/default/web-0", PodDeleted("kubectl"))
    log.pod("web-new", WEB, "b")
    run = log.run(100)
    assert run.outages().is_empty()
    assert rows(run.availability(), "availability", "fewest_serving") == [(1, 1)]
    assert rows(run.replicas(), "time", "length", "serving") == [(0, 100, 1)]


def test_time_without_a_wish_for_replicas_is_left_out():
    log = Script()
    log.create(node("a"))
    log.at(20).create(deployment("web"))
    log.at(30).pod("web-0", WEB, "a")
    log.at(60).emit(WEB, WorkloadScaled(0, 1))
    log.emit("Pod/default/web-0", PodDeleted("replicaset-controller"))
    log.create(deployment("idle", 0))
    assert rows(log.run(100).availability(), "name", "availability", "measured") == [
        ("idle", None, 0),
        ("web", 0.75, 40),
    ]


def test_surge_pods_do_not_make_up_for_a_shortfall():
    log = web_on("a")
    log.pod("web-surge", WEB, "a")
    log.at(50).fail("a")
    assert log.run(100).availability()["capacity"].item() == 0.5


def test_an_unfinished_run_is_measured_only_as_far_as_it_reaches():
    log = web_on("a")
    log.at(10).fail("a")
    log.at(90).pod("web-new", WEB, "b")
    run = log.run(40, finished=False)
    assert rows(run.availability(), "availability", "measured") == [(0.25, 40)]
    assert run.events()["time"].max() == timedelta(seconds=10)
    assert len(run.pods()) == 1


def test_only_topmost_owners_are_workloads():
    log = web_on()
    log.emit(WEB, WorkloadScaled(1, 0))
    replica_set = log.create(workload("ReplicaSet", "web-1", 1), owner=WEB)
    log.pod("web-1-x", replica_set, "a")
    log.pod("bare", node="a")
    custom = "Database/default/pg"
    log.emit(custom, ControllerInferred(2))
    owners = (OwnerReference("Database", "pg", uid="1", controller=True),)
    log.emit("Pod/default/pg-0", PodCreated(ONE_CORE, owners=owners, workload=custom))
    log.bind("Pod/default/pg-0", "a")
    log.start("Pod/default/pg-0")
    assert rows(log.run(10).availability(), "kind", "name", "capacity") == [
        ("Database", "pg", 0.5),
        ("Deployment", "web", 1),
    ]


def test_an_orphaned_replica_set_becomes_a_workload_with_its_pods():
    log = web_on()
    log.emit(WEB, WorkloadScaled(1, 0))
    replica_set = log.create(workload("ReplicaSet", "web-1", 1), owner=WEB)
    log.pod("web-1-x", replica_set, "a")
    log.at(30).emit(replica_set, OwnerChanged((), log.owners(WEB)))
    log.emit(WEB, ObjectDeleted())
    assert rows(log.run(100).availability(), "kind", "availability", "measured") == [
        ("Deployment", 1, 30),
        ("ReplicaSet", 1, 70),
    ]


def test_time_below_a_budget_goes_by_the_truth():
    log = web_on("a", "b", "c")
    log.emit(log.create(budget("web", minAvailable=3)), BudgetAssessed(3, 3, 3, 0))
    log.create(deployment("unguarded", 0))
    table = lose_and_replace_web_0(log).availability()
    assert rows(table, "name", "below_budget") == [("unguarded", None), ("web", 60)]


def test_a_service_follows_its_selector_from_blue_to_green():
    log = web_on("a")
    log.create(deployment("green", 2))
    front = log.create(service("front", {"app": "web"}))
    log.at(40).step("switch").emit(front, Reconfigured({"selector": {"app": "green"}}))
    log.at(50).pod("green-0", "Deployment/default/green", "b")
    run = log.run(100)
    table = run.availability().filter(kind="Service")
    assert rows(table, "availability", "capacity") == [(0.9, approx(0.4 + 0.5 / 2))]
    assert rows(run.outages().filter(kind="Service"), "root_cause") == [("switch",)]


def test_a_service_for_a_bare_pod_is_down_once_that_is_gone():
    log = web_on()
    log.create(service("solo", {"app": "solo"}))
    pod = log.pod("solo", node="a", labels={"app": "solo"})
    log.at(25).emit(pod, PodEvicted())
    assert log.run(100).availability().filter(name="solo")["availability"].item() == 0.25


def test_a_local_policy_drops_the_requests_of_a_node_that_has_no_pod():
    spread = {"app": "agent"}
    run = play(
        [
            *(node(name) for name in ("n1", "n2", "n3", "n4")),
            deployment("agent", 1),
            service("any", spread),
            service("local", spread, internalTrafficPolicy="Local"),
            service("own", spread, trafficDistribution="PreferSameNode"),
        ]
    )
    assert rows(run.traffic(), "name", "success", "cross_zone") == [
        ("any", 1, None),
        ("local", 0.25, None),
        ("own", 1, None),
    ]


def test_a_preference_for_the_same_zone_keeps_traffic_there_for_better_and_worse():
    log = web_on("a", "a", "b")
    log.create(service("any", {"app": "web"}))
    log.create(service("near", {"app": "web"}, trafficDistribution="PreferSameZone"))
    log.create(node("b2", zone="b"))
    log.at(50).fail("b")
    run = log.run(100)
    # After the failure, `near` loses all of zone b's requests and a third of zone c's.
    near = (1 + (1 + 0 + 2 / 3) / 3) / 2
    assert rows(run.traffic(), "name", "prefers_zone", "success", "cross_zone") == [
        ("any", False, approx((1 + 2 / 3) / 2), approx(2 / 3)),
        ("near", True, approx(near), approx(1 / 3)),
    ]
    assert run.availability().filter(name="near")["success"].item() == approx(near)
