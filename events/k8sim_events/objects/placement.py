"""The parts of a pod that say where it may run."""

from collections.abc import Iterable, Mapping
from typing import Literal, cast, get_args

from msgspec import field

from k8sim_events.errors import InputError
from k8sim_events.objects.meta import Model, Timestamp, Value
from k8sim_events.objects.selectors import LabelSelector, Requirement
from k8sim_events.wording import suggest

_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
_PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"

Effect = Literal["NoSchedule", "PreferNoSchedule", "NoExecute"]


class Taint(Value, frozen=True):
    key: str
    effect: Effect
    value: str = ""
    time_added: Timestamp | None = None

    def __str__(self) -> str:
        return (
            f"{self.key}={self.value}:{self.effect}" if self.value else f"{self.key}:{self.effect}"
        )


def parse_taint(text: str) -> Taint:
    """From `key=value:Effect`, as kubectl and the kubelet's flags take it."""
    pair, colon, effect = text.partition(":")
    key, _, value = pair.partition("=")
    if not key or not colon:
        raise InputError(f"invalid taint spec: {text}; write it as key=value:NoSchedule")
    if effect not in (effects := get_args(Effect)):
        raise InputError(f"invalid taint effect: {effect}{suggest(effect, effects, effects)}")
    return Taint(key, cast("Effect", effect), value)


class Toleration(Value, frozen=True):
    key: str = ""
    operator: Literal["", "Equal", "Exists"] = ""
    value: str = ""
    effect: Literal["", "NoSchedule", "PreferNoSchedule", "NoExecute"] = ""
    toleration_seconds: int | None = None

    def tolerates(self, taint: Taint) -> bool:
        return (
            self.effect in ("", taint.effect)
            and self.key in ("", taint.key)
            and (self.operator == "Exists" or self.value == taint.value)
        )


def toleration_for(taint: Taint, tolerations: Iterable[Toleration]) -> Toleration | None:
    """The first toleration of `taint`, which is the one whose seconds count."""
    return next((toleration for toleration in tolerations if toleration.tolerates(taint)), None)


class NodeSelectorTerm(Value, frozen=True):
    match_expressions: tuple[Requirement, ...] = ()
    match_fields: tuple[Requirement, ...] = ()

    def matches(self, name: str, labels: Mapping[str, str]) -> bool:
        return (
            bool(self.match_expressions or self.match_fields)
            and all(rule.accepts(labels.get(rule.key)) for rule in self.match_expressions)
            and all(rule.accepts(name) for rule in self.match_fields)
        )


class NodeSelector(Value, frozen=True):
    node_selector_terms: tuple[NodeSelectorTerm, ...] = ()

    def matches(self, name: str, labels: Mapping[str, str]) -> bool:
        return any(term.matches(name, labels) for term in self.node_selector_terms)


class PreferredNodeTerm(Value, frozen=True):
    weight: int
    preference: NodeSelectorTerm


class NodeAffinity(Value, frozen=True):
    required: NodeSelector | None = field(name=_REQUIRED, default=None)
    preferred: tuple[PreferredNodeTerm, ...] = field(name=_PREFERRED, default=())


class PodAffinityTerm(Model):
    topology_key: str
    label_selector: LabelSelector | None = None
    namespaces: tuple[str, ...] = ()
    namespace_selector: LabelSelector | None = None
    match_label_keys: tuple[str, ...] = ()
    mismatch_label_keys: tuple[str, ...] = ()


class WeightedPodAffinityTerm(Model):
    weight: int
    pod_affinity_term: PodAffinityTerm


class PodAffinity(Model):
    """Either `podAffinity` or `podAntiAffinity`."""

    required: tuple[PodAffinityTerm, ...] = field(name=_REQUIRED, default=())
    preferred: tuple[WeightedPodAffinityTerm, ...] = field(name=_PREFERRED, default=())


class Affinity(Model):
    node_affinity: NodeAffinity | None = None
    pod_affinity: PodAffinity | None = None
    pod_anti_affinity: PodAffinity | None = None


class TopologySpreadConstraint(Model):
    max_skew: int
    topology_key: str
    when_unsatisfiable: Literal["DoNotSchedule", "ScheduleAnyway"]
    label_selector: LabelSelector | None = None
    min_domains: int | None = None
    node_affinity_policy: Literal["Honor", "Ignore"] | None = None
    node_taints_policy: Literal["Honor", "Ignore"] | None = None
    match_label_keys: tuple[str, ...] = ()
