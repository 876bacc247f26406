"""Pod affinity terms and spread selectors, in a form that can be compared and indexed."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

import msgspec

from k8sim_events.objects.placement import Affinity, PodAffinity, PodAffinityTerm
from k8sim_events.objects.selectors import LabelSelector, Requirement

NamespaceLabels: TypeAlias = Callable[[str], Mapping[str, str]]
Role = Literal["requires", "repels", "prefers"]

_NOTHING = (Requirement("", "In"),)
_REQUIRED_ROLES: dict[int, Role] = {1: "requires", -1: "repels"}
_encode, _decode = msgspec.msgpack.Encoder().encode, msgspec.msgpack.Decoder(PodAffinity).decode


class Scope(NamedTuple):
    """The pods with certain labels in certain namespaces."""

    rules: tuple[Requirement, ...]
    namespaces: tuple[str, ...]
    namespace_rules: tuple[Requirement, ...] | None = None

    @property
    def selector(self) -> LabelSelector:
        return LabelSelector(match_expressions=self.rules)

    def covers(self, namespace: str, labels: Mapping[str, str], of: NamespaceLabels) -> bool:
        return self.covers_namespace(namespace, of) and _accept(self.rules, labels)

    def covers_namespace(self, namespace: str, of: NamespaceLabels) -> bool:
        return namespace in self.namespaces or (
            self.namespace_rules is not None and _accept(self.namespace_rules, of(namespace))
        )


class Term(NamedTuple):
    role: Role
    scope: Scope
    topology_key: str


def rules_of(selector: LabelSelector | None) -> tuple[Requirement, ...]:
    """A missing selector matches nothing."""
    return _NOTHING if selector is None else selector.requirements()


def terms_of(affinity: Affinity | None, namespace: str) -> dict[Term, int]:
    """A pod's terms and their weights: 1 if required, and negative for soft anti-affinity."""
    terms: dict[Term, int] = {}
    if affinity is None:
        return terms
    for rules, sign in ((affinity.pod_affinity, 1), (affinity.pod_anti_affinity, -1)):
        for term, weight in _weighted(_encode(rules), sign, namespace) if rules else ():
            terms[term] = terms.get(term, 0) + weight
    return terms


@lru_cache(maxsize=4096)
def _weighted(encoded: bytes, sign: int, namespace: str) -> list[tuple[Term, int]]:
    """Forms that mix the same rules share their terms, which then compare by identity."""
    rules, role = _decode(encoded), _REQUIRED_ROLES[sign]
    return [(_term(role, given, namespace), 1) for given in rules.required] + [
        (_term("prefers", wish.pod_affinity_term, namespace), sign * wish.weight)
        for wish in rules.preferred
    ]


def _term(role: Role, given: PodAffinityTerm, namespace: str) -> Term:
    rules = rules_of(given.label_selector)
    if given.namespace_selector is None:
        scope = Scope(rules, given.namespaces or (namespace,))
    else:
        scope = Scope(rules, given.namespaces, given.namespace_selector.requirements())
    return Term(role, scope, given.topology_key)


def _accept(rules: tuple[Requirement, ...], labels: Mapping[str, str]) -> bool:
    return all(rule.accepts(labels.get(rule.key)) for rule in rules)
