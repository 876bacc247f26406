"""Keeps one pod of each DaemonSet on every node that it belongs on."""

from collections import OrderedDict
from itertools import islice
from typing import TypeVar

from k8sim.api import Api
from k8sim.controllers.daemon_pods import (
    belongs_on,
    belongs_once_healthy,
    daemon_template,
    pinned,
    target_node,
)
from k8sim.controllers.revisioned import Revisioned, RevisionedController
from k8sim.engine import Process, Simulation
from k8sim.engine.periods import BackOff
from k8sim_events.durations import MINUTE, SECOND
from k8sim_events.facts import Event
from k8sim_events.facts.nodes import NodeDeleted, NodeJoined, NodeTainted, NodeUntainted
from k8sim_events.facts.objects import Relabelled
from k8sim_events.facts.workloads import WorkloadScaled
from k8sim_events.objects.meta import scaled
from k8sim_events.objects.node import Node
from k8sim_events.objects.workloads import DaemonSet, RollingUpdate
from k8sim_events.state import LivePod

BURST = 250
_FAILED_POD_BACK_OFF = BackOff(SECOND, 15 * MINUTE)

V = TypeVar("V")


class _Set(Revisioned[DaemonSet, str]):
    def __init__(self, obj: DaemonSet, born: int) -> None:
        super().__init__(obj, born)
        self.pod_template = obj.spec.template
        self.rule = RollingUpdate()
        self.pods: dict[str, dict[str, LivePod]] = {}
        """By node and ref."""
        self.failures: dict[str, tuple[int, int]] = {}
        """By node: how many failed pods were deleted in a row, and when the last was."""
        self.logged_size: tuple[int, int] | None = None
        # Nodes, by what they need. An OrderedDict finds its first keys quickly after deletions.
        self.desired: set[str] = set()
        self.stranded: set[str] = set()  # would be desired, were they not down
        self.outdated: set[str] = set()
        self.unavailable: set[str] = set()
        self.unserved: set[str] = set()  # both desired and unavailable
        self.surging: set[str] = set()
        self.spare: set[str] = set()  # not desired, yet with a pod that works
        self.left_over: OrderedDict[str, LivePod] = OrderedDict()  # old, where no surge may start
        self.replaceable: OrderedDict[str, LivePod] = OrderedDict()
        self.to_create: OrderedDict[str, int] = OrderedDict()
        self.to_delete: OrderedDict[str, list[tuple[LivePod, int]]] = OrderedDict()

    @property
    def surges(self) -> bool:
        return self.rolling and scaled(self.rule.max_surge or 0, 100, round_up=True) > 0

    @property
    def room(self) -> int:
        """How many more nodes a rolling update may take on now."""
        desired = len(self.desired)
        if self.surges:
            limit = scaled(self.rule.max_surge or 0, desired, round_up=True)
            return max(0, limit - len(self.surging))
        limit = scaled(self.rule.max_unavailable or 0, desired, round_up=True) or min(1, desired)
        return max(0, limit - len(self.unavailable))


