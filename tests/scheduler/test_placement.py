"""Rules of filtering and scoring that the recorded decisions hold no case of."""

from collections import Counter

import pytest

from k8sim.scheduler import remembered
from k8sim.scheduler.cycle import nodes_wanted
from k8sim_events.facts.containers import ImagePulled
from k8sim_events.objects.node import HOSTNAME, ZONE
from tests.scheduler.rig import (
    REQUIRED,
    Rig,
    away_from,
    scores,
    spread,
    term,
    verdict,
    with_args,
)
from tests.support import node, obj, pod, workload

TWO = node("a", zone="a"), node("b", zone="b")


def named(*lists):
    rules = [{"key": "metadata.name", "operator": "In", "values": [name]} for name in lists]
    return {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [{"matchFields": rules}]}}}


def test_pod_level_requests_filter_but_the_containers_requests_are_scored():
    whole = pod("p", cpu="1", memory="4Gi", resources={"requests": {"cpu": "3"}})
    found = verdict(*TWO, node("small", cpu=2), whole)
    assert scores(found, "NodeResourcesFit") == {"a": 75, "b": 75}


def test_a_placed_pod_weighs_its_pod_level_request_and_a_stand_in_for_the_other():
    placed = pod("placed", nodeName="a", resources={"requests": {"cpu": "2"}})
    del placed["spec"]["containers"][0]["resources"]
    nodes = node("a", memory="1000Mi"), node("b", memory="1000Mi")
    found = verdict(*nodes, placed, pod("p", cpu="1", memory="100Mi"))
    assert scores(found, "NodeResourcesFit") == {"a": (25 + 70) // 2, "b": (75 + 90) // 2}


def test_the_overhead_of_a_runtime_class_needs_room():
    kata = obj("RuntimeClass", "kata", "node.k8s.io/v1", handler="kata")
    kata["overhead"] = {"podFixed": {"cpu": "500m"}}
    found = verdict(kata, node("a"), node("big", cpu=5), pod("p", cpu="4", runtimeClassName="kata"))
    assert found.feasible == ["big"]


def test_a_terminating_pod_keeps_its_room_and_repels_but_does_not_count_for_spread():
    rig = Rig(*TWO, pod("old", "web", cpu="3", nodeName="a"))
    rig.delete("old", 30)
    in_a = {"nodeSelector": {ZONE: "a"}}
    even = spread("web", ZONE, nodeAffinityPolicy="Ignore")
    rig.add(
        pod("large", cpu="2", **in_a),
        pod("shy", affinity=away_from(term("web")), **in_a),
        pod("even", "web", topologySpreadConstraints=even, **in_a),
    )
    rig.wait("1m")
    assert rig.binds() == {"even": 0, "large": 30}


def test_replicas_spread_by_default_through_their_owners_selector():
    owner = workload("ReplicaSet", "web", 2)
    owner["metadata"]["uid"] = "1"
    reference = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web", "uid": "1"}
    owned = pod("new", "web")
    owned["metadata"]["ownerReferences"] = [reference | {"controller": True}]
    cluster = *TWO, owner, pod("old", "web", nodeName="a")
    # On a, round(2 ln 4 + 2 + 4) = 9; on b, 6.
    assert scores(verdict(*cluster, owned), "PodTopologySpread") == {"a": 2 * 66, "b": 200}
    assert scores(verdict(*cluster, pod("bare", "web")), "PodTopologySpread") == {"a": 0, "b": 0}


def test_a_service_created_later_spreads_the_pods_that_come_after_it():
    rig = Rig(node("big", cpu=32, memory="128Gi"), node("small", cpu=1))
    rig.add(*(pod(f"before-{n}", "web") for n in range(4)))
    assert len(rig.state.pods_on("big")) == 4
    rig.add(obj("Service", "web", spec={"selector": {"app": "web"}, "ports": [{"port": 80}]}))
    rig.add(pod("after", "web"))
    assert rig.pod("after").node == "small"


def test_a_pod_pinned_by_name_is_tried_on_that_node_alone():
    assert verdict(*TWO, node("c"), pod("p", cpu="5", affinity=named("a"))).message.startswith(
        "0/3 nodes are available: 1 Insufficient cpu, "
        "2 node(s) didn't satisfy plugin(s) [NodeAffinity]. no new claims"
    )
    assert verdict(*TWO, pod("p", affinity=named("a", "b"))).message == (
        "0/2 nodes are available: pod affinity terms conflict. not found"
    )


def test_the_ratio_strategy_rounds_halves_up():
    shape = [{"utilization": 0, "score": 0}, {"utilization": 100, "score": 10}]
    strategy = {"type": "RequestedToCapacityRatio", "requestedToCapacityRatio": {"shape": shape}}
    config = with_args("NodeResourcesFit", scoringStrategy=strategy)
    found = verdict(*TWO, pod("p", cpu="960m", memory="4Gi"), **config)
    assert scores(found, "NodeResourcesFit")["a"] == 25  # of 24 and 25


def test_balance_over_three_resources_leaves_out_what_a_node_lacks():
    resources = [{"name": name} for name in ("cpu", "memory", "ephemeral-storage")]
    config = with_args("NodeResourcesBalancedAllocation", resources=resources)
    nodes = node("disk", room={"ephemeral-storage": "1Gi"}), node("none")
    found = verdict(*nodes, pod("p", cpu="2", memory="4Gi"), **config)
    assert scores(found, "NodeResourcesBalancedAllocation") == {"disk": 79, "none": 87}


def test_ignored_extended_resources_need_no_room():
    wanting = pod("p")
    wanting["spec"]["containers"][0]["resources"]["limits"] = {"example.com/licence": 1}
    assert verdict(node("a"), wanting).feasible == []
    config = with_args("NodeResourcesFit", ignoredResourceGroups=["example.com"])
    assert verdict(node("a"), wanting, **config).feasible == ["a"]


def test_a_profiles_added_affinity_binds_every_pod():
    rule = {"key": ZONE, "operator": "In", "values": ["a"]}
    added = {REQUIRED: {"nodeSelectorTerms": [{"matchExpressions": [rule]}]}}
    config = with_args("NodeAffinity", addedAffinity=added)
    found = verdict(*TWO, pod("p", nodeSelector={HOSTNAME: "b"}), **config)
    assert "1 node(s) didn't match Pod's node affinity/selector" in found.message
    assert "1 node(s) didn't match scheduler-enforced node affinity" in found.message


def test_an_image_that_a_node_has_pulled_draws_the_next_pod():
    rig = Rig(*(node(f"n{n}") for n in range(4)), pod("first", "web", nodeName="n2"), pod("x"))
    rig.emit("Node/n2", ImagePulled("web:v1", 2**30))
    rig.add(pod("second", "web"))
    assert rig.pod("second").node == "n2"


def test_ties_are_broken_evenly_by_the_seed():
    nodes = [node(name) for name in "abc"]
    chosen = Counter(Rig(*nodes, pod("p"), seed=seed).pod("p").node for seed in range(90))
    assert all(20 <= chosen[name] <= 40 for name in "abc")


@pytest.mark.parametrize(
    ("nodes", "percentage", "wanted"),
    [(99, 0, 99), (100, 0, 100), (500, 0, 230), (1000, 0, 420), (5000, 0, 500), (5000, 1, 100)],
)
def test_how_many_feasible_nodes_are_enough(nodes, percentage, wanted):
    assert nodes_wanted(nodes, percentage) == wanted


def test_each_search_takes_the_zones_in_turn_from_where_the_last_one_ended():
    # In turns of a and b, a-49 is 99th, b-50 is 102nd and a-100 is 201st.
    sizes = {"a-49": 8, "b-50": 16, "a-100": 32}
    names = [f"{zone}-{n}" for zone in "ab" for n in range(150)]
    nodes = [node(n, sizes.get(n, 1), f"{4 * sizes.get(n, 1)}Gi", zone=n[0]) for n in names]
    pods = [pod(f"p{n}", cpu="500m", memory="2Gi") for n in range(4)]
    sampled = Rig(*nodes, *pods, config={"percentageOfNodesToScore": 10})
    assert [p.node for p in sampled.state.pods.values()] == ["a-49", "b-50", "a-100", "a-49"]
    assert Rig(*nodes, pods[0], config={"percentageOfNodesToScore": 100}).pod("p0").node == "a-100"


def test_scores_kept_between_replicas_choose_as_fresh_ones_do(monkeypatch):
    def placements():
        nodes = [node(f"n{n}", 2 + n % 5, f"{4 + n % 7}Gi") for n in range(500)]
        rig = Rig(*nodes, config={"percentageOfNodesToScore": 10})
        for wave in range(4):
            rig.add(*(pod(f"p{wave}-{n}", "web", cpu=f"{1 + wave // 3}") for n in range(60)))
            rig.delete(f"p{wave}-0")
            rig.api.delete(rig.state.nodes[f"n{wave}"], 1, "test")
            rig.add(*(node(f"new{wave}-{n}", 16, "64Gi") for n in range(5)))
        return [each.node for each in rig.state.pods.values()]

    kept = placements()
    monkeypatch.setattr(remembered, "_SHORTEST_RUN", 10**9)
    assert placements() == kept
