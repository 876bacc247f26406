"""A store of format 1 opens in every later version."""

import gzip
import json

import pytest

import k8sim
from k8sim.scenario.inputs import Inputs
from k8sim_events.facts import fold
from k8sim_events.state import State
from k8sim_events.state.snapshot import Snapshot
from k8sim_events.store.sql import Store
from tests.dependability.format_1 import KNOWN, STORE, tables


@pytest.fixture
def store(tmp_path):
    path = tmp_path / "old.db"
    path.write_bytes(gzip.decompress(STORE.read_bytes()))
    return path


def test_it_opens_whole(store):
    for log, known in zip(Store(store).logs(), json.loads(KNOWN.read_text()), strict=True):
        state, events = State(log.info.start), list(log.events())
        for event in events:
            fold(state, event)
        state.now = log.info.end_us
        assert [event.seq for event in events] == list(range(1, known["events"] + 1))
        assert Snapshot.of(log.state_at()) == Snapshot.of(state)
        assert Inputs.decode(log.inputs()).scenario.name == log.info.name


def test_it_gives_its_known_tables(store):
    found = [tables(k8sim.open(store, info.id)) for info in Store(store).runs()]
    assert found == json.loads(KNOWN.read_text())


def test_its_study_opens_and_it_takes_new_runs(store):
    assert set(k8sim.open_study(store).trials()["seed"]) == {0, 1}
    assert k8sim.run({"until": "1s"}, store=store).info.id == 6
