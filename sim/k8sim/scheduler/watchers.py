"""The parked kinds that a rule about domains holds back, by what could let them through."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random

from k8sim.scheduler.nodes import NodeTable
from k8sim.scheduler.parking import Kind
from k8sim.scheduler.plugin import Filter
from k8sim.scheduler.pods import PodInfo
from k8sim_events.objects.label_index import LabelIndex, SelectorIndex
from k8sim_events.objects.meta import Labels

_ANY_NODE = ""


class Watchers:
    def __init__(self, nodes: NodeTable, chance: Random) -> None:
        self.kinds: dict[Kind, int] = {}
        """Each with the number of selectors that it watches."""
        self.minding_taints: set[Kind] = set()
        self._nodes = nodes
        self._chance = chance
        self._selectors: SelectorIndex[tuple[Kind, int]] = SelectorIndex()
        self._by_label: LabelIndex[Kind] = LabelIndex()
        self._pivots: dict[Kind, set[str]] = {}
        self._by_pivot: dict[str, dict[Kind, None]] = {}

    def add(self, kind: Kind, labels: Labels, filters: Sequence[Filter]) -> None:
        selectors = [selector for each in filters for selector in each.watches()]
        for index, selector in enumerate(selectors):
            self._selectors.add((kind, index), selector)
        self.kinds[kind] = len(selectors)
        self._by_label.add(kind, labels)
        if any(each.minds_taints for each in filters):
            self.minding_taints.add(kind)

    def discard(self, kind: Kind) -> None:
        for index in range(self.kinds.pop(kind, 0)):
            self._selectors.discard((kind, index))
        self._by_label.discard(kind)
        self.minding_taints.discard(kind)
        self._unhinge(kind)

    def hinge(self, kind: Kind, filters: Iterable[Filter]) -> None:
        """Watch one node of each group of pivots, as they are when a pod has just failed.

        It is drawn by lot, so that nodes which leave in order do not hit it each time.
        """
        self._unhinge(kind)
        names = self._pivots[kind] = set()
        for each in filters:
            if (groups := each.pivots()) is None:
                names.add(_ANY_NODE)
            else:
                names.update(self._nodes.node(self._chance.choice(rows)).name for rows in groups)
        for name in names:
            self._by_pivot.setdefault(name, {})[kind] = None

    def of_labels(self, labels: Labels) -> list[Kind]:
        """Those that watch pods with these labels."""
        return [kind for kind, _ in self._selectors.matching(labels)]

    def repelled_by(self, pod: PodInfo) -> Iterator[Kind]:
        for term in pod.form.terms:
            if term.role == "repels":
                yield from self._by_label.select(term.scope.selector)

    def of_node(self, name: str, residents: Iterable[PodInfo]) -> list[Kind]:
        """Those that a change to this node could let onto another."""
        kinds = [*self._by_pivot.get(name, ()), *self._by_pivot.get(_ANY_NODE, ())]
        for pod in residents:
            kinds += *self.of_labels(pod.labels), *self.repelled_by(pod)
        return kinds

    def _unhinge(self, kind: Kind) -> None:
        for name in self._pivots.pop(kind, ()):
            del self._by_pivot[name][kind]
            if not self._by_pivot[name]:
                del self._by_pivot[name]
