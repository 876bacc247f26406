"""A pod spec's way through defaulting, admission and validation, taken once for equal specs."""

from collections.abc import Hashable
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

import msgspec
from msgspec.structs import asdict, replace

from k8sim.api import admission, limit_ranger
from k8sim.api.errors import invalid
from k8sim.api.pod_defaults import pod_resources, with_pod_defaults
from k8sim.api.validation.placement import check_affinity
from k8sim.api.validation.pods import check_spec
from k8sim.api.validation.resources import check_resources
from k8sim.engine import Simulation
from k8sim_events.facts import Event
from k8sim_events.facts.objects import ObjectCreated, ObjectDeleted, Reconfigured
from k8sim_events.objects.container import Resources
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.meta import Labels
from k8sim_events.objects.placement import Affinity
from k8sim_events.objects.pod import PodSpec
from k8sim_events.objects.policy import LimitRange, PriorityClass, RuntimeClass
from k8sim_events.objects.shape import Shape

V = TypeVar("V")

_MOST_REMEMBERED = 4096
_UNSIZED = Resources()
_encode = msgspec.msgpack.Encoder().encode


class _Memo(dict[Hashable, V], Generic[V]):
    def keep(self, key: Hashable, value: V) -> V:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        self[key] = value
        return value


class PodAdmission:
    """Remembers each outcome until a policy object changes. Refusals are not remembered."""

    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._shapes: WeakValueDictionary[str, Shape] = WeakValueDictionary()
        self._by_spec: _Memo[Shape] = _Memo()
        self._by_outline: _Memo[PodSpec] = _Memo()
        self._valid_parts: _Memo[bool] = _Memo()
        sim.on((ObjectCreated, Reconfigured, ObjectDeleted), self._forget)

    def shape_of(self, spec: PodSpec) -> Shape:
        shape = Shape(spec)
        return self._shapes.setdefault(shape.id, shape)

    def admit(self, spec: PodSpec, namespace: str, labels: Labels, name: str) -> Shape:
        """Raises `Denied`, or `Refused` if the pod called `name` would be invalid."""
        if spec.node_name:
            spec = replace(spec, node_name="")
        keys = (
            admission.label_keys(spec) if spec.affinity or spec.topology_spread_constraints else ()
        )
        key = namespace, _encode(spec), *map(labels.get, keys)
        if shape := self._by_spec.get(key):
            return shape
        admitted = None if keys else self._admit_as_variant(spec, namespace, name)
        admitted = admitted or self._admit_in_full(spec, namespace, labels, name)
        return self._by_spec.keep(key, self.shape_of(admitted))

    def _admit_as_variant(self, spec: PodSpec, namespace: str, name: str) -> PodSpec | None:
        """A quarter of the work, for a spec that differs from an earlier one in size or affinity.

        So do the pods of a trace or a DaemonSet. None if a plugin would read these parts.
        """
        if spec.resources or self._sim.state.in_namespace(LimitRange, namespace):
            return None
        unsized = tuple([replace(each, resources=_UNSIZED) for each in spec.containers])
        key = _encode(replace(spec, containers=unsized, affinity=None))
        known = self._by_outline.get(key)
        if known is None:
            return self._by_outline.keep(key, self._admit_in_full(spec, namespace, {}, name))
        containers = []
        for container, sized in zip(known.containers, spec.containers, strict=True):
            resources = pod_resources(sized.resources)
            if any(check_resources("", resources)):
                return None
            containers.append(replace(container, resources=resources))
        if spec.affinity and not self._is_valid(spec.affinity):
            return None
        return replace(known, containers=tuple(containers), affinity=spec.affinity)

    def _is_valid(self, affinity: Affinity) -> bool:
        """Each of its three parts is checked once, whichever others it comes with."""
        for name, part in asdict(affinity).items():
            if part and (key := (name, _encode(part))) not in self._valid_parts:
                if any(check_affinity("", Affinity(**{name: part}))):
                    return False
                self._valid_parts.keep(key, True)
        return True

    def _admit_in_full(self, given: PodSpec, namespace: str, labels: Labels, name: str) -> PodSpec:
        state = self._sim.state
        ranges = state.in_namespace(LimitRange, namespace).values()
        spec = with_pod_defaults(given)
        if ranges:
            spec = limit_ranger.with_default_resources(spec, ranges)
        admission.resolve_priority(spec, state)
        admission.add_default_tolerations(spec, self._sim.settings)
        admission.apply_runtime_class(spec, state)
        admission.merge_label_keys(spec, labels)
        if problems := list(check_spec("spec", spec)):
            raise invalid("Pod", name, problems)
        limit_ranger.check_pod(spec, ranges)
        return spec

    def _forget(self, event: Event, obj: Manifest) -> None:
        if isinstance(obj, (LimitRange, PriorityClass, RuntimeClass)):
            self._by_spec.clear()
            self._by_outline.clear()