class DaemonSetController(RevisionedController[_Set, str]):
    kind = "DaemonSet"
    workers = 2

    def __init__(self, sim: Simulation, api: Api) -> None:
        super().__init__(sim, api, _Set)
        changes = (NodeJoined, NodeDeleted, NodeTainted, NodeUntainted, Relabelled)
        sim.on(changes, self._node_changed, "Node")

    def place_of(self, item: _Set, pod: LivePod) -> str | None:
        return target_node(pod)

    def seat(self, item: _Set, place: str, pod: LivePod, *, owned: bool) -> None:
        pods = item.pods.setdefault(place, {})
        if owned and not (pod.finished and pod.terminating):
            pods[pod.ref] = pod
        else:
            pods.pop(pod.ref, None)
        if not pods:
            del item.pods[place]

    def spec_changed(self, item: _Set, event: Event) -> None:
        if not isinstance(event, WorkloadScaled):  # which is this controller's own word
            super().spec_changed(item, event)

    def survey(self, item: _Set) -> list[str]:
        item.pod_template = daemon_template(item.obj.spec.template, item.label)
        item.rule = item.obj.spec.update_strategy.rolling_update or RollingUpdate()
        nodes = list(self.state.nodes)
        self.sim.stream("daemon-sets").shuffle(nodes)  # upstream walks a Go map
        return nodes

    def file(self, item: _Set, place: str, cause: int) -> None:
        """Upstream's podsShouldBeOnNode, and one node's part in rollingUpdate."""
        start, stay = belongs_on(item.pod_template.spec, self.state.nodes.get(place))
        pods, surges = self._pods_for(item, place), item.surges
        active = [pod for pod in pods if pod.active]
        # A node keeps its oldest pod or, while surging, the oldest of each revision.
        kept = (active if surges else active[:1]) if stay else []
        new = next((pod for pod in kept if item.is_updated(pod)), None)
        old = next((pod for pod in kept if not item.is_updated(pod)), None)
        new_works = new is not None and self.available(item, place, new, cause)
        old_works = old is not None and self.available(item, place, old, cause)

        doomed = [
            (pod, cause)
            for pod in pods
            if not (pod.terminating or pod is new or pod is old)
            and not (stay and pod.phase == "Failed" and self._backing_off(item, place, cause))
        ]
        if not surges:  # the new pod comes once the old one is gone
            create = start and not pods
            old_goes = item.rolling and not old_works
            replaceable = item.rolling and old_works
        else:  # the old pod goes once the new one works
            create = start and not new and not old_works
            old_goes = (
                bool(old and (new_works or not old.ready)) if new else not (start or old_works)
            )
            replaceable = start and not new and old_works
        if old and old_goes:
            doomed.append((old, 0))

        works = new_works or old_works
        _keep(item.stranded, place, not start and self._is_stranded(item, place))
        _keep(item.desired, place, start)
        _keep(item.outdated, place, start and old)
        _keep(item.unserved, place, start and not works)
        _keep(item.unavailable, place, (start or pods) and not works)
        _keep(item.surging, place, old and new and not new_works)
        _keep(item.spare, place, works and not start)
        _file(item.left_over, place, old if surges and old_works and not (start or new) else None)
        _file(item.replaceable, place, old if replaceable else None)
        _file(item.to_create, place, item.to_create.get(place, cause) if create else None)
        _file(item.to_delete, place, doomed or None)
        if not start or new:
            item.vacated.pop(place, None)

    def left(self, item: _Set) -> tuple[int, int]:
        return len(item.outdated), len(item.unserved)

    def act(self, item: _Set, cause: int) -> Process:
        size = len(item.desired), len(item.stranded)
        if size != item.logged_size:
            item.logged_size, before = size, item.obj.status.desired_number_scheduled or 0
            self.sim.emit(item.ref, WorkloadScaled(size[0], before, size[1]), cause)
        creations = list(islice(item.to_create.items(), BURST))
        deletions = [pair for pairs in islice(item.to_delete.values(), BURST) for pair in pairs]
        chosen = list(islice(item.replaceable.items(), min(item.room, BURST)))
        if not item.surges:
            deletions += [(pod, item.rollout) for _, pod in chosen]
        else:
            creations += [(node, item.rollout) for node, _ in chosen]
            surplus = max(0, len(item.spare) - len(item.unserved))  # available beyond the desired
            deletions += [(pod, 0) for pod in islice(item.left_over.values(), surplus)]
        yield from self.slow_start(item, creations, lambda pair: self._create(item, *pair))
        yield from self.at_once(item, deletions, lambda pair: self._delete(item, *pair))

    def _is_stranded(self, item: _Set, name: str) -> bool:
        """A node that has only just joined is tainted too, but has not gone down."""
        node = self.state.nodes.get(name)
        if node is None or not belongs_once_healthy(item.pod_template.spec, node):
            return False
        return (
            name in item.desired or name in item.stranded or node.readiness in ("False", "Unknown")
        )

    def _pods_for(self, item: _Set, node: str) -> list[LivePod]:
        """Oldest first. Those bound to a node that is gone are for pod garbage collection."""
        pods = sorted(item.pods.get(node, {}).values(), key=lambda pod: pod.created_at)
        if node in self.state.nodes:
            return pods
        item.failures.pop(node, None)
        return [pod for pod in pods if not pod.node]

    def _create(self, item: _Set, node: str, cause: int) -> None:
        self.create_pod(item, pinned(item.pod_template, node), item.vacated.get(node, cause))

    def _delete(self, item: _Set, pod: LivePod, cause: int) -> None:
        """No cause stands for the rollout, which had not begun when the pod's node was filed."""
        if pod.phase == "Failed" and pod.node:
            item.failures[pod.node] = self._failures(item, pod.node)[0] + 1, self.sim.now
        self.delete_pod(item, pod, cause or item.rollout or item.changed_by)

    def _failures(self, item: _Set, node: str) -> tuple[int, int]:
        count, last = item.failures.get(node, (0, 0))
        return (count, last) if self.sim.now - last <= 2 * _FAILED_POD_BACK_OFF.longest else (0, 0)

    def _backing_off(self, item: _Set, node: str, cause: int) -> bool:
        count, last = self._failures(item, node)
        if not count:
            return False
        wait = _FAILED_POD_BACK_OFF.after(count)
        if waiting := self.sim.now < last + wait:
            self.sim.after(wait, self.look_at, item, node, cause)
        return waiting

    def _node_changed(self, event: Event, node: Node) -> None:
        for item in self.tracked.values():
            self.look_at(item, node.name, event.seq)


def _keep(nodes: set[str], node: str, member: object) -> None:
    if member:
        nodes.add(node)
    else:
        nodes.discard(node)


def _file(nodes: OrderedDict[str, V], node: str, value: V | None) -> None:
    if value is None:
        nodes.pop(node, None)
    else:
        nodes[node] = value
