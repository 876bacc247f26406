"""The taints that the node lifecycle controller derives from a node's conditions."""

from dataclasses import dataclass, field

from k8sim.engine import Client, Process, Simulation, WorkQueue
from k8sim_events.durations import LONGEST, MILLISECOND, SECOND
from k8sim_events.facts import Event
from k8sim_events.facts.nodes import (
    NodeConditionChanged,
    NodeCordoned,
    NodeJoined,
    NodeTainted,
    NodeUncordoned,
    NodeUntainted,
    ZoneStateChanged,
)
from k8sim_events.objects.node import (
    CONDITION_TAINTS,
    NOT_READY,
    UNREACHABLE,
    UNSCHEDULABLE,
    Node,
)
from k8sim_events.objects.placement import Taint

_FOR_READINESS = {"False": NOT_READY, "Unknown": UNREACHABLE}
_MIRRORED = {NOT_READY, UNREACHABLE, UNSCHEDULABLE, *CONDITION_TAINTS.values()}
_EXCLUDED = "node.kubernetes.io/exclude-disruption"
_TAINTING_PERIOD = 100 * MILLISECOND
_REQUESTS_PER_CHANGE = 2  # a GET and a PATCH
_FULL = "FullDisruption"


class ConditionTaints:
    """NoSchedule taints, which follow conditions at once. Mirrors doNoScheduleTaintingPass."""

    def __init__(self, sim: Simulation, client: Client) -> None:
        self._sim = sim
        self._client = client
        self._queue: WorkQueue[str] = WorkQueue(sim, self._reconcile, workers=8)
        changes = (NodeConditionChanged, NodeCordoned, NodeUncordoned, NodeTainted, NodeUntainted)
        sim.on((NodeJoined, *changes), self._on_change)

    def _on_change(self, event: Event, node: Node) -> None:
        if any(_differences(node)):
            self._queue.add(node.name, event.seq)

    def _reconcile(self, name: str, cause: int) -> Process:
        yield from self._client.request(_REQUESTS_PER_CHANGE)
        if node := self._sim.state.nodes.get(name):
            missing, stale = _differences(node)
            for key in missing:
                self._sim.emit(node.ref, NodeTainted(Taint(key, "NoSchedule")), cause)
            for key in stale:
                self._sim.emit(node.ref, NodeUntainted(Taint(key, "NoSchedule")), cause)


def _differences(node: Node) -> tuple[list[str], list[str]]:
    """The keys of the NoSchedule taints that the node lacks, and that nothing backs."""
    wanted = [UNSCHEDULABLE] if node.spec.unschedulable else []
    for condition in node.status.conditions:
        if condition.type == "Ready" and condition.status in _FOR_READINESS:
            wanted.append(_FOR_READINESS[condition.status])
        elif condition.type in CONDITION_TAINTS and condition.status == "True":
            wanted.append(CONDITION_TAINTS[condition.type])
    held = [t.key for t in node.spec.taints if t.effect == "NoSchedule" and t.key in _MIRRORED]
    return [key for key in wanted if key not in held], [key for key in held if key not in wanted]


@dataclass(eq=False)
class _Zone:
    name: str
    rate: float
    state: str = "Normal"
    counted: set[str] = field(default_factory=set)
    unready: set[str] = field(default_factory=set)
    waiting: dict[str, int] = field(default_factory=dict)
    """Nodes due for their taint, in order, each with the event that made it so."""
    token_at: int = -LONGEST


