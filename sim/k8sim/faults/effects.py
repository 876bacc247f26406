"""What each kind of fault does to its targets."""

from collections.abc import Callable, Sequence
from random import Random

from k8sim.api import Api
from k8sim.engine import Process, Simulation
from k8sim.engine.distributions import draw
from k8sim.faults.control_plane import ControlPlaneHealth
from k8sim.faults.outages import Outages
from k8sim.faults.reclaim import Reclaims
from k8sim.faults.targets import Target
from k8sim.kubectl import Kubectl
from k8sim.kubelet import Kubelet
from k8sim.scenario.fault_model import Fail
from k8sim_events.durations import LONGEST
from k8sim_events.objects.node import Node
from k8sim_events.objects.quantity import amount
from k8sim_events.state import LivePod
from k8sim_events.state.machine import Fault

_MACHINE_FAULTS: dict[str, Fault] = {
    "power": "power",
    "partition": "network",
    "not-ready": "kubelet",
}


class Effects:
    def __init__(self, sim: Simulation, api: Api, kubelet: Kubelet, kubectl: Kubectl) -> None:
        self.outages = Outages(sim)
        self.control_plane = ControlPlaneHealth(sim)
        self._sim = sim
        self._api = api
        self._kubelet = kubelet
        self._reclaims = Reclaims(sim, api, kubectl, self.outages)

    def strike(
        self, fail: Fail, targets: Sequence[Target], duration: int | None, cause: int, stream: str
    ) -> Process:
        """Ends when the fault does; at once if that is never. `stream` is this strike's own."""
        env = self._sim.env
        nodes = [target for target in targets if isinstance(target, Node)]
        pods = [target for target in targets if isinstance(target, LivePod)]
        match fail.kind:
            case "reclaim":
                reclaims = (self._reclaims.reclaim(node, fail, duration, cause) for node in nodes)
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
                yield from self._hold(
                    fail, lambda on: self._switch(fail, nodes, pods, cause, on=on), duration, stream
                )

    def _switch(
        self, fail: Fail, nodes: list[Node], pods: list[LivePod], cause: int, *, on: bool
    ) -> None:
        if fail.kind == "control-plane":
            (self.control_plane.hold if on else self.control_plane.release)(cause)
        for node in nodes:
            switch = self.outages.hold if on else self.outages.release
            switch(node, cause, _MACHINE_FAULTS[fail.kind])
        for pod in pods:
            usage = {"memory": amount("memory", fail.memory or 0)} if on else None
            self._kubelet.set_usage(pod, usage, cause)

    def _hold(
        self, fail: Fail, switch: Callable[[bool], None], duration: int | None, stream: str
    ) -> Process:
        sim = self._sim
        if fail.flap:
            end = sim.now + (LONGEST if duration is None else duration)
            flapping = sim.env.process(self._flap(fail, switch, end, sim.fresh_stream(stream)))
            if duration is not None:
                yield flapping
            return
        switch(True)
        if duration is not None:
            yield sim.env.timeout(duration)
            switch(False)

    def _flap(
        self, fail: Fail, switch: Callable[[bool], None], end: int, chance: Random
    ) -> Process:
        sim = self._sim
        while fail.flap and sim.now < end:
            for on, span in ((True, fail.flap.down), (False, fail.flap.up)):
                switch(on)
                yield sim.env.timeout(min(draw(span, chance), end - sim.now))
