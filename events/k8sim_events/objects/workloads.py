"""The kinds that keep pods running."""

from collections.abc import Iterable
from itertools import takewhile
from typing import Any, Literal, TypeAlias

from msgspec import ValidationError, convert, field, json

from k8sim_events.objects.meta import (
    Carried,
    Condition,
    Explicit,
    IntOrPercent,
    KubeObject,
    Labels,
    Model,
    Status,
)
from k8sim_events.objects.pod import PodTemplate
from k8sim_events.objects.quantity import same_by_value
from k8sim_events.objects.selectors import LabelSelector
from k8sim_events.objects.storage import PersistentVolumeClaim

REVISION = "deployment.kubernetes.io/revision"
TEMPLATE_HASH = "pod-template-hash"
REVISION_HASH = "controller-revision-hash"
STATEFUL_REVISION_HASH = "controller.kubernetes.io/hash"
POD_NAME = "statefulset.kubernetes.io/pod-name"
POD_INDEX = "apps.kubernetes.io/pod-index"


class RollingUpdate(Model):
    max_surge: IntOrPercent | None = None
    max_unavailable: IntOrPercent | None = None
    partition: int | None = None


class Strategy(Explicit):
    type: Literal["RollingUpdate", "Recreate", "OnDelete"] = "RollingUpdate"
    rolling_update: RollingUpdate | None = None


class StatefulStrategy(Model):
    """Only one that names no type is given a `rolling_update` by default."""

    type: Literal["RollingUpdate", "Recreate", "OnDelete"] | None = None
    rolling_update: RollingUpdate | None = None


class ReplicaSetSpec(Explicit):
    selector: LabelSelector
    template: PodTemplate
    replicas: int = 1
    min_ready_seconds: int = 0


class ReplicationControllerSpec(Explicit):
    template: PodTemplate
    match_labels: Labels = field(default_factory=dict, name="selector")
    replicas: int = 1
    min_ready_seconds: int = 0

    @property
    def selector(self) -> LabelSelector:
        return LabelSelector(self.match_labels)


class DeploymentSpec(ReplicaSetSpec):
    strategy: Strategy = field(default_factory=Strategy)
    paused: bool = False
    progress_deadline_seconds: int = 600
    revision_history_limit: int = 10


class Ordinals(Model):
    start: int = 0


class ClaimRetention(Explicit):
    when_deleted: Literal["Retain", "Delete"] = "Retain"
    when_scaled: Literal["Retain", "Delete"] = "Retain"


class StatefulSetSpec(ReplicaSetSpec):
    service_name: str = ""
    pod_management_policy: Literal["OrderedReady", "Parallel"] = "OrderedReady"
    update_strategy: StatefulStrategy = field(default_factory=StatefulStrategy)
    volume_claim_templates: tuple[PersistentVolumeClaim, ...] = ()
    persistent_volume_claim_retention_policy: ClaimRetention = field(default_factory=ClaimRetention)
    ordinals: Ordinals | None = None
    revision_history_limit: int = 10


class DaemonSetSpec(Explicit):
    selector: LabelSelector
    template: PodTemplate
    update_strategy: Strategy = field(default_factory=Strategy)
    min_ready_seconds: int = 0
    revision_history_limit: int = 10


class WorkloadStatus(Status):
    """Counts of pods are not kept up in the state: they follow from the pods, when asked for."""

    conditions: tuple[Condition, ...] = ()
    observed_generation: int = 0
    replicas: int | None = None
    ready_replicas: int = 0
    available_replicas: int = 0
    unavailable_replicas: int = 0
    updated_replicas: int = 0
    current_replicas: int = 0
    current_revision: str = ""
    update_revision: str = ""


class DaemonSetStatus(WorkloadStatus):
    desired_number_scheduled: int | None = None
    current_number_scheduled: int | None = None
    updated_number_scheduled: int = 0
    number_ready: int | None = None
    number_available: int = 0
    number_unavailable: int = 0
    number_misscheduled: int | None = None


