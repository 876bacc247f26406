"""When the control plane is down: while a fault holds it, or its own pods lack a quorum."""

from k8sim.engine import Simulation
from k8sim.kubelet.pressure import HOUSEKEEPING
from k8sim_events.facts import Event
from k8sim_events.facts.containers import PodDisplaced
from k8sim_events.facts.control_plane import (
    CONTROL_PLANE,
    ControlPlaneFailed,
    ControlPlaneRecovered,
)
from k8sim_events.facts.nodes import NodeDeleted, NodeFailed
from k8sim_events.facts.pods import PodFinished, PodLost, PodReady, PodRemoved, PodUnready
from k8sim_events.objects.node import CONTROL_PLANE_ROLES, Node
from k8sim_events.state import LivePod

_ETCD, _API_SERVER = "etcd", "kube-apiserver"
_RESTART = (
    "A node was down when the control plane came back, and its timers start afresh at once. Real"
    " controllers keep theirs through an outage of under 10 s, and after a longer one wait some"
    " 15 s to elect a leader."
)
_LATE_EVICTION = (
    "An eviction for node pressure waited for the control plane. A real kubelet would not have."
)


class ControlPlaneHealth:
    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._holds = 0
        self._back_at: int | None = None
        self._members: dict[str, list[LivePod]] = {}

    def watch(self) -> None:
        """Take the static pods of the starting cluster for its members, as kubeadm labels them."""
        sim = self._sim
        for pod in sim.state.pods.values():
            if pod.namespace == "kube-system" and pod.static:
                component = pod.labels.get("component", "")
                if component in (_ETCD, _API_SERVER):
                    self._members.setdefault(component, []).append(pod)
        for component in list(self._members):
            if self._lack(component):  # yet the cluster answered when it was dumped
                del self._members[component]
                sim.notice(
                    f"Too few {component} pods serve in the starting cluster, so the control"
                    " plane is taken not to depend on them."
                )
        if self._members:
            sim.on((PodReady, PodLost, PodUnready, PodFinished, PodRemoved), self._pod_changed)
        elif any(map(_hosts_control_plane, sim.state.nodes.values())):
            sim.on((NodeFailed, NodeDeleted), self._node_lost)

    def hold(self, cause: int) -> None:
        self._holds += 1
        self._assess(cause)

    def release(self, cause: int) -> None:
        self._holds -= 1
        self._assess(cause)

    def _pod_changed(self, event: Event, pod: LivePod) -> None:
        if pod.static and pod.labels.get("component") in self._members:
            self._sim.after_anyway(0, self._assess, event.seq)

    def _node_lost(self, event: Event, node: Node) -> None:
        if _hosts_control_plane(node):
            message = (
                "A control plane node was lost, but the cluster shows no static etcd or API server"
                " pods, so the control plane is taken to carry on. If it would not, add a fault of"
                " the kind control-plane."
            )
            self._sim.after_anyway(0, self._sim.notice, message, event.seq)

    def _assess(self, cause: int) -> None:
        sim = self._sim
        lack = next(filter(None, map(self._lack, self._members)), "")
        if bool(lack or self._holds) == sim.control_plane.down:
            return
        if sim.control_plane.down:
            self._mention_shortcuts(sim.emit(CONTROL_PLANE, ControlPlaneRecovered(), cause))
            return
        failed = sim.emit(CONTROL_PLANE, ControlPlaneFailed(lack), cause)
        if lack:
            sim.notice(
                f"The control plane went down with its own pods ({lack}). Nothing is evicted,"
                " replaced or scheduled until they are back.",
                failed,
            )

    def _mention_shortcuts(self, recovery: int) -> None:
        sim = self._sim
        if any(machine.faults for machine in sim.state.machines.values()):
            sim.notice(_RESTART, recovery)
        if self._back_at is None:
            sim.on(PodDisplaced, self._pod_displaced)
        self._back_at = sim.now

    def _pod_displaced(self, event: PodDisplaced, _: object) -> None:
        if event.reason == "Evicted" and event.time - (self._back_at or 0) <= HOUSEKEEPING:
            self._sim.after_anyway(0, self._sim.notice, _LATE_EVICTION, event.seq)

    def _lack(self, component: str) -> str:
        """Why its pods cannot do their job; empty if they can."""
        pods = self._members[component]
        serving = sum(pod.serving for pod in pods)
        needed = len(pods) // 2 + 1 if component == _ETCD else 1
        if serving >= needed:
            return ""
        return f"{serving} of {len(pods)} {component} pods serve, and it takes {needed}"


def _hosts_control_plane(node: Node) -> bool:
    return any(role in node.labels for role in CONTROL_PLANE_ROLES)
