"""What makes a HorizontalPodAutoscaler invalid."""

from k8sim.api.validation import names
from k8sim.api.validation.fields import Problems, bad, barred, each_bad, indexed, missing
from k8sim_events.objects.autoscaling import (
    SOURCE_FIELDS,
    AutoscalerSpec,
    Metric,
    MetricSource,
    MetricTarget,
    ObjectReference,
    ScalingRules,
)
from k8sim_events.objects.quantity import millis

_LONGEST_WINDOW, _LONGEST_PERIOD = 3600, 1800


def check_autoscaler(spec: AutoscalerSpec) -> Problems:
    if spec.min_replicas < 1:
        yield bad("spec.minReplicas", spec.min_replicas, "must be greater than or equal to 1")
    if spec.max_replicas < 1:
        yield bad("spec.maxReplicas", spec.max_replicas, "must be greater than 0")
    if spec.max_replicas < spec.min_replicas:
        detail = "must be greater than or equal to `minReplicas`"
        yield bad("spec.maxReplicas", spec.max_replicas, detail)
    target = spec.scale_target_ref
    yield from _check_reference("spec.scaleTargetRef", target)
    if "/" not in target.api_version and target.kind != "ReplicationController":
        detail = "apiVersion must specify API group"
        yield bad("spec.scaleTargetRef.apiVersion", target.api_version, detail)
    for path, metric in indexed("spec.metrics", spec.metrics):
        yield from _check_metric(path, metric)
    if spec.behavior:
        yield from _check_rules("spec.behavior.scaleUp", spec.behavior.scale_up)
        yield from _check_rules("spec.behavior.scaleDown", spec.behavior.scale_down)


def _check_reference(path: str, reference: ObjectReference) -> Problems:
    for key, value in (("kind", reference.kind), ("name", reference.name)):
        if not value:
            yield missing(f"{path}.{key}")
        yield from each_bad(f"{path}.{key}", value, names.path_segment(value))


def _check_metric(path: str, metric: Metric) -> Problems:
    for kind, name in SOURCE_FIELDS.items():
        place, source = f"{path}.{kind[0].lower()}{kind[1:]}", getattr(metric, name)
        if kind != metric.type:
            if source:
                yield barred(place, "must populate the given metric source only")
        elif source is None:
            yield missing(place, "must populate information for the given metric source")
        else:
            yield from _check_subject(place, metric, source)
            yield from _check_target(f"{place}.target", metric, source.target)


def _check_subject(path: str, metric: Metric, source: MetricSource) -> Problems:
    if metric.type == "Object":
        described = source.described_object or ObjectReference()
        yield from _check_reference(f"{path}.describedObject", described)
    if metric.of_resource and not source.name:
        yield missing(f"{path}.name", "must specify a resource name")
    if not metric.of_resource and not (source.metric and source.metric.name):
        yield missing(f"{path}.metric.name", "must specify a metric name")
    if metric.type == "ContainerResource" and not source.container:
        yield missing(f"{path}.container", "must specify a container")
    foreign = {
        "name": source.name and not metric.of_resource,
        "container": source.container and metric.type != "ContainerResource",
        "metric": source.metric and metric.of_resource,
        "describedObject": source.described_object and metric.type != "Object",
    }
    for key, given in foreign.items():
        if given:
            yield barred(f"{path}.{key}", f"a metric of type {metric.type} has no such field")


def _check_target(path: str, metric: Metric, target: MetricTarget) -> Problems:
    value, each, share = target.value, target.average_value, target.average_utilization
    for key, quantity in (("value", value), ("averageValue", each)):
        if quantity is not None and millis(quantity) <= 0:
            yield bad(f"{path}.{key}", quantity, "must be positive")
    if share is not None and share < 1:
        yield bad(f"{path}.averageUtilization", share, "must be greater than 0")
    place = f"{path}.averageValue"
    if metric.of_resource:
        if each is None and share is None:
            detail = "must set either a target raw value or a target utilization"
            yield missing(f"{path}.averageUtilization", detail)
        if each is not None and share is not None:
            yield barred(place, "may not set both a target raw value and a target utilization")
    elif metric.type == "Pods" and each is None:
        yield missing(place, "must specify a positive target averageValue")
    elif metric.type == "Object" and each is None and value is None:
        yield missing(place, "must set either a target value or averageValue")
    elif metric.type == "External" and each is None and value is None:
        yield missing(place, "must set either a target value for metric or a per-pod target")
    elif metric.type == "External" and each is not None and value is not None:
        detail = "may not set both a target value for metric and a per-pod target"
        yield barred(f"{path}.value", detail)


def _check_rules(path: str, rules: ScalingRules) -> Problems:
    window, place = rules.stabilization_window_seconds or 0, f"{path}.stabilizationWindowSeconds"
    if window < 0:
        yield bad(place, window, "must be greater than or equal to zero")
    if window > _LONGEST_WINDOW:
        yield bad(place, window, f"must be less than or equal to {_LONGEST_WINDOW}")
    if not rules.policies:
        yield missing(f"{path}.policies", "must specify at least one Policy")
    for place, policy in indexed(f"{path}.policies", rules.policies or ()):
        for key, number in (("value", policy.value), ("periodSeconds", policy.period_seconds)):
            if number <= 0:
                yield bad(f"{place}.{key}", number, "must be greater than zero")
        if policy.period_seconds > _LONGEST_PERIOD:
            detail = f"must be less than or equal to {_LONGEST_PERIOD}"
            yield bad(f"{place}.periodSeconds", policy.period_seconds, detail)
