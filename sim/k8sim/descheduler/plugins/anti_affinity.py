"""RemovePodsViolatingInterPodAntiAffinity."""

from collections import defaultdict
from collections.abc import Iterator

from k8sim.descheduler.policy import RemovePodsViolatingInterPodAntiAffinity
from k8sim.descheduler.strategy import CaseByCase, least_important_first
from k8sim.scheduler.terms import Term, terms_of
from k8sim_events.objects.selectors import LabelSelector
from k8sim_events.state import LivePod


class AntiAffinity(CaseByCase[RemovePodsViolatingInterPodAntiAffinity, Term]):
    """It is the pod with the rule that goes, as in upstream's code."""

    def cases_of(self, pod: LivePod) -> Iterator[Term]:
        return (t for t in terms_of(pod.spec.affinity, pod.namespace) if t.role == "repels")

    def watches(self, case: Term) -> LabelSelector:
        return case.scope.selector

    def examine(self, case: Term, pods: list[LivePod]) -> bool:
        survey = self.survey

        def domain(pod: LivePod) -> str | None:
            return survey.nodes[pod.node].labels.get(case.topology_key)

        shunned: defaultdict[str | None, list[LivePod]] = defaultdict(list)
        for other in filter(self.in_scope, survey.state.select_pods(case.scope.selector)):
            covered = case.scope.covers_namespace(other.namespace, survey.namespace_labels)
            if covered and domain(other) is not None:
                shunned[domain(other)].append(other)
        amiss = False
        for pod in least_important_first(pod for pod in pods if domain(pod) in shunned):
            others = (each for each in shunned[domain(pod)] if each is not pod and each.active)
            if rival := next(others, None):
                amiss = True
                self.evict(pod, f"it shares its {case.topology_key} with {rival.ref}")
        return amiss
