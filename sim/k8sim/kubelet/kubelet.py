"""The kubelets of all nodes: which event sets off what."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from k8sim.engine import Simulation
from k8sim.kubelet.behaviour import Behaviour
from k8sim.kubelet.lifecycle import Lifecycle
from k8sim.kubelet.node_status import NodeStatus
from k8sim.kubelet.plan import Planner
from k8sim.kubelet.pressure import CONDITIONS, Pressure
from k8sim.kubelet.worker import Agenda, Host, Worker
from k8sim_events.facts import Event
from k8sim_events.facts.control_plane import ControlPlaneRecovered
from k8sim_events.facts.nodes import NodeDeleted, NodeFailed, NodeJoined, NodeRecovered
from k8sim_events.facts.pods import (
    PodBound,
    PodFinished,
    PodRemoved,
    PodRespecified,
    PodTerminating,
    PodUnready,
)
from k8sim_events.objects.node import Node
from k8sim_events.objects.quantity import Amounts
from k8sim_events.state import LivePod


class Kubelet:
    def __init__(
        self,
        sim: Simulation,
        behaviours: Sequence[Behaviour] = (),
        files: Mapping[str, str] | None = None,
    ) -> None:
        self._sim = sim
        self._hosts: dict[str, Host] = {}
        self._workers: dict[str, Worker] = {}
        self._agenda = agenda = Agenda(sim)
        self._planner = Planner(sim, behaviours, files or {})
        self.scripts = self._planner.scripts
        """By pod ref, what a trace says in place of annotations. Set it before the bind."""
        self._pressure = Pressure(sim)
        self._lifecycle = Lifecycle(sim, agenda, self._planner, self._pressure)
        self._status = NodeStatus(sim, agenda, self._pressure, self._lifecycle.begin)
        sim.on(NodeJoined, self._node_joined)
        sim.on((NodeFailed, NodeRecovered, NodeDeleted), self._node_changed)
        sim.on(ControlPlaneRecovered, self._control_plane_recovered)
        sim.on(PodBound, self._pod_bound)
        sim.on(PodRespecified, self._pod_respecified)
        sim.on(PodUnready, self._pod_unready)
        sim.on(PodTerminating, self._pod_terminating)
        sim.on((PodFinished, PodRemoved), self._pod_ended)

    def crash(self, pod: LivePod, cause: int, exit_code: int = 1) -> None:
        """Make the pod's main container exit, if it runs. Not from a subscriber: this emits."""
        worker = self._workers.get(pod.ref)
        if worker and worker.running and pod.active:
            leave = partial(self._lifecycle.exit, code=exit_code)
            if worker.host.working:
                self._agenda.after(0, leave, worker, cause)
            else:
                self._lifecycle.lose(worker, cause, leave)

    def hang(self, pod: LivePod, on: bool, cause: int) -> None:
        """Make its application stop answering, or end the hang with this cause. This emits."""
        worker = self._workers.get(pod.ref)
        if worker and pod.active:
            prober = self._lifecycle.prober
            (prober.hang if on else prober.release)(worker, cause, cause)

    def set_usage(
        self, pod: LivePod, usage: Amounts | None, cause: int, *, for_load: bool = False
    ) -> None:
        """Make a running pod want this much until its container exits. None takes it back.

        What a load asks is kept apart, so that it is there again when a fault ends.
        """
        worker = self._workers.get(pod.ref)
        if worker and worker.running and pod.active:
            if not for_load:
                worker.imposed = usage
            elif usage == worker.demanded:
                return
            else:
                worker.demanded = usage
            self._agenda.after(0, self._lifecycle.meter.apply, worker, cause)

    def cpu_granted(self, pod: LivePod) -> float:
        """The millicores that a pod's neighbours leave it: no limit, while it gets all it wants."""
        worker = self._workers.get(pod.ref)
        return math.inf if worker is None or worker.cpu_granted is None else worker.cpu_granted

    def on_cpu_granted(self, listener: Callable[[LivePod, int], None]) -> None:
        """Have it told of each pod for which that changes, with the cause."""
        self._lifecycle.meter.contention.listeners.append(listener)

    def has_usage(self, pod: LivePod, resource: str) -> bool:
        """Whether `pods:` or an annotation says how much of this the pod uses."""
        worker = self._workers.get(pod.ref)
        curve = worker.plan.curve if worker else None
        return bool(curve and curve.levels and resource in curve.levels[-1])

    def fail_pulls(self, image: str, duration: int | None, cause: int) -> None:
        """Make pulls of the images that match a pattern fail, for a time or for good."""
        self._lifecycle.images.fail(image, duration, cause)

    def finish(self) -> None:
        """At the end of a run, name the behaviours that came to nothing: a typo, perhaps."""
        for place in self._planner.unused():
            self._sim.notice(f"Item {place + 1} of `pods:` selected no pod that reached a node.")

    def _host(self, name: str) -> Host:
        if name not in self._hosts:
            self._hosts[name] = Host(name)
        return self._hosts[name]

    def _node_joined(self, event: NodeJoined, node: Node) -> None:
        host = self._host(node.name)
        host.pressure = {
            condition.type: None
            for condition in node.status.conditions
            if condition.status == "True" and condition.type in CONDITIONS
        }
        self._lifecycle.images.take_stock(host, node)
        self._status.changed(host, event.seq)

    def _node_changed(self, event: Event, node: Node) -> None:
        host = self._hosts[node.name]
        gone = isinstance(event, NodeDeleted)
        if gone or (isinstance(event, NodeFailed) and event.fault == "power"):
            self._status.power_off(host, event.seq)
        self._status.changed(host, event.seq)
        if gone and not host.workers:
            del self._hosts[node.name]

    def _control_plane_recovered(self, event: Event, _: object) -> None:
        for host in self._hosts.values():
            self._status.changed(host, event.seq)
            self._status.catch_up(host, event.seq)

    def _pod_bound(self, event: PodBound, pod: LivePod) -> None:
        host = self._hosts.get(pod.node) or self._host(pod.node)
        plan = self._planner.plan(pod)
        taken_at = None if self._sim.settling else event.time
        worker = Worker(pod, host, plan, event.preassigned, event.since is not None, taken_at)
        self._workers[pod.ref] = host.workers[pod.ref] = worker
        self._agenda.after(0, self._lifecycle.begin, worker, event.seq)

    def _pod_respecified(self, event: PodRespecified, pod: LivePod) -> None:
        worker = self._workers.get(pod.ref)
        if worker is None or not pod.active:
            return
        images = [container.image for container in pod.spec.containers]
        worker.plan = self._planner.plan(pod)
        if images == [container.image for container in event.before.spec.containers]:
            self._lifecycle.watch_deadline(worker, event.seq)
        else:
            worker.halt()
            worker.broken, worker.crashes = False, 0
            self._agenda.after(0, self._lifecycle.begin, worker, event.seq)

    def _pod_unready(self, event: PodUnready, pod: LivePod) -> None:
        """The node controller's word may arrive after the node is back."""
        worker = self._workers.get(pod.ref)
        if worker and worker.ready and worker.host.working:
            self._agenda.after(0, self._status.reassert, worker, event.seq)

    def _pod_terminating(self, event: PodTerminating, pod: LivePod) -> None:
        if worker := self._workers.get(pod.ref):
            worker.epoch += 1
            self._agenda.after(0, self._lifecycle.stop, worker, event.seq)

    def _pod_ended(self, event: Event, pod: LivePod) -> None:
        if worker := self._workers.pop(pod.ref, None):
            worker.halt()
            self._lifecycle.attachments.release(worker, event.seq)
            host = worker.host
            del host.workers[pod.ref]
            self._lifecycle.meter.contention.watch(host, event.seq)
            if pod.terminating and not pod.removed:  # it was killed on its way out
                self._agenda.after(0, self._lifecycle.remove, worker, event.seq)
            if host.pressure and host.metered:
                self._pressure.watch(host, event.seq)
