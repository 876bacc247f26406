"""SchedulingGates: a pod with gates is not attempted."""

from k8sim.scheduler.plugin import Plugin
from k8sim.scheduler.pods import PodInfo


class SchedulingGates(Plugin):
    reason = "Scheduling is blocked due to non-empty scheduling gates"

    def pre_enqueue(self, pod: PodInfo) -> bool:
        return not pod.spec.scheduling_gates
