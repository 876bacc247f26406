"""Objectives about how workloads serve."""

from typing import Any, TypeAlias

from k8sim.objectives.model import Objective, Verdict
from k8sim_events.analysis import Run
from k8sim_events.analysis.replicas import names
from k8sim_events.analysis.uptime import uptime
from k8sim_events.durations import SECOND, format_duration, parse_duration
from k8sim_events.errors import InputError
from k8sim_events.wording import percent, some

Row: TypeAlias = dict[str, Any]


def availability(run: Run, objective: Objective) -> list[Verdict]:
    minimum = objective.minimum or 1
    rows = sorted(_covered(run, objective, minimum), key=lambda row: row["availability"])
    # Shares differ in their last bits; a microsecond in ten days is finer than that.
    met = [row["availability"] >= objective.share - 1e-13 for row in rows]
    outages = {} if all(met) else _longest_outages(run, minimum)
    return [
        _verdict(
            row,
            ok,
            row["availability"],
            f"{percent(row['availability'], 6, trim=True)}, down for {_length(row['downtime'])}",
            outages,
        )
        for row, ok in zip(rows, met, strict=True)
    ]


def longest_outage(run: Run, objective: Objective) -> list[Verdict]:
    minimum = objective.minimum or 1
    rows, outages = _covered(run, objective, minimum), _longest_outages(run, minimum)
    limit = parse_duration(objective.longest_outage or 0)
    verdicts = []
    for row in rows:
        outage = outages.get(row["workload"])
        length = parse_duration(outage["length"]) if outage else 0
        text = f"down for {format_duration(length)}" if outage else "never down"
        if outage and outage["ongoing"]:
            text += ", and still down at the end"
        verdicts.append(_verdict(row, length <= limit, length / SECOND, text, outages))
    return sorted(verdicts, key=lambda verdict: -(verdict.value or 0))


def fewest_serving(run: Run, objective: Objective) -> list[Verdict]:
    least = objective.fewest_serving or 1
    rows = sorted(_covered(run, objective, least), key=lambda row: row["fewest_serving"])
    outages = {} if rows[0]["fewest_serving"] >= least else _longest_outages(run, least)
    return [
        _verdict(row, count >= least, count, f"{count} serving at worst", outages)
        for row in rows
        for count in [row["fewest_serving"]]
    ]


def _covered(run: Run, objective: Objective, minimum: int) -> list[Row]:
    """The workloads that the objective is about."""
    rows = uptime(run.source, minimum).workloads.drop_nulls("availability").to_dicts()
    if not rows:
        raise InputError("no workload wants a replica at any time, so there is nothing to measure")
    for key in objective.workloads:
        if not any(names(key, row["workload"]) for row in rows):
            known = some([row["workload"] for row in rows])
            raise InputError(f"no workload that wants replicas is called {key!r}; there is {known}")
    keys = objective.workloads
    return [row for row in rows if not keys or any(names(key, row["workload"]) for key in keys)]


def _longest_outages(run: Run, minimum: int) -> dict[str, Row]:
    outages = uptime(run.source, minimum).outages
    longest = outages.sort("length", descending=True, maintain_order=True).unique(
        "workload", keep="first"
    )
    return {row["workload"]: row for row in longest.to_dicts()}


def _verdict(row: Row, met: bool, value: float, text: str, outages: dict[str, Row]) -> Verdict:
    """The cause is that of the workload's longest outage."""
    outage = outages.get(row["workload"])
    return Verdict(
        met=met,
        value=value,
        measured=f"{row['workload']}: {text}",
        subject=row["workload"],
        cause=f"{outage['root_cause']}, at {_length(outage['start'])}" if outage else "",
        cause_seq=outage["root_seq"] if outage else None,
    )


def _length(duration: Any) -> str:
    return format_duration(parse_duration(duration))
