"""Whom faults strike, and when."""

from collections import Counter
from statistics import mean

import pytest

import k8sim
from k8sim.scenario.fault_traces import observed_times
from k8sim.traces.durations import DownSpells
from k8sim_events.facts.containers import ContainerExited
from k8sim_events.facts.nodes import NodeFailed, NodeJoined, NodeRecovered
from k8sim_events.facts.pods import PodDeleted
from k8sim_events.facts.run import FaultStruck
from k8sim_events.objects.node import ZONE
from tests.support import deployment, events, node, notices, play, seconds


def pool(count=9):
    return {"count": count, "size": {"cpu": 4, "memory": "8Gi"}, "zones": ["a", "b", "c"]}


def victims(fail, count=9, seed=1):
    run = play([pool(count)], {"at": "1m", "fail": {"selector": "pool"} | fail}, seed=seed)
    return {int(event.node.removeprefix("node-")) for event in events(run, NodeFailed)}


def at_random(fail, cluster=(), until="10d", **fault):
    return play([pool(), *cluster], faults=[{"fail": fail, "mtbf": "1d"} | fault], until=until)


def test_a_count_or_a_share_is_chosen_by_the_seed():
    assert len(victims({"count": 2})) == 2
    assert len(victims({"count": "25%"})) == 3
    assert len({frozenset(victims({"count": 2}, seed=seed)) for seed in range(5)}) > 1


def test_a_larger_variant_loses_the_same_nodes_or_else_new_ones():
    assert victims({"count": 4}, count=12) - {10, 11, 12} <= victims({"count": 4})


def test_a_zone_goes_as_one():
    assert victims({"together": ZONE, "count": 1}) in ({1, 4, 7}, {2, 5, 8}, {3, 6, 9})
    run = at_random({"selector": "pool", "together": ZONE}, mttr="1h")
    strikes = events(run, FaultStruck)
    assert Counter(event.cause for event in events(run, NodeFailed)) == {e.seq: 3 for e in strikes}
    assert {event.text.split()[1] for event in strikes} == {f"{ZONE}={zone}" for zone in "abc"}


def test_with_a_count_the_fault_as_a_whole_keeps_the_pace():
    fixed = {"distribution": "fixed", "mean": "1h"}
    run = at_random({"selector": "pool", "count": 2}, mtbf=fixed, mttr=fixed, until="4h")
    assert seconds(run, NodeFailed) == [3600, 3600, 10800, 10800]


@pytest.mark.parametrize(
    "mttr",
    [
        "10s",
        {"distribution": "weibull", "mean": "10s", "shape": 0.7},
        {"distribution": "lognormal", "mean": "10s"},
        ["5s", "15s"],
    ],
    ids=str,
)
def test_every_distribution_keeps_its_mean(mttr):
    run = at_random({"nodes": ["node-1"], "kind": "partition"}, mtbf="10m", mttr=mttr)
    spells = zip(seconds(run, NodeFailed), seconds(run, NodeRecovered), strict=False)
    assert mean(end - start for start, end in spells) == pytest.approx(10, rel=0.12)
    assert len(events(run, FaultStruck)) == pytest.approx(864_000 / 610, rel=0.1)


@pytest.mark.parametrize(("kind", "sign"), [("pod-kill", PodDeleted), ("crash", ContainerExited)])
def test_variants_with_other_pods_meet_the_same_pod_faults(kind, sign):
    fail = {"kind": kind, "selector": "app=web"}
    small = seconds(at_random(fail, [deployment("web", 2)]), sign)
    large = seconds(at_random(fail, [deployment("web", 4, cpu="200m")]), sign)
    assert len(small) > 10
    assert set(small) < set(large)


def test_a_spell_with_no_pods_shifts_no_later_strike():
    fault = {"fail": {"kind": "crash", "selector": "app=web"}, "mtbf": "1h"}
    pause = ("5h", "scale deploy/web --replicas=0"), ("15h", "scale deploy/web --replicas=1")
    steady, paused = (
        seconds(play([pool(), deployment("web")], *steps, faults=[fault], until="1d"), FaultStruck)
        for steps in ((), pause)
    )
    assert paused == [time for time in steady if not 5 * 3600 < time < 15 * 3600] != steady


