"""How long a trial plays its random faults before 0s, so that it measures the long run."""

from collections.abc import Iterator

from msgspec.structs import replace

from k8sim.engine.distributions import Span
from k8sim.faults.past import has_long_run
from k8sim.faults.times import mean_of
from k8sim.kubelet.annotations import script_of
from k8sim.kubelet.behaviour import NEVER, Script
from k8sim.pools.model import Scaling
from k8sim.scenario.inputs import Inputs
from k8sim_events.durations import HOUR, LONGEST, SECOND, format_duration, parse_duration
from k8sim_events.objects.pod import Pod, PodTemplate
from k8sim_events.objects.workloads import Workload

_MOST_REPAIRS = 20
"""Hardly an outage outlasts a wait that is this many times its mean."""


def warmed_up(inputs: Inputs) -> Inputs:
    """With a `warm-up`, unless the scenario states its own or nothing in it fails at random.

    Faults are in their long-run state from its first moment. So it need not outlast a repair, only
    the cluster's answer to the faults that it finds under way.
    """
    scenario = inputs.scenario
    faults = [fault for fault in scenario.faults if has_long_run(fault)]
    if scenario.warm_up is not None or not faults:
        return inputs
    pods = list(_pods(inputs))
    scripts = [*scenario.pods, *(script_of(pod.metadata.annotations, "") for pod in pods)]
    longest = _MOST_REPAIRS * max(mean_of(fault.mttr or "0s") for fault in faults)
    wait = max((time for time in _waits(inputs, pods) if time < longest), default=0)
    boot = max((_mean(group.boot) for group in _groups(inputs)), default=0)
    answer = wait + boot + max(map(_start, scripts), default=0)
    # Twice over, for what is left to chance and for the timers that are not counted here.
    length = min(LONGEST, (int(2 * answer // HOUR) + 1) * HOUR)
    return replace(inputs, scenario=replace(scenario, warm_up=format_duration(length)))


def _pods(inputs: Inputs) -> Iterator[Pod | PodTemplate]:
    for document in inputs.cluster.documents:
        if isinstance(manifest := document.manifest, Pod):
            yield manifest
        elif isinstance(manifest, Workload):
            yield manifest.spec.template


def _waits(inputs: Inputs, pods: list[Pod | PodTemplate]) -> Iterator[int]:
    """The times for which something puts up with a dead node."""
    flags = inputs.scenario.flags
    yield parse_duration(flags.node_monitor_grace_period)
    yield flags.default_not_ready_toleration_seconds * SECOND
    yield flags.default_unreachable_toleration_seconds * SECOND
    for pod in pods:
        yield from ((each.toleration_seconds or 0) * SECOND for each in pod.spec.tolerations)
    for group in _groups(inputs):
        yield parse_duration(group.repair_after or 0)


def _groups(inputs: Inputs) -> list[Scaling]:
    autoscaler = inputs.scenario.node_autoscaler
    return [*inputs.pools, *(autoscaler.groups if autoscaler else ())]


def _start(script: Script) -> float:
    return sum(map(_mean, (script.startup, script.answers_after, script.init, script.pull)))


def _mean(span: Span | None) -> float:
    return mean_of(span) if span and span != NEVER else 0
