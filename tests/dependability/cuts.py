"""Kills runs at random moments, and checks what each leaves in the store.

python -m tests.dependability.cuts [COUNT [STORE]]
"""

import json
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from functools import cache
from pathlib import Path
from random import Random
from resource import RLIM_INFINITY

import k8sim
from k8sim_events.durations import HOUR
from k8sim_events.state.snapshot import Snapshot
from k8sim_events.store.sql import Store
from tests.support import deployment, node, play

ENDLESS = {
    "name": "endless",
    "until": "1y",
    "cluster": [node("n1"), node("n2"), deployment("web", 40, cpu="10m")],
    "faults": [
        {"fail": {"kind": "pod-kill", "selector": "app=web", "count": "100%"}, "mtbf": "1m"}
    ],
}
"""All pods go at once, so that instants are long and a cut is likely to fall inside one."""
CHILD = """
import resource, sys
from k8sim import runner
from k8sim.cli import script
runner.BATCH = 1
largest_file = int(sys.argv.pop(1))
resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
script()
"""


def start(folder, store, largest_file=RLIM_INFINITY):
    """`k8sim run` in a process of its own, writing a batch every few thousand events."""
    scenario = Path(folder, "endless.json")
    if not scenario.exists():
        scenario.write_text(json.dumps(ENDLESS))
    command = [sys.executable, "-c", CHILD, str(largest_file), "run", scenario, "--store", store]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)


def earlier_run(store):
    return list(play([node("n1"), deployment("db", 2)], store=store).log.events())


def await_runs(store, count, *writers):
    while len(Store(store).runs()) < count:
        assert all(writer.poll() is None for writer in writers)
        time.sleep(0.02)


@cache
def _uncut(hours):
    return k8sim.run(ENDLESS | {"until": f"{hours}h"}).log


def check_prefix(log):
    """It is all that an uncut run holds up to its end, and is measured only that far."""
    end = log.info.end_us
    uncut = _uncut(2 ** (end // HOUR).bit_length())
    events = list(log.events())
    assert not log.info.finished
    assert events == list(uncut.events(until=end))
    assert log.frame(["seq"])["seq"].to_list() == [event.seq for event in events]
    assert Snapshot.of(log.state_at()) == Snapshot.of(uncut.state_at(end))
    ended_then = k8sim.run(ENDLESS | {"until": f"{end}us"})
    assert k8sim.Run(log).availability().equals(ended_then.availability())


def kill_at_random(folder, store, count):
    """How many of the kills left a run, and how many came before its first batch."""
    chance, outcomes = Random(1), Counter()
    earlier = earlier_run(store)
    for _ in range(count):
        before = len(Store(store).runs())
        with start(folder, store) as writer:
            if chance.random() < 0.8:
                await_runs(store, before + 1, writer)
            time.sleep(chance.uniform(0, 0.4))
            writer.send_signal(chance.choice([signal.SIGKILL, signal.SIGTERM]))
        logs = Store(store).logs()
        assert list(logs[0].events()) == earlier
        for log in logs[before:]:
            check_prefix(log)
        outcomes["a prefix" if logs[before:] else "nothing"] += 1
    return outcomes


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        place = sys.argv[2] if sys.argv[2:] else f"{scratch}/k8sim.db"
        print(dict(kill_at_random(scratch, place, int(sys.argv[1]) if sys.argv[1:] else 50)))
