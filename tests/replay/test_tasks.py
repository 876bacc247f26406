"""How tasks are replayed, whatever their format."""

import polars as pl
import pytest

import k8sim
from k8sim import InputError, runs
from k8sim.scenario.inputs import Inputs
from k8sim.scenario.load import load_inputs
from k8sim.traces import prepared
from k8sim.traces.loading import self_contained
from k8sim_events.facts.traces import WorkLost
from tests.support import events, node, obj, play, pods

HEADER = "name,time,duration,cpu,priority"


def courses(run):
    times = pl.col("created", "bound", "finished").dt.total_seconds()
    return run.pods().select("name", times).rows()


def test_a_tasks_run_time_counts_from_when_the_simulator_starts_it(write, one_node):
    tasks = write("t.csv", HEADER, "second,20,50,4", "first,10,100,4")
    run = k8sim.replay("csv", one_node, tasks, until="5m")
    assert courses(run) == [("first", 10, 10, 110), ("second", 20, 110, 160)]
    assert run.summary().replay.waits.longest_seconds == 90
    assert run.summary().replay.utilisation["cpu"] == pytest.approx(0.5)
    assert pods(run) == []


def test_a_task_with_no_end_runs_to_the_end_of_the_file(write, one_node):
    run = k8sim.replay("csv", one_node, write("t.csv", HEADER, "always,0,,1", "brief,60,30,1"))
    assert run.info.end_us == 90e6
    assert [pod.name for pod in pods(run)] == ["always"]


def test_a_preempted_task_goes_back_to_the_queue_and_starts_over(write, one_node):
    tasks = write("t.csv", HEADER, "low,0,1h,4,0", "high,30m,10m,4,9")
    run = k8sim.replay("csv", one_node, tasks, until="2h")
    _, high, again = courses(run)
    assert again == ("low", 1800, high[3], high[3] + 3600)
    result = run.summary().replay
    assert (result.tasks, result.submissions, result.completed, result.requeued) == (2, 3, 2, 1)
    assert result.lost_cpu_hours == pytest.approx(2)


@pytest.mark.parametrize(("outage", "requeued", "finished"), [("1m", 0, 4260), ("20m", 1, 5400)])
def test_a_power_cut_loses_the_work_done_until_then(write, outage, requeued, finished):
    trace = {"format": "csv", "files": [write("t.csv", HEADER, "long,0,1h,3")]}
    cut = {"at": "10m", "fail": {"nodes": ["n1"], "for": outage}}
    run = play([node("n1"), node("small", cpu=1)], cut, until="2h", traces=[trace])
    assert sum(event.ran_us for event in events(run, WorkLost)) == 600e6
    assert run.summary().replay.requeued == requeued
    assert courses(run)[-1][3] == pytest.approx(finished, abs=11)


def test_a_drained_task_runs_again_elsewhere_but_a_deleted_one_does_not(write):
    trace = {"format": "csv", "files": [write("t.csv", HEADER, "a,1,,1", "b,1,,1")]}
    steps = ("0s", "cordon n2"), ("1m", "uncordon n2"), ("2m", "drain n1 --force")
    run = play([node("n1"), node("n2")], *steps, ("5m", "delete pod b"), traces=[trace])
    assert [(pod.name, pod.node) for pod in pods(run)] == [("a", "n2")]


def test_a_window_starts_with_the_tasks_that_were_running(write, one_node):
    rows = "over,0,50,1", "running,0,130,1", "inside,150,10,1", "late,500,10,1"
    run = k8sim.replay("csv", one_node, write("t.csv", HEADER, *rows), since="100s", to="200s")
    assert courses(run) == [("running", 0, 0, 30), ("inside", 50, 50, 60)]
    assert run.info.end_us == 100e6
    assert run.summary().replay.traces[0].dropped == {"tasks outside the window": 2}


def test_rate_hastens_arrivals_and_scale_shrinks_requests(write, one_node):
    tasks = write("t.csv", HEADER, "a,100,60,8")
    run = k8sim.replay("csv", one_node, tasks, rate=4, scale=0.25, until="2m")
    assert courses(run) == [("a", 25, 25, 85)]
    assert "0.25 times the CPU" in str(run.summary())
    assert "4 times as fast" in str(run.summary())


