"""From the summaries of trials to tables of estimates."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from k8sim.studies.doubts import ENOUGH_STRIKES, Doubts
from k8sim.studies.intervals import estimate
from k8sim.studies.ledger import Ledger

WORKLOAD = ["kind", "namespace", "name"]
_OF_WORKLOADS: dict[str, Any] = {
    **dict.fromkeys(WORKLOAD, pl.String),
    **dict.fromkeys(("availability", "capacity", "success"), pl.Float64),
    **dict.fromkeys(("outages", "downtime", "longest_outage"), pl.Int64),
    "cause": pl.String,
}
SUMMARY = pl.Struct(
    {
        **{name: pl.List(kind) for name, kind in _OF_WORKLOADS.items()},
        "cost": pl.Float64,
        "wait_seconds": pl.Float64,
        "failed_steps": pl.Int64,
        "strikes": pl.List(pl.Int64),
        "objective": pl.List(pl.String),
        "met": pl.List(pl.Boolean),
        "notices": pl.List(pl.String),
    }
)


class Range(NamedTuple):
    """As `estimate` takes them."""

    ceiling: float
    unseen: float
    usual: float | None


_SHARE, _COUNT, _AMOUNT = Range(1, 1, 1), Range(math.inf, 1, 0), Range(math.inf, 0, 0)
WORKLOAD_MEASURES = {
    "availability": _SHARE,
    "capacity": _SHARE,
    "success": _SHARE,
    "outages": _COUNT,
}
TOTAL_MEASURES = {
    "cost": _AMOUNT._replace(usual=None),
    "wait_seconds": _AMOUNT,
    "failed_steps": _COUNT,
}
_RANGES = WORKLOAD_MEASURES | TOTAL_MEASURES | {"met": _SHARE}


def summaries(ledger: Ledger) -> pl.DataFrame:
    """A row for each trial that finished, in order."""
    seeds = ledger.info.seeds
    rows = [
        (variant.name, seed, text)
        for variant in ledger.info.variants
        for seed, text in sorted(ledger.summaries[variant.digest].items())
        if seed in seeds
    ]
    frame = pl.DataFrame(rows, {"variant": str, "seed": int, "summary": str}, orient="row")
    return frame.with_columns(pl.col("summary").str.json_decode(SUMMARY)).unnest("summary")


def spread(trials: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """A row for each item of these lists."""
    chosen = trials.select("variant", "seed", *columns).filter(pl.col(columns[0]).list.len() > 0)
    return chosen.explode(columns)


def of_workloads(trials: pl.DataFrame) -> pl.DataFrame:
    times = pl.col("downtime", "longest_outage").cast(pl.Duration("us"))
    return spread(trials, *_OF_WORKLOADS).with_columns(times)


def rare_faults(trials: pl.DataFrame) -> pl.DataFrame:
    """The `fault`s of each variant that were hardly met, with their `strikes` in all its trials."""
    numbered = spread(trials, "strikes").with_columns(
        fault=pl.int_range(1, pl.len() + 1).over("variant", "seed")
    )
    sums = numbered.group_by("variant", "fault", maintain_order=True).agg(pl.sum("strikes"))
    return sums.filter(pl.col("strikes") < ENOUGH_STRIKES)


def availability(workloads: pl.DataFrame, doubts: Doubts) -> pl.DataFrame:
    by, downtime = ["variant", *WORKLOAD], pl.col("downtime")
    means = [
        estimates(workloads, by, name, doubts).select(
            pl.col("mean").alias(name),
            pl.col("low", "high").name.prefix("" if name == "availability" else f"{name}_"),
        )
        for name in WORKLOAD_MEASURES
    ]
    counts = workloads.group_by(by, maintain_order=True).agg(
        nines=pl.lit(None),
        downtime=downtime.mean(),
        # No interpolation: each quantile is a trial that happened.
        **{f"downtime_p{p}": downtime.quantile(p / 100, "higher") for p in (50, 95, 99)},
        downtime_max=downtime.max(),
        longest_outage=pl.max("longest_outage"),
        worst_seed=pl.col("seed").get(pl.col("availability").arg_min()),
        trials_down=(pl.col("outages") > 0).sum().cast(pl.Int64),
        trials=pl.len().cast(pl.Int64),
    )
    table = pl.concat([counts[by], *means, counts.drop(by)], how="horizontal")
    missed = 1 - pl.col("availability")
    return table.with_columns(nines=pl.when(missed > 0).then((1 / missed).log10()))


def estimates(
    rows: pl.DataFrame, by: Sequence[str], measure: str, doubts: Doubts, *, signed: bool = False
) -> pl.DataFrame:
    """`mean`, `low`, `high` and `trials` of a column for each group, in order of appearance.

    `signed` values are differences, whose intervals hold all at once (Bonferroni). Otherwise one of
    a few dozen would leave out 0 by chance.
    """
    ceiling, unseen, usual = _RANGES[measure]
    floor, usual = (-ceiling, usual and 0) if signed else (0, usual)
    groups = rows.drop_nulls(measure).group_by(by, maintain_order=True)
    lists = groups.agg(pl.col(measure).cast(pl.Float64))
    samples = [values.to_numpy() for values in lists[measure]]
    # A Service mostly repeats its workload, and what never differed cannot seem to.
    questions = len({values.tobytes() for values in samples if values.any()}) if signed else 1
    tail = doubts.tail / max(1, questions)
    fears = doubts.feared if _RANGES[measure] is _SHARE else {}
    found = [
        (
            *estimate(values, floor, ceiling, unseen, usual, feared=fears.get(name, 0), tail=tail),
            len(values),
        )
        for name, values in zip(lists["variant"], samples, strict=True)
    ]
    columns = {"mean": float, "low": float, "high": float, "trials": int}
    return lists.drop(measure).hstack(pl.DataFrame(found, columns, orient="row"))


def by_measure(
    rows: pl.DataFrame,
    by: Sequence[str],
    measures: Mapping[str, Range],
    doubts: Doubts,
    *,
    signed: bool = False,
) -> pl.DataFrame:
    return pl.concat(
        estimates(rows, by, name, doubts, signed=signed).insert_column(
            len(by), pl.lit(name).alias("measure")
        )
        for name in measures
    )


def differences(
    rows: pl.DataFrame,
    baseline: str,
    key: Sequence[str],
    measures: Mapping[str, Range],
    doubts: Doubts,
) -> pl.DataFrame:
    """Each variant less the baseline, seed by seed, so that the luck they share cancels."""
    is_baseline = pl.col("variant") == baseline
    paired = rows.filter(~is_baseline).join(
        rows.filter(is_baseline), on=["seed", *key], nulls_equal=True, maintain_order="left"
    )
    gaps = paired.with_columns(pl.col(name) - pl.col(f"{name}_right") for name in measures)
    either = {name: max(share, doubts.feared[baseline]) for name, share in doubts.feared.items()}
    found = by_measure(
        gaps, ["variant", *key], measures, doubts._replace(feared=either), signed=True
    )
    clear = (pl.col("low") > 0) | (pl.col("high") < 0)
    return found.rename({"mean": "difference"}).with_columns(clear=clear)
