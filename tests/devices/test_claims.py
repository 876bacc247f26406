"""Claims over time: made, allocated, shared and freed."""

import json

import k8sim
from k8sim_events.durations import MINUTE
from k8sim_events.facts.devices import DevicesAllocated, DevicesFreed
from k8sim_events.facts.pods import PodBound, PodPreempted
from k8sim_events.objects.devices import ResourceClaim, ResourceSlice
from k8sim_events.views import as_json
from tests.conftest import ROOT
from tests.devices.builders import GPU, OWN, TEMPLATE, claim, gpus, places, using, wanting
from tests.support import deployment, events, node, notices, obj, play, pod, pods, seconds, state

ONE_GPU = [node("n1"), node("n2"), GPU, TEMPLATE, gpus("n1")]


def test_replicas_beyond_the_devices_wait_and_say_why():
    run = play([*ONE_GPU, deployment("train", 2, **OWN)])
    assert places(run) == ["", "n1"]
    assert [each.unschedulable for each in pods(run) if not each.node] == [
        "0/2 nodes are available: 2 cannot allocate all claims. still not schedulable, preemption:"
        " 0/2 nodes are available: 2 Preemption is not helpful for scheduling."
    ]
    assert notices(run) == ""


def test_a_finished_pod_hands_its_device_on_and_loses_its_claim():
    first = pod("first", sim={"run-for": "1m"}, restartPolicy="Never", **OWN)
    run = play([*ONE_GPU, first], ("10s", [pod("second", **OWN)]))
    [freed], [bound] = events(run, DevicesFreed), events(run, PodBound, "second")
    assert (bound.time, bound.unblocked_by) == (freed.time, freed.seq)
    assert [each.controller.name for each in state(run).all(ResourceClaim)] == ["second"]


def test_a_pod_short_of_both_cpu_and_a_device_gets_them_when_the_holder_goes():
    cluster = [node("n1"), GPU, TEMPLATE, gpus("n1"), pod("first", cpu="3", **OWN)]
    run = play(cluster, ("10s", [pod("second", cpu="3", **OWN)]), ("1m", "delete pod first"))
    assert seconds(run, PodBound, "second") == [61]


def test_a_new_slice_wakes_as_many_pods_as_it_has_devices():
    run = play([*ONE_GPU, deployment("train", 5, **OWN)], ("1m", [gpus("n2", 2)]))
    assert places(run, "61s") == ["", "", "n1", "n2", "n2"]


def test_binds_held_up_by_the_rate_limit_never_share_a_device():
    cluster = [*(node(f"n{i}") for i in range(3)), GPU, *(gpus(f"n{i}", 50) for i in range(3))]
    cluster += [claim(f"c{i}") for i in range(160)]
    run = play(cluster, ("1s", [pod(f"p{i}", cpu="1m", **using(f"c{i}")) for i in range(160)]))
    given = [event.allocation.devices.results[0].id for event in events(run, DevicesAllocated)]
    assert len(given) == len(set(given)) == 150
    assert max(seconds(run, PodBound)) > 1


def test_a_shared_claim_gathers_its_pods_and_is_freed_by_the_last():
    cluster = [*ONE_GPU, gpus("n2"), claim("shared"), deployment("serve", 3, **using("shared"))]
    steps = [("1m", "scale deploy/serve --replicas=1"), ("2m", "scale deploy/serve --replicas=0")]
    run = play(cluster, *steps)
    assert places(run, "30s") in (["n1"] * 3, ["n2"] * 3)
    assert seconds(run, DevicesFreed) == [121]
    assert [each.status.allocation for each in state(run).all(ResourceClaim)] == [None]


def test_a_claim_in_use_outlasts_its_deletion():
    cluster = [*ONE_GPU, claim("mine"), pod("user", **using("mine"))]
    run = play(cluster, ("1m", "delete resourceclaim mine"), ("2m", "delete pod user"))
    assert [len(state(run, at).all(ResourceClaim)) for at in ("90s", "3m")] == [1, 0]


def test_a_pod_is_held_until_its_claim_exists():
    run = play([*ONE_GPU, pod("user", **using("late"))], ("1m", [claim("late")]))
    assert pods(run, "30s")[0].unschedulable == ""
    assert seconds(run, PodBound) == [60]
    assert "There is no ResourceClaim/default/late" in notices(run)


def test_a_pod_of_higher_priority_does_not_preempt_for_a_device():
    urgent = pod("urgent", priorityClassName="system-cluster-critical", **OWN)
    run = play([*ONE_GPU, pod("batch", **OWN)], ("1m", [urgent]))
    assert places(run) == ["", "n1"]
    assert not events(run, PodPreempted)


