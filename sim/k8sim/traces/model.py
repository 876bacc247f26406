"""The neutral model that every format is read into.

Nodes and tasks are both spans: something begins at `time_us` and lasts `duration_us`, or for good
if that is null. So one rule cuts a window out of both, and one rule loops them.
"""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from k8sim.traces.recording import Recording

MIB = 2**20
GIB = 2**30


class Column(NamedTuple):
    type: type[pl.DataType]
    default: Any = None


NODES = {
    "time_us": Column(pl.Int64, 0),
    "duration_us": Column(pl.Int64),
    "name": Column(pl.String),
    "change": Column(pl.String, "join"),  # or resize, or fail
    "cpu_millis": Column(pl.Int64),
    "memory_bytes": Column(pl.Int64),
    "gpus": Column(pl.Int64, 0),
    "gpu_model": Column(pl.String, ""),
    "zone": Column(pl.String, ""),
}
TASKS = {
    "time_us": Column(pl.Int64),  # below 0 for a task that ran before the trace began
    "duration_us": Column(pl.Int64),
    "name": Column(pl.String),
    "job": Column(pl.String, ""),
    "gang": Column(pl.Int64, 0),  # how many of its job must start together
    "apart": Column(pl.Boolean, False),  # from the other tasks of its job
    "cpu_millis": Column(pl.Int64, 0),
    "memory_bytes": Column(pl.Int64, 0),
    "gpu_millis": Column(pl.Int64, 0),
    "gpu_models": Column(pl.String, ""),  # those acceptable, separated by |
    "priority": Column(pl.Int64, 0),
}


class File(NamedTuple):
    path: Path
    name: str
    """For messages. Never an absolute path."""


@dataclass
class Remarks:
    """What a reader has to tell the user."""

    dropped: Counter[str] = field(default_factory=Counter)
    """Rows, by the reason that they could not be used."""
    notices: list[str] = field(default_factory=list)


@dataclass
class Contents:
    """What a reader returns. Frames may be in any order, and lack columns that have a default."""

    end_us: int
    nodes: pl.LazyFrame | None = None
    tasks: pl.LazyFrame | None = None
    recording: Recording | None = None
    fleet: int = 0
    """For a trace of faults, how many machines were watched, including any that never failed."""
    scale: float = 1.0
    """For requests, unless the user gives one."""


def conform(frame: pl.LazyFrame | None, columns: dict[str, Column]) -> pl.LazyFrame:
    """Just these columns, typed and with their defaults, in time order."""
    if frame is None:
        return pl.LazyFrame(schema={name: column.type for name, column in columns.items()})
    present = frame.collect_schema()

    def typed(name: str, column: Column) -> pl.Expr:
        value = pl.col(name) if name in present else pl.lit(None)
        if present.get(name) == pl.Float64:
            value = value.round()
        value = value.cast(column.type)
        return (value if column.default is None else value.fill_null(column.default)).alias(name)

    complete = frame.with_columns(typed(*each) for each in columns.items()).select(*columns)
    return complete.sort("time_us", maintain_order=True)


def object_name(text: pl.Expr) -> pl.Expr:
    """The nearest thing that is valid as both an object's name and a label's value."""
    plain = text.str.to_lowercase().str.replace_all("[^a-z0-9-]+", "-")
    name = plain.str.slice(0, 44).str.strip_chars("-")
    # Where letters are lost, a number keeps different texts apart.
    lossy = (name == "") | text.str.contains("[^ -~]|.{45}")
    marked = pl.concat_str(name, text.hash(0) % 10**9, separator="-").str.strip_chars("-")
    return pl.when(lossy).then(marked).otherwise(name)


def distinct(name: pl.Expr) -> pl.Expr:
    """Names with `.2`, `.3`, ... after those that repeat."""
    turn = pl.int_range(1, pl.len() + 1).over(name)
    return pl.when(turn == 1).then(name).otherwise(pl.concat_str(name, turn, separator="."))


def last_time(frame: pl.LazyFrame, *columns: str | pl.Expr) -> int:
    return round(frame.select(pl.max_horizontal(*columns).max()).collect().item() or 0)
