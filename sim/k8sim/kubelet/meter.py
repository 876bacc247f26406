"""Holding what a pod wants to use against its limits."""

from k8sim.engine import Simulation
from k8sim.kubelet.contention import Contention
from k8sim.kubelet.pressure import Pressure
from k8sim.kubelet.usage import METERED
from k8sim.kubelet.worker import Agenda, Step, Worker
from k8sim_events.facts.containers import UsageChanged
from k8sim_events.objects.pod import PodSpec
from k8sim_events.objects.quantity import Amounts, amounts
from k8sim_events.objects.requests import add_amounts


class Meter:
    def __init__(self, sim: Simulation, agenda: Agenda, pressure: Pressure, oom_kill: Step) -> None:
        self._sim = sim
        self._agenda = agenda
        self._pressure = pressure
        self._oom_kill = oom_kill
        self.contention = Contention(sim, agenda, self.apply)

    def follow(self, worker: Worker, cause: int) -> None:
        """From a container's start, apply each step of its curve when that falls due."""
        if curve := worker.plan.curve:
            _, holds_for = curve.read(self._sim.now, worker.started_at)
            if holds_for is not None:
                self._agenda.after(holds_for, self.follow, worker, cause)
        self.apply(worker, cause)

    def apply(self, worker: Worker, cause: int) -> None:
        pod, curve = worker.pod, worker.plan.curve
        wanted = curve.read(self._sim.now, worker.started_at)[0] if curve else {}
        wanted = wanted | (worker.demanded or {}) | (worker.imposed or {})
        requested = {name: value for name, value in pod.shape.requests.items() if name in METERED}
        usage = requested | wanted
        limits = ceilings(pod.spec) if wanted else {}
        excess = {
            name: wanted[name] - limits[name]
            for name in ("cpu", "memory")
            if name in limits and wanted.get(name, 0) > limits[name]
        }
        usage |= {name: limits[name] for name in excess}
        throttled = excess.get("cpu", 0)
        worker.cpu_wanted = cpu = usage.get("cpu", 0)
        worker.host.bursting |= cpu > requested.get("cpu", 0)
        self.contention.watch(worker.host, cause)
        if worker.cpu_granted is not None and worker.cpu_granted < cpu:
            usage["cpu"] = worker.cpu_granted
        before = requested if pod.usage is None else pod.usage
        if (usage, throttled) != (before, pod.throttled_millis):
            cause = self._sim.emit(pod.ref, UsageChanged(usage, throttled), cause)
            worker.host.metered = True
        if "memory" in excess:
            self._oom_kill(worker, cause)
        elif worker.host.metered:
            self._pressure.watch(worker.host, cause)


def used_by_others(spec: PodSpec) -> Amounts:
    """All but the main container use what they request."""
    others: Amounts = {}
    for container in spec.lasting_containers[1:]:
        add_amounts(others, amounts(container.resources.requests))
    return others


def ceilings(spec: PodSpec) -> Amounts:
    """What the pod uses with its main container at its limit."""
    own, others = amounts(spec.containers[0].resources.limits), used_by_others(spec)
    most = {name: limit + others.get(name, 0) for name, limit in own.items() if limit}
    for name, limit in amounts(spec.resources.limits if spec.resources else {}).items():
        most[name] = min(limit, most.get(name, limit))
    return most
