"""From events back to their root causes."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from k8sim_events.analysis.source import Source, decode, is_a
from k8sim_events.analysis.spells import stack
from k8sim_events.facts.run import ClusterLoaded, FaultStruck, StepStarted
from k8sim_events.store.log import Log

ROOT_COLUMNS = ("root_cause", "root_type", "root_subject", "root_seq")
_SCHEMA = dict(zip(ROOT_COLUMNS, (pl.String, pl.String, pl.String, pl.Int64), strict=True))
_ACTS = (StepStarted, FaultStruck, ClusterLoaded)
"""What the scenario did. A step that waits for another is a root all the same."""


def with_roots(source: Source, rows: pl.DataFrame, seq: str) -> pl.DataFrame:
    """Add `ROOT_COLUMNS` for the events whose numbers are in the column `seq`."""
    if rows[seq].count() == 0:
        return rows.with_columns(pl.lit(None, kind).alias(name) for name, kind in _SCHEMA.items())
    log, told = source.log, []
    reached = rows[seq].fill_null(0).to_numpy(writable=True)
    for piece in reversed(log.pieces()):  # a cause comes before its effect
        here = (piece.start <= reached) & (reached < piece.stop)
        if here.any():
            reached[here] = ends = _ends_of_chains(log, piece)[reached[here] - piece.start]
            if len(roots := np.unique(ends[ends >= piece.start])):
                told.append(_told(log, piece, roots))
    rows = rows.with_columns(root_seq=pl.Series(reached).replace(0, None))
    return rows.join(stack(*told), on="root_seq", how="left", maintain_order="left")


def _ends_of_chains(log: Log, piece: range) -> NDArray[np.int64]:
    """For each event, its root, or else its first cause before this piece."""
    causes = pl.when(~is_a(*_ACTS)).then("cause").fill_null(pl.int_range(piece.start, piece.stop))
    above = log.frame(["type", "cause"], piece=piece).select(causes).to_series().to_numpy()
    while True:  # each round halves the longest chain
        places = above - piece.start
        higher = np.where(places < 0, above, above[places.clip(0)])
        if np.array_equal(higher, above):
            return higher
        above = higher


def _told(log: Log, piece: range, roots: NDArray[np.int64]) -> pl.DataFrame:
    events = log.frame(["type", "subject", "data", "seq"], piece=piece)[roots - piece.start]
    usual = decode(events.filter(is_a(*_ACTS)), text=pl.String).select(
        root_cause=pl.col("text").fill_null("the starting cluster"),
        root_type="type",
        root_subject="subject",
        root_seq="seq",
    )
    others = [
        (f"{event.subject} {event.story()}", type(event).__name__, event.subject, event.seq)
        for event in map(log.event, events.filter(~is_a(*_ACTS))["seq"])
    ]
    return stack(usual, pl.DataFrame(others, _SCHEMA, orient="row"))
