"""PrioritySort: pods of higher priority are attempted first."""

from k8sim.scheduler.plugin import Plugin
from k8sim.scheduler.pods import PodInfo


class PrioritySort(Plugin):
    def queue_sort(self, pod: PodInfo) -> tuple[float, ...]:
        return (-pod.priority,)
