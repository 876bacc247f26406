"""A store that may not be written is read whole, and left as it was."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from sqlalchemy import text

from k8sim_events.store.read_only import ReadOnlyFile
from tests.dependability.cuts import await_runs, earlier_run, start
from tests.support import deployment, node, play

IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
HEEDING_MODES = ["setpriv", "--bounding-set=-dac_override"] if IS_ROOT else []
pytestmark = pytest.mark.skipif(
    os.name != "posix" or (IS_ROOT and not shutil.which("setpriv")), reason="modes do not bind"
)
READ = """
import sys, k8sim
run = k8sim.open(sys.argv[1])
print(run.log.info.id, run.pods().height, len(run.log.state_at(None).pods))
"""
READ_OFTEN = """
import sys
from itertools import islice
from k8sim_events.store.sql import Store
log = Store(sys.argv[1]).log()
for _ in range(2):
    seqs = [event.seq for event in islice(log.events(), 25_000)]
    assert seqs == list(range(1, min(log.frame(["seq"]).height, 25_000) + 1))
print(log.info.id)
"""


def python(*arguments):
    command = [*HEEDING_MODES, sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def store(tmp_path):
    folder = tmp_path / "runs #1?"
    folder.mkdir()
    play([node("n1"), deployment("web", 3)], store=folder / "run.db")
    yield folder / "run.db"
    folder.chmod(0o755)


@pytest.mark.parametrize("what", ["file", "folder"])
def test_it_is_read_untouched_and_a_run_is_refused_before_it_starts(store, tmp_path, what):
    (store if what == "file" else store.parent).chmod(0o555)
    before = contents(store.parent)
    assert python("-c", READ, store).stdout == "1 3 3\n"
    (tmp_path / "s.yaml").write_text("until: 1m")
    refused = python("-m", "k8sim", "run", tmp_path / "s.yaml", "--store", store)
    assert (refused.returncode, "is read-only" in refused.stderr) == (2, True)
    assert contents(store.parent) == before


@pytest.mark.parametrize("left", [("", "-wal"), ("", "-wal", "-shm")])
def test_a_run_that_is_only_in_the_write_ahead_log_is_not_missed(store, tmp_path, left):
    copy = tmp_path / "copy"
    copy.mkdir()
    with closing(sqlite3.connect(store)) as holder:
        holder.execute("SELECT * FROM runs").fetchall()
        play([node("n1"), deployment("web", 5)], store=store)
        subprocess.run(["cp", *(f"{store}{ending}" for ending in left), copy], check=True)
    for path in (*copy.iterdir(), copy):
        path.chmod(0o555)
    before = contents(copy)
    assert python("-c", READ, copy / store.name).stdout == "2 5 5\n"
    assert contents(copy) == before
    copy.chmod(0o755)


def test_what_was_read_while_the_file_changed_is_read_again(store):
    counts = []

    def count_runs(connection):
        counts.append(connection.scalar(text("SELECT count(*) FROM runs")))
        if len(counts) == 1:
            earlier_run(str(store))
        return counts[-1]

    assert ReadOnlyFile(store, 60).read(count_runs) == 2


@pytest.mark.skipif(not IS_ROOT, reason="the writer needs rights that the reader lacks")
@pytest.mark.parametrize("folder_mode", [0o555, 0o755])
def test_it_is_read_while_its_owner_writes(store, tmp_path, folder_mode):
    store.chmod(0o444)
    store.parent.chmod(folder_mode)
    with start(tmp_path, str(store)) as writer:
        try:
            await_runs(str(store), 2, writer)
            read = python("-c", READ_OFTEN, store)
        finally:
            writer.send_signal(signal.SIGINT)
        assert writer.stderr.read() == ""
    assert (read.stdout, read.stderr) == ("2\n", "")
