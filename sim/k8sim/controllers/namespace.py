"""Empties a namespace that is being deleted. Mirrors pkg/controller/namespace in 1.34."""

from dataclasses import dataclass

from k8sim.api import Api
from k8sim.engine import Simulation
from k8sim_events.durations import SECOND
from k8sim_events.facts.objects import ObjectDeleted
from k8sim_events.facts.pods import PodRemoved
from k8sim_events.facts.policy import NamespaceTerminating
from k8sim_events.objects.grouping import Namespace
from k8sim_events.state import LivePod
from k8sim_events.state.quota import contents

_NAME = "namespace-controller"
_DELAY = 5 * SECOND
"""Between any change to a namespace and the controller's look at it."""


@dataclass
class _Wait:
    namespace: Namespace
    pods: set[str]
    first_look: int
    period: int


class NamespaceController:
    """Pods go first, and the rest at the first look after they are gone."""

    def __init__(self, sim: Simulation, api: Api) -> None:
        self._sim = sim
        self._api = api
        self._waits: dict[str, _Wait] = {}
        sim.on(NamespaceTerminating, lambda e, ns: sim.after(_DELAY, self._delete_pods, ns, e.seq))
        sim.on(PodRemoved, self._on_removed)

    def _delete_pods(self, namespace: Namespace, cause: int) -> None:
        pods = [r for r in contents(self._sim.state, namespace.name) if isinstance(r, LivePod)]
        for pod in pods:
            self._api.delete(pod, cause, _NAME)
        if lingering := [pod for pod in pods if pod.terminating and not pod.removed]:
            period = (max(pod.grace_seconds for pod in lingering) // 2 + 1) * SECOND
            refs = {pod.ref for pod in lingering}
            self._waits[namespace.name] = _Wait(namespace, refs, self._sim.now + _DELAY, period)
        else:
            self._finish(namespace, cause)

    def _on_removed(self, event: PodRemoved, pod: LivePod) -> None:
        if wait := self._waits.get(pod.namespace):
            wait.pods.discard(pod.ref)
            if not wait.pods:
                del self._waits[pod.namespace]
                late = max(0, self._sim.now - wait.first_look)
                look = wait.first_look + late + -late % wait.period
                self._sim.at(look, self._finish, wait.namespace, event.seq)

    def _finish(self, namespace: Namespace, cause: int) -> None:
        for record in list(contents(self._sim.state, namespace.name)):
            self._api.delete(record, cause, _NAME)
        self._api.create_built_ins(self._sim.emit(namespace.ref, ObjectDeleted(), cause))
