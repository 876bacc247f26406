"""Mistakes that the starting cluster already shows, so that no long run ends in finding them."""

from collections.abc import Iterator, Sequence

from k8sim.engine import Simulation
from k8sim.faults.model import NODE_KINDS, Fail, Fault
from k8sim.faults.targets import Targets
from k8sim.faults.times import mean_of
from k8sim.scenario.inputs import Inputs
from k8sim.scenario.model import Step
from k8sim_events.durations import parse_duration
from k8sim_events.errors import InputError, located
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.node import Node
from k8sim_events.wording import did_you_mean

MOST_STRIKES = 10_000_000
"""Of one fault. 5,000 nodes that each fail daily for a year come to 1,825,000."""


def foresee(sim: Simulation, inputs: Inputs) -> None:
    """Call this once the starting cluster has settled."""
    scenario = inputs.scenario
    until = parse_duration(scenario.until)
    fixed = _nodes_are_fixed(inputs)
    _check_workloads(sim, inputs)
    for number, fault in enumerate(scenario.faults, 1):
        with located(f"fault {number}"):
            targets = Targets(sim, fault.fail)
            if fixed and fault.fail.kind in NODE_KINDS:
                targets.require_match(ever=True)
            units = 1 if fault.fail.count else len(targets.units)
            _limit_strikes(units, _strikes(fault, sim.now, until), "`mtbf`")
    for number, step in enumerate(scenario.timeline, 1):
        fail = Fail(selector=step.each_node.selector) if step.each_node else step.fail
        if fail and not step.skip and step.at is not None and parse_duration(step.at) <= until:
            with located(f"step {number}"):
                targets = Targets(sim, fail)
                if fixed and fail.kind in NODE_KINDS:
                    targets.require_match()
                lasts = until if fail.duration is None else parse_duration(fail.duration)
                _limit_strikes(len(targets.units), _flaps(fail, min(lasts, until)), "`flap`")


def _check_workloads(sim: Simulation, inputs: Inputs) -> None:
    """Those that objectives name, unless a trace or a command may make them."""
    wanted = [
        (n, key) for n, each in enumerate(inputs.scenario.expect, 1) for key in each.workloads
    ]
    if not wanted or inputs.traces or _uses(inputs, "create", "run"):
        return
    refs = {*sim.state.objects, *(pod.workload or pod.ref for pod in sim.state.pods.values())}
    names = {ref.rpartition("/")[2] for ref in refs} | {each.name for each in _applied(inputs)}
    for number, key in wanted:
        if (name := key.rpartition("/")[2]) not in names:
            raise InputError(
                f"objective {number}: no workload is called {key!r}"
                + (did_you_mean(name, sorted(names)) or "; check its name")
            )


def _strikes(fault: Fault, start: int, until: int) -> float:
    assert fault.mtbf is not None  # checked on load
    span = (until if fault.until is None else min(until, parse_duration(fault.until))) - start
    repair = 0 if fault.mttr is None else mean_of(fault.mttr)
    return span / (mean_of(fault.mtbf) + repair) * _flaps(fault.fail, min(repair, span))


def _flaps(fail: Fail, span: float) -> float:
    return 1 + (span / (mean_of(fail.flap.down) + mean_of(fail.flap.up)) if fail.flap else 0)


def _limit_strikes(targets: int, each: float, key: str) -> None:
    if (strikes := max(1, targets) * each) > MOST_STRIKES:
        raise InputError(
            f"it would strike about {strikes:,.0f} times, and the limit is {MOST_STRIKES:,}; "
            f"lengthen its {key}, or shorten the run"
        )


def _nodes_are_fixed(inputs: Inputs) -> bool:
    """Whether no node can join or be labelled anew."""
    scenario = inputs.scenario
    fails = [step.fail for step in _flattened(scenario.timeline) if step.fail]
    fails += [fault.fail for fault in scenario.faults]
    return not (
        inputs.traces
        or scenario.node_autoscaler
        or any(pool.max is not None or pool.repair_after is not None for pool in inputs.pools)
        or any(fail.kind == "reclaim" for fail in fails)
        or _uses(inputs, "label", "patch")
        or any(isinstance(manifest, Node) for manifest in _applied(inputs))
    )


def _uses(inputs: Inputs, *verbs: str) -> bool:
    steps = _flattened(inputs.scenario.timeline)
    return any(word in verbs for step in steps for word in step.kubectl.split())


def _applied(inputs: Inputs) -> Iterator[Manifest]:
    return (each.manifest for bundle in inputs.files.values() for each in bundle.documents)


def _flattened(steps: Sequence[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        yield from _flattened(step.steps)
