"""A settled cluster on which one trial can be played."""

from collections.abc import Sequence

from msgspec.structs import replace

from k8sim.audits import plan
from k8sim.audits.effects import Aftermath, beyond
from k8sim.audits.model import Effect, Options, Target, Trial
from k8sim.audits.serving import Serving
from k8sim.cluster import SimulatedCluster
from k8sim.manifests import convert
from k8sim.runner import new_simulation
from k8sim.scenario.inputs import Inputs
from k8sim.scenario.model import Step
from k8sim_events.durations import SECOND, format_duration
from k8sim_events.facts import Event
from k8sim_events.facts.control_plane import CONTROL_PLANE
from k8sim_events.facts.run import NoticeRaised, StepSucceeded
from k8sim_events.facts.workloads import RolloutStalled
from k8sim_events.state import LivePod


class Bench:
    """A trial uses it up: play each on a copy of the process, or on a new one."""

    def __init__(self, inputs: Inputs, options: Options) -> None:
        self.events: list[Event] = []
        self.sim = new_simulation(inputs, options.seed, self.events)
        self._options = options
        self._cluster = SimulatedCluster(self.sim, inputs)
        self._cluster.settle()
        self.serving = Serving(self.sim, self.events, options.minimum)

    def leave_alone(self, until: int) -> tuple[list[Effect], list[str]]:
        """What goes wrong with no fault at all, and the notices of that run."""
        after = self._play((), until, [])
        effects = [
            *after.of_workloads(self.serving.names),
            *after.of_other_pods(self.sim.state.pods.values()),
        ]
        named = {effect.subject for effect in effects}
        stalled = [e for e in after.events if isinstance(e, RolloutStalled)]
        effects += [
            Effect("short", event.subject, f"its rollout of revision {event.revision} stalls")
            for event in stalled
            if event.subject not in named
        ]
        return effects, _notices(self.events)

    def strike(self, target: Target, anyway: list[Effect]) -> Trial:
        state, until = self.sim.state, plan.until(target, self._options.watch_us)
        residents = [
            pod for node in target.nodes for pod in state.pods_on(node).values() if not pod.finished
        ]
        after = self._play((convert(plan.step(target), Step, "audit"),), until, residents)
        effects = [*after.of_workloads(list(self.serving.touched)), *after.of_other_pods()]
        if after.headless:
            effects.append(Effect("control-plane", CONTROL_PLANE, after.headless))
        drained = None
        if target.action == "drain":
            effects += after.of_drain(target)
            ends = (e.time for e in after.events if isinstance(e, StepSucceeded))
            drained = next(((time - plan.STRIKES_AT) / SECOND for time in ends), None)
        caused = self.without_echoes([e for e in beyond(effects, anyway) if not _is_by_design(e)])
        return Trial(target, until / SECOND, caused, _notices(after.events), drained)

    def without_echoes(self, effects: list[Effect]) -> list[Effect]:
        """Leave out each Service that only repeats the outage of a workload behind it."""
        seen = {(effect.subject, effect.harm) for effect in effects}
        return [
            effect
            for effect in effects
            if not any(
                (w, effect.harm) in seen for w in self.serving.behind.get(effect.subject, ())
            )
        ]

    def _play(self, steps: tuple[Step, ...], until: int, residents: list[LivePod]) -> Aftermath:
        cluster, first = self._cluster, len(self.events)
        scenario = replace(cluster.inputs.scenario, timeline=steps, until=format_duration(until))
        cluster.inputs = replace(cluster.inputs, scenario=scenario)
        cluster.play()
        return Aftermath(self.sim.state, self.serving, self.events[first:], residents)


def _notices(events: Sequence[Event]) -> list[str]:
    return [event.message for event in events if isinstance(event, NoticeRaised)]


def _is_by_design(effect: Effect) -> bool:
    """A DaemonSet has a pod for each node, and no more is lost than that node's."""
    return effect.harm == "short" and effect.subject.startswith("DaemonSet/")
