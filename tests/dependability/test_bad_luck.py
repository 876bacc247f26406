"""Whatever befalls a run, earlier ones stay whole, and it is a prefix marked unfinished."""

import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import k8sim
from k8sim import runner
from k8sim.scenario.load import load_inputs
from k8sim_events.store import writer
from k8sim_events.store.database import StoreError
from k8sim_events.store.sql import Store
from tests import postgres
from tests.dependability.cuts import await_runs, check_prefix, earlier_run, kill_at_random, start
from tests.support import deployment, node, play

CLUSTER = [node("n1"), deployment("web", 60, cpu="10m")]
RESTARTS = [(f"{n}m", "rollout restart deploy/web") for n in range(1, 15)]
LATE_MISTAKES = {
    "no pod ever matches": {
        "faults": [{"fail": {"kind": "crash", "selector": "app=wbe"}, "mtbf": "1h"}]
    },
    "no drain of .?n1.? ever began": {"expect": [{"drain": "n1"}]},
}


@pytest.fixture
def store(tmp_path):
    return str(tmp_path / "k8sim.db")


def check_store(store, earlier):
    first, *cut = Store(store).logs()
    assert list(first.events()) == earlier
    assert cut
    for log in cut:
        check_prefix(log)


def test_a_killed_run_is_a_prefix_of_whole_instants(tmp_path, store):
    assert kill_at_random(tmp_path, store, 2)["a prefix"]


def test_two_processes_write_while_a_third_reads_and_ctrl_c_ends_them_cleanly(tmp_path, store):
    earlier = earlier_run(store)
    with start(tmp_path, store) as one, start(tmp_path, store) as other:
        try:
            await_runs(store, 3, one, other)
            meanwhile = Store(store).log()
            read_meanwhile = list(meanwhile.events())
        finally:
            one.send_signal(signal.SIGINT)
            other.send_signal(signal.SIGINT)
        assert one.stderr.read() == other.stderr.read() == ""
    assert one.returncode == other.returncode == 130
    assert list(meanwhile.events()) == read_meanwhile
    check_prefix(meanwhile)
    check_store(store, earlier)


def test_reading_a_table_leaves_the_write_ahead_log_of_an_open_connection(store):
    earlier_run(store)
    with closing(sqlite3.connect(store)) as notebook:
        notebook.execute("SELECT * FROM runs").fetchall()
        earlier_run(store)
        assert k8sim.open(store).pods().height == 2
        assert Path(f"{store}-wal").exists()
        assert notebook.execute("SELECT count(*) FROM runs").fetchall() == [(2,)]


def test_a_full_disk_ends_the_run_with_a_message(tmp_path, store):
    earlier = earlier_run(store)
    with start(tmp_path, store, largest_file=1_500_000) as cramped:
        assert "full" in cramped.stderr.read()
    assert cramped.returncode == 2
    check_store(store, earlier)


def test_a_lost_connection_ends_the_run_with_a_message(tmp_path, postgres_server, postgres_url):
    earlier = earlier_run(postgres_url)
    name = postgres_url.rpartition("/")[2]
    psycopg = pytest.importorskip("psycopg")
    with (
        psycopg.connect(f"{postgres_server}/postgres", autocommit=True) as admin,
        start(tmp_path, postgres_url) as cut,
    ):
        await_runs(postgres_url, 2, cut)
        while cut.poll() is None:
            admin.execute(
                "SELECT pg_terminate_backend(pid), pg_sleep(0.01) FROM pg_stat_activity "
                "WHERE datname = %s",
                [name],
            )
        message = cut.stderr.read()
    assert cut.returncode == 2
    assert name in message
    assert postgres.PASSWORD not in message
    check_store(postgres_url, earlier)


def test_a_store_that_fails_during_a_command_ends_the_run_and_not_just_the_step(store, monkeypatch):
    def full(*_):
        raise StoreError("the disk is full")

    monkeypatch.setattr(runner, "BATCH", 1)
    monkeypatch.setattr(writer.Writer, "write", full)
    many = [node(f"n{number}") for number in range(4100)]
    with pytest.raises(k8sim.InputError, match="the disk is full"):
        play([], ("1m", many), store=store)


@pytest.mark.parametrize("message", LATE_MISTAKES)
@pytest.mark.parametrize("batch", [1, 10**6], ids=["long", "short"])
def test_a_mistake_found_at_the_end_leaves_the_latest_run_as_it_was(
    store, monkeypatch, message, batch
):
    monkeypatch.setattr(runner, "BATCH", batch)
    earlier = earlier_run(store)
    with pytest.raises(k8sim.InputError, match=message):
        play(CLUSTER, *RESTARTS, until="20m", store=store, **LATE_MISTAKES[message])
    assert [list(log.events()) for log in Store(store).logs()] == [earlier]
    with Store(store).database.connect() as sql:
        assert sql.exec_driver_sql("SELECT max(run) FROM events").scalar() == 1 + (batch == 1)


def test_a_fork_that_is_refused_late_leaves_the_latest_run_as_it_was(store, monkeypatch):
    monkeypatch.setattr(runner, "BATCH", 1)
    run = play(CLUSTER, *RESTARTS, until="20m", store=store)
    with pytest.raises(k8sim.InputError, match="there is no pod 'nobody'"):
        run.fork("19m", [{"fail": {"kind": "crash", "pods": ["nobody"]}}], store=store)
    assert Store(store).runs() == [run.info]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"faults": {"fail": {"nodes": "n2"}, "mtbf": "1d", "mttr": "1h"}}, "no node ever matches"),
        ({"timeline": {"at": "9y", "fail": {"nodes": "n2"}}}, "step 1: there is no node 'n2'"),
        ({"expect": {"availability": 1, "workloads": "webb"}}, "did you mean 'web'"),
    ],
)
def test_a_name_that_nothing_can_ever_have_is_found_at_the_start(mistake, message):
    simulations = []
    inputs = load_inputs({"until": "10y", "cluster": CLUSTER} | mistake)
    with pytest.raises(k8sim.InputError, match=message):
        runner.simulate(inputs, observe=simulations.append)
    assert simulations[0].now == 0
