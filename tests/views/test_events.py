"""Events of one object, and of long runs."""

import json

import pytest
import yaml

from k8sim.cli.app import main
from k8sim_events.store import rows, stored_log, writer
from k8sim_events.views import Cluster, events, replay
from tests.scheduler.rig import priority_class
from tests.support import deployment, node, obj, play, pod, template, workload


def cron_job(name):
    job = {"template": template(name, sim={"run-for": "20s"}, restartPolicy="Never")}
    spec = {"schedule": "* * * * *", "jobTemplate": {"spec": job}}
    return obj("CronJob", name, "batch/v1", spec=spec)


@pytest.fixture
def small_blocks(monkeypatch):
    """So that a short run is stored and read as a long one is."""
    monkeypatch.setattr(writer, "BLOCK_EVERY", 1000)
    monkeypatch.setattr("k8sim.runner.BATCH", 1000)
    monkeypatch.setattr(replay, "_DEPENDENTS_AT_ONCE", 3)
    monkeypatch.setattr(stored_log, "_MOST_PARAMETERS", 3)


def test_an_objects_own_replay_finds_just_what_the_whole_one_does(small_blocks):
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    claims = {"volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": claim}]}
    cluster = [
        {"count": 2, "size": {"cpu": 4, "memory": "16Gi"}},
        priority_class("urgent", 9),
        pod("stray", "late"),
        deployment("web", 3, cpu="2"),
        workload("StatefulSet", "db", 2, claims),
        cron_job("task"),
    ]
    run = play(
        cluster,
        ("10s", [workload("ReplicaSet", "late", 1)]),
        ("20s", "scale rs/late --replicas=0"),
        ("30s", "set image deploy/web main=web:v2"),
        ("1m", [pod("vip", cpu="3", priorityClassName="urgent")]),
        ("2m", "delete sts/db"),
        ("3m", [workload("StatefulSet", "db", 5, claims)]),
        {"at": "4m", "fail": {"nodes": ["node-1"], "for": "2m"}},
    )
    then = run.at()
    whole = then.events()
    told = {event.message for event in whole}
    assert "Deleted pod: stray" in told
    assert {"Preempted", "TaintManagerEviction", "SawCompletedJob"} <= {e.reason for e in whole}
    for ref in {event.subject for event in run.log.events() if event.born}:
        assert then.events(ref) == [event for event in whole if event.subject == ref], ref


def test_describing_an_object_reads_its_history_and_not_the_others(
    small_blocks, tmp_path, monkeypatch
):
    cluster = [node("n1"), deployment("web"), cron_job("busy")]
    run = play(cluster, ("1m", "scale deploy/web --replicas=2"), until="14h", store=tmp_path / "db")
    then, read, decode = Cluster.at(run.log), [], rows.RowDecoder.event
    monkeypatch.setattr(rows.RowDecoder, "event", lambda *args: read.append(1) or decode(*args))
    tail = len(run.log.pieces()[-1])
    for target, wanted in (("deploy/web", "from 1 to 2"), ("rs/web", "Created pod: web-")):
        read.clear()
        assert wanted in then.describe(target)
        assert len(read) < 50 + tail / 4  # of the last events, the creations are looked at
    assert sum(map(len, run.log.pieces())) > 8000


def test_a_long_history_is_described_by_its_end_with_few_objects_in_memory(
    small_blocks, monkeypatch
):
    then, held, fold = play([node("n1"), cron_job("task")], until="2h").at(), [], replay.fold
    monkeypatch.setattr(replay, "fold", lambda s, e: held.append(len(s.objects)) or fold(s, e))
    lines, everything = then.describe("cronjob/task").splitlines(), then.events("cronjob/task")
    assert lines[-1] == (
        f"  The latest of {len(everything)}. For all: k8sim events --for cronjob/task -n default"
    )
    assert lines[-101].endswith(everything[-100].message)
    assert lines[-102].split()[0] == "----"
    assert max(held) < 10


@pytest.mark.parametrize("flags", [[], ["--types", "Warning"]])
def test_pages_of_events_join_up(flags, tmp_path, monkeypatch, capsys):
    store = tmp_path / "db"
    run = play([node("n1"), cron_job("task")], store=store)
    whole = run.at().events(namespace="default", types=flags[1:] or ["Normal"])
    assert bool(whole) != bool(flags)
    monkeypatch.setattr(events, "_PAGE", 7)

    def shown(*more):
        with pytest.raises(SystemExit):
            main(["events", "--store", str(store), *flags, *more])
        return capsys.readouterr().out

    assert json.loads(shown("-o", "json")) == yaml.safe_load(shown("-o", "yaml")) == whole.json()
    assert shown().split() == whole.table().split()
