"""The requests that change objects."""

from collections.abc import Container

from msgspec.structs import replace

from k8sim.api.budgets import Budgets
from k8sim.api.builtin import BUILT_IN, IMMORTAL_NAMESPACES, SYSTEM_CLASSES
from k8sim.api.changes import changes
from k8sim.api.defaults import with_defaults
from k8sim.api.errors import forbidden, not_found
from k8sim.api.eviction import Evictions
from k8sim.api.gate import Gate
from k8sim.api.injection import Injection
from k8sim.api.pod_defaults import with_pod_defaults
from k8sim.engine import Simulation
from k8sim_events.facts import Event
from k8sim_events.facts.nodes import NodeDeleted, NodeJoined
from k8sim_events.facts.objects import ObjectCreated, ObjectDeleted, OwnerChanged
from k8sim_events.facts.pods import (
    PodBound,
    PodCreated,
    PodDeleted,
    PodEvicted,
    PodRemoved,
    PodRespecified,
    PodTerminating,
)
from k8sim_events.facts.policy import NamespaceTerminating
from k8sim_events.facts.volumes import DeletionRequested
from k8sim_events.facts.workloads import WorkloadCreated
from k8sim_events.objects.devices import PROTECTION, ResourceClaim
from k8sim_events.objects.grouping import Namespace
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.meta import ObjectMeta, OwnerReference, controller_among
from k8sim_events.objects.node import Node
from k8sim_events.objects.pod import Pod, PodSpec, PodTemplate
from k8sim_events.objects.policy import PriorityClass
from k8sim_events.objects.shape import Shape
from k8sim_events.objects.storage import PersistentVolume, PersistentVolumeClaim
from k8sim_events.objects.workloads import DaemonSet, Workload
from k8sim_events.state import LivePod, Record, State

_SIMULATED_FINALIZERS = ("kubernetes.io/pv-protection", "kubernetes.io/pvc-protection", PROTECTION)