class NoExecuteTaints:
    """The taints that evict, handed out zone by zone at a rate that the zone's health sets."""

    def __init__(self, sim: Simulation, client: Client) -> None:
        self._sim = sim
        self._client = client
        self._zones: dict[tuple[str, str], _Zone] = {}
        self._zone_of: dict[str, _Zone] = {}
        self._unready: dict[str, int] = {}
        self._all_down = False
        self._queue: WorkQueue[_Zone] = WorkQueue(sim, self._taint_next)

    def count(self, node: Node) -> bool:
        """Take in a change to a node. Returns whether the next pass has anything to do."""
        name, sim = node.name, self._sim
        troubled = bool(self._unready)
        old = self._zone_of.pop(name, None)
        if old:
            old.counted.discard(name)
            old.unready.discard(name)
        if name not in sim.state.nodes:
            self._unready.pop(name, None)
            return troubled
        key = node.failure_zone
        if key not in self._zones:
            label = ".".join(filter(None, key)) or "unlabelled"
            self._zones[key] = _Zone(label, sim.settings.node_eviction_rate)
        zone = self._zone_of[name] = self._zones[key]
        unready = node.readiness in _FOR_READINESS
        if unready:
            self._unready.setdefault(name, sim.seq)
        else:
            self._unready.pop(name, None)
        if _EXCLUDED not in node.labels:
            zone.counted.add(name)
            if unready:
                zone.unready.add(name)
        return troubled or unready or bool(_held(node))

    def reconcile(self, node: Node, cause: int) -> None:
        """Mirrors processTaintBaseEviction. Only a first taint waits for the rate limit."""
        zone, wanted = self._zone_of[node.name], _FOR_READINESS.get(node.readiness)
        if wanted is None:
            zone.waiting.pop(node.name, None)
            self._set_taint(node, None, cause)
        elif _held(node):
            self._set_taint(node, wanted, cause)
        else:
            zone.waiting.setdefault(node.name, self._unready[node.name])
            self._schedule(zone)

    def set_rates(self, cause: int) -> None:
        """Mirrors handleDisruption."""
        zones = [zone for zone in self._zones.values() if zone.counted]
        all_down = bool(zones) and all(zone.unready == zone.counted for zone in zones)
        switched, self._all_down = all_down != self._all_down, all_down
        for zone in zones:
            state, rate = (_FULL, 0.0) if all_down else self._assess(zone)
            if switched or state != zone.state:
                self._set_rate(zone, state, rate, cause)
        if switched and all_down:  # more likely the control plane is cut off than every node dead
            for name in list(self._unready):
                node = self._sim.state.nodes[name]
                self._set_taint(node, None, cause)
                self.reconcile(node, cause)

    def _assess(self, zone: _Zone) -> tuple[str, float]:
        flags, unready, size = self._sim.settings, len(zone.unready), len(zone.counted)
        if unready == size:
            return _FULL, flags.node_eviction_rate
        if unready > 2 and unready / size >= flags.unhealthy_zone_threshold:
            large = size > flags.large_cluster_size_threshold
            return "PartialDisruption", flags.secondary_node_eviction_rate if large else 0.0
        return "Normal", flags.node_eviction_rate

    def _set_rate(self, zone: _Zone, state: str, rate: float, cause: int) -> None:
        now = self._sim.now
        if rate and rate != zone.rate and (not zone.rate or zone.token_at > now):
            zone.token_at = now + round(SECOND / rate)  # an empty bucket stays empty
        zone.state, zone.rate = state, rate
        self._sim.emit(f"Zone/{zone.name}", ZoneStateChanged(state, rate), cause)
        self._schedule(zone)

    def _schedule(self, zone: _Zone) -> None:
        if zone.waiting and zone.rate:
            time = max(zone.token_at, self._sim.now + _TAINTING_PERIOD)
            self._queue.add_at(time, zone, next(iter(zone.waiting.values())))

    def _taint_next(self, zone: _Zone, _: int) -> Process:
        sim = self._sim
        while zone.waiting and zone.rate and zone.token_at <= sim.now:
            name = next(iter(zone.waiting))
            cause = zone.waiting.pop(name)
            if name in self._unready and not _held(sim.state.nodes[name]):
                zone.token_at = sim.now + round(SECOND / zone.rate)
                yield from self._client.request(_REQUESTS_PER_CHANGE)
                if name in self._unready and not self._all_down:
                    node = sim.state.nodes[name]
                    self._set_taint(node, _FOR_READINESS[node.readiness], cause)
        self._schedule(zone)

    def _set_taint(self, node: Node, key: str | None, cause: int) -> None:
        sim, held = self._sim, _held(node)
        if key and all(taint.key != key for taint in held):
            taint = Taint(key, "NoExecute", time_added=sim.state.calendar(sim.now))
            sim.emit(node.ref, NodeTainted(taint), cause)
        for taint in held:
            if taint.key != key:
                sim.emit(node.ref, NodeUntainted(taint), cause)


def _held(node: Node) -> list[Taint]:
    keys = _FOR_READINESS.values()
    return [t for t in node.spec.taints if t.effect == "NoExecute" and t.key in keys]
