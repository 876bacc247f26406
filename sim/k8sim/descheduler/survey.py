"""The cluster as the descheduler sees it, and what has changed since its last round."""

from collections.abc import Callable
from typing import Any

import numpy as np

from k8sim.scheduler import Rows, Scheduler, WhatIf
from k8sim_events.facts import Event, containers, nodes, objects, pods
from k8sim_events.facts.policy import BudgetAssessed
from k8sim_events.objects.grouping import Namespace
from k8sim_events.objects.node import Node
from k8sim_events.objects.policy import PodDisruptionBudget
from k8sim_events.objects.selectors import parse_selector
from k8sim_events.state import LivePod

_INPUTS = (
    *(pods.PodCreated, pods.PodBound, pods.PodRespecified, pods.PodStarted, pods.PodReady),
    *(pods.PodUnready, pods.PodTerminating, pods.PodFinished, pods.PodRemoved),
    *(containers.ContainerWaiting, containers.ContainerRestarted),
    *(nodes.NodeConditionChanged, nodes.NodeTainted, nodes.NodeUntainted, nodes.NodeResized),
    *(nodes.NodeCordoned, nodes.NodeUncordoned),
    *(objects.ObjectCreated, objects.ObjectDeleted, objects.Reconfigured),
    *(objects.Relabelled, objects.Annotated, objects.OwnerChanged),
    BudgetAssessed,
)
_NODE_FIT = (
    "NodeUnschedulable",
    "NodeAffinity",
    "TaintToleration",
    "NodeResourcesFit",
    "InterPodAffinity",
)
"""The filters that NodeFit stands for. It knows nothing of spread, ports or volumes."""


class Survey:
    def __init__(
        self, scheduler: Scheduler, node_selector: str, wake: Callable[[int], object]
    ) -> None:
        self.scheduler = scheduler
        self.state = scheduler.sim.state
        self.nodes: dict[str, Node] = {}
        """Those that are Ready and selected."""
        self.changed: dict[str, LivePod] = {}
        """Bound pods that changed, or whose nodes did. Each round empties it."""
        self.upheaval = False
        """Whether anything changed that bears on pods elsewhere: a node, a label, a budget."""
        self.node_news = 0
        """The latest time that a node joined, returned, or was labelled or tainted, as a `seq`."""
        self._selector = parse_selector(node_selector)
        self._wake = wake
        self._touched: dict[str, None] = {}
        self._rows: Rows | None = None
        scheduler.sim.on(_INPUTS, self._hear)

    @property
    def rows(self) -> Rows:
        """Of `nodes`, in the scheduler's table."""
        if self._rows is None:
            self._rows = self.scheduler.cache.nodes.rows_named(self.nodes)
        return self._rows

    def take_changes(self) -> tuple[list[LivePod], bool]:
        """The pods to look at again, and whether there was an upheaval."""
        for name in self._touched:
            self.changed |= {pod.uid: pod for pod in self.state.pods_on(name).values()}
        changes = list(self.changed.values()), self.upheaval
        self.changed, self._touched, self.upheaval = {}, {}, False
        return changes

    def sees(self, pod: LivePod) -> bool:
        return not pod.removed and pod.node in self.nodes

    def namespace_labels(self, name: str) -> dict[str, str]:
        namespace = self.state.get(Namespace, "", name)
        return namespace.labels if namespace else {}

    def fits_elsewhere(self, live: LivePod, rows: Rows, *, or_here: bool = False) -> bool:
        """Whether one of these nodes, other than its own, would take the pod."""
        scheduler = self.scheduler
        if not or_here:
            rows = rows[rows != scheduler.cache.nodes.row_of[live.node]]
        with WhatIf(scheduler) as what_if:
            pod = what_if.pod(live)
            what_if.move(pod, None)
            profile = scheduler.profile_of(pod) or next(iter(scheduler.profiles.values()))
            passing = np.ones(len(rows), bool)
            for plugin, each in profile.compile(pod).filters.by_plugin.items():
                asked = len(rows) and type(plugin).__name__ in _NODE_FIT
                if asked and (passes := each.filter(pod, rows)) is not None:
                    passing &= passes
        return bool(passing.any())

    def _hear(self, event: Event, record: Any) -> None:
        self._wake(event.seq)
        if isinstance(record, LivePod):
            if record.node:
                self.changed[record.uid] = record
                self.upheaval |= isinstance(event, objects.Relabelled)
        elif isinstance(record, Node):
            self._node_changed(event, record)
        elif isinstance(record, Namespace | PodDisruptionBudget):
            self.upheaval |= not isinstance(event, BudgetAssessed)

    def _node_changed(self, event: Event, node: Node) -> None:
        self._touched[node.name] = self._rows = None
        self.upheaval = True
        if (
            node.name in self.state.nodes
            and node.readiness in ("True", "")
            and self._selector.matches(node.labels)
        ):
            self.nodes[node.name] = node
            self.node_news = event.seq
        else:
            self.nodes.pop(node.name, None)
