"""Validation of tolerations, taints, affinity and spread."""

from k8sim.api.validation import names
from k8sim.api.validation.fields import (
    Problems,
    bad,
    barred,
    each_bad,
    indexed,
    missing,
    show,
    unique,
)
from k8sim.api.validation.meta import check_key_and_values, check_operands, check_selector
from k8sim_events.objects.placement import (
    Affinity,
    NodeSelector,
    NodeSelectorTerm,
    PodAffinity,
    PodAffinityTerm,
    Taint,
    Toleration,
    TopologySpreadConstraint,
)
from k8sim_events.objects.selectors import LabelSelector

_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
_PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"


def check_tolerations(path: str, tolerations: tuple[Toleration, ...]) -> Problems:
    for at, toleration in indexed(path, tolerations):
        key, operator, value = toleration.key, toleration.operator, toleration.value
        if key:
            yield from each_bad(f"{at}.key", key, names.qualified_name(key))
        elif operator != "Exists":
            yield bad(
                f"{at}.operator",
                operator,
                'operator must be Exists when `key` is empty, which means "match all values and '
                'all keys"',
            )
        if toleration.toleration_seconds is not None and toleration.effect != "NoExecute":
            rule = "effect must be 'NoExecute' when `tolerationSeconds` is set"
            yield bad(f"{at}.effect", toleration.effect, rule)
        if operator != "Exists":
            yield from each_bad(f"{at}.operator", value, names.label_value(value))
        elif value:
            rule = "value must be empty when `operator` is 'Exists'"
            yield bad(f"{at}.operator", value, rule)


def check_taints(path: str, taints: tuple[Taint, ...]) -> Problems:
    seen: set[str] = set()
    for at, taint in indexed(path, taints):
        yield from each_bad(f"{at}.key", taint.key, names.qualified_name(taint.key))
        yield from each_bad(f"{at}.value", taint.value, names.label_value(taint.value))
        if (pair := f"{taint.key}:{taint.effect}") in seen:
            rule = "taints must be unique by key and effect pair"
            yield f"{at}: Duplicate value: {show(taint)}: {rule}"
        seen.add(pair)


def check_affinity(path: str, affinity: Affinity) -> Problems:
    if nodes := affinity.node_affinity:
        yield from check_node_selector(f"{path}.nodeAffinity.{_REQUIRED}", nodes.required)
        for at, term in indexed(f"{path}.nodeAffinity.{_PREFERRED}", nodes.preferred):
            yield from _check_weight(at, term.weight)
            yield from _check_node_term(f"{at}.preference", term.preference, strict=False)
    yield from _check_pod_affinity(f"{path}.podAffinity", affinity.pod_affinity)
    yield from _check_pod_affinity(f"{path}.podAntiAffinity", affinity.pod_anti_affinity)


def check_node_selector(path: str, selector: NodeSelector | None) -> Problems:
    if selector is None:
        return
    path = f"{path}.nodeSelectorTerms"
    if not selector.node_selector_terms:
        yield missing(path, "must have at least one node selector term")
    for at, term in indexed(path, selector.node_selector_terms):
        yield from _check_node_term(at, term, strict=True)


def check_spread(path: str, constraints: tuple[TopologySpreadConstraint, ...]) -> Problems:
    seen: set[str] = set()
    for at, each in reversed(list(indexed(path, constraints))):  # the earlier twin is blamed
        pair = f"{{{each.topology_key}, {each.when_unsatisfiable}}}"
        yield from unique(f"{at}.{{topologyKey, whenUnsatisfiable}}", pair, seen)
    for at, each in indexed(path, constraints):
        if each.max_skew <= 0:
            yield bad(f"{at}.maxSkew", each.max_skew, "must be greater than zero")
        if not each.topology_key:
            yield missing(f"{at}.topologyKey", "can not be empty")
        if each.min_domains is not None and each.min_domains <= 0:
            yield bad(f"{at}.minDomains", each.min_domains, "must be greater than zero")
        if each.min_domains is not None and each.when_unsatisfiable != "DoNotSchedule":
            rule = "can only use minDomains if whenUnsatisfiable=DoNotSchedule, not ScheduleAnyway"
            yield bad(f"{at}.minDomains", each.min_domains, rule)
        yield from _check_label_keys(at, each.label_selector, each.match_label_keys, ())
        yield from check_selector(f"{at}.labelSelector", each.label_selector)


def _check_weight(path: str, weight: int) -> Problems:
    if not 1 <= weight <= 100:
        yield bad(f"{path}.weight", weight, "must be in the range 1-100")


def _check_node_term(path: str, term: NodeSelectorTerm, *, strict: bool) -> Problems:
    """Only a `strict` term's values must be valid label values."""
    for at, rule in indexed(f"{path}.matchExpressions", term.match_expressions):
        yield from check_operands(at, rule.operator, rule.values)
        yield from check_key_and_values(at, rule.key, rule.values if strict else ())
    for at, rule in indexed(f"{path}.matchFields", term.match_fields):
        if rule.operator not in ("In", "NotIn"):
            yield bad(f"{at}.operator", rule.operator, "not a valid selector operator")
        elif len(rule.values) != 1:
            yield missing(
                f"{at}.values",
                "must be only one value when `operator` is 'In' or 'NotIn' for node field selector",
            )
        if rule.key != "metadata.name":
            yield bad(f"{at}.key", rule.key, "not a valid field selector key")


def _check_pod_affinity(path: str, side: PodAffinity | None) -> Problems:
    if side is None:
        return
    for at, term in indexed(f"{path}.{_REQUIRED}", side.required):
        yield from _check_pod_term(at, term)
    for at, weighted in indexed(f"{path}.{_PREFERRED}", side.preferred):
        yield from _check_weight(at, weighted.weight)
        yield from _check_pod_term(f"{at}.podAffinityTerm", weighted.pod_affinity_term)


def _check_pod_term(path: str, term: PodAffinityTerm) -> Problems:
    yield from check_selector(f"{path}.labelSelector", term.label_selector)
    yield from check_selector(f"{path}.namespaceSelector", term.namespace_selector)
    for name in term.namespaces:
        yield from each_bad(f"{path}.namespace", name, names.dns_label(name))
    keys = term.match_label_keys, term.mismatch_label_keys
    if any(keys):
        yield from _check_label_keys(path, term.label_selector, *keys)
    if not term.topology_key:
        yield missing(f"{path}.topologyKey", "can not be empty")
    key = term.topology_key
    yield from each_bad(f"{path}.topologyKey", key, names.qualified_name(key))


def _check_label_keys(
    path: str, selector: LabelSelector | None, match: tuple[str, ...], mismatch: tuple[str, ...]
) -> Problems:
    for field, keys in (("matchLabelKeys", match), ("mismatchLabelKeys", mismatch)):
        if keys and selector is None:
            yield barred(f"{path}.{field}", "must not be specified when labelSelector is not set")
            continue
        for at, key in indexed(f"{path}.{field}", keys):
            yield from each_bad(at, key, names.qualified_name(key))
    # Merging has put each key in the selector once. A second time, it was there before.
    used = [*selector.match_labels] if selector else []
    for rule in selector.match_expressions if selector else ():
        if rule.key in match and rule.key in used:
            at = f"{path}[{match.index(rule.key)}]"
            yield bad(at, rule.key, "exists in both matchLabelKeys and labelSelector")
        used.append(rule.key)
    for at, key in indexed(f"{path}.matchLabelKeys", match):
        if key in mismatch:
            yield bad(at, key, "exists in both matchLabelKeys and mismatchLabelKeys")
