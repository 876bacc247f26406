"""From events back to their root causes."""

import polars as pl

from k8sim_events.analysis.source import Source, decode, shared, type_name
from k8sim_events.analysis.spells import stack
from k8sim_events.facts.run import ClusterLoaded, FaultStruck, StepStarted

ROOT_COLUMNS = ("root_cause", "root_type", "root_subject", "root_seq")
_SCHEMA = dict(zip(ROOT_COLUMNS, (pl.String, pl.String, pl.String, pl.Int64), strict=True))


def with_roots(source: Source, rows: pl.DataFrame, seq: str) -> pl.DataFrame:
    """Add `ROOT_COLUMNS` for the events whose numbers are in the column `seq`."""
    if rows[seq].count() == 0:
        return rows.with_columns(pl.lit(None, kind).alias(name) for name, kind in _SCHEMA.items())
    rows = rows.with_columns(root_seq=_roots(source).gather(rows[seq]))
    usual = decode(_acts(source), text=pl.String).select(
        root_cause=pl.col("text").fill_null("the starting cluster"),
        root_type=type_name(),
        root_subject="subject",
        root_seq="seq",
    )
    rest = rows.select("root_seq").drop_nulls().unique().join(usual, on="root_seq", how="anti")
    others = [
        (f"{event.subject} {event.story()}", type(event).__name__, event.subject, event.seq)
        for event in map(source.log.event, rest["root_seq"])
    ]
    told = stack(usual, pl.DataFrame(others, _SCHEMA, orient="row"))
    return rows.join(told, on="root_seq", how="left", maintain_order="left")


def _acts(source: Source) -> pl.DataFrame:
    """What the scenario did. A step that waits for another is a root all the same."""
    return source.read((StepStarted, FaultStruck, ClusterLoaded), "type", "subject", "data")


@shared
def _roots(source: Source) -> pl.Series:
    """Indexed by `seq`. Each round of pointer jumping halves the longest chain."""
    causes = pl.concat([pl.Series([0]), source.column("cause")]).scatter(_acts(source)["seq"], None)
    above = pl.select(pl.lit(causes).fill_null(pl.int_range(len(causes)))).to_series()
    while not (higher := above.gather(above)).equals(above):
        above = higher
    return above
