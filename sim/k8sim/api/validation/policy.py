"""Validation of budgets, classes, quotas and limit ranges."""

from k8sim.api.builtin import SYSTEM_CLASSES
from k8sim.api.validation import names
from k8sim.api.validation.fields import (
    Problems,
    bad,
    barred,
    each_bad,
    indexed,
    missing,
    one_of,
    unique,
)
from k8sim.api.validation.meta import check_count_or_percent, check_labels, check_selector
from k8sim.api.validation.placement import check_tolerations
from k8sim.api.validation.pods import PREEMPTION_POLICIES
from k8sim.api.validation.resources import QUOTA_NAMES, check_quantity, resource_name_faults
from k8sim_events.objects.policy import (
    BudgetSpec,
    LimitRangeItem,
    LimitRangeSpec,
    PriorityClass,
    QuotaSpec,
    RuntimeClass,
)
from k8sim_events.objects.quantity import millis

_HIGHEST_USER_PRIORITY = 1_000_000_000
_POD_NAMES = ("pods", *(p + n for p in ("", "limits.", "requests.") for n in ("cpu", "memory")))
# The standard resources that a quota with each scope may limit.
_SCOPES = {
    "BestEffort": ("pods",),
    "CrossNamespacePodAffinity": _POD_NAMES,
    "NotBestEffort": _POD_NAMES,
    "NotTerminating": _POD_NAMES,
    "PriorityClass": _POD_NAMES,
    "Terminating": _POD_NAMES,
    "VolumeAttributesClass": ("persistentvolumeclaims", "requests.storage"),
}


def check_budget(spec: BudgetSpec) -> Problems:
    if spec.min_available is not None and spec.max_unavailable is not None:
        yield bad("spec", spec, "minAvailable and maxUnavailable cannot be both set")
    yield from check_count_or_percent("spec.minAvailable", spec.min_available, capped=True)
    yield from check_count_or_percent("spec.maxUnavailable", spec.max_unavailable, capped=True)
    yield from check_selector("spec.selector", spec.selector)


def check_priority_class(given: PriorityClass) -> Problems:
    if given.name.startswith("system-"):
        reserved = "priority class names with 'system-' prefix are reserved for system use only"
        if (known := SYSTEM_CLASSES.get(given.name)) is None:
            why = f"{given.name} is not a known system priority class"
            yield barred("metadata.name", f"{reserved}. error: {why}")
        elif known.value != given.value:
            why = f"value of {given.name} PriorityClass must be {known.value}"
            yield barred("metadata.name", f"{reserved}. error: {why}")
    elif given.value > _HIGHEST_USER_PRIORITY:
        rule = f"maximum allowed value of a user defined priority is {_HIGHEST_USER_PRIORITY}"
        yield barred("value", rule)
    yield from one_of("preemptionPolicy", given.preemption_policy, PREEMPTION_POLICIES)


def check_runtime_class(runtime: RuntimeClass) -> Problems:
    yield from each_bad("handler", runtime.handler, names.dns_label(runtime.handler))
    if runtime.scheduling:
        yield from check_labels("scheduling.nodeSelector", runtime.scheduling.node_selector)
        yield from check_tolerations("scheduling.tolerations", runtime.scheduling.tolerations)


def check_quota(spec: QuotaSpec) -> Problems:
    for name, quantity in spec.hard.items():
        path = f"spec.hard[{name}]"
        yield from each_bad(path, name, resource_name_faults(name, QUOTA_NAMES, "quota"))
        yield from check_quantity(path, name, quantity)
    yield from _check_scopes("spec.scopes", spec.scopes, spec.scopes, spec)
    if not spec.scope_selector:
        return
    path, rules = "spec.scopeSelector.matchExpressions", spec.scope_selector.match_expressions
    scopes = tuple(rule.scope_name for rule in rules)
    yield from _check_scopes(path, spec.scope_selector, scopes, spec)
    for rule in rules:
        if rule.operator != "Exists" and not rule.scope_name.endswith("Class"):
            yield bad(
                f"{path}.operator",
                rule.operator,
                "must be 'Exists' when scope is any of ResourceQuotaScopeTerminating, "
                "ResourceQuotaScopeNotTerminating, ResourceQuotaScopeBestEffort, "
                "ResourceQuotaScopeNotBestEffort or ResourceQuotaScopeCrossNamespacePodAffinity",
            )
        if rule.operator in ("In", "NotIn") and not rule.values:
            text = (
                "must be at least one value when `operator` is 'In' or 'NotIn' for scope selector"
            )
            yield missing(f"{path}.values", text)


def _check_scopes(path: str, shown: object, scopes: tuple[str, ...], spec: QuotaSpec) -> Problems:
    for scope in scopes:
        if scope not in _SCOPES:
            yield bad(path, shown, "unsupported scope")
        elif any(name in QUOTA_NAMES and name not in _SCOPES[scope] for name in spec.hard):
            yield bad(path, shown, "unsupported scope applied to resource")
    if any(f"Not{scope}" in scopes for scope in scopes):
        yield bad(path, shown, "conflicting scopes")


def check_limit_range(spec: LimitRangeSpec) -> Problems:
    seen: set[str] = set()
    for at, item in indexed("spec.limits", spec.limits):
        if "/" not in item.type and item.type not in ("Container", "Pod", "PersistentVolumeClaim"):
            yield bad(f"{at}.type", item.type, "must be a standard limit type or fully qualified")
        yield from unique(f"{at}.type", item.type, seen)
        for field, values in (("default", item.default), ("defaultRequest", item.default_request)):
            if values and item.type == "Pod":
                yield barred(f"{at}.{field}", "may not be specified when `type` is 'Pod'")
        if item.type == "PersistentVolumeClaim" and "storage" not in item.min | item.max:
            rule = "either minimum or maximum storage value is required, but neither was provided"
            yield missing(f"{at}.limits", rule)
        yield from _check_order(at, item)


def _check_order(path: str, item: LimitRangeItem) -> Problems:
    """The minimum, the default request, the default limit and the maximum must not fall."""
    values = {
        "min": item.min,
        "max": item.max,
        "default": item.default,
        "default limit": item.default,
        "default request": item.default_request,
    }
    for field, low, high, blamed in (
        ("min", "min", "max", "min"),
        ("defaultRequest", "min", "default request", "default request"),
        ("defaultRequest", "default request", "max", "default request"),
        ("defaultRequest", "default request", "default limit", "default request"),
        ("default", "min", "default", "min"),
        ("default", "default", "max", "max"),
    ):
        for name, least in values[low].items():
            if millis(least) > millis(most := values[high].get(name, least)):
                rule = f"{low} value {least} is greater than {high} value {most}"
                yield bad(f"{path}.{field}[{name}]", values[blamed][name], rule)
    for name, ratio in item.max_limit_request_ratio.items():
        if millis(ratio) < 1000:
            yield bad(
                f"{path}.maxLimitRequestRatio[{name}]", ratio, f"ratio {ratio} is less than 1"
            )
