"""A log as frames, each read once."""

from collections.abc import Callable, Hashable
from functools import cached_property, wraps
from typing import Any, TypeAlias, TypeVar

import polars as pl

from k8sim_events.facts import Event, type_names
from k8sim_events.store.log import Log

T = TypeVar("T")
Type: TypeAlias = pl.DataType | type[pl.DataType]

LABELS = pl.Map(pl.String, pl.String)
OWNERS = pl.List(pl.Struct({"kind": pl.String, "name": pl.String, "controller": pl.Boolean}))


class Source:
    """Analyses place things by sequence number, and turn those into times last."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self.end_us = log.info.end_us
        self.cache: dict[Hashable, Any] = {}

    @cached_property
    def _times(self) -> pl.Series:
        """Of each event, and then of the end. A run under way may have written past its end."""
        times = self.log.frame(["time_us"]).to_series()
        return pl.concat([times.filter(times <= self.end_us), pl.Series([self.end_us])])

    @property
    def count(self) -> int:
        return len(self._times) - 1

    def read(self, bases: type[Event] | tuple[type[Event], ...], *columns: str) -> pl.DataFrame:
        """`seq` and `columns` of the events of these types and their subtypes, in order."""
        key = (bases, columns)
        if key not in self.cache:
            types = type_names(*(bases if isinstance(bases, tuple) else (bases,)))
            frame = self.log.frame(["seq", *columns], types)
            self.cache[key] = frame.head(frame["seq"].search_sorted(self.count, side="right"))
        found: pl.DataFrame = self.cache[key]
        return found

    def time_us(self, seq: str | pl.Expr) -> pl.Expr:
        """When an event happened. A number past the last event stands for the end of the run."""
        seq = pl.col(seq) if isinstance(seq, str) else seq
        index = seq.clip(upper_bound=self.count + 1) - 1
        return pl.lit(self._times).gather(index).alias(seq.meta.output_name())

    def time(self, seq: str | pl.Expr) -> pl.Expr:
        return duration(self.time_us(seq))


def shared(build: Callable[[Source], T]) -> Callable[[Source], T]:
    """Have `build` run once for each source, however many tables need it."""

    @wraps(build)
    def cached(source: Source) -> T:
        if build not in source.cache:
            source.cache[build] = build(source)
        found: T = source.cache[build]
        return found

    return cached


def duration(microseconds: str | pl.Expr) -> pl.Expr:
    column = pl.col(microseconds) if isinstance(microseconds, str) else microseconds
    return column.cast(pl.Duration("us"))


def is_a(*bases: type[Event]) -> pl.Expr:
    return pl.col("type").is_in(type_names(*bases))


def decode(events: pl.DataFrame, **fields: Type) -> pl.DataFrame:
    """Replace `data` with some of its fields, each null where the event left it at its default."""
    return events.with_columns(pl.col("data").str.json_decode(pl.Struct(fields))).unnest("data")


def struct(**fields: Type) -> pl.Struct:
    return pl.Struct(fields)


def at(column: str, *path: str) -> pl.Expr:
    """A field within nested structs."""
    found = pl.col(column)
    for name in path:
        found = found.struct.field(name)
    return found


def ref_parts(column: str) -> list[pl.Expr]:
    """`kind`, `namespace` and `name` of a ref; the namespace of a cluster-wide object is null."""
    parts = pl.col(column).str.splitn("/", 3).struct
    middle, last = parts.field("field_1"), parts.field("field_2")
    return [
        parts.field("field_0").alias("kind"),
        pl.when(last.is_not_null()).then(middle).alias("namespace"),
        pl.coalesce(last, middle).alias("name"),
    ]


def controller_of(owners: pl.Expr, namespace: pl.Expr) -> pl.Expr:
    """The ref of the controller among `OWNERS`, or null."""
    owner = owners.list.filter(pl.element().struct.field("controller")).list.first().struct
    return pl.concat_str(owner.field("kind"), namespace, owner.field("name"), separator="/")


def ratio(part: pl.Expr, whole: pl.Expr) -> pl.Expr:
    """Null where there is no whole."""
    return pl.when(whole > 0).then(part / whole)
