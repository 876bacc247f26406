"""Notices nodes that fall silent. Mirrors monitorNodeHealth in Kubernetes 1.34.

The real controller looks at every node every five seconds. Here a pass happens only at those
points of the same grid at which it would find something.
"""

from k8sim.api import Api
from k8sim.controllers.node_taints import ConditionTaints, NoExecuteTaints
from k8sim.engine import Client, Process, Simulation, Timer, WorkQueue
from k8sim.engine.periods import on_grid
from k8sim_events.durations import parse_duration
from k8sim_events.facts import Event
from k8sim_events.facts.control_plane import ControlPlaneRecovered
from k8sim_events.facts.nodes import (
    NodeConditionChanged,
    NodeDeleted,
    NodeFailed,
    NodeJoined,
    NodeRecovered,
    NodeTainted,
    NodeUntainted,
)
from k8sim_events.facts.objects import Relabelled
from k8sim_events.facts.pods import PodUnready
from k8sim_events.objects.node import NOT_READY, UNREACHABLE, Node
from k8sim_events.state.machine import HEARTBEAT

_SILENT = ("NodeStatusUnknown", "Kubelet stopped posting node status.")
_REPORTED = ("MemoryPressure", "DiskPressure", "PIDPressure")


class NodeLifecycleController:
    def __init__(self, sim: Simulation, api: Api) -> None:
        self._sim = sim
        self._client = Client(sim)
        ConditionTaints(sim, self._client)
        self._no_execute = NoExecuteTaints(sim, self._client)
        self._period = parse_duration(sim.settings.node_monitor_period)
        self._grace = parse_duration(sim.settings.node_monitor_grace_period)
        self._phase = sim.stream("node-monitor").randrange(self._period)
        self._deadlines: dict[str, tuple[Timer, int]] = {}  # each with the failure
        self._silent: dict[str, int] = {}  # past their grace, with the failure that began it
        self._changed: dict[str, int] = {}
        self._passes: WorkQueue[None] = WorkQueue(sim, self._pass)
        sim.on((NodeFailed, NodeRecovered, NodeDeleted), self._on_contact)
        sim.on((NodeJoined, NodeDeleted, NodeConditionChanged), self._on_change)
        sim.on(Relabelled, self._on_change, kind="Node")
        sim.on(ControlPlaneRecovered, self._restart)
        sim.on(NodeTainted, self._on_taint)
        sim.on(NodeUntainted, self._on_taint)

    def _next_pass(self, time: int) -> int:
        return on_grid(time, self._phase, self._period)

    def _on_contact(self, event: Event, node: Node) -> None:
        machine = self._sim.state.machines.get(node.name)
        if machine is None or machine.reachable:
            self._silent.pop(node.name, None)
            if node.name in self._deadlines:
                self._deadlines.pop(node.name)[0].cancel()
        elif node.name not in self._deadlines:
            # A heartbeat takes a moment, so one that is due just as the node fails never arrives.
            before = max(event.time - 1, machine.heartbeat_origin)
            heartbeat = before - (before - machine.heartbeat_origin) % HEARTBEAT
            self._give_grace(node.name, heartbeat, event.seq)

    def _give_grace(self, name: str, heartbeat: int, failure: int) -> None:
        deadline = self._next_pass(self._next_pass(heartbeat) + self._grace)
        self._deadlines[name] = self._sim.at(deadline, self._expire, name, failure), failure

    def _restart(self, event: Event, _: object) -> None:
        """A new controller takes each node's last heartbeat to be as old as itself."""
        self._silent.clear()
        for name, (timer, failure) in self._deadlines.items():
            timer.cancel()
            self._give_grace(name, event.time, failure)

    def _expire(self, name: str, failure: int) -> None:
        self._silent[name] = failure
        self._passes.add(None, failure)

    def _on_taint(self, event: NodeTainted | NodeUntainted, node: Node) -> None:
        if event.taint.effect == "NoExecute" and event.taint.key in (NOT_READY, UNREACHABLE):
            self._on_change(event, node)

    def _on_change(self, event: Event, node: Node) -> None:
        if self._no_execute.count(node):
            self._changed[node.name] = event.seq
            self._passes.add_at(self._next_pass(event.time), None, event.seq)

    def _pass(self, _: None, cause: int) -> Process:
        nodes = self._sim.state.nodes
        silent = list(self._silent)
        self._sim.stream("node-monitor").shuffle(silent)  # the real order is that of a Go map
        for name in silent:
            yield from self._client.request()
            if name in self._silent:
                yield from self._mark_unknown(nodes[name], self._silent.pop(name))
        changed, self._changed = self._changed, {}
        for name, change in changed.items():
            if name in nodes:
                self._no_execute.reconcile(nodes[name], change)
        self._no_execute.set_rates(cause)

    def _mark_unknown(self, node: Node, failure: int) -> Process:
        sim, before = self._sim, node.readiness
        if before == "Unknown":
            return
        for condition in node.status.conditions:
            if condition.type in _REPORTED:
                sim.emit(
                    node.ref, NodeConditionChanged(condition.type, "Unknown", *_SILENT), failure
                )
        noticed = sim.emit(node.ref, NodeConditionChanged("Ready", "Unknown", *_SILENT), failure)
        self._no_execute.reconcile(node, noticed)
        if before == "False":
            return
        for pod in [pod for pod in sim.state.pods_on(node.name).values() if pod.ready]:
            yield from self._client.request()
            if pod.ready and node.readiness == "Unknown":
                sim.emit(pod.ref, PodUnready("NodeNotReady"), noticed)
