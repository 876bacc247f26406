"""Each kind of fault against a case worked out on paper: it comes at 100 s of 1,000."""

import pytest

from k8sim_events.facts.containers import ContainerExited, PodDisplaced
from k8sim_events.facts.nodes import (
    DrainFailed,
    NodeDeleted,
    NodeFailed,
    NodeJoined,
    NodeRecovered,
)
from k8sim_events.facts.pods import PodEvicted, PodTaintEvicted
from k8sim_events.facts.run import StepFailed
from tests.faults.builders import downtime, strike, web_on_n1
from tests.node_autoscaler.builders import pool
from tests.support import (
    budget,
    deployment,
    events,
    node,
    notices,
    play,
    pods,
    seconds,
    state,
    workload,
)

N1 = {"nodes": ["n1"]}
WEB = {"selector": "app=web"}
RECLAIM = {"kind": "reclaim", "for": "5m"} | N1


def test_a_partitioned_pod_does_not_serve_and_needs_no_restart_when_it_heals():
    run = strike(web_on_n1(), {"kind": "partition", "for": "200s"} | N1)
    assert downtime(run) == [(100, 200, "partition n1 for 200s")]
    assert run.availability()["availability"].to_list() == [0.8]
    assert pods(run)[0].restarts == 0


def test_on_a_not_ready_node_a_pod_serves_until_it_is_evicted():
    run = strike(web_on_n1(), {"kind": "not-ready"} | N1)
    [evicted] = seconds(run, PodTaintEvicted)
    assert 400 <= evicted <= 405.1  # a pass of the node controller, and the toleration
    assert downtime(run) == [(evicted, 10, "not-ready n1")]


def test_a_node_that_flaps_faster_than_the_grace_period_is_never_noticed():
    flap = {"kind": "partition", "for": "140s", "flap": {"down": "30s", "up": "30s"}}
    run = strike(web_on_n1(), flap | N1)
    assert [outage[:2] for outage in downtime(run)] == [(100, 30), (160, 30), (220, 20)]
    assert run.events("NodeTainted").is_empty()


def test_faults_of_different_kinds_hold_a_node_each_on_its_own():
    power = {"at": "150s", "fail": {"for": "20s"} | N1}
    run = strike(web_on_n1(), {"kind": "partition", "for": "100s"} | N1, power)
    assert (seconds(run, NodeFailed), seconds(run, NodeRecovered)) == ([100, 150], [170, 200])
    assert downtime(run) == [(100, 110, "partition n1 for 100s")]


def test_a_reclaimed_node_is_drained_deleted_and_replaced():
    run = strike([node("n1", zone="a"), deployment("web", startup="10s")], RECLAIM)
    assert (seconds(run, PodEvicted), seconds(run, NodeFailed)) == ([100], [220])
    assert 265 <= seconds(run, NodeDeleted)[0] <= 280
    assert seconds(run, NodeJoined) == [0, 520]
    [successor] = state(run).nodes.values()
    assert (successor.name, successor.failure_zone[1], successor.spec.taints) == ("n1-r1", "a", ())
    [(start, length, cause)] = downtime(run)
    assert (start, cause) == (100, "reclaim n1, replaced after 5m")
    assert 430 <= length <= 440  # the scheduler's back-off, and 10 s to start


def test_no_replacement_boots_in_a_zone_that_is_down():
    zone = {"at": "200s", "fail": {"selector": "topology.kubernetes.io/zone=a", "for": "10m"}}
    assert seconds(strike([node("n1", zone="a")], RECLAIM, zone), NodeJoined) == [0, 800]


@pytest.mark.parametrize("handled", [True, False])
def test_a_pod_that_is_not_drained_in_time_is_lost_until_it_is_collected(handled):
    cluster = [*web_on_n1(), budget("web", minAvailable=1)]
    run = strike(cluster, RECLAIM | {"notice": "30s", "drain": handled})
    assert seconds(run, DrainFailed) == [130] * handled
    [(start, length, _)], [deleted] = downtime(run), seconds(run, NodeDeleted)
    assert start == 130
    assert 50 <= start + length - deleted <= 70  # 40 to 60 s of quarantine, and 10 s to start


