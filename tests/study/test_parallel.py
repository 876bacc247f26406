import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

import k8sim
from k8sim.parallel import Crash, Workers, workers
from k8sim.studies.ledger import Ledger
from tests.conformance.reference.controlplane import free_port
from tests.study.cases import REPLICAS, SHAKY

GRID = SHAKY | {"variants": {REPLICAS: [1, 3]}}


def test_only_the_task_that_kills_its_worker_is_lost():
    def task(number):
        if number == 2:
            os._exit(1)
        return 12 // number

    with workers(2) as pool:
        outcomes = dict(pool.map(task, range(7)))
    assert "worker died" in outcomes.pop(2).message
    assert isinstance(outcomes[0], Crash)
    assert outcomes.pop(0).message.startswith("ZeroDivisionError")
    assert outcomes == {1: 12, 3: 4, 4: 3, 5: 2, 6: 2}


def test_a_script_needs_no_main_guard_and_its_plugin_travels(tmp_path):
    script = f"""
import numpy as np
import k8sim
from k8sim.scheduler import Plugin, register

@register
class Nowhere(Plugin):
    def filter(self, pod, rows):
        return np.zeros(len(rows), bool)

profile = {{"plugins": {{"multiPoint": {{"enabled": [{{"name": "Nowhere"}}]}}}}}}
study = k8sim.study({SHAKY!r}, 2, vary={{"scheduler.profiles": [[profile]]}}, workers=2)
print([round(each, 1) for each in study.availability()["availability"]])
"""
    (tmp_path / "script.py").write_text(script)
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == ("[1.0, 0.0]\n", "")


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers on loopback, in a folder that holds no scenario."""
    distributed = pytest.importorskip("distributed")
    port, home = free_port(), tmp_path / "cluster"
    home.mkdir()
    address = f"tcp://127.0.0.1:{port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *local]
            process = stack.enter_context(
                subprocess.Popen(command, cwd=home, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", str(port))
        started = [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with distributed.Client(address, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, started


def test_dask_gives_the_same_results_though_a_worker_is_killed_midway(cluster, monkeypatch):
    address, (doomed, _) = cluster
    local, add, finished = k8sim.study(GRID, 12), Ledger.add, []

    def add_and_kill(ledger, trial, outcome):
        finished.append(trial)
        if len(finished) == 4:
            doomed.kill()
        add(ledger, trial, outcome)

    monkeypatch.setattr(Ledger, "add", add_and_kill)
    remote = k8sim.study(GRID, 12, dask=address)
    assert doomed.wait() != 0
    assert remote.trials().equals(local.trials())
    assert remote.records() == local.records()
    with pytest.raises(k8sim.InputError, match="no workload is called 'db'"):
        k8sim.study(GRID, 12, dask=address, minimum={"db": 2})


def test_a_missing_extra_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(k8sim.InputError, match=r"pip install '\.\[dask\]'"):
        k8sim.study(SHAKY, dask="tcp://127.0.0.1:8786")


def test_work_that_must_be_whole_stops_at_a_crash_and_names_its_item():
    with pytest.raises(RuntimeError, match=r"(?s)the trial 0 crashed: .*ZeroDivisionError"):
        list(Workers().results(lambda number: 1 / number, [1, 0]))


def test_each_copy_has_the_parents_state_afresh_and_may_die_alone():
    script = """
import os
from k8sim.parallel import Copies
stock = [1, 2, 3]
print(sorted(Copies(2).map(lambda n: os._exit(9) if n == 1 else stock.pop(), range(4))))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    crash = Crash("its process ended with status 9")
    assert done.stdout == f"{[(0, 3), (1, crash), (2, 3), (3, 3)]}\n"


@pytest.mark.skipif(sys.platform == "win32", reason="it has no signal masks")
def test_workers_are_born_deaf_to_ctrl_c():
    """In a new process, since the first pool also starts Python's resource tracker."""
    script = (
        "import functools, signal; from k8sim import parallel\n"
        "mask = functools.partial(signal.pthread_sigmask, signal.SIG_BLOCK)\n"
        "with parallel.workers(2, None) as pool:\n"
        "    print({signal.SIGINT in found for _, found in pool.map(mask, [()] * 8)})\n"
        "print(signal.SIGINT in mask(()))"
    )
    said = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert said.stdout.split() == ["{True}", "False"]
