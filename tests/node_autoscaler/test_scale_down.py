import pytest

from k8sim_events.facts.node_autoscaler import ScaleDownFailed, ScaleDownStarted
from k8sim_events.facts.pods import PodEvicted
from k8sim_events.objects.node import HOSTNAME
from tests.node_autoscaler.builders import (
    PREFIX,
    annotated,
    growth,
    holdups,
    node_names,
    pool,
    removals,
    scale,
    scaled,
    serving,
)
from tests.support import budget, deployment, events, obj, pod, seconds, state, workload

SCRATCH = [{"name": "scratch", "emptyDir": {}}]
HOME = pool("home", 1, None)


def beside_a_free_node(*manifests, steps=(), count=1, until="30m", options=(), **flags):
    """The pods start on the pool that scales, and then a node that does not is uncordoned."""
    free = pool("home", 1, None, taints=["closed:NoSchedule"])
    cluster = [pool(count=count, **dict(options)), free, *manifests]
    return scaled(cluster, ("0s", "taint node home-1 closed-"), *steps, until=until, **flags)


def test_an_unneeded_node_is_softly_tainted_and_after_ten_minutes_drained_and_removed():
    run = beside_a_free_node(deployment("web", 2, cpu="500m"))
    [taint] = state(run, "5m").nodes["general-1"].spec.taints
    assert str(taint) == "DeletionCandidateOfClusterAutoscaler:PreferNoSchedule"
    [started] = seconds(run, ScaleDownStarted)
    assert 600 < started < 610
    assert seconds(run, PodEvicted) == pytest.approx([started + 5] * 2)
    assert (node_names(run), serving(run)) == (["home-1"], 2)


@pytest.mark.parametrize(
    ("requests", "stays"),
    [({"cpu": "1999m"}, False), ({"cpu": "2"}, True), ({"memory": "8Gi"}, True)],
)
def test_a_node_at_half_of_its_cpu_or_its_memory_stays(requests, stays):
    run = beside_a_free_node(deployment("web", **requests))
    assert ("general-1" in node_names(run)) == stays


@pytest.mark.parametrize("ignored", [False, True])
def test_daemon_sets_count_towards_utilization_unless_ignored(ignored):
    daemons = workload("DaemonSet", "logs", cpu="2")
    run = beside_a_free_node(daemons, ignore_daemonsets_utilization=ignored)
    assert bool(removals(run)) == ignored


def test_a_gpu_node_is_judged_by_its_gpus_alone():
    gpus = {"room": {"nvidia.com/gpu": 1}}
    assert removals(beside_a_free_node(deployment("web", cpu="3"), options=gpus))


def system_pod():
    return deployment("dns", namespace="kube-system")


def operated_pod():
    made = pod("web")
    owner = {"apiVersion": "x/v1", "kind": "Db", "name": "db", "uid": "u", "controller": True}
    made["metadata"]["ownerReferences"] = [owner]
    return made


@pytest.mark.parametrize(
    ("manifests", "reason"),
    [
        ([deployment("web"), budget("web", minAvailable=1)], "web has no disruption to spare"),
        ([pod("web")], "has no controller"),
        ([operated_pod()], "has a custom controller, Db"),
        ([system_pod()], "is a kube-system pod without a disruption budget"),
        ([deployment("web", volumes=SCRATCH)], "has local storage, scratch"),
        ([annotated(deployment("web"), safe_to_evict="false")], 'safe-to-evict: "false"'),
        ([deployment("web", nodeSelector={"pool": "general"})], "fits on no node that is to stay"),
        (
            [annotated(deployment("web"), safe_to_evict="true"), budget("web", minAvailable=1)],
            "has no disruption to spare",
        ),
    ],
)
def test_what_keeps_a_node_is_named_in_the_summary(manifests, reason):
    run = beside_a_free_node(*manifests)
    [found] = holdups(run, "scale-down")
    assert reason in found
    assert found in str(run.summary())
    assert removals(run) == events(run, PodEvicted) == []


MANY = ",".join(["scratch", *(f"cache-{number}" for number in range(12))])


@pytest.mark.parametrize(
    ("manifests", "flags"),
    [
        ([annotated(pod("web"), safe_to_evict="true")], {}),
        (
            [annotated(deployment("web", volumes=SCRATCH), safe_to_evict_local_volumes=MANY)],
            {},
        ),
        ([deployment("web", volumes=[{"name": "shm", "emptyDir": {"medium": "Memory"}}])], {}),
        ([deployment("web", volumes=SCRATCH)], {"skip_nodes_with_local_storage": False}),
        ([system_pod()], {"skip_nodes_with_system_pods": False}),
    ],
)
def test_annotations_and_flags_lift_the_blockers(manifests, flags):
    assert removals(beside_a_free_node(*manifests, **flags)) == [(10, "general-1")]


