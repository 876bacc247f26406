"""The cluster's objects and their indexes. Only events change them."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import TypeAlias, TypeVar, cast

from k8sim_events.durations import SECOND
from k8sim_events.objects.kinds import KINDS, Manifest
from k8sim_events.objects.label_index import LabelIndex
from k8sim_events.objects.meta import KubeObject, OwnerReference, make_ref
from k8sim_events.objects.node import Node
from k8sim_events.objects.selectors import LabelSelector
from k8sim_events.state.family import Family
from k8sim_events.state.headcount import Headcount
from k8sim_events.state.machine import Machine
from k8sim_events.state.pod import LivePod

Record: TypeAlias = Manifest | LivePod
"""An object in the state. A pod is always a `LivePod`."""
T = TypeVar("T", bound=KubeObject)

DEFAULT_START = datetime(2026, 1, 1, tzinfo=UTC)
_NOBODY = Family()


class State:
    def __init__(self, start: datetime = DEFAULT_START) -> None:
        self.start = start
        """The calendar time of 0s."""
        self.now = 0
        """The time of the latest event, or the time that a reader asked for."""
        self.settled = False
        self.uid_salt = 0
        self.pods: dict[str, LivePod] = {}
        self.objects: dict[str, Manifest] = {}
        """Everything but pods, by ref."""
        self.born: dict[str, int] = {}
        """For each of `objects`, the sequence number of its creation."""
        self.nodes: dict[str, Node] = {}
        self.machines: dict[str, Machine] = {}
        self._by_kind: defaultdict[str, dict[str, dict[str, Manifest]]] = defaultdict(dict)
        self._by_uid: dict[str, Manifest] = {}
        self._families: defaultdict[str, Family] = defaultdict(Family)
        self._on_node: defaultdict[str, dict[str, LivePod]] = defaultdict(dict)
        self._headcounts: dict[str, Headcount] = {}
        self._by_label: LabelIndex[str] | None = None
        self._by_namespace: defaultdict[str, dict[str, LivePod]] | None = None

    def calendar(self, time_us: int) -> datetime:
        """A simulated time as Kubernetes stores it: to the second."""
        return self.start + timedelta(seconds=time_us // SECOND)

    def time_of(self, moment: datetime) -> int:
        return (moment - self.start) // timedelta.resolution

    def find(self, ref: str) -> Record | None:
        return self.pods.get(ref) or self.objects.get(ref)

    def get(self, kind: type[T], namespace: str, name: str) -> T | None:
        return self.in_namespace(kind, namespace).get(name)

    def in_namespace(self, kind: type[T], namespace: str) -> Mapping[str, T]:
        """Objects other than pods, by name. Cluster-wide kinds are in the namespace ""."""
        return cast("Mapping[str, T]", self._by_kind[kind.__name__].get(namespace, {}))

    def all(self, kind: type[T]) -> list[T]:
        spaces = self._by_kind[kind.__name__].values()
        return cast("list[T]", [obj for space in spaces for obj in space.values()])

    def owner(self, reference: OwnerReference | None) -> Manifest | None:
        return self._by_uid.get(reference.uid) if reference else None

    def family(self, uid: str) -> Family:
        return self._families.get(uid, _NOBODY)

    def headcount(self, owner: Manifest) -> Headcount:
        """Of the pods that `owner` owns. It is kept up from the first time that it is asked for."""
        min_ready_seconds = getattr(getattr(owner, "spec", None), "min_ready_seconds", 0)
        headcount = self._headcounts.get(owner.uid)
        if headcount is None or headcount.min_ready_seconds != min_ready_seconds:
            nodes = self.nodes if owner.kind == "DaemonSet" else None
            pods = self.family(owner.uid).pods.values()
            headcount = self._headcounts[owner.uid] = Headcount(pods, min_ready_seconds, nodes)
        return headcount

    def workload_of(self, namespace: str, reference: OwnerReference | None) -> str:
        """The ref of the topmost controller above `reference`; empty for none, or for a node."""
        seen = set()
        while (owner := self.owner(reference)) and owner.controller and owner.uid not in seen:
            seen.add(owner.uid)
            reference = owner.controller
        if reference is None or reference.kind == "Node":
            return ""
        known = KINDS.get(reference.kind)
        return make_ref(
            reference.kind, namespace if not known or known.namespaced else "", reference.name
        )

    def pods_on(self, node: str) -> Mapping[str, LivePod]:
        """By ref, finished and terminating ones included."""
        return self._on_node.get(node, {})

    def pods_in(self, namespace: str) -> Mapping[str, LivePod]:
        if self._by_namespace is None:  # only quotas and the end of a namespace ask
            self._by_namespace = defaultdict(dict)
            for pod in self.pods.values():
                self._by_namespace[pod.namespace][pod.ref] = pod
        return self._by_namespace.get(namespace, {})

    def select_pods(self, selector: LabelSelector, namespace: str | None = None) -> list[LivePod]:
        if self._by_label is None:  # most runs and readers never ask
            self._by_label = LabelIndex()
            for pod in self.pods.values():
                self._by_label.add(pod.ref, pod.labels)
        found = (self.pods[ref] for ref in self._by_label.select(selector))
        return [pod for pod in found if namespace in (None, pod.namespace)]

    # What follows is for events to call as they are applied.

    def add(self, obj: Manifest, born: int) -> None:
        ref = obj.ref
        self.objects[ref] = self._by_uid[obj.uid] = obj
        self.born[ref] = born
        self._by_kind[obj.kind].setdefault(obj.namespace, {})[obj.name] = obj
        if isinstance(obj, Node):
            self.nodes[obj.name] = obj
            self.node_changed(obj.name)
        self.enrol(obj)

    def remove(self, obj: Manifest) -> None:
        del self.objects[obj.ref], self.born[obj.ref]
        del self._by_kind[obj.kind][obj.namespace][obj.name]
        self._by_uid.pop(obj.uid, None)
        self._headcounts.pop(obj.uid, None)
        if isinstance(obj, Node):
            del self.nodes[obj.name], self.machines[obj.name]
        self.disown(obj)

    def node_changed(self, name: str) -> None:
        for headcount in self._headcounts.values():
            headcount.node_changed(name)

    def add_pod(self, pod: LivePod) -> None:
        self.pods[pod.ref] = pod
        if self._by_namespace is not None:
            self._by_namespace[pod.namespace][pod.ref] = pod
        self.index_labels(pod)
        if pod.owners:
            self.enrol(pod)
        if pod.node:
            self.place(pod)

    def remove_pod(self, pod: LivePod) -> None:
        del self.pods[pod.ref]
        if self._by_namespace is not None:
            del self._by_namespace[pod.namespace][pod.ref]
        self.disown(pod)
        if self._by_label is not None:
            self._by_label.discard(pod.ref)
        if pod.node:
            del self._on_node[pod.node][pod.ref]
            if not self._on_node[pod.node]:
                del self._on_node[pod.node]

    def place(self, pod: LivePod) -> None:
        self._on_node[pod.node][pod.ref] = pod

    def index_labels(self, pod: LivePod) -> None:
        if self._by_label is not None:
            self._by_label.add(pod.ref, pod.labels)

    def enrol(self, record: Record) -> None:
        for owner in record.owners:
            family = self._families[owner.uid]
            if isinstance(record, LivePod):
                family.pods[record.ref] = record
            else:
                family.objects[record.ref] = record
        if isinstance(record, LivePod):
            self.recount(record)

    def disown(self, record: Record) -> None:
        for owner in record.owners:
            family = self._families[owner.uid]
            family.drop(record.ref)
            if owner.uid in self._headcounts:
                self._headcounts[owner.uid].drop(record.ref)
            if not family.pods and not family.objects:
                del self._families[owner.uid]

    def recount(self, pod: LivePod) -> None:
        for owner in pod.owners:
            self._families[owner.uid].recount(pod)
            if owner.uid in self._headcounts:
                self._headcounts[owner.uid].put(pod)
