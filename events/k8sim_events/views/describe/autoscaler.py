"""`describe` for a HorizontalPodAutoscaler."""

from k8sim_events.objects.autoscaling import (
    HorizontalPodAutoscaler,
    Metric,
    MetricValue,
    ScalingRules,
)
from k8sim_events.state import State
from k8sim_events.views.autoscaler_columns import figures
from k8sim_events.views.describe.sheet import Line, Lines, grid, identity, section, tags, timestamp


def describe_autoscaler(state: State, autoscaler: HorizontalPodAutoscaler) -> Lines:
    spec, status, target = autoscaler.spec, autoscaler.status, autoscaler.spec.scale_target_ref
    yield from identity(autoscaler)
    yield from tags(autoscaler)
    yield "CreationTimestamp:", timestamp(autoscaler.metadata.creation_timestamp)
    yield "Reference:", f"{target.kind}/{target.name}"
    yield "Metrics:", "( current / target )"
    yield from (_metric(metric, current) for metric, current in autoscaler.readings())
    yield "Min replicas:", spec.min_replicas
    yield "Max replicas:", spec.max_replicas
    if behavior := spec.behavior:
        up = section("Scale Up", _rules(behavior.scale_up))
        down = section("Scale Down", _rules(behavior.scale_down))
        yield from section("Behavior", (*up, *down))
    sizes = f"{status.current_replicas} current / {status.desired_replicas} desired"
    yield f"{target.kind} pods:", sizes
    if rows := [(c.type, c.status, c.reason, c.message) for c in status.conditions]:
        yield from section("Conditions", grid(("Type", "Status", "Reason", "Message"), rows))


def _metric(metric: Metric, current: MetricValue | None) -> Line:
    source, (read, aim) = metric.source, figures(metric, current)
    averaged = source.target.average_value is not None
    if metric.of_resource:
        container = f' of container "{source.container}"' if source.container else ""
        what = f"resource {source.name}{container} on pods"
        if not averaged:
            what += "  (as a percentage of request)"
            read += f" ({current.average_value})" if current and current.average_value else ""
    elif metric.type == "Pods":
        what = f'"{source.title}" on pods'
    else:
        about = source.described_object
        where = f" on {about.kind}/{about.name}" if about else ""
        what = f'"{source.title}"{where} (target {"average " * averaged}value)'
    return f"  {what}:", f"{read} / {aim}"


def _rules(rules: ScalingRules) -> Lines:
    if rules.stabilization_window_seconds is not None:
        yield (f"Stabilization Window: {rules.stabilization_window_seconds} seconds",)
    yield (f"Select Policy: {rules.select_policy}",)
    policies = (
        (f"- Type: {each.type}", f"Value: {each.value}", f"Period: {each.period_seconds} seconds")
        for each in rules.policies or ()
    )
    yield from section("Policies", policies)
