"""The HorizontalPodAutoscaler, as autoscaling/v2 has it. Other versions are converted on load."""

from typing import Literal, TypeAlias

from msgspec import field

from k8sim_events.objects.meta import Condition, Explicit, KubeObject, Model, Status, Timestamp
from k8sim_events.objects.quantity import Quantity
from k8sim_events.objects.selectors import LabelSelector

MetricType: TypeAlias = Literal["ContainerResource", "External", "Object", "Pods", "Resource"]
SOURCE_FIELDS = {
    "ContainerResource": "container_resource",
    "External": "external",
    "Object": "object",
    "Pods": "pods",
    "Resource": "resource",
}
"""For each type of metric, the field that describes it."""


class ObjectReference(Model):
    kind: str = ""
    name: str = ""
    api_version: str = ""


class MetricValue(Model):
    value: Quantity | None = None
    average_value: Quantity | None = None
    average_utilization: int | None = None


class MetricTarget(MetricValue, kw_only=True):
    """The controller goes by which value is set, whatever the `type` says."""

    type: Literal["Utilization", "Value", "AverageValue"]


class MetricName(Model):
    name: str = ""
    selector: LabelSelector | None = None


class Measured(Model):
    """What a metric measures. Each type of metric uses some of these fields."""

    name: str = ""
    """Of a resource."""
    container: str = ""
    metric: MetricName | None = None
    described_object: ObjectReference | None = None

    @property
    def title(self) -> str:
        return self.metric.name if self.metric else self.name


class MetricSource(Measured, kw_only=True):
    target: MetricTarget


class Metric(Model):
    type: MetricType
    container_resource: MetricSource | None = None
    external: MetricSource | None = None
    object: MetricSource | None = None
    pods: MetricSource | None = None
    resource: MetricSource | None = None

    @property
    def source(self) -> MetricSource:
        """Validation sees to it that there is one."""
        source: MetricSource = getattr(self, SOURCE_FIELDS[self.type])
        return source

    @property
    def of_resource(self) -> bool:
        return self.type in ("Resource", "ContainerResource")


class SourceStatus(Measured):
    current: MetricValue | None = None


class MetricStatus(Status):
    """Without a type for a metric that could not be read."""

    type: str = ""
    container_resource: SourceStatus | None = None
    external: SourceStatus | None = None
    object: SourceStatus | None = None
    pods: SourceStatus | None = None
    resource: SourceStatus | None = None

    @classmethod
    def of(cls, metric: Metric, current: MetricValue | None) -> "MetricStatus":
        if current is None:
            return cls()
        s = metric.source
        source = SourceStatus(s.name, s.container, s.metric, s.described_object, current)
        return cls(metric.type, **{SOURCE_FIELDS[metric.type]: source})


class ScalingPolicy(Model):
    type: Literal["Pods", "Percent"]
    value: int
    period_seconds: int


class ScalingRules(Model):
    stabilization_window_seconds: int | None = None
    select_policy: Literal["Max", "Min", "Disabled"] | None = None
    policies: tuple[ScalingPolicy, ...] | None = None
    tolerance: Quantity | None = None


class ScalingBehavior(Model):
    scale_up: ScalingRules = field(default_factory=ScalingRules)
    scale_down: ScalingRules = field(default_factory=ScalingRules)


class AutoscalerSpec(Explicit):
    scale_target_ref: ObjectReference
    max_replicas: int
    min_replicas: int = 1
    metrics: tuple[Metric, ...] = ()
    behavior: ScalingBehavior | None = None


class AutoscalerStatus(Status, omit_defaults=False):
    current_replicas: int = 0
    desired_replicas: int = 0
    current_metrics: tuple[MetricStatus, ...] = ()
    last_scale_time: Timestamp | None = None
    conditions: tuple[Condition, ...] = ()


class HorizontalPodAutoscaler(KubeObject, kw_only=True):
    versions = ("autoscaling/v2",)
    plural = "horizontalpodautoscalers"
    short_names = ("hpa",)

    spec: AutoscalerSpec
    status: AutoscalerStatus = field(default_factory=AutoscalerStatus)

    @property
    def target_ref(self) -> str:
        target = self.spec.scale_target_ref
        return f"{target.kind}/{self.namespace}/{target.name}"

    def readings(self) -> list[tuple[Metric, MetricValue | None]]:
        """Each metric, with what was last read of it."""
        statuses = iter(self.status.current_metrics)
        sources = [
            getattr(next(statuses, None), SOURCE_FIELDS[metric.type], None)
            for metric in self.spec.metrics
        ]
        return [(m, s and s.current) for m, s in zip(self.spec.metrics, sources, strict=True)]
