"""Which pods a ReplicaSet gives up first: upstream's ActivePodsWithRanks."""

import heapq
from collections.abc import Iterable
from functools import cmp_to_key
from typing import Any

from k8sim_events.durations import SECOND
from k8sim_events.objects.workloads import Replicator
from k8sim_events.state import LivePod, State

DELETION_COST = "controller.kubernetes.io/pod-deletion-cost"
_PHASES = {"Pending": 0, "Unknown": 1, "Running": 2}
_ALWAYS_AFRESH = 100


def age_class(time: int, now: int) -> int:
    """Lower for the more recent; ages within one power of two of nanoseconds are alike."""
    age = now - time // SECOND * SECOND
    return (age * 1000).bit_length() if age > 0 else age


def siblings(state: State, replica_set: Replicator) -> list[str]:
    """The uids of the ReplicaSets that share its controller, itself included."""
    parent = replica_set.controller
    return [obj.uid for obj in state.family(parent.uid).objects.values()] if parent else []


class ScaleDownOrder:
    """A heap of one ReplicaSet's active pods.

    Upstream ranks all pods for every deletion, which would make a large rollout quadratic. Above
    a hundred pods the heap is kept, and mended as pods change. Only the classes of age go stale:
    they are worked out again each time a tenth of the pods has gone.
    """

    def __init__(self, state: State, replica_set: Replicator, now: int) -> None:
        self._state = state
        self._replica_set = replica_set
        self._ranked_at = now
        self._tie = cmp_to_key(self._compare)
        self._heap: list[tuple[Any, ...]] = []
        self._entries: dict[str, tuple[Any, ...]] = {}
        self._changed = dict(state.family(replica_set.uid).active)
        self._changed_nodes: dict[str, None] = {}
        count = len(self._changed)
        self._good_for = count // 10 if count > _ALWAYS_AFRESH else 0

    @property
    def stale(self) -> bool:
        return self._good_for <= 0 or len(self._changed) > 2 * len(self._entries)

    def note(self, pod: LivePod) -> None:
        """A pod of this ReplicaSet or of a sibling has changed."""
        if pod.node:
            self._changed_nodes[pod.node] = None
        else:
            self._changed[pod.ref] = pod

    def take(self, count: int) -> list[LivePod]:
        active = self._state.family(self._replica_set.uid).active
        for node in self._changed_nodes:
            self._changed.update(self._state.pods_on(node))
        self._rank(pod for ref, pod in self._changed.items() if active.get(ref) is pod)
        self._changed.clear()
        self._changed_nodes.clear()
        self._good_for -= count
        taken: list[LivePod] = []
        while len(taken) < count:
            entry = heapq.heappop(self._heap)
            pod: LivePod = entry[-1].obj
            if self._entries.get(pod.ref) is entry and active.get(pod.ref) is pod:
                del self._entries[pod.ref]
                taken.append(pod)
        return taken

    def _rank(self, pods: Iterable[LivePod]) -> None:
        state = self._state
        families = (state.family(uid).active for uid in siblings(state, self._replica_set))
        related = [active.keys() for active in families if active]
        crowding = {"": 0}
        for pod in pods:
            if pod.node not in crowding:
                here = state.pods_on(pod.node).keys()
                crowding[pod.node] = sum([len(here & active) for active in related])
            rank = (
                bool(pod.node),
                _PHASES[pod.phase],
                pod.ready,
                _deletion_cost(pod),
                -crowding[pod.node],
                age_class(pod.ready_changed_at or 0, self._ranked_at) if pod.ready else 0,
            )
            if self._entries.get(pod.ref, ())[:-1] != rank:
                self._entries[pod.ref] = entry = (*rank, self._tie(pod))
                heapq.heappush(self._heap, entry)

    def _compare(self, a: LivePod, b: LivePod) -> int:
        """The last rules. Times that differ within a class of age leave it to the uid."""
        by_uid = -1 if a.uid < b.uid else 1
        if a.ready and (a.ready_changed_at or 0) // SECOND != (b.ready_changed_at or 0) // SECOND:
            return by_uid
        now = self._ranked_at
        return (
            b.restarts - a.restarts
            or age_class(a.created_at, now) - age_class(b.created_at, now)
            or by_uid
        )


def _deletion_cost(pod: LivePod) -> int:
    try:
        return int(pod.annotations.get(DELETION_COST, 0))
    except ValueError:
        return 0
