"""Sharing GPUs device by device."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from k8sim import InputError
from k8sim.packing import POLICIES
from k8sim_events.facts.pods import PodPreempted
from k8sim_events.objects.gpus import DEVICES, GPU, GPU_MILLI
from tests.packing.builders import gpu_node, gpu_pod
from tests.scheduler.rig import Rig, enabling, priority_class
from tests.support import node

SHARING = enabling("GpuShare")


def devices(rig, *names):
    return [rig.pod(name).annotations.get(DEVICES) for name in names]


def test_two_devices_with_400_free_cannot_host_a_pod_of_500():
    rig = Rig(gpu_node("n", 2), gpu_pod("a", 600), gpu_pod("b", 600), config=SHARING)
    rig.add(gpu_pod("c", 500))
    assert "1 node(s) had no GPU with enough left" in rig.pod("c").unschedulable
    rig.delete("b")
    assert devices(rig, "a", "c") == ["0", "1"]


def test_a_part_goes_on_the_fullest_device_that_fits_and_a_whole_on_an_untouched_one():
    shares = {"a": 500, "b": 700, "c": 300, "d": 2000, "e": 1000}
    rig = Rig(gpu_node("n", 4), *map(gpu_pod, shares, shares.values()), config=SHARING)
    assert devices(rig, *shares) == ["0", "1", "1", "2,3", None]


def test_plain_gpus_count_as_whole_devices_on_a_node_of_any_size():
    both = node("n", room={GPU: "20", GPU_MILLI: "20000"})
    pods = gpu_pod("a", 19, resource=GPU), gpu_pod("b", 10), gpu_pod("c", 1, resource=GPU)
    rig = Rig(both, *pods, config=SHARING)
    assert devices(rig, "b", "c") == ["19", None]


def test_pods_that_are_there_already_keep_the_devices_that_they_state():
    there = gpu_pod("a", 400, on="n", devices=0), gpu_pod("b", 400, on="n", devices=1)
    rig = Rig(gpu_node("n", 2), *there, gpu_pod("whole", 1000), config=SHARING)
    assert rig.binds() == {}


def test_one_and_a_half_devices_are_refused():
    rig = Rig(gpu_node("n", 2), gpu_pod("p", 1500), config=SHARING)
    assert "1.5 GPUs is neither a part of one device nor whole" in rig.pod("p").unschedulable


def test_a_node_with_absurdly_many_devices_is_refused():
    with pytest.raises(InputError, match="node n has 1000000 GPUs, and the limit is 256"):
        Rig(gpu_node("n", 10**6), gpu_pod("p", 1), config=SHARING)


def test_preemption_clears_one_device_and_leaves_the_others_pods_where_they_were():
    low = [gpu_pod("a", 600), gpu_pod("b", 500), gpu_pod("c", 400)]
    rig = Rig(priority_class("high", 1), gpu_node("n", 2), *low, config=SHARING)
    rig.add(gpu_pod("urgent", 1000, priorityClassName="high"))
    rig.wait("1m")
    assert [event.subject for event in rig.events(PodPreempted)] == ["Pod/default/b"]
    assert devices(rig, "a", "c", "urgent") == ["0", "0", "1"]


def use_by_device(rig, shares):
    used = dict.fromkeys(["m0", "m1", "n0", "n1", "n2"], 0)
    for pod in rig.state.pods.values():
        for device in pod.annotations[DEVICES].split(",") if pod.node else ():
            used[pod.node + device] += min(shares[pod.name], 1000)
    return used.values()


@settings(max_examples=25)
@given(policy=st.sampled_from(list(POLICIES.values())), chance=st.randoms(use_true_random=True))
def test_under_churn_no_device_is_overfilled_and_no_pod_that_fits_waits(policy, chance):
    typical = {"typicalPods": [{"gpuMilli": 500}, {"gpuMilli": 1000}]}
    args = [{"name": "FGD", "args": typical}]
    config = enabling("GpuShare", policy.__name__, pluginConfig=args)
    rig = Rig(priority_class("high", 1), gpu_node("m", 2), gpu_node("n", 3), config=config)
    shares = {}
    for step in range(25):
        if rig.state.pods and chance.random() < 0.3:
            rig.delete(chance.choice(list(rig.state.pods.values())).name)
        share = shares[f"p{step}"] = chance.choice([200, 300, 500, 700, 1000, 2000])
        rig.add(gpu_pod(f"p{step}", share, priorityClassName=chance.choice(["", "", "high"])))
        rig.wait(chance.choice(["0s", "40s"]))
        assert max(use_by_device(rig, shares)) <= 1000
    rig.wait("1h")
    waiting = [shares[pod.name] for pod in rig.state.pods.values() if not pod.node]
    assert min(waiting, default=2000) > 1000 - min(use_by_device(rig, shares))
