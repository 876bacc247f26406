"""Shortages, dead nodes, reclaims and outages."""

from itertools import pairwise

import pytest

import k8sim
from k8sim_events.facts.node_autoscaler import (
    AutoscalerHalted,
    AutoscalerResumed,
    ScaleUpFailed,
    ScaleUpRequested,
)
from k8sim_events.facts.nodes import NodeJoined
from k8sim_events.objects.node import ZONE
from tests.conftest import ROOT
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
from tests.support import deployment, events, seconds

SPOT_FIRST = {"expander": "priority", "priorities": {50: ["spot"], 10: [".*"]}}


def web(replicas=0):
    return deployment("web", replicas, cpu="4")


def fail(at, **what):
    return {"at": at, "fail": what}


def test_the_example_prefers_spot_and_falls_back_while_it_is_out_of_stock():
    run = k8sim.run(ROOT / "traces" / "spot-fallback" / "scenario.yaml")

    def pools(at):
        return sorted(name.rpartition("-")[0] for name in node_names(run, at))

    assert pools("20m") == ["spot"] * 6
    assert pools("80m") == ["on-demand"] * 4 + ["spot"] * 2
    assert len(pools("1h")) == len(pools("3h")) == 2
    assert "2: out of stock" in str(run.summary())


@pytest.mark.parametrize(("silent", "wait"), [(False, 10), (True, 900)])
def test_the_fallback_comes_a_scan_after_an_error_and_a_quarter_hour_after_silence(silent, wait):
    spot = pool("spot", 0, out_of_stock=[{"silent": silent}])
    run = scaled([spot, pool("on-demand", 0), web()], scale("1m", 1), **SPOT_FIRST)
    first, second = seconds(run, ScaleUpRequested)
    assert (growth(run), serving(run)) == ([("spot", 1), ("on-demand", 1)], 1)
    assert second - first == pytest.approx(wait)


def test_the_backoff_doubles_to_half_an_hour_and_the_first_retry_after_the_shortage_succeeds():
    run = scaled([pool(count=0, out_of_stock=[{"for": "5h"}]), web()], scale("1m", 1), until="6h")
    gaps = [round(b - a) for a, b in pairwise(seconds(run, ScaleUpRequested))]
    assert gaps == [310, 610, 1210, 9 * 1810]
    assert holdups(run, "scale-up") == ["general: in backoff after failed scale-up"]
    assert serving(run) == 1


def test_the_backoff_starts_afresh_after_three_calm_hours():
    spells = [{"for": "10m"}, {"at": "4h", "for": "3m"}]
    steps = scale("1m", 1), scale("4h", 2)
    run = scaled([pool(count=0, out_of_stock=spells), web()], *steps, until="5h")
    assert [event.backoff / 60e6 for event in events(run, ScaleUpFailed)] == [5, 10, 5]


def test_a_dead_node_is_made_up_for_once_its_pods_are_pending_and_removed_later():
    run = scaled([pool(count=2, min=2), web(2)], fail("1m", nodes=["general-1"]), until="1h")
    assert (serving(run, "6m"), serving(run, "9m")) == (1, 2)
    [(minute, name)] = removals(run)
    assert (name, node_names(run)) == ("general-1", ["general-2", "general-3"])
    assert minute in (26, 27)  # twenty minutes after its pod was evicted


def test_a_dead_node_in_a_group_of_fixed_size_stays_unless_the_cloud_repairs_it():
    def lose_one(**options):
        cluster = [pool(count=2, min=2, most=2, **options), web(2)]
        return scaled(cluster, fail("1m", nodes=["general-1"]), until="1h")

    stuck, repaired = lose_one(), lose_one(repair_after="10m")
    assert (serving(stuck), holdups(stuck, "scale-down")) == (
        1,
        ["general is at its minimum size of 2"],
    )
    assert (serving(repaired, "14m"), node_names(repaired)) == (2, ["general-2", "general-3"])


def test_it_halts_while_over_45_percent_and_over_three_nodes_are_unready():
    def lose(count):
        names = [f"general-{number}" for number in range(1, count + 1)]
        return scaled([pool(count=6, most=20), web(6)], fail("1m", nodes=names, **{"for": "20m"}))

    assert growth(lose(3)) == [("general", 1)] * 3
    halted = lose(4)
    assert growth(halted) == []
    assert seconds(halted, AutoscalerHalted)[0] < 130 < 1260 < seconds(halted, AutoscalerResumed)[0]
    assert holdups(halted, "scaling") == ["the autoscaler halted, as 4 of 6 nodes are not Ready"]


def test_a_group_that_is_mostly_unready_is_passed_over():
    cluster = [pool("spot", 4), pool("on-demand", 6), web(10)]
    run = scaled(cluster, fail("1m", selector="pool=spot"), until="10m", **SPOT_FIRST)
    assert growth(run) == [("on-demand", 1)] * 4


def test_no_node_joins_in_a_zone_that_is_down():
    flags = {"expander": "priority", "priorities": {2: ["-a"], 1: ["-b"]}}
    run = scaled(
        [pool(count=2, zones=["a", "b"]), web(2)], fail("1m", selector=f"{ZONE}=a"), **flags
    )
    [failure] = events(run, ScaleUpFailed)
    assert failure.reason == "they had not joined after 15m, as zone a is down"
    assert growth(run) == [("general-a", 1), ("general-b", 1)]
    assert (serving(run, "20m"), serving(run)) == (1, 2)


def test_a_reclaimed_node_is_replaced_for_its_pending_pod():
    run = scaled([pool(count=2), web(2)], fail("1m", kind="reclaim", nodes=["general-1"]))
    assert (node_names(run), serving(run, "3m")) == (["general-2", "general-3"], 2)


def test_a_reclaimed_node_is_replaced_to_keep_the_minimum():
    run = scaled([pool(count=2, min=2)], fail("1m", kind="reclaim", nodes=["general-1"]))
    assert node_names(run) == ["general-2", "general-3"]


def test_a_replacement_that_the_fault_promises_is_not_bought_twice_and_joins_the_group():
    reclaim = fail("1m", kind="reclaim", nodes=["general-1"], notice="0s", **{"for": "8m"})
    run = scaled([pool(count=2), web(2)], reclaim, scale("15m", 0))
    assert (growth(run), serving(run, "10m")) == ([], 2)
    assert sorted(name for _, name in removals(run)) == ["general-1-r1", "general-2"]


def test_another_group_grows_once_a_promised_replacement_turns_out_to_be_out_of_stock():
    spot = pool("spot", most=1, out_of_stock=[{"at": "5m"}])
    reclaim = fail("1m", kind="reclaim", nodes=["spot-1"], notice="0s", **{"for": "10m"})
    run = scaled([spot, pool("sure", 0), web(1)], reclaim)
    (asked,) = seconds(run, ScaleUpRequested, "sure")
    assert 660 <= asked <= 670
    assert serving(run) == 1


def test_nothing_scales_and_no_node_registers_while_the_control_plane_is_down():
    outage = fail("90s", kind="control-plane", **{"for": "12m"})
    run = scaled([pool(count=0), pool("idle", cpu=1), web()], scale("1m", 1), outage)
    assert seconds(run, NodeJoined, "general") == [810]
    assert (growth(run), removals(run), serving(run)) == ([("general", 1)], [(13, "idle-1")], 1)
