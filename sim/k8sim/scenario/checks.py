"""What the types of the scenario's model cannot check."""

from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import to_builtins
from msgspec.structs import replace

from k8sim.engine import Settings
from k8sim.faults.checks import check_fail, check_fault
from k8sim.faults.model import Fault
from k8sim.kubectl import prepare
from k8sim.manifests.bundle import Bundle
from k8sim.scenario.model import Step
from k8sim_events.durations import parse_duration
from k8sim_events.errors import InputError, located
from k8sim_events.objects.selectors import parse_selector

PREVIOUS = "previous"
_NEVER_ZERO = ("monitor-period", "grace-period", "sync-period", "resolution")
Reader = Callable[[str, bool], Bundle]


def check_flags(flags: Settings) -> None:
    for name, value in to_builtins(flags).items():
        with located(f"flags: {name}"):
            zero = isinstance(value, str) and not parse_duration(value)
            if zero and name.endswith(_NEVER_ZERO):
                raise InputError("it must be longer than 0s")


def check_faults(
    faults: Sequence[Fault], locate: Callable[[str], Path], notices: list[str]
) -> tuple[Fault, ...]:
    """Returns the faults with the times of their traces in place of the paths."""
    checked = list(faults)
    for place, fault in enumerate(faults):
        with located(f"fault {place + 1}"):
            if fault.trace:
                from k8sim.scenario.fault_traces import with_times  # imports polars

                checked[place] = with_times(fault, locate, notices)
            check_fault(checked[place])
    return tuple(checked)


def check_timeline(steps: Sequence[Step], read: Reader) -> tuple[Step, ...]:
    """Returns the steps with their secrets redacted."""
    names: set[str] = set()
    checked: list[Step] = []
    for number, step in enumerate(steps, 1):
        with located(f"step {number}"):
            if (step.at is None) == (not step.after):
                raise InputError("say when it starts, with either `at: 10m` or `after: previous`")
            if step.at is not None:
                parse_duration(step.at)
            elif step.after not in names:
                raise InputError(
                    f"`after: {step.after}` names no earlier step; give that step a `name`"
                )
            if step.name in names:
                raise InputError(f"the name {step.name!r} is taken; choose another")
            names |= {PREVIOUS, step.name} - {""}
            checked.append(_check_action(step, read, in_loop=False))
    return tuple(checked)


def _check_action(step: Step, read: Reader, *, in_loop: bool) -> Step:
    if sum(map(bool, (step.kubectl, step.fail, step.sleep is not None, step.steps))) != 1:
        raise InputError("say what it does, with one of `kubectl`, `fail`, `sleep` and `steps`")
    if step.each_node:
        if not step.steps:
            raise InputError("`each-node` needs `steps` to repeat")
        if in_loop:
            raise InputError("`each-node` is inside another; list the two one after the other")
        parse_selector(step.each_node.selector)
    if step.kubectl:
        return replace(step, kubectl=prepare(step.kubectl, read))
    if step.fail:
        check_fail(step.fail, in_loop=in_loop)
    if step.sleep is not None:
        parse_duration(step.sleep)
    inner = []
    for number, each in enumerate(step.steps, 1):
        with located(f"its step {number}"):
            if each.at is not None or each.after:
                raise InputError("inner steps run in order; remove `at` or `after`, or use `sleep`")
            inner.append(_check_action(each, read, in_loop=in_loop or bool(step.each_node)))
    return replace(step, steps=tuple(inner))
