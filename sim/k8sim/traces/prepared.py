"""A trace read once and sorted on to disk, from where replays stream it."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
import polars as pl

from k8sim.traces.formats import format_of
from k8sim.traces.model import NODES, TASKS, File, Remarks, conform
from k8sim.traces.recording import Recording
from k8sim.traces.sources import TraceInput
from k8sim.traces.tables import reading
from k8sim_events.durations import LONGEST
from k8sim_events.errors import InputError

BATCH = 20_000
"""Rows that are Python objects at one time."""
_REMEMBERED = 8


class Prepared(msgspec.Struct):
    """The fields of `Contents`, with the frames as Parquet: a path, or the bytes."""

    end_us: int
    nodes: Any
    tasks: Any
    recording: Recording | None
    fleet: int
    scale: float
    dropped: dict[str, int]
    notices: list[str]
    folder: Any = None
    """Deletes the files once nothing refers to it."""


_recent: dict[bytes, Prepared] = {}


def prepare(given: TraceInput, seed: int) -> Prepared:
    """Recent traces are not read again, as a comparison or a study would have them be."""
    if given.embedded:
        return msgspec.msgpack.decode(given.embedded, type=Prepared)
    trace = given.trace
    reader_sees = trace.format, trace.files, trace.columns, trace.size, trace.generate
    key = msgspec.json.encode([reader_sees, given.digests or seed])
    if key not in _recent:
        if len(_recent) >= _REMEMBERED:
            del _recent[next(iter(_recent))]
        _recent[key] = _read(given, seed)
    return _recent[key]


def _read(given: TraceInput, seed: int) -> Prepared:
    trace, remarks = given.trace, Remarks()
    files = list(map(File, given.paths(), trace.files))
    names = ", ".join(trace.files)
    folder = TemporaryDirectory(prefix="k8sim-trace-")
    nodes, tasks = Path(folder.name, "nodes"), Path(folder.name, "tasks")
    with reading(names):
        found = format_of(trace).read(files, trace, seed, remarks)
        if found.end_us > LONGEST:
            raise InputError(f"{names}: lasts longer than the limit of 100 years; check its units")
        conform(found.nodes, NODES).sink_parquet(nodes, row_group_size=BATCH)
        conform(found.tasks, TASKS).sink_parquet(tasks, row_group_size=BATCH)
    told = dict(remarks.dropped), remarks.notices
    return Prepared(
        found.end_us, nodes, tasks, found.recording, found.fleet, found.scale, *told, folder
    )


def scan(parquet: Path | bytes) -> pl.LazyFrame:
    return pl.scan_parquet(parquet, glob=False)


def batches(parquet: Path | bytes) -> Iterator[pl.LazyFrame]:
    for offset in range(0, count(scan(parquet)), BATCH):
        yield scan(parquet).slice(offset, BATCH)


def count(frame: pl.LazyFrame) -> int:
    return int(frame.select(pl.len()).collect().item())
