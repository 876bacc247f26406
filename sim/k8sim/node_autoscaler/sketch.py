"""The autoscaler's cluster snapshot: the scheduler's own cache, changed for a moment."""

from collections.abc import Container
from contextlib import suppress
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from k8sim.api import Refused
from k8sim.controllers.daemon_pods import belongs_on, daemon_template
from k8sim.node_autoscaler.devices import Devices
from k8sim.pools.nodes import node_like
from k8sim.scheduler import PodInfo, Rows, Scheduler, WhatIf
from k8sim.scheduler.filtering import Diagnosis
from k8sim_events.objects.meta import ObjectMeta
from k8sim_events.objects.node import Node
from k8sim_events.objects.pod import Pod
from k8sim_events.objects.workloads import DaemonSet
from k8sim_events.state import LivePod

_NAME = "template-for-scale-up"
_COMPARED = 100


class Sketch(WhatIf):
    def __init__(self, scheduler: Scheduler, devices: Devices) -> None:
        super().__init__(scheduler)
        self._devices = devices

    def move(self, pod: PodInfo, node: str | None) -> None:
        """Its claims give up their devices, and take new ones."""
        super().move(pod, node)
        if pod.spec.resource_claims:
            self._devices.release(pod, self)
            if node is not None:
                self._devices.reserve(pod, pod.row, self)

    def add_like(self, template: Node) -> int:
        """Add a new node with its DaemonSet pods, and return its row."""
        nodes = self._cache.nodes
        node = node_like(template, f"{_NAME}/{len(nodes)}")
        self.add_node(node)
        self._devices.publish(node, self)
        for daemon in self._daemons:
            if belongs_on(daemon.spec, node)[0]:
                self.move(self._cache.describe(daemon), node.name)
        return nodes.row_of[node.name]

    def remove_node(self, node: Node) -> None:
        """Without labels or room it is in no topology and takes no pod, and it keeps its row."""
        self.callback(self._devices.forget, node)
        self.callback(self._cache.put_node, node)
        self._cache.put_node(Node(metadata=ObjectMeta(node.name)))

    def residents(self, node: Node) -> list[PodInfo]:
        return self._cache.residents.on(self._cache.nodes.row_of[node.name])

    def place(
        self, pod: PodInfo, among: Rows | list[int] | None = None, shun: Container[str] = ()
    ) -> str:
        """Put a pod on the first node that passes its filters; return the name, if there is one.

        One to `shun` is taken only if none of the first few is better.
        """
        rows = self.feasible_rows(pod, None if among is None else np.asarray(among, np.intp))
        if not len(rows):
            return ""
        nodes = self._cache.nodes
        names = (nodes.node(row).name for row in rows[:_COMPARED].tolist())
        name = next((name for name in names if name not in shun), nodes.node(rows.item(0)).name)
        self.move(pod, name)
        return name

    def objection(self, pod: PodInfo, row: int) -> str:
        """Why the pod does not fit there, in the scheduler's words; empty if it does."""
        profile = self._scheduler.profile_of(pod)
        assert profile, "it was found unschedulable, so it has a scheduler"
        filters = profile.compile(pod).filters
        if refused := filters.refused(pod):
            return refused.refusal
        diagnosis = Diagnosis(filters, 1)
        with filters.trying(pod, np.array([row], np.intp)) as trial:
            filters.diagnose_in(trial, pod, diagnosis)
        return ", ".join(sorted(diagnosis.reasons))

    @cached_property
    def _daemons(self) -> list[LivePod]:
        """A pod of each DaemonSet, as admission would leave it."""
        api, daemons = self._scheduler.api, []
        for owner in self._scheduler.sim.state.all(DaemonSet):
            template = daemon_template(owner.spec.template, _NAME)
            meta = replace(template.metadata, name=_NAME, namespace=owner.namespace)
            with suppress(Refused):  # then a new node gets no such pod either
                pod = api.admit(Pod(metadata=meta, spec=template.spec))
                assert isinstance(pod, Pod)
                identity = pod.ref, pod.namespace, pod.name, "", 0, 0
                owners = (owner.as_owner(),)
                shape = api.shape_of(pod.spec)
                daemons.append(LivePod(*identity, shape, pod.labels, {}, owners, owner.ref))
        return daemons
