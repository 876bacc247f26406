"""Facts that were computed from the published files. tests/benchmarks replays all of Google's."""

from collections import Counter
from itertools import accumulate
from pathlib import Path
from statistics import mean, median

import polars as pl
import pytest

import k8sim
from k8sim.traces import Trace
from k8sim.traces.durations import down_spells
from k8sim.traces.formats import google, openb
from k8sim.traces.loading import load_trace, shape
from k8sim.traces.model import File, Remarks
from k8sim_events.durations import DAY, SECOND
from k8sim_events.facts.nodes import NodeDeleted, NodeFailed, NodeJoined, NodeRecovered
from k8sim_events.facts.run import FaultStruck
from k8sim_events.facts.traces import ChangeReplayed
from k8sim_events.facts.workloads import WorkloadScaled
from tests.support import events, seconds

GPU = "sim/gpu-milli"
MACHINES = "google-2011/machine_events/part-00000-of-00001.csv.gz"
TASKS = "google-2011/task_events/part-00000-of-00500.csv.gz"


@pytest.fixture
def stored(shared_data, tmp_path):
    def replay(format, *names, **options):
        files = (shared_data / name for name in names)
        k8sim.replay(format, *files, store=tmp_path / "s.db", **options)
        return k8sim.open(tmp_path / "s.db")

    return replay


def rows(read, path):
    remarks = Remarks()
    frame = read(File(path, path.name), remarks).collect()
    assert not remarks.dropped
    return frame


def shaped(format, *paths, **options):
    return shape(
        load_trace(Trace(format=format, files=tuple(map(str, paths)), **options), Path()), 0
    )


def peak(spans, weight):
    """Of spans that hold from `start` up to `end`."""
    steps = pl.concat(
        [spans.select(at="start", by=weight), spans.select(at="end", by=-weight).drop_nulls()]
    )
    return steps.group_by("at").agg(pl.sum("by")).sort("at")["by"].cum_sum().max()


def most_at_once(ups, downs):
    steps = Counter(ups)
    steps.subtract(downs)
    return max(accumulate(steps[time] for time in sorted(steps)))


def test_openb_replays_with_its_published_peaks(stored):
    names = "openb_node_list_all_node.csv", "openb_pod_list_default.csv.gz"
    run = stored("openb", *(f"alibaba-gpu-v2023/{name}" for name in names))
    assert (len(run.nodes()), run.nodes()["cpu_millis"].sum()) == (1523, 125_514_000)
    gpus = run.resources(resource=GPU)
    assert gpus.select(pl.max("allocatable_units", "requested_units")).row(0) == (6_212_000, 65_590)
    pods = run.pods().with_columns(start="bound", end="finished")
    asked = pods["requests"].str.json_path_match(f"$['{GPU}']").cast(pl.Int64).fill_null(0)
    kinds = [asked == 0, asked.is_between(1, 999), asked == 1000, asked > 1000]
    assert [kind.sum() for kind in kinds] == [1088, 3078, 3911, 75]
    assert asked.sum() == 6_086_800
    assert peak(pods, pl.col("born").sign()) == 56
    assert pods["finished"].max().total_seconds() == run.info.end_us / SECOND == 12_902_960
    assert (pods["finished"] == pods["created"]).sum() == (pods["memory_bytes"] == 0).sum() == 1


def test_the_other_openb_lists(shared_data):
    folder = shared_data / "alibaba-gpu-v2023"
    nodes = rows(openb.node_list, folder / "openb_node_list_gpu_node.csv")
    assert (len(nodes), nodes["cpu_milli"].sum(), nodes["gpu"].sum()) == (1213, 107_018_000, 6212)
    for name, facts in {
        "gpuspec33.csv.gz": (8152, 6_086_800, 2388),
        "multigpu50.csv": (9061, 11_358_800, 0),
    }.items():
        pods = rows(openb.pod_list, folder / f"openb_pod_list_{name}")
        asked = (pods["num_gpu"] * pods["gpu_milli"]).sum()
        assert (len(pods), asked, (pods["gpu_spec"] != "").sum()) == facts
    with pytest.raises(k8sim.InputError, match="can only be packed"):
        shaped("openb", folder / "openb_node_list_gpu_node.csv", folder / f"openb_pod_list_{name}")


def test_googles_machines(shared_data):
    raw = rows(google.machine_events, shared_data / MACHINES)
    assert [len(raw.filter(type=kind)) for kind in range(3)] == [21_443, 8957, 7380]
    assert raw["cpu"].null_count() == 32
    nodes = shaped("google-machines", shared_data / MACHINES).node_frame().collect()
    first = nodes.filter(change="join", time_us=0)
    assert len(first) == 12_477
    assert first["cpu_millis"].sum() / 64_000 == 6603.25
    assert first["memory_bytes"].sum() / 2**38 == pytest.approx(5862.75, abs=0.005)

    spells, joined, last = down_spells("google-machines", shared_data / MACHINES)
    lengths = [end - start for _, start, end in spells if end is not None]
    assert (len(joined), len(lengths), len(spells) - len(lengths)) == (12_583, 8860, 97)
    assert round(median(lengths) / SECOND) == 998
    absent = sum((end or last) - start for _, start, end in spells)
    watched = sum(last - max(time, google.OPENS) for time in joined.values())
    assert round(absent / watched, 5) == 0.00698


