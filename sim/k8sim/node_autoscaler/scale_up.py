"""Finds the group to grow for Pending pods. Mirrors ScaleUpOrchestrator and its estimator."""

from collections import defaultdict
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from heapq import heapify, heapreplace

from k8sim.node_autoscaler.cloud import Cloud
from k8sim.node_autoscaler.devices import Devices
from k8sim.node_autoscaler.expanders import Option, choose
from k8sim.node_autoscaler.groups import Group
from k8sim.node_autoscaler.health import BACKED_OFF, Health
from k8sim.node_autoscaler.model import AutoscalerConfig
from k8sim.node_autoscaler.observer import Observer
from k8sim.node_autoscaler.sketch import Sketch
from k8sim.pools.model import MOST_NODES
from k8sim.scheduler import Scheduler
from k8sim_events.durations import LONGEST, SECOND, parse_duration
from k8sim_events.errors import InputError
from k8sim_events.facts.node_autoscaler import ScaleUpBlocked
from k8sim_events.objects.quantity import Amounts
from k8sim_events.state import LivePod
from k8sim_events.wording import counted

_DELAY = "cluster-autoscaler.kubernetes.io/pod-scale-up-delay"
_TOO_NEW = 2 * SECOND
"""If no pod is older than this, more are probably coming, and the scan waits for them."""


@dataclass(eq=False)
class _Need:
    """Pods that are alike, and have no place on any node that is there or on its way."""

    kind: Hashable
    pods: dict[str, LivePod]
    objections: dict[Group, str] = field(default_factory=dict)

    @property
    def sample(self) -> LivePod:
        return next(iter(self.pods.values()))

    def bulk(self, capacity: Amounts) -> float:
        requests = self.sample.shape.requests
        return sum(requests.get(n, 0) / (capacity.get(n) or 1) for n in ("cpu", "memory"))


