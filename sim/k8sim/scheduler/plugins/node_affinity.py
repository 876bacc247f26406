"""NodeAffinity: nodeSelector, and required and preferred node affinity."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from k8sim.scheduler.arrays import Mask, Rows, Score, share_of_highest
from k8sim.scheduler.columns import Column
from k8sim.scheduler.nodes import NodeTable
from k8sim.scheduler.plugin import Checklist, Filter, Plugin, Reads, Scorer
from k8sim.scheduler.pods import PodInfo
from k8sim_events.facts import Event
from k8sim_events.objects import placement
from k8sim_events.objects.fit import matches_node, required_node_affinity
from k8sim_events.objects.meta import Model
from k8sim_events.objects.node import HOSTNAME, Node
from k8sim_events.objects.placement import NodeSelector, NodeSelectorTerm
from k8sim_events.objects.pod import PodSpec
from k8sim_events.objects.selectors import Requirement

_MISMATCH = "node(s) didn't match Pod's node affinity/selector"
_ENFORCED = "node(s) didn't match scheduler-enforced node affinity"


class NodeAffinityArgs(Model):
    added_affinity: placement.NodeAffinity = placement.NodeAffinity()


class NodeAffinity(Plugin):
    Args = NodeAffinityArgs

    def pre_filter(self, pod: PodInfo) -> Filter | None:
        columns = []
        if added := self.args.added_affinity.required:
            columns.append((reached_by(self.nodes, added), _ENFORCED))
        if own := selected(self.nodes, pod.spec):
            columns.append((own, _MISMATCH))
        required = required_node_affinity(pod.spec)
        only = _names_allowed(required.node_selector_terms) if required else None
        return _Required(columns, only) if columns else None

    def pre_score(self, pod: PodInfo) -> Scorer | None:
        own = pod.spec.affinity and pod.spec.affinity.node_affinity
        wishes = (own.preferred if own else ()) + self.args.added_affinity.preferred
        if not wishes:
            return None
        columns = [(self._matching(wish.preference), wish.weight) for wish in wishes]

        def score(pod: PodInfo, rows: Rows) -> Score:
            total = np.zeros(len(rows), np.int64)
            for matches, weight in columns:
                total += matches[rows] * weight
            return share_of_highest(total)

        return score

    def _matching(self, term: NodeSelectorTerm) -> Column:
        return _column(self.nodes, term, [term], lambda node: term.matches(node.name, node.labels))


class _Required(Checklist):
    reads = Reads.NODE

    def __init__(self, columns: list[tuple[Column, str]], only: tuple[str, ...] | None) -> None:
        self._columns = columns
        self.only = only

    def refusal(self, pod: PodInfo) -> str:
        return "pod affinity terms conflict" if self.only == () else ""

    def checks(self, pod: PodInfo, rows: Rows) -> Iterator[tuple[Mask, str, bool]]:
        for column, reason in self._columns:
            yield column[rows], reason, False

    def wakes(self, pod: PodInfo, event: Event, record: Any) -> bool:
        return isinstance(record, Node)


def selected(nodes: NodeTable, spec: PodSpec) -> Column | None:
    """The nodes that pass a pod's nodeSelector and required affinity; None if it has neither."""
    required = required_node_affinity(spec)
    if required is None and not spec.node_selector:
        return None
    labels = tuple(Requirement(key, "In", (value,)) for key, value in spec.node_selector.items())
    terms = [
        NodeSelectorTerm(labels + term.match_expressions, term.match_fields)
        for term in (required.node_selector_terms if required else [NodeSelectorTerm()])
    ]
    return _column(nodes, (labels, required), terms, lambda node: matches_node(spec, node))


def reached_by(nodes: NodeTable, selector: NodeSelector) -> Column:
    terms = selector.node_selector_terms
    return _column(nodes, selector, terms, lambda node: selector.matches(node.name, node.labels))


def _column(
    nodes: NodeTable,
    key: Hashable,
    terms: Sequence[NodeSelectorTerm],
    matches: Callable[[Node], bool],
) -> Column:
    """A column of `matches`, which needs one of `terms`, that asks as few nodes as will do."""
    key = "node affinity", key
    if (names := _names_allowed(terms)) is not None:
        return nodes.column(key, matches, among=lambda: nodes.rows_named(names).tolist())
    pins = [
        [rule for rule in term.match_expressions if (rule.key, rule.operator) == (HOSTNAME, "In")]
        for term in terms
    ]
    if all(pins):
        hosts = nodes.domains(HOSTNAME)
        values = [value for rules in pins for value in rules[0].values]
        return nodes.column(
            key, matches, among=lambda: (row for value in values for row in hosts.rows_with(value))
        )
    labels = tuple(sorted({rule.key for term in terms for rule in term.match_expressions}))
    named = frozenset(name for term in terms for rule in term.match_fields for name in rule.values)
    alike = nodes.groups(
        ("labels", labels, named),
        lambda node: (node.name in named and node.name, *map(node.labels.get, labels)),
    )
    return nodes.column(key, matches, alike=alike)


def _names_allowed(terms: Sequence[NodeSelectorTerm]) -> tuple[str, ...] | None:
    """If every term lists nodes by name, those nodes. Mirrors NodeAffinity.PreFilter."""
    names: set[str] = set()
    for term in terms:
        lists = [set(rule.values) for rule in term.match_fields if rule.operator == "In"]
        if not lists:
            return None
        names |= set.intersection(*lists)
    return tuple(sorted(names)) if terms else None
