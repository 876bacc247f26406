"""Deletes what has lost its owners, and what is in a namespace that is being deleted.

Mirrors pkg/controller/garbagecollector and pkg/controller/namespace in Kubernetes 1.34.
"""

from k8sim.api import Api
from k8sim.api.server import dependents
from k8sim.engine import Client, Process, Simulation, WorkQueue
from k8sim_events.durations import SECOND
from k8sim_events.facts import Event
from k8sim_events.facts.objects import ObjectCreated, ObjectDeleted, OwnerChanged
from k8sim_events.facts.pods import PodCreated, PodDeleted, PodRemoved
from k8sim_events.facts.policy import NamespaceTerminating
from k8sim_events.objects.grouping import Namespace
from k8sim_events.objects.kinds import KINDS
from k8sim_events.objects.meta import OwnerReference, make_ref
from k8sim_events.state import LivePod, Record
from k8sim_events.state.quota import contents

_WORKERS = 20
_NAMESPACE_DELAY = 5 * SECOND


class GarbageCollector:
    """An owner that the starting cluster left out, or of an unknown kind, is taken to exist."""

    def __init__(self, sim: Simulation, api: Api) -> None:
        self._sim = sim
        self._api = api
        # Twice the usual rate, since each object is read and then deleted.
        self._client = Client(sim, qps=2 * sim.settings.kube_api_qps)
        self._queue = WorkQueue(sim, self._collect, _WORKERS)
        self._left_out: set[str] = set()
        self._emptying: dict[str, set[str]] = {}
        """For each namespace that is being deleted, the pods that it waits for."""
        sim.on((ObjectCreated, PodCreated, OwnerChanged), self._on_owned)
        sim.on((ObjectDeleted, PodRemoved), self._on_gone)
        sim.on(NamespaceTerminating, self._on_namespace)

    def _on_owned(self, event: Event, record: Record) -> None:
        for owner in record.owners:
            if self._exists(owner, record.namespace):
                continue
            if self._sim.settling:
                self._left_out.add(owner.uid)
            else:
                self._queue.add(record.ref, event.seq)

    def _on_gone(self, event: Event, record: Record) -> None:
        self._left_out.discard(record.uid)
        for dependent in dependents(self._sim.state, record.uid):
            self._queue.add(dependent.ref, event.seq)
        if awaited := self._emptying.get(record.namespace):
            awaited.discard(record.ref)
            if not awaited:
                self._sim.after(0, self._finish_namespace, record.namespace, event.seq)

    def _exists(self, owner: OwnerReference, namespace: str) -> bool:
        state = self._sim.state
        if state.owner(owner) or owner.uid in self._left_out or owner.kind not in KINDS:
            return True
        pod = state.pods.get(make_ref(owner.kind, namespace, owner.name))
        return pod is not None and pod.uid == owner.uid

    def _collect(self, ref: str, cause: int) -> Process:
        for _ in ("read", "delete"):
            if self._bereft(ref) is None:
                return
            yield from self._client.request()
        if record := self._bereft(ref):
            owners = tuple(each for each in record.owners if self._exists(each, record.namespace))
            if owners:
                self._api.set_owners(record, owners, cause)
            else:
                self._api.delete(record, cause, "garbage-collector")

    def _bereft(self, ref: str) -> Record | None:
        """The object, if it has lost an owner and is not on its way out already."""
        record = self._sim.state.find(ref)
        if record is None or (isinstance(record, LivePod) and record.terminating):
            return None
        return None if all(self._exists(o, record.namespace) for o in record.owners) else record

    def _on_namespace(self, event: Event, namespace: Namespace) -> None:
        self._sim.after(_NAMESPACE_DELAY, self._delete_pods, namespace.name, event.seq)

    def _delete_pods(self, namespace: str, cause: int) -> None:
        """Pods go first, and the rest only once they are gone."""
        pods = [each for each in contents(self._sim.state, namespace) if isinstance(each, LivePod)]
        for pod in pods:
            self._api.terminate(pod, PodDeleted("namespace-controller"), cause)
        self._emptying[namespace] = {pod.ref for pod in pods if not pod.removed}
        if not self._emptying[namespace]:
            self._finish_namespace(namespace, cause)

    def _finish_namespace(self, namespace: str, cause: int) -> None:
        del self._emptying[namespace]
        for record in list(contents(self._sim.state, namespace)):
            self._api.delete(record, cause, "namespace-controller")
        gone = self._sim.emit(make_ref("Namespace", "", namespace), ObjectDeleted(), cause)
        self._api.create_built_ins(gone)
