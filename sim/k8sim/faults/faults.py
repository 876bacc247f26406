"""A run's faults: those of its steps, and those that come at random."""

from collections.abc import Sequence

from k8sim.api import Api
from k8sim.engine import Process, Simulation
from k8sim.faults.effects import Effects
from k8sim.faults.model import Fail, Fault
from k8sim.faults.random_fault import RandomFault
from k8sim.faults.targets import Targets
from k8sim.kubectl import NO_SERVER, CommandFailed, Kubectl
from k8sim.kubelet import Kubelet
from k8sim.kubelet.image_names import image_matches
from k8sim_events.durations import parse_duration
from k8sim_events.errors import InputError, located
from k8sim_events.facts.pods import PodCreated, PodRespecified
from k8sim_events.facts.run import RUN, WarmUpEnded
from k8sim_events.state import LivePod


class Faults:
    def __init__(self, sim: Simulation, api: Api, kubelet: Kubelet, kubectl: Kubectl) -> None:
        self._sim = sim
        self._effects = Effects(sim, api, kubelet, kubectl)
        self.outages = self._effects.outages
        self.zone_outages = self.outages.zones
        self.reclaims = self._effects.reclaims
        self.replacements_due = self.reclaims.replacements_due
        self._random: list[RandomFault] = []
        self._unseen_images: dict[str, str] = {}
        """The patterns that no pod's image has matched yet, each with the place that names it."""

    def start(self, faults: Sequence[Fault]) -> None:
        """Call this once the starting cluster has settled."""
        if self._sim.now < 0:
            self._sim.after_anyway(-self._sim.now, self._sim.emit, RUN, WarmUpEnded(), None)
        self._effects.control_plane.watch()
        for number, fault in enumerate(faults, 1):
            self._await_image(fault.fail.image, f"fault {number}")
            self._random.append(RandomFault(self._sim, self._effects, fault, number))

    def strike(self, fail: Fail, label: str, cause: int) -> Process:
        """Carry out the step of this label."""
        self._await_image(fail.image, f"step {label}")
        targets, stream = Targets(self._sim, fail), f"step/{label}"
        with located(f"step {label}"):
            targets.require_match()
        if not targets.units:
            raise CommandFailed("none of these pods is running")
        if isinstance(fail.count, int) and fail.count > len(targets.units):
            self._sim.notice(
                f"Step {label} struck only {len(targets.units)}: no more match.", cause
            )
        if fail.kind == "pod-kill" and self._sim.control_plane.down:
            raise CommandFailed(NO_SERVER)
        duration = None if fail.duration is None else parse_duration(fail.duration)
        yield from self._effects.strike(fail, targets.choose(stream), duration, cause, stream)

    def finish(self) -> None:
        """A fault that never matched is an error: it would otherwise look like a perfect score."""
        for number, fault in enumerate(self._random, 1):
            with located(f"fault {number}"):
                fault.targets.require_match(ever=True)
        for pattern, place in self._unseen_images.items():
            raise InputError(f"{place}: no pod's image ever matches {pattern!r}; check the pattern")

    def _await_image(self, pattern: str, place: str) -> None:
        if pattern and pattern not in self._unseen_images:
            if not self._unseen_images:
                self._sim.on((PodCreated, PodRespecified), self._see_images)
            self._unseen_images[pattern] = place
            for pod in self._sim.state.pods.values():
                self._see_images(None, pod)

    def _see_images(self, _: object, pod: LivePod) -> None:
        containers = (*pod.spec.init_containers, *pod.spec.containers)
        for pattern in list(self._unseen_images):
            if any(image_matches(container.image, pattern) for container in containers):
                del self._unseen_images[pattern]
                if not self._unseen_images:
                    self._sim.off(self._see_images)
