import pytest

from k8sim_events.facts.pods import PodCreated, PodDeleted
from k8sim_events.facts.workloads import PodCreationRefused
from tests.controllers.workload_support import NODES, chain, conditions, patch, quota
from tests.support import (
    budget,
    deployment,
    events,
    node,
    obj,
    play,
    pod,
    pods,
    seconds,
    template,
    workload,
)


def test_a_replacement_is_caused_by_what_took_its_predecessor_away():
    run = play([*NODES, deployment("web", 3)], {"at": "1m", "fail": {"nodes": ["n1"]}})
    replacement = events(run, PodCreated)[3]
    assert len(events(run, PodCreated)) == 4
    assert chain(run, replacement)[0] == "PodTaintEvicted"
    assert "NodeFailed" in chain(run, replacement)


def test_a_large_scale_up_goes_at_twenty_pods_a_second():
    cluster = [workload("ReplicaSet", "web", 0)]
    run = play(cluster, ("1m", "scale rs/web --replicas=405"))
    times = seconds(run, PodCreated)
    assert len(times) == 405
    # A burst of 30 requests, and 25 spent on Events before the spam filter closes.
    assert times[-1] == pytest.approx(60 + (405 + 25 - 30) / 20)
    assert set(
        seconds(play(cluster, ("1m", "scale rs/web --replicas=405"), pace="unlimited"), PodCreated)
    ) == {60}


def test_an_orphan_is_adopted_and_a_relabelled_pod_is_released_and_replaced():
    run = play(
        [*NODES, pod("stray", app="web")],
        ("1m", [workload("ReplicaSet", "web", 2)]),
        ("2m", "label pod stray app=debug --overwrite"),
    )
    assert [p.workload for p in pods(run, "90s")] == ["ReplicaSet/default/web"] * 2
    assert [p.workload for p in pods(run)] == ["", *["ReplicaSet/default/web"] * 2]
    assert chain(run, events(run, PodCreated)[-1])[:2] == ["OwnerChanged", "Relabelled"]


def test_the_pods_that_matter_least_are_deleted_first():
    cheap = pod("cheap", app="web")
    cheap["metadata"]["annotations"]["controller.kubernetes.io/pod-deletion-cost"] = "-5"
    strays = [pod("fine", app="web"), cheap, pod("unready", app="web", startup="never")]
    run = play(
        [*NODES, *strays, pod("unbound", app="web", cpu="64")],
        ("10s", [workload("ReplicaSet", "web", 4)]),
        *((f"{4 - left}m", f"scale rs/web --replicas={left}") for left in (3, 2, 1)),
    )
    names = [event.subject.split("/")[-1] for event in events(run, PodDeleted)]
    assert names == ["unbound", "unready", "cheap"]


def test_a_large_set_shrinks_from_its_most_crowded_nodes_one_pod_at_a_time():
    nodes = [node(f"n{n}", room={"pods": str(size)}) for n, size in enumerate((100, 95, 20))]
    steps = [(f"{n}s", f"scale deploy/web --replicas={215 - n}") for n in range(1, 16)]
    run = play([*nodes, deployment("web", 215, cpu="1m", memory="1Mi")], *steps)
    assert [sum(p.node == f"n{n}" for p in pods(run)) for n in range(3)] == [90, 90, 20]


def test_a_refusal_shows_on_the_replica_set_and_its_deployment():
    run = play([*NODES, quota(pods="2")], ("1m", [deployment("web", 3)]), until="365d")
    (refusal,) = events(run, PodCreationRefused)
    assert (
        "exceeded quota: cap, requested: pods=1, used: pods=2, limited: pods=2" in refusal.message
    )
    replica_set = refusal.subject.split("/")[-1]
    assert conditions(run, "ReplicaSet", replica_set) == {"ReplicaFailure": "FailedCreate"}
    assert conditions(run, "Deployment", "web")["ReplicaFailure"] == "FailedCreate"


@pytest.mark.parametrize(
    ("freed", "retried"), [(100, 0.005 * (2**15 - 1)), (5000, 0.005 * (2**18 - 1) + 4000)]
)
def test_freed_quota_is_used_only_at_the_next_retry(freed, retried):
    run = play(
        [*NODES, quota(pods="1"), pod("hog", shutdown="0s")],
        ("1m", [workload("ReplicaSet", "web", 1)]),
        (f"{60 + freed}s", "delete pod hog"),
        until="2h",
    )
    assert seconds(run, PodCreated, "web") == [pytest.approx(60 + retried)]
    assert conditions(run, "ReplicaSet", "web") == {}


def replication_controller(replicas):
    return obj(
        "ReplicationController", "web", spec={"replicas": replicas, "template": template("web")}
    )


def test_a_replication_controller_selects_by_its_template_and_keeps_its_pods():
    steps = ("1m", "drain n1"), ("2m", "scale rc/web --replicas=5")
    run = play([*NODES, replication_controller(3), budget("web", maxUnavailable=1)], *steps)
    assert sorted(each.node for each in pods(run, "0s")) == ["n1", "n2", "n3"]
    assert [each.node != "n1" and each.ready for each in pods(run)] == [True] * 5
    assert run.availability()["kind"].to_list() == ["ReplicationController"]


def test_a_replication_controller_goes_by_its_own_name():
    run = play([*NODES, replication_controller(1)], ("1m", "scale rc/web --replicas=0"))
    assert [event.by for event in events(run, PodDeleted)] == ["replication-controller"]


def test_a_replication_controller_lets_go_of_the_pods_that_a_new_selector_misses():
    labels = {"app": "web", "track": "next"}
    change = patch("rc/web", selector=labels, template={"metadata": {"labels": labels}})
    run = play([*NODES, replication_controller(2)], ("1m", change))
    assert [bool(each.owners) for each in pods(run)] == [False, False, True, True]