def test_a_killed_pod_is_replaced_at_once():
    run = strike(web_on_n1(), {"kind": "pod-kill"} | WEB)
    assert downtime(run) == [(100, 10, "pod-kill app=web")]
    assert pods(run)[0].created_at == 100e6


def test_a_crashed_container_restarts_in_place_and_then_backs_off():
    crash = {"kind": "crash", "exit-code": 3} | WEB
    run = strike(web_on_n1(), crash, {"at": "200s", "fail": crash})
    assert downtime(run) == [(100, 11, "crash app=web"), (200, 20, "crash app=web")]
    assert [event.exit_code for event in events(run, ContainerExited)] == [3, 3]


def test_a_container_that_crashes_under_a_sick_kubelet_stays_down_until_that_is_well():
    crash = {"at": "150s", "fail": {"kind": "crash"} | WEB}
    run = strike(web_on_n1(), {"kind": "not-ready", "for": "100s"} | N1, crash)
    assert downtime(run) == [(150, 61, "crash app=web")]


def test_a_registry_outage_harms_only_a_pod_that_must_pull():
    outage = {"kind": "image-pull", "image": "web:*", "for": "100s"}
    assert downtime(strike(web_on_n1(), outage)) == []
    run = strike(web_on_n1(), outage, ("150s", "drain n1"))
    # It tries at 150, 160, 180 and 220 s.
    assert downtime(run) == [(150, 80, "kubectl drain n1")]


def test_a_memory_hog_is_killed_at_its_limit():
    cluster = web_on_n1()
    cluster[-1]["spec"]["template"]["spec"]["containers"][0]["resources"]["limits"] = {
        "memory": "1Gi"
    }
    run = strike(cluster, {"kind": "memory-hog", "memory": "2Gi"} | WEB)
    assert [event.reason for event in events(run, ContainerExited)] == ["OOMKilled"]
    assert downtime(run) == [(100, 11, "memory-hog app=web")]


def test_a_memory_hog_with_no_limit_is_evicted_when_its_node_runs_out():
    run = strike(web_on_n1(), {"kind": "memory-hog", "memory": "17Gi"} | WEB)
    [evicted] = seconds(run, PodDisplaced)
    assert 100 < evicted <= 110
    assert downtime(run) == [(evicted, 10, "memory-hog app=web")]


def test_a_memory_hog_that_fits_gives_its_memory_back():
    run = strike(web_on_n1(), {"kind": "memory-hog", "memory": "1Gi", "for": "1m"} | WEB)
    used = [pods(run, at)[0].current_usage["memory"] for at in ("150s", "170s")]
    assert (used, downtime(run)) == ([2**30, 64 * 2**20], [])


def test_a_fault_whose_pods_are_all_pending_fails_as_a_step():
    run = play([deployment("web")], {"at": "1m", "fail": {"kind": "crash"} | WEB})
    assert [event.message for event in events(run, StepFailed)] == ["none of these pods is running"]


def test_a_replacement_waits_while_its_pool_is_out_of_stock():
    spot = pool("n", most=2, out_of_stock=[{"at": "400s", "for": "5m"}])
    run = strike([spot], RECLAIM | {"nodes": ["n-1"]})
    assert seconds(run, NodeJoined) == [0, 700]


@pytest.mark.parametrize("drained", [True, False])
def test_a_reclaim_that_cuts_pods_off_says_that_they_had_no_graceful_shutdown(drained):
    run = strike([*web_on_n1(), workload("DaemonSet", "agent")], RECLAIM | {"drain": drained})
    assert ("shutdownGracePeriod" in notices(run)) != drained


@pytest.mark.parametrize(("killed", "named"), [("50s", False), ("95s", True)])
def test_a_partition_says_when_it_holds_up_a_pod_that_is_starting(killed, named):
    kill = {"at": killed, "fail": {"kind": "pod-kill"} | WEB}
    run = strike(web_on_n1(), {"kind": "partition", "for": "1m"} | N1, kill)
    assert ("gets no further" in notices(run)) == named
