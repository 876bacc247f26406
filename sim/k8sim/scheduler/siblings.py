"""The selector of a pod's default spread constraints. Mirrors helper.DefaultSelector."""

from collections.abc import Callable

from k8sim.engine import Simulation
from k8sim_events.facts import Event
from k8sim_events.facts.objects import ObjectCreated, ObjectDeleted, Reconfigured
from k8sim_events.objects.grouping import Service
from k8sim_events.objects.label_index import SelectorIndex
from k8sim_events.objects.meta import make_ref
from k8sim_events.objects.selectors import LabelSelector, Requirement
from k8sim_events.objects.workloads import Replicator, StatefulSet
from k8sim_events.state import LivePod


class Siblings:
    def __init__(self, sim: Simulation, changed: Callable[[], None]) -> None:
        """`changed` is called when an answer given earlier may no longer hold."""
        self._state = sim.state
        self._changed = changed
        self._services: dict[str, SelectorIndex[str]] = {}
        sim.on((ObjectCreated, ObjectDeleted, Reconfigured), self._follow, kind="Service")
        for kind in ("ReplicaSet", "ReplicationController", "StatefulSet"):
            sim.on((ObjectCreated, ObjectDeleted), self._follow_owner, kind=kind)

    def selector(self, pod: LivePod) -> LabelSelector:
        """What the pod's Services and its controller all select."""
        rules: list[Requirement] = []
        if pod.namespace in self._services:
            services = self._state.in_namespace(Service, pod.namespace)
            for name in self._services[pod.namespace].matching(pod.labels):
                rules += LabelSelector(services[name].spec.selector).requirements()
        if reference := pod.controller:
            owner = self._state.find(make_ref(reference.kind, pod.namespace, reference.name))
            if isinstance(owner, Replicator | StatefulSet):
                rules += owner.spec.selector.requirements()
        return LabelSelector(match_expressions=tuple(rules))

    def _follow(self, event: Event, service: Service) -> None:
        index = self._services.setdefault(service.namespace, SelectorIndex())
        if isinstance(event, ObjectDeleted) or not service.spec.selector:
            index.discard(service.name)
        else:
            index.add(service.name, LabelSelector(service.spec.selector))
        self._changed()

    def _follow_owner(self, event: Event, owner: Replicator | StatefulSet) -> None:
        if self._state.family(owner.uid).pods:
            self._changed()
