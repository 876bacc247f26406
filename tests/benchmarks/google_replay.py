"""Replay Google's 2011 sample in full into SQLite, and check the stored log against its facts.

python -m tests.benchmarks.google_replay FOLDER   # holding machine_events/ and task_events/
"""

import resource
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import k8sim
from k8sim.garbage import rare_collections
from k8sim.traces.formats.google import SCALE
from k8sim_events.objects.quantity import amounts


def check(run):
    start = run.log.state_at(0)
    assert (len(start.nodes), len(start.pods)) == (12_477, 132_982)
    for name, share in (("cpu", 1.135), ("memory", 0.933)):
        asked = sum(pod.shape.requests.get(name, 0) for pod in start.pods.values())
        room = sum(amounts(node.status.allocatable)[name] for node in start.nodes.values())
        assert round(asked / SCALE / room, 3) == share, (name, asked / SCALE / room)
    tasks = run.pods()["name"].unique()
    assert len(tasks) == 190_926, len(tasks)
    assert tasks.str.split("-").list.get(1).n_unique() == 4_895


def main(folder):
    files = [next((folder / part).iterdir()) for part in ("machine_events", "task_events")]
    with TemporaryDirectory() as scratch, rare_collections():
        store = Path(scratch, "google.db")
        run = k8sim.replay("google-2011", *files, store=store)
        replayed = time.process_time()
        print(run.summary())
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
        print(f"CPU: {replayed:.1f} s, and {time.process_time():.1f} s with the summary")
        print(f"Memory: {peak} MiB. Store: {store.stat().st_size >> 20} MiB", flush=True)
        check(k8sim.open(store))
        print("The stored log has the sample's facts.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
