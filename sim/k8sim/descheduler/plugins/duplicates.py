"""RemoveDuplicates."""

from collections import defaultdict
from collections.abc import Iterator

from k8sim.descheduler.policy import RemoveDuplicates
from k8sim.descheduler.strategy import CaseByCase
from k8sim_events.objects.fit import matches_node, untolerated_taint
from k8sim_events.objects.pod import PodSpec
from k8sim_events.state import LivePod

_Siblings = tuple[str, tuple[str, ...]]
"""An owner's uid, and the images."""


class Duplicates(CaseByCase[RemoveDuplicates, _Siblings]):
    def cases_of(self, pod: LivePod) -> Iterator[_Siblings]:
        if pod.owners and all(o.kind not in self.args.exclude_owner_kinds for o in pod.owners):
            yield pod.owners[0].uid, tuple(sorted(each.image for each in pod.spec.containers))

    def examine(self, case: _Siblings, pods: list[LivePod]) -> bool:
        if len({pod.node for pod in pods}) == len(pods):
            return False
        evictor = self.evictor
        movable = [pod for pod in pods if evictor.may_evict(pod) and evictor.passes_last_check(pod)]
        by_node: defaultdict[str, list[LivePod]] = defaultdict(list)
        for pod in movable:
            by_node[pod.node].append(pod)
        eligible = self._eligible(movable[0].spec, enough=len(movable)) if movable else 0
        if eligible < 2:
            return len(movable) < len(pods)
        share = -(-len(movable) // eligible)
        surplus = [pod for sharing in by_node.values() for pod in sharing[share:]]
        for pod in surplus:
            self.evict(
                pod, f"its node has {len(by_node[pod.node])} of its kind, and {share} is fair"
            )
        return bool(surplus) or len(movable) < len(pods)

    def _eligible(self, spec: PodSpec, enough: int) -> int:
        """The nodes that its selectors and tolerations allow, whether they have room or not."""
        count = 0
        for node in self.survey.nodes.values():
            barred = untolerated_taint(node.spec.taints, spec.tolerations)
            count += not barred and matches_node(spec, node)
            if count >= enough:
                break
        return count
