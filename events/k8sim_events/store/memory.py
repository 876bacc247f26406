"""A log that lives only as long as the process."""

from collections.abc import Callable, Collection, Generator, Sequence, Set
from itertools import islice
from typing import TYPE_CHECKING

from k8sim_events.facts import Event
from k8sim_events.store.log import COLUMNS, Log, RunInfo
from k8sim_events.store.rows import EVENT_COLUMNS, SHAPE_COLUMNS, RowEncoder, shape_row, to_frame

if TYPE_CHECKING:
    import polars as pl


class MemoryLog(Log):
    def __init__(self, info: RunInfo, events: list[Event], inputs: Callable[[], bytes]) -> None:
        self.info = info
        self._events = events
        self._inputs = inputs
        self._encoder = RowEncoder()
        self._frame: pl.DataFrame | None = None

    def inputs(self) -> bytes:
        return self._inputs()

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
        for event in islice(self._events, after_seq, None):
            if until is not None and event.time > until:
                return
            if (subjects is None or event.subject in subjects) and (
                types is None or type(event).__name__ in types
            ):
                yield event

    def event(self, seq: int) -> Event:
        return self._events[seq - 1]

    def frame(
        self,
        columns: Sequence[str] = COLUMNS,
        types: Collection[str] | None = None,
        piece: range | None = None,
    ) -> "pl.DataFrame":
        frame = self._whole() if piece is None else self._whole().slice(piece.start - 1, len(piece))
        if types is not None:
            frame = frame.filter(frame["type"].is_in(list(types)))
        return frame[list(columns)]

    def pieces(self) -> Sequence[range]:
        return [range(1, len(self._events) + 1)]

    def shapes(self) -> "pl.DataFrame":
        self._whole()
        return to_frame([shape_row(each) for each in self._encoder.shapes.values()], SHAPE_COLUMNS)

    def _whole(self) -> "pl.DataFrame":
        if self._frame is None:
            rows = self._encoder.rows(self._events, self.info.id)
            self._frame = to_frame(rows, {"run": int} | EVENT_COLUMNS)
        return self._frame
