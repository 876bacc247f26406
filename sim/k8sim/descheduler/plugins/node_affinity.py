"""RemovePodsViolatingNodeAffinity."""

from collections.abc import Iterator, Sequence

from k8sim.descheduler.policy import REQUIRED, RemovePodsViolatingNodeAffinity
from k8sim.descheduler.strategy import CaseByCase
from k8sim_events.objects.fit import matches_node
from k8sim_events.objects.node import Node
from k8sim_events.objects.placement import PreferredNodeTerm
from k8sim_events.state import LivePod

_Wishes = tuple[PreferredNodeTerm, ...]


class NodeAffinity(CaseByCase[RemovePodsViolatingNodeAffinity, _Wishes]):
    """A case is the preferences that its pods' nodes fall short of; empty for a required rule."""

    def cases_of(self, pod: LivePod) -> Iterator[_Wishes]:
        rules = pod.spec.affinity.node_affinity if pod.spec.affinity else None
        if rules is None:
            return
        node = self.survey.nodes[pod.node]
        for kind in self.args.node_affinity_type:
            if kind != REQUIRED:
                if _weight(rules.preferred, node) < sum(wish.weight for wish in rules.preferred):
                    yield rules.preferred
            elif rules.required and not matches_node(pod.spec, node):
                yield ()

    def examine(self, case: _Wishes, pods: list[LivePod]) -> bool:
        survey, reason = self.survey, "its node no longer meets its required affinity"
        if case:
            best = max(_weight(case, node) for node in survey.nodes.values())
            pods = [pod for pod in pods if _weight(case, survey.nodes[pod.node]) < best]
            reason = "another node meets more of its preferred affinity"
        for pod in pods:
            # Upstream asks whether it fits on any node, and not whether on a better one.
            if survey.fits_elsewhere(pod, survey.rows, or_here=True):
                self.evict(pod, reason)
        return bool(pods)


def _weight(wishes: Sequence[PreferredNodeTerm], node: Node) -> int:
    return sum(wish.weight for wish in wishes if wish.preference.matches(node.name, node.labels))
