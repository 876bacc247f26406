"""One trial: what a worker is sent, and the summary that it sends back."""

import zlib
from collections.abc import Iterator
from typing import NamedTuple

import msgspec
import polars as pl

from k8sim.faults.times import mean_of
from k8sim.objectives import judge
from k8sim.runner import simulate
from k8sim.scenario.inputs import Inputs
from k8sim.scheduler import travel
from k8sim_events.analysis import Run
from k8sim_events.errors import located
from k8sim_events.facts import Event, type_names
from k8sim_events.facts.run import FaultStruck, NoticeRaised, StepFailed

_DIGITS = 12
"""Past these, a sum of floats may depend on how many threads added it up."""


class Plan(msgspec.Struct):
    """With a seed, all that a trial's summary depends on."""

    inputs: Inputs
    minimum: int | dict[str, int]

    @classmethod
    def unpack(cls, packed: bytes) -> "Plan":
        return msgspec.json.decode(zlib.decompress(packed), type=cls)


class Trial(NamedTuple):
    digest: str
    seed: int
    variant: str
    plan: bytes
    """Compressed."""
    plugins: bytes = b""
    """The user's own, which no store holds."""


def run_trial(trial: Trial) -> str:
    """The summary, as JSON: `tables.SUMMARY` has its fields."""
    travel.unpack(trial.plugins)
    plan = Plan.unpack(trial.plan)
    with located(f"variant {trial.variant}, seed {trial.seed}"):
        run = Run(*simulate(plan.inputs, trial.seed))
        return msgspec.json.encode(_workloads(run, plan) | _whole(run, plan)).decode()


def is_repeat_of(run: Run, plan: Plan, summary: str) -> bool:
    """Whether its workloads fared as the summary says."""
    stored = msgspec.json.decode(summary)
    return all(stored[name] == column for name, column in _workloads(run, plan).items())


def _workloads(run: Run, plan: Plan) -> dict[str, object]:
    """Columns with an item for each workload. One that never wanted a replica has none."""
    key = ["kind", "namespace", "name"]
    found = run.availability(plan.minimum).drop_nulls("availability")
    outages = (
        run.outages(plan.minimum)
        .group_by(key)
        .agg(
            outages=pl.len(),
            longest_outage=pl.max("length"),
            cause=pl.col("root_cause").sort_by("length", "start").last(),
        )
    )
    table = found.join(outages, on=key, how="left", nulls_equal=True, maintain_order="left").select(
        *key,
        pl.col("availability", "capacity", "success").round(_DIGITS),
        pl.col("outages").fill_null(0),
        pl.col("downtime", "longest_outage").dt.total_microseconds().fill_null(0),
        "cause",
    )
    return dict(table.to_dict(as_series=False))


def _whole(run: Run, plan: Plan) -> dict[str, object]:
    told = list(run.log.events(types=type_names(NoticeRaised, StepFailed, FaultStruck)))
    notices = [event.message for event in told if isinstance(event, NoticeRaised)]
    verdicts = judge(run, plan.inputs.scenario.expect)
    costs, waits = run.cost("cluster"), run.waits("cluster")
    cost = costs["cost"].drop_nulls()
    if len(cost) and costs["unpriced_hours"].sum():
        notices.append("some nodes have no price, and the cost leaves them out")
    return {
        "cost": round(cost.item(), 6) if len(cost) else None,
        "wait_seconds": waits["mean"].dt.total_seconds(fractional=True).first(),
        "failed_steps": sum(isinstance(event, StepFailed) for event in told),
        "strikes": list(_strikes(told, plan)),
        "objective": [verdict.objective for verdict in verdicts],
        "met": [verdict.met for verdict in verdicts],
        "notices": notices,
    }


def _strikes(told: list[Event], plan: Plan) -> Iterator[int]:
    """Of each fault. One in the warm-up counts if it would usually last until 0s."""
    for number, fault in enumerate(plan.inputs.scenario.faults, 1):
        subject, since = f"Fault/{number}", -mean_of(fault.mttr or "0s")
        yield sum(event.subject == subject and event.time >= since for event in told)