def test_googles_tasks(shared_data):
    raw = rows(google.task_events, shared_data / TASKS)
    counts = [len(raw.filter(type=kind)) for kind in range(6)]
    assert counts == [201_491, 189_994, 4338, 581, 43_237, 10_505]
    assert raw["cpu"].null_count() == 291
    # The peaks are those of Borg's own schedule, from which run times are taken.
    runs = google.histories(raw.lazy()).filter(type=google.SCHEDULE).collect()
    runs = runs.rename({"time": "start", "until": "end"})
    assert peak(runs, pl.col("type")) == 143_373
    assert round(peak(runs, pl.col("cpu")) / 6603.25, 3) == 1.170

    trace = shaped("google-2011", shared_data / MACHINES, shared_data / TASKS, scale=1)
    tasks = trace.task_frame().collect()
    assert (tasks["name"].n_unique(), tasks["job"].n_unique()) == (190_926, 4895)
    there = tasks.filter(pl.col("time_us") < 0)
    assert len(there) == 132_982
    assert round(there["cpu_millis"].sum() / 64_000 / 6603.25, 3) == 1.135
    assert round(there["memory_bytes"].sum() / 2**38 / 5862.75, 3) == 0.933
    assert trace.length_us // SECOND == 5611


def test_infinitehbd(stored, shared_data):
    name = "infinitehbd-faults/fault_trace.json"
    run = stored("infinitehbd", name)
    nodes, failed = run.nodes(), seconds(run, NodeFailed)
    assert (len(events(run, FaultStruck)), len(failed)) == (584, 582)
    assert (len(nodes), len({e.node for e in events(run, NodeFailed)})) == (400, 231)
    assert (failed[0] / 86_400, run.info.end_us / DAY) == pytest.approx((3.8955, 348.9798))
    assert round(nodes["downtime"].sum().total_seconds() / 86_400, 2) == 3231.32
    assert round(run.summary().replay.node_time_down, 5) == 0.02315
    assert most_at_once(failed, seconds(run, NodeRecovered)) == 35
    faults = shaped("infinitehbd", shared_data / name).node_frame().collect()
    days = (faults["duration_us"].drop_nulls() / DAY).to_list()
    assert (median(days), mean(days)) == pytest.approx((0.850, 5.535), abs=0.0005)
    assert (round(max(days), 2), days.count(0)) == (130.96, 14)


@pytest.mark.parametrize(
    ("name", "facts"),
    [("p3", (177, 167, 40_920, 32, 24.03, 10, 6)), ("g4dn", (79, 74, 38_760, 24, 12.60, 5, 5))],
)
def test_bamboo(stored, name, facts):
    run = stored("bamboo", f"spot-bamboo/{name}-trace.csv")
    added, lost, end = seconds(run, NodeJoined), seconds(run, NodeDeleted), run.info.end_us / SECOND
    average = (sum(end - time for time in added) - sum(end - time for time in lost)) / end
    assert facts == (
        *(len(added), len(lost), end, most_at_once(added, lost), round(average, 2)),
        *(run.summary().nodes, max(Counter(lost).values())),
    )


def test_simkube_bare_pods(stored):
    run = stored("simkube", "simkube/bare-pods.sktrace")
    assert run.info.end_us == 162 * SECOND
    ran = run.pods().select((pl.col("finished") - pl.col("started")).dt.total_seconds())
    assert ran.to_series().to_list() == [12, 30, 30, None]


def test_simkube_cronjob(stored):
    run = stored("simkube", "simkube/cronjob.sktrace")
    assert [(e.time / SECOND, e.text) for e in events(run, ChangeReplayed)] == [
        (205, "delete CronJob/default/hello-simkube")
    ]
    times = run.pods().select(pl.col("started", "finished").dt.total_seconds())
    assert times.rows() == [(37, 67), (97, 127), (157, 187)]  # on the minute


def test_simkube_scaling(stored):
    run = stored("simkube", "simkube/dsb-scaling.sktrace")
    assert (run.info.end_us, len(run.availability())) == (1134 * SECOND, 27)
    assert [e.text.split()[0] for e in events(run, ChangeReplayed)] == ["apply"] * (46 - 27)
    assert max(event.replicas for event in events(run, WorkloadScaled, "Deployment")) == 10
    assert not run.summary().pending
