"""RemovePodsViolatingTopologySpreadConstraint."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from k8sim.descheduler.policy import RemovePodsViolatingTopologySpreadConstraint
from k8sim.descheduler.strategy import CaseByCase
from k8sim.scheduler.terms import rules_of
from k8sim_events.objects.fit import required_node_affinity, untolerated_taint
from k8sim_events.objects.node import Node
from k8sim_events.objects.placement import NodeSelector, Toleration
from k8sim_events.objects.selectors import LabelSelector, Requirement
from k8sim_events.state import LivePod


class _Constraint(NamedTuple):
    namespace: str
    rules: tuple[Requirement, ...]
    key: str
    max_skew: int
    node_labels: tuple[tuple[str, str], ...]
    node_affinity: NodeSelector | None
    tolerations: tuple[Toleration, ...] | None
    """None if taints are ignored."""

    def includes(self, node: Node) -> bool:
        labels, tolerations = node.labels, self.tolerations
        return (
            self.key in labels
            and all(labels.get(key) == value for key, value in self.node_labels)
            and (self.node_affinity is None or self.node_affinity.matches(node.name, labels))
            and (tolerations is None or not untolerated_taint(node.spec.taints, tolerations))
        )


class TopologySpread(CaseByCase[RemovePodsViolatingTopologySpreadConstraint, _Constraint]):
    """Pods count towards their domains whether or not they may be evicted."""

    def cases_of(self, pod: LivePod) -> Iterator[_Constraint]:
        spec = pod.spec
        for each in spec.topology_spread_constraints:
            if each.when_unsatisfiable not in (self.args.constraints or ("DoNotSchedule",)):
                continue
            keys = (key for key in each.match_label_keys if key in pod.labels)
            own = (Requirement(key, "In", (pod.labels[key],)) for key in keys)
            honours = each.node_affinity_policy != "Ignore"
            yield _Constraint(
                pod.namespace,
                (*rules_of(each.label_selector), *own),
                each.topology_key,
                each.max_skew,
                tuple(spec.node_selector.items()) if honours else (),
                required_node_affinity(spec) if honours else None,
                spec.tolerations if each.node_taints_policy == "Honor" else None,
            )

    def watches(self, case: _Constraint) -> LabelSelector:
        return LabelSelector(match_expressions=case.rules)

    def examine(self, case: _Constraint, pods: list[LivePod]) -> bool:
        survey, table = self.survey, self.survey.scheduler.cache.nodes
        included = table.column(
            ("descheduler", case._replace(namespace="", rules=())), case.includes
        )
        rows = survey.rows[included[survey.rows]]
        numbers = table.domains(case.key).values()
        domains: dict[int, list[LivePod]] = {number: [] for number in numbers[rows].tolist()}
        for pod in survey.state.select_pods(self.watches(case), case.namespace):
            if survey.sees(pod) and pod.active and (number := numbers.item(table.row_of[pod.node])):
                domains.setdefault(number, []).append(pod)
        sizes = [len(members) for members in domains.values()]
        if not sizes or max(sizes) - min(sizes) <= case.max_skew:
            return False
        mean = sum(sizes) / len(sizes)
        lean = [number for number, members in domains.items() if len(members) < mean]
        destinations = rows[np.isin(numbers[rows], lean)]

        def can_move(pod: LivePod) -> bool:
            return (
                self.in_scope(pod)
                and self.evictor.may_evict(pod)
                and (
                    not self.args.topology_balance_node_fit
                    or survey.fits_elsewhere(pod, destinations)
                )
            )

        reason = f"the skew over {case.key} is {max(sizes) - min(sizes)}, above {case.max_skew}"
        # All are chosen before any is evicted, as an eviction changes what fits where.
        chosen = [
            pod
            for members, surplus in _surpluses(list(domains.values()), case.max_skew)
            for pod in islice(filter(can_move, sorted(members, key=_attachment)), surplus)
        ]
        for pod in chosen:
            self.evict(pod, reason)
        return True


def _attachment(pod: LivePod) -> tuple[bool, int, int]:
    """Pods that may go anywhere leave first, then the less important, then the younger."""
    spec = pod.spec
    choosy = bool(spec.node_selector or (spec.affinity and spec.affinity.node_affinity))
    return choosy, pod.shape.priority, -pod.born


def _surpluses(domains: list[list[LivePod]], max_skew: int) -> list[tuple[list[LivePod], int]]:
    """How many pods each domain gives up, when the fullest give to the emptiest: balanceDomains."""
    domains = sorted(domains, key=len)
    sizes = [len(members) for members in domains]
    mean = sum(sizes) / len(sizes)
    taker, giver = 0, len(sizes) - 1
    while taker < giver:
        giver -= sizes[giver] <= mean
        gaps = (
            sizes[giver] - mean,
            mean - sizes[taker],
            (sizes[giver] - sizes[taker] - max_skew) / 2,
        )
        moved = max(0, math.ceil(min(gaps)))
        sizes[giver] -= moved
        sizes[taker] += moved
        taker += not moved
    return [
        (pods, len(pods) - size)
        for pods, size in zip(domains, sizes, strict=True)
        if len(pods) > size
    ]
