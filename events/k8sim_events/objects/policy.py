"""The kinds that limit what may be created or disrupted."""

from typing import Literal

from msgspec import field

from k8sim_events.objects.meta import (
    Condition,
    IntOrPercent,
    KubeObject,
    Labels,
    Model,
    Status,
)
from k8sim_events.objects.placement import Toleration
from k8sim_events.objects.quantity import ResourceList
from k8sim_events.objects.selectors import LabelSelector


class BudgetSpec(Model):
    selector: LabelSelector | None = None
    min_available: IntOrPercent | None = None
    max_unavailable: IntOrPercent | None = None
    unhealthy_pod_eviction_policy: Literal["IfHealthyBudget", "AlwaysAllow"] | None = None


class BudgetStatus(Status, omit_defaults=False):
    current_healthy: int = 0
    desired_healthy: int = 0
    expected_pods: int = 0
    disruptions_allowed: int = 0
    conditions: tuple[Condition, ...] = ()

    @property
    def failure(self) -> str:
        """Why the disruption controller could not count the pods; empty if it could."""
        return next((each.message for each in self.conditions if each.reason == "SyncFailed"), "")


class PodDisruptionBudget(KubeObject):
    versions = ("policy/v1",)
    plural = "poddisruptionbudgets"
    short_names = ("pdb",)

    spec: BudgetSpec = field(default_factory=BudgetSpec)
    status: BudgetStatus = field(default_factory=BudgetStatus)


class PriorityClass(KubeObject):
    versions = ("scheduling.k8s.io/v1",)
    plural = "priorityclasses"
    short_names = ("pc",)
    namespaced = False

    value: int
    global_default: bool = False
    preemption_policy: str = ""
    description: str = ""


class ScopeRequirement(Model):
    scope_name: str
    operator: Literal["In", "NotIn", "Exists", "DoesNotExist"]
    values: tuple[str, ...] = ()


class ScopeSelector(Model):
    match_expressions: tuple[ScopeRequirement, ...] = ()


class QuotaSpec(Model):
    hard: ResourceList = {}
    scopes: tuple[str, ...] = ()
    scope_selector: ScopeSelector | None = None


class QuotaStatus(Status):
    hard: ResourceList = {}
    used: ResourceList = {}


class ResourceQuota(KubeObject):
    plural = "resourcequotas"
    short_names = ("quota",)

    spec: QuotaSpec = field(default_factory=QuotaSpec)
    status: QuotaStatus = field(default_factory=QuotaStatus)


class LimitRangeItem(Model):
    type: str = ""
    min: ResourceList = {}
    max: ResourceList = {}
    default: ResourceList = {}
    default_request: ResourceList = {}
    max_limit_request_ratio: ResourceList = {}


class LimitRangeSpec(Model):
    limits: tuple[LimitRangeItem, ...] = ()


class LimitRange(KubeObject):
    plural = "limitranges"
    short_names = ("limits",)

    spec: LimitRangeSpec = field(default_factory=LimitRangeSpec)


class Overhead(Model):
    pod_fixed: ResourceList = {}


class RuntimeScheduling(Model):
    node_selector: Labels = {}
    tolerations: tuple[Toleration, ...] = ()


class RuntimeClass(KubeObject):
    versions = ("node.k8s.io/v1",)
    plural = "runtimeclasses"
    namespaced = False

    handler: str = ""
    overhead: Overhead | None = None
    scheduling: RuntimeScheduling | None = None