def dump(run):
    now = state(run)
    return [as_json(now, each) for each in (*now.objects.values(), *now.pods.values())]


def test_a_dump_keeps_its_allocations_and_frees_them():
    given = dump(play([*ONE_GPU, pod("first", **OWN)], ("1s", [pod("second", **OWN)])))
    run = play(given, ("1m", "delete pod first"))
    assert len(state(run, "30s").all(ResourceClaim)) == 2
    assert seconds(run, PodBound, "second") == [61]
    assert notices(run) == ""


def test_an_unused_allocation_on_the_wrong_node_is_given_up():
    given = dump(play([*ONE_GPU, claim("mine"), pod("old", **using("mine"))]))
    given = [each for each in given if each["kind"] != "Pod"]
    next(each for each in given if each["kind"] == "ResourceClaim")["status"].pop("reservedFor")
    new = pod("new", nodeSelector={"kubernetes.io/hostname": "n2"}, **using("mine"))
    run = play([*given, gpus("n2")], ("1m", [new]))
    assert seconds(run, DevicesFreed) == [60]
    assert places(run) == ["n2"]


def test_each_node_of_a_pool_publishes_the_marked_slice_until_it_goes():
    pattern = gpus("", 2, "gpus", {"sim/for-each-node": "true"})
    pool = {"pool": "gpu", "count": 2, "size": {"cpu": 8, "memory": "32Gi"}}
    cluster = [pool, pattern, GPU, TEMPLATE, deployment("train", 5, **OWN)]
    run = play(cluster, ("1m", "delete node gpu-1"), ("5m", [node("extra")]))
    assert places(run, "30s") == ["", "gpu-1", "gpu-1", "gpu-2", "gpu-2"]
    assert places(run) == ["", "extra", "extra", "gpu-2", "gpu-2"]
    assert {each.name for each in state(run).all(ResourceSlice)} == {
        "gpus",
        "gpu-2-gpus",
        "extra-gpus",
    }


def test_a_quota_on_a_class_limits_the_claims():
    hard = {"gpu.deviceclass.resource.k8s.io/devices": "2"}
    quota = obj("ResourceQuota", "gpus", spec={"hard": hard})
    run = play([*ONE_GPU, gpus("n2", 4), quota, deployment("train", 3, **OWN)])
    assert len(state(run).all(ResourceClaim)) == 2
    assert "exceeded quota: gpus" in notices(run)


def test_a_drivers_parameters_never_reach_the_log():
    config = [{"opaque": {"driver": "gpu.example.com", "parameters": {"labels": {"a": "hunter2"}}}}]
    secret = wanting() | {"config": config}
    template = TEMPLATE | {"spec": {"spec": {"devices": secret}}}
    run = play([node("n1"), GPU | {"spec": {"config": config}}, template, claim("mine", secret)])
    assert "hunter2" not in repr(list(run.log.events())) + json.dumps(dump(run))
    assert json.dumps(dump(run)).count('"driver": "gpu.example.com"') == 3


def test_get_shows_claims_and_slices_as_kubectl_does(cli, tmp_path):
    store = tmp_path / "run.db"
    play([*ONE_GPU, claim("idle"), claim("mine"), pod("user", **using("mine"))], store=store)
    _, out, _ = cli("get", "resourceclaims", "--store", str(store))
    assert out.split() == [
        "NAME",
        "STATE",
        "AGE",
        "idle",
        "pending",
        "10m",
        "mine",
        "allocated,reserved",
        "10m",
    ]
    _, out, _ = cli("get", "resourceslices", "--store", str(store))
    assert out.split() == [
        "NAME",
        "NODE",
        "DRIVER",
        "POOL",
        "AGE",
        "n1",
        "n1",
        "gpu.example.com",
        "n1",
        "10m",
    ]


def test_the_example_falls_back_to_small_gpus_and_then_waits_for_training():
    run = k8sim.run(ROOT / "traces" / "gpu-claims" / "scenario.yaml")
    given = events(run, DevicesAllocated, "inference")
    assert [(e.time // MINUTE, e.allocation.devices.results[0].request) for e in given] == [
        *[(0, "gpu/large")] * 4,
        (12, "gpu/pair"),
        (40, "gpu/pair"),
    ]


def test_a_device_that_two_slices_of_a_pool_list_is_named():
    shared = {"pool": {"name": "n1", "generation": 1, "resourceSliceCount": 2}}
    twice = [gpus("n1", name=name, **shared) for name in ("first", "second")]
    assert "lists the device gpu-0 twice" in notices(play([node("n1"), *twice]))
