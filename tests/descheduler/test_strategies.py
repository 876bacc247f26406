"""The cases that the descheduler's README describes."""

from collections import Counter

import pytest

import k8sim
from k8sim_events.facts.containers import ContainerRestarted
from k8sim_events.facts.pods import PodEvicted
from k8sim_events.objects.node import HOSTNAME, ZONE
from tests.conftest import ROOT
from tests.descheduler.builders import (
    OPEN,
    TAINTS,
    by_round,
    descheduled,
    evicted,
    late,
    layout,
    policy,
)
from tests.support import deployment, node, obj, pod, pods, seconds, state

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
SPREAD = "RemovePodsViolatingTopologySpreadConstraint"
AFFINITY = "RemovePodsViolatingNodeAffinity"
ANTI_AFFINITY = "RemovePodsViolatingInterPodAntiAffinity"
SSD = {"matchExpressions": [{"key": "disk", "operator": "In", "values": ["ssd"]}]}


def test_duplicates_are_trimmed_to_each_nodes_fair_share():
    cluster = [node("n1"), late("n2"), late("n3"), deployment("web", 7)]
    run = descheduled(cluster, policy("RemoveDuplicates"), OPEN)
    assert (by_round(run), layout(run)) == ([4], {"n1": 3, "n2": 2, "n3": 2})


def test_duplicates_stay_if_their_kind_is_excluded_or_no_other_node_would_do():
    cluster = [node("n1"), late("n2"), deployment("web", 4)]
    excluding = policy("RemoveDuplicates", {"excludeOwnerKinds": ["ReplicaSet"]})
    assert evicted(descheduled(cluster, excluding, OPEN)) == []
    assert evicted(descheduled(cluster, policy("RemoveDuplicates"))) == []


def low(under=20, over=50, **args):
    stated = {"thresholds": {"cpu": under}, "targetThresholds": {"cpu": over}}
    return policy("LowNodeUtilization", stated | args)


CROWDED = [node("n1"), late("n2"), deployment("web", 8, cpu="500m")]


@pytest.mark.parametrize(
    ("stated", "rounds"),
    [
        (low(), [4]),
        (low(over=75), [2]),
        (low(over=25), [2]),
        (low(over=100), []),
        (low(numberOfNodes=1), []),
        (low(evictionLimits={"node": 1}), [1, 1]),
        (low(evictableNamespaces={"exclude": ["default"]}), []),
        (low(15, 15, useDeviationThresholds=True), [3]),
    ],
    ids=[
        "to target",
        "high target",
        "room runs out",
        "none over",
        "too few",
        "limit",
        "ns",
        "mean",
    ],
)
def test_low_utilization_relieves_a_node_while_an_underused_one_has_room(stated, rounds):
    assert by_round(descheduled(CROWDED, stated, OPEN)) == rounds


def test_a_node_is_underused_only_if_schedulable_and_under_every_threshold():
    assert evicted(descheduled(CROWDED, low(), OPEN, ("0s", "cordon n2"))) == []
    cache = deployment("cache", memory="6Gi", nodeName="n2")
    both = low(thresholds={"cpu": 20, "memory": 20}, targetThresholds={"cpu": 50, "memory": 50})
    assert evicted(descheduled([*CROWDED, cache], both, OPEN)) == []


def test_low_utilization_takes_the_lowest_priority_and_then_the_lowest_class_first():
    high = obj("PriorityClass", "high", "scheduling.k8s.io/v1", value=9)
    important = deployment("important", cpu="3", priorityClassName="high")
    effort = deployment("effort", cpu="0", memory="0")
    cluster = [node("n1"), late("n2", cpu=16), high, important, deployment("burst"), effort]
    run = descheduled(cluster, low(), OPEN, until="1m")
    assert evicted(run) == ["effort", "burst", "important"]


def test_high_utilization_empties_a_node_for_the_autoscaler_to_remove():
    fit = {"name": "NodeResourcesFit", "args": {"scoringStrategy": {"type": "MostAllocated"}}}
    packing = {"profiles": [{"pluginConfig": [fit]}]}
    pool = {"pool": "n", "count": 2, "max": 2, "size": {"cpu": 4, "memory": "16Gi"}}
    big = deployment("big", cpu="3", nodeSelector={HOSTNAME: "n-1"})
    steps = [("0s", "cordon n-1"), ("1s", [deployment("web", cpu="500m")]), ("2s", "uncordon n-1")]
    stated = policy("HighNodeUtilization", {"thresholds": {"cpu": 20}})
    run = descheduled([pool, big], stated, *steps, until="15m", scheduler=packing)
    assert (layout(run, "2s"), layout(run, "2m")) == ({"n-1": 1, "n-2": 1}, {"n-1": 2})
    assert list(state(run).nodes) == ["n-1"]


