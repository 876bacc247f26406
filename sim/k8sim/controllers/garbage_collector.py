"""Deletes what has lost its owners. Mirrors pkg/controller/garbagecollector in Kubernetes 1.34."""

from k8sim.api import Api
from k8sim.api.server import dependents
from k8sim.controllers.namespace import NamespaceController
from k8sim.engine import Client, Process, Simulation, WorkQueue
from k8sim_events.facts import Event
from k8sim_events.facts.objects import ObjectCreated, ObjectDeleted, OwnerChanged
from k8sim_events.facts.pods import PodCreated, PodRemoved
from k8sim_events.objects.kinds import KINDS
from k8sim_events.objects.meta import OwnerReference, make_ref
from k8sim_events.state import LivePod, Record

_WORKERS = 20


class GarbageCollector:
    """An owner that a dump left out, or of a kind that is not simulated, is taken to exist."""

    def __init__(self, sim: Simulation, api: Api) -> None:
        self._sim = sim
        self._api = api
        # Twice the usual rate, since each object is read and then deleted.
        self._client = Client(sim, qps=2 * sim.settings.kube_api_qps)
        self._queue = WorkQueue(sim, self._collect, _WORKERS)
        self._left_out: set[str] = set()
        sim.on((ObjectCreated, PodCreated, OwnerChanged), self._on_owned)
        sim.on((ObjectDeleted, PodRemoved), self._on_gone)
        NamespaceController(sim, api)

    def _on_owned(self, event: Event, record: Record) -> None:
        for owner in record.owners:
            if self._exists(owner, record.namespace):
                continue
            if self._sim.settling or _is_from_dump(event):
                self._left_out.add(owner.uid)
            else:
                self._queue.add(record.ref, event.seq)

    def _on_gone(self, event: Event, record: Record) -> None:
        self._left_out.discard(record.uid)
        for dependent in dependents(self._sim.state, record.uid):
            self._queue.add(dependent.ref, event.seq)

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


def _is_from_dump(event: Event) -> bool:
    if isinstance(event, ObjectCreated):
        return event.manifest.metadata.creation_timestamp is not None
    return isinstance(event, PodCreated) and event.since is not None
