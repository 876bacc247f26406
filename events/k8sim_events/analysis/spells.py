"""Spells, and the step functions that they add up to.

A spell is a row that holds from the event `start` until the event `end`. Whatever varies in time
is stated as spells, so every time-weighted figure is exact and costs only as much as its events.
"""

from collections.abc import Sequence

import polars as pl

from k8sim_events.analysis.source import Source, ratio

OPEN = 2**62
"""The `end` of a spell that outlasts the run."""


def until_next(events: pl.DataFrame, by: str | Sequence[str]) -> pl.DataFrame:
    """Let each event hold until the next one about the same thing."""
    keys = [by] if isinstance(by, str) else list(by)
    return (
        events.sort(*keys, "seq")
        .with_columns(end=pl.when(_last_of(keys)).then(OPEN).otherwise(pl.col("seq").shift(-1)))
        .rename({"seq": "start"})
    )


def overlap(left: pl.DataFrame, right: pl.DataFrame, on: str | Sequence[str]) -> pl.DataFrame:
    """The spells in which a row of `left` and a row of `right` both hold."""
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
    amounts = [pl.col(name).fill_null(0).cast(pl.Int64) for name in values]
    # Sorting by an Enum takes a third of the time that sorting by its text does.
    names = [key for key in by if spells.schema[key] == pl.String]
    spells = spells.cast({key: pl.Enum(spells[key].unique().drop_nulls().sort()) for key in names})
    moves = pl.concat(
        [
            spells.select(*by, *amounts, seq="start"),
            spells.select(*by, *(-amount for amount in amounts), seq="end"),
        ]
    )
    # Every group returns to zero at its last move, so one running sum serves them all.
    return (
        moves.sort(*by, "seq")
        .with_columns(pl.col(values).cum_sum())
        .filter(_last_of([*by, "seq"]))
        .with_columns(end=pl.when(_last_of(by)).then(OPEN).otherwise(pl.col("seq").shift(-1)))
        .filter(pl.col("seq") < OPEN)
        .cast(dict.fromkeys(names, pl.String))
        .rename({"seq": "start"})
    )


def merged(spells: pl.DataFrame, by: str) -> pl.DataFrame:
    """Join ordered spells that follow on from each other. Only `by`, `start` and `end` remain."""
    last = _last_of([by]) | (pl.col("end") != pl.col("start").shift(-1))
    first = last.shift(1, fill_value=True)
    return spells.select(pl.col(by, "start").filter(first), pl.col("end").filter(last))


def timed(source: Source, sums: pl.DataFrame) -> pl.DataFrame:
    """Add `time_us` and `length_us`, and keep only the last value at each instant."""
    return sums.with_columns(
        time_us=source.time_us("start"),
        length_us=source.time_us("end") - source.time_us("start"),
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


def _last_of(keys: Sequence[str]) -> pl.Expr:
    """Whether the next row differs in `keys`, or there is none."""
    final = pl.int_range(pl.len()) == pl.len() - 1
    return pl.any_horizontal(final, *(pl.col(k).ne_missing(pl.col(k).shift(-1)) for k in keys))
