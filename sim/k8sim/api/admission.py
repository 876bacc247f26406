"""The admission plugins that complete an object. Mirrors plugin/pkg/admission in 1.34.

Those for pods assign to the fields of a spec that is theirs to change, and raise `Denied`.
"""

from collections.abc import Mapping
from typing import Literal, TypeVar

from msgspec.structs import replace

from k8sim.api.builtin import SYSTEM_CLASSES
from k8sim.engine import Settings
from k8sim_events.objects.node import NOT_READY, UNREACHABLE, Node
from k8sim_events.objects.placement import (
    PodAffinity,
    PodAffinityTerm,
    Taint,
    Toleration,
    TopologySpreadConstraint,
)
from k8sim_events.objects.pod import PodSpec
from k8sim_events.objects.policy import PriorityClass, RuntimeClass
from k8sim_events.objects.quantity import amounts
from k8sim_events.objects.quota import affinity_terms
from k8sim_events.objects.selectors import Requirement
from k8sim_events.objects.storage import PersistentVolumeClaim, StorageClass
from k8sim_events.state import State

Term = TypeVar("Term", PodAffinityTerm, TopologySpreadConstraint)

_DEFAULT_CLASS = (
    "storageclass.kubernetes.io/is-default-class",
    "storageclass.beta.kubernetes.io/is-default-class",
)
_NOT_READY_YET = Taint(NOT_READY, "NoSchedule")


class Denied(Exception):
    """A plugin's reason for forbidding a request."""


def resolve_priority(spec: PodSpec, state: State) -> None:
    """The Priority plugin."""
    if name := spec.priority_class_name:
        found = state.get(PriorityClass, "", name) or SYSTEM_CLASSES.get(name)
        if found is None:
            raise Denied(f"no PriorityClass with name {name} was found")
    else:
        found = default_priority_class(state)
    value = found.value if found else 0
    policy = (found.preemption_policy if found else "") or "PreemptLowerPriority"
    for what, given, computed in (
        ("integer value of priority", spec.priority, value),
        ("string value of PreemptionPolicy", spec.preemption_policy or None, policy),
    ):
        if given not in (None, computed):
            raise Denied(
                f"the {what} ({given}) must not be provided in pod spec; priority admission "
                f"controller computed {computed} from the given PriorityClass name"
            )
    spec.priority, spec.preemption_policy = value, policy
    spec.priority_class_name = found.name if found else ""


def default_priority_class(state: State) -> PriorityClass | None:
    defaults = (each for each in state.all(PriorityClass) if each.global_default)
    return min(defaults, key=lambda each: each.value, default=None)


def check_one_default(priority_class: PriorityClass, state: State) -> None:
    other = default_priority_class(state)
    if priority_class.global_default and other and other.name != priority_class.name:
        raise Denied(
            f"PriorityClass {other.name} is already marked as default. Only one default can exist"
        )


def add_default_tolerations(spec: PodSpec, settings: Settings) -> None:
    """The DefaultTolerationSeconds plugin."""
    for key, seconds in (
        (NOT_READY, settings.default_not_ready_toleration_seconds),
        (UNREACHABLE, settings.default_unreachable_toleration_seconds),
    ):
        if not any(t.key in (key, "") and t.effect in ("NoExecute", "") for t in spec.tolerations):
            spec.tolerations += (Toleration(key, "Exists", "", "NoExecute", seconds),)


def apply_runtime_class(spec: PodSpec, state: State) -> None:
    """The RuntimeClass plugin: overhead, and where such pods may run."""
    if not spec.runtime_class_name:
        runtime = RuntimeClass()
    elif found := state.get(RuntimeClass, "", spec.runtime_class_name):
        runtime = found
    else:
        raise Denied(f'pod rejected: RuntimeClass "{spec.runtime_class_name}" not found')
    if runtime.overhead:
        if spec.overhead and amounts(spec.overhead) != amounts(runtime.overhead.pod_fixed):
            raise Denied(
                "pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead"
            )
        spec.overhead = runtime.overhead.pod_fixed
    elif spec.overhead:
        raise Denied(
            "pod rejected: Pod Overhead set without corresponding RuntimeClass defined Overhead"
        )
    if not runtime.scheduling:
        return
    for key, value in runtime.scheduling.node_selector.items():
        if spec.node_selector.get(key, value) != value:
            raise Denied(
                f"conflict: runtimeClass.scheduling.nodeSelector[{key}] = {value}; "
                f"pod.spec.nodeSelector[{key}] = {spec.node_selector[key]}"
            )
    spec.node_selector = spec.node_selector | runtime.scheduling.node_selector
    # Upstream also drops a toleration that another covers, which tolerates the same taints.
    spec.tolerations = tuple(dict.fromkeys(spec.tolerations + runtime.scheduling.tolerations))


def label_keys(spec: PodSpec) -> tuple[str, ...]:
    """The labels of the pod that `merge_label_keys` reads."""
    keys = [key for each in spec.topology_spread_constraints for key in each.match_label_keys]
    for term in affinity_terms(spec):
        keys += term.match_label_keys + term.mismatch_label_keys
    return tuple(keys)


def merge_label_keys(spec: PodSpec, labels: Mapping[str, str]) -> None:
    """Fold matchLabelKeys and mismatchLabelKeys into their selectors, as the pod strategy does."""

    def rules(keys: tuple[str, ...], operator: Literal["In", "NotIn"]) -> tuple[Requirement, ...]:
        return tuple(Requirement(key, operator, (labels[key],)) for key in keys if key in labels)

    def merged(term: Term) -> Term:
        if term.label_selector is None:
            return term
        expressions = term.label_selector.match_expressions + rules(term.match_label_keys, "In")
        if isinstance(term, PodAffinityTerm):
            expressions += rules(term.mismatch_label_keys, "NotIn")
        # The spec of a dump's pod has been through this once.
        expressions = tuple(dict.fromkeys(expressions))
        selector = replace(term.label_selector, match_expressions=expressions)
        return replace(term, label_selector=selector)

    def merged_side(side: PodAffinity | None) -> PodAffinity | None:
        return side and PodAffinity(
            tuple(merged(term) for term in side.required),
            tuple(
                replace(w, pod_affinity_term=merged(w.pod_affinity_term)) for w in side.preferred
            ),
        )

    spec.topology_spread_constraints = tuple(merged(c) for c in spec.topology_spread_constraints)
    if spec.affinity:
        spec.affinity = replace(
            spec.affinity,
            pod_affinity=merged_side(spec.affinity.pod_affinity),
            pod_anti_affinity=merged_side(spec.affinity.pod_anti_affinity),
        )


def set_default_storage_class(claim: PersistentVolumeClaim, state: State) -> None:
    """The DefaultStorageClass plugin. Of several defaults the newest wins, then the first name."""
    if claim.class_name is not None:
        return
    defaults = [
        each
        for _, each in sorted(state.in_namespace(StorageClass, "").items())
        if any(each.annotations.get(key) == "true" for key in _DEFAULT_CLASS)
    ]
    if defaults:
        newest = max(defaults, key=lambda each: each.metadata.creation_timestamp or state.start)
        claim.spec.storage_class_name = newest.name


def taint_not_ready(node: Node) -> None:
    """The TaintNodesByCondition plugin. The node lifecycle controller lifts the taint."""
    if not any((t.key, t.effect) == (NOT_READY, "NoSchedule") for t in node.spec.taints):
        node.spec.taints += (_NOT_READY_YET,)
