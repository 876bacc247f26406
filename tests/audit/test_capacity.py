import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import k8sim
from k8sim.audits.search import EXHAUSTIVE, least
from k8sim_events.objects.node import ZONE
from tests.support import deployment


def scenario(count, *timeline, expect=({"pending": 0},), zones=(), replicas=8):
    """Two pods fill a node."""
    pool = {"pool": "p", "count": count, "size": {"cpu": 2, "memory": "4Gi"}, "zones": zones}
    cluster = [pool, deployment("web", replicas, cpu="1")]
    return {"until": "20m", "cluster": cluster, "timeline": timeline, "expect": expect}


def capacity(stated, trials=1, **options):
    return k8sim.capacity(stated, trials=trials, workers=1, **options)


LOSE_ONE = {"at": "1m", "fail": {"nodes": ["p-1"]}}


@pytest.mark.parametrize("stated", [2, 9])
def test_four_nodes_hold_the_pods_so_five_survive_the_loss_of_one(stated):
    found = capacity(scenario(stated, LOSE_ONE))
    assert found.fewest == 5
    assert "With 4 nodes, seed 0\n  FAILED  no pods are Pending at the end" in str(found)
    assert "3 Insufficient cpu" in str(found)


def test_a_zone_takes_its_share_of_the_nodes_with_it():
    lose_zone = {"at": "1m", "fail": {"selector": f"{ZONE}=a"}}
    assert capacity(scenario(9, lose_zone, zones=["a", "b", "c"])).fewest == 6


def test_the_pool_never_shrinks_past_a_node_that_a_step_names():
    found = capacity(scenario(8, {"at": "1m", "kubectl": "drain p-7"}))
    assert found.fewest == 7
    assert "names p-7, so no smaller pool was tried" in found.caveats[0]


def test_it_says_when_the_objectives_hold_with_pods_left_pending():
    found = capacity(scenario(3, expect=[{"longest-outage": "1s"}]))
    assert found.fewest == 1
    assert "`pending: 0` would rule out: 6 of Deployment/default/web" in found.caveats[0]


def test_a_count_must_hold_with_every_seed_and_the_result_says_how_sure_that_is():
    """The one pod is on the failing node with some seeds only, whatever the count."""
    stated = scenario(2, LOSE_ONE, expect=[{"longest-outage": "1m"}], replicas=1)
    lucky = [k8sim.run(stated, seed=seed).outages().is_empty() for seed in (4, 5, 6)]
    found = capacity(stated, trials=3, seed=4, most=2)
    assert 0 < sum(lucky) < 3
    assert found.fewest is None
    assert (found.counts[-1].held, found.counts[-1].example.seed) == (
        sum(lucky),
        4 + lucky.index(False),
    )


def test_random_faults_bring_a_bound_on_what_the_seeds_may_have_missed():
    rare = {"fail": {"selector": "pool=p"}, "mtbf": "900d", "mttr": "1h"}
    found = capacity(scenario(1, replicas=1) | {"faults": [rare]}, trials=2)
    assert found.fewest == 1
    assert "With 2 seeds, up to 78% of runs could still fail" in found.caveats[0]


@given(st.integers(0, 60), st.integers(0, 60), st.sets(st.integers(1, 2)))
def test_the_search_finds_the_least_count_past_short_runs_of_failure(answer, start, gaps):
    def holds(count):
        return count >= answer and count - answer not in gaps

    assert least(holds, start, 0, 100, reach=3) == answer


def test_a_small_range_is_searched_whole():
    assert least(lambda count: count == 2, 5, 0, 20, reach=2) == 2
    assert least(lambda count: count in (1, EXHAUSTIVE), EXHAUSTIVE, 0, 20, reach=2) == 1
    assert least(lambda count: False, 5, 0, 20, reach=2) is None


def test_the_command_exits_with_1_if_no_count_holds(cli, tmp_path):
    (tmp_path / "scenario.yaml").write_text(json.dumps(scenario(2)))
    code, out, _ = cli("capacity", "--trials", 1, "--most", 3)
    assert code == 1
    assert out.startswith("No count that was tried holds, up to 3 nodes of p.")
    code, out, _ = cli("capacity", "--trials", 1, "-o", "json")
    assert (code, json.loads(out)["fewest"]) == (0, 4)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"expect": []}, {}, "states no objectives"),
        ({"cluster": []}, {}, "no node pool to resize"),
        ({}, {"pool": "q"}, "no pool 'q'; give --pool p"),
        ({"expect": [{"availability": 1, "workloads": ["wbe"]}]}, {}, "is called 'wbe'"),
    ],
)
def test_bad_input_gets_a_message(change, options, message):
    with pytest.raises(k8sim.InputError, match=message):
        capacity(scenario(2) | change, **options)


def test_by_default_the_answer_holds_with_enough_seeds_to_meet_its_random_faults():
    """Two nodes hold the pods, but in one run of six a node is down at the end."""
    fault = {"fail": {"selector": "pool=p", "count": 1}, "mtbf": "5d", "mttr": "1d"}
    stated = scenario(2, replicas=4) | {"faults": [fault]}
    assert capacity(stated, trials=3).fewest == 2
    found = capacity(stated, trials=None)
    assert (found.fewest, found.trials) == (3, 59)
    assert "up to 5% of runs could still fail" in found.caveats[0]
    assert capacity(scenario(2, replicas=4), trials=None).trials == 3
