"""Evicts within a round's limits, and notices when that leads nowhere. Mirrors PodEvictor."""

from collections import Counter, defaultdict, deque

from k8sim.api import Api, Refused
from k8sim.descheduler.policy import Limits, PodLifeTime
from k8sim.engine import Simulation
from k8sim_events.facts import Event
from k8sim_events.facts.descheduler import DeschedulingLooped, PodDescheduled
from k8sim_events.facts.nodes import NodeFailed, NodeRecovered
from k8sim_events.facts.pods import PodCreated, PodRemoved
from k8sim_events.facts.run import StepStarted
from k8sim_events.state import LivePod

_GENERATIONS = 4
"""A loop is a pod, its replacement and so on, evicted this often with no step or fault between."""


class Evictions:
    def __init__(self, sim: Simulation, api: Api, limits: Limits) -> None:
        self._sim = sim
        self._api = api
        self._limits = limits
        self._from_node: Counter[str] = Counter()
        self._from_namespace: Counter[str] = Counter()
        self._total = 0
        self._asked: dict[str, dict[str, int]] = {}
        self._generation: dict[str, int] = {}
        self._vacancies: defaultdict[str, deque[int]] = defaultdict(deque)
        self._looping: set[tuple[str, str]] = set()
        sim.on(PodCreated, self._inherit)
        sim.on(PodRemoved, self._forget)
        sim.on((StepStarted, NodeFailed, NodeRecovered), self._disturb)

    def begin_round(self) -> None:
        self._from_node.clear()
        self._from_namespace.clear()
        self._total = 0

    def evict(self, pod: LivePod, plugin: str, reason: str, cause: int) -> bool:
        limits = self._limits
        for count, most in (
            (self._total, limits.max_no_of_pods_to_evict_total),
            (self._from_node[pod.node], limits.max_no_of_pods_to_evict_per_node),
            (self._from_namespace[pod.namespace], limits.max_no_of_pods_to_evict_per_namespace),
        ):
            if most is not None and count >= most:
                return False
        asked = self._asked.setdefault(pod.ref, {})
        if plugin not in asked:
            told = PodDescheduled(plugin, reason, pod.workload)
            asked[plugin] = self._sim.emit(pod.ref, told, cause)
        generation = self._generation.get(pod.ref, 0) + 1
        by_design = plugin == PodLifeTime.__name__ and (pod.ready or pod.finished)
        try:
            self._api.evict(pod, asked[plugin], limits.grace_period_seconds)
        except Refused:  # the log has the EvictionRefused
            return False
        self._total += 1
        self._from_node[pod.node] += 1
        self._from_namespace[pod.namespace] += 1
        if pod.workload and not by_design:
            self._vacancies[pod.workload].append(generation)
            if generation >= _GENERATIONS and (pod.workload, plugin) not in self._looping:
                self._looping.add((pod.workload, plugin))
                self._sim.emit(pod.workload, DeschedulingLooped(plugin, generation), asked[plugin])
        return True

    def _inherit(self, event: Event, pod: LivePod) -> None:
        if vacancies := self._vacancies.get(pod.workload):
            self._generation[pod.ref] = vacancies.popleft()

    def _forget(self, event: Event, pod: LivePod) -> None:
        self._asked.pop(pod.ref, None)
        self._generation.pop(pod.ref, None)

    def _disturb(self, event: Event, _: object) -> None:
        self._generation.clear()
        self._vacancies.clear()
