import pytest

from k8sim_events.errors import InputError
from k8sim_events.views import Cluster
from tests.support import deployment, node, play, pod


@pytest.fixture(scope="module")
def run():
    pods = [
        pod("p10", cpu="1", nodeName="n1", sim={"usage": "{cpu: 1500m, memory: 4Gi}"}),
        pod("p9", cpu="250m", nodeName="n1"),
        pod("far", cpu="500m", namespace="other", nodeName="n2"),
        pod("big", cpu="64"),
        pod("crash", cpu="10m", nodeName="n3", sim={"run-for": "1s", "exit-code": "1"}),
    ]
    failure = {"at": "5m", "fail": {"nodes": ["n2"], "for": "2m"}}
    return play([node("n1"), node("n2"), node("n3"), deployment("idle", 0), *pods], failure)


@pytest.fixture(scope="module")
def cluster(run):
    return Cluster.at(run.log, "6m")


def names(listing):
    return [each.name for each in listing]


def test_it_introduces_itself(cluster):
    lines = repr(cluster).splitlines()
    assert lines[:2] == ["Cluster at 6m", "  nodes: 2 Ready, 1 NotReady"]
    assert lines[2] == "  pods: 3 Running, 1 Pending, 1 CrashLoopBackOff"
    assert "  deployments: 1" in lines


def test_objects_are_found_by_namespace_label_and_field(cluster):
    assert names(cluster.pods) == ["big", "crash", "p10", "p9", "far"]
    assert names(cluster.get("pods", namespace="other")) == ["far"]
    assert names(cluster.get("po", selector="app in (p9,far)")) == ["p9", "far"]
    assert names(cluster.get("pods", field_selector="spec.nodeName=")) == ["big"]
    assert cluster["pod/far"].spec.node_name == "n2"


def test_sorting_knows_quantities_and_numbers_in_names(cluster):
    by_cpu = cluster.get("pods", sort_by=".spec.containers[0].resources.requests.cpu")
    assert names(by_cpu) == ["crash", "p9", "far", "p10", "big"]
    assert names(cluster.get("pods", "p10", "p9", sort_by=".metadata.name")) == ["p9", "p10"]


def test_top_adds_up_usage_and_knows_nothing_of_a_dead_node(cluster):
    assert cluster.top("nodes", "n1", "n2").splitlines() == [
        "NAME   CPU(cores)   CPU(%)      MEMORY(bytes)   MEMORY(%)",
        "n1     1750m        43%         4160Mi          25%",
        "n2     <unknown>    <unknown>   <unknown>       <unknown>",
    ]
    lines = cluster.top("pods", sort_by="cpu", headers=False).splitlines()
    assert [line.split()[1:3] for line in lines[:2]] == [["p10", "1500m"], ["p9", "250m"]]
    assert "far" not in cluster.top("pods")


def test_repeated_events_are_folded(cluster):
    (backing_off,) = cluster.events("pod/crash", types=["warning"])
    assert backing_off.reason == "BackOff"
    assert backing_off.count == cluster["pod/crash"].status.container_statuses[0].restart_count
    assert f"(x{backing_off.count} over " in cluster.describe("pod/crash")


def test_a_node_that_returns_in_time_cancels_the_eviction(run):
    found = Cluster.at(run.log).events(namespace="other", since="6m")
    assert [(e.reason, e.message) for e in found if e.source != "kubelet"] == [
        ("NodeNotReady", "Node is not ready"),
        ("TaintManagerEviction", "Cancelling deletion of Pod other/far"),
    ]


def test_describe_takes_the_beginning_of_a_name_and_any_kind(cluster):
    assert cluster.describe("pod", "p").count("Name: ") == 2
    assert "Status:\n  phase: Active" in cluster.describe("ns/other")


def test_a_cluster_without_a_log_has_no_events(cluster):
    assert "Events:" not in Cluster(cluster.state).describe("pod/big")
    with pytest.raises(InputError, match="without one"):
        Cluster(cluster.state).events()
