"""The dumps here are the simulator's own output, cut down as people's often are."""

import json
from collections import Counter
from copy import deepcopy

import pytest

from k8sim_events.durations import DAY, HOUR, SECOND
from k8sim_events.errors import InputError
from k8sim_events.facts.inferred import ControllerInferred
from k8sim_events.facts.nodes import NodeJoined
from k8sim_events.facts.pods import PodCreated, PodEvicted, PodRemoved, PodTerminating
from k8sim_events.facts.run import ClusterLoaded
from k8sim_events.facts.workloads import RolloutStarted
from k8sim_events.objects.quantity import millis
from k8sim_events.views import as_json
from tests.support import (
    budget,
    deployment,
    events,
    node,
    notices,
    obj,
    play,
    pod,
    pods,
    seconds,
    state,
    workload,
)

NODES = [node("n1", zone="a"), node("n2", zone="a"), node("n3", zone="a", labels={"gpu": "1"})]
NOON = "2026-03-01T12:00:00Z"
ON_GPUS = {
    "nodeAffinity": {
        "requiredDuringSchedulingIgnoredDuringExecution": {
            "nodeSelectorTerms": [{"matchExpressions": [{"key": "gpu", "operator": "Exists"}]}]
        }
    }
}
CLAIM = {
    "metadata": {"name": "disk"},
    "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}},
}


def dump_of(run):
    cluster = state(run)
    records = [*cluster.objects.values(), *cluster.pods.values()]
    return json.loads(json.dumps([as_json(cluster, record) for record in records]))


def load(dump, *steps, **options):
    return play(["dump.json"], *steps, files={"dump.json": dump}, **options)


def placement(dump):
    return {o["metadata"]["name"]: o["spec"]["nodeName"] for o in dump if o["kind"] == "Pod"}


def served(manifest, status, owner=None):
    meta = manifest["metadata"] | {"uid": manifest["metadata"]["name"], "creationTimestamp": NOON}
    if owner:
        api, kind, name = owner
        reference = {"apiVersion": api, "kind": kind, "name": name, "uid": name, "controller": True}
        meta["ownerReferences"] = [reference]
    return manifest | {"metadata": meta, "status": manifest.get("status", {}) | status}


def running(name, on, owner=None, **options):
    ready = {"type": "Ready", "status": "True", "lastTransitionTime": NOON}
    return served(
        pod(name, nodeName=on, **options), {"phase": "Running", "conditions": [ready]}, owner
    )


@pytest.fixture(scope="module")
def production():
    default = {"storageclass.kubernetes.io/is-default-class": "true"}
    job = {
        "template": workload("Job", "x", restartPolicy="Never", sim={"run-for": "5s"})["spec"][
            "template"
        ]
    }
    cluster = [
        *NODES,
        obj("PriorityClass", "gold", "scheduling.k8s.io/v1", value=1000),
        obj("StorageClass", "ssd", "storage.k8s.io/v1", annotations=default, provisioner="csi"),
        deployment("web", 6, namespace="shop", priorityClassName="gold"),
        workload("StatefulSet", "db", 3, spec={"volumeClaimTemplates": [CLAIM]}),
        workload("DaemonSet", "agent"),
        workload("DaemonSet", "driver", affinity=ON_GPUS),
        obj("Job", "migrate", "batch/v1", spec=job),
        budget("db", maxUnavailable=1),
    ]
    return dump_of(play(cluster, ("1m", "set image -n shop deploy/web main=web:v2"), until="1h"))


def test_what_get_prints_loads_again_without_loss(production):
    again = dump_of(load(production, until="0s", start="2026-01-01T01:00:00Z"))

    def by_uid(dump):
        return {each["metadata"]["uid"]: each for each in dump}

    assert by_uid(again) == by_uid(production)


