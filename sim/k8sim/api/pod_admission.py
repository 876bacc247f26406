"""A pod spec's way through defaulting, admission and validation, taken once for equal specs."""

from weakref import WeakValueDictionary

from k8sim.api import admission, limit_ranger
from k8sim.api.pod_defaults import with_pod_defaults
from k8sim.engine import Simulation
from k8sim_events.objects.meta import Labels
from k8sim_events.objects.pod import PodSpec
from k8sim_events.objects.policy import LimitRange
from k8sim_events.objects.shape import Shape


class PodAdmission:
    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._shapes: WeakValueDictionary[str, Shape] = WeakValueDictionary()

    def shape_of(self, spec: PodSpec) -> Shape:
        shape = Shape(spec)
        return self._shapes.setdefault(shape.id, shape)

    def admit(self, given: PodSpec, namespace: str, labels: Labels) -> Shape:
        state = self._sim.state
        ranges = state.in_namespace(LimitRange, namespace).values()
        spec = limit_ranger.with_default_resources(with_pod_defaults(given), ranges)
        spec.node_name = ""
        admission.resolve_priority(spec, state)
        admission.add_default_tolerations(spec, self._sim.settings)
        admission.apply_runtime_class(spec, state)
        admission.merge_label_keys(spec, labels)
        limit_ranger.check_pod(spec, ranges)
        return self.shape_of(spec)
