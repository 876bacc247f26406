"""Pods that come with a past."""

import pytest

from k8sim_events.facts.containers import ContainerExited, ContainerRestarted
from k8sim_events.facts.pods import PodReady
from tests.support import events, node, play, pod, pods, workload

OWNER = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web", "uid": "rs"}


def dump(*reasons):
    """A ReplicaSet with a pod for each reason to wait; an empty one is Ready."""
    unscripted = {"startup": None, "shutdown": None}
    owner = workload("ReplicaSet", "web", len(reasons), **unscripted)
    owner["metadata"]["uid"] = "rs"
    objects = [node("n1"), owner]
    for number, reason in enumerate(reasons):
        made = pod(f"web-{number}", app="web", nodeName="n1", **unscripted)
        made["metadata"] |= {"uid": str(number), "ownerReferences": [OWNER | {"controller": True}]}
        doing = {"waiting": {"reason": reason}} if reason else {"running": {}}
        made["status"] = {
            "phase": "Pending" if "Pull" in reason else "Running",
            "conditions": [{"type": "Ready", "status": str(not reason)}],
            "containerStatuses": [{"name": "main", "state": doing}],
        }
        objects.append(made)
    return objects


@pytest.mark.parametrize("reason", ["CrashLoopBackOff", "ImagePullBackOff"])
def test_an_unwell_pod_stays_so_through_a_power_cut_and_a_day(reason):
    run = play(dump(reason), {"at": "1m", "fail": {"nodes": ["n1"], "for": "20s"}}, until="1d")
    assert [each.containers["main"].waiting_reason for each in pods(run)] == [reason]
    assert not events(run, (PodReady, ContainerRestarted))


def test_the_replacement_of_a_pod_whose_kin_were_all_unwell_is_unwell_too():
    [new] = pods(play(dump("CrashLoopBackOff"), ("1m", "delete pod web-0")))
    assert new.name != "web-0"
    assert (new.ready, new.containers["main"].waiting_reason) == (False, "CrashLoopBackOff")


def test_one_healthy_pod_shows_that_a_replacement_can_be():
    run = play(dump("CrashLoopBackOff", ""), ("1m", "delete pod web-0"))
    assert [each.ready for each in pods(run)] == [True, True]


def test_the_scenario_can_say_that_a_replacement_starts():
    run = play(dump("CrashLoopBackOff"), ("1m", "delete pod web-0"), pods=[{"startup": "5s"}])
    assert [each.ready for each in pods(run, "30s") + pods(run)] == [False, True]


def test_a_scripted_crash_loop_goes_on_from_where_it_was():
    cluster = dump("CrashLoopBackOff")
    cluster[-1]["metadata"]["annotations"] = {"sim/run-for": "4s", "sim/exit-code": "1"}
    cluster[-1]["status"]["containerStatuses"][0]["restartCount"] = 3
    run = play(cluster, until="3m")
    assert [each.time / 1e6 for each in events(run, ContainerRestarted)] == [40, 40 + 4 + 80]


def test_an_annotated_run_is_partly_over():
    cluster = dump("")
    cluster[-1]["metadata"]["annotations"] = {"sim/run-for": "100s"}
    cluster[-1]["status"]["startTime"] = "2026-01-01T00:00:00Z"
    run = play(cluster, until="1m", start="2026-01-01T00:00:48Z")
    assert [each.time for each in events(run, ContainerExited)] == [52e6]
