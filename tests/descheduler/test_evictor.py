"""Protections and limits, shown on a node that is tainted under its pods."""

import pytest

from k8sim_events.errors import InputError
from k8sim_events.facts.pods import PodEvicted
from k8sim_events.facts.policy import EvictionRefused
from tests.descheduler.builders import OPEN, TAINTS, by_round, descheduled, evicted, late, policy
from tests.support import budget, deployment, events, node, obj, pod, seconds, workload

PREFIX = "descheduler.alpha.kubernetes.io/"
SCRATCH = [{"name": "scratch", "emptyDir": {}}]


def tainted(*manifests, args=None, evictor=None, nodes=("n1",), steps=(), **top):
    cluster = [*map(node, nodes), late("free"), *manifests]
    taint = ("0s", f"taint nodes {' '.join(nodes)} old:NoSchedule")
    return descheduled(cluster, policy(TAINTS, args, evictor, **top), OPEN, taint, *steps)


def web(replicas=1, annotation=None, **options):
    made = deployment("web", replicas, **options)
    if annotation:
        made["spec"]["template"]["metadata"]["annotations"][PREFIX + annotation] = "true"
    return made


def with_claim():
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    return [
        obj("StorageClass", "disk", "storage.k8s.io/v1", provisioner="disk.example"),
        obj("PersistentVolumeClaim", "data", spec=spec | {"storageClassName": "disk"}),
        web(volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]),
    ]


def protecting(storage_class):
    config = {"PodsWithPVC": {"protectedStorageClasses": [{"name": storage_class}]}}
    return {"podProtections": {"extraEnabled": ["PodsWithPVC"], "config": config}}


CRITICAL = web(priorityClassName="system-cluster-critical")
HIGH = [
    obj("PriorityClass", "high", "scheduling.k8s.io/v1", value=9),
    web(priorityClassName="high"),
]
DAEMONS = workload("DaemonSet", "web")


@pytest.mark.parametrize(
    ("manifests", "spares", "evicts"),
    [
        ([CRITICAL], {}, {"evictSystemCriticalPods": True, "priorityThreshold": {"value": 0}}),
        ([DAEMONS], {}, {"evictDaemonSetPods": True}),
        ([DAEMONS], {}, {"podProtections": {"defaultDisabled": ["DaemonSetPods"]}}),
        ([web(volumes=SCRATCH)], {}, {"evictLocalStoragePods": True}),
        (with_claim(), {"ignorePvcPods": True}, {}),
        (with_claim(), protecting("disk"), protecting("other")),
        ([web()], {"ignorePodsWithoutPDB": True}, {}),
        (HIGH, {"priorityThreshold": {"name": "high"}}, {"priorityThreshold": {"value": 10}}),
        ([web()], {"minReplicas": 2}, {"minReplicas": 1}),
        ([web(annotation="prefer-no-eviction")], {"noEvictionPolicy": "Mandatory"}, {}),
        ([web(nodeSelector={"kubernetes.io/hostname": "n1"})], {"nodeFit": True}, {}),
        ([web()], {"nodeFit": True, "nodeSelector": "late=no"}, {"nodeFit": True}),
        (
            [web()],
            {"labelSelector": {"matchLabels": {"app": "db"}}},
            {"labelSelector": {"matchLabels": {"app": "web"}}},
        ),
        (
            [web()],
            {"namespaceLabelSelector": {"matchLabels": {"team": "a"}}},
            {"namespaceLabelSelector": {"matchLabels": {"kubernetes.io/metadata.name": "default"}}},
        ),
    ],
)
def test_an_option_of_the_default_evictor_decides(manifests, spares, evicts):
    assert evicted(tainted(*manifests, evictor=spares)) == []
    assert evicted(tainted(*manifests, evictor=evicts)) == ["web"]


def test_a_bare_pod_is_spared_unless_it_has_the_evict_annotation():
    willing = pod("willing")
    willing["metadata"]["annotations"][PREFIX + "evict"] = ""
    assert evicted(tainted(pod("bare"), willing)) == ["willing"]


def test_a_young_pod_is_evicted_in_the_first_round_after_it_comes_of_age():
    [time] = seconds(tainted(web(), evictor={"minPodAge": "5m"}), PodEvicted)
    assert 300 <= time < 360


def test_a_budget_holds_even_against_the_annotation_until_it_is_deleted():
    guarded = web(annotation="evict"), budget("web", minAvailable=1)
    run = tainted(*guarded)
    assert (evicted(run), len(events(run, EvictionRefused))) == ([], 1)
    assert run.summary().descheduled[0].refused == 1
    assert 300 < seconds(tainted(*guarded, steps=[("5m", "delete pdb web")]), PodEvicted)[0] < 360


@pytest.mark.parametrize(
    ("limit", "rounds"),
    [
        ({}, [8]),
        ({"maxNoOfPodsToEvictTotal": 3}, [3, 3, 2]),
        ({"maxNoOfPodsToEvictPerNode": 1}, [2, 2, 2, 2]),
        ({"maxNoOfPodsToEvictPerNamespace": 2}, [4, 2, 2]),
        ({"maxNoOfPodsToEvictTotal": 0}, []),
        ({"nodeSelector": "kubernetes.io/hostname!=n2"}, [4]),
    ],
)
def test_limits_hold_for_each_round(limit, rounds):
    other = obj("Namespace", "other"), deployment("db", 2, namespace="other")
    assert by_round(tainted(web(6), *other, nodes=("n1", "n2"), **limit)) == rounds


@pytest.mark.parametrize(
    "args",
    [
        {"namespaces": {"include": ["other"]}},
        {"namespaces": {"exclude": ["default"]}},
        {"labelSelector": {"matchLabels": {"app": "db"}}},
    ],
)
def test_a_strategy_keeps_to_its_namespaces_and_labels(args):
    other = obj("Namespace", "other"), deployment("db", namespace="other")
    assert evicted(tainted(web(), *other, args=args)) == ["db"]


def test_the_policy_can_shorten_the_grace():
    assert events(tainted(web(), gracePeriodSeconds=3), PodEvicted)[0].grace_seconds == 3


def test_a_cluster_of_one_node_is_left_alone():
    run = descheduled([node("n1"), web()], policy(TAINTS), ("0s", "taint node n1 old:NoSchedule"))
    assert evicted(run) == []


def test_a_threshold_that_names_no_priority_class_is_an_error():
    with pytest.raises(InputError, match="PriorityClass 'gold', which the cluster lacks"):
        tainted(web(), evictor={"priorityThreshold": {"name": "gold"}})
