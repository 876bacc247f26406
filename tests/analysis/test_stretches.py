"""A long log is summed up a stretch at a time, and comes to the same as when it is read whole."""

import weakref
from functools import partial
from itertools import pairwise
from random import Random

import msgspec
import pytest
from polars.testing import assert_frame_equal
from pytest import approx

import k8sim
from k8sim import runner
from k8sim.garbage import rare_collections
from k8sim.objectives import judge
from k8sim_events.analysis import Run, stretches
from k8sim_events.analysis.resources import integrals, shares
from k8sim_events.errors import InputError
from k8sim_events.store import MemoryLog, writer
from k8sim_events.store.stored_log import StoredLog
from tests.analysis.test_against_the_state import SECONDS, Turmoil
from tests.dependability.growth import CLUSTER
from tests.simulation.scenarios import random_scenario
from tests.simulation.test_adapting import adapting_scenario
from tests.support import budget, deployment, node, play, pod


class Chopped(MemoryLog):
    """The same events, in pieces of random lengths."""

    def __init__(self, log, pieces=7):
        events = list(log.events())
        super().__init__(log.info, events, log.inputs)
        cuts = Random(len(events)).sample(range(2, len(events)), pieces - 1)
        self._pieces = [range(*ends) for ends in pairwise([1, *sorted(cuts), len(events) + 1])]

    def pieces(self):
        return self._pieces


def nearly(value):
    """Sums of floats depend on their order."""
    if isinstance(value, dict):
        return {key: nearly(each) for key, each in value.items()}
    if isinstance(value, list):
        return [nearly(each) for each in value]
    return approx(value) if isinstance(value, float) else value


def assert_same_summary(run, minimum=1):
    chopped = Run(Chopped(run.log))
    whole = msgspec.to_builtins(run.summary(minimum))
    assert msgspec.to_builtins(chopped.summary(minimum)) == nearly(whole)
    assert not set(chopped.source.cache) & {"type", "data"}, "the log was read whole"
    return whole


@pytest.mark.parametrize("seed", range(6))
def test_anything_that_the_fold_allows(seed):
    run = Turmoil(seed).run(SECONDS)
    assert any(each["outages"] for each in assert_same_summary(run, 1 + seed % 2)["workloads"])
    assert_frame_equal(Run(Chopped(run.log)).outages(), run.outages())


@pytest.mark.parametrize("seed", [0, 2, 3, 4])
def test_random_scenarios(seed):
    run = k8sim.run(random_scenario(seed), seed=seed)
    assert assert_same_summary(run)["workloads"]
    assert_frame_equal(Run(Chopped(run.log)).drains(), run.drains())


def test_a_node_stays_dark_through_later_stretches_though_another_fault_has_come_and_gone():
    cut = {"at": "1m", "fail": {"nodes": ["n2"]}}
    parted = {"at": "2m", "fail": {"kind": "partition", "nodes": ["n2"], "for": "1m"}}
    stays = pod("stays", nodeName="n2", tolerations=[{"operator": "Exists"}])
    run = play([*CLUSTER, node("n2"), stays], cut, parted, until="30m")
    (sums,) = stretches.gather(Run(Chopped(run.log)).source, partial(integrals, by="node"))
    assert_frame_equal(shares(sums, "node"), run.utilisation("node"), check_row_order=False)


def test_loads_and_autoscalers():
    assert assert_same_summary(k8sim.run(adapting_scenario(0)))["loads"]


def test_jobs_and_a_crash_loop():
    run = k8sim.run({"until": "30m5s", "cluster": CLUSTER})
    assert assert_same_summary(run)["job_outcomes"] == {"completed": 29, "running": 1}
    brief = Run(Chopped(run.log)).summary(brief=True)
    assert brief.jobs == run.summary().jobs[:12]
    assert str(brief) == str(run.summary())
    assert "... and 18 more, of which none failed" in str(brief)


def test_a_warm_up_is_in_no_figure():
    run = k8sim.run({"until": "10m5s", "warm-up": "20m", "cluster": CLUSTER})
    summary = assert_same_summary(run)
    assert summary["job_outcomes"] == {"completed": 10, "running": 1}
    assert summary["workloads"][0]["down_seconds"] < 605
    assert "10m5s simulated, after a warm-up of 20m" in str(run.summary())


def test_a_replay():
    trace = {"format": "synthetic", "generate": {"tasks": 150, "nodes": 3, "load": 1.2}}
    faults = [{"fail": {"selector": "pool=synthetic"}, "mtbf": "1h", "mttr": "20m"}]
    run = k8sim.run({"until": "4h", "pace": "unlimited", "traces": [trace], "faults": faults})
    replay = assert_same_summary(run)["replay"]
    assert replay["submissions"] > replay["tasks"] > replay["completed"] > 0
    assert replay["lost_cpu_hours"] > 0


@pytest.fixture(scope="module")
def troubled():
    return k8sim.run(
        {
            "until": "40m",
            "cluster": [*CLUSTER, node("n2"), deployment("web", 4), budget("web", minAvailable=4)],
            "timeline": [
                {"at": "5m", "kubectl": "set image deployment/web main=web:2"},
                {"at": "15m", "kubectl": "drain n2 --timeout=9m"},
                {"at": "30m", "kubectl": "create deployment late --image=late"},
            ],
        }
    )


def test_objectives(troubled):
    objectives = [
        {"availability": "99%"},
        {"longest-outage": "1m"},
        {"fewest-serving": 3, "workloads": ["web"]},
        {"rollout": "web", "within": "5m"},
        {"drain": "n2"},
    ]
    chopped = Run(Chopped(troubled.log))
    verdicts = msgspec.to_builtins(judge(troubled, objectives))
    assert [each["met"] for each in verdicts] == [False, False, True, True, False]
    assert msgspec.to_builtins(judge(chopped, objectives)) == nearly(verdicts)
    assert "data" not in chopped.source.cache


def test_a_minimum_may_name_a_workload_that_comes_late_but_not_one_that_never_does(troubled):
    assert_same_summary(troubled, {"late": 2})
    with pytest.raises(InputError, match="no workload is called 'never'"):
        Run(Chopped(troubled.log)).summary({"never": 2})


def test_what_is_held_of_a_stored_run_does_not_grow_with_it(tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "BATCH", 1000)
    monkeypatch.setattr(writer, "BLOCK_EVERY", 1000)
    held, frame, stretch = [], StoredLog.frame, stretches.Excerpt.__init__

    def reading(*args, **options):
        held.append(len(found := frame(*args, **options)))
        return found

    def holding(self, whole, events):
        held.append(len(events))
        stretch(self, whole, events)

    monkeypatch.setattr(StoredLog, "frame", reading)
    monkeypatch.setattr(stretches.Excerpt, "__init__", holding)
    run = k8sim.run({"until": "2d5s", "cluster": CLUSTER}, store=tmp_path / "run.db")
    assert run.summary(brief=True).job_outcomes == {"completed": 2879, "running": 1}
    assert max(held) < run.log.pieces()[-1].stop / 4


def test_a_run_that_is_dropped_frees_its_frames_without_waiting_for_the_collector(tmp_path):
    k8sim.run({"until": "5m", "cluster": CLUSTER}, store=tmp_path / "run.db")
    run = k8sim.open(tmp_path / "run.db")
    run.outages(), run.utilisation(), run.summary()
    source = weakref.ref(run.source)
    with rare_collections():
        del run
        assert source() is None
