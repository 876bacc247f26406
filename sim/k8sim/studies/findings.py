"""What a study found, in words and cells, for the terminal and the report to lay out."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import timedelta
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from k8sim.studies.tables import WORKLOAD
from k8sim_events.durations import format_duration, format_roughly, parse_duration
from k8sim_events.wording import counted, decimals_for, percent

if TYPE_CHECKING:
    from k8sim.studies.result import Study

_TOTALS = {
    "cost": "cost",
    "wait_seconds": "mean wait for a node (s)",
    "failed_steps": "failed steps",
}
_MOST_LISTED = 10


class Section(NamedTuple):
    title: str
    rows: list[dict[str, str]]
    note: str = ""


def headline(study: Study) -> str:
    info = study.info
    until = format_duration(parse_duration(study.plan().inputs.scenario.until))
    each = f", for each of {len(info.variants)} variants" * (len(info.variants) > 1)
    number = f" {info.id}" * bool(info.id)
    seeds = f"seeds {info.seeds[0]} to {info.seeds[-1]}"
    return f"Study{number} of {info.name}: {info.trials:,} trials of {until}{each} ({seeds})"


def cautions(study: Study) -> Iterator[str]:
    """What a reader must know before trusting the figures."""
    info, crashed = study.info, len(study.crashes())
    wanted = info.trials * len(info.variants)
    if crashed:
        yield (
            f"{crashed:,} of {wanted:,} trials crashed. The figures leave them out, and are "
            "biased if crashes go with outages."
        )
    if study.finished + crashed < wanted:
        yield f"Only {study.finished:,} of {wanted:,} trials have finished; run it again to go on."
    if info.precision and study.precision > info.precision:
        reached, asked = (_number(100 * share, 2) for share in (study.precision, info.precision))
        yield f"The precision is {reached}%, short of the {asked}% asked for; allow more trials."
    rare = study.rare_faults().group_by("fault").agg(pl.min("strikes")).sort("fault")
    for number, strikes in rare.iter_rows():
        times = f"struck only {counted(strikes, 'time')}" if strikes else "never struck"
        yield f"Fault {number} {times}, and the intervals are wider for it; run more trials."
    if not any(study.plan(n + 1).inputs.scenario.faults for n in range(len(info.variants))):
        yield "The scenario has no `faults`, so nothing fails at random in these trials."


def sections(study: Study, most: int, *, with_store: bool = True) -> list[Section]:
    """Of the `most` workloads that fared worst."""
    shown = worst_workloads(study)
    hidden = len(shown) - most
    found = [
        _availability(study, shown.head(most), hidden),
        _differences(study, shown.head(most)),
        _totals(study),
        _objectives(study),
        _worst(study, with_store),
        _crashes(study, with_store),
    ]
    dropped = () if len(study.info.variants) > 1 else ("Variant",)
    return [
        each._replace(
            rows=[{k: v for k, v in row.items() if k not in dropped} for row in each.rows]
        )
        for each in found
        if each.rows
    ]


def worst_workloads(study: Study) -> pl.DataFrame:
    """`WORKLOAD` and a `workload` label, worst first. A Service follows what it repeats."""
    lowest = study.availability().group_by(WORKLOAD).agg(pl.min("availability", "capacity"))
    ranked = lowest.sort("availability", "capacity", pl.col("kind") == "Service", *WORKLOAD)
    label = pl.concat_str(pl.col("kind").str.to_lowercase(), "name", separator="/")
    where = pl.when(pl.col("namespace").n_unique() > 1).then(" in " + pl.col("namespace"))
    return ranked.select(*WORKLOAD, workload=label + where.fill_null(""))


def of(workloads: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    return workloads.join(rows, on=WORKLOAD, nulls_equal=True, maintain_order="left_right")


def _availability(study: Study, shown: pl.DataFrame, hidden: int) -> Section:
    found = of(shown, study.availability())
    rows = [
        {
            "Workload": row["workload"],
            "Variant": row["variant"],
            "Availability": _percents(row["availability"], row["low"], row["high"]),
            "Success": percent(row["success"]),
            "Outages": _number(row["outages"], 2),
            "Mean down": _time(row["downtime"]),
            "P99 down": _time(row["downtime_p99"]),
        }
        for row in found.to_dicts()
    ]
    notes = ["95% intervals are in brackets. Outages and time down are for one trial."]
    if (found["trials_down"] == 0).any():
        notes.append("Where no outage was seen, the interval allows for one as long as a trial.")
    if hidden > 0:
        notes.append(f"{hidden:,} more workloads fared no worse: -o json has them all.")
    return Section("Availability", rows, "\n".join(notes))


def _differences(study: Study, shown: pl.DataFrame) -> Section:
    gaps = of(shown, study.differences().filter(measure="availability"))
    rows = [
        {
            "Workload": row["workload"],
            "Variant": row["variant"],
            "Availability": _interval(
                100 * row["difference"], 100 * row["low"], 100 * row["high"], "+"
            ),
            "Verdict": ("better" if row["low"] > 0 else "worse") if row["clear"] else "not clear",
        }
        for row in gaps.to_dicts()
    ]
    title = f"Against {study.info.variants[0].name}, under the same failures"
    note = "Differences are in percentage points."
    return Section(title, rows, note + " Their intervals hold all at once." * (len(rows) > 1))


def _totals(study: Study) -> Section:
    telling = study.totals().filter(pl.col("mean").max().over("measure") > 0)
    columns: dict[str, dict[str, str]] = {}
    for variant, measure, mean, low, high, _ in telling.iter_rows():
        columns.setdefault(_TOTALS[measure].capitalize(), {})[variant] = _interval(mean, low, high)
    rows = [
        {"Variant": each.name}
        | {name: cells.get(each.name, "-") for name, cells in columns.items()}
        for each in study.info.variants
    ]
    return Section("In one trial", rows if columns else [])


def _objectives(study: Study) -> Section:
    rows = [
        {
            "Objective": row["objective"],
            "Variant": row["variant"],
            "Trials that met it": f"{row['met']:.1%} ({row['low']:.1%} to {row['high']:.1%})",
            "Missed by seed": "-" if row["missed_seed"] is None else str(row["missed_seed"]),
        }
        for row in study.objectives().to_dicts()
    ]
    return Section("Objectives", rows)


def _worst(study: Study, with_store: bool) -> Section:
    worst = study.worst(1 if len(study.info.variants) > 1 else 3).head(_MOST_LISTED)
    labelled = of(worst_workloads(study), worst).sort("availability", maintain_order=True)
    rows = [
        {
            "Variant": row["variant"],
            "Seed": str(row["seed"]),
            "Workload": row["workload"],
            "Down": _time(row["downtime"]),
            "Cause of its longest outage": row["cause"] or "-",
        }
        for row in labelled.to_dicts()
    ]
    return Section("Worst trials", rows, _again(study, labelled, with_store))


def _crashes(study: Study, with_store: bool) -> Section:
    crashes = study.crashes()
    rows = [
        {"Variant": variant, "Seed": str(seed), "Error": message}
        for variant, seed, message, _ in crashes.head(_MOST_LISTED).iter_rows()
    ]
    title = "Trials that crashed" + f" (the first {_MOST_LISTED})" * (len(crashes) > _MOST_LISTED)
    return Section(title, rows, _again(study, crashes, with_store))


def _again(study: Study, trials: pl.DataFrame, with_store: bool) -> str:
    if trials.is_empty():
        return ""
    command = study.command(trials["seed"][0], trials["variant"][0], with_store=with_store)
    return f"Run the first again, with its full log: {command}"


def _percents(mean: float, low: float, high: float) -> str:
    places = decimals_for(100 * (high - low))
    return f"{percent(mean, places)} ({percent(low, places)} to {percent(high, places)})"


def _interval(mean: float, low: float, high: float, sign: str = "") -> str:
    if low == high:
        return f"{mean:{sign},.2f}"
    places = max(decimals_for(high - low), decimals_for(abs(mean)))
    middle, *ends = (f"{value:{sign}z,.{places}f}" for value in (mean, low, high))
    return f"{middle} ({' to '.join(ends)})"


def _number(value: float, digits: int) -> str:
    return f"{value:,.{decimals_for(value, digits)}f}" if value else "0"


def _time(length: timedelta) -> str:
    return format_roughly(parse_duration(length))
