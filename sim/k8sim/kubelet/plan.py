"""Working out, once for all pods that are alike, the course that a pod will take."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from k8sim.engine import Simulation
from k8sim.engine.distributions import Span
from k8sim.kubelet import timings
from k8sim.kubelet.annotations import script_of
from k8sim.kubelet.behaviour import BLANK, NEVER, Behaviour, Script, overlay
from k8sim.kubelet.image_names import image_matches
from k8sim.kubelet.usage import Curve, Usage, curve_of, read_curve
from k8sim_events.durations import parse_duration
from k8sim_events.facts.probes import ProbeKind
from k8sim_events.objects.container import Container
from k8sim_events.objects.pod import PodSpec
from k8sim_events.objects.quantity import amount
from k8sim_events.objects.selectors import parse_selector
from k8sim_events.state import LivePod

_MOST_PLANS = 4096


class Pull(NamedTuple):
    container: Container
    time: Span | None
    size_bytes: int


class Plan(NamedTuple):
    script: Script
    defaults: timings.Defaults
    pulls: list[Pull]
    watched: tuple[Container, ...]
    """Whose probes and hooks say when it is Ready, unless the script has a `startup`."""
    misprobed: tuple[str, ProbeKind, str] | None
    """A container, its probe and the port for want of which the pod is never Ready."""
    curve: Curve | None


class Planner:
    def __init__(
        self, sim: Simulation, behaviours: Sequence[Behaviour], files: Mapping[str, str]
    ) -> None:
        self._sim = sim
        self._behaviours = [(each, parse_selector(each.selector)) for each in behaviours]
        self._unused = dict.fromkeys(range(len(behaviours)))
        self._curves: dict[Usage, Curve] = {
            path: read_curve(files[path], path) for each in behaviours for path in each.files()
        }
        self.scripts: dict[str, Script] = {}
        self._plans: dict[tuple[str, Script | None, tuple[int, ...]], Plan] = {}

    def plan(self, pod: LivePod) -> Plan:
        own = self.scripts.get(pod.ref, BLANK)
        if own is BLANK and pod.annotations:
            own = script_of(pod.annotations, pod.workload or pod.ref)
        chosen = self._select(pod) if self._behaviours else ()
        key = pod.shape.id, None if own is BLANK else own, chosen
        plan = self._plans.get(key)
        if plan is None:
            if len(self._plans) >= _MOST_PLANS:  # a trace, in which no two pods are alike
                self._plans.clear()
            plan = self._plans[key] = self._work_out(pod.spec, own, chosen)
        return plan

    def unused(self) -> list[int]:
        """The places in the `pods:` list of the behaviours that have selected no pod."""
        return list(self._unused)

    def draw(self, span: Span, field: str, pod: LivePod) -> int | None:
        """A length of time, or None for never.

        Each workload has a stream for each field, so that its n-th pod takes the same time
        whatever else the scenario holds, and whatever name the pod was given.
        """
        if isinstance(span, str):
            return None if span == NEVER else parse_duration(span)
        if pod.workload:
            return span.draw(self._sim.stream(f"pods/{field}/{pod.workload}"))
        return span.draw(self._sim.fresh_stream(f"pods/{field}/{pod.ref}/{pod.restarts}"))

    def _select(self, pod: LivePod) -> tuple[int, ...]:
        spec = pod.spec
        return tuple(
            place
            for place, (behaviour, selector) in enumerate(self._behaviours)
            if behaviour.namespace in ("", pod.namespace)
            and selector.matches(pod.labels)
            and (
                not behaviour.image
                or any(
                    image_matches(container.image, behaviour.image)
                    for container in (*spec.init_containers, *spec.containers)
                )
            )
        )

    def _work_out(self, spec: PodSpec, own: Script, chosen: tuple[int, ...]) -> Plan:
        behaviours = [self._behaviours[place][0] for place in chosen]
        for place in chosen:
            self._unused.pop(place, None)
        script = overlay(*behaviours, own) if behaviours else own
        scripted = own is not BLANK and (own.startup or own.shutdown or own.run_for)
        defaults = timings.SCRIPTED if scripted else timings.USUAL
        return Plan(
            script,
            defaults,
            [_pull(each, behaviours, own) for each in (*spec.init_containers, *spec.containers)],
            timings.watched(spec),
            None if scripted or script.startup else _misprobed(spec),
            None if script.usage is None else self._curve(script.usage),
        )

    def _curve(self, usage: Usage) -> Curve:
        if usage not in self._curves and not isinstance(usage, str):
            self._curves[usage] = curve_of(usage)
        return self._curves[usage]


def _misprobed(spec: PodSpec) -> tuple[str, ProbeKind, str] | None:
    for each in spec.lasting_containers:
        if each.startup_probe and (port := timings.missing_port(each, each.startup_probe)):
            return each.name, "Startup", port
        if each.readiness_probe and (port := timings.missing_port(each, each.readiness_probe)):
            return each.name, "Readiness", port
    return None


def _pull(container: Container, behaviours: list[Behaviour], script: Script) -> Pull:
    if behaviours:
        applying = [b for b in behaviours if not b.image or image_matches(container.image, b.image)]
        script = overlay(*applying, script)
    size = script.image_size
    return Pull(container, script.pull, 0 if size is None else amount("memory", size))
