"""Appending one run to a database."""

import zlib
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from io import BytesIO

from sqlalchemy import Connection

from k8sim_events.errors import InputError
from k8sim_events.facts import Event
from k8sim_events.state import State
from k8sim_events.state.snapshot import Snapshot
from k8sim_events.store import schema
from k8sim_events.store.log import RunInfo
from k8sim_events.store.rows import EVENT_COLUMNS, Row, RowEncoder, shape_row, to_frame
from k8sim_events.store.sql import Store
from k8sim_events.store.stored_log import StoredLog

SNAPSHOT_EVERY = 150_000
"""Events, at the least. A large cluster's snapshots are further apart, to stay cheap."""
BLOCK_EVERY = 100_000
_SPECS_REMEMBERED = 100_000
_MOST_QUEUED = 5


class Writer:
    """Each batch is one transaction, so a run that is cut off is a prefix marked unfinished.

    Readers see it up to its last whole instant.
    The store is not touched before the first batch: a run that fails early leaves no trace.
    A thread takes the batches in turn, so that the database and zlib work while the run goes on.
    """

    def __init__(self, store: Store, info: RunInfo, inputs: Callable[[], bytes]) -> None:
        store.exists()  # refuse a wrong file now, not after a long run
        store.database.require_writable()
        self._store = store
        self._info = info
        self._inputs = inputs
        self._encoder = RowEncoder()
        self._written: set[str] = set()
        self._last_seq = 0
        self._whole: dict[str, int] = {}
        self._unblocked: list[Row] = []
        self._snapshot_seq = 0
        self._thread = ThreadPoolExecutor(1, "k8sim-writer")
        self._queued: deque[Future[None]] = deque()

    def write(self, events: list[Event], state: State) -> None:
        """`state` is what the run's events, up to the last of these, add up to."""
        queued = self._queued
        while queued and (queued[0].done() or len(queued) >= _MOST_QUEUED):
            queued[0].result()
            queued.popleft()
        batch, snapshot = events.copy(), self._snapshot(state, events[-1].seq)
        before = queued[-1] if queued else None

        def write() -> None:
            if before:
                before.result()  # a batch that failed must be the last, or the log has a gap
            self._write(batch, batch[-1].time, snapshot)

        queued.append(self._thread.submit(write))

    def close(self) -> None:
        """Wait for the batches that were handed over."""
        self._thread.shutdown()

    @property
    def began(self) -> bool:
        return bool(self._queued or self._last_seq)

    @contextmanager
    def refusing_bad_input(self) -> Iterator[None]:
        """After an InputError that is not the store's own, readers pass over what was written."""
        try:
            yield
        except InputError:
            self.close()
            if self.began and not any(batch.exception() for batch in self._queued):
                with self._store.database.connect() as connection:
                    self._update(connection, {"refused": True})
            raise

    def finish(self, events: list[Event], end_us: int) -> StoredLog:
        self.close()
        if self._queued:
            self._queued[-1].result()
        self._info.finished = True
        self._write(events, end_us, None)
        return StoredLog(self._store.database, self._info, self._last_seq)

    def _write(self, events: list[Event], end_us: int, snapshot: bytes | None) -> None:
        first, info, database = not self._last_seq, self._info, self._store.database
        if first:
            self._store.set_up()
        self._last_seq += len(events)
        if info.finished:
            self._whole = {"end_us": end_us, "last_seq": self._last_seq}
        elif last := next((event for event in reversed(events) if event.time < end_us), None):
            self._whole = {"end_us": last.time, "last_seq": last.seq}
        progress = {"end_us": 0, "last_seq": 0, **self._whole, "finished": info.finished}
        with database.connect() as connection:
            if first:
                self._begin(connection, progress)
            else:
                self._update(connection, progress)
            rows = self._encoder.rows(events, info.id)
            database.insert_rows(connection, schema.events, rows)
            self._write_specs(connection)
            self._unblocked += rows
            if len(self._unblocked) >= BLOCK_EVERY and not info.finished:
                self._write_block(connection)
            if snapshot:
                row = (info.id, self._last_seq, end_us, zlib.compress(snapshot, 1))
                database.insert_rows(connection, schema.snapshots, [row])

    def _update(self, connection: Connection, values: dict[str, int]) -> None:
        connection.execute(schema.runs.update().where(schema.runs.c.id == self._info.id), values)

    def _begin(self, connection: Connection, progress: dict[str, int]) -> None:
        info = self._info
        row = {
            "name": info.name,
            "seed": info.seed,
            "start": info.start.isoformat(),
            "product_version": info.product_version,
            "format_version": schema.FORMAT,
        }
        insert = schema.runs.insert().returning(schema.runs.c.id)
        info.id = connection.execute(insert, row | progress).scalar_one()
        packed = zlib.compress(self._inputs(), 1)
        connection.execute(schema.inputs.insert(), {"run": info.id, "json_zlib": packed})

    def _write_specs(self, connection: Connection) -> None:
        met = self._encoder.shapes
        rows = [
            (self._info.id, *shape_row(shape), shape.body.decode())
            for shape in met.values()
            if shape.id not in self._written
        ]
        self._store.database.insert_rows(connection, schema.shapes, rows, if_new=True)
        if len(self._written) > _SPECS_REMEMBERED:
            self._written.clear()
        self._written.update(met)
        met.clear()

    def _write_block(self, connection: Connection) -> None:
        """A columnar copy, which polars reads over ten times faster than the rows.

        A run's last events get none, so that a short run need not load polars.
        """
        parquet, rows, self._unblocked = BytesIO(), self._unblocked, []
        to_frame(rows, {"run": int} | EVENT_COLUMNS).drop("run").write_parquet(parquet)
        block = (self._info.id, self._last_seq - len(rows) + 1, self._last_seq, parquet.getvalue())
        self._store.database.insert_rows(connection, schema.blocks, [block])

    def _snapshot(self, state: State, seq: int) -> bytes | None:
        size = len(state.pods) + len(state.objects)
        if seq - self._snapshot_seq < max(SNAPSHOT_EVERY, 5 * size):
            return None
        self._snapshot_seq = seq
        return RowEncoder().encode(Snapshot.of(state))  # its pod specs are in the store already
