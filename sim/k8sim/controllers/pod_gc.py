"""Removes the pods that no kubelet ever will. Mirrors the podgc package of 1.34."""

from heapq import nsmallest

from k8sim.api import Api
from k8sim.engine import Client, Process, Simulation, WorkQueue
from k8sim_events.durations import SECOND
from k8sim_events.facts import Event
from k8sim_events.facts.nodes import NodeConditionChanged, NodeDeleted, NodeJoined, NodeTainted
from k8sim_events.facts.pods import (
    PodBound,
    PodCollected,
    PodDeleted,
    PodFinished,
    PodRemoved,
    PodTerminating,
)
from k8sim_events.objects.node import OUT_OF_SERVICE, Node
from k8sim_events.state import LivePod

_PERIOD = 20 * SECOND
_QUARANTINE = 40 * SECOND
_NAME = "pod-garbage-collector"


class PodGarbageCollector:
    """Acts on the real controller's 20 s grid, but only where it would find something."""

    def __init__(self, sim: Simulation, api: Api) -> None:
        self._sim = sim
        self._api = api
        self._client = Client(sim)
        self._phase = sim.stream("pod-gc").randrange(_PERIOD)
        self._finished: dict[str, LivePod] = {}
        self._missing: WorkQueue[str] = WorkQueue(sim, self._clear_missing_node)
        self._out_of_service: WorkQueue[str] = WorkQueue(sim, self._clear_out_of_service_node)
        self._trimming: WorkQueue[None] = WorkQueue(sim, self._trim_finished)
        sim.on((NodeDeleted, PodBound), self._on_maybe_missing)
        sim.on(NodeJoined, lambda _, node: self._missing.cancel(node.name))
        sim.on((PodTerminating, NodeTainted, NodeConditionChanged), self._on_maybe_out_of_service)
        sim.on(PodFinished, self._on_finished)
        sim.on(PodRemoved, lambda _, pod: self._finished.pop(pod.ref, None))

    def _next_pass(self) -> int:
        now = self._sim.now
        return now + (self._phase - now) % _PERIOD

    def _on_maybe_missing(self, event: Event, _: object) -> None:
        if event.node not in self._sim.state.nodes:
            self._missing.add_at(self._next_pass() + _QUARANTINE, event.node, event.seq)

    def _on_maybe_out_of_service(self, event: Event, _: object) -> None:
        if _is_out_of_service(self._sim.state.nodes.get(event.node)):
            self._out_of_service.add_at(self._next_pass(), event.node, event.seq)

    def _on_finished(self, event: Event, pod: LivePod) -> None:
        self._finished[pod.ref] = pod
        if 0 < self._sim.settings.terminated_pod_gc_threshold < len(self._finished):
            self._trimming.add_at(self._next_pass(), None, event.seq)

    def _clear_missing_node(self, name: str, cause: int) -> Process:
        for pod in list(self._sim.state.pods_on(name).values()):
            if name not in self._sim.state.nodes:
                yield from self._collect(pod, PodCollected(), cause)

    def _clear_out_of_service_node(self, name: str, cause: int) -> Process:
        if _is_out_of_service(self._sim.state.nodes.get(name)):
            for pod in list(self._sim.state.pods_on(name).values()):
                if pod.terminating:
                    yield from self._collect(pod, PodDeleted(_NAME), cause)

    def _trim_finished(self, _: None, cause: int) -> Process:
        excess = len(self._finished) - self._sim.settings.terminated_pod_gc_threshold
        for pod in nsmallest(excess, self._finished.values(), key=_trimming_order):
            yield from self._collect(pod, PodDeleted(_NAME), cause)

    def _collect(self, pod: LivePod, how: PodTerminating, cause: int) -> Process:
        yield from self._client.request(1 if pod.finished else 2)
        self._api.terminate(pod, how, cause, grace_seconds=0)


def _is_out_of_service(node: Node | None) -> bool:
    return (
        node is not None
        and any(taint.key == OUT_OF_SERVICE for taint in node.spec.taints)
        and node.readiness != "True"
    )


def _trimming_order(pod: LivePod) -> tuple[bool, int]:
    return pod.reason != "Evicted", pod.created_at