def test_up_times_from_a_trace_allow_for_the_nodes_that_had_not_failed_by_its_end():
    trace = DownSpells([("a", 10, 15), ("a", 45, None)], {"a": 0, "b": 20}, 100)
    assert observed_times(trace) == ([30, 90], [5])  # 120 up, over two failures


def test_times_are_drawn_from_a_trace(tmp_path):
    (tmp_path / "spot.csv").write_text("0,add,node1\n3600000,remove,node1\n")
    trace = {"format": "bamboo", "file": str(tmp_path / "spot.csv")}
    fault = {"fail": {"selector": "pool"}, "trace": trace, "mttr": ["1m"]}
    run = play([pool(1)], faults=[fault], until="3h")
    assert seconds(run, NodeFailed) == [3600, 7260]
    assert str(tmp_path).encode() not in run.log.inputs()


def test_a_replacement_is_reclaimed_in_its_turn():
    run = at_random({"kind": "reclaim", "nodes": ["node-1"]}, mttr="3m")
    joined = [event.node for event in events(run, NodeJoined)][9:]
    assert joined[:3] == ["node-1-r1", "node-1-r2", "node-1-r3"]
    assert {event.node for event in events(run, NodeFailed)} <= {"node-1", *joined}


def test_a_random_fault_can_be_told_to_stop():
    fault = {"fail": {"kind": "control-plane"}, "mtbf": "1h", "mttr": "1m", "until": "1d"}
    times = seconds(play([pool()], faults=[fault], until="10d"), FaultStruck)
    assert len(times) > 10
    assert max(times) <= 86_400


@pytest.mark.parametrize(
    ("fail", "complaint"),
    [
        ({"kind": "crash", "selector": "app=wbe"}, "no pod .*matches 'app=wbe'"),
        ({"kind": "crash", "selector": "app=web", "namespace": "x"}, "no pod .*'app=web' in x"),
        ({"kind": "crash", "pods": ["db-0"]}, "no pod .*'db-0'"),
        ({"kind": "image-pull", "image": "wbe:*"}, "no pod's image ever matches"),
        ({"selector": "", "together": "rack"}, "with the node label rack"),
        ({"kind": "crash", "nodes": ["n1"]}, "`nodes` goes with the kinds"),
        ({"kind": "crash"}, "say which pods"),
        ({"kind": "memory-hog", "selector": "app"}, "needs its `memory`"),
        ({"selector": "", "count": "150%"}, "a share such as 30%"),
        ({"selector": "", "flap": {"down": "0s", "up": "0s"}}, "at least 1s"),
        ({"kind": "flood"}, "must be one of"),
    ],
)
def test_a_fault_that_is_wrong_or_matches_nothing_is_an_error(fail, complaint):
    cluster = [node("n1"), deployment("web")]
    with pytest.raises(k8sim.InputError, match=complaint):
        play(cluster, {"at": "1m", "fail": fail})
    times = {"mtbf": "1d"} | ({} if fail.get("kind") == "crash" else {"mttr": "1h"})
    with pytest.raises(k8sim.InputError, match=complaint):
        play(cluster, faults=[{"fail": fail} | times])


@pytest.mark.parametrize(("apart_ms", "named"), [(1000, True), (3_600_000, False)])
def test_a_trace_whose_failures_came_together_says_that_they_no_longer_do(
    tmp_path, apart_ms, named
):
    adds = [f"0,add,node{n}" for n in range(4)]
    removals = [f"{36_000_000 + n * apart_ms},remove,node{n}" for n in range(4)]
    (tmp_path / "spot.csv").write_text("\n".join(adds + removals))
    trace = {"format": "bamboo", "file": str(tmp_path / "spot.csv")}
    run = play([pool(1)], faults=[{"fail": {"selector": "pool"}, "trace": trace, "mttr": "1m"}])
    assert ("74% of the failures in the bamboo trace came together" in notices(run)) == named