class ReplicaSet(KubeObject):
    versions = ("apps/v1",)
    plural = "replicasets"
    short_names = ("rs",)

    spec: ReplicaSetSpec
    status: WorkloadStatus = field(default_factory=WorkloadStatus)


class ReplicationController(KubeObject):
    """The forerunner of the ReplicaSet, with a plain map for a selector."""

    versions = ("v1",)
    plural = "replicationcontrollers"
    short_names = ("rc",)

    spec: ReplicationControllerSpec
    status: WorkloadStatus = field(default_factory=WorkloadStatus)


class Deployment(KubeObject):
    versions = ("apps/v1",)
    plural = "deployments"
    short_names = ("deploy",)

    spec: DeploymentSpec
    status: WorkloadStatus = field(default_factory=WorkloadStatus)


class StatefulSet(KubeObject):
    versions = ("apps/v1",)
    plural = "statefulsets"
    short_names = ("sts",)

    spec: StatefulSetSpec
    status: WorkloadStatus = field(default_factory=WorkloadStatus)


class DaemonSet(KubeObject):
    versions = ("apps/v1",)
    plural = "daemonsets"
    short_names = ("ds",)

    spec: DaemonSetSpec
    status: DaemonSetStatus = field(default_factory=DaemonSetStatus)


class ControllerRevision(KubeObject):
    """A past template of a StatefulSet or DaemonSet, at `data.spec.template`."""

    versions = ("apps/v1",)
    plural = "controllerrevisions"

    revision: int
    data: Carried = None


Replicator: TypeAlias = ReplicaSet | ReplicationController
Scalable: TypeAlias = Deployment | Replicator | StatefulSet
Workload: TypeAlias = Scalable | DaemonSet


def template_of(revision: ControllerRevision) -> PodTemplate:
    patch = revision.data["spec"]["template"]
    return convert({key: value for key, value in patch.items() if key != "$patch"}, PodTemplate)


def readable_template(revision: ControllerRevision) -> PodTemplate | None:
    """None for another controller's revision, which has a form of its own."""
    try:
        return template_of(revision)
    except (AttributeError, KeyError, TypeError, ValidationError):
        return None


def revision_data(template: PodTemplate) -> dict[str, Any]:
    """A template as a ControllerRevision holds it."""
    return {"spec": {"template": json.decode(json.encode(template)) | {"$patch": "replace"}}}


def same_template(a: PodTemplate, b: PodTemplate, *, as_spelt: bool = False) -> bool:
    """Whether they differ at most in their hash label: upstream's EqualIgnoreHash.

    ControllerRevisions are compared as bytes, so for them the spelling of a quantity counts.
    """
    blank = {TEMPLATE_HASH: ""}
    return (
        a.metadata.annotations == b.metadata.annotations
        and a.metadata.labels | blank == b.metadata.labels | blank
        and (a.spec == b.spec if as_spelt else same_by_value(a.spec, b.spec))
    )


def updated_hashes(history: Iterable[ControllerRevision]) -> list[str]:
    """The hashes of a DaemonSet's pods that are up to date, newest first.

    Upstream also accepts a pod of the template's generation, which a respelt quantity leaves as
    it was, although it makes a revision.
    """
    revisions = sorted(history, key=lambda each: each.revision, reverse=True)
    latest = readable_template(revisions[0]) if revisions else None

    def is_respelt(revision: ControllerRevision) -> bool:
        template = readable_template(revision)
        return bool(latest and template and same_template(template, latest))

    current = (*revisions[:1], *takewhile(is_respelt, revisions[1:]))
    return [each.labels.get(REVISION_HASH, "") for each in current]


def controller_name(kind: str) -> str:
    """What the controller of this kind calls itself, as in `replicaset-controller`."""
    return f"{kind.removesuffix('Controller').lower()}-controller"
