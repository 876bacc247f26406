"""Each policy's scores, on cases worked out on paper."""

from collections import Counter

from k8sim.packing.fgd import PodShape, TypicalPod, typical_pods
from k8sim_events.objects.gpus import DEVICES
from tests.packing.builders import gpu_node, gpu_pod
from tests.scheduler.rig import Rig, enabling, scores, verdict
from tests.support import pod

# Node     free CPU   free on each device
# idle       64       1000 1000 1000 1000
# shared     48        600 1000
# whole      24          0 1000 1000 1000
# mixed      60          0  900 1000 1000
CLUSTER = (
    gpu_node("idle", 4),
    gpu_node("shared", 2),
    gpu_pod("s", 400, cpu="16", on="shared"),
    gpu_node("whole", 4, cpu=32),
    gpu_pod("w", 1000, cpu="8", on="whole"),
    gpu_node("mixed", 4),
    gpu_pod("m1", 1000, cpu="2", on="mixed"),
    gpu_pod("m2", 100, cpu="2", on="mixed"),
)
HALF, TWO = gpu_pod("p", 500, cpu="16"), gpu_pod("p", 2000, cpu="16")


def scored(policy, newcomer, cluster=CLUSTER, **args):
    config = enabling(policy, pluginConfig=[{"name": policy, "args": args}])
    return scores(verdict(*cluster, newcomer, **config), policy)


def test_best_fit():
    # idle: 100 - 50 * (48/128 + 3500/8000) = 59.4; shared: 100 - 50 * (32/128 + 1100/8000) = 80.6
    assert scored("BestFit", HALF) == {"idle": 59, "shared": 80, "whole": 81, "mixed": 67}


def test_best_fit_can_be_told_the_size_of_the_largest_node():
    assert scored("BestFit", HALF, cpuMilli=64_000, gpuMilli=4000)["shared"] == 61


def test_dot_product():
    # idle: 100 - 50 * (64*16/128² + 4*2/8²) = 90.6; whole: 100 - 50 * (24*16/128² + 3*2/8²) = 94.1
    assert scored("DotProd", TWO) == {"idle": 90, "whole": 94, "mixed": 92}


def test_gpu_packing():
    assert scored("GpuPacking", HALF) == {"idle": 29, "shared": 94, "whole": 49, "mixed": 91}
    assert scored("GpuPacking", TWO) == {"idle": 29, "whole": 48, "mixed": 48}
    assert set(scored("GpuPacking", pod("p")).values()) == {0}


def test_gpu_clustering():
    # The company gives 25, 75, 0 and 50, and how full the node is 12.5, 20, 15.6 and 15.9.
    assert scored("GpuClustering", HALF) == {"idle": 37, "shared": 95, "whole": 15, "mixed": 65}
    assert scored("GpuClustering", TWO) == {"idle": 37, "whole": 15, "mixed": 15}


def test_fgd():
    typical = [{"gpuMilli": 500, "count": 2}, {"gpuMilli": 1000, "cpuMilli": 16_000}, {}]
    # Fragments, as 1/2 of those for the half GPU, 1/4 for the whole one, and 1/4 of what is free:
    # idle    0 + 0 + 1000 = 1000    ->  0 + 125 + 875 = 1000
    # shared  0 + 150 + 400 = 550    ->  50 + 25 + 275 = 350, on the device that had 600
    # whole   0 + 0 + 750 = 750      ->  0 + 625 + 625 = 1250, with too little CPU left
    # mixed   0 + 225 + 725 = 950    ->  200 + 100 + 600 = 900, on the device that had 900
    found = scored("FGD", HALF, typicalPods=typical)
    assert found == {"idle": 50, "shared": 54, "whole": 37, "mixed": 51}


def test_fgd_spares_the_model_that_typical_pods_need():
    cluster = gpu_node("wanted", 1, model="A10"), gpu_node("other", 1, model="T4")
    typical = [{"gpuMilli": 1000, "models": ["A10"]}]
    assert scored("FGD", HALF, cluster, typicalPods=typical) == {"wanted": 37, "other": 62}


def test_fgd_passes_over_the_fullest_device_to_leave_no_useless_gap():
    there = gpu_pod("a", 400, on="n", devices=0), gpu_pod("b", 200, on="n", devices=1)
    args = [{"name": "FGD", "args": {"typicalPods": [{"gpuMilli": 500}]}}]
    rig = Rig(
        gpu_node("n", 2), *there, gpu_pod("p", 300), config=enabling("FGD", pluginConfig=args)
    )
    assert rig.pod("p").annotations[DEVICES] == "1"


def test_typical_pods_are_the_commonest_that_cover_95_percent():
    shapes = [PodShape(1)] * 5 + [PodShape(2)] * 89 + [PodShape(3)] * 4 + [PodShape(4)] * 2
    assert typical_pods(shapes) == [TypicalPod(c, count=n) for c, n in ((2, 89), (1, 5), (3, 4))]


def test_random_spreads_evenly_over_nodes_and_devices():
    config = enabling("Random")
    config["profiles"][0]["plugins"]["multiPoint"]["enabled"][0]["weight"] = 100
    pods = [gpu_pod(f"p{number}", 1, cpu="1m") for number in range(160)]
    rig = Rig(gpu_node("m", 2), gpu_node("n", 2), *pods, config=config)
    seats = Counter((each.node, each.annotations[DEVICES]) for each in rig.state.pods.values())
    assert len(seats) == 4
    assert all(25 <= count <= 55 for count in seats.values())