class Api:
    """Each request takes effect at once, or raises `Refused` and changes nothing."""

    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._state = sim.state
        self._gate = Gate(sim)
        self._last_template: tuple[Manifest, PodTemplate, ObjectMeta, PodSpec] | None = None
        self.injections: dict[str, Injection] = {}
        """By the ref of a topmost owner, so that one holds through its rollouts."""
        self.budgets = Budgets(sim)
        self._evictions = Evictions(sim, self.budgets)

    def create_built_ins(self, cause: int, given: Container[str] = ()) -> None:
        """Create the system's namespaces and PriorityClasses, but for the refs that are `given`."""
        for obj in BUILT_IN:
            if obj.ref not in given and obj.ref not in self._state.objects:
                self.create(obj, cause)

    def shape_of(self, spec: PodSpec) -> Shape:
        """The one Shape of a spec that needs no admission, as a dump's pod has."""
        return self._gate.specs.shape_of(spec)

    def admit(self, manifest: Manifest) -> Manifest:
        """What `create` would store, without storing it."""
        if not isinstance(manifest, Pod):
            return self._gate.new_object(manifest)
        meta = manifest.metadata
        namespace = meta.namespace or "default"
        name, shape = self._gate.new_pod(namespace, meta, manifest.spec)
        meta = ObjectMeta(name, namespace, "", "", meta.labels, meta.annotations, manifest.owners)
        spec = replace(shape.spec, node_name=manifest.spec.node_name)
        return Pod(api_version="v1", metadata=meta, spec=spec)

    def create(self, manifest: Manifest, cause: int) -> Record:
        """Create an object of any kind, leaving `manifest` as it is."""
        if isinstance(manifest, Pod):
            meta = manifest.metadata
            return self._create_pod(meta.namespace or "default", meta, manifest.spec, cause)
        obj = self._gate.new_object(manifest)
        if isinstance(obj, Node):
            self._sim.emit(obj.ref, NodeJoined(obj), cause)
        elif isinstance(obj, Workload):
            replicas = 0 if isinstance(obj, DaemonSet) else obj.spec.replicas
            workload = self._state.workload_of(obj.namespace, obj.controller)
            self._sim.emit(obj.ref, WorkloadCreated(obj, replicas, workload), cause)
        else:
            self._sim.emit(obj.ref, ObjectCreated(obj), cause)
        return self._state.objects[obj.ref]

    def create_pod(
        self, owner: Manifest, template: PodTemplate, cause: int, name: str = ""
    ) -> LivePod:
        """Create a controller's pod. Without `name`, it is named after `owner`."""
        last = self._last_template
        if last and last[0] is owner and last[1] is template and not name:
            return self._create_pod(owner.namespace, last[2], last[3], cause, checked=True)
        given, owners = template.metadata, (owner.as_owner(),)
        prefix = "" if name else given.generate_name or f"{owner.name}-"
        meta = ObjectMeta(
            name, "", prefix, "", given.labels, given.annotations, owners, given.finalizers
        )
        spec = template.spec
        if self.injections:
            injection = self.injections.get(self._state.workload_of(owner.namespace, owners[0]))
            spec = injection.into(spec) if injection else spec
        pod = self._create_pod(owner.namespace, meta, spec, cause)
        self._last_template = None if name else (owner, template, meta, spec)
        return pod

    def update(self, manifest: Manifest, cause: int) -> Record:
        """Make an object what `manifest` says. If nothing differs, nothing is logged."""
        new = with_defaults(manifest)
        record = self._state.find(new.ref)
        if record is None:
            raise not_found(new.kind, new.name)
        old = with_defaults(_as_manifest(record))
        new.metadata.uid, new.metadata.generate_name = old.uid, old.metadata.generate_name
        self._gate.replacement(new, old)
        events = list(changes(old, new))
        if isinstance(record, LivePod) and isinstance(new, Pod):
            spec = replace(new.spec, node_name="")
            if spec != with_pod_defaults(record.spec):
                events.append(PodRespecified(self.shape_of(spec), record.shape))
        for event in events:
            self._sim.emit(record.ref, event, cause)
        if new.owners != old.owners:
            self.set_owners(record, new.owners, cause)
        return record

    def set_owners(self, record: Record, owners: tuple[OwnerReference, ...], cause: int) -> None:
        """Adopt or orphan an object. Its own pods then belong to another workload."""
        workload = self._state.workload_of(record.namespace, controller_among(owners))
        changed = self._sim.emit(record.ref, OwnerChanged(owners, record.owners, workload), cause)
        for pod in list(self._state.family(record.uid).pods.values()):
            if pod.workload != (workload := self._state.workload_of(pod.namespace, pod.controller)):
                self._sim.emit(pod.ref, OwnerChanged(pod.owners, pod.owners, workload), changed)

    def delete(
        self,
        record: Record,
        cause: int,
        by: str,
        grace_seconds: int | None = None,
        orphan: bool = False,
    ) -> None:
        """The garbage collector deletes what the object owns, unless that is left an `orphan`."""
        if not isinstance(record, LivePod) and self._state.objects.get(record.ref) is not record:
            return
        if isinstance(record, Namespace) and record.name in IMMORTAL_NAMESPACES:
            raise forbidden(record.kind, record.name, "this namespace may not be deleted")
        if isinstance(record, PriorityClass) and record.name in SYSTEM_CLASSES:
            why = "this is a system priority class and cannot be deleted"
            raise forbidden(record.kind, record.name, why)
        if isinstance(record, LivePod):
            self.terminate(record, PodDeleted(by), cause, grace_seconds)
        elif event := _deletion(record):
            self._mention_finalizers(record.metadata, cause)
            cause = self._sim.emit(record.ref, event, cause)
        if orphan:
            for dependent in dependents(self._state, record.uid):
                others = tuple(owner for owner in dependent.owners if owner.uid != record.uid)
                self.set_owners(dependent, others, cause)

    def evict(self, pod: LivePod, cause: int, grace_seconds: int | None = None) -> None:
        """The Eviction API: a deletion that budgets may refuse."""
        if pod.removed:
            raise not_found("Pod", pod.name)
        self._evictions.check(pod, cause)
        self.terminate(pod, PodEvicted(), cause, grace_seconds)

    def terminate(
        self, pod: LivePod, how: PodTerminating, cause: int, grace_seconds: int | None = None
    ) -> None:
        """Delete a pod. Its kubelet removes it, unless there is no grace to wait for.

        Deleting it again can only shorten the grace, which still counts from the first time.
        """
        if pod.removed:
            return
        if pod.static and pod.node in self._state.nodes:
            self._sim.notice(
                f"{pod.ref} is a static pod: deleting its mirror does not stop it, and the "
                "kubelet puts the mirror back",
                cause,
            )
            return
        if not pod.node or pod.finished:
            grace_seconds = 0
        elif grace_seconds is None:
            own = pod.spec.termination_grace_period_seconds
            grace_seconds = pod.grace_seconds if pod.terminating else own
        elif grace_seconds < 0:
            grace_seconds = 1
        if pod.terminating and grace_seconds >= pod.grace_seconds > 0:
            return
        how.grace_seconds = grace_seconds
        began = self._sim.emit(pod.ref, how, cause)
        if not grace_seconds:
            self._sim.emit(pod.ref, PodRemoved(), began)

    def _create_pod(
        self, namespace: str, meta: ObjectMeta, spec: PodSpec, cause: int, *, checked: bool = False
    ) -> LivePod:
        name, shape = self._gate.new_pod(namespace, meta, spec, checked=checked)
        ref, owners = f"Pod/{namespace}/{name}", meta.owner_references
        workload = self._state.workload_of(namespace, controller_among(owners)) if owners else ""
        created = PodCreated(shape, meta.labels, meta.annotations, owners, workload)
        born = self._sim.emit(ref, created, cause)
        if spec.node_name:
            self._sim.emit(ref, PodBound(node=spec.node_name, preassigned=True), born)
        if meta.finalizers:
            self._mention_finalizers(meta, born)
        return self._state.pods[ref]

    def _mention_finalizers(self, meta: ObjectMeta, cause: int) -> None:
        for name in meta.finalizers:
            if name not in _SIMULATED_FINALIZERS:
                self._sim.notice(f"the finalizer {name} is not simulated: it delays nothing", cause)


def dependents(state: State, uid: str) -> list[Record]:
    family = state.family(uid)
    return [*family.objects.values(), *family.pods.values()]


def _deletion(obj: Manifest) -> Event | None:
    """Some kinds linger until a controller is done with them. None if `obj` does so already."""
    in_use = isinstance(obj, ResourceClaim) and obj.status.allocation
    if in_use or isinstance(obj, Namespace | PersistentVolume | PersistentVolumeClaim):
        if obj.metadata.deletion_timestamp:
            return None
        return NamespaceTerminating() if isinstance(obj, Namespace) else DeletionRequested()
    return NodeDeleted() if isinstance(obj, Node) else ObjectDeleted()


def _as_manifest(record: Record) -> Manifest:
    if not isinstance(record, LivePod):
        return record
    meta = ObjectMeta(
        record.name, record.namespace, "", "", record.labels, record.annotations, record.owners
    )
    return Pod(metadata=meta, spec=replace(record.spec, node_name=record.node))
