"""Follows which workloads are down, event by event.

This restates `analysis.replicas` and `analysis.outages`, which read a whole log, so that a trial
costs only its own events. Tests hold the two together.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from k8sim.engine import Simulation
from k8sim_events.facts import Event
from k8sim_events.facts.inferred import ControllerInferred
from k8sim_events.facts.objects import OwnerChanged, Relabelled
from k8sim_events.facts.pods import (
    PodCreated,
    PodFinished,
    PodLost,
    PodReady,
    PodRemoved,
    PodTerminating,
    PodUnready,
)
from k8sim_events.facts.workloads import WorkloadCreated, WorkloadScaled
from k8sim_events.objects.grouping import Service
from k8sim_events.objects.label_index import SelectorIndex
from k8sim_events.objects.selectors import LabelSelector
from k8sim_events.objects.workloads import Workload
from k8sim_events.state import LivePod

_TURNS = (PodCreated, PodReady, PodLost, PodUnready, PodTerminating, PodFinished, PodRemoved)


class Serving:
    """Construct it on a settled cluster, with the events that built that."""

    def __init__(self, sim: Simulation, past: Iterable[Event], minimum: int) -> None:
        self.minimum = minimum
        self.count: Counter[str] = Counter()
        """Serving pods, for each workload and Service."""
        self.pods: defaultdict[str, dict[str, LivePod]] = defaultdict(dict)
        self.behind: defaultdict[str, dict[str, None]] = defaultdict(dict)
        """For each Service, the workloads of its pods; "" stands for pods of none."""
        self.inferred: set[str] = set()
        """Workloads whose controller is not simulated."""
        self.touched: dict[str, None] = {}
        """Workloads and Services that events have concerned since the clock started."""
        self._sim = sim
        self._counted: dict[str, tuple[str, ...]] = {}
        self._in_front: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._down_since: dict[str, int] = {}
        self._outages: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        self._services: defaultdict[str, SelectorIndex[str]] = defaultdict(SelectorIndex)
        self._controllers: defaultdict[str, list[str]] = defaultdict(list)
        self._wants: dict[str, int] = {}
        for event in past:
            if isinstance(event, WorkloadCreated | WorkloadScaled | ControllerInferred):
                self._note_wish(event)
        state = sim.state
        for ref, obj in state.objects.items():
            if isinstance(obj, Service) and obj.spec.selector:
                self._services[obj.namespace].add(ref, LabelSelector(obj.spec.selector))
            elif isinstance(obj, Workload) and not isinstance(
                state.owner(obj.controller), Workload
            ):
                self._controllers[self.workload_of(obj)].append(ref)
        for pod in state.pods.values():
            self._recount(pod)
        self.names = list(dict.fromkeys([*self._controllers, *self.behind]))
        for name in self.names:
            self._judge(name)
        self.touched.clear()
        sim.on(_TURNS, self._on_pod)
        sim.on((OwnerChanged, Relabelled), self._on_pod, kind="Pod")
        sim.on(WorkloadScaled, self._on_scaled)

    def workload_of(self, obj: Workload) -> str:
        return self._sim.state.workload_of(obj.namespace, obj.controller) or obj.ref

    def desired(self, name: str) -> int:
        """For a Service, this tells only whether it wants any."""
        if name in self.behind:
            return sum(self.desired(each) if each else 1 for each in self.behind[name])
        return sum(self._wants[ref] for ref in self._controllers.get(name, ()))

    def outages(self, name: str) -> list[tuple[int, int]]:
        """The start and end of each, up to now."""
        since, now = self._down_since.get(name, self._sim.now), self._sim.now
        return [*self._outages.get(name, ()), *([(since, now)] if since < now else [])]

    def _on_pod(self, _: Event, pod: LivePod) -> None:
        for name in self._recount(pod):
            self._judge(name)

    def _note_wish(self, event: WorkloadCreated | WorkloadScaled | ControllerInferred) -> None:
        stranded = event.stranded if isinstance(event, WorkloadScaled) else 0
        self._wants[event.subject] = event.replicas + stranded
        if isinstance(event, ControllerInferred):
            self.inferred.add(event.subject)
            self._controllers[event.subject].append(event.subject)

    def _on_scaled(self, event: WorkloadScaled, obj: Workload) -> None:
        self._note_wish(event)
        workload = self.workload_of(obj)
        for name in (workload, *self._in_front.get(workload, ())):
            self._judge(name)

    def _recount(self, pod: LivePod) -> tuple[str, ...]:
        """Returns what the pod counted for, or counts for now."""
        workload = "" if is_batch(pod) else pod.workload
        services = tuple(self._services[pod.namespace].matching(pod.labels))
        names = (workload, *services) if workload else services
        before = self._counted.pop(pod.ref, ())
        for name in before:
            self.count[name] -= 1
        for name in names:
            self.count[name] += pod.serving
            self.pods[name][pod.ref] = pod
            if pod.removed:
                del self.pods[name][pod.ref]
        if pod.serving:
            self._counted[pod.ref] = names
        for service in services if pod.active else ():
            self.behind[service][workload] = self._in_front[workload][service] = None
        return names if before in ((), names) else before + names

    def _judge(self, name: str) -> None:
        """A dip that takes no time is no outage, and a respite that takes none does not end one."""
        self.touched[name] = None
        now = self._sim.now
        if self.count[name] < self.minimum and self.desired(name):
            if name not in self._down_since:
                past = self._outages[name]
                self._down_since[name] = past.pop()[0] if past and past[-1][1] == now else now
        elif (since := self._down_since.pop(name, now)) < now:
            self._outages[name].append((since, now))


def is_batch(pod: LivePod) -> bool:
    """Jobs have completion times, and no availability."""
    return pod.controller is not None and pod.controller.kind == "Job"