def test_new_objects_never_take_the_uids_of_an_earlier_runs_dump():
    dump = dump_of(
        play(
            [*NODES, deployment("old", 5)],
            ("1m", "rollout restart deploy/old"),
            ("5m", "scale deploy/old --replicas=50"),
        )
    )
    uids = [each["metadata"]["uid"] for each in dump_of(load([*dump, deployment("new", 50)]))]
    assert len(set(uids)) == len(uids) == len(dump) + 52


CUTS = {
    "whole": lambda kind: True,
    "without revisions": lambda kind: kind != "ControllerRevision",
    "deployments but no replica sets": lambda kind: kind != "ReplicaSet",
    "replica sets but no deployments": lambda kind: kind != "Deployment",
    "nodes and pods": lambda kind: kind in ("Node", "Pod"),
    "pods alone": lambda kind: kind == "Pod",
}


@pytest.mark.parametrize("cut", CUTS)
def test_nothing_moves_in_a_day_whatever_the_dump_lacks(production, cut):
    run = load([each for each in production if CUTS[cut](each["kind"])], until="1d")
    assert {each.name: each.node for each in pods(run)} == placement(production)
    assert Counter(each.serving for each in pods(run)) == {True: 13, False: 1}
    assert events(run, PodTerminating) == events(run, RolloutStarted) == []


@pytest.mark.parametrize("cut", list(CUTS)[:-1])
def test_pods_come_back_after_a_drain_whatever_the_dump_lacks(production, cut):
    dump = [each for each in production if CUTS[cut](each["kind"])]
    run = load(dump, ("1m", "drain n1 --ignore-daemonsets --force"))
    serving = [each for each in pods(run) if each.serving]
    assert events(run, PodEvicted, "web")
    assert Counter(each.workload for each in serving) == {
        "Deployment/shop/web": 6,
        "StatefulSet/default/db": 3,
        "DaemonSet/default/agent": 3,
        "DaemonSet/default/driver": 1,
    }
    assert [each.labels["app"] for each in serving if each.node == "n1"] == ["agent"]
    assert {each.shape.priority for each in serving if each.namespace == "shop"} == {1000}


def test_what_was_rebuilt_or_assumed_is_said(production):
    said = notices(load([each for each in production if each["kind"] == "Pod"]))
    for words in (
        "the dump has pods but no nodes",
        "DaemonSets that the dump lacks were rebuilt from their pods: default/agent",
        "StatefulSets that the dump lacks",
        "PriorityClass/gold",
    ):
        assert words in said


def test_a_rebuilt_deployment_can_be_rolled_out(production):
    dump = [each for each in production if each["kind"] in ("Node", "Pod")]
    run = load(dump, ("1m", "set image -n shop deploy/web main=web:v3"))
    images = [each.spec.containers[0].image for each in pods(run) if each.namespace == "shop"]
    assert images == ["web:v3"] * 6


def test_containers_that_a_webhook_injected_come_with_new_pods_too(production):
    proxy = {"name": "proxy", "image": "envoy", "resources": {"requests": {"cpu": "50m"}}}
    dump = deepcopy(production)
    for each in dump:
        if each["kind"] == "Pod" and each["metadata"]["namespace"] == "shop":
            each["spec"]["containers"].append(proxy)
    run = load(dump, ("1m", "set image -n shop deploy/web main=web:v9"))
    assert "a webhook injected into the dump's pods: ReplicaSet/shop/web-" in notices(run)
    web = [each for each in pods(run) if each.workload == "Deployment/shop/web"]
    assert {tuple(c.image for c in each.spec.containers) for each in web} == {("web:v9", "envoy")}
    assert {each.shape.requests["cpu"] for each in web} == {150}


