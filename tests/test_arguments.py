"""What Python callers pass is taken if it can mean only one thing, and else named."""

from datetime import timedelta

import numpy as np
import pytest

import k8sim
from tests.support import deployment

SCENARIO = {
    "until": "10m",
    "cluster": [{"count": 2, "size": {"cpu": 4, "memory": "8Gi"}}, deployment("web")],
    "expect": [{"pending": 0}],
}


@pytest.fixture(scope="module")
def run():
    return k8sim.run(SCENARIO)


def test_numpys_numbers_and_whole_floats_are_numbers(tmp_path):
    store = tmp_path / "runs.db"
    k8sim.run(SCENARIO, seed=np.int64(3), store=store)
    stored = k8sim.open(store, np.int64(1))
    assert stored.info.seed == 3
    assert stored.availability(np.int64(2))["availability"].to_list() == [0]
    assert k8sim.study(SCENARIO, 2e0, seed=np.int64(1), workers=1).finished == 2


def test_a_timedelta_is_a_duration_anywhere_in_a_scenario():
    fail = k8sim.Fail(nodes=["node-1"], duration=timedelta(seconds=90.5))
    step = k8sim.Step(at=timedelta(0), fail=fail)
    run = k8sim.run(SCENARIO | {"until": timedelta(days=1, hours=2), "timeline": [step]})
    assert run.summary().seconds == 26 * 3600
    assert run.nodes()["downtime"].max() == timedelta(seconds=90.5)


def test_one_thing_stands_for_a_list_and_a_list_for_several(run):
    assert run.events(["PodBound", "PodReady"]).equals(run.events("PodBound", "PodReady"))
    assert [each.met for each in run.objectives({"availability": "99%"})] == [True]
    assert len(run.at().get(["node/node-1", "deploy/web"])) == 2
    assert str(run.at().events(types="Normal")) == str(run.at().events())
    assert run.plot.gantt("node-1").to_dict() == run.plot.gantt(["node-1"]).to_dict()
    assert "Deployment/default/web" in run.plot.replicas(["web"]).to_json()
    assert run.fork("1m", {"fail": {"nodes": ["node-1"]}}).nodes()["failures"].sum() == 1


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda _: k8sim.run(["a.yaml"]), "a dict or a Scenario, not a list"),
        (lambda _: k8sim.run("until: 1h\ncluster: []"), "not its text"),
        (lambda _: k8sim.run(SCENARIO, seed="1"), "the seed is '1'; give a whole number"),
        (lambda _: k8sim.run(SCENARIO, seed=1.5), "the seed is 1.5"),
        (lambda _: k8sim.run(SCENARIO | {"until": timedelta(hours=-1)}), "is negative"),
        (lambda _: k8sim.study(SCENARIO, "2"), "trials is '2'"),
        (lambda _: k8sim.study(SCENARIO, 2, vary="until=1h,2h"), "give `vary` as"),
        (lambda _: k8sim.capacity(SCENARIO, most=True), "most is True"),
        (lambda run: run.events("PodBond"), "did you mean 'PodBound'"),
        (lambda run: run.at().get("pods", selector={"app": "web"}), "give the selector as text"),
        (lambda run: run.events(3), "3 is not a name"),
    ],
)
def test_a_wrong_argument_is_named(run, call, words):
    with pytest.raises(k8sim.InputError, match=words):
        call(run)
