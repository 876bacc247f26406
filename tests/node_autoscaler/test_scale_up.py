import pytest

from k8sim_events.facts.node_autoscaler import ScaleUpBlocked, ScaleUpRequested
from k8sim_events.facts.nodes import NodeJoined
from k8sim_events.objects.node import HOSTNAME, ZONE
from tests.node_autoscaler.builders import (
    annotated,
    growth,
    holdups,
    node_names,
    pool,
    scale,
    scaled,
    serving,
)
from tests.support import deployment, events, node, obj, seconds, state, workload

OWN = {"labelSelector": {"matchLabels": {"app": "web"}}}


def web(replicas=0, cpu="1", **options):
    return deployment("web", replicas, cpu=cpu, **options)


def test_pending_pods_get_just_enough_nodes_one_scan_and_one_boot_later():
    run = scaled([pool(), web(4)], scale("1m", 13))
    assert growth(run) == [("general", 3)]
    [asked] = seconds(run, ScaleUpRequested)
    assert 62 <= asked <= 72
    assert seconds(run, NodeJoined)[1:] == pytest.approx([asked + 60] * 3)
    assert (serving(run, "2m"), serving(run, "3m")) == (4, 13)


def test_a_new_node_traces_back_to_the_step_that_needed_it():
    told = str(scaled([pool(), web(4)], scale("1m", 5), until="5m").why("node/general-2"))
    assert "was scaled from 1 to 2 (max 10) for 1 Pending pod" in told
    assert "scale deployment/web --replicas=5" in told


def test_pods_that_wait_for_an_upcoming_node_are_not_counted_twice():
    run = scaled([pool(boot="5m"), web(4)], scale("1m", 6), scale("2m", 8), scale("3m", 9))
    assert growth(run) == [("general", 1), ("general", 1)]
    assert seconds(run, ScaleUpRequested)[1] > 180


def test_nor_are_they_while_many_new_nodes_wait_to_lose_their_not_ready_taint():
    run = scaled([pool(count=0, most=900), web(cpu="4")], scale("1m", 300), until="4m")
    assert sum(nodes for _, nodes in growth(run)) == serving(run) == 300


def test_a_template_node_carries_the_daemon_sets_that_belong_on_it():
    here = workload("DaemonSet", "logs", cpu="1500m")
    elsewhere = workload("DaemonSet", "gpu", cpu="2", nodeSelector={"gpu": "yes"})
    run = scaled([pool(count=0), here, elsewhere, web()], scale("1m", 6), until="2m")
    assert growth(run) == [("general", 3)]


def test_the_largest_pods_are_packed_first():
    small, large = deployment("small", 3, cpu="1"), deployment("large", 3, cpu="3")
    run = scaled([pool(count=0)], ("1m", [small, large]), until="90s")
    assert growth(run) == [("general", 3)]


def test_anti_affinity_asks_for_a_node_each():
    rule = {"requiredDuringSchedulingIgnoredDuringExecution": [OWN | {"topologyKey": HOSTNAME}]}
    run = scaled([pool(), web(1, "100m", affinity={"podAntiAffinity": rule})], scale("1m", 4))
    assert (growth(run), serving(run)) == ([("general", 3)], 4)


def test_a_hard_zone_spread_grows_each_zones_group():
    rule = OWN | {"maxSkew": 1, "topologyKey": ZONE, "whenUnsatisfiable": "DoNotSchedule"}
    spread = web(3, "4", topologySpreadConstraints=[rule])
    run = scaled([pool(count=3, most=9, zones=list("abc")), spread], scale("1m", 6))
    assert sorted(growth(run)) == [("general-a", 1), ("general-b", 1), ("general-c", 1)]
    assert serving(run) == 6


