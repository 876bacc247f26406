"""Deletes pods from nodes with NoExecute taints. Mirrors the tainteviction package of 1.34."""

from k8sim.api import Api
from k8sim.engine import Client, Simulation, Timer, WorkQueue
from k8sim_events.durations import LONGEST, SECOND
from k8sim_events.facts import Event
from k8sim_events.facts.control_plane import ControlPlaneRecovered
from k8sim_events.facts.nodes import NodeDeleted, NodeJoined, NodeTainted, NodeUntainted
from k8sim_events.facts.pods import PodBound, PodRemoved, PodRespecified, PodTaintEvicted
from k8sim_events.objects.node import Node
from k8sim_events.objects.placement import Taint, toleration_for
from k8sim_events.state import LivePod

_REQUESTS_PER_POD = 3  # a GET, a PATCH of its status, and the DELETE


class TaintEvictionController:
    def __init__(self, sim: Simulation, api: Api) -> None:
        self._sim = sim
        self._api = api
        self._client = Client(sim)
        self._taints: dict[str, list[Taint]] = {}
        self._timers: dict[str, tuple[Timer, int]] = {}  # each with its cause
        self._queue: WorkQueue[str] = WorkQueue(sim, self._reconcile)
        sim.on((NodeJoined, NodeTainted, NodeUntainted, NodeDeleted), self._on_node)
        sim.on((PodBound, PodRespecified), self._on_pod)
        sim.on(ControlPlaneRecovered, self._restart)
        sim.on(PodRemoved, lambda _, pod: self._cancel(pod.ref))

    def _on_node(self, event: Event, node: Node) -> None:
        gone = isinstance(event, NodeDeleted)
        taints = [] if gone else [t for t in node.spec.taints if t.effect == "NoExecute"]
        if taints != self._taints.pop(node.name, []):
            for ref in self._sim.state.pods_on(node.name):
                self._queue.add(ref, event.seq)
        if taints:
            self._taints[node.name] = taints

    def _on_pod(self, event: Event, pod: LivePod) -> None:
        if pod.node in self._taints:
            self._queue.add(pod.ref, event.seq)

    def _reconcile(self, ref: str, cause: int) -> None:
        sim = self._sim
        pod = sim.state.pods.get(ref)
        if pod is None:
            return
        limits = []
        for taint in self._taints.get(pod.node, ()):
            toleration = toleration_for(taint, pod.spec.tolerations)
            if toleration is None:
                self._cancel(ref)
                self._evict(pod, taint, 0, cause)
                return
            if toleration.toleration_seconds is not None:
                limits.append((min(max(0, toleration.toleration_seconds) * SECOND, LONGEST), taint))
        if not limits:
            self._cancel(ref)
        elif ref not in self._timers:  # a running timer is not moved
            patience, taint = min(limits, key=lambda limit: limit[0])
            began = sim.now
            if sim.settling and taint.time_added:  # in a dump, it has been running for a while
                began = min(began, sim.state.time_of(taint.time_added))
            timer = sim.at(began + patience, self._evict, pod, taint, patience, cause)
            self._timers[ref] = timer, cause

    def _restart(self, *_: object) -> None:
        """The timers lived in the old controller's memory, so every toleration begins anew."""
        for ref, (_timer, cause) in list(self._timers.items()):
            self._cancel(ref)
            self._queue.add(ref, cause)

    def _cancel(self, ref: str) -> None:
        if ref in self._timers:
            self._timers.pop(ref)[0].cancel()

    def _evict(self, pod: LivePod, taint: Taint, patience: int, cause: int) -> None:
        self._timers.pop(pod.ref, None)
        if not pod.terminating:
            event = PodTaintEvicted(str(taint), patience)
            delay = self._client.reserve(_REQUESTS_PER_POD)
            self._sim.after(delay, self._api.terminate, pod, event, cause)
