"""What made format_1.db.gz and its tables: python -m tests.dependability.format_1

The fixture stands for users' old stores. Once format 1 is released, never make it again.
"""

import contextlib
import gzip
import json
import tempfile
from pathlib import Path

import polars as pl

import k8sim
from k8sim import runner
from k8sim.scenario.load import load_inputs
from k8sim_events.store import writer
from k8sim_events.store.sql import Store

STORE = Path(__file__).with_name("format_1.db.gz")
KNOWN = Path(__file__).with_name("format_1.json")
TRACES = Path(__file__).parents[2] / "traces"
EXAMPLES = ("shop", "descheduler", "spot-fallback", "gpu-claims")
BUSY = {
    "name": "cut off",
    "until": "1d",
    "cluster": [
        {"count": 6, "size": {"cpu": 4, "memory": "16Gi"}},
        TRACES / "descheduler/web.yaml",
    ],
    "faults": [{"fail": {"kind": "pod-kill", "selector": "app=web"}, "mtbf": "1m"}],
}
COLUMNS = {
    "availability": ["name", "availability", "downtime", "fewest_serving"],
    "outages": ["name", "start", "length"],
    "drains": ["node", "start", "outcome"],
}


def tables(run):
    """Columns that later versions may add to, but not change."""
    found = {
        name: run.table(name).select(columns).cast({pl.Duration: int}).rows()
        for name, columns in COLUMNS.items()
    }
    sizes = {name: len(run.table(name)) for name in ("events", "pods", "nodes")}
    return json.loads(json.dumps({"finished": run.info.finished, **sizes, **found}))


def interrupt(sim):
    def press_ctrl_c():
        if sim.seq > 9000:
            raise KeyboardInterrupt

    sim.now_and_then.append(press_ctrl_c)


def make(store):
    for name in EXAMPLES:
        k8sim.run(TRACES / name / "scenario.yaml", store=store)
    k8sim.study(TRACES / "shop/scenario.yaml", trials=2, workers=1, store=store)
    runner.BATCH = writer.BLOCK_EVERY = writer.SNAPSHOT_EVERY = 1
    with contextlib.suppress(KeyboardInterrupt):
        runner.simulate(load_inputs(BUSY), store=store, observe=interrupt)
    return [tables(k8sim.open(store, info.id)) for info in Store(store).runs()]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "k8sim.db")
        KNOWN.write_text("[\n" + ",\n".join(map(json.dumps, make(path))) + "\n]\n")
        STORE.write_bytes(gzip.compress(path.read_bytes(), mtime=0))
