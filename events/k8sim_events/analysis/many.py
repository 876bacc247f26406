"""Several runs in one table."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from k8sim_events.analysis.run import TABLES, Run
from k8sim_events.errors import InputError

if TYPE_CHECKING:
    from polars import DataFrame

_IDENTIFIED_BY = {
    "availability": 3,
    "traffic": 2,
    "jobs": 2,
    "nodes": 1,
    "waits": 1,
    "utilisation": 2,
    "cost": 1,
}
"""The tables that can be compared, and how many of their first columns say what a row is about."""


class Runs(Mapping[int | str, Run]):
    """Has every table of `Run`, with a first column `run`: `runs.availability(minimum=2)`."""

    def __init__(self, runs: Iterable[Run] | Mapping[str, Run] | Mapping[int, Run]) -> None:
        """Runs go by the names given, else by their ids, or from 1 up where ids are shared."""
        self._runs: dict[int | str, Run]
        if isinstance(runs, Mapping):
            self._runs = dict(runs.items())
        else:
            listed = list(runs)
            self._runs = {run.info.id: run for run in listed}
            if len(self._runs) < len(listed):
                self._runs = dict(enumerate(listed, 1))
        if not self._runs:
            raise InputError("there are no runs to put together; give at least one")

    def table(self, name: str, *args: Any, **options: Any) -> DataFrame:
        import polars as pl

        kind = pl.Int64 if all(isinstance(label, int) for label in self) else pl.String
        return pl.concat(
            run.table(name, *args, **options).select(
                pl.lit(label).cast(kind).alias("run"), pl.all()
            )
            for label, run in self.items()
        )

    def __getattr__(self, name: str) -> Callable[..., DataFrame]:
        if name not in TABLES:
            raise AttributeError(f"Runs has no table {name!r}")
        return lambda *args, **options: self.table(name, *args, **options)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *TABLES]

    def __getitem__(self, label: int | str) -> Run:
        return self._runs[label]

    def __iter__(self) -> Iterator[int | str]:
        return iter(self._runs)

    def __len__(self) -> int:
        return len(self._runs)

    def __repr__(self) -> str:
        return f"<{len(self)} runs: {', '.join(map(str, self))}>"


def compare(a: Run, b: Run, table: str = "availability", **options: Any) -> DataFrame:
    """One table of two runs side by side: `x_a`, `x_b` and, for a figure, `x_change` = b - a.

    A row that only one run has is kept, with nulls for the other.
    """
    import polars as pl

    if table not in _IDENTIFIED_BY:
        raise InputError(
            f"the rows of {table!r} do not pair up; compare one of {', '.join(_IDENTIFIED_BY)}, "
            f"or stack them with Runs([a, b]).table({table!r})"
        )
    left, right = a.table(table, **options), b.table(table, **options)
    keys = left.columns[: _IDENTIFIED_BY[table]]
    columns = []
    for name, kind in left.drop(keys).schema.items():
        before, after = pl.col(name), pl.col(f"{name}_right")
        columns += [before.alias(f"{name}_a"), after.alias(f"{name}_b")]
        if kind.is_numeric() or kind == pl.Duration:
            # Infinite nines on both sides are no change, not NaN.
            change = pl.when(after == before).then(pl.lit(0).cast(kind)).otherwise(after - before)
            columns.append(change.alias(f"{name}_change"))
    # A name that is used again pairs with its namesake of the same turn.
    left, right = (
        frame.with_columns(turn=pl.int_range(pl.len()).over(keys)) for frame in (left, right)
    )
    pairs = left.join(right, on=[*keys, "turn"], how="full", nulls_equal=True, coalesce=True)
    return pairs.sort(*keys, "turn").select(*keys, *columns)
