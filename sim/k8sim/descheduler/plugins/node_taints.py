"""RemovePodsViolatingNodeTaints."""

from collections.abc import Iterator

from k8sim.descheduler.policy import RemovePodsViolatingNodeTaints
from k8sim.descheduler.strategy import CaseByCase
from k8sim_events.objects.fit import untolerated_taint
from k8sim_events.objects.placement import Taint
from k8sim_events.state import LivePod


class NodeTaints(CaseByCase[RemovePodsViolatingNodeTaints, Taint]):
    def cases_of(self, pod: LivePod) -> Iterator[Taint]:
        effects = ["NoSchedule"] + ["PreferNoSchedule"] * self.args.include_prefer_no_schedule
        taints = filter(self._counts, self.survey.nodes[pod.node].spec.taints)
        if taint := untolerated_taint(taints, pod.spec.tolerations, effects):
            yield taint

    def examine(self, case: Taint, pods: list[LivePod]) -> bool:
        for pod in pods:
            self.evict(pod, f"it does not tolerate its node's taint {case}")
        return True

    def _counts(self, taint: Taint) -> bool:
        names = {taint.key, f"{taint.key}={taint.value}"}
        if self.args.included_taints:
            return not names.isdisjoint(self.args.included_taints)
        return names.isdisjoint(self.args.excluded_taints)
