"""What each kind of fault does to its targets."""

from collections.abc import Callable, Sequence
from functools import partial

from k8sim.api import Api
from k8sim.engine import Process, Simulation
from k8sim.engine.distributions import draw
from k8sim.faults.control_plane import ControlPlaneHealth
from k8sim.faults.model import Fail, Flap
from k8sim.faults.outages import Outages
from k8sim.faults.reclaim import Reclaims
from k8sim.faults.targets import Target
from k8sim.kubectl import Kubectl
from k8sim.kubelet import Kubelet
from k8sim_events.durations import LONGEST
from k8sim_events.objects.node import LEGACY_REGION, LEGACY_ZONE, REGION, ZONE, Node
from k8sim_events.objects.quantity import amount
from k8sim_events.objects.selectors import parse_selector
from k8sim_events.state import LivePod
from k8sim_events.state.machine import Fault

_MACHINE_FAULTS: dict[str, Fault] = {
    "power": "power",
    "partition": "network",
    "not-ready": "kubelet",
}
_ZONAL = {ZONE, REGION, LEGACY_ZONE, LEGACY_REGION}


class Effects:
    def __init__(self, sim: Simulation, api: Api, kubelet: Kubelet, kubectl: Kubectl) -> None:
        self.outages = Outages(sim)
        self.control_plane = ControlPlaneHealth(sim)
        self.reclaims = Reclaims(sim, api, kubectl, self.outages)
        self._sim = sim
        self._api = api
        self._kubelet = kubelet

    def strike(
        self, fail: Fail, targets: Sequence[Target], duration: int | None, cause: int, stream: str
    ) -> Process:
        """Ends when the fault does; at once if that is never. `stream` is this strike's own."""
        env = self._sim.env
        nodes = [target for target in targets if isinstance(target, Node)]
        pods = [target for target in targets if isinstance(target, LivePod)]
        match fail.kind:
            case "reclaim":
                reclaims = (self.reclaims.reclaim(node, fail, duration, cause) for node in nodes)
                yield env.all_of(list(map(env.process, reclaims)))
            case "pod-kill":
                for pod in pods:
                    self._api.delete(pod, cause, "a fault", grace_seconds=0)
            case "crash":
                for pod in pods:
                    self._kubelet.crash(pod, cause, 1 if fail.exit_code is None else fail.exit_code)
            case "image-pull":
                self._kubelet.fail_pulls(fail.image, duration, cause)
                yield env.timeout(duration or 0)
            case _:
                end = self._sim.now + (LONGEST if duration is None else duration)
                if _takes_zones(fail):
                    self.outages.hold_zones(nodes, end)
                switch = partial(self._switch, fail, nodes, pods, cause)
                if fail.flap:
                    flapping = env.process(self._flap(fail.flap, switch, end, stream))
                    if duration is not None:
                        yield flapping
                    return
                switch(True)
                if duration is not None:
                    yield env.timeout(duration)
                    switch(False)

    def _switch(
        self, fail: Fail, nodes: list[Node], pods: list[LivePod], cause: int, on: bool
    ) -> None:
        if fail.kind == "control-plane":
            (self.control_plane.hold if on else self.control_plane.release)(cause)
        for node in nodes:
            if on and fail.kind == "partition":
                self._mention_starting_pods(node, cause)
            switch = self.outages.hold if on else self.outages.release
            switch(node, cause, _MACHINE_FAULTS[fail.kind])
        for pod in pods:
            if fail.kind == "hang":
                self._kubelet.hang(pod, on, cause)
            else:
                usage = {"memory": amount("memory", fail.memory or 0)} if on else None
                self._kubelet.set_usage(pod, usage, cause)

    def _mention_starting_pods(self, node: Node, cause: int) -> None:
        pods = self._sim.state.pods_on(node.name).values()
        if any(pod.active and not pod.ready for pod in pods) and node.readiness == "True":
            self._sim.notice(
                "A partition cut off a pod that was not Ready. It gets no further until the node is"
                " back, where a real one might start meanwhile.",
                cause,
            )

    def _flap(self, flap: Flap, switch: Callable[[bool], None], end: int, stream: str) -> Process:
        sim, chance = self._sim, self._sim.fresh_stream(stream)
        while sim.now < end:
            for on, span in ((True, flap.down), (False, flap.up)):
                switch(on)
                yield sim.env.timeout(min(draw(span, chance), end - sim.now))


def _takes_zones(fail: Fail) -> bool:
    """Whether it is about whole zones, and not just about the nodes that happen to be in them."""
    keys = {requirement.key for requirement in parse_selector(fail.selector or "").requirements()}
    by_zone = fail.together in _ZONAL or (fail.count is None and bool(keys) and keys <= _ZONAL)
    return by_zone and fail.kind in ("power", "partition")