class ScaleUp:
    def __init__(
        self,
        scheduler: Scheduler,
        config: AutoscalerConfig,
        cloud: Cloud,
        observer: Observer,
        health: Health,
        devices: Devices,
    ) -> None:
        self.due = LONGEST
        """When time alone could change the last scan's outcome."""
        self._sim = scheduler.sim
        self._scheduler = scheduler
        self._config = config
        self._cloud = cloud
        self._observer = observer
        self._health = health
        self._devices = devices
        self._told: dict[Hashable, str] = {}

    def scan(self) -> bool:
        """Grow at most one group and those like it; return whether any grew."""
        self.due = LONGEST
        if not self._observer.pending:
            self._told.clear()
            return False
        with Sketch(self._scheduler, self._devices) as sketch:
            needs = self._needs(sketch)
            takers = self._takers(needs, sketch)
            options = [self._estimate(group, takers) for group in takers]
        self._tell_blocked([need for need in needs if all(need.objections.values())])
        options = [option for option in options if option.nodes]
        if not options:
            return False
        group, nodes, pods = choose(options, self._config, self._sim)
        cause = min(map(self._observer.refusal_of, pods))
        reason = f"for {counted(len(pods), 'Pending pod')}"
        for each, share in self._shares(self._similar(group, takers), nodes).items():
            self._cloud.grow(each, share, reason, cause)
        return True

    def _needs(self, sketch: Sketch) -> list[_Need]:
        """Mirrors filterOutSchedulable: the highest priorities take what room there is."""
        upcoming = [g for g in self._cloud.groups for _ in range(self._health.upcoming(g))]
        for group in upcoming:
            sketch.add_like(group.template)
        # Packed as they were when these nodes were asked for, they need no more of them.
        capacity = upcoming[0].capacity if upcoming else {}
        needs = []
        kinds = [_Need(kind, pods) for kind, pods in self._observer.pending.items()]
        for need in sorted(kinds, key=lambda n: (-n.sample.shape.priority, -n.bulk(capacity))):
            placed = set()
            for pod in need.pods.values():
                if not sketch.place(sketch.pod(pod)):
                    break
                placed.add(pod.ref)
            delay = self._delay(need.sample)
            if placed or delay:  # a long queue that merely waits is not copied at each scan
                left = (pod for pod in need.pods.values() if pod.ref not in placed)
                need.pods = {pod.ref: pod for pod in left if self._has_waited(pod, delay)}
            if need.pods:
                needs.append(need)
        ripe = any(self._has_waited(pod, _TOO_NEW) for need in needs for pod in need.pods.values())
        return needs if ripe else []

    def _delay(self, pod: LivePod) -> int:
        delay = parse_duration(self._config.new_pod_scale_up_delay)
        with suppress(InputError):  # upstream passes over one that it cannot read
            delay = max(delay, parse_duration(pod.annotations.get(_DELAY, 0)))
        return delay

    def _has_waited(self, pod: LivePod, delay: int) -> bool:
        if self._sim.settling or pod.created_at + delay <= self._sim.now:
            return True
        self.due = min(self.due, pod.created_at + delay)
        return False

    def _takers(self, needs: list[_Need], sketch: Sketch) -> dict[Group, list[_Need]]:
        """The groups that may grow, each with the needs that a new node of its would meet."""
        takers: defaultdict[Group, list[_Need]] = defaultdict(list)
        for group in self._cloud.groups if needs else ():
            hindrance = self._health.hindrance(group)
            if not hindrance and self._cluster_room() <= 0:
                hindrance = "max total nodes in cluster reached"
            with Sketch(self._scheduler, self._devices) as trial:
                row = trial.add_like(group.template)
                for need in needs:
                    objection = trial.objection(sketch.pod(need.sample), row) or hindrance
                    need.objections[group] = objection
                    if not objection:
                        takers[group].append(need)
                    elif objection == BACKED_OFF:
                        self.due = min(self.due, self._health.retry_at(group))
        return dict(takers)

    def _estimate(self, group: Group, takers: dict[Group, list[_Need]]) -> Option:
        """First fit, largest first."""
        room = sum(each.max - self._cloud.size(each) for each in self._similar(group, takers))
        room = min(room, self._cluster_room(), self._config.max_nodes_per_scaleup or room)
        capacity = group.capacity
        rows: list[int] = []
        used: set[str] = set()
        held: list[LivePod] = []
        with Sketch(self._scheduler, self._devices) as sketch:
            for need in sorted(takers[group], key=lambda need: -need.bulk(capacity)):
                for live in need.pods.values():
                    pod = sketch.pod(live)
                    node = sketch.place(pod, rows)
                    if not node and len(used) == len(rows) < room:
                        rows.append(sketch.add_like(group.template))
                        node = sketch.place(pod, rows[-1:])
                    if not node:
                        break
                    used.add(node)
                    held.append(live)
        return Option(group, len(used), held)

    def _cluster_room(self) -> int:
        awaited = sum(map(self._cloud.awaited, self._cloud.groups))
        return (self._config.max_nodes_total or MOST_NODES) - len(self._sim.state.nodes) - awaited

    def _similar(self, group: Group, takers: dict[Group, list[_Need]]) -> list[Group]:
        """It comes first itself."""
        if not self._config.balance_similar_node_groups:
            return [group]
        return [group] + [
            other
            for other, needs in takers.items()
            if other is not group and other.is_like(group) and {*takers[group]} <= {*needs}
        ]

    def _shares(self, groups: list[Group], nodes: int) -> dict[Group, int]:
        """Each node goes to the group that is then the smallest."""
        shares: defaultdict[Group, int] = defaultdict(int)
        sizes: list[tuple[float, int]] = [(self._cloud.size(g), n) for n, g in enumerate(groups)]
        heapify(sizes)
        for _ in range(nodes):
            size, turn = sizes[0]
            shares[groups[turn]] += 1
            heapreplace(sizes, (size + 1 if size + 1 < groups[turn].max else float("inf"), turn))
        return shares

    def _tell_blocked(self, needs: list[_Need]) -> None:
        before, self._told = self._told, {}
        for need in needs:
            by_reason: defaultdict[str, list[str]] = defaultdict(list)
            for group, objection in need.objections.items():
                by_reason[objection].append(group.name)
            message = "; ".join(f"{', '.join(names)}: {why}" for why, names in by_reason.items())
            self._told[need.kind], pod = message, need.sample
            if message != before.get(need.kind):
                cause = self._observer.refusal_of(pod)
                self._sim.emit(pod.ref, ScaleUpBlocked(message, pod.workload), cause)
