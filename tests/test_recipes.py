"""Each recipe under traces/recipes comes out as its comments say."""

from collections import Counter
from pathlib import Path

import pytest

import k8sim
from k8sim_events.facts.pods import PodPreempted
from k8sim_events.facts.run import NoticeRaised, StepFailed
from k8sim_events.objects.node import HOSTNAME, POOL, ZONE
from tests.support import events, pods, state

ROOT = Path(__file__).parent.parent
RECIPES = ROOT / "traces" / "recipes"
PENDING = "Pending"


@pytest.fixture(params=[1, 2, 3])
def cook(request):
    def run_recipe(name):
        run = k8sim.run(RECIPES / f"{name}.yaml", seed=request.param)
        assert not events(run, StepFailed)
        return run

    return run_recipe


def places(run, app, label=POOL, at=None):
    """How many of an app's pods are on nodes with each value of `label`."""
    cluster = state(run, at)
    own = [pod for pod in cluster.pods.values() if pod.labels["app"] == app and pod.active]
    return Counter(cluster.nodes[pod.node].labels[label] if pod.node else PENDING for pod in own)


def refusal(run, at=None):
    (message,) = {pod.unschedulable for pod in pods(run, at) if not pod.node}
    return message


def test_only_a_taint_a_toleration_and_a_selector_together_dedicate_nodes(cook):
    run = cook("dedicated-nodes")
    assert places(run, "proxy") == {"edge": 4}
    assert places(run, "shop") == {"general": 4}
    assert places(run, "visitor").keys() == {"edge", "general"}
    assert places(run, "network") == {"edge": 2, "general": 2}


def test_only_no_execute_removes_a_running_pod(cook):
    run = cook("taint-effects")
    assert places(run, "stays") == {"closed": 1}
    assert (places(run, "goes", at="5s"), places(run, "goes")) == ({"emptied": 1}, {})
    assert places(run, "late") == {"plain": 4, "soft": 1}


def test_gpu_pods_take_the_nodes_whose_label_is_greater_as_a_number(cook):
    run = cook("gpu-nodes")
    assert places(run, "train") == {"large": 2, PENDING: 1}
    assert places(run, "shop") == {"general": 3}
    assert "1 Insufficient nvidia.com/gpu" in refusal(run)


def test_spot_fills_first_and_only_a_preference_falls_back(cook):
    run = cook("spot-first")
    assert places(run, "worker", at="10s") == {"spot": 4}
    assert places(run, "worker") == {"spot": 8, "on-demand": 3}
    assert places(run, "spot-only") == {PENDING: 1}


def test_a_service_that_requires_its_cache_cannot_grow_without_it(cook):
    run = cook("cache-near-service")
    assert places(run, "prefers", ZONE, "20s") == places(run, "requires", ZONE, "20s") == {"b": 2}
    assert PENDING not in places(run, "prefers")
    assert places(run, "requires", ZONE) == {"b": 2, PENDING: 1}


def test_a_pod_needs_both_the_label_and_the_room(cook):
    run = cook("resources-against-affinity")
    assert "3 node(s) didn't match Pod's node affinity/selector" in refusal(run, "10s")
    assert places(run, "report", at="30s") == {PENDING: 2}
    assert places(run, "report", HOSTNAME) == {"worker-1": 1, "worker-2": 1}


def test_the_heavier_preferences_win(cook):
    run = cook("weighted-affinity")
    assert (places(run, "follower"), places(run, "chooser")) == ({"red": 1}, {"green": 1})
    assert PENDING not in places(run, "hopeful")


def test_a_zone_spread_is_even_before_and_after_a_rollout(cook):
    run = cook("zone-spread")
    assert places(run, "web", ZONE, "5s") == places(run, "web", ZONE) == dict.fromkeys("abc", 2)
    assert all(pod.created_at > 0 for pod in pods(run))


def test_a_tainted_zone_counts_unless_taints_are_honoured(cook):
    run = cook("spread-domains")
    assert places(run, "plain", ZONE) == {"a": 1, "b": 1, PENDING: 2}
    assert places(run, "honours", ZONE) == {"a": 2, "b": 2}
    assert places(run, "insists", ZONE) == {"a": 1, "b": 1, PENDING: 2}


def test_a_default_constraint_spreads_pods_that_have_none(cook):
    assert places(cook("default-spread"), "web", ZONE) == {"a": 4, "b": 4}


def test_each_node_reports_the_first_filter_that_it_fails(cook):
    message = refusal(cook("failed-scheduling"))
    assert message == (
        "0/6 nodes are available: 1 Insufficient cpu, 2 node(s) had untolerated taint(s), "
        "3 node(s) didn't match Pod's node affinity/selector. no new claims to deallocate, "
        "preemption: 0/6 nodes are available: 1 No preemption victims found for incoming pod, "
        "5 Preemption is not helpful for scheduling."
    )
    assert message in " ".join((ROOT / "docs" / "recipes.md").read_text().split())


def test_expressions_are_anded_and_terms_are_ored(cook):
    run = cook("node-labels")
    assert (places(run, "named"), places(run, "selected")) == ({"bare": 1}, {"both": 1})
    assert places(run, "all-of") == {"ssd": 1}
    assert places(run, "any-of") == places(run, "none-of") == {"gold": 1, "bare": 1}


def test_hard_anti_affinity_stalls_a_rollout_unless_it_goes_by_revision(cook):
    run = cook("one-per-node")
    assert places(run, "hard") == {"node": 3, PENDING: 2}
    assert sorted(places(run, "soft", HOSTNAME).values()) == [1, 1, 2]
    assert sorted(places(run, "even", HOSTNAME).values()) == [2, 2, 2]
    renewed = [pod for pod in pods(run) if pod.labels["app"] == "by-revision"]
    assert len({pod.node for pod in renewed if pod.ready and pod.created_at > 0}) == 3


def test_tenants_keep_apart_and_affinity_sees_only_the_namespaces_named(cook):
    run = cook("tenants")
    assert places(run, "south", HOSTNAME) == {"node-2": 3}
    assert places(run, "finds", HOSTNAME) == {"node-1": 1}
    assert places(run, "misses") == {PENDING: 1}


def test_a_budget_does_not_stop_preemption(cook):
    run = cook("priority")
    assert places(run, "checkout") == {"node": 1}
    assert len(events(run, PodPreempted)) == 2


@pytest.mark.parametrize("path", sorted(RECIPES.glob("*.yaml")), ids=lambda path: path.stem)
def test_a_recipe_is_listed_and_wholly_simulated(path):
    assert f"recipes/{path.name}" in (ROOT / "docs" / "recipes.md").read_text()
    assert not events(k8sim.run(path), NoticeRaised)
