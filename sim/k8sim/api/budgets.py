"""The status of each PodDisruptionBudget. Mirrors pkg/controller/disruption in Kubernetes 1.34.

An eviction and the pod's deletion are one step here, so there is no `disruptedPods` list.
"""

from collections import defaultdict
from typing import NamedTuple

from k8sim.engine import Simulation, WorkQueue
from k8sim_events.facts.base import Event, PodEvent
from k8sim_events.facts.objects import (
    ObjectCreated,
    ObjectDeleted,
    OwnerChanged,
    Reconfigured,
    Relabelled,
)
from k8sim_events.facts.pods import PodCreated
from k8sim_events.facts.policy import BudgetAssessed
from k8sim_events.objects.groups import resource_of
from k8sim_events.objects.label_index import SelectorIndex
from k8sim_events.objects.meta import scaled
from k8sim_events.objects.policy import PodDisruptionBudget
from k8sim_events.objects.workloads import Deployment, ReplicaSet, Scalable
from k8sim_events.state import LivePod


class _SyncFailed(Exception):
    """A pod's controller has no size to go by."""


class _Tally:
    """One budget's pods, counted as they change."""

    def __init__(self, budget: PodDisruptionBudget) -> None:
        self.budget = budget
        self.ref = budget.ref
        self.pods: dict[str, LivePod] = {}
        self.healthy = 0
        self.by_controller: dict[str, dict[str, LivePod]] = {}
        self.cause: int | None = None
        """The first change since the budget was last assessed."""


class _Entry(NamedTuple):
    """How a pod was last counted."""

    tallies: tuple[_Tally, ...] = ()
    healthy: bool = False
    controller: str = ""


_UNCOUNTED = _Entry()


