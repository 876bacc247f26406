"""Holds a run's log against its objectives."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from k8sim.objectives.model import Objective, Verdict
from k8sim_events.analysis import Run
from k8sim_events.errors import InputError, located
from k8sim_events.wording import some


class _Expectations(msgspec.Struct):
    expect: tuple[Objective, ...] = ()


class _Inputs(msgspec.Struct):
    scenario: _Expectations


def judge(
    run: Run, objectives: Sequence[Objective | Mapping[str, Any]] | None = None
) -> list[Verdict]:
    """A verdict for each objective, in order. By default, those that the run's scenario states.

    An objective that matches nothing is an InputError: it would otherwise look like a pass.
    """
    if objectives is None:
        inputs = run.log.inputs()  # empty for a log that no scenario made
        objectives = msgspec.json.decode(inputs, type=_Inputs).scenario.expect if inputs else ()
    if objectives and not run.info.finished:
        raise InputError("the run did not finish, so its objectives cannot be judged; run it again")
    verdicts = []
    for number, given in enumerate(objectives, 1):
        with located(f"objective {number}"):
            objective = _checked(given)
            verdicts.append(_worst(objective, _judge_of(objective.measure)(run, objective)))
    return verdicts


def review(run: Run) -> tuple[list[Verdict], str]:
    """The verdicts on the scenario's objectives, or else why there can be none."""
    try:
        return judge(run), ""
    except InputError as error:
        return [], f"The objectives were not judged: {error}"


def _checked(given: Objective | Mapping[str, Any]) -> Objective:
    from k8sim.manifests import convert

    objective: Objective = convert(msgspec.to_builtins(given), Objective, "expect")
    objective.check()
    return objective


def _judge_of(measure: str) -> Callable[[Run, Objective], list[Verdict]]:
    """Each gives a verdict on every thing that the objective covers, the worst first."""
    from k8sim.objectives import deadlines, serving  # they load polars

    return {
        "availability": serving.availability,
        "longest-outage": serving.longest_outage,
        "fewest-serving": serving.fewest_serving,
        "drain": deadlines.drain,
        "rollout": deadlines.rollout,
        "step": deadlines.step,
        "pending": _pending,
    }[measure]


def _worst(objective: Objective, verdicts: list[Verdict]) -> Verdict:
    failed = [verdict for verdict in verdicts if not verdict.met]
    worst = failed[0] if failed else replace(verdicts[0], cause="", cause_seq=None)
    failing = list(dict.fromkeys(verdict.subject for verdict in failed))
    return replace(worst, objective=str(objective), measure=objective.measure, failing=failing)


def _pending(run: Run, objective: Objective) -> list[Verdict]:
    groups = run.summary(brief=True).pending
    count = sum(group.pods for group in groups)
    met = count <= (objective.pending or 0)
    owners = list(dict.fromkeys(group.owner for group in groups))
    return [
        Verdict(
            met=met,
            value=count,
            measured=f"{count:,} Pending" + (f", of {some(owners)}" if owners else ""),
            subject=owners[0] if owners else "",
            cause=groups[0].reason if groups else "",
        )
    ]
