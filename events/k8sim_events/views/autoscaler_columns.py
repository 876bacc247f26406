"""The columns of `get` for a HorizontalPodAutoscaler."""

from k8sim_events.objects.autoscaling import HorizontalPodAutoscaler, Metric, MetricValue
from k8sim_events.views.text import Row, listed

_UNKNOWN = "<unknown>"
_TARGETS_SHOWN = 2


def autoscaler_columns(autoscaler: HorizontalPodAutoscaler) -> Row:
    spec = autoscaler.spec
    targets = [_target(metric, current) for metric, current in autoscaler.readings()]
    hidden = len(targets) - _TARGETS_SHOWN
    return {
        "REFERENCE": f"{spec.scale_target_ref.kind}/{spec.scale_target_ref.name}",
        "TARGETS": listed(targets[:_TARGETS_SHOWN], ", ") + f" + {hidden} more..." * (hidden > 0),
        "MINPODS": spec.min_replicas,
        "MAXPODS": spec.max_replicas,
        "REPLICAS": autoscaler.status.current_replicas,
    }


def figures(metric: Metric, current: MetricValue | None) -> tuple[str, str]:
    """What was read and what is aimed for, in the target's terms."""
    target = metric.source.target
    name, unit = ("average_utilization", "%") if metric.of_resource else ("value", "")
    if target.average_value is not None:
        name, unit = "average_value", ""
    read = getattr(current, name, None)
    return _UNKNOWN if read is None else f"{read}{unit}", f"{getattr(target, name)}{unit}"


def _target(metric: Metric, current: MetricValue | None) -> str:
    both = "/".join(figures(metric, current))
    if metric.of_resource:
        return f"{metric.source.name}: {both}"
    averaged = metric.type != "Pods" and metric.source.target.average_value is not None
    return both + " (avg)" * averaged