def test_high_utilization_under_the_default_scheduler_is_reported_as_a_loop():
    big = pod("big", cpu="3", nodeName="n1")
    cluster = [node("n1"), node("n2"), big, deployment("web")]
    run = descheduled(cluster, policy("HighNodeUtilization", {"thresholds": {"cpu": 20}}))
    [found] = run.summary().descheduled
    assert (found.workload, found.loops) == ("Deployment/default/web", True)
    assert found.evicted >= 9
    assert "HighNodeUtilization evicts its replacements too" in str(run.summary())
    assert "1 workload in an eviction loop" in str(run.summary())


@pytest.mark.parametrize(
    ("taint", "args", "moves"),
    [
        ("key=new:NoSchedule", {}, True),
        ("key=value:NoSchedule", {}, False),
        ("other:PreferNoSchedule", {}, False),
        ("other:PreferNoSchedule", {"includePreferNoSchedule": True}, True),
        ("dedicated=x:NoSchedule", {"excludedTaints": ["dedicated"]}, False),
        ("dedicated=x:NoSchedule", {"excludedTaints": ["dedicated=y"]}, True),
        ("dedicated=x:NoSchedule", {"includedTaints": ["dedicated=x"]}, True),
        ("dedicated=x:NoSchedule", {"includedTaints": ["other"]}, False),
    ],
)
def test_a_pod_leaves_a_taint_that_it_does_not_tolerate(taint, args, moves):
    web = deployment("web", tolerations=[{"key": "key", "value": "value"}])
    steps = OPEN, ("3m", f"taint node n1 {taint}")
    run = descheduled([node("n1"), late("n2"), web], policy(TAINTS, args), *steps)
    assert layout(run) == {"n2" if moves else "n1": 1}


