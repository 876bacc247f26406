"""A pod's wait for its volumes. Mirrors the attach-detach controller's reconciler."""

from dataclasses import dataclass, field

from k8sim.engine import Simulation, Timer
from k8sim.kubelet.worker import Agenda, Host, Step, Worker
from k8sim_events.durations import MINUTE
from k8sim_events.facts import Event
from k8sim_events.facts.containers import ContainerWaiting
from k8sim_events.facts.control_plane import CONTROL_PLANE, ControlPlaneRecovered
from k8sim_events.facts.nodes import NodeRecovered, NodeTainted
from k8sim_events.facts.volumes import ClaimBound, VolumeAttached, VolumeDetached
from k8sim_events.objects.csi import CSIDriver, needs_attaching
from k8sim_events.objects.meta import make_ref
from k8sim_events.objects.node import OUT_OF_SERVICE, Node
from k8sim_events.objects.storage import PersistentVolume, PersistentVolumeClaim, claims_of

_FORCE_DETACH_AFTER = 6 * MINUTE


@dataclass(slots=True, eq=False)
class _Attachment:
    volume: str
    node: str
    users: set[Worker] = field(default_factory=set)
    detaching: Timer | None = None


class Attachments:
    def __init__(self, sim: Simulation, agenda: Agenda, then: Step) -> None:
        """`then` follows once a pod has all of its volumes."""
        self._sim = sim
        self._agenda = agenda
        self._then = then
        self._attached: dict[str, _Attachment] = {}
        self._held_by: dict[Worker, list[_Attachment]] = {}
        self._stranded: dict[str, list[_Attachment]] = {}
        """By node, the disks that it has not been able to unmount."""
        self._waiting: dict[str, list[tuple[Worker, int]]] = {}
        """By the ref of what they wait for, the pods that wait, each with its epoch."""
        sim.on(ClaimBound, lambda event, claim: self._wake(claim.ref, event.seq))
        sim.on(ControlPlaneRecovered, lambda event, _: self._wake(CONTROL_PLANE, event.seq))
        sim.on((NodeTainted, NodeRecovered), self._node_changed)

    def mount(self, worker: Worker, cause: int) -> None:
        time = 0
        for claim, volume in self._volumes(worker):
            if volume is None:
                self._wait(worker, claim, f"{claim} is not bound", cause)
                return
            attachment = self._attached.get(volume.ref)
            if attachment and attachment.node != worker.host.name:
                message = (
                    f'Multi-Attach error for volume "{volume.name}" Volume is already exclusively'
                    " attached to one node and can't be attached to another"
                )
                self._wait(worker, volume.ref, message, cause)
                return
            if self._is_attached(volume):
                if attachment is None and self._sim.control_plane.down:  # a controller attaches it
                    self._waiting.setdefault(CONTROL_PLANE, []).append((worker, worker.epoch))
                    return
                if attachment is None and not worker.plan.script.startup:
                    time = worker.plan.defaults.attach
                self._hold(worker, volume, cause)
        self._agenda.then(time, self._then, worker, cause)

    def adopt(self, worker: Worker, cause: int) -> None:
        """A dump's pod has its disks already."""
        for _, volume in self._volumes(worker):
            if volume and self._is_attached(volume):
                attachment = self._attached.get(volume.ref)
                if attachment is None or attachment.node == worker.host.name:
                    self._hold(worker, volume, cause)

    def release(self, worker: Worker, cause: int) -> None:
        """The pod has ended. Its disks are detached, unless others on the node use them."""
        for attachment in self._held_by.pop(worker, ()):
            attachment.users.discard(worker)
            if attachment.users:
                continue
            if worker.host.working or self._out_of_service(worker.host):
                time = 0 if self._sim.settling else worker.plan.defaults.attach
                self._detach_in(time, attachment, cause, forced=not worker.host.working)
            else:
                self._stranded.setdefault(attachment.node, []).append(attachment)
                self._detach_in(_FORCE_DETACH_AFTER, attachment, cause, forced=True)

    def _is_attached(self, volume: PersistentVolume) -> bool:
        """Whether it must be attached, and to one node at a time."""
        drivers = self._sim.state.in_namespace(CSIDriver, "")
        return volume.exclusive and needs_attaching(volume, drivers)

    def _volumes(self, worker: Worker) -> list[tuple[str, PersistentVolume | None]]:
        state, pod = self._sim.state, worker.pod
        found = []
        for name in claims_of(pod.name, pod.spec):
            claim = state.get(PersistentVolumeClaim, pod.namespace, name)
            bound = claim.spec.volume_name if claim and claim.status.phase == "Bound" else ""
            ref = make_ref("PersistentVolumeClaim", pod.namespace, name)
            found.append((ref, state.get(PersistentVolume, "", bound)))
        return found

    def _hold(self, worker: Worker, volume: PersistentVolume, cause: int) -> None:
        attachment = self._attached.get(volume.ref)
        if attachment is None:
            attachment = self._attached[volume.ref] = _Attachment(volume.ref, worker.host.name)
            self._sim.emit(volume.ref, VolumeAttached(node=attachment.node), cause)
        if attachment.detaching:
            attachment.detaching.cancel()
            attachment.detaching = None
        if worker not in attachment.users:
            attachment.users.add(worker)
            self._held_by.setdefault(worker, []).append(attachment)

    def _wait(self, worker: Worker, ref: str, message: str, cause: int) -> None:
        pod = worker.pod
        name = pod.spec.containers[0].name
        if name not in pod.containers or pod.containers[name].waiting_message != message:
            self._sim.emit(pod.ref, ContainerWaiting(name, "ContainerCreating", message), cause)
        self._waiting.setdefault(ref, []).append((worker, worker.epoch))

    def _wake(self, ref: str, cause: int) -> None:
        for worker, epoch in self._waiting.pop(ref, ()):
            if worker.epoch == epoch:
                self._agenda.after(0, self.mount, worker, cause)

    def _out_of_service(self, host: Host) -> bool:
        node = self._sim.state.nodes.get(host.name)
        return node is not None and any(t.key == OUT_OF_SERVICE for t in node.spec.taints)

    def _node_changed(self, event: Event, node: Node) -> None:
        if isinstance(event, NodeTainted):
            freed = forced = event.taint.key == OUT_OF_SERVICE
        else:
            freed, forced = not self._sim.state.machines[node.name].faults, False
        for attachment in self._stranded.pop(node.name, ()) if freed else ():
            if attachment.detaching:
                self._detach_in(0, attachment, event.seq, forced)

    def _detach_in(self, time: int, attachment: _Attachment, cause: int, forced: bool) -> None:
        if attachment.detaching:
            attachment.detaching.cancel()
        attachment.detaching = self._sim.after(time, self._detach, attachment, cause, forced)

    def _detach(self, attachment: _Attachment, cause: int, forced: bool) -> None:
        attachment.detaching = None
        del self._attached[attachment.volume]
        detached = VolumeDetached(forced, node=attachment.node)
        self._wake(attachment.volume, self._sim.emit(attachment.volume, detached, cause))
