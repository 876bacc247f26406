"""NodeUnschedulable: a cordoned node takes only pods that tolerate the cordon."""

from k8sim.scheduler.node_filter import NodeFilter
from k8sim.scheduler.plugin import Filter, Plugin
from k8sim.scheduler.pods import PodInfo
from k8sim_events.objects.node import UNSCHEDULABLE
from k8sim_events.objects.placement import Taint, toleration_for

_CORDON = Taint(UNSCHEDULABLE, "NoSchedule")


class NodeUnschedulable(Plugin):
    def setup(self) -> None:
        open_nodes = self.nodes.column("uncordoned", lambda node: not node.spec.unschedulable)
        self._filter = NodeFilter(open_nodes, "node(s) were unschedulable")

    def pre_filter(self, pod: PodInfo) -> Filter | None:
        return None if toleration_for(_CORDON, pod.spec.tolerations) else self._filter
