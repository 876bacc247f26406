"""What a node's faults do to its pods, and what its kubelet tells the control plane."""

from k8sim.engine import Simulation
from k8sim.kubelet.pressure import Pressure
from k8sim.kubelet.worker import Agenda, Host, Step, Worker, report_ready, report_unready
from k8sim_events.facts.nodes import NodeConditionChanged
from k8sim_events.facts.pods import PodLost

_READY = ("True", "KubeletReady", "kubelet is posting ready status")
_NOT_READY = ("False", "KubeletNotReady", "container runtime is down")


class NodeStatus:
    def __init__(self, sim: Simulation, agenda: Agenda, pressure: Pressure, begin: Step) -> None:
        self._sim = sim
        self._agenda = agenda
        self._pressure = pressure
        self._begin = begin

    def power_off(self, host: Host, cause: int) -> None:
        """All that was in progress is lost. Each pod begins again if the node comes back."""
        host.pulling, host.pressure, host.held = {}, {}, []
        for worker in host.workers.values():
            worker.halt()
            worker.crashes = 0
            host.held.append((self._begin, worker, worker.epoch, cause))
            if worker.pod.phase == "Running" and worker.pod.spec.restart_policy == "Never":
                host.held.append((self._mention_revival, worker, worker.epoch, cause))

    def _mention_revival(self, worker: Worker, cause: int) -> None:
        if worker.pod.active:
            self._sim.notice(
                "A pod with restartPolicy Never started again after a power cut. A real kubelet"
                " would mark it Failed, which counts against a Job's backoffLimit.",
                cause,
            )

    def changed(self, host: Host, cause: int) -> None:
        """The node joined, left, failed or recovered, or the control plane is back."""
        host.working = False
        self._sim.after_anyway(0, self._sync, host, cause)

    def _sync(self, host: Host, cause: int) -> None:
        sim = self._sim
        machine = sim.state.machines.get(host.name)
        reachable = machine is not None and machine.reachable
        for worker in list(host.workers.values()):
            if worker.pod.serving and not (reachable and (worker.ready or not worker.admitted)):
                sim.emit(worker.pod.ref, PodLost(), cause)
        if machine is None or not reachable:
            return
        if not sim.control_plane.down:
            self._post(host, _NOT_READY if machine.faults else _READY, cause)
        host.working = not machine.faults
        if host.working and host.held:
            self._agenda.resume(host, cause)
        for worker in list(host.workers.values()):
            self.reassert(worker, cause)
        if host.metered:
            self._pressure.watch(host, cause)

    def _post(self, host: Host, status: tuple[str, str, str], cause: int) -> None:
        node = self._sim.state.nodes[host.name]
        if node.readiness != status[0]:
            self._sim.emit(node.ref, NodeConditionChanged("Ready", *status), cause)
        if len(node.status.conditions) > 1 or host.pressure:
            self._pressure.report(host, node, cause)

    def reassert(self, worker: Worker, cause: int) -> None:
        """Put the record right for a pod that has been ready all along."""
        if worker.ready and worker.pod.active:
            report_ready(self._sim, worker, cause)

    def catch_up(self, host: Host, cause: int) -> None:
        """The control plane is back: tell it of the containers that went down meanwhile."""
        for worker in host.workers.values():
            if worker.pod.ready and not worker.ready:
                self._agenda.after(0, self._retract, worker, cause)

    def _retract(self, worker: Worker, cause: int) -> None:
        if worker.pod.active and not worker.ready:
            reason = "its readiness probe failed" if worker.application else "its container is down"
            report_unready(self._sim, worker, cause, reason)
