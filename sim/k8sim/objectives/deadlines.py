"""Objectives about what must be done by a time."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import polars as pl

from k8sim.objectives.model import ALL, Objective, Verdict
from k8sim_events.analysis import Run
from k8sim_events.analysis.replicas import names
from k8sim_events.analysis.rollouts import outcomes
from k8sim_events.durations import SECOND, format_duration, parse_duration
from k8sim_events.errors import InputError
from k8sim_events.facts import type_names
from k8sim_events.facts.run import StepFailed, StepStarted, StepSucceeded
from k8sim_events.wording import some

_REF = pl.concat_str("kind", "namespace", "name", separator="/").alias("ref")


class _Attempt(NamedTuple):
    ref: str
    start: int
    done: int | None
    outcome: str
    cause: str
    cause_seq: int | None


class _Step(msgspec.Struct):
    name: str = ""
    skip: bool = False


class _Timeline(msgspec.Struct):
    timeline: tuple[_Step, ...] = ()


class _Inputs(msgspec.Struct):
    scenario: _Timeline


def drain(run: Run, objective: Objective) -> list[Verdict]:
    attempts = []
    for row in run.drains().to_dicts():
        if objective.drain in (ALL, row["node"]):
            start = parse_duration(row["start"])
            end = start + parse_duration(row["length"])
            obstacles = (
                row["blocked_by"] and f"evictions were refused by {some(row['blocked_by'])}",
                row["pods_left"] and f"{some(row['pods_left'])} had not left",
            )
            cause = "; ".join(filter(None, obstacles)) or row["message"] or row["root_cause"]
            done = end if row["outcome"] == "completed" else None
            ref = f"Node/{row['node']}"
            attempts.append(_Attempt(ref, start, done, row["outcome"], cause, row["root_seq"]))
    if not attempts:
        raise InputError(f"no drain{_of(objective.drain)} ever began; check the name and the steps")
    return _verdicts(objective, attempts)


def rollout(run: Run, objective: Objective) -> list[Verdict]:
    """A rollout that another superseded is done when that one is."""
    attempts: list[_Attempt] = []
    begun: dict[str, int] = {}
    for row in outcomes(run.source).with_columns(_REF).to_dicts():
        ref = row["ref"]
        if objective.rollout != ALL and not names(objective.rollout or "", ref):
            continue
        start = parse_duration(row["start"])
        end = start + parse_duration(row["length"])
        if row["outcome"] == "superseded":
            begun.setdefault(ref, start)
            continue
        done, cause = end if row["outcome"] == "completed" else None, row["root_cause"]
        if done is None:
            waiting = (group for group in run.summary(brief=True).pending if group.owner == ref)
            cause = next((f"{cause}; pods are Pending: {each.reason}" for each in waiting), cause)
        start = begun.pop(ref, start)
        attempts.append(_Attempt(ref, start, done, row["outcome"], cause, row["root_seq"]))
    if not attempts:
        raise InputError(
            f"no rollout{_of(objective.rollout)} ever began; check the name and the steps"
        )
    return _verdicts(objective, attempts)


def step(run: Run, objective: Objective) -> list[Verdict]:
    stated = msgspec.json.decode(run.log.inputs(), type=_Inputs).scenario.timeline
    refs = [
        f"Step/{number}"
        for number, each in enumerate(stated, 1)
        if not each.skip and str(objective.step) in (ALL, str(number), each.name or ALL)
    ]
    if not refs:
        raise InputError(f"the timeline has no step {objective.step!r}; give a name or a number")
    told = list(run.log.events(types=type_names(StepStarted, StepSucceeded, StepFailed)))
    starts = {event.subject: event for event in told if isinstance(event, StepStarted)}
    ends = {event.subject: event for event in told if not isinstance(event, StepStarted)}
    attempts = []
    for ref in refs:
        began, end = starts.get(ref), ends.get(ref)
        if began is None:
            attempts.append(_Attempt(ref, 0, None, "never started", "the run ended first", None))
        elif isinstance(end, StepSucceeded):
            attempts.append(_Attempt(ref, began.time, end.time, "", began.text, began.seq))
        else:
            cause = _obstacles(run, began)
            outcome = "failed" if end else "in progress"
            attempts.append(_Attempt(ref, began.time, None, outcome, cause, began.seq))
    return _verdicts(objective, attempts)


def _obstacles(run: Run, began: StepStarted) -> str:
    key = (began.text, began.time / SECOND)
    problems = run.summary(brief=True).steps
    problem = next(each for each in problems if (each.text, each.at_seconds) == key)
    found = [problem.message, *(f"blocked by {blocker}" for blocker in problem.blocked_by)]
    return "; ".join(filter(None, [began.text, *found]))


def _verdicts(objective: Objective, attempts: Sequence[_Attempt]) -> list[Verdict]:
    relative = objective.within is not None
    stated = objective.within if relative else objective.by
    limit = math.inf if stated is None else parse_duration(stated)
    verdicts = []
    for each in attempts:
        if each.done is None:
            value, text = None, f"not done: {each.outcome}"
        else:
            value = each.done - each.start * relative
            text = f"done {'in' if relative else 'at'} {format_duration(value)}"
        verdicts.append(
            Verdict(
                met=value is not None and value <= limit,
                value=None if value is None else value / SECOND,
                measured=f"{each.ref}: {text}",
                subject=each.ref,
                cause=each.cause,
                cause_seq=each.cause_seq,
            )
        )
    return sorted(verdicts, key=lambda each: -math.inf if each.value is None else -each.value)


def _of(name: str | None) -> str:
    return "" if name == ALL else f" of {name!r}"
