"""Each reader, on a few rows in its format."""

import gzip
import json
from datetime import datetime, timedelta

import msgspec
import polars as pl
import pytest

import k8sim
from k8sim import InputError
from k8sim_events.facts.nodes import NodeDeleted, NodeFailed, NodeJoined, NodeRecovered, NodeResized
from tests.conftest import ROOT
from tests.support import deployment, events, node, obj, play, pods, seconds, template

OPENB_NODES = "sn,cpu_milli,memory_mib,gpu,model"
OPENB_PODS = "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,creation_time,deletion_time"


def tasks_of(run):
    times = pl.col("created", "finished").dt.total_seconds()
    return run.pods().select("name", times, "cpu_millis", pl.col("memory_bytes") // 2**20).rows()


def test_openb_shares_gpus_by_device_and_keeps_to_models(write):
    nodes = write("n.csv", OPENB_NODES, "t4,8000,8192,2,T4", "v100,8000,8192,2,V100")
    rows = "a,1000,1,1,600,T4,0,100", "b,1000,1,1,600,T4|P100,0,200", "c,1000,1,1,500,T4,10,20"
    table = k8sim.replay("openb", nodes, write("p.csv", OPENB_PODS, *rows)).pods()
    assert table["node"].to_list() == ["t4"] * 3
    assert table["bound"].dt.total_seconds().to_list() == [0, 0, 100]


def test_rows_that_cannot_be_used_are_counted_by_reason(write):
    rows = "ok,1,1,0,0,,0,5", "x,lots,1,0,0,,0,5", "y,-1,1,0,0,,0,5", "z,1,1,0,0,,9,5", ",,,,,,,"
    nodes, tasks = write("n.csv", OPENB_NODES, "n,8000,8192,0,"), write("p.csv", OPENB_PODS, *rows)
    assert k8sim.replay("openb", nodes, tasks).summary().replay.traces[0].dropped == {
        "p.csv: cpu_milli cannot be read": 2,
        "p.csv: it is deleted before its creation": 1,
    }


def google(write, *tasks):
    machines = "0,1,0,p,0.5,0.5", "0,2,0,p,0.5,0.5", "700000000,2,2,p,1,1", "800000000,3,0,p,,"
    rows = (
        f"{time}000000,,7,{index},,{kind},u,0,9,0.125,0.0625,0,1" for time, index, kind in tasks
    )
    return write("machines.csv", *machines), write("tasks.csv", *rows)


def test_a_google_task_runs_for_as_long_as_borg_ran_it(write):
    there = (0, 0, 0), (0, 0, 1), (650, 0, 4)
    evicted = (700, 1, 0), (710, 1, 1), (720, 1, 2), (720, 1, 0), (750, 1, 1), (780, 1, 4)
    twice = (700, 2, 0), (700, 2, 1), (705, 2, 3), (900, 2, 0), (901, 2, 1)
    run = k8sim.replay("google-2011", *google(write, *there, *evicted, *twice))
    assert [row[:3] for row in tasks_of(run)] == [
        ("job-7-0", 0, 650),
        ("job-7-1", 700, 740),
        ("job-7-2", 700, 705),
        ("job-7-2", 900, None),
    ]
    assert [pod.ready for pod in pods(run, "0s")] == [True]
    assert set(run.pods()["cpu_millis"]) == {5600}
    assert seconds(run, NodeResized) == [700]
    assert seconds(run, NodeJoined) == [0, 0, 800]


def test_google_tasks_keep_apart_unless_told_not_to(write):
    files = google(write, *((0, index, kind) for index in range(3) for kind in (0, 1)))
    together, apart = (k8sim.replay("google-2011", *files, **how) for how in ({"apart": False}, {}))
    assert [sum(bool(pod.node) for pod in pods(run)) for run in (together, apart)] == [3, 2]


def fault(server, day, kind, what="GPU"):
    return {
        "node_id": server,
        "event_time": day,
        "event_type": f"fault_{kind}",
        "fault_type": {"Class": what},
    }


def test_faults_that_overlap_make_one_outage(write):
    rows = [fault("a", 1, "start"), fault("a", 2, "start", "NIC"), fault("a", 3, "end")]
    path = write("f.json", json.dumps([*rows, fault("a", 4, "end", "NIC")]))
    run = k8sim.replay("infinitehbd", path)
    assert len(run.nodes()) == 400
    assert (seconds(run, NodeFailed), seconds(run, NodeRecovered)) == ([86_400], [4 * 86_400])


def test_a_fault_trace_is_laid_over_the_nodes_that_it_selects(write):
    rows = "0,1,0,p,1,1", "60000000,1,1,p,1,1", "600000000,1,0,p,1,1"
    trace = {"format": "google-machines", "files": [write("m.csv", *rows)], "selector": "old"}
    cluster = [node("n1", labels={"old": "yes"}), node("n2"), deployment("web", 2)]
    run = play(cluster, until="20m", traces=[trace])
    assert [(e.node, e.time / 1e6) for e in events(run, NodeFailed)] == [("n1", 60)]
    assert len(run.nodes()) == 2
    assert "fail n1 for 9m" in str(run.why("node/n1", at="2m"))
    with pytest.raises(InputError, match="no node ever matches"):
        play([node("n2")], traces=[trace])


def test_spot_nodes_come_and_go_beside_a_clusters_own(write):
    path = write("spot.csv", "0,add,node1", "60000,add,node2", "120000,remove,node1")
    trace = {"format": "bamboo", "files": [path], "size": {"cpu": 1}}
    run = play([node("small", cpu="10m"), deployment("web", 1, cpu="1")], traces=[trace])
    assert seconds(run, NodeDeleted) == [120]
    assert [pods(run, at)[0].node for at in ("0s", "10m")] == ["node1", "node2"]


def test_simkube_changes_are_applied_redacted_and_with_their_run_times(tmp_path):
    web = deployment("web", 1, namespace="shop")
    web["spec"]["template"]["spec"]["containers"][0]["env"] = [{"name": "K", "value": "hunter2"}]
    spec = template("once", restartPolicy="Never")["spec"]
    changes = [
        {"ts": 1000, "applied_objs": [web]},
        {"ts": 1010, "applied_objs": [obj("Pod", "once", namespace="ci", spec=spec)]},
        {"ts": 1060, "applied_objs": [web | {"spec": web["spec"] | {"replicas": 3}}]},
        {"ts": 1100, "deleted_objs": [web]},
    ]
    lives = {("v1.Pod", "ci/once"): {2**63: [{"Finished": (1011, 1031)}]}}
    path = tmp_path / "t.sktrace"
    path.write_bytes(
        msgspec.msgpack.encode({"version": 2, "events": changes, "pod_lifecycles": lives})
    )
    run = k8sim.replay("simkube", path, until="2m")
    serving = [
        sum(pod.serving for pod in pods(run, at)) for at in ("0s", "29s", "31s", "70s", "2m")
    ]
    assert serving == [1, 2, 1, 3, 0]
    assert "hunter2" not in repr([list(run.log.events()), [pod.spec for pod in pods(run, "0s")]])


EXPECTED = [("a", 0, 90, 500, 1536), ("b", 30, 40, 2000, 512)]


@pytest.mark.parametrize(
    "text",
    [
        "name,time,duration,cpu,memory\na,0,90,0.5,1.5Gi\nb,30,10,2,512Mi\n",
        "\ufeffName, Time ,Duration,CPU,Memory\r\nA,0s,1m30s,500m,1536Mi\r\n\r\nB,30,10,2,512Mi",
        "My tasks\n\nname;time;end;cpu;memory\na;0;90;0,5;1.5Gi\nb;30;40;2;512Mi\n;;;;\n"
        "Total;30;130;2,5;2Gi",
        "name\ttime\tduration\tcpu\tmemory\na\t2026-03-01 10:00:00\t90\t.5\t1.5Gi\n"
        "b\t2026-03-01T11:00:30+01:00\t10\t2\t512Mi\n",
        '{"name":"a","time":1772359200,"duration":90,"cpu":0.5,"memory":"1.5Gi"}\n'
        '{"name":"b","time":1772359230,"duration":10,"cpu":"2","memory":"512Mi"}\n',
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_table_is_read_as_people_save_it(tmp_path, one_node, text, pack):
    (tmp_path / "t").write_bytes(pack(text.encode()))
    assert tasks_of(k8sim.replay("csv", one_node, tmp_path / "t")) == EXPECTED


def test_parquet_columns_are_mapped_with_their_units(tmp_path, one_node):
    table = {
        "id": ["a", "b"],
        "queued": [datetime(2026, 1, 1), datetime(2026, 1, 1, 0, 0, 30)],
        "took": [timedelta(seconds=90), timedelta(seconds=10)],
        "millis": [500, 2000],
        "gib": [1.5, 0.5],
    }
    pl.DataFrame(table).write_parquet(tmp_path / "t.parquet")
    columns = dict(name="id", time="queued", duration="took", cpu="millis:m", memory="gib:Gi")  # noqa: C408
    run = k8sim.replay("csv", one_node, tmp_path / "t.parquet", columns=columns)
    assert tasks_of(run) == EXPECTED


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("openb p.csv n.csv", "p.csv: this is not an openb node list: it has no column sn"),
        ("google-2011 n.csv p.csv", "n.csv: this is not Google's machine_events"),
        ("simkube n.csv", "n.csv: this is not a SimKube trace"),
        ("watch n.csv", "n.csv: this is not a watch stream"),
        ("infinitehbd n.csv", "n.csv: this is not a fault trace"),
        ("bamboo n.csv", "n.csv: this is not a Bamboo trace"),
        ("openb n.csv", "openb takes a node list, then a pod list"),
        ("opnb n.csv p.csv", "did you mean 'openb'"),
        ("csv missing.csv", "missing.csv: cannot be read"),
        ("csv p.csv", "it has no column time, cpu"),
        ("csv p.csv --columns tim=x", "did you mean 'time'"),
        ("csv p.csv --columns time=creation_time,cpu=name", "in 1, cpu cannot be read"),
        ("csv p.csv --columns time=creation_time,cpu=cpu_milli,memory=memory_mib", "its unit"),
        ("csv vague.csv", "1.698 could have a decimal point or a thousands separator"),
        ("openb n.csv p.csv --sample 2", "sample"),
        ("openb n.csv p.csv --from 1h", "after the end"),
        ("openb n.csv p.csv --loop", "give `until`"),
        ("openb n.csv p.csv --no-apart", "`apart` does nothing for openb"),
        ("openb n.csv p.csv --packing fgd --rate 2", "the study's own protocol"),
    ],
)
def test_a_mistake_is_named(cli, write, arguments, message):
    write("n.csv", OPENB_NODES, "n,8000,8192,0,")
    write("p.csv", OPENB_PODS, "a,1,1,0,0,,0,5")
    write("vague.csv", "time;duration;cpu", "0;1.698;0,5")
    code, _, error = cli("replay", *arguments.split())
    assert code == 2
    assert message in error


def test_the_command_stores_the_run_and_summarises_it(cli):
    files = (ROOT / "traces" / "batch" / name for name in ("nodes.csv", "tasks.csv"))
    _, printed, _ = cli("replay", "csv", *files, "--to", "10m", "-o", "json")
    assert json.loads(printed)["replay"]["nodes"] == 12
    assert json.loads(printed) == json.loads(cli("summary", "-o", "json")[1])
