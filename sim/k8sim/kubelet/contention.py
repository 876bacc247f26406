"""Sharing a node's CPU among pods that want more than it has, as the kernel's scheduler does."""

from collections.abc import Callable

from k8sim.engine import Simulation
from k8sim.kubelet.worker import Agenda, Host, Step, Worker
from k8sim_events.objects.quantity import amount
from k8sim_events.state import LivePod

_LEAST_WEIGHT = 2
"""Millicores. A pod that requests no CPU gets the smallest weight that a cgroup can have."""


class Contention:
    def __init__(self, sim: Simulation, agenda: Agenda, apply: Step) -> None:
        """`apply` logs what a pod uses."""
        self._sim = sim
        self._agenda = agenda
        self._apply = apply
        self._due: set[Host] = set()
        self.listeners: list[Callable[[LivePod, int], None]] = []
        """Told of each pod whose `cpu_granted` changed, with the cause."""

    def watch(self, host: Host, cause: int) -> None:
        """What its pods want has changed."""
        if host.bursting and host not in self._due:
            self._due.add(host)
            self._sim.after_anyway(0, self._share, host, cause)

    def _share(self, host: Host, cause: int) -> None:
        self._due.discard(host)
        node = self._sim.state.nodes.get(host.name)
        if node is None or "cpu" not in node.status.allocatable:
            return
        running = [worker for worker in host.workers.values() if worker.running]
        granted = _held_back(running, amount("cpu", node.status.allocatable["cpu"]))
        for worker in running:
            if worker.cpu_granted != granted.get(worker):
                worker.cpu_granted = granted.get(worker)
                self._agenda.after(0, self._apply, worker, cause)
                for listener in self.listeners:
                    listener(worker.pod, cause)


def _held_back(workers: list[Worker], cpu: int) -> dict[Worker, int]:
    """What each pod gets that wants more than its share. Requests are the weights, and what a
    modest pod leaves goes to the others."""
    claims = [(_wanted(each), max(_LEAST_WEIGHT, _requested(each)), each) for each in workers]
    if sum(wanted for wanted, _, _ in claims) <= cpu:
        return {}
    claims.sort(key=lambda claim: claim[0] / claim[1], reverse=True)
    weights = sum(weight for _, weight, _ in claims)
    while claims[-1][0] * weights <= cpu * claims[-1][1]:
        wanted, weight, _ = claims.pop()
        cpu, weights = cpu - wanted, weights - weight
    return {worker: cpu * weight // weights for _, weight, worker in claims}


def _wanted(worker: Worker) -> int:
    return _requested(worker) if worker.cpu_wanted is None else worker.cpu_wanted


def _requested(worker: Worker) -> int:
    return worker.pod.shape.requests.get("cpu", 0)
