"""Spells, and the step functions that they add up to.

A spell is a row that holds from the event `start` until the event `end`. Whatever varies in time
is stated as spells, so every time-weighted figure is exact and costs only as much as its events.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from k8sim_events.analysis.source import Source, ratio

OPEN = 2**62
"""The `end` of a spell that outlasts the run."""
_LARGEST_KEY = 2**32 - 1


def until_next(events: pl.DataFrame, by: str | Sequence[str]) -> pl.DataFrame:
    """Let each event hold until the next one about the same thing."""
    names = [by] if isinstance(by, str) else by
    keys = [_key(events[name]) for name in names]
    seq = events["seq"].to_numpy()
    order = _order([*keys, seq])
    last = _last_in_run([key[order] for key in keys], len(order))
    return (
        _grouped(events[order], names)
        .with_columns(_ends(seq[order], last))
        .rename({"seq": "start"})
    )


def overlap(left: pl.DataFrame, right: pl.DataFrame, on: str | Sequence[str]) -> pl.DataFrame:
    """The spells in which a row of `left` and a row of `right` both hold."""
    if on == "pod":  # these come nearly in order, and a sorted join takes a fifth of the time
        left, right = left.sort(on), right.sort(on)
    return (
        left.join(right, on=on)
        .with_columns(
            start=pl.max_horizontal("start", "start_right"),
            end=pl.min_horizontal("end", "end_right"),
        )
        .drop("start_right", "end_right")
        .filter(pl.col("start") < pl.col("end"))
    )


def stack(*frames: pl.DataFrame) -> pl.DataFrame:
    """One under another, with nulls for the columns that a frame lacks."""
    return pl.concat(frames, how="diagonal_relaxed")


def add_up(spells: pl.DataFrame, by: Sequence[str], values: Sequence[str]) -> pl.DataFrame:
    """The sums of integer `values` over the spells that hold, as spells in order."""
    # Each spell makes two moves: up at its start, and down at its end.
    keys = [np.tile(_key(spells[name]), 2) for name in by]
    seq = np.concatenate([spells["start"].to_numpy(), spells["end"].to_numpy()])
    order = _order([*keys, seq])
    keys, seq = [key[order] for key in keys], seq[order]
    steps = np.flatnonzero(_last_in_run([*keys, seq], len(seq)))
    ends = _ends(seq[steps], _last_in_run([key[steps] for key in keys], len(steps)))
    within = seq[steps] < OPEN
    steps = steps[within]

    def total(name: str) -> pl.Series:
        """Every group returns to zero at its last move, so one running sum serves them all."""
        amounts = spells[name].cast(pl.Int64).fill_null(0).to_numpy()
        return pl.Series(name, np.concatenate([amounts, -amounts])[order].cumsum()[steps])

    rows = pl.Series((order[steps] % max(len(spells), 1)).astype(np.uint32))
    sums = pl.DataFrame(
        [
            *(spells[name].rechunk().gather(rows) for name in by),
            *map(total, values),
            pl.Series("start", seq[steps]),
            ends.filter(pl.Series(within)),
        ]
    )
    return _grouped(sums, by)


def merged(spells: pl.DataFrame, by: str) -> pl.DataFrame:
    """Join ordered spells that follow on from each other. Only `by`, `start` and `end` remain."""
    last = _last_of([by]) | (pl.col("end") != pl.col("start").shift(-1))
    first = last.shift(1, fill_value=True)
    return spells.select(pl.col(by, "start").filter(first), pl.col("end").filter(last))


def timed(source: Source, sums: pl.DataFrame) -> pl.DataFrame:
    """Add `time_us` and `length_us`, and keep only the last value at each instant."""
    return sums.with_columns(
        time_us=source.measured_us("start"),
        length_us=source.measured_us("end") - source.measured_us("start"),
    ).filter((pl.col("length_us") > 0) | (pl.col("end") == OPEN))


def changes_only(steps: pl.DataFrame, by: Sequence[str], values: Sequence[str]) -> pl.DataFrame:
    """Join neighbouring `timed` rows that have the same values."""
    first = _last_of([*by, *values]).shift(1, fill_value=True)
    return (
        steps.with_columns(_elapsed=pl.col("length_us").cum_sum() - pl.col("length_us"))
        .filter(first)
        .with_columns(
            length_us=pl.col("_elapsed").shift(-1, fill_value=steps["length_us"].sum())
            - pl.col("_elapsed")
        )
        .drop("_elapsed")
    )


def time_where(condition: pl.Expr) -> pl.Expr:
    return pl.col("length_us").filter(condition).sum()


def mean_over_time(value: pl.Expr) -> pl.Expr:
    """Over the time in which `value` is not null."""
    weighted = (value.cast(pl.Float64) * pl.col("length_us")).sum()
    return ratio(weighted, time_where(value.is_not_null()))


def _grouped(ordered: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
    """Tell polars of the order, so that it groups and joins without hashing."""
    return ordered.with_columns(ordered[name].set_sorted() for name in by[:1])


def _key(column: pl.Series) -> NDArray[Any]:
    """Numbers that sort as a column of texts or of event numbers does, nulls first."""
    if column.dtype == pl.String:
        column = column.cast(pl.Enum(column.unique().drop_nulls().sort())).to_physical()
    return (column.cast(pl.Int64) + 1).fill_null(0).to_numpy()


def _order(keys: list[NDArray[Any]]) -> NDArray[np.intp]:
    """The rows in order of `keys`.

    One stable pass a key, with each row's place packed below it: NumPy sorts plain integers
    some ten times faster than it or polars finds an order.
    """
    places = np.arange(len(keys[0]), dtype=np.uint64)
    order = places.view(np.intp)
    for key in reversed(keys):
        packed = np.minimum(key, _LARGEST_KEY).astype(np.uint64)[order]
        packed <<= 32
        packed |= places
        packed.sort()
        order = order[packed.astype(np.uint32)]
    return order


def _last_in_run(keys: list[NDArray[Any]], rows: int) -> NDArray[np.bool_]:
    """`_last_of`, for arrays."""
    last = np.zeros(rows, bool)
    last[-1:] = True
    for key in keys:
        last[:-1] |= key[:-1] != key[1:]
    return last


def _ends(starts: NDArray[Any], last: NDArray[np.bool_]) -> pl.Series:
    return pl.Series("end", np.where(last, OPEN, np.roll(starts, -1)))


def _last_of(keys: Sequence[str]) -> pl.Expr:
    """Whether the next row differs in `keys`, or there is none."""
    final = pl.int_range(pl.len()) == pl.len() - 1
    return pl.any_horizontal(final, *(pl.col(k).ne_missing(pl.col(k).shift(-1)) for k in keys))
