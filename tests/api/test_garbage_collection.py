import pytest

from k8sim_events.facts.objects import ObjectDeleted
from k8sim_events.facts.pods import PodCreated, PodDeleted
from k8sim_events.facts.run import StepFailed
from tests.conformance.api_answers.cases import merged
from tests.support import deployment, events, node, obj, play, pod, pods, seconds, state


def owned(name, *owners, **more):
    references = [{"apiVersion": "v1", "kind": kind, "name": n, "uid": n} for kind, n in owners]
    return merged(pod(name), {"metadata": {"ownerReferences": references}, **more})


def dumped(kind, name):
    return merged(obj(kind, name), {"metadata": {"uid": name}})


def test_a_deleted_deployments_pods_go_at_twenty_a_second():
    run = play([node("n1", cpu=16), deployment("web", 100)], ("1m", "delete deployment web"))
    times = seconds(run, PodDeleted)
    assert len(times) == 100
    burst = 15  # pods: 30 requests, two for each
    assert times[-1] == pytest.approx(60 + (100 - burst) / 20, abs=0.1)
    cause = run.log.event(events(run, PodDeleted)[-1].cause)
    assert cause.subject.startswith("ReplicaSet/")
    assert run.log.event(cause.cause).subject == "Deployment/default/web"


def test_orphans_keep_running_and_are_adopted_again():
    web = deployment("web", 2)
    run = play([node("n1"), web], ("1m", "delete deployment web --cascade=orphan"), ("2m", [web]))
    assert {each.workload.partition("/")[0] for each in pods(run, "90s")} == {"ReplicaSet"}
    assert {each.workload for each in pods(run)} == {"Deployment/default/web"}
    assert seconds(run, PodCreated) == [0, 0]


def test_a_pod_goes_with_the_last_of_its_owners():
    cluster = [node("n1"), dumped("Service", "a"), dumped("Service", "b")]
    cluster.append(owned("web", ("Service", "a"), ("Service", "b")))
    run = play(cluster, ("1m", "delete service a"), ("2m", "delete service b"))
    assert [owner.name for owner in pods(run, "90s")[0].owners] == ["b"]
    assert seconds(run, PodDeleted) == [120]


def test_an_absent_owner_is_gone_unless_a_dump_left_it_out_or_its_kind_is_unknown():
    left_out = owned("left-out", ("Service", "a"), status={"phase": "Pending"})
    later = [owned("dangling", ("Service", "b")), owned("custom", ("Database", "c"))]
    run = play([node("n1"), left_out], ("1m", later))
    assert [each.name for each in pods(run)] == ["left-out", "custom"]


def test_a_namespace_loses_its_pods_first_and_takes_nothing_new():
    cluster = [node("n1"), obj("Namespace", "shop"), pod("other")]
    cluster.append(deployment("web", 2, namespace="shop", shutdown="10s"))
    late = [pod("late", namespace="shop")]
    run = play(cluster, ("60s", "delete namespace shop"), ("61s", late))
    assert seconds(run, PodDeleted) == [65, 65]
    assert seconds(run, ObjectDeleted, "shop") == [86, 86, 86]
    assert [each.name for each in pods(run)] == ["other"]
    assert "Namespace/shop" not in state(run).objects
    assert "because it is being terminated" in events(run, StepFailed)[0].message


def test_a_pod_on_a_dead_node_holds_its_namespace_until_the_node_is_back():
    cluster = [node("n1"), obj("Namespace", "shop"), pod("web", namespace="shop")]
    outage = {"at": "30s", "fail": {"nodes": ["n1"], "for": "1h"}}
    run = play(cluster, outage, ("1m", "delete namespace shop"), until="2h")
    [gone] = seconds(run, ObjectDeleted, "Namespace/shop")
    assert 3630 <= gone < 3660
