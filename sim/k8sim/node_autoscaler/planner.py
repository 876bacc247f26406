"""Finds the nodes that the cluster could do without. Mirrors the scaledown/planner package.

Upstream judges every node at every scan. Here a node under the threshold is in one of these places,
and is judged again only when that could come out otherwise:

- `unneeded`, until it, a node that would take its pods, or a budget changes;
- `_resting`, blocked until anything changes, and then until upstream's next recheck;
- `_at_minimum`, until its group grows;
- `_open_empty`, to be judged at the next scan;
- `_open`, to be judged as soon as fewer nodes are unneeded than could be drained in time.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from heapq import heappop, heappush

from k8sim.node_autoscaler.blockers import Blocker, Blockers
from k8sim.node_autoscaler.cloud import Cloud
from k8sim.node_autoscaler.devices import Devices
from k8sim.node_autoscaler.groups import Group
from k8sim.node_autoscaler.model import AutoscalerConfig
from k8sim.node_autoscaler.observer import Observer
from k8sim.node_autoscaler.sketch import Sketch
from k8sim.scheduler import PodInfo, Scheduler
from k8sim_events.durations import LONGEST, parse_duration
from k8sim_events.facts.node_autoscaler import NodeNeeded, NodeUnneeded, ScaleDownBlocked
from k8sim_events.objects.node import Node


@dataclass(eq=False)
class Candidate:
    node: Node
    group: Group
    cause: int
    """What took it under the threshold; once it is unneeded, that event."""
    utilization: float = 0
    empty: bool = False
    since: int = 0
    """When it became unneeded, or was last found blocked."""
    blocked: str = ""
    recheck_at: int = LONGEST
    homes: dict[str, str] = field(default_factory=dict)
    """Where each of its pods would go, by ref."""


class Planner:
    def __init__(
        self,
        scheduler: Scheduler,
        config: AutoscalerConfig,
        cloud: Cloud,
        observer: Observer,
        blockers: Blockers,
        devices: Devices,
    ) -> None:
        self.unneeded: dict[str, Candidate] = {}
        self.leaving: dict[str, Candidate] = {}
        self._sim = scheduler.sim
        self._scheduler = scheduler
        self._cloud = cloud
        self._observer = observer
        self._blockers = blockers
        self._devices = devices
        self._recheck = max(1, parse_duration(config.unremovable_node_recheck_timeout))
        scans = parse_duration(config.scale_down_unneeded_time) // parse_duration(
            config.scan_interval
        )
        self._most_occupied = config.max_drain_parallelism * (scans + 1)
        self._candidates: dict[str, Candidate] = {}
        self._open: dict[str, Candidate] = {}
        self._open_empty: dict[str, Candidate] = {}
        self._resting: dict[str, Candidate] = {}
        self._at_minimum: defaultdict[Group, dict[str, Candidate]] = defaultdict(dict)
        self._rechecks: list[tuple[int, str]] = []
        self._seen = 0

    def spare(self, group: Group) -> int:
        """How many more nodes it may lose."""
        leaving = sum(each.group is group for each in self.leaving.values())
        return self._cloud.size(group) - leaving - group.min

    def next_recheck(self) -> int:
        while self._rechecks:
            time, name = self._rechecks[0]
            if name in self._candidates and self._candidates[name].recheck_at == time:
                return time
            heappop(self._rechecks)
        return LONGEST

    def update(self, *, verify: bool) -> None:
        """Bring `unneeded` up to date. With `verify`, take nothing for granted."""
        observer = self._observer
        touched, observer.touched = observer.touched, {}
        verify = verify or observer.budget_news > self._seen
        verify = verify or any(
            name in touched
            or not touched.keys().isdisjoint(each.homes.values())
            or self.spare(each.group) <= 0
            for name, each in self.unneeded.items()
        )
        if observer.news > self._seen:
            self._seen = observer.news
            while self._resting:
                self._recheck_soon(self._resting.popitem()[1])
        for name, cause in touched.items():
            self._measure(name, cause)
        for group, held in self._at_minimum.items():
            if held and self.spare(group) > 0:
                for candidate in list(held.values()):
                    self._reopen(candidate)
        while self.next_recheck() <= self._sim.now:
            self._reopen(self._candidates[heappop(self._rechecks)[1]])
        if (verify and self.unneeded) or self._open_empty or (self._open and self._vacancies()):
            self._plan()

    def begin_leaving(self, candidate: Candidate) -> None:
        self._withdraw(candidate)
        self.leaving[candidate.node.name] = self._candidates.pop(candidate.node.name)

    def start_over(self) -> None:
        """Forget for how long each node has been unneeded."""
        for candidate in list(self.unneeded.values()):
            self._reopen(candidate)

    def _measure(self, name: str, cause: int) -> None:
        group, candidate = self._cloud.group_of.get(name), self._candidates.get(name)
        if group is None or name in self.leaving:
            return
        node = group.nodes.get(name)
        starting = name in self._observer.starting
        used = None if node is None or starting else self._blockers.underuse(node)
        if candidate and (used is None or candidate.node is not node):
            if candidate.node is node and (candidate.blocked or name in self.unneeded):
                self._sim.emit(node.ref, NodeNeeded(), cause)
            self._withdraw(self._candidates.pop(name))
        if node is None or used is None:
            return
        candidate = self._candidates.setdefault(name, Candidate(node, group, cause))
        pods = self._sim.state.pods_on(name).values()
        candidate.utilization, candidate.empty = used, not any(map(self._blockers.must_move, pods))
        if name in self.unneeded or name in self._at_minimum[group]:
            return
        if candidate.blocked and name not in self._open and name not in self._open_empty:
            candidate.cause = cause
            self._recheck_soon(candidate)
        else:
            self._reopen(candidate)

    def _withdraw(self, candidate: Candidate) -> None:
        places = (self.unneeded, self._open, self._open_empty, self._resting)
        for place in (*places, self._at_minimum[candidate.group]):
            place.pop(candidate.node.name, None)
        candidate.recheck_at = LONGEST

    def _reopen(self, candidate: Candidate) -> None:
        self._withdraw(candidate)
        (self._open_empty if candidate.empty else self._open)[candidate.node.name] = candidate

    def _recheck_soon(self, candidate: Candidate, not_before: int = -LONGEST) -> None:
        time = max(not_before, self._sim.now, candidate.since + 1)
        time += (candidate.since - time) % self._recheck
        if time < candidate.recheck_at:
            candidate.recheck_at = time
            heappush(self._rechecks, (time, candidate.node.name))

    def _vacancies(self) -> int:
        return max(0, self._most_occupied - sum(not e.empty for e in self.unneeded.values()))

    def _plan(self) -> None:
        """Each node that can go is taken out, so that no two count on the same room or budget."""
        verdicts: dict[Candidate, Blocker | None] = {}
        spent: Counter[str] = Counter()
        with Sketch(self._scheduler, self._devices) as sketch:
            for pod in self._observer.expendable.values():
                sketch.move(sketch.pod(pod), None)
            for candidate in self.leaving.values():
                if candidate.node.name in candidate.group.nodes:
                    self._rehouse(candidate, self._movers(candidate, sketch), sketch)
            for candidate in self._in_turn(verdicts):
                attempt = sketch.enter_context(Sketch(self._scheduler, self._devices))
                verdicts[candidate] = self._judge(candidate, attempt, spent)
                if verdicts[candidate]:
                    attempt.close()
        for candidate, blocker in verdicts.items():
            self._record(candidate, blocker)

    def _in_turn(self, verdicts: dict[Candidate, Blocker | None]) -> Iterator[Candidate]:
        yield from self.unneeded.values()
        yield from self._open_empty.values()
        vacancies = self._vacancies() + sum(
            bool(verdicts[each]) and not each.empty for each in self.unneeded.values()
        )
        for candidate in self._open.values():
            if not vacancies:
                return
            yield candidate
            vacancies -= not verdicts[candidate]

    def _judge(self, candidate: Candidate, sketch: Sketch, spent: Counter[str]) -> Blocker | None:
        node, group, now = candidate.node, candidate.group, self._sim.now
        if self.spare(group) <= 0:
            return Blocker(f"{group.name} is at its minimum size of {group.min}")
        if blocker := self._blockers.of_node(node, ready=node.name not in self._observer.unready):
            return blocker
        pods = self._movers(candidate, sketch)
        for pod in pods:
            if blocker := self._blockers.of_pod(pod.live, now, spent):
                return blocker
        if homeless := self._rehouse(candidate, pods, sketch):
            return Blocker(f"{homeless.live.ref} fits on no node that is to stay")
        budgets = self._scheduler.api.budgets
        spent.update(budget.ref for pod in pods for budget in budgets.matching(pod.live))
        return None

    def _movers(self, candidate: Candidate, sketch: Sketch) -> list[PodInfo]:
        residents = sketch.residents(candidate.node)
        return [pod for pod in residents if self._blockers.must_move(pod.live)]

    def _rehouse(self, candidate: Candidate, pods: list[PodInfo], sketch: Sketch) -> PodInfo | None:
        """Take the node away, and return the first pod that is left with no place."""
        sketch.remove_node(candidate.node)
        hints, candidate.homes = candidate.homes, {}
        nodes = self._scheduler.cache.nodes
        for pod in pods:  # all first, as some may share a claim
            sketch.move(pod, None)
        for pod in pods:
            ref = pod.live.ref
            home = ref in hints and sketch.place(pod, nodes.rows_named([hints[ref]]))
            if not (home := home or sketch.place(pod, shun=self._candidates)):
                return pod
            candidate.homes[ref] = home
        return None

    def _record(self, candidate: Candidate, blocker: Blocker | None) -> None:
        sim, node = self._sim, candidate.node
        if blocker is None and node.name in self.unneeded:
            return
        self._withdraw(candidate)
        candidate.since = sim.now
        before, candidate.blocked = candidate.blocked, blocker.reason if blocker else ""
        if blocker is None:
            told = NodeUnneeded(round(candidate.utilization, 4))
            candidate.cause = sim.emit(node.ref, told, candidate.cause)
            self.unneeded[node.name] = candidate
            return
        if blocker.reason != before:
            sim.emit(node.ref, ScaleDownBlocked(blocker.reason), candidate.cause)
        if self.spare(candidate.group) <= 0:
            self._at_minimum[candidate.group][node.name] = candidate
        elif not blocker.local:
            self._resting[node.name] = candidate
            if blocker.until < LONGEST:
                self._recheck_soon(candidate, blocker.until)
