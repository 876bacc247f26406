"""A log as frames, each read once."""

from collections.abc import Callable, Hashable
from functools import cache, cached_property, wraps
from typing import Any, TypeAlias, TypeVar

import polars as pl

from k8sim_events.facts import EVENT_TYPES, Event, type_names
from k8sim_events.facts.base import PodEvent
from k8sim_events.store.log import Log

T = TypeVar("T")
Type: TypeAlias = pl.DataType | type[pl.DataType]

LABELS = pl.Map(pl.String, pl.String)
OWNERS = pl.List(pl.Struct({"kind": pl.String, "name": pl.String, "controller": pl.Boolean}))


_TYPE = pl.Enum(list(EVENT_TYPES))
_FEW = [name for name, kind in EVENT_TYPES.items() if not issubclass(kind, PodEvent)]
"""The types whose text is read at one go: all but what befalls a pod after its creation."""
_TEXT = ("subject", "data")


class Source:
    """Analyses place things by sequence number, and turn those into times last.

    Any read scans the store, at 0.07 s a million events before it returns a row. So most tables
    make just two: the short columns of every event, and the text of `_FEW`.
    """

    def __init__(self, log: Log) -> None:
        self.log = log
        self.end_us = log.info.end_us
        self.cache: dict[Hashable, Any] = {}

    @cached_property
    def envelopes(self) -> pl.DataFrame:
        """Every event up to the run's end, without its subject and data."""
        frame = self.log.frame(["time_us", "type", "born", "node", "cause"])
        frame = frame.head(frame["time_us"].search_sorted(self.end_us, side="right"))
        return frame.with_columns(
            pl.col("type").cast(_TYPE, strict=False), seq=pl.int_range(1, pl.len() + 1)
        ).rechunk()

    @cached_property
    def _times(self) -> pl.Series:
        """Of each event, and then of the end."""
        return pl.concat([self.envelopes["time_us"], pl.Series([self.end_us])], rechunk=True)

    def read(self, bases: type[Event] | tuple[type[Event], ...], *columns: str) -> pl.DataFrame:
        """`seq` and `columns` of the events of these types and their subtypes, in order."""
        key = (bases, columns)
        if key not in self.cache:
            self.cache[key] = self._read(bases if isinstance(bases, tuple) else (bases,), columns)
        found: pl.DataFrame = self.cache[key]
        return found

    def _read(self, bases: tuple[type[Event], ...], columns: tuple[str, ...]) -> pl.DataFrame:
        names = type_names(*bases)
        text = [name for name in columns if name in _TEXT]
        if text and set(names) <= set(_FEW):
            return self._few.filter(is_a(*bases))[["seq", *columns]]
        rows = self.envelopes[["seq", "type", "born", "node"]].filter(is_a(*bases))
        if text and rows.is_empty():
            rows = rows.with_columns(pl.lit(None, pl.String).alias(name) for name in text)
        elif text:
            rows = rows.hstack(self.log.frame(text, names).head(len(rows)))
        return rows[["seq", *columns]]

    @cached_property
    def _few(self) -> pl.DataFrame:
        rows = self.envelopes.filter(pl.col("type").is_in(_FEW))
        return rows.hstack(self.log.frame(_TEXT, _FEW).head(len(rows)))

    def time_us(self, seq: str | pl.Expr) -> pl.Expr:
        """When an event happened. A number past the last event stands for the end of the run."""
        seq = pl.col(seq) if isinstance(seq, str) else seq
        index = seq.clip(upper_bound=len(self._times)) - 1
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


@cache
def is_a(*bases: type[Event]) -> pl.Expr:
    return pl.col("type").is_in(type_names(*bases))


def type_name(column: str = "type") -> pl.Expr:
    return pl.col(column).cast(pl.String)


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
