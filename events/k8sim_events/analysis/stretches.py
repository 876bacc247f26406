"""A long log in parts, so that a reader's memory follows what is alive and not what has been.

The tables are written once, for any `Source`. Here they are given one stretch of time after
another, each led by the earlier events that still bear on the cluster.
"""

from collections.abc import Callable, Iterator
from io import BytesIO

import polars as pl

from k8sim_events.analysis.selections import BUDGET, SERVICE
from k8sim_events.analysis.source import Source, is_a
from k8sim_events.analysis.spells import OPEN, stack
from k8sim_events.facts.autoscaling import LoadShared
from k8sim_events.facts.inferred import ControllerInferred
from k8sim_events.facts.nodes import NodeFailed, NodeRecovered
from k8sim_events.facts.objects import ObjectDeleted, OwnerChanged, Reconfigured
from k8sim_events.facts.pods import PodRemoved
from k8sim_events.facts.run import ClockStarted, WarmUpEnded
from k8sim_events.facts.workloads import TemplateChanged, WorkloadCreated

_READ_WHOLE = 2
"""A log of no more pieces than this takes little memory, and is quicker to read at once."""


class Excerpt(Source):
    """Some of a log's events, under their own numbers."""

    def __init__(self, whole: Source, events: pl.DataFrame) -> None:
        super().__init__(whole.log)
        self.whole = whole
        self._events = events

    def _column(self, name: str) -> pl.Series:
        return self._events[name]

    def _seqs(self, rows: pl.Series) -> pl.Series:
        return self.column("seq").gather(rows)

    def _rows(self, seq: pl.Expr) -> pl.Expr:
        return pl.when(seq.is_not_null()).then(pl.lit(self.column("seq")).search_sorted(seq))

    def _event_times(self) -> pl.Series:
        return self._events["time_us"]


class Stretch(Excerpt):
    """All the events from one instant until another, after the earlier ones that still matter."""

    def __init__(
        self, whole: Source, events: pl.DataFrame, before: "Stretch | None", end_us: int | None
    ) -> None:
        super().__init__(whole, events)
        self._earlier: dict[str, pl.DataFrame] = before._earlier if before else {}
        if before:
            self.start_us, self.first_seq = before.end_us, before._events["seq"][-1] + 1
        if end_us is not None:
            self.end_us, self.last = end_us, False

    def so_far(self, name: str, rows: pl.DataFrame) -> pl.DataFrame:
        self._earlier[name] = stack(self._earlier.get(name, rows.clear()), _detached(rows))
        return self._earlier[name]


def gather(source: Source, *parts: Callable[[Source], pl.DataFrame]) -> list[pl.DataFrame]:
    """What each part makes of all the stretches, in one pass over the log."""
    if _at_hand(source):
        return [part(source) for part in parts]
    found = [[_detached(part(stretch)) for part in parts] for stretch in _stretches(source)]
    return [stack(*frames) for frames in zip(*found, strict=True)]


def excerpt(source: Source, keep: pl.Expr) -> Source:
    """A source that has at least these events."""
    if _at_hand(source):
        return source
    return Excerpt(source, pl.concat(_detached(piece.filter(keep)) for piece in _pieces(source)))


def decided_in(source: Source, end: str) -> pl.Expr:
    """Whether a spell is this stretch's to report: it ends there, or outlasts the run there."""
    return (pl.col(end) >= source.first_seq) & ((pl.col(end) < OPEN) | source.last)


def _at_hand(source: Source) -> bool:
    """Whether the whole log is in memory already, as after any table, or is short."""
    return "data" in source.cache or len(source.log.pieces()) <= _READ_WHOLE


def _pieces(source: Source) -> Iterator[pl.DataFrame]:
    for piece in source.log.pieces():
        yield source.log.frame(piece=piece).filter(pl.col("time_us") <= source.end_us)


def _stretches(source: Source) -> Iterator[Stretch]:
    pieces = _pieces(source)
    events, stretch, carried = next(pieces), None, 0
    for piece in pieces:
        # Only the last value at an instant counts, so no instant is split.
        end_us = piece["time_us"].first() if len(piece) else source.end_us
        assert isinstance(end_us, int)
        cut = events["time_us"].search_sorted(end_us)
        if end_us > 0 and cut > 2 * carried:  # or each piece would cost a whole large cluster
            stretch = Stretch(source, events[:cut], stretch, end_us)
            yield stretch
            stretch.cache.clear()
            kept = _still_of_use(events[:cut])
            events, carried = pl.concat([kept, events[cut:]]), len(kept)
        events = pl.concat([events, piece])
    yield Stretch(source, events, stretch, None)


def _still_of_use(events: pl.DataFrame) -> pl.DataFrame:
    """Enough to tell how things stand: for each living thing, its latest event of each type.

    A deleted workload stays, since its pods outlive it. A table that needs more of the past than
    this must have it kept here, or carry it itself with `Source.so_far`.
    """
    born = pl.col("born")

    def of(chosen: pl.Expr) -> pl.Expr:
        return born.is_in(born.filter(chosen).implode())

    alive = of(born == pl.col("seq")) & ~of(is_a(PodRemoved, ObjectDeleted))
    standing = is_a(ClockStarted, WarmUpEnded, ControllerInferred, LoadShared)
    fault = pl.when(is_a(NodeFailed, NodeRecovered)).then("data")  # a node can have several
    latest = pl.struct("subject", "born", "type", fault).is_last_distinct()
    edits = is_a(Reconfigured) & (SERVICE | BUDGET)  # each holds only the settings that it changed
    cumulative = edits | is_a(OwnerChanged, TemplateChanged, ControllerInferred)
    kept = events.filter(alive | of(is_a(WorkloadCreated)) | standing).filter(latest | cumulative)
    return _detached(kept)


def _detached(rows: pl.DataFrame) -> pl.DataFrame:
    """A copy. Texts are views, and a few would keep all those of their piece in memory."""
    return pl.DataFrame.deserialize(BytesIO(rows.serialize()))
