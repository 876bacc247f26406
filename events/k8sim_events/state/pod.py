"""A pod as the state holds it."""

from typing import ClassVar

import msgspec

from k8sim_events.objects.meta import Labels, OwnerReference, controller_among
from k8sim_events.objects.pod import Phase, PodSpec
from k8sim_events.objects.quantity import Amounts
from k8sim_events.objects.shape import Shape

MIRROR = "kubernetes.io/config.mirror"


class ContainerRecord(msgspec.Struct, omit_defaults=True):
    """A container that has left its pod's ordinary course: it exited, or it waits."""

    restarts: int = 0
    running: bool = False
    since: int = 0
    waiting_reason: str = ""
    waiting_message: str = ""
    exit_code: int | None = None
    exit_reason: str = ""
    exited_at: int | None = None


class LivePod(msgspec.Struct, omit_defaults=True):
    """Times are simulated microseconds, negative for what happened before the run.

    `ready` is what the control plane believes; `serving` is the truth.
    """

    kind: ClassVar[str] = "Pod"

    ref: str
    namespace: str
    name: str
    uid: str
    born: int
    """The sequence number of its PodCreated."""
    created_at: int
    shape: Shape
    labels: Labels
    annotations: Labels
    owners: tuple[OwnerReference, ...]
    workload: str
    """The ref of its topmost owner; empty for a bare pod."""

    node: str = ""
    bound_at: int | None = None
    """Also its `status.startTime`."""
    nominated_node: str = ""
    unschedulable: str = ""
    """The latest FailedScheduling message, while it is unbound."""

    phase: Phase = "Pending"
    started_at: int | None = None
    ready: bool = False
    ready_changed_at: int | None = None
    serving: bool = False
    containers: dict[str, ContainerRecord] = {}
    initialized: int = 0
    """How many of its init containers it has got past, which matters while it is Pending."""
    usage: Amounts | None = None
    """None while it uses just what it requests."""
    throttled_millis: int = 0

    terminating_since: int | None = None
    grace_seconds: int = 0
    disruption: str = ""
    """The reason of its DisruptionTarget condition."""
    disruption_message: str = ""
    finished_at: int | None = None
    exit_code: int | None = None
    reason: str = ""
    message: str = ""
    removed: bool = False

    made_claims: dict[str, str] = {}
    """The ResourceClaims made from templates, by their names in its spec."""

    @property
    def spec(self) -> PodSpec:
        return self.shape.spec

    @property
    def controller(self) -> OwnerReference | None:
        return controller_among(self.owners)

    @property
    def terminating(self) -> bool:
        return self.terminating_since is not None

    @property
    def finished(self) -> bool:
        return self.finished_at is not None

    @property
    def active(self) -> bool:
        """Whether its controller counts it as a replica."""
        return self.terminating_since is None and self.finished_at is None and not self.removed

    @property
    def restarts(self) -> int:
        return sum(record.restarts for record in self.containers.values())

    @property
    def current_usage(self) -> Amounts:
        """What it uses while it runs."""
        return self.shape.requests if self.usage is None else self.usage

    @property
    def static(self) -> bool:
        """Whether it mirrors a pod that the kubelet runs from a file."""
        return MIRROR in self.annotations
