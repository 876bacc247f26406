"""Branches a run: plays its inputs again with other steps, and checks that the past is the same."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeAlias

from msgspec.structs import replace

from k8sim.engine import Simulation
from k8sim.scenario.checks import check_timeline
from k8sim.scenario.inputs import Inputs
from k8sim.scenario.load import Files
from k8sim.scenario.model import Step
from k8sim.scenario.spelling import interpret
from k8sim_events import __version__
from k8sim_events.durations import format_duration, parse_duration
from k8sim_events.errors import InputError, RunStopped, located
from k8sim_events.facts import Event
from k8sim_events.store import Log

StepLike: TypeAlias = Step | Mapping[str, Any] | str
"""A string is a kubectl command."""


def branch(
    log: Log,
    at: int,
    steps: Sequence[StepLike],
    *,
    until: str | timedelta | None = None,
    skip_later: bool = False,
    folder: Path = Path(),
) -> Inputs:
    """The run's inputs with `steps` added. One that does not say when starts at `at`."""
    if at > log.info.end_us:
        raise InputError(f"the run ends at {format_duration(log.info.end_us)}; fork it before then")
    inputs = Inputs.decode(log.inputs())
    for trace in inputs.traces:
        trace.find_files(folder)
    scenario = inputs.scenario
    end = parse_duration(scenario.until if until is None else until)
    if end < at:
        raise InputError("`until` is before the fork; give a later time")
    files = Files(folder, {})
    with located("the fork"):
        added = check_timeline([_timed(step, at) for step in steps], files.for_step)
    for path, bundle in files.for_steps.items():
        alias = path
        while inputs.files.setdefault(alias, bundle) != bundle:  # it was edited since the run
            alias = f"./{alias}"
        added = tuple(_renaming(step, path, alias) for step in added)
    kept = _skipping(scenario.timeline, at) if skip_later else scenario.timeline
    name = f"{scenario.name}, forked at {format_duration(at)}"
    forked = replace(scenario, name=name, until=f"{end}us", timeline=kept + added)
    return replace(inputs, scenario=forked)


@contextmanager
def same_past(log: Log, at: int) -> Iterator[Callable[[Simulation], None]]:
    """Yields an observer that refuses a run as soon as it differs from `log` before `at`."""

    def observe(sim: Simulation) -> None:
        def compare(event: Event, _: object) -> None:
            if next(past, None) != (event if event.time < at else None):
                raise RunStopped(
                    f"event {event.seq} came out differently this time, so the run cannot be "
                    f"forked (it was made by k8sim {log.info.product_version}, and this is "
                    f"{__version__}); run its scenario again, and fork that"
                )
            if event.time >= at:
                sim.off(compare)

        sim.on(Event, compare)

    with closing(log.events(until=at - 1)) as past:
        yield observe


def _timed(given: StepLike, at: int) -> Step:
    step = interpret({"kubectl": given} if isinstance(given, str) else given, Step, "steps")
    if step.at is None:
        return step if step.after else replace(step, at=f"{at}us")
    if parse_duration(step.at) < at:
        raise InputError(
            f"a step at {step.at} would change the past; times count from the run's 0s"
        )
    return step


def _skipping(timeline: Sequence[Step], at: int) -> tuple[Step, ...]:
    """Steps keep their numbers, which the log's subjects hold."""
    return tuple(
        replace(step, skip=True) if step.at is not None and parse_duration(step.at) >= at else step
        for step in timeline
    )


def _renaming(step: Step, path: str, alias: str) -> Step:
    whole_word = rf"(?<![\w./-]){re.escape(path)}(?![\w./-])"
    return replace(
        step,
        kubectl=re.sub(whole_word, lambda _: alias, step.kubectl),
        steps=tuple(_renaming(inner, path, alias) for inner in step.steps),
    )
