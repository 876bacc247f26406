"""The packing study's protocol."""

import random

import pytest

import k8sim
from k8sim.packing import GpuShare, packing_study
from k8sim.packing.fgd import typical_pods
from k8sim.packing.protocol import arrivals, read_lists
from k8sim.plugins import Plugin, find
from k8sim_events.facts.nodes import NodeJoined
from k8sim_events.facts.pods import PodBound
from tests.support import events


@pytest.fixture
def lists(tmp_path):
    """Writes five nodes of two T4s, and pods given as `num_gpu,gpu_milli,gpu_spec`."""

    def write(*pods):
        nodes_path, pods_path = tmp_path / "nodes.csv", tmp_path / "pods.csv"
        machines = "".join(f"n{number},64000,262144,2,T4\n" for number in range(5))
        nodes_path.write_text("sn,cpu_milli,memory_mib,gpu,model\n" + machines)
        tasks = "".join(f"p{number},1000,1024,{each}\n" for number, each in enumerate(pods))
        pods_path.write_text("name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec\n" + tasks)
        return nodes_path, pods_path

    return write


def test_pods_of_600_fill_each_device_to_60_percent_and_the_rest_count_as_demand(lists):
    result = packing_study(*lists("1,600,"), "bestfit")
    assert (result.gpus, result.pods, result.pods_placed) == (10, 21, 10)
    assert result.gpu_allocation_percent == 60
    assert (result.curve[11], result.curve[12], result.gpu_allocation_percent_at[80]) == (6, 12, 60)


def test_a_list_that_asks_for_too_much_is_cut_down(lists):
    assert len(arrivals(read_lists(*lists(*["1,1000,"] * 40)), random.Random(0))) == 13


def test_a_pod_needs_one_of_its_models(lists):
    assert packing_study(*lists("1,1000,A10|T4"), "fgd").gpu_allocation_percent == 100
    assert packing_study(*lists("1,1000,A10"), "fgd").gpu_allocation_percent == 0


def test_ties_go_to_the_earliest_of_the_shuffled_nodes(lists, tmp_path):
    class Indifferent(Plugin):
        def score(self, pod, rows):
            return 7

    packing_study(*lists("2,1000,"), Indifferent, seed=3, store=tmp_path / "run.db")
    run = k8sim.open(tmp_path / "run.db")
    order = [event.manifest.name for event in events(run, NodeJoined)]
    assert [event.node for event in events(run, PodBound)] == order != sorted(order)
    assert find("Indifferent") is None


def test_a_policy_of_ones_own_can_choose_the_device(lists):
    class Wasteful(GpuShare):
        def score(self, pod, rows):
            return 50 * self.untouched(rows)

        def device_for(self, pod, row, fitting):
            return max(fitting, key=self.free_by_device([row])[0].__getitem__)

    paths = lists(*["1,100,"] * 10, *["1,1000,"] * 2)
    assert packing_study(*paths, Wasteful).pods_placed != packing_study(*paths, "fgd").pods_placed


def test_unusable_rows_are_counted(lists):
    result = packing_study(*lists("1,500,", "2,500,"), "dotprod")
    assert "Rows left out: 1, " in str(result)


@pytest.mark.parametrize(
    ("pods", "policy", "complaint"),
    [("1,500,", "bestft", "did you mean 'bestfit'"), ("0,0,", "fgd", "pods.csv: .*too little GPU")],
)
def test_what_cannot_be_studied_is_refused(lists, pods, policy, complaint):
    with pytest.raises(k8sim.InputError, match=complaint):
        packing_study(*lists(pods), policy)


def test_fgd_reaches_the_published_allocation(shared_data):
    folder = shared_data / "alibaba-gpu-v2023"
    paths = folder / "openb_node_list_gpu_node.csv", folder / "openb_pod_list_default.csv.gz"
    assert len(typical_pods(task.shape for task in read_lists(*paths).tasks)) == 35
    result = packing_study(*paths, "fgd")
    assert result.gpus == 6212
    published = {80: 80.02, 90: 89.98, 100: 95.23, 130: 95.39}
    assert result.gpu_allocation_percent_at == pytest.approx(published, abs=0.5)