def test_a_pod_keeps_its_age_its_restarts_and_its_crash_loop():
    crashed = {
        "name": "main",
        "restartCount": 7,
        "state": {"waiting": {"reason": "CrashLoopBackOff"}},
        "lastState": {"terminated": {"exitCode": 137, "finishedAt": "2026-03-01T15:00:00Z"}},
    }
    sick = served(
        pod("sick", nodeName="n1", startup=None),
        {"phase": "Running", "containerStatuses": [crashed]},
    )
    (live,) = pods(load([NODES[0], sick]), "0s")
    assert (live.created_at, live.restarts, live.ready) == (-3 * HOUR, 7, False)
    assert live.containers["main"].waiting_reason == "CrashLoopBackOff"


def test_a_finished_pod_holds_nothing():
    done = served(pod("done", cpu="4", nodeName="n1"), {"phase": "Succeeded"})
    run = load([NODES[0], done, pod("next", cpu="4")])
    assert [(each.phase, each.node) for each in pods(run)] == [
        ("Succeeded", "n1"),
        ("Running", "n1"),
    ]


def test_a_terminating_pod_goes_when_its_grace_ends():
    leaving = running("leaving", "n1", shutdown="1h")
    leaving["metadata"]["deletionTimestamp"] = "2026-03-01T12:00:20Z"
    assert seconds(load([NODES[0], leaving]), PodRemoved) == [20]


@pytest.mark.parametrize("readiness", ["Unknown", "False"])
def test_a_node_that_was_down_stays_down(readiness):
    down = served(NODES[0], {"conditions": [{"type": "Ready", "status": readiness}]})
    run = load([down, *NODES[1:], deployment("web", 4)], until="1d")
    assert state(run).nodes["n1"].readiness == readiness
    assert {each.node for each in pods(run)} == {"n2", "n3"}


def test_a_static_pod_stays_with_its_node():
    etcd = running("etcd-n1", "n1", ("v1", "Node", "n1"))
    etcd["metadata"]["annotations"]["kubernetes.io/config.mirror"] = "abc"
    run = load([*NODES, etcd], ("1m", "drain n1"))
    assert [(each.node, each.serving) for each in pods(run)] == [("n1", True)]


def test_an_operators_pod_comes_back_under_its_name_once_it_is_gone():
    kafka = ("core.strimzi.io/v1beta2", "StrimziPodSet", "kafka")
    brokers = [running(f"kafka-{n}", f"n{n}", kafka, app="kafka", shutdown="20s") for n in (1, 2)]
    run = load([*NODES, *brokers, budget("kafka", maxUnavailable=1)], ("1m", "drain n1"))
    (inferred,) = events(run, ControllerInferred)
    assert (inferred.subject, inferred.replicas) == ("StrimziPodSet/default/kafka", 2)
    assert seconds(run, PodCreated, "kafka-1") == [0, 80]
    back = state(run).pods["Pod/default/kafka-1"]
    assert back.serving
    assert back.node != "n1"
    assert "the controller of StrimziPodSet is not simulated" in notices(run)
    assert run.availability()["name"].to_list() == ["kafka"]


def test_a_pod_with_a_generated_name_is_replaced_at_once():
    clone = running(
        "api-x7k2p", "n1", ("apps.kruise.io/v1alpha1", "CloneSet", "api"), shutdown="9s"
    )
    run = load([*NODES, clone], ("1m", "drain n1"))
    assert seconds(run, PodCreated) == [0, 60]
    assert [each.name[:4] for each in pods(run)] == ["api-"]


def test_a_pod_that_belongs_to_a_node_waits_for_it():
    manager = running("manager", "n1", ("longhorn.io/v1beta2", "InstanceManager", "im"))
    manager["metadata"]["labels"]["longhorn.io/node"] = "n1"
    run = load([*NODES, manager], ("1m", "drain n1"), ("5m", "uncordon n1"))
    assert seconds(run, PodCreated) == [0, 300]
    assert [each.node for each in pods(run)] == ["n1"]


def test_one_line_says_what_was_loaded_and_left_out():
    others = [obj("Secret", "a"), *(obj("NetworkPolicy", n, "networking.k8s.io/v1") for n in "ab")]
    (loaded,) = events(load([deployment("web"), *NODES, *others]), ClusterLoaded)
    assert loaded.summary == "3 Nodes, 1 Deployment; left out 2 NetworkPolicies, 1 Secret"


