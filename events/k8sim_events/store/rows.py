"""Events and pod specs as the rows of a store, and back."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import msgspec

from k8sim_events.facts import EVENT_TYPES, Event
from k8sim_events.objects.shape import Shape

if TYPE_CHECKING:
    import polars as pl

EVENT_COLUMNS: dict[str, type] = {
    "seq": int,
    "time_us": int,
    "type": str,
    "subject": str,
    "born": int,
    "node": str,
    "cause": int,
    "data": str,
}
"""`data` is the event's own fields as JSON, without those at their defaults; null if none."""
SHAPE_COLUMNS: dict[str, type] = {
    "id": str,
    "priority": int,
    "cpu_millis": int,
    "memory_bytes": int,
    "requests": str,
}

Row: TypeAlias = tuple[Any, ...]
_BARE = {kind for kind in EVENT_TYPES.values() if kind.__struct_fields__ == Event.__struct_fields__}
_LARGEST = 2**63 - 1


class RowEncoder:
    """Writes a pod spec as its id, and collects the specs that it met in `shapes`."""

    def __init__(self) -> None:
        self.shapes: dict[str, Shape] = {}
        self.encode = msgspec.json.Encoder(enc_hook=self._refer).encode

    def rows(self, events: Sequence[Event], run: int) -> list[Row]:
        """The run's id, then `EVENT_COLUMNS`."""
        return [
            (
                run,
                e.seq,
                e.time,
                type(e).__name__,
                e.subject,
                e.born,
                e.node or None,
                e.cause,
                None if type(e) in _BARE else self._data(e),
            )
            for e in events
        ]

    def _data(self, event: Event) -> str | None:
        own = msgspec.structs.replace(event, seq=0, time=0, subject="", born=0, node="", cause=None)
        data = self.encode(own)
        return None if data == b"{}" else data.decode()

    def _refer(self, shape: Shape) -> str:
        self.shapes[shape.id] = shape
        return shape.id


class RowDecoder:
    def __init__(self, find_shape: Callable[[str], Shape]) -> None:
        self._find_shape = find_shape
        self._decoders: dict[type, msgspec.json.Decoder[Any]] = {}

    def decode(self, kind: type, data: str | bytes) -> Any:
        if kind not in self._decoders:
            self._decoders[kind] = msgspec.json.Decoder(kind, dec_hook=self._resolve)
        return self._decoders[kind].decode(data)

    def event(self, row: Sequence[Any]) -> Event:
        seq, time, name, subject, born, node, cause, data = row
        kind = EVENT_TYPES[name]
        event: Event = kind() if data is None else self.decode(kind, data)
        event.seq, event.time, event.subject = seq, time, subject
        event.born, event.node, event.cause = born, node or "", cause
        return event

    def _resolve(self, _: type, shape_id: str) -> Shape:
        return self._find_shape(shape_id)


def shape_row(shape: Shape) -> Row:
    """`SHAPE_COLUMNS`."""
    requests = shape.requests
    return (
        shape.id,
        shape.priority,
        min(requests.get("cpu", 0), _LARGEST),
        min(requests.get("memory", 0), _LARGEST),
        msgspec.json.encode(requests).decode(),
    )


def to_frame(rows: Sequence[Row], columns: dict[str, type]) -> "pl.DataFrame":
    import polars as pl

    values = {name: [row[place] for row in rows] for place, name in enumerate(columns)}
    return pl.DataFrame(values, schema=columns)  # quicker than having polars read rows
