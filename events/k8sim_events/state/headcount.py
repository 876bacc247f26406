"""Counts of a workload's pods, kept up so that a status costs what changed since the last."""

from collections import Counter
from collections.abc import Iterable, Mapping
from heapq import heappop, heappush
from typing import NamedTuple

from k8sim_events.durations import SECOND
from k8sim_events.objects.fit import pinned_node, untolerated_taint
from k8sim_events.objects.node import Node
from k8sim_events.objects.workloads import REVISION_HASH
from k8sim_events.state.pod import LivePod


class Standing(NamedTuple):
    """All that a status asks of a pod."""

    revision: str | None
    ready: bool
    available: bool
    terminating: bool
    finished: bool
    repelled: bool
    """Whether its node is gone or has a taint against it. Only a headcount by node asks."""


class Headcount:
    """It counts places: each pod, or with `nodes` each node by its oldest pod."""

    def __init__(
        self, pods: Iterable[LivePod], min_ready_seconds: int, nodes: Mapping[str, Node] | None
    ) -> None:
        self.min_ready_seconds = min_ready_seconds
        self._nodes = nodes
        self._pods_at: dict[str, dict[str, LivePod]] = {}
        self._place_of: dict[str, str] = {}
        self._standings: dict[str, Standing] = {}
        self._counts: Counter[Standing] = Counter()
        self._stale: set[str] = set()
        self._maturing: list[tuple[int, str]] = []
        for pod in pods:
            self.put(pod)

    def put(self, pod: LivePod) -> None:
        """Add a pod, or take note that it changed."""
        self.drop(pod.ref)
        node = self._nodes is not None and (pod.node or pinned_node(pod.spec))
        place = self._place_of[pod.ref] = node or pod.ref
        self._pods_at.setdefault(place, {})[pod.ref] = pod
        self._uncount(place)

    def drop(self, ref: str) -> None:
        if place := self._place_of.pop(ref, None):
            del self._pods_at[place][ref]
            self._uncount(place)
            if not self._pods_at[place]:
                del self._pods_at[place]
                self._stale.discard(place)

    def node_changed(self, name: str) -> None:
        if name in self._pods_at:
            self._uncount(name)

    def counts(self, now: int) -> Counter[Standing]:
        """`now` never goes back."""
        while self._maturing and self._maturing[0][0] <= now:
            if (place := heappop(self._maturing)[1]) in self._pods_at:
                self._uncount(place)
        for place in self._stale:
            standing = self._standings[place] = self._judge(place, now)
            self._counts[standing] += 1
        self._stale.clear()
        self._counts = +self._counts
        return self._counts

    def next_available(self, now: int) -> int | None:
        """No pod passes minReadySeconds before this time."""
        self.counts(now)
        return self._maturing[0][0] if self._maturing else None

    def _uncount(self, place: str) -> None:
        self._stale.add(place)
        if standing := self._standings.pop(place, None):
            self._counts[standing] -= 1

    def _judge(self, place: str, now: int) -> Standing:
        pod = min(self._pods_at[place].values(), key=lambda pod: (pod.created_at, pod.born))
        due = (pod.ready_changed_at or 0) + self.min_ready_seconds * SECOND
        if pod.ready and due > now:
            heappush(self._maturing, (due, place))
        repelled = self._nodes is not None and (
            place not in self._nodes
            or bool(untolerated_taint(self._nodes[place].spec.taints, pod.spec.tolerations))
        )
        revision, available = pod.labels.get(REVISION_HASH), pod.ready and due <= now
        return Standing(revision, pod.ready, available, pod.terminating, pod.finished, repelled)