def test_manifests_may_come_in_any_order_and_without_their_namespace():
    web = deployment("web", namespace="shop", priorityClassName="gold")
    gold = obj("PriorityClass", "gold", "scheduling.k8s.io/v1", value=9)
    assert [each.serving for each in pods(load([web, web, gold, NODES[0]]))] == [True]


def test_a_refused_manifest_is_named_with_its_file():
    with pytest.raises(InputError, match=r"dump\.json, item 2: Deployment web: .*spec\.replicas"):
        load([NODES[0], deployment("web", -1)])


def test_a_manifest_does_not_silently_replace_an_object_of_a_dump(production):
    with pytest.raises(InputError, match="`kubectl apply` the manifest in a step"):
        load([*production, deployment("web", namespace="shop")])


def test_a_nodes_heartbeat_phase_follows_from_the_seed_and_its_name_alone():
    def ages(nodes, seed):
        return {e.node: e.heartbeat_age for e in events(load(nodes, seed=seed), NodeJoined)}

    first = ages(NODES, 1)
    assert len(set(first.values())) == 3
    assert all(0 <= age < 10 * SECOND for age in first.values())
    assert ages(NODES[2:], 1) == {"n3": first["n3"]} != ages(NODES[2:], 2)


@pytest.mark.parametrize(
    ("name", "nodes", "allocatable", "phases", "asked"),
    [
        ("kurl-v1.23", 3, 12000, {"Running": 57, "Succeeded": 1}, 6720),
        ("k3s-v1.31", 1, 4000, {"Running": 5, "Succeeded": 2}, 200),
        ("minikube-v1.26.yaml", 1, 2000, {"Running": 11, "Succeeded": 2}, 950),
        ("eks-nodes.json", 2, 15820, {}, 0),
        ("mixed-nodes.json", 7, 24000, {}, 0),
        ("unhealthy-pods", 1, None, {"Pending": 3, "Running": 1, "Failed": 1}, None),
    ],
)
def test_a_real_dump_stays_as_it_was_for_a_day(
    shared_data, name, nodes, allocatable, phases, asked
):
    run = play([str(shared_data / "k8s-dumps" / name)], until="1d")
    cluster = run.log.state_at(DAY)
    assert len(cluster.nodes) == nodes
    assert Counter(each.phase for each in cluster.pods.values()) == phases
    assert len(events(run, PodCreated)) == len(cluster.pods)
    assert events(run, PodTerminating) == []
    if allocatable:
        live = [each for each in cluster.pods.values() if each.phase == "Running"]
        requests = [c.resources.requests for each in live for c in each.spec.containers]
        assert sum(millis(each.get("cpu", 0)) for each in requests) == asked
        assert (
            sum(millis(n.status.allocatable["cpu"]) for n in cluster.nodes.values()) == allocatable
        )


def test_a_worker_of_a_real_dump_is_drained_and_fails(shared_data):
    worker = "troubleshoot-demo-002"
    run = play(
        [str(shared_data / "k8s-dumps" / "kurl-v1.23")],
        ("1m", f"drain {worker} --ignore-daemonsets --delete-emptydir-data"),
        {"at": "8m", "fail": {"nodes": [worker], "for": "10m"}},
        ("20m", f"uncordon {worker}"),
        until="30m",
    )
    evicted = Counter(
        event.subject.split("/")[1] for event in events(run, PodTerminating) if event.node == worker
    )
    assert evicted == {"longhorn-system": 2, "velero": 1}
    # Seven DaemonSets' pods and a static pod stay, and stop serving with their node.
    assert [each.serving for each in state(run, "17m").pods_on(worker).values()] == [False] * 8
    assert [each.serving for each in state(run).pods_on(worker).values()] == [True] * 10
