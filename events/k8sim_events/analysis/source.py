"""A log as frames, each read once."""

from collections.abc import Callable, Hashable
from functools import cache, cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeAlias, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from k8sim_events.durations import SECOND
from k8sim_events.facts import EVENT_TYPES, Event, type_names
from k8sim_events.facts.run import WarmUpEnded
from k8sim_events.store.log import Log

P = ParamSpec("P")
T = TypeVar("T")
Type: TypeAlias = pl.DataType | type[pl.DataType]

LABELS = pl.Map(pl.String, pl.String)
OWNERS = pl.List(pl.Struct({"kind": pl.String, "name": pl.String, "controller": pl.Boolean}))

_TYPE = pl.Enum([*EVENT_TYPES, "unknown"])


class Source:
    """Analyses place things by sequence number, and turn those into times last.

    The log is read a whole column at a time, when one is first needed. See `stretches` for the
    sources that hold only a part of a long log.
    """

    def __init__(self, log: Log) -> None:
        self.log = log
        self.cache: dict[Hashable, Any] = {}
        self.whole: Source | None = None
        """Of which it is a part."""
        self.start_us, self.end_us = 0, log.info.end_us
        """The time that it measures."""
        self.first_seq, self.last = 1, True
        """Where its own events begin, and whether they reach the end of the run."""

    def column(self, name: str) -> pl.Series:
        """One of the log's columns, for every event up to the run's end."""
        if name not in self.cache:
            values = self._column(name)
            if name == "type":
                values = values.cast(_TYPE, strict=False).fill_null("unknown")
            self.cache[name] = values.rechunk()
        found: pl.Series = self.cache[name]
        return found

    def _column(self, name: str) -> pl.Series:
        return self.log.frame([name]).to_series().head(len(self._times) - 1)

    def _seqs(self, rows: pl.Series) -> pl.Series:
        return rows.cast(pl.Int64) + 1

    def _rows(self, seq: pl.Expr) -> pl.Expr:
        return seq.clip(upper_bound=len(self._times)) - 1

    def _event_times(self) -> pl.Series:
        times = self.log.frame(["time_us"]).to_series()
        return times.head(times.search_sorted(self.end_us, side="right"))

    @cached_property
    def _times(self) -> pl.Series:
        """Of each event, and then of the end."""
        times = self._event_times().clip(lower_bound=0)  # so a warm-up takes no time
        return pl.concat([times, pl.Series([self.end_us])], rechunk=True)

    def read(self, bases: type[Event] | tuple[type[Event], ...], *columns: str) -> pl.DataFrame:
        """`seq` and `columns` of the events of these types and their subtypes, in order."""
        if (bases, columns) not in self.cache:
            wanted = _flags(*bases) if isinstance(bases, tuple) else _flags(bases)
            places = np.flatnonzero(wanted.take(self.column("type").to_physical().to_numpy()))
            rows = pl.Series("seq", places.astype(np.uint32))
            self.cache[bases, columns] = pl.DataFrame(
                [self._seqs(rows), *(self.column(c).gather(rows) for c in columns)]
            )
        found: pl.DataFrame = self.cache[bases, columns]
        return found

    def time_us(self, seq: str | pl.Expr) -> pl.Expr:
        """When an event happened. A number past the last event stands for the end of the run."""
        seq = pl.col(seq) if isinstance(seq, str) else seq
        return pl.lit(self._times).gather(self._rows(seq)).alias(seq.meta.output_name())

    def measured_us(self, seq: str) -> pl.Expr:
        """`time_us`, but no earlier than the time that this source measures."""
        time = self.time_us(seq)
        return time.clip(lower_bound=self.start_us) if self.start_us else time

    def time(self, seq: str | pl.Expr) -> pl.Expr:
        return duration(self.time_us(seq))

    def so_far(self, name: str, rows: pl.DataFrame) -> pl.DataFrame:
        """`rows`, after any that the earlier stretches of the log had under this name."""
        return rows


@cache
def _flags(*bases: type[Event]) -> NDArray[np.bool_]:
    """For each member of `_TYPE`, whether it is one of these."""
    return np.isin(_TYPE.categories.to_list(), list(type_names(*bases)))


def shared(build: Callable[Concatenate[Source, P], T]) -> Callable[Concatenate[Source, P], T]:
    """Have `build` run once for each source and arguments, however many tables need it."""

    @wraps(build)
    def cached(source: Source, /, *args: P.args, **options: P.kwargs) -> T:
        key = build, repr((args, options))  # they may be dicts
        if key not in source.cache:
            source.cache[key] = build(source, *args, **options)
        found: T = source.cache[key]
        return found

    return cached


@shared
def shapes(source: Source) -> pl.DataFrame:
    return shapes(source.whole) if source.whole else source.log.shapes()


def after_warm_up(source: Source, seq: str, *others: type[Event]) -> pl.Expr:
    """Whether an event came after a trial's warm-up, and after any event of these types."""
    return pl.col(seq) > (source.read((WarmUpEnded, *others))["seq"].max() or 0)


def duration(microseconds: str | pl.Expr) -> pl.Expr:
    column = pl.col(microseconds) if isinstance(microseconds, str) else microseconds
    return column.cast(pl.Duration("us"))


def seconds(durations: str | pl.Expr) -> pl.Expr:
    """Rounded, as polars divides by multiplying, which makes 0.1 into 0.09999999999999999."""
    column = pl.col(durations) if isinstance(durations, str) else durations
    return (column.dt.total_microseconds() / SECOND).round(6)


@cache
def is_a(*bases: type[Event]) -> pl.Expr:
    return pl.col("type").is_in(type_names(*bases))


def type_name(column: str = "type") -> pl.Expr:
    return pl.col(column).cast(pl.String)


def decode(events: pl.DataFrame, **fields: Type) -> pl.DataFrame:
    """Replace `data` with some of its fields, each null where the event left it at its default."""
    # In slices, since polars first builds a tree of all the JSON, many times its size.
    slices = list(events["data"].to_frame().iter_slices(4096)) or [events]
    decoded = pl.concat([each["data"].str.json_decode(pl.Struct(fields)) for each in slices])
    return events.with_columns(decoded.rechunk()).unnest("data")


def struct(**fields: Type) -> pl.Struct:
    return pl.Struct(fields)


def at(column: str, *path: str) -> pl.Expr:
    """A field within nested structs."""
    found = pl.col(column)
    for name in path:
        found = found.struct.field(name)
    return found


def ref_parts(refs: str | pl.Series) -> list[pl.Expr]:
    """`kind`, `namespace` and `name` of a ref; the namespace of a cluster-wide object is null.

    A named column is split anew for each part, so give a long one as a Series.
    """
    split = (pl.col(refs) if isinstance(refs, str) else refs).str.splitn("/", 3)
    parts = (split if isinstance(split, pl.Expr) else pl.lit(split)).struct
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
