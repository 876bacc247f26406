"""A seeded batch workload: Poisson arrivals, log-normal run times, many small tasks and a few
that need most of a node."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from k8sim.traces.model import GIB, Contents, File, Remarks, last_time
from k8sim.traces.options import Synthetic, Trace
from k8sim_events.durations import SECOND

NODE_CORES, NODE_GIB = 32, 128
_CORES = (1, 2, 4, 8, 24)
_SHARES = (0.35, 0.3, 0.2, 0.1, 0.05)
_GIB_PER_CORE = (2, 3, 4)
_MEAN_SECONDS, _SIGMA = 1200, 1.0


def generate(wanted: Synthetic, seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Nodes and tasks, as tables that the `csv` format reads as they are."""
    chance, count = np.random.default_rng(seed), wanted.tasks
    cores = chance.choice(_CORES, count, p=_SHARES)
    gap = np.dot(_CORES, _SHARES) * _MEAN_SECONDS / (wanted.load * wanted.nodes * NODE_CORES)
    lengths = chance.lognormal(-(_SIGMA**2) / 2, _SIGMA, count) * _MEAN_SECONDS
    tasks = pl.DataFrame(
        {
            "time": chance.exponential(gap, count).cumsum().round(3),
            "duration": np.ceil(lengths).astype(np.int64),
            "cpu": cores,
            "memory": cores * chance.choice(_GIB_PER_CORE, count),
        }
    )
    nodes = pl.DataFrame({"cpu": [NODE_CORES] * wanted.nodes, "memory": NODE_GIB})
    return _named(nodes, "node"), _named(tasks, "task")


def read(files: Sequence[File], trace: Trace, seed: int, remarks: Remarks) -> Contents:
    nodes, tasks = (
        frame.lazy().with_columns(
            cpu_millis=pl.col("cpu") * 1000,
            memory_bytes=pl.col("memory").str.strip_suffix("Gi").cast(pl.Int64) * GIB,
        )
        for frame in generate(trace.generate or Synthetic(), seed)
    )
    tasks = tasks.with_columns(
        time_us=pl.col("time") * SECOND, duration_us=pl.col("duration") * SECOND
    )
    return Contents(last_time(tasks, "time_us"), nodes, tasks)


def _named(frame: pl.DataFrame, noun: str) -> pl.DataFrame:
    name = pl.format(f"{noun}-{{}}", pl.int_range(1, pl.len() + 1)).alias("name")
    return frame.select(name, pl.exclude("memory"), memory=pl.format("{}Gi", "memory"))
