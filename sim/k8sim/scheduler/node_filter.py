"""The filter of every plugin whose verdict follows from the Node object alone."""

from typing import Any

from k8sim.scheduler.arrays import Mask, Rows
from k8sim.scheduler.columns import Column
from k8sim.scheduler.plugin import Filter, Reads
from k8sim.scheduler.pods import PodInfo
from k8sim_events.facts import Event
from k8sim_events.objects.node import Node


class NodeFilter(Filter):
    """Passes the nodes on which a column is true."""

    reads = Reads.NODE
    resolvable = False

    def __init__(self, passes: Column, reason: str) -> None:
        self.passes = passes
        self.reason = reason

    def filter(self, pod: PodInfo, rows: Rows) -> Mask | None:
        return self.passes.holds(rows)

    def wakes(self, pod: PodInfo, event: Event, record: Any) -> bool:
        return isinstance(record, Node)
