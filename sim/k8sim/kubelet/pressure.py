"""Node-pressure eviction. Mirrors the eviction manager's synchronize, with its hard thresholds.

Allocatable is capacity less the reservations and the threshold. Taking system daemons to use
what is reserved for them, a threshold is crossed just when the pods use more than allocatable.
"""

from k8sim.engine import Simulation
from k8sim.kubelet.admission import is_critical
from k8sim.kubelet.worker import Host
from k8sim_events.durations import MINUTE, SECOND
from k8sim_events.facts.containers import PodDisplaced
from k8sim_events.facts.nodes import NodeConditionChanged
from k8sim_events.objects.meta import find_condition
from k8sim_events.objects.node import Node
from k8sim_events.objects.quantity import amount, format_amount
from k8sim_events.objects.requests import pod_limits
from k8sim_events.state import LivePod

HOUSEKEEPING = 10 * SECOND
"""How often a kubelet looks at its node's pressure."""
_CLEAN_UP = SECOND
_LINGER = 5 * MINUTE
_DISK = "ephemeral-storage"
_SIGNALS = {"MemoryPressure": "memory", "DiskPressure": _DISK}
CONDITIONS = {
    "MemoryPressure": {
        "True": ("KubeletHasInsufficientMemory", "kubelet has insufficient memory available"),
        "False": ("KubeletHasSufficientMemory", "kubelet has sufficient memory available"),
    },
    "DiskPressure": {
        "True": ("KubeletHasDiskPressure", "kubelet has disk pressure"),
        "False": ("KubeletHasNoDiskPressure", "kubelet has no disk pressure"),
    },
    "PIDPressure": {
        "True": ("KubeletHasInsufficientPID", "kubelet has insufficient PID available"),
        "False": ("KubeletHasSufficientPID", "kubelet has sufficient PID available"),
    },
}


class Pressure:
    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._watched: set[Host] = set()
        self._breached: dict[Host, list[str]] = {}

    def watch(self, host: Host, cause: int) -> None:
        """Usage has changed, which the kubelet's next periodic look will see."""
        machine = self._sim.state.machines.get(host.name)
        if machine and host not in self._watched:
            self._look_in(
                HOUSEKEEPING - (self._sim.now - machine.heartbeat_origin) % HOUSEKEEPING,
                host,
                cause,
            )

    def report(self, host: Host, node: Node, cause: int) -> int:
        """Post the conditions that the control plane has wrong; an absent one means False."""
        posted = cause
        for kind, texts in CONDITIONS.items():
            known = find_condition(node.status.conditions, kind)
            status = str(kind in host.pressure)
            if status != (known.status if known else "False"):
                change = NodeConditionChanged(kind, status, *texts[status])
                seq = self._sim.emit(node.ref, change, cause)
                posted = seq if status == "True" else posted
        return posted

    def _look_in(self, delay: int, host: Host, cause: int) -> None:
        self._watched.add(host)
        self._sim.after(delay, self._look, host, cause)

    def _look(self, host: Host, cause: int) -> None:
        self._watched.discard(host)
        if not host.working:  # it looks again when it recovers
            return
        node = self._sim.state.nodes[host.name]
        pods = [worker.pod for worker in host.workers.values() if worker.running]
        excess = {
            kind: over for kind, name in _SIGNALS.items() if (over := _excess(node, pods, name)) > 0
        }
        self._note(host, list(excess), cause)
        posted = self.report(host, node, cause)
        candidates = [pod for pod in pods if not is_critical(pod)]
        if self._evict_over_limit(candidates, cause):
            self._look_in(_CLEAN_UP, host, cause)
        elif excess and candidates:
            kind = next(iter(excess))
            self._evict(node, candidates, _SIGNALS[kind], excess[kind], posted)
            self._look_in(_CLEAN_UP, host, posted)

    def _note(self, host: Host, breached: list[str], cause: int) -> None:
        """A condition is True from the first breach until five minutes after the last."""
        now = self._sim.now
        for kind in self._breached.pop(host, []):
            if kind in host.pressure and kind not in breached:
                host.pressure[kind] = now + _LINGER
                self._sim.after(_LINGER, self._look, host, cause)
        lingering = {kind: end for kind, end in host.pressure.items() if end is None or end > now}
        host.pressure = lingering | dict.fromkeys(breached)
        if breached:
            self._breached[host] = breached

    def _evict_over_limit(self, pods: list[LivePod], cause: int) -> bool:
        """Mirrors localStorageEviction, which needs no pressure on the node."""
        evicted = False
        for pod in pods:
            used = (pod.usage or {}).get(_DISK)
            if used and 0 < (limit := pod_limits(pod.spec).get(_DISK, 0)) < used:
                message = (
                    "Pod ephemeral local storage usage exceeds the total limit of containers"
                    f" {format_amount(_DISK, limit)}. "
                )
                self._sim.emit(pod.ref, PodDisplaced(137, "Evicted", message), cause)
                evicted = True
        return evicted

    def _evict(self, node: Node, pods: list[LivePod], name: str, excess: int, cause: int) -> None:
        def over_request(pod: LivePod) -> int:
            return pod.current_usage.get(name, 0) - pod.shape.requests.get(name, 0)

        pod = min(pods, key=lambda p: (over_request(p) <= 0, p.shape.priority, -over_request(p)))
        capacity = node.status.capacity.get(name, node.status.allocatable[name])
        threshold = 100 * 2**20 if name == "memory" else amount(name, capacity) // 10
        message = (
            f"The node was low on resource: {name}."
            f" Threshold quantity: {format_amount(name, threshold)},"
            f" available: {format_amount(name, max(0, threshold - excess))}. "
        )
        if over_request(pod) > 0:
            main = pod.spec.containers[0]
            request = amount(name, main.resources.requests.get(name, 0))
            used = request + over_request(pod)
            message += (
                f"Container {main.name} was using {format_amount(name, used)},"
                f" request is {format_amount(name, request)}, has larger consumption of {name}. "
            )
        self._sim.emit(pod.ref, PodDisplaced(137, "Evicted", message), cause)


def _excess(node: Node, pods: list[LivePod], name: str) -> int:
    """How far the pods are over allocatable; 0 if the node does not say how much it has."""
    if name not in node.status.allocatable:
        return 0
    used = sum(pod.current_usage.get(name, 0) for pod in pods)
    return used - amount(name, node.status.allocatable[name])
