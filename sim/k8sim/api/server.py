"""The requests that change objects."""

from k8sim.api.errors import Refused
from k8sim.engine import Simulation
from k8sim_events.facts.nodes import NodeDeleted, NodeJoined
from k8sim_events.facts.objects import ObjectCreated, ObjectDeleted
from k8sim_events.facts.pods import PodBound, PodCreated, PodDeleted, PodRemoved, PodTerminating
from k8sim_events.facts.workloads import WorkloadCreated
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.node import Node
from k8sim_events.objects.pod import Pod
from k8sim_events.objects.shape import Shape
from k8sim_events.objects.workloads import DaemonSet, Workload
from k8sim_events.state import LivePod, Record

_NAME_LETTERS = "bcdfghjklmnpqrstvwxz2456789"


class Api:
    """Each request takes effect at once, or raises `Refused` and changes nothing."""

    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._state = sim.state

    def create(self, manifest: Manifest, cause: int) -> Record:
        """Create an object of any kind, leaving `manifest` as it is."""
        obj = manifest.detached()
        meta = obj.metadata
        meta.namespace = (meta.namespace or "default") if obj.namespaced else ""
        while not meta.name or (not manifest.name and self._state.find(obj.ref)):
            letters = self._sim.stream("names").choices(_NAME_LETTERS, k=5)
            meta.name = meta.generate_name[:58] + "".join(letters)
        if self._state.find(obj.ref):
            raise Refused("AlreadyExists", f'{obj.plural} "{obj.name}" already exists')
        workload = self._state.workload_of(obj.namespace, obj.controller)
        if isinstance(obj, Pod):
            node, obj.spec.node_name = obj.spec.node_name, ""
            created = PodCreated(Shape(obj.spec), obj.labels, obj.annotations, obj.owners, workload)
            born = self._sim.emit(obj.ref, created, cause)
            if node:
                self._sim.emit(obj.ref, PodBound(node=node, preassigned=True), born)
            return self._state.pods[obj.ref]
        if isinstance(obj, Node):
            self._sim.emit(obj.ref, NodeJoined(obj), cause)
        elif isinstance(obj, Workload):
            replicas = 0 if isinstance(obj, DaemonSet) else obj.spec.replicas
            self._sim.emit(obj.ref, WorkloadCreated(obj, replicas, workload), cause)
        else:
            self._sim.emit(obj.ref, ObjectCreated(obj), cause)
        return self._state.objects[obj.ref]

    def delete(self, record: Record, cause: int, by: str, grace_seconds: int | None = None) -> None:
        if isinstance(record, LivePod):
            self.terminate(record, PodDeleted(by), cause, grace_seconds)
        else:
            event = NodeDeleted() if isinstance(record, Node) else ObjectDeleted()
            self._sim.emit(record.ref, event, cause)

    def terminate(
        self, pod: LivePod, how: PodTerminating, cause: int, grace_seconds: int | None = None
    ) -> None:
        """Delete a pod. Its kubelet removes it, unless there is no grace to wait for."""
        if grace_seconds is None:
            grace_seconds = pod.spec.termination_grace_period_seconds
        if not pod.node or pod.finished:
            grace_seconds = 0
        if pod.removed or (pod.terminating and grace_seconds >= pod.grace_seconds > 0):
            return
        how.grace_seconds = grace_seconds
        began = self._sim.emit(pod.ref, how, cause)
        if not grace_seconds:
            self._sim.emit(pod.ref, PodRemoved(), began)