def test_a_pod_leaves_a_node_that_lost_its_label_once_another_has_it():
    web = deployment("web", affinity={"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [SSD]}}})
    cluster = [node("n1", labels={"disk": "ssd"}), node("n2"), web]
    steps = ("1m", "label node n1 disk-"), ("5m", "label node n2 disk=ssd")
    run = descheduled(cluster, policy(AFFINITY, {"nodeAffinityType": [REQUIRED]}), *steps)
    assert (layout(run, "5m"), layout(run, "6m")) == ({"n1": 1}, {"n2": 1})


@pytest.mark.parametrize(("kind", "home"), [(PREFERRED, "n2"), (REQUIRED, "n1")])
def test_a_pod_moves_to_a_node_that_it_prefers_if_asked(kind, home):
    wish = {"nodeAffinity": {PREFERRED: [{"weight": 50, "preference": SSD}]}}
    cluster = [node("n1"), late("n2", labels={"disk": "ssd"}), deployment("web", affinity=wish)]
    run = descheduled(cluster, policy(AFFINITY, {"nodeAffinityType": [kind]}), OPEN)
    assert (layout(run), len(evicted(run))) == ({home: 1}, home == "n2")


def shunning(labels, key):
    term = {"labelSelector": {"matchLabels": labels}, "topologyKey": key}
    return {"podAntiAffinity": {REQUIRED: [term]}}


def test_a_pod_leaves_when_a_neighbour_comes_to_match_its_anti_affinity():
    web = deployment("web", affinity=shunning({"noisy": "yes"}, HOSTNAME))
    cluster = [node("n1"), late("n2"), web, deployment("db")]
    run = descheduled(
        cluster, policy(ANTI_AFFINITY), OPEN, ("3m", "label pods -l app=db noisy=yes")
    )
    assert (evicted(run), layout(run)) == (["web"], {"n1": 1, "n2": 1})


def test_of_two_pods_that_shun_each_other_only_one_goes():
    web = deployment("web", 2, affinity=shunning({"app": "web"}, ZONE))
    cluster = [node("n1", zone="a"), node("n2", zone="b"), late("n3", zone="c"), web]
    merge = ("3m", f"label node n2 {ZONE}=a --overwrite")
    run = descheduled(cluster, policy(ANTI_AFFINITY), OPEN, merge)
    assert (evicted(run), layout(run)["n3"]) == (["web"], 1)


def spread(replicas, when="DoNotSchedule", skew=1, **options):
    rule = {"maxSkew": skew, "topologyKey": ZONE, "whenUnsatisfiable": when}
    rule["labelSelector"] = {"matchLabels": {"app": "web"}}
    return deployment("web", replicas, topologySpreadConstraints=[rule], **options)


def zones_join(web, args=None, **size):
    arrivals = ("0s", [node("b", zone="b", **size), node("c", zone="c", **size)])
    return descheduled([node("a", zone="a"), web], policy(SPREAD, args), arrivals)


@pytest.mark.parametrize(
    ("replicas", "skew", "moved"), [(9, 1, 6), (3, 1, 2), (2, 2, 0), (6, 4, 2)]
)
def test_just_enough_pods_are_evicted_to_bring_the_skew_within_bounds(replicas, skew, moved):
    run = zones_join(spread(replicas, skew=skew))
    sizes = [layout(run).get(zone, 0) for zone in "abc"]
    assert max(sizes) - min(sizes) <= skew
    assert len(evicted(run)) == moved


def test_a_soft_spread_is_restored_only_on_request():
    soft = spread(6, "ScheduleAnyway")
    assert layout(zones_join(soft)) == {"a": 6}
    assert layout(zones_join(soft, {"constraints": ["ScheduleAnyway"]})) == dict.fromkeys("abc", 2)


def test_a_pod_that_would_not_fit_in_an_emptier_zone_stays_unless_the_check_is_off():
    assert evicted(zones_join(spread(3, cpu="1"), cpu="500m")) == []
    rash = zones_join(spread(3, cpu="1"), {"topologyBalanceNodeFit": False}, cpu="500m")
    assert layout(rash) == {"a": 1, "": 2}


def test_zones_that_a_pods_node_selector_rules_out_do_not_count():
    pinned = spread(3, nodeSelector={ZONE: "a"})
    assert evicted(zones_join(pinned, {"topologyBalanceNodeFit": False})) == []


def test_the_example_restores_the_spread_after_an_outage_within_its_budget():
    run = k8sim.run(ROOT / "traces" / "descheduler" / "scenario.yaml")

    def zones(at):
        return Counter(state(run).nodes[pod.node].labels[ZONE] for pod in pods(run, at))

    assert (zones("20m1s")["a"], zones("1h")) == (0, dict.fromkeys("abc", 3))
    assert by_round(run) == [1, 1, 1]
    assert "fail topology.kubernetes.io/zone=a" in run.evictions()["root_cause"][-1]
    assert not run.summary().descheduled[0].loops


def test_pods_are_evicted_as_they_grow_old_which_is_no_loop():
    stated = policy("PodLifeTime", {"maxPodLifeTimeSeconds": 600})
    run = descheduled([node("n1"), node("n2"), deployment("web")], stated, until="1h")
    first, *later = seconds(run, PodEvicted)
    assert 601 <= first < 661
    assert later == pytest.approx([first + 660 * turn for turn in range(1, 5)])
    assert not run.summary().descheduled[0].loops


def test_pod_lifetime_can_pick_out_pods_that_are_stuck_which_is_a_loop_if_they_always_are():
    stated = policy("PodLifeTime", {"maxPodLifeTimeSeconds": 60, "states": ["ImagePullBackOff"]})
    steps = {"at": "0s", "fail": {"kind": "image-pull", "image": "stuck:*"}}
    stuck = ("1s", [deployment("stuck", startup=None)])
    run = descheduled(
        [node("n1"), node("n2"), deployment("web")], stated, steps, stuck, until="30m"
    )
    assert set(evicted(run)) == {"stuck"}
    assert run.summary().descheduled[0].loops


def test_a_pod_is_evicted_in_the_round_after_its_restarts_reach_the_threshold():
    stated = policy("RemovePodsHavingTooManyRestarts", {"podRestartThreshold": 3})
    flaky = deployment("flaky", sim={"run-for": "2m", "exit-code": "1"})
    run = descheduled([node("n1"), node("n2"), deployment("web"), flaky], stated)
    assert evicted(run) == ["flaky"]
    [eviction], third = seconds(run, PodEvicted), seconds(run, ContainerRestarted)[2]
    assert third <= eviction <= third + 60