class Budgets:
    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._state = sim.state
        self._tallies: dict[str, _Tally] = {}
        self._selectors: defaultdict[str, SelectorIndex[_Tally]] = defaultdict(SelectorIndex)
        self._entries: dict[str, _Entry] = {}
        self._assumed: dict[str, int] = {}
        self._queue = WorkQueue(sim, self._sync)
        sim.on(
            (ObjectCreated, Reconfigured, ObjectDeleted), self._reopen, kind="PodDisruptionBudget"
        )

    def matching(self, pod: LivePod) -> list[PodDisruptionBudget]:
        return [tally.budget for tally in self._entries.get(pod.ref, _UNCOUNTED).tallies]

    def assume_scale(self, uid: str, replicas: int) -> None:
        """Give the size of a controller that is not in the state, such as a custom resource."""
        self._assumed[uid] = replicas
        for ref in self._state.family(uid).pods:
            for tally in self._entries.get(ref, _UNCOUNTED).tallies:
                self._touch(tally, self._state.born[tally.budget.ref])

    def assess(self, budget: PodDisruptionBudget) -> None:
        """Bring its status up to date now, without waiting for its turn."""
        tally = self._tallies[budget.ref]
        cause, tally.cause = tally.cause, None
        if cause is None:
            return
        status = budget.status
        before = BudgetAssessed(
            status.current_healthy,
            status.desired_healthy,
            status.expected_pods,
            status.disruptions_allowed,
            status.failure,
        )
        try:
            expected, desired = self._wanted(tally)
            allowed = max(0, tally.healthy - desired) if expected else 0
            after = BudgetAssessed(tally.healthy, desired, expected, allowed)
        except _SyncFailed as failure:
            after = BudgetAssessed(before.healthy, before.desired, before.expected, 0, str(failure))
        if after != before or not status.conditions:
            self._sim.emit(budget.ref, after, cause)

    def _sync(self, ref: str, cause: int) -> None:
        if ref in self._tallies:
            self.assess(self._tallies[ref].budget)

    def _wanted(self, tally: _Tally) -> tuple[int, int]:
        """How many pods are expected, and how many must stay healthy."""
        least, most = tally.budget.spec.min_available, tally.budget.spec.max_unavailable
        if most is not None:
            expected = self._scale(tally)
            return expected, max(0, expected - scaled(most, expected, round_up=True))
        if least is None:
            return 0, 0
        expected = len(tally.pods) if isinstance(least, int) else self._scale(tally)
        return expected, scaled(least, expected, round_up=True)

    def _scale(self, tally: _Tally) -> int:
        """The replicas that the pods' controllers want, a Deployment counting once."""
        sizes: dict[str, int] = {}
        for uid, pods in tally.by_controller.items():
            pod = next(iter(pods.values()))
            owner = self._state.owner(pod.controller)
            above = self._state.owner(owner.controller) if isinstance(owner, ReplicaSet) else None
            if isinstance(above, Deployment):
                owner = above
            if isinstance(owner, Scalable):
                sizes[owner.uid] = owner.spec.replicas
            elif owner:
                resource = resource_of(owner.kind)
                raise _SyncFailed(f"{resource} does not implement the scale subresource")
            elif uid in self._assumed:
                sizes[uid] = self._assumed[uid]
            else:
                raise _SyncFailed(f'found no controllers for pod "{pod.name}"')
        return sum(sizes.values())

    def _reopen(self, event: Event, budget: PodDisruptionBudget) -> None:
        if not self._selectors:  # a cluster without budgets pays nothing for them
            self._sim.on((PodCreated, Relabelled, OwnerChanged), self._match, kind="Pod")
            self._sim.on(PodEvent, self._follow)
        selectors = self._selectors[budget.namespace]
        pods: list[LivePod] = []
        if old := self._tallies.pop(budget.ref, None):
            selectors.discard(old)
            pods += old.pods.values()
        if not isinstance(event, ObjectDeleted):
            tally = self._tallies[budget.ref] = _Tally(budget)
            self._touch(tally, event.seq)
            if budget.spec.selector is not None:
                selectors.add(tally, budget.spec.selector)
                if self._state.pods:
                    pods += self._state.select_pods(budget.spec.selector, budget.namespace)
        for pod in pods:
            self._match(event, pod)

    def _match(self, event: Event, pod: LivePod) -> None:
        if (selectors := self._selectors.get(pod.namespace)) is not None:
            self._count(pod, tuple(selectors.matching(pod.labels)), event.seq)

    def _follow(self, event: PodEvent, pod: LivePod) -> None:
        entry = self._entries.get(pod.ref)
        if entry and pod.removed:
            self._count(pod, (), event.seq)
        elif entry and entry.healthy != (healthy := _healthy(pod)):
            self._entries[pod.ref] = _Entry(entry.tallies, healthy, entry.controller)
            for tally in entry.tallies:
                tally.healthy += 1 if healthy else -1
                self._touch(tally, event.seq)

    def _count(self, pod: LivePod, tallies: tuple[_Tally, ...], cause: int) -> None:
        old = self._entries.pop(pod.ref, _UNCOUNTED)
        for tally in old.tallies:
            del tally.pods[pod.ref]
            tally.healthy -= old.healthy
            if old.controller:
                del tally.by_controller[old.controller][pod.ref]
                if not tally.by_controller[old.controller]:
                    del tally.by_controller[old.controller]
            self._touch(tally, cause)
        if not tallies:
            return
        controller = pod.controller
        new = _Entry(tallies, _healthy(pod), controller.uid if controller else "")
        self._entries[pod.ref] = new
        for tally in tallies:
            tally.pods[pod.ref] = pod
            tally.healthy += new.healthy
            if new.controller:
                tally.by_controller.setdefault(new.controller, {})[pod.ref] = pod
            self._touch(tally, cause)

    def _touch(self, tally: _Tally, cause: int) -> None:
        if tally.cause is None:
            tally.cause = cause
            self._queue.add(tally.ref, cause)


def _healthy(pod: LivePod) -> bool:
    return pod.ready and pod.terminating_since is None
