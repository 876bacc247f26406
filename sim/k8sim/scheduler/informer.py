"""Keeps the scheduler's cache in step with the log, and tells the queues what changed."""

from typing import TYPE_CHECKING, Any

from k8sim.scheduler.pods import NOWHERE, PodInfo
from k8sim.scheduler.wakeups import Change, Wakeups
from k8sim_events.facts import Event
from k8sim_events.facts.nodes import (
    NodeCordoned,
    NodeDeleted,
    NodeJoined,
    NodeResized,
    NodeTainted,
    NodeUncordoned,
    NodeUntainted,
)
from k8sim_events.facts.objects import (
    Annotated,
    ObjectCreated,
    ObjectDeleted,
    OwnerChanged,
    Reconfigured,
    Relabelled,
)
from k8sim_events.facts.pods import (
    PodBound,
    PodCreated,
    PodFinished,
    PodNominated,
    PodRemoved,
    PodRespecified,
    PodTerminating,
)
from k8sim_events.objects.node import Node
from k8sim_events.state import LivePod

if TYPE_CHECKING:
    from k8sim.scheduler.scheduler import Scheduler

_NODE_CHANGES = (NodeTainted, NodeUntainted, NodeCordoned, NodeUncordoned, NodeResized)


class Informer:
    def __init__(self, scheduler: "Scheduler", wakeups: Wakeups) -> None:
        self.pods: dict[str, PodInfo] = {}
        """By ref, those that have not finished."""
        self._scheduler = scheduler
        self._cache = scheduler.cache
        self._wakeups = wakeups
        sim = self._sim = scheduler.sim
        sim.on(PodCreated, self._pod_created)
        sim.on(PodBound, self._pod_bound)
        sim.on(PodNominated, self._pod_nominated)
        sim.on(PodTerminating, self._pod_terminating)
        sim.on((PodFinished, PodRemoved), self._pod_gone)
        sim.on((PodRespecified, Relabelled, OwnerChanged), self._pod_edited, kind="Pod")
        sim.on(NodeJoined, self._node_joined)
        sim.on((*_NODE_CHANGES, Relabelled, Annotated), self._node_changed, kind="Node")
        sim.on(NodeDeleted, self._node_deleted)
        edits = (ObjectCreated, ObjectDeleted, Relabelled, Reconfigured)
        sim.on(edits, self._namespace_changed, kind="Namespace")
        sim.on(edits, lambda event, _: wakeups.selectors_changed(event.seq), kind="Service")

    def release_nomination(self, pod: PodInfo, going_to: int, cause: int | None = None) -> None:
        """Stop holding room for a pod. Others may have it, unless that is where the pod goes."""
        row = pod.nominated_row
        if row != NOWHERE:
            self._cache.nominate(pod, NOWHERE)
            if row != going_to:
                self._wakeups.open(row, cause or pod.live.born)

    def _pod_created(self, event: Event, live: LivePod) -> None:
        pod = self.pods[live.ref] = self._cache.describe(live)
        self._scheduler.arrive(pod)

    def _pod_bound(self, event: Event, live: LivePod) -> None:
        pod = self.pods.get(live.ref)
        if pod is None:
            return
        held = pod.row
        row = self._cache.nodes.row_of.get(live.node, NOWHERE)
        self._scheduler.withdraw(pod)
        if pod.row == NOWHERE:  # someone else bound it
            self.release_nomination(pod, row, event.seq)
            self._wakeups.open(held, event.seq)
            if row != NOWHERE:
                self._cache.place(pod, row)
        else:
            self._cache.residents.stale[row] = None  # it has a start time now
        if self._wakeups.parked:
            self._wakeups.pod_changed(Change(event, live), live.labels)

    def _pod_nominated(self, event: Event, live: LivePod) -> None:
        if (pod := self.pods.get(live.ref)) and pod.row == NOWHERE:
            row = self._cache.nodes.row_of.get(live.nominated_node, NOWHERE)
            self.release_nomination(pod, row, event.seq)
            self._cache.nominate(pod, row)

    def _pod_terminating(self, event: Event, live: LivePod) -> None:
        pod = self.pods.get(live.ref)
        if pod and live.node:  # an unbound pod is removed next
            self._cache.begin_terminating(pod)
            self._wakeups.pod_changed(Change(event, live), live.labels)

    def _pod_gone(self, event: Event, live: LivePod) -> None:
        if pod := self.pods.pop(live.ref, None):
            row = pod.row
            self._scheduler.withdraw(pod)
            self.release_nomination(pod, NOWHERE, event.seq)
            self._cache.lift(pod)
            if row != NOWHERE and self._wakeups.parked:
                self._wakeups.pod_left(pod, row, Change(event, live))

    def _pod_edited(self, event: Event, live: LivePod) -> None:
        if pod := self.pods.get(live.ref):
            before = pod.form.labels
            self._cache.describe_again(pod)
            if pod.row != NOWHERE:
                change = Change(event, live)
                self._wakeups.open(pod.row, event.seq, change)
                self._wakeups.pod_changed(change, before, live.labels)
            elif not live.node:
                self._scheduler.withdraw(pod)
                self._scheduler.arrive(pod, event.seq)

    def _node_joined(self, event: Event, node: Node) -> None:
        row = self._cache.put_node(node)
        for ref in self._sim.state.pods_on(node.name):  # they outlived a node of this name
            if pod := self.pods.get(ref):
                self._cache.place(pod, row)
        self._scheduler.first_node_joined(event.seq)
        self._wakeups.node_changed(row, Change(event, node))

    def _node_changed(self, event: Event, node: Node) -> None:
        self._wakeups.node_changed(self._cache.put_node(node), Change(event, node))

    def _node_deleted(self, event: Event, node: Node) -> None:
        cache = self._cache
        row = cache.nodes.row_of[node.name]
        for pod in cache.residents.on(row) + cache.nominated.on(row):
            if not pod.live.node:
                self._scheduler.withdraw(pod)
                self._scheduler.arrive(pod, event.seq)
        residents = cache.residents.on(row)
        cache.drop_node(node.name)
        self._wakeups.node_changed(NOWHERE, Change(event, node), residents)

    def _namespace_changed(self, event: Event, _: Any) -> None:
        self._cache.recount()
        self._wakeups.selectors_changed(event.seq)