def test_a_kube_system_pod_may_move_with_a_budget_or_after_an_hour():
    allowance = budget("dns", maxUnavailable=1)
    allowance["metadata"]["namespace"] = "kube-system"
    assert removals(beside_a_free_node(system_pod(), allowance)) == [(10, "general-1")]
    assert removals(beside_a_free_node(system_pod(), until="2h")) == [(70, "general-1")]


def test_expendable_pods_neither_count_nor_need_a_place():
    low = obj("PriorityClass", "low", "scheduling.k8s.io/v1", value=-11)
    run = scaled([pool(), low, deployment("web", 4, cpu="1", priorityClassName="low")])
    assert (removals(run), growth(run)) == ([(10, "general-1")], [])


def test_a_blocked_node_is_looked_at_again_on_the_five_minute_grid():
    key = f"{PREFIX}scale-down-disabled"
    steps = [
        ("0s", f"annotate node general-1 {key}=true"),
        ("21m", f"annotate node general-1 {key}-"),
    ]
    run = scaled([pool()], *steps, until="1h")
    assert (removals(run), holdups(run, "scale-down")) == ([(35, "general-1")], [])


def test_a_group_stops_at_its_minimum():
    run = scaled([pool(count=5, min=2)])
    assert len(node_names(run)) == 2
    assert holdups(run, "scale-down") == ["general is at its minimum size of 2"]


def test_scale_down_can_be_turned_off():
    assert removals(scaled([pool()], scale_down_enabled=False)) == []


def test_a_spell_of_use_starts_the_ten_minutes_again():
    run = scaled([pool(), deployment("web", 0, cpu="3")], scale("8m", 1), scale("9m", 0))
    assert removals(run) == [(19, "general-1")]


def test_a_scale_up_pauses_scale_down_for_ten_minutes():
    cluster = [pool(), pool("large", 0, cpu=8), deployment("web", 0, cpu="7")]
    assert removals(scaled(cluster, scale("8m", 1))) == [(18, "general-1")]


def test_empty_nodes_go_ten_at_a_time_and_occupied_ones_one_by_one():
    started = seconds(scaled([pool(count=12, most=12)]), ScaleDownStarted)
    assert started == pytest.approx([started[0]] * 10 + [started[0] + 10] * 2)
    run = beside_a_free_node(deployment("web", 3, cpu="1", shutdown="20s"), count=3)
    started = seconds(run, ScaleDownStarted)
    assert started == pytest.approx([started[0] + 30 * turn for turn in range(3)])


def test_two_nodes_never_count_on_the_same_room():
    run = scaled([pool(count=3), deployment("web", 3, cpu="1900m")], until="2h")
    assert (len(node_names(run)), growth(run), serving(run)) == (2, [], 3)


def test_a_hard_spread_over_hosts_does_not_count_the_node_that_is_to_go():
    rule = {"maxSkew": 1, "topologyKey": HOSTNAME, "whenUnsatisfiable": "DoNotSchedule"}
    rule["labelSelector"] = {"matchLabels": {"app": "web"}}
    run = scaled([pool(), HOME, deployment("web", 2, topologySpreadConstraints=[rule])])
    assert (node_names(run), serving(run)) == (["home-1"], 2)


def test_a_drain_that_a_budget_holds_up_for_two_minutes_spares_the_node():
    slow = deployment("web", 2, startup="5m")
    run = beside_a_free_node(slow, budget("web", maxUnavailable=1), until="1h")
    assert seconds(run, ScaleDownFailed) == pytest.approx([seconds(run, ScaleDownStarted)[0] + 125])
    kept = state(run, "14m").nodes["general-1"]
    assert (kept.spec.unschedulable, kept.spec.taints) == (False, ())
    assert (node_names(run), run.summary().workloads[0].fewest_serving) == (["home-1"], 1)


def test_a_pod_gets_at_most_ten_minutes_to_stop():
    slow = deployment("web", shutdown="1h", terminationGracePeriodSeconds=3600)
    run = beside_a_free_node(slow)
    assert [event.grace_seconds for event in events(run, PodEvicted)] == [600]
    assert removals(run) == [(20, "general-1")]


@pytest.mark.parametrize(("replicas", "evicted"), [(0, 0), (1, 1)])
def test_daemons_are_evicted_only_from_an_occupied_node(replicas, evicted):
    run = beside_a_free_node(workload("DaemonSet", "logs"), deployment("web", replicas))
    assert (len(events(run, PodEvicted, "logs")), node_names(run)) == (evicted, ["home-1"])
