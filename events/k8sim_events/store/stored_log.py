"""Reading one run from a database."""

import zlib
from collections.abc import Callable, Collection, Generator, Sequence, Set
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import msgspec
from sqlalchemy import Select, Table, select

from k8sim_events import __version__
from k8sim_events.facts import EVENT_TYPES, Event
from k8sim_events.objects.pod import PodSpec
from k8sim_events.objects.shape import Shape
from k8sim_events.state import State
from k8sim_events.state.snapshot import Snapshot
from k8sim_events.store import schema
from k8sim_events.store.database import Database, StoreError
from k8sim_events.store.log import COLUMNS, Log, RunInfo
from k8sim_events.store.rows import EVENT_COLUMNS, SHAPE_COLUMNS, RowDecoder

if TYPE_CHECKING:
    import polars as pl

_SPECS_FETCHED_SINGLY = 20
_ROWS_AT_ONCE = 10_000
_ROWS_IN_A_PIECE = 150_000
_MOST_PARAMETERS = 1000


class StoredLog(Log):
    """A run as it stood when opened, however far its writer has come since."""

    def __init__(self, database: Database, info: RunInfo, last_seq: int) -> None:
        self.info = info
        self._database = database
        self._last_seq = last_seq
        self._specs: dict[str, str] = {}
        self._shapes: dict[str, Shape] = {}
        self._decoder = RowDecoder(self._shape)
        self._latest_copies: dict[range, list[bytes]] = {}
        self._latest_rows: dict[range, pl.DataFrame] = {}
        """A reader asks for one column after another of the same events."""

    def inputs(self) -> bytes:
        [row] = self._database.fetch(self._select(schema.inputs, ["json_zlib"]))
        return zlib.decompress(row.json_zlib)

    def events(
        self,
        *,
        after_seq: int = 0,
        until: int | None = None,
        types: Collection[str] | None = None,
        subject: str | Set[str] | None = None,
        mentioning: Collection[str] = (),
    ) -> Generator[Event, None, None]:
        subjects = {subject} if isinstance(subject, str) else subject
        if types is not None or subjects is not None:
            search = partial(_search, types=types, subjects=subjects, mentioning=mentioning)
            for block in (block for block in self._blocks if block[-1] > after_seq):
                for found in self._from_copies([block], search).iter_rows():
                    if until is not None and found[1] > until:
                        return
                    if found[0] > after_seq:
                        yield self._event(found)
            after_seq = max(after_seq, self._tail.start - 1)
        column = schema.events.c
        query = self._select_events(COLUMNS, types).limit(_ROWS_AT_ONCE)
        if subjects is not None and len(subjects) <= _MOST_PARAMETERS:
            query = query.where(column.subject.in_(subjects))
        if until is not None and (types is not None or subjects is not None):
            query = query.where(column.time_us <= until)
        while True:  # no transaction stays open, so a read-only store needs no lock
            rows = self._database.fetch(query.where(column.seq > after_seq))
            for row in rows:
                if until is not None and row[1] > until:  # a filter would scan the rest
                    return
                if subjects is None or row[3] in subjects:
                    yield self._event(row)
            if len(rows) < _ROWS_AT_ONCE:
                return
            after_seq = rows[-1][0]

    def event(self, seq: int) -> Event:
        query = self._select(schema.events, COLUMNS).where(schema.events.c.seq == seq)
        [row] = self._database.fetch(query)
        return self._event(row)

    def frame(
        self,
        columns: Sequence[str] = COLUMNS,
        types: Collection[str] | None = None,
        piece: range | None = None,
    ) -> "pl.DataFrame":
        import polars as pl

        def chosen(events: "pl.LazyFrame") -> "pl.LazyFrame":
            return _matching(events, types).select(columns)

        if piece and piece in self._blocks:
            return self._from_copies([piece], chosen)
        parts = [self._from_copies(self._blocks, chosen)] if self._blocks and not piece else []
        return pl.concat([*parts, chosen(self._rows(piece or self._tail).lazy()).collect()])

    def pieces(self) -> Sequence[range]:
        tail, size = self._tail, _ROWS_IN_A_PIECE
        return [*self._blocks, *(tail[at : at + size] for at in range(0, len(tail), size))]

    @cached_property
    def _blocks(self) -> list[range]:
        """The events of each columnar copy, as far as those follow on from the start."""
        query = self._select(schema.blocks, ["first_seq", "last_seq"])
        blocks, covered = [], 0
        for first, last in self._database.fetch(query.order_by(schema.blocks.c.first_seq)):
            if first == covered + 1 and last <= self._last_seq:
                blocks.append(range(first, last + 1))
                covered = last
        return blocks

    @property
    def _tail(self) -> range:
        """The events that have no columnar copy."""
        return range(self._blocks[-1].stop if self._blocks else 1, self._last_seq + 1)

    def _from_copies(
        self, blocks: Sequence[range], ask: Callable[["pl.LazyFrame"], "pl.LazyFrame"]
    ) -> "pl.DataFrame":
        """Of blocks that follow each other. Rows stand in for a copy that is gone or damaged."""
        import polars as pl

        first_seq, seqs = schema.blocks.c.first_seq, range(blocks[0].start, blocks[-1].stop)
        query = self._select(schema.blocks, ["parquet"]).where(first_seq.between(seqs[0], seqs[-1]))
        if seqs not in self._latest_copies:
            rows = self._database.fetch(query.order_by(first_seq))
            self._latest_copies = {seqs: [row.parquet for row in rows]}
        if len(copies := self._latest_copies[seqs]) == len(blocks):
            with suppress(pl.exceptions.ComputeError):
                return ask(pl.scan_parquet(copies)).collect()
        return ask(self._rows(seqs).lazy()).collect()

    def _rows(self, seqs: range) -> "pl.DataFrame":
        if seqs not in self._latest_rows:
            within = schema.events.c.seq.between(seqs.start, seqs.stop - 1)
            query = self._select_events(COLUMNS, None).where(within)
            self._latest_rows = {seqs: self._read(query, EVENT_COLUMNS)}
        return self._latest_rows[seqs]

    def shapes(self) -> "pl.DataFrame":
        return self._read(self._select(schema.shapes, list(SHAPE_COLUMNS)), SHAPE_COLUMNS)

    def head_start(self, time: int) -> tuple[State, int]:
        column = schema.snapshots.c
        query = (
            self._select(schema.snapshots, ["seq", "json_zlib"])
            .where(column.time_us <= time, column.seq <= self._last_seq)
            .order_by(column.seq.desc())
            .limit(1)
        )
        row = next(iter(self._database.fetch(query)), None)
        if row is None or self.info.product_version != __version__:  # another version's cache
            return super().head_start(time)
        try:
            snapshot: Snapshot = self._decoder.decode(Snapshot, zlib.decompress(row.json_zlib))
        except (zlib.error, msgspec.DecodeError):  # it is only a cache
            return super().head_start(time)
        return snapshot.restore(self.info.start), row.seq

    def _select(self, table: Table, columns: Sequence[str]) -> Select[Any]:
        return select(*(table.c[name] for name in columns)).where(table.c.run == self.info.id)

    def _select_events(self, columns: Sequence[str], types: Collection[str] | None) -> Select[Any]:
        column = schema.events.c
        query = self._select(schema.events, columns).where(column.seq <= self._last_seq)
        if types is not None:
            query = query.where(column.type.in_(sorted(types)))
        return query.order_by(column.seq)

    def _read(self, query: Select[Any], columns: dict[str, type]) -> "pl.DataFrame":
        return self._database.read_frame(query).cast(dict(columns))  # type: ignore[arg-type]

    def _event(self, row: Sequence[Any]) -> Event:
        if row[2] not in EVENT_TYPES:
            raise StoreError(
                f"{self._database.name}: run {self.info.id} was written by k8sim "
                f"{self.info.product_version} and holds {row[2]} events; upgrade k8sim"
            )
        return self._decoder.event(row)

    def _shape(self, shape_id: str) -> Shape:
        if shape_id not in self._shapes:
            if shape_id not in self._specs:
                query = self._select(schema.shapes, ["id", "spec"])
                if len(self._shapes) < _SPECS_FETCHED_SINGLY:  # `why` needs few, a fold all
                    query = query.where(schema.shapes.c.id == shape_id)
                self._specs.update((row.id, row.spec) for row in self._database.fetch(query))
            spec = msgspec.json.decode(self._specs.pop(shape_id), type=PodSpec)
            self._shapes[shape_id] = Shape(spec)
        return self._shapes[shape_id]


def _matching(events: "pl.LazyFrame", types: Collection[str] | None) -> "pl.LazyFrame":
    import polars as pl

    return events if types is None else events.filter(pl.col("type").is_in(list(types)))


def _search(
    block: "pl.LazyFrame",
    types: Collection[str] | None,
    subjects: Set[str] | None,
    mentioning: Collection[str],
) -> "pl.LazyFrame":
    """The rows have no index, and a columnar copy is far quicker to look through."""
    import polars as pl

    found = _matching(block, types)
    if subjects is not None:
        found = found.filter(pl.col("subject").is_in(list(subjects)))
    if mentioning:
        found = found.filter(pl.col("data").str.contains_any(list(mentioning)))
    return found
