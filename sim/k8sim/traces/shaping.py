"""A trace as the options make it: cut, sampled, sped up, scaled and looped."""

from collections import Counter
from collections.abc import Iterator
from itertools import count as rounds
from typing import Any, NamedTuple

import polars as pl

from k8sim.traces.options import Trace
from k8sim.traces.prepared import Prepared, batches, count, scan
from k8sim_events.durations import LONGEST, format_duration, parse_duration
from k8sim_events.errors import InputError

_TIME, _DURATION = pl.col("time_us"), pl.col("duration_us")


class Task(NamedTuple):
    time_us: int
    duration_us: int | None
    name: str
    job: str
    gang: int
    apart: bool
    cpu_millis: int
    memory_bytes: int
    gpu_millis: int
    gpu_models: str
    priority: int


class NodeChange(NamedTuple):
    time_us: int
    duration_us: int | None
    name: str
    change: str
    cpu_millis: int | None
    memory_bytes: int | None
    gpus: int
    gpu_model: str
    zone: str


class Shaped:
    """Times are the run's. What began before the window has time -1, and what is left to run."""

    def __init__(self, prepared: Prepared, trace: Trace, seed: int) -> None:
        self.prepared = prepared
        self.trace = trace
        self._seed = seed
        self._from = parse_duration(trace.since)
        self._to = prepared.end_us if trace.to is None else parse_duration(trace.to)
        if self._from > min(self._to, prepared.end_us):
            end = format_duration(min(self._to, prepared.end_us))
            raise InputError(f"`from` is after the end, which is at {end}")
        self.length_us = min(LONGEST, round((self._to - self._from) / trace.rate))
        if trace.loop and not self.length_us:
            raise InputError("a trace of no length cannot loop; give `to`")
        self.scale = prepared.scale if trace.scale is None else trace.scale

    def tasks(self) -> Iterator[Task]:
        return map(Task._make, self._rows(self.prepared.tasks, True))

    def node_changes(self) -> Iterator[NodeChange]:
        return map(NodeChange._make, self._rows(self.prepared.nodes, False))

    def task_frame(self) -> pl.LazyFrame:
        """The first round."""
        return self._shape(scan(self.prepared.tasks), True, 0)

    def node_frame(self) -> pl.LazyFrame:
        return self._shape(scan(self.prepared.nodes), False, 0)

    def left_out(self) -> Counter[str]:
        tasks, nodes = scan(self.prepared.tasks), scan(self.prepared.nodes)
        inside = self._inside()
        joins = nodes.filter(pl.col("change") == "join")
        return +Counter(
            {
                "tasks outside the window": count(tasks.filter(~inside)),
                "tasks not sampled": count(tasks.filter(inside, ~self._sampled(True))),
                "nodes not sampled": count(joins.filter(~self._sampled(False))),
            }
        )

    def _rows(self, parquet: Any, are_tasks: bool) -> Iterator[tuple[Any, ...]]:
        for turn in rounds():
            found = False
            for batch in batches(parquet):
                frame = self._shape(batch, are_tasks, turn).collect()
                found = found or not frame.is_empty()
                yield from frame.iter_rows()
            if not (found and self.trace.loop):
                return

    def _inside(self) -> pl.Expr:
        lasts = (self._from <= _TIME) | (self._from < _TIME + _DURATION).fill_null(True)
        return lasts & (self._to >= _TIME)

    def _sampled(self, are_tasks: bool) -> pl.Expr:
        """A gang is kept or left out as a whole."""
        key, share = pl.col("name"), self.trace.sample_nodes
        if are_tasks:
            key, share = pl.when(pl.col("gang") > 0).then("job").otherwise(key), self.trace.sample
        return key.hash(self._seed) % 2**32 < share * 2**32

    def _shape(self, frame: pl.LazyFrame, are_tasks: bool, turn: int) -> pl.LazyFrame:
        trace, since = self.trace, _TIME - self._from
        frame = frame.filter(self._inside(), self._sampled(are_tasks)).with_columns(
            time_us=pl.when(since < 0).then(-1).otherwise(_whole(since / trace.rate)),
            duration_us=(_DURATION + since.clip(upper_bound=0)).clip(upper_bound=LONGEST),
        )
        if are_tasks:
            sizes = pl.col("cpu_millis", "memory_bytes")
            frame = frame.with_columns(_whole(sizes * self.scale), pl.col("apart") & trace.apart)
        return self._looped(frame, are_tasks, turn) if trace.loop else frame

    def _looped(self, frame: pl.LazyFrame, are_tasks: bool, turn: int) -> pl.LazyFrame:
        """What has no end ends with its round, or it would pile up. The first nodes stay."""
        start = _TIME.clip(lower_bound=0)
        stays = pl.lit(False)
        if not are_tasks:
            stays = (_TIME <= 0) & (pl.col("change") == "join") & _DURATION.is_null()
        left = pl.when(~stays).then(self.length_us - start)
        frame = frame.with_columns(stays=stays, duration_us=_DURATION.fill_null(left))
        if turn:
            frame = frame.filter(~pl.col("stays")).with_columns(start + turn * self.length_us)
        if turn and are_tasks:
            renamed = pl.col("name", "job").str.replace("(.)$", f"${{1}}.r{turn + 1}")
            frame = frame.with_columns(renamed)
        return frame.drop("stays")


def _whole(value: pl.Expr) -> pl.Expr:
    return value.round().clip(upper_bound=2**62).cast(pl.Int64)
