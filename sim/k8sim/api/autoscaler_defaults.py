"""What the API server fills in for a HorizontalPodAutoscaler."""

from msgspec.structs import replace

from k8sim_events.objects.autoscaling import (
    SOURCE_FIELDS,
    AutoscalerSpec,
    Metric,
    MetricSource,
    MetricTarget,
    ScalingBehavior,
    ScalingPolicy,
    ScalingRules,
)
from k8sim_events.objects.quantity import canonical

_CPU = MetricSource("cpu", target=MetricTarget(average_utilization=80, type="Utilization"))
_ALL = ScalingPolicy("Percent", 100, 15)
_UP = ScalingRules(0, "Max", (ScalingPolicy("Pods", 4, 15), _ALL))
_DOWN = ScalingRules(None, "Max", (_ALL,))


def fill_autoscaler(spec: AutoscalerSpec) -> None:
    spec.metrics = tuple(map(_canonical, spec.metrics)) or (Metric("Resource", resource=_CPU),)
    if given := spec.behavior:
        spec.behavior = ScalingBehavior(_over(_UP, given.scale_up), _over(_DOWN, given.scale_down))


def _over(usual: ScalingRules, given: ScalingRules) -> ScalingRules:
    """`tolerance` is behind a gate that is off, so the server drops it."""
    window = given.stabilization_window_seconds
    return ScalingRules(
        usual.stabilization_window_seconds if window is None else window,
        given.select_policy or usual.select_policy,
        usual.policies if given.policies is None else given.policies,
    )


def _canonical(metric: Metric) -> Metric:
    if (source := getattr(metric, SOURCE_FIELDS[metric.type])) is None:
        return metric
    target = replace(
        source.target,
        **{
            name: canonical(quantity)
            for name in ("value", "average_value")
            if (quantity := getattr(source.target, name)) is not None
        },
    )
    return replace(metric, **{SOURCE_FIELDS[metric.type]: replace(source, target=target)})
