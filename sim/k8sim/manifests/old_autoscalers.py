"""A HorizontalPodAutoscaler of autoscaling/v1 or v2beta1, rewritten in v2.

A server keeps what v1 has no field for in annotations, with metrics in v2beta1's form.
"""

from typing import Any

import msgspec

from k8sim_events.errors import InputError

VERSIONS = ("autoscaling/v1", "autoscaling/v2beta1")
_PREFIX = "autoscaling.alpha.kubernetes.io/"
_VALUES = {
    "AverageUtilization": ("averageUtilization", "Utilization"),
    "Value": ("value", "Value"),
    "AverageValue": ("averageValue", "AverageValue"),
}
"""By how the old field's name ends: the new field, and the type of a target that has it."""


def upgrade_autoscaler(fields: dict[str, Any]) -> None:
    """What is malformed is left for the conversion to name."""
    spec, status = _mapping(fields.get("spec")), _mapping(fields.get("status"))
    if fields["apiVersion"] == "autoscaling/v1":
        if misplaced := [key for key in ("metrics", "behavior") if key in spec]:
            raise InputError(f"spec.{misplaced[0]} is not in autoscaling/v1; use autoscaling/v2")
        annotations = _mapping(_mapping(fields.get("metadata")).get("annotations"))
        spec["metrics"] = _take(annotations, "metrics", list) or []
        spec["behavior"] = _lowered(_take(annotations, "behavior", dict))
        status["currentMetrics"] = _take(annotations, "current-metrics", list) or []
        status["conditions"] = _take(annotations, "conditions", list)
        for part, metrics, word in (
            (spec, "metrics", "target"),
            (status, "currentMetrics", "current"),
        ):
            share = part.pop(f"{word}CPUUtilizationPercentage", None)
            if share is not None and not (part is status and part[metrics]):
                cpu = {"name": "cpu", f"{word}AverageUtilization": share}
                part[metrics].append({"type": "Resource", "resource": cpu})
    for listed, word in (
        (spec.get("metrics"), "target"),
        (status.get("currentMetrics"), "current"),
    ):
        for metric in listed if isinstance(listed, list) else ():
            for source in _mapping(metric).values():
                if isinstance(source, dict):
                    _upgrade_source(source, word)


def _upgrade_source(source: dict[str, Any], word: str) -> None:
    if "kind" in _mapping(source.get("target")):
        source["describedObject"] = source.pop("target")
    if "averageValue" in source:  # as an Object metric spells it
        source[f"{word}AverageValue"] = source.pop("averageValue")
    if source.get(f"{word}AverageValue") and "metricName" in source:  # the other is then a filler
        source.pop(f"{word}Value", None)
    if "metricName" in source:
        selector = source.pop("selector", None) or source.pop("metricSelector", None)
        source["metric"] = {"name": source.pop("metricName"), "selector": selector}
    for ending, (name, kind) in _VALUES.items():
        if (value := source.pop(word + ending, None)) is not None:
            typed = {"type": kind} if word == "target" else {}
            source[word] = _mapping(source.get(word)) | {name: value} | typed


def _take(annotations: dict[str, Any], name: str, kind: type) -> Any:
    text = annotations.pop(_PREFIX + name, None)
    try:
        return None if text is None else msgspec.json.decode(str(text), type=kind)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"the annotation {_PREFIX}{name} cannot be read: {error}") from None


def _lowered(value: Any, depth: int = 4) -> Any:
    """The annotation spells its keys as Go does: `ScaleUp`."""
    if isinstance(value, dict) and depth:
        return {k[:1].lower() + k[1:]: _lowered(v, depth - 1) for k, v in value.items()}
    return [_lowered(v, depth - 1) for v in value] if isinstance(value, list) and depth else value


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
