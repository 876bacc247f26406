"""Plays a scenario's steps."""

from collections import deque
from collections.abc import Generator, Sequence
from itertools import count
from typing import Any

import simpy
from msgspec.structs import replace

from k8sim.engine import Process, Simulation
from k8sim.faults import Faults
from k8sim.faults.model import NODE_KINDS, Fail
from k8sim.faults.targets import Targets
from k8sim.kubectl import NODE, CommandFailed, Kubectl
from k8sim.scenario.checks import PREVIOUS
from k8sim.scenario.model import Step
from k8sim_events.durations import parse_duration
from k8sim_events.errors import located
from k8sim_events.facts import Event
from k8sim_events.facts.control_plane import ControlPlaneFailed
from k8sim_events.facts.run import StepFailed, StepStarted, StepSucceeded

Outcome = Generator[simpy.Event, Any, tuple[int, str]]
"""Ends with the event that ended the step, and what went wrong, if anything."""


class Timeline:
    def __init__(self, sim: Simulation, kubectl: Kubectl, faults: Faults) -> None:
        self._sim = sim
        self._kubectl = kubectl
        self._faults = faults
        self._waiting: dict[int, None] = {}
        self._commands: dict[str, None] = {}
        """The labels of the kubectl steps that are under way."""
        sim.on(ControlPlaneFailed, self._mention_commands)

    def start(self, steps: Sequence[Step]) -> None:
        by_name: dict[str, simpy.Process | None] = {}
        for number, step in enumerate(steps, 1):
            earlier, process = by_name.get(step.after), None
            if not step.skip and (earlier or not step.after):
                self._waiting[number] = None
                process = self._sim.env.process(self._in_turn(step, number, earlier))
            by_name[PREVIOUS] = by_name[step.name or PREVIOUS] = process

    def finish(self) -> None:
        if self._waiting:
            numbers = ", ".join(map(str, self._waiting))
            self._sim.notice(f"The run ended before these steps could start: {numbers}.")

    def _in_turn(self, step: Step, number: int, earlier: simpy.Process | None) -> Outcome:
        cause = None
        if earlier:
            cause, _ = yield earlier
        else:
            yield self._sim.env.timeout(parse_duration(step.at or 0) - self._sim.now)
        del self._waiting[number]
        return (yield from self._perform(step, str(number), "", cause))

    def _perform(self, step: Step, label: str, node: str, cause: int | None) -> Outcome:
        sim, subject = self._sim, f"Step/{label}"
        began = sim.emit(subject, StepStarted(_text(step, node)), cause)
        try:
            if step.kubectl:
                yield from self._command(step.kubectl.replace(NODE, node or NODE), label, began)
            elif step.fail:
                yield from self._faults.strike(_for_node(step.fail, node), label, began)
            elif step.sleep is not None:
                yield sim.env.timeout(parse_duration(step.sleep))
            else:
                yield from self._perform_inner(step, label, node, began)
        except CommandFailed as error:
            return sim.emit(subject, StepFailed(str(error)), began), str(error)
        return sim.emit(subject, StepSucceeded(), began), ""

    def _command(self, text: str, label: str, cause: int) -> Process:
        self._commands[label] = None
        try:
            yield from self._kubectl.run(text, cause)
        finally:
            del self._commands[label]

    def _mention_commands(self, event: Event, _: object) -> None:
        for label in self._commands:
            message = (
                f"Step {label} was under way when the control plane went down. It waits and goes"
                " on, where real kubectl would most likely fail."
            )
            self._sim.after_anyway(0, self._sim.notice, message, event.seq)

    def _perform_inner(self, step: Step, label: str, node: str, cause: int) -> Process:
        each, nodes = step.each_node, [node]
        if each:
            targets = Targets(self._sim, Fail(selector=each.selector))
            with located(f"step {label}"):
                targets.require_match()
            nodes = [target.name for target in targets.choose(label)]
        waiting, numbers = deque(nodes), count(1)
        failed: list[str] = []

        def lane() -> Process:
            while waiting and (step.keep_going or not failed):
                name = waiting.popleft()
                for inner in (each for each in step.steps if not each.skip):
                    inner_label = f"{label}.{next(numbers)}"
                    _, problem = yield from self._perform(inner, inner_label, name, cause)
                    if problem:
                        failed.append(inner_label)
                        if not step.keep_going:
                            return

        env = self._sim.env
        lanes = min(len(nodes), each.at_once if each else 1)
        yield env.all_of([env.process(lane()) for _ in range(lanes)])
        if failed:
            left = f"; {len(waiting)} of {len(nodes)} nodes were not reached" if waiting else ""
            raise CommandFailed(f"step {', '.join(failed)} failed{left}")


def _for_node(fail: Fail, node: str) -> Fail:
    """Inside `each-node`, a failure with no target of its own is the current node's."""
    if not node or fail.selector is not None or fail.kind not in NODE_KINDS:
        return fail
    names = tuple(name.replace(NODE, node) for name in fail.nodes or (NODE,))
    return replace(fail, nodes=names)


def _text(step: Step, node: str) -> str:
    if step.kubectl:
        return f"kubectl {step.kubectl.removeprefix('kubectl ').replace(NODE, node or NODE)}"
    if step.fail:
        return str(_for_node(step.fail, node))
    if step.sleep is not None:
        return f"sleep {step.sleep}"
    each = f" for each node {step.each_node.selector}".rstrip() if step.each_node else ""
    return step.name or f"{len(step.steps)} steps{each}"
