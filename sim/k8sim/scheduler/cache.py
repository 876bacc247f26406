"""What the scheduler knows of the cluster: nodes, and the pods placed or nominated on them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from k8sim.scheduler.arrays import Rows
from k8sim.scheduler.census import Census
from k8sim.scheduler.nodes import NodeTable
from k8sim.scheduler.pods import NOWHERE, Describer, PodInfo
from k8sim.scheduler.roster import Crowd, Roster
from k8sim.scheduler.trial import Keeper, Trial
from k8sim_events.objects.grouping import Namespace
from k8sim_events.objects.node import Node
from k8sim_events.state import LivePod, State


class Cache:
    def __init__(self, state: State) -> None:
        self.nodes = NodeTable()
        self.census = Census(self.nodes, self._namespace_labels)
        self.residents = Roster()
        """Bound pods that have not finished, and those that are about to be bound."""
        self.nominated = Roster()
        self.keepers: list[Keeper] = []
        self.trial: Trial | None = None
        """While it is set, filters are asked about just its rows."""
        self.changes = 0
        """Rises with whatever could change where a pod fits."""
        self.epoch = 0
        """Rises when compiled forms must be made again."""
        self._state = state
        self._describer = Describer()
        self._priorities: Counter[int] = Counter()

    def describe(self, live: LivePod) -> PodInfo:
        return self._describer.describe(PodInfo(live))

    def describe_again(self, pod: PodInfo) -> None:
        """After a change to its labels, owner or spec."""
        row, nominated_row = pod.row, pod.nominated_row
        self.lift(pod)
        self.nominate(pod, NOWHERE)
        self._describer.describe(pod)
        if row != NOWHERE:
            self.place(pod, row)
        self.nominate(pod, nominated_row)

    def has_pods_below(self, priority: int) -> bool:
        return bool(self._priorities) and min(self._priorities) < priority

    def put_node(self, node: Node) -> int:
        self.changes += 1
        return self.nodes.put(node)

    def drop_node(self, name: str) -> None:
        row = self.nodes.row_of[name]
        for pod in self.residents.on(row):
            self.lift(pod)
        for pod in self.nominated.on(row):
            self.nominate(pod, NOWHERE)
        self.nodes.drop(name)
        self.changes += 1

    def place(self, pod: PodInfo, row: int) -> None:
        pod.row = row
        self.changes += 1
        self.nodes.charge(row, pod.demand, 1)
        self.residents.add(row, pod)
        self.census.add(pod)
        self._priorities[pod.priority] += 1
        for keeper in self.keepers:
            keeper.placed(pod, row)

    def lift(self, pod: PodInfo) -> None:
        """Take a pod off its node, if it is on one."""
        row = pod.row
        if row == NOWHERE:
            return
        self.changes += 1
        self.nodes.charge(row, pod.demand, -1)
        self.residents.remove(row, pod)
        self.census.remove(pod)
        self._priorities[pod.priority] -= 1
        if not self._priorities[pod.priority]:
            del self._priorities[pod.priority]
        for keeper in self.keepers:
            keeper.lifted(pod, row)
        pod.row = NOWHERE

    def begin_terminating(self, pod: PodInfo) -> None:
        if not pod.terminating and pod.row != NOWHERE:
            self.census.begin_terminating(pod)
        pod.terminating = True
        self.changes += 1

    def nominate(self, pod: PodInfo, row: int) -> None:
        if row == pod.nominated_row:
            return
        self.changes += 1
        if pod.nominated_row != NOWHERE:
            self.nominated.remove(pod.nominated_row, pod)
            self.census.release(pod.form)
        if row != NOWHERE:
            self.nominated.add(row, pod)
            self.census.expect(pod.form)
        pod.nominated_row = row

    def recompile(self) -> None:
        """Something that a plugin read in `pre_filter` or `pre_score` has changed."""
        self.epoch += 1
        self.changes += 1

    def recount(self) -> None:
        """Selectors may match other pods than they did."""
        self.census.forget()
        self.recompile()

    def crowd(self, roster: Roster, rows: Rows) -> Crowd:
        roster.catch_up(len(self.nodes.objects))
        return Crowd(roster, rows)

    @contextmanager
    def trying(
        self, pod: PodInfo, rows: Rows, keepers: Sequence[Keeper], residents: Crowd | None = None
    ) -> Iterator[Trial]:
        """A trial that starts with the nominated pods on which `pod` may not intrude."""
        trial = self.trial = Trial(self.nodes, rows, keepers, residents)
        try:
            if self.nominated.pods:
                nominated = self.crowd(self.nominated, rows)
                guests = nominated.present & (nominated.priority >= pod.priority)
                if pod.nominated_row != NOWHERE and pod.nominated_row in rows:
                    guests[nominated.cell_of(pod, pod.nominated_row)] = False
                if guests.any():
                    trial.invite(nominated, guests)
            if residents is None and not trial.has_guests:
                self.trial = None  # nothing can move, so filters may take their quicker way
            yield trial
        finally:
            trial.undo()
            self.trial = None

    def _namespace_labels(self, name: str) -> Mapping[str, str]:
        namespace = self._state.get(Namespace, "", name)
        return {**(namespace.labels if namespace else {}), "kubernetes.io/metadata.name": name}
