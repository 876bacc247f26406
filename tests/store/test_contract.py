"""What every store does, on SQLite and on PostgreSQL alike."""

from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest
from polars.testing import assert_frame_equal

import k8sim
from k8sim import runner
from k8sim.scenario.inputs import Inputs
from k8sim.scenario.load import load_inputs
from k8sim_events.facts.pods import PodBound
from k8sim_events.state.snapshot import Snapshot
from k8sim_events.store import writer
from k8sim_events.store.database import StoreError
from k8sim_events.store.sql import Store
from tests.support import deployment, node, play

CLUSTER = [node("n1"), node("n2"), deployment("web", 3)]
STEPS = [("1m", "set image deploy/web main=web:v2"), {"at": "2m", "fail": {"nodes": ["n1"]}}]
BUSY = {
    "until": "2h",
    "cluster": [node("n1"), node("n2"), deployment("web", 60, cpu="10m")],
    "timeline": [{"at": f"{n}m", "kubectl": "rollout restart deploy/web"} for n in range(1, 40)],
}


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    if request.param == "sqlite":
        return str(tmp_path / "a store?.db")
    return request.getfixturevalue("postgres_url")


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(runner, "BATCH", 1000)
    monkeypatch.setattr(writer, "BLOCK_EVERY", 1000)
    monkeypatch.setattr(writer, "SNAPSHOT_EVERY", 1000)


def test_a_stored_log_reads_as_it_was_written(location):
    written = play(CLUSTER, *STEPS).log
    play(CLUSTER, *STEPS, store=location)
    read = Store(location).log()
    assert read.info == written.info
    assert list(read.events()) == list(written.events())
    assert read.event(7) == written.event(7)
    assert_frame_equal(read.frame(), written.frame())
    assert_frame_equal(read.shapes().sort("id"), written.shapes().sort("id"))
    assert Inputs.decode(read.inputs()) == Inputs.decode(written.inputs())


def test_readers_can_ask_for_part_of_a_log(location):
    written, read = play(CLUSTER, *STEPS).log, play(CLUSTER, *STEPS, store=location).log
    for part in {"until": 60_000_000}, {"types": ["PodBound"], "until": 0}, {"subject": "Node/n1"}:
        assert [] != list(read.events(**part)) == list(written.events(**part))
    assert {type(event) for event in read.events(types=["PodBound"])} == {PodBound}
    for types in ["PodBound"], ["PodPreempted"], []:
        columns = ["node", "seq", "data"]
        assert_frame_equal(read.frame(columns, types), written.frame(columns, types))


def test_a_new_run_leaves_the_old_one_and_becomes_the_latest(location):
    first = list(play(CLUSTER, seed=1, store=location).log.events())
    play(CLUSTER, *STEPS, seed=2, store=location)
    assert k8sim.open(location).log.info.seed == 2
    assert list(k8sim.open(location, run=1).log.events()) == first
    with pytest.raises(StoreError, match="no run 3; its runs are 1 to 2"):
        k8sim.open(location, run=3)


@pytest.mark.parametrize("change", ["UPDATE events SET time_us = 0", "DELETE FROM events"])
def test_the_database_itself_refuses_to_rewrite_history(location, change):
    play(CLUSTER, store=location)
    with pytest.raises(StoreError, match="append-only"), Store(location).database.connect() as sql:
        sql.exec_driver_sql(change)


def test_writers_may_start_at_once_on_an_empty_store(location):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda seed: play(CLUSTER, *STEPS, seed=seed, store=location), range(6)))
    logs = Store(location).logs()
    assert sorted(log.info.seed for log in logs) == list(range(6))
    for log in logs:
        assert list(log.events()) == list(play(CLUSTER, *STEPS, seed=log.info.seed).log.events())


def test_a_snapshot_gives_the_state_that_the_fold_gives(location, small_batches):
    stored, plain = k8sim.run(BUSY, store=location).log, k8sim.run(BUSY).log
    for time in range(15 * 60_000_000 + 2_500_000, 45 * 60_000_000, 9 * 60_000_000):
        assert stored.head_start(time)[1] > 0
        assert Snapshot.of(stored.state_at(time)) == Snapshot.of(plain.state_at(time))


def test_a_damaged_columnar_copy_is_passed_over(location, small_batches):
    k8sim.run(BUSY, store=location)
    with Store(location).database.connect() as sql:
        sql.exec_driver_sql("UPDATE event_blocks SET parquet = substr(parquet, 1, 500)")
    stored, plain = k8sim.open(location), k8sim.run(BUSY)
    assert_frame_equal(stored.log.frame(), plain.log.frame())
    assert stored.summary() == plain.summary()


def test_a_file_that_is_damaged_in_the_middle_is_named(tmp_path):
    path = tmp_path / "runs.db"
    k8sim.run(BUSY, store=path)
    with Store(path).database.connect() as sql:
        sql.exec_driver_sql("DELETE FROM event_blocks")
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2)
        file.write(b"U" * 50_000)
    with pytest.raises(k8sim.InputError, match="damaged or was cut short"):
        k8sim.open(path).events()


def test_frames_are_the_same_with_and_without_the_columnar_cache(location, small_batches):
    plain = k8sim.run(BUSY).log
    k8sim.run(BUSY, store=location)
    for loss in "first_seq < 0", "first_seq BETWEEN 2 AND 5000", "first_seq > 0":
        with Store(location).database.connect() as sql:
            assert sql.exec_driver_sql("SELECT count(*) FROM event_blocks").scalar() > 1
            sql.exec_driver_sql(f"DELETE FROM event_blocks WHERE {loss}")
        stored = Store(location).log()
        assert_frame_equal(stored.frame(), plain.frame())
        assert_frame_equal(
            stored.frame(["node"], ["PodBound"]), plain.frame(["node"], ["PodBound"])
        )


def test_a_run_that_is_cut_off_is_a_prefix_marked_unfinished(location, small_batches):
    def interrupt(sim):
        def check():
            if sim.seq > 10_000:
                raise KeyboardInterrupt

        sim.now_and_then.append(check)

    with pytest.raises(KeyboardInterrupt):
        runner.simulate(load_inputs(BUSY), 0, location, interrupt)
    cut = Store(location).log()
    events = list(cut.events())
    assert not cut.info.finished
    assert cut.info.end_us == events[-1].time
    assert events == list(k8sim.run(BUSY).log.events())[: len(events)]


def test_a_newer_format_is_refused(location):
    play(CLUSTER, store=location)
    with Store(location).database.connect() as sql:
        sql.exec_driver_sql("UPDATE k8sim_format SET version = 99")
    with pytest.raises(StoreError, match=r"its format is 99.*upgrade k8sim"):
        play(CLUSTER, store=location)


def test_a_database_with_other_tables_of_our_names_is_refused(location):
    with Store(location).database.connect() as sql:
        sql.exec_driver_sql("CREATE TABLE events (theirs INTEGER)")
    with pytest.raises(StoreError, match="not a k8sim store"):
        play(CLUSTER, store=location)


def test_pod_specs_are_stored_once(location):
    log = play(CLUSTER, store=location).log
    (spec,) = log.shapes().rows(named=True)
    assert msgspec.json.decode(spec["requests"]) == {"cpu": 100, "memory": 64 * 2**20}
    assert log.frame(["data"], ["PodCreated"])["data"].str.contains(spec["id"]).sum() == 3
