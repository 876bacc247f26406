"""Pods that claim devices get nodes, and give them back."""

from random import Random

import pytest

from k8sim_events.facts.node_autoscaler import ScaleUpBlocked
from k8sim_events.objects.devices import ResourceClaim
from tests.devices.builders import GPU, OWN, TEMPLATE, claim, gpus, places, using
from tests.node_autoscaler.builders import (
    growth,
    holdups,
    node_names,
    pool,
    removals,
    scale,
    scaled,
    serving,
)
from tests.support import deployment, events, node, state, workload


def each_has(count):
    rule = {"key": "pool", "operator": "In", "values": ["gpu"]}
    where = {"nodeSelectorTerms": [{"matchExpressions": [rule]}]}
    marked = {"sim/for-each-node": "true"}
    return [GPU, TEMPLATE, gpus("", count, "l4", marked, nodeSelector=where)]


def test_the_pool_with_devices_grows_from_nothing_by_as_many_nodes_as_the_claims_need():
    cluster = [pool(), pool("gpu", 0), *each_has(2), deployment("web", 0, **OWN)]
    run = scaled(cluster, scale("1m", 5), until="5m")
    assert growth(run) == [("gpu", 3)]
    assert serving(run) == 5


def test_a_daemon_sets_claim_takes_its_device_on_each_new_node():
    agent = workload("DaemonSet", "agent", **OWN)
    cluster = [pool("gpu", 0), *each_has(3), agent, deployment("web", 0, **OWN)]
    assert growth(scaled(cluster, scale("1m", 6), until="5m")) == [("gpu", 3)]


def test_pods_that_share_a_claim_get_one_node_though_it_cannot_hold_them_all():
    web = deployment("web", 0, cpu="1500m", **using("ours"))
    run = scaled([pool("gpu", 0), *each_has(1), claim("ours"), web], scale("1m", 3), until="5m")
    assert growth(run) == [("gpu", 1)]
    assert places(run) == ["", "gpu-1", "gpu-1"]


def test_no_node_is_added_for_a_claim_that_none_could_serve():
    web = deployment("web", 1, **using("many"))
    run = scaled([pool("gpu"), *each_has(2), claim("many", count=3), web], until="5m")
    assert growth(run) == []
    assert [each.message for each in events(run, ScaleUpBlocked)] == [
        "gpu: cannot allocate all claims"
    ]


def test_a_groups_new_nodes_have_the_devices_of_their_model_even_after_it_is_gone():
    given = [node("old", labels={"role": "gpu"}), gpus("old", 2), node("other"), GPU, TEMPLATE]
    groups = [{"name": "workers", "selector": "role=gpu", "max": 5, "boot": "1m"}]
    steps = ("30s", "delete node old"), scale("1m", 4)
    run = scaled([*given, deployment("web", 0, **OWN)], *steps, until="5m", groups=groups)
    assert growth(run) == [("workers", 2)]
    assert places(run) == ["workers-2", "workers-2", "workers-3", "workers-3"]


def test_pods_with_claims_from_a_template_are_moved_only_while_devices_are_left():
    run = scaled([pool("gpu", 5), *each_has(4), deployment("web", 5, **OWN)], until="1h")
    assert len(node_names(run)) == 2
    assert serving(run) == 5


def test_a_node_whose_devices_are_half_taken_is_needed_however_idle_its_cores():
    run = scaled([pool("gpu", 2), *each_has(2), deployment("web", 2, **OWN)], until="1h")
    assert places(run) == ["gpu-1", "gpu-2"]
    assert removals(run) == []


def test_a_node_stays_if_its_pod_would_find_no_device_elsewhere():
    run = scaled([pool(min=1), pool("gpu"), *each_has(4), deployment("web", 1, **OWN)], until="1h")
    assert removals(run) == []
    assert any("fits on no node" in reason for reason in holdups(run, "scale-down"))


@pytest.mark.parametrize("seed", range(4))
def test_after_random_scaling_every_pod_has_a_device_of_its_own_and_few_are_spare(seed):
    rng = Random(seed)
    steps = [scale(f"{minute}m", rng.randint(1, 20)) for minute in range(1, 120, 13)]
    run = scaled([pool("gpu"), *each_has(4), deployment("web", 0, **OWN)], *steps, until="4h")
    claims = state(run).all(ResourceClaim)
    held = {each.status.allocation.devices.results[0].id for each in claims}
    assert len(held) == len(claims) == serving(run) == len(places(run))
    lonely = [name for name in node_names(run) if places(run).count(name) < 2]
    assert not lonely or 4 * (len(node_names(run)) - 1) < len(held)
