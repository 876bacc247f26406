"""Facts about a pod's life, from creation to removal.

A `since` field is set for a pod of a dump, to the time before the run at which it happened.
"""

from typing import ClassVar

from k8sim_events.durations import DAY, format_duration
from k8sim_events.facts.base import Event, PodEvent, generated_uid
from k8sim_events.objects.meta import Labels, OwnerReference, split_ref
from k8sim_events.objects.shape import Shape
from k8sim_events.state import LivePod, State


class PodCreated(Event):
    shape: Shape
    labels: Labels = {}
    annotations: Labels = {}
    owners: tuple[OwnerReference, ...] = ()
    workload: str = ""
    uid: str = ""
    since: int | None = None

    def apply(self, state: State) -> LivePod:
        _, namespace, name = split_ref(self.subject)
        self.born = self.seq
        pod = LivePod(
            self.subject,
            namespace,
            name,
            self.uid or generated_uid(self.seq + state.uid_salt),
            self.seq,
            self.time if self.since is None else self.since,
            self.shape,
            self.labels,
            self.annotations,
            self.owners,
            self.workload,
        )
        state.add_pod(pod)
        return pod

    def story(self) -> str:
        return "was created"


class PodRespecified(PodEvent):
    """One of the few fields that may change did: gates, tolerations, an image."""

    shape: Shape
    before: Shape

    def change(self, pod: LivePod, state: State) -> None:
        pod.shape = self.shape

    def story(self) -> str:
        return "had its spec changed"


class PodUnschedulable(PodEvent):
    """Logged when the message differs from the pod's previous one."""

    message: str

    def change(self, pod: LivePod, state: State) -> None:
        pod.unschedulable = self.message

    def story(self) -> str:
        return f"could not be scheduled: {self.message}"


class PodNominated(PodEvent):
    """Room is held for it on `node`. With no node, it lost its nomination."""

    def change(self, pod: LivePod, state: State) -> None:
        pod.nominated_node = self.node

    def story(self) -> str:
        return f"was nominated to {self.node}" if self.node else "lost its nomination"


class PodBound(PodEvent):
    """Its cause is the pod's creation."""

    unblocked_by: int | None = None
    """For a pod that had to wait, the event that let it through."""
    preassigned: bool = False
    """Whether it came with a `nodeName`, and so passed no scheduler."""
    since: int | None = None

    def change(self, pod: LivePod, state: State) -> None:
        if pod.node:
            raise RuntimeError(f"event {self.seq} binds {pod.ref}, which is on {pod.node} already")
        pod.node = self.node
        pod.bound_at = self.time if self.since is None else self.since
        pod.unschedulable = ""  # Kubernetes 1.34 leaves a nomination in place
        state.place(pod)

    def story(self) -> str:
        return f"was bound to {self.node}"


class PodStarted(PodEvent):
    """Its app containers run: for the first time, or again after a power cut."""

    since: int | None = None

    def change(self, pod: LivePod, state: State) -> None:
        pod.phase = "Running"
        pod.started_at = self.time if self.since is None else self.since

    def story(self) -> str:
        return "started"


class PodReady(PodEvent):
    """It serves, and the control plane knows."""

    since: int | None = None

    def change(self, pod: LivePod, state: State) -> None:
        pod.serving = pod.terminating_since is None
        if not pod.ready:
            pod.ready = True
            # A settled cluster is past any minReadySeconds.
            settled_at = self.time if state.settled else self.time - DAY
            pod.ready_changed_at = settled_at if self.since is None else self.since

    def story(self) -> str:
        return "became ready"


class PodLost(PodEvent):
    """It stopped serving, and the control plane has not been told."""

    def change(self, pod: LivePod, state: State) -> None:
        pod.serving = False

    def story(self) -> str:
        return "stopped serving"


class PodUnready(PodEvent):
    """It does not serve, and the control plane knows."""

    reason: str = ""

    def change(self, pod: LivePod, state: State) -> None:
        _stop(pod, self.time)

    def story(self) -> str:
        return "was marked not ready" + (f": {self.reason}" if self.reason else "")


class PodFinished(PodEvent):
    """It is Succeeded if it exited with 0, and otherwise Failed. It holds nothing any more."""

    exit_code: int | None = None
    reason: str = ""
    message: str = ""
    since: int | None = None

    def change(self, pod: LivePod, state: State) -> None:
        _stop(pod, self.time)
        pod.phase = "Succeeded" if self.exit_code == 0 else "Failed"
        pod.finished_at = self.time if self.since is None else self.since
        pod.exit_code, pod.reason, pod.message = self.exit_code, self.reason, self.message

    def story(self) -> str:
        if self.exit_code == 0:
            return "succeeded"
        return f"failed: {self.message or self.reason or f'exit code {self.exit_code}'}"


class PodTerminating(PodEvent, kw_only=True):
    """Its deletion began. Only subtypes are logged, each saying who asked."""

    disruption: ClassVar[tuple[str, str]] = ("", "")
    """The reason and message of the DisruptionTarget condition that the pod gets."""

    grace_seconds: int = 0

    def change(self, pod: LivePod, state: State) -> None:
        pod.serving = False
        if pod.terminating_since is None:
            pod.terminating_since = self.time
        pod.grace_seconds = self.grace_seconds
        if self.disruption[0]:
            pod.disruption, pod.disruption_message = self.disruption


class PodDeleted(PodTerminating):
    by: str
    """Who asked: `kubectl`, `replicaset-controller`, `garbage-collector`."""

    def story(self) -> str:
        return f"was deleted by {self.by}"


class PodEvicted(PodTerminating):
    disruption = ("EvictionByEvictionAPI", "Eviction API: evicting")

    def story(self) -> str:
        return "was evicted"


class PodPreempted(PodTerminating):
    disruption = (
        "PreemptionByScheduler",
        "default-scheduler: preempting to accommodate a higher priority pod",
    )

    by: str
    """The preemptor's ref."""

    def story(self) -> str:
        return f"was preempted by {self.by}"


class PodTaintEvicted(PodTerminating):
    disruption = ("DeletionByTaintManager", "Taint manager: deleting due to NoExecute taint")

    taint: str
    tolerated_for: int = 0

    def story(self) -> str:
        wait = f" after tolerating it for {format_duration(self.tolerated_for)}"
        return f"was evicted by the taint {self.taint}{wait if self.tolerated_for else ''}"


class PodCollected(PodTerminating):
    """Pod garbage collection found its node gone."""

    disruption = ("DeletionByPodGC", "PodGC: node no longer exists")

    def story(self) -> str:
        return "was collected: its node no longer exists"


class PodRemoved(PodEvent):
    """The object is gone."""

    def change(self, pod: LivePod, state: State) -> None:
        _stop(pod, self.time)
        pod.removed = True
        state.remove_pod(pod)

    def story(self) -> str:
        return "was removed"


def _stop(pod: LivePod, time: int) -> None:
    pod.serving = False
    if pod.ready:
        pod.ready, pod.ready_changed_at = False, time
