"""Streams that kubectl recorded on a real control plane, with record_watch.py."""

import gzip
from pathlib import Path

import pytest

import k8sim
from k8sim_events.facts.nodes import NodeFailed, NodeRecovered
from k8sim_events.facts.traces import ChangeReplayed
from tests.support import events, seconds

RECORDINGS = Path(__file__).parent / "recordings"


def files(name, *kinds):
    return [path for kind in kinds or "*" for path in (RECORDINGS / name).glob(f"{kind}.json.gz")]


def unannotated(folder, name, *kinds):
    """As from a real cluster, whose pods do not say how long they take."""
    for path in files(name, *kinds):
        (folder / path.stem).write_bytes(
            gzip.decompress(path.read_bytes()).replace(b'"sim/', b'"x/')
        )
    return sorted(folder.iterdir())


def distance(run):
    found = run.summary().replay.traces[0].distance
    assert found.apart_at_end == 0
    return found.apart_pod_seconds / found.recorded_pod_seconds


def test_only_what_people_did_is_replayed():
    run = k8sim.replay("watch", *files("working-day"))
    done = events(run, ChangeReplayed)
    assert [(e.text.replace("/default", ""), (e.time - done[0].time) / 1e6) for e in done] == [
        (text, pytest.approx(second - 10, abs=5))  # as in steps.txt
        for text, second in [
            ("apply Deployment/web", 10),
            ("apply Deployment/api", 25),
            ("apply Job/report", 35),
            ("apply Pod/once", 35),
            ("apply Deployment/web", 50),
            ("delete Pod/db-0", 75),
            ("apply Node/n2", 90),
            ("drain Node/n2", 90),
            ("apply Node/n2", 115),
            ("apply Deployment/web", 120),
            ("delete Deployment/api", 130),
        ]
    ]
    assert run.summary().replay.traces[0].dropped == {}


def test_a_node_that_went_silent_lost_power_before_anyone_knew():
    run = k8sim.replay("watch", *files("node-trouble"))
    first = seconds(run, ChangeReplayed)[0] - 8
    assert seconds(run, NodeFailed) == [pytest.approx(first + 35, abs=8)]
    assert seconds(run, NodeRecovered) == [pytest.approx(first + 120, abs=2)]


@pytest.mark.parametrize("name", ["working-day", "node-trouble"])
def test_the_replay_stays_near_the_recording_without_any_annotations(name, tmp_path):
    assert distance(k8sim.replay("watch", *unannotated(tmp_path, name))) < 0.03


def test_pods_whose_controllers_were_not_watched_are_replayed_one_by_one(tmp_path):
    assert distance(k8sim.replay("watch", *unannotated(tmp_path, "working-day", "pods"))) < 0.03


def test_a_stream_that_was_cut_off_loses_only_its_last_event(tmp_path):
    (tmp_path / "d.json").write_bytes(
        gzip.decompress(files("node-trouble", "deployments")[0].read_bytes())[:-200]
    )
    summary = k8sim.replay("watch", tmp_path / "d.json", until="10m").summary()
    assert summary.replay.traces[0].dropped == {"d.json: the last event is cut off": 1}
    assert summary.workloads[0].serving_at_end == 5


def test_no_secret_reaches_the_store(tmp_path):
    assert b"hunter2" in gzip.decompress(files("working-day", "pods")[0].read_bytes())
    run = k8sim.replay("watch", *files("working-day"), store=tmp_path / "s.db")
    assert b"hunter2" not in run.log.inputs() + b"".join(map(Path.read_bytes, tmp_path.iterdir()))