def test_only_a_group_whose_labels_and_taints_suit_the_pod_grows():
    cluster = [
        pool("plain", 0),
        pool("tainted", 0, labels={"disk": "ssd"}, taints=["db:NoSchedule"]),
        pool("fast", 0, labels={"disk": "ssd"}),
        web(nodeSelector={"disk": "ssd"}),
    ]
    assert growth(scaled(cluster, scale("1m", 1))) == [("fast", 1)]


def test_a_pod_that_no_new_node_would_hold_adds_none_and_the_summary_says_why():
    run = scaled([pool(zones=["a", "b"]), web(cpu="5")], scale("1m", 3), until="2h")
    assert growth(run) == []
    assert len(events(run, ScaleUpBlocked)) == 1
    assert "general-a, general-b: Insufficient cpu" in str(run.summary())
    assert "NotTriggerScaleUp" in str(run.at("2m").events())


@pytest.mark.parametrize(
    ("most", "flags", "reason"),
    [
        (3, {}, "max node group size reached"),
        (9, {"max_nodes_total": 3}, "max total nodes in cluster reached"),
    ],
)
def test_limits_stop_the_growth(most, flags, reason):
    run = scaled([pool(most=most), web(4)], scale("1m", 30), **flags)
    assert len(node_names(run)) == 3
    assert holdups(run, "scale-up") == [f"general: {reason}"]


def test_a_cap_on_one_scale_up_splits_it_over_scans():
    run = scaled([pool(), web(4)], scale("1m", 24), max_nodes_per_scaleup=2)
    assert [nodes for _, nodes in growth(run)] == [2, 2, 1]


@pytest.mark.parametrize(("priority", "expected"), [(-11, []), (-10, [("general", 1)])])
def test_pods_below_the_priority_cutoff_get_no_node(priority, expected):
    low = obj("PriorityClass", "low", "scheduling.k8s.io/v1", value=priority)
    run = scaled([pool(), low, web(4, priorityClassName="low")], scale("1m", 5))
    assert growth(run) == expected


def test_overprovisioning_pods_make_way_at_once_and_get_the_new_node():
    low = obj("PriorityClass", "low", "scheduling.k8s.io/v1", value=-10)
    pause = deployment("pause", 1, cpu="4", priorityClassName="low", shutdown="25s")
    run = scaled([pool(), low, pause, web(cpu="4")], scale("1m", 1))
    assert growth(run) == [("general", 1)]
    assert (serving(run, "1m30s"), serving(run, app="pause")) == (1, 1)


def test_a_pod_must_be_as_old_as_the_flag_or_its_annotation_says():
    by_flag = scaled([pool(), web(4)], scale("1m", 5), new_pod_scale_up_delay="2m")
    by_pod = scaled([pool(), annotated(web(4), pod_scale_up_delay="5m")], scale("1m", 5))
    assert 180 <= seconds(by_flag, ScaleUpRequested)[0] <= 190
    assert 360 <= seconds(by_pod, ScaleUpRequested)[0] <= 370


def test_similar_groups_are_balanced_only_on_request():
    cluster = [pool(count=1, most=30, zones=list("abc")), web(4)]
    assert len(growth(scaled(cluster, scale("1m", 24)))) == 1
    balanced = scaled(cluster, scale("1m", 24), balance_similar_node_groups=True)
    assert sorted(growth(balanced)) == [("general-a", 1), ("general-b", 2), ("general-c", 2)]


@pytest.mark.parametrize(("memory", "grown"), [("16300Mi", 2), ("15Gi", 1)])
def test_groups_are_similar_though_their_names_and_a_little_memory_differ(memory, grown):
    pools = [
        pool(name, memory=size, labels={"pool": "all", "eks.amazonaws.com/nodegroup": name})
        for name, size in (("one", "16Gi"), ("two", memory))
    ]
    run = scaled([*pools, web(4)], scale("1m", 24), balance_similar_node_groups=True)
    assert len(growth(run)) == grown


def test_a_group_below_its_minimum_is_raised_only_on_request():
    assert growth(scaled([pool(min=3)])) == []
    assert len(node_names(scaled([pool(min=3)], enforce_node_group_min_size=True))) == 3


