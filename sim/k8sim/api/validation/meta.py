"""Validation of metadata, labels and selectors."""

from k8sim.api.validation import names
from k8sim.api.validation.fields import Problems, bad, barred, each_bad, indexed, missing
from k8sim_events.objects.meta import IntOrPercent, Labels, ObjectMeta, OwnerReference
from k8sim_events.objects.selectors import LabelSelector

_NAME_FORMS: dict[str, names.Form] = {
    "Namespace": names.dns_label,
    "PodDisruptionBudget": names.path_segment,
    "Service": names.service_name,
    "StatefulSet": names.dns_label,
}


def check_metadata(kind: str, meta: ObjectMeta, name: str) -> Problems:
    """`name` is the given one, or else the generated one."""
    form = _NAME_FORMS.get(kind, names.subdomain)
    if prefix := meta.generate_name:
        masked = prefix[:-2] + "a" if len(prefix) > 1 and prefix.endswith("-") else prefix
        yield from each_bad("metadata.generateName", prefix, form(masked))
    if not name:
        yield missing("metadata.name", "name or generateName is required")
    elif broken := form(name):
        yield from each_bad("metadata.name", name, broken)
    yield from check_labels("metadata.labels", meta.labels)
    if meta.annotations:
        yield from check_annotations("metadata.annotations", meta.annotations)
    if meta.owner_references:
        yield from _check_owners("metadata.ownerReferences", meta.owner_references)


def check_labels(path: str, labels: Labels) -> Problems:
    for key, value in labels.items():
        if names.qualified_name(key) or names.label_value(value):
            yield from each_bad(path, key, names.qualified_name(key))
            yield from each_bad(path, value, names.label_value(value))


def check_annotations(path: str, annotations: Labels) -> Problems:
    for key in annotations:
        yield from each_bad(path, key, names.qualified_name(key.lower()))


def check_selector(path: str, selector: LabelSelector | None) -> Problems:
    if selector is None:
        return
    yield from check_labels(f"{path}.matchLabels", selector.match_labels)
    for at, rule in indexed(f"{path}.matchExpressions", selector.match_expressions):
        if rule.operator in ("Gt", "Lt"):
            yield bad(f"{at}.operator", rule.operator, "not a valid selector operator")
        else:
            yield from check_operands(at, rule.operator, rule.values)
        yield from check_key_and_values(at, rule.key, rule.values)


def check_operands(path: str, operator: str, values: tuple[str, ...]) -> Problems:
    path = f"{path}.values"
    if operator in ("In", "NotIn") and not values:
        yield missing(path, "must be specified when `operator` is 'In' or 'NotIn'")
    elif operator in ("Exists", "DoesNotExist") and values:
        yield barred(path, "may not be specified when `operator` is 'Exists' or 'DoesNotExist'")
    elif operator in ("Gt", "Lt") and len(values) != 1:
        yield missing(path, "must be specified single value when `operator` is 'Lt' or 'Gt'")


def check_key_and_values(path: str, key: str, values: tuple[str, ...]) -> Problems:
    yield from each_bad(f"{path}.key", key, names.qualified_name(key))
    for at, value in indexed(f"{path}.values", values):
        yield from each_bad(at, value, names.label_value(value))


def check_count_or_percent(path: str, value: IntOrPercent | None, *, capped: bool) -> Problems:
    """If `capped`, a percentage is at most 100."""
    if isinstance(value, int) and value < 0:
        yield bad(path, value, "must be greater than or equal to 0")
    elif isinstance(value, str):
        if broken := names.percent(value):
            yield from each_bad(path, value, broken)
        elif capped and int(value[:-1]) > 100:
            yield bad(path, value, "must not be greater than 100%")


def _check_owners(path: str, owners: tuple[OwnerReference, ...]) -> Problems:
    for owner in owners:
        if not owner.api_version:
            yield bad(f"{path}.apiVersion", "", "version must not be empty")
        if not owner.uid:
            yield bad(f"{path}.uid", "", "must not be empty")
    controllers = [f"{owner.kind}/{owner.name}" for owner in owners if owner.controller]
    if len(controllers) > 1:
        yield bad(
            path,
            owners,
            'Only one reference can have Controller set to true. Found "true" in references for '
            f"{controllers[0]} and {controllers[1]}",
        )
