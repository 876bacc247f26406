"""Works back from pods to the template that they were made from."""

from collections.abc import Sequence
from copy import copy
from datetime import UTC, datetime
from typing import TypeVar

from msgspec.structs import replace

from k8sim_events.objects.meta import KubeObject, Labels, ObjectMeta
from k8sim_events.objects.placement import PodAffinity, PodAffinityTerm, TopologySpreadConstraint
from k8sim_events.objects.pod import Pod, PodSpec, PodTemplate
from k8sim_events.objects.workloads import POD_INDEX, POD_NAME, REVISION_HASH

Term = TypeVar("Term", PodAffinityTerm, TopologySpreadConstraint)

LONG_AGO = datetime.min.replace(tzinfo=UTC)

_LABELS_OF_ONE_POD = (
    REVISION_HASH,
    "pod-template-generation",
    POD_NAME,
    POD_INDEX,
)


def created(obj: KubeObject) -> datetime:
    return obj.metadata.creation_timestamp or LONG_AGO


def template_from(pods: Sequence[Pod]) -> PodTemplate:
    """The newest pod's spec, with the labels and annotations that all of them share."""
    labels = _shared([pod.labels for pod in pods])
    for key in _LABELS_OF_ONE_POD:
        labels.pop(key, None)
    meta = ObjectMeta(labels=labels, annotations=_shared([pod.annotations for pod in pods]))
    return PodTemplate(meta, unadmitted(max(pods, key=created).spec))


def unadmitted(spec: PodSpec) -> PodSpec:
    """A pod's spec without what the scheduler and admission will fill in again."""
    return replace(
        spec,
        node_name="",
        priority=None,
        preemption_policy="",
        overhead={},
        ephemeral_containers=None,
        affinity=spec.affinity
        and replace(
            spec.affinity,
            pod_affinity=_unmerged_terms(spec.affinity.pod_affinity),
            pod_anti_affinity=_unmerged_terms(spec.affinity.pod_anti_affinity),
        ),
        topology_spread_constraints=tuple(map(_unmerged, spec.topology_spread_constraints)),
    )


def _unmerged_terms(terms: PodAffinity | None) -> PodAffinity | None:
    return terms and PodAffinity(
        tuple(map(_unmerged, terms.required)),
        tuple(
            replace(term, pod_affinity_term=_unmerged(term.pod_affinity_term))
            for term in terms.preferred
        ),
    )


def _unmerged(term: Term) -> Term:
    """The server copies a pod's own labels into the selector, for each of `matchLabelKeys`."""
    keys = term.match_label_keys + getattr(term, "mismatch_label_keys", ())
    if not keys or term.label_selector is None:
        return term
    rules = tuple(rule for rule in term.label_selector.match_expressions if rule.key not in keys)
    return replace(term, label_selector=replace(term.label_selector, match_expressions=rules))


def with_labels(template: PodTemplate, labels: Labels) -> PodTemplate:
    meta = copy(template.metadata)
    meta.labels = labels
    return PodTemplate(meta, template.spec)


def _shared(mappings: Sequence[Labels]) -> Labels:
    return {k: v for k, v in mappings[0].items() if all(other.get(k) == v for other in mappings)}