def test_a_loop_repeats_the_tasks_and_keeps_the_nodes(write, one_node):
    tasks = write("t.csv", HEADER, "a,10,20,1", "endless,50,,1")
    run = k8sim.replay("csv", one_node, tasks, to="100s", loop=True, until="215s")
    assert [(name, created, end) for name, created, _, end in courses(run)] == [
        ("a", 10, 30),
        ("endless", 50, 100),
        ("a.r2", 110, 130),
        ("endless.r2", 150, 200),
        ("a.r3", 210, None),
    ]
    assert len(run.nodes()) == 1


def test_a_sample_follows_the_seed_and_is_counted():
    def kept(seed):
        run = k8sim.replay("synthetic", generate={"tasks": 200}, sample=0.25, seed=seed)
        names = run.pods()["name"].to_list()
        assert run.summary().replay.traces[0].dropped == {"tasks not sampled": 200 - len(names)}
        return names

    assert 30 < len(kept(1)) < 70
    assert kept(1) == kept(1) != kept(2)


def test_the_log_does_not_depend_on_how_the_trace_is_batched(monkeypatch):
    def log():
        return k8sim.replay("synthetic", generate={"tasks": 60, "nodes": 2}).events()

    whole = log()
    monkeypatch.setattr(prepared, "BATCH", 7)
    assert log().equals(whole)


def test_tasks_without_nodes_get_enough_for_their_peak(write):
    run = k8sim.replay("csv", write("t.csv", HEADER, *(f"t{n},{n},100,40" for n in range(8))))
    assert run.nodes()["cpu_millis"].to_list() == [40_000] * 10
    assert run.summary().replay.waits.longest_seconds == 0


def test_stand_ins_have_the_gpu_models_that_tasks_ask_for(write):
    tasks = write("t.csv", "time,duration,cpu,gpus,gpu_model", "0,9,1,1,Tesla V100", "0,9,1,0.5,T4")
    assert k8sim.replay("csv", tasks).summary().replay.completed == 2


def test_a_gang_starts_together(write, one_node):
    rows = "blocker,0,60,2,,", "w1,10,30,2,train,2", "w2,10,30,2,train,2"
    tasks = write("t.csv", "name,time,duration,cpu,job,gang", *rows)
    _, first, second = courses(k8sim.replay("csv", one_node, tasks, until="10m"))
    assert first[2] == second[2] >= 60


def test_tasks_that_a_quota_refuses_are_counted(write):
    quota = obj("ResourceQuota", "few", spec={"hard": {"pods": "1"}})
    run = k8sim.replay("csv", write("t.csv", HEADER, "a,0,9,1", "b,1,9,1"), cluster=[quota])
    assert list(run.summary().replay.traces[0].dropped.values()) == [1]


def test_a_store_holds_a_digest_and_a_fork_needs_the_same_file(write, one_node, tmp_path):
    tasks = write("t.csv", HEADER, *(f"t{n},{n},5,1" for n in range(200)))
    run = k8sim.replay("csv", one_node, tasks, store=tmp_path / "s.db")
    assert str(tmp_path).encode() not in run.log.inputs()
    assert len(run.log.inputs()) < 2000
    assert run.fork("20s", "cordon n1").summary().replay.completed < 20

    (tmp_path / "moved").mkdir()
    tasks = tasks.rename(tmp_path / "moved" / "t.csv")
    with pytest.raises(InputError, match=r"t\.csv is not here"):
        run.fork("20s")
    assert run.fork("20s", folder=tasks.parent).pods().equals(run.pods())
    tasks.write_text(f"{HEADER}\nother,0,1,1\n")
    with pytest.raises(InputError, match=r"t\.csv has changed"):
        run.fork("20s", folder=tasks.parent)


def test_a_trace_travels_to_workers_that_cannot_see_its_files(write, one_node):
    tasks = write("t.csv", HEADER, "a,0,9,1", "b,1,9,4")
    trace = {"format": "csv", "files": [one_node, tasks]}
    inputs = load_inputs({"until": "1m", "traces": [trace]})
    here = runs.play(inputs, 1, None).events()
    inputs.traces = [self_contained(each) for each in inputs.traces]
    tasks.unlink()
    assert runs.play(Inputs.decode(inputs.encode()), 1, None).events().equals(here)