def test_the_starting_cluster_is_sized_before_the_clock_starts():
    run = scaled([pool(count=0), web(9)])
    assert (len(node_names(run, "0s")), serving(run, "0s")) == (3, 9)


def test_a_group_of_given_nodes_grows_copies_of_its_template():
    passing = [{"key": "ToBeDeletedByClusterAutoscaler", "effect": "NoSchedule"}]
    cluster = [
        node("old", 2, zone="a", labels={"role": "work"}),
        node("model", 8, zone="b", labels={"role": "work"}, taints=passing, unschedulable=True),
        node("other", 1, zone="a"),
        web(cpu="7", nodeSelector={ZONE: "a"}),
    ]
    group = {"name": "work", "selector": "role=work", "template": "model", "max": 4, "price": 2}
    run = scaled(cluster, scale("1m", 1), groups=[group], until="5m")
    new = state(run).nodes["work-3"]
    assert (growth(run), serving(run)) == ([("work-a", 1)], 1)
    assert new.labels == {"role": "work", ZONE: "a", HOSTNAME: "work-3"}
    assert (new.spec.taints, new.annotations) == ((), {"sim/price": "2.0"})


SMALL, LARGE = pool("small", 0, 3, cpu=2, memory="8Gi"), pool("large", 0, cpu=16, memory="64Gi")


@pytest.mark.parametrize(
    ("expander", "replicas", "first"),
    [
        ("least-waste", 6, ("small", 3)),
        ("most-pods", 8, ("large", 1)),
        ("least-nodes", 6, ("large", 1)),
        ("most-pods,least-waste", 6, ("small", 3)),
    ],
)
def test_expanders_choose_as_documented(expander, replicas, first):
    run = scaled([SMALL, LARGE, web()], scale("1m", replicas), until="2m", expander=expander)
    assert growth(run)[0] == first


def test_least_waste_tells_a_high_memory_pool_from_a_high_cpu_one():
    pools = [pool("cpu", 0, cpu=8, memory="16Gi"), pool("memory", 0, cpu=2, memory="16Gi")]
    assert growth(scaled([*pools, web(memory="12Gi")], scale("1m", 1))) == [("memory", 1)]


def test_the_price_expander_buys_the_cheaper_of_two_equals_and_shuns_gpus():
    gpu = pool("gpu", 0, price=0.01, room={"nvidia.com/gpu": 1})
    pools = [pool("dear", 0, price=0.19), pool("cheap", 0, price=0.06), gpu]
    assert growth(scaled([*pools, web()], scale("1m", 4), expander="price")) == [("cheap", 1)]


@pytest.mark.parametrize(("others", "chosen"), [(1, "small"), (70, "large")])
def test_the_price_expander_prefers_larger_nodes_in_a_larger_cluster(others, chosen):
    full = pool("full", others, None, taints=["full:NoSchedule"])
    pools = [full, SMALL | {"price": 0.095}, LARGE | {"price": 0.76}]
    run = scaled([*pools, web()], scale("1m", 4), until="2m", expander="price")
    assert growth(run)[0][0] == chosen


def test_the_priority_expander_reads_its_config_map_and_falls_back_at_a_maximum():
    table = "10:\n  - .*t2\\.large.*\n50:\n  - .*m4\\.4xlarge.*\n"
    config_map = obj(
        "ConfigMap", "cluster-autoscaler-priority-expander", data={"priorities": table}
    )
    pools = [pool("t2.large", 0), pool("m4.4xlarge", 0, 2), pool("unlisted", 0)]
    run = scaled([*pools, web()], scale("1m", 12), expander="priority", priorities=config_map)
    assert growth(run) == [("m4.4xlarge", 2), ("t2.large", 1)]
    assert any("No priority matches the node group unlisted" in n for n in run.summary().notices)
