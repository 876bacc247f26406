"""NodePorts: no two pods on a node hold the same host port."""

from k8sim.scheduler.arrays import Mask, Rows
from k8sim.scheduler.plugin import Filter, Plugin, Reads
from k8sim.scheduler.pods import PodInfo
from k8sim_events.objects.fit import ports_clash


class NodePorts(Plugin):
    reason = "node(s) didn't have free ports for the requested pod ports"
    reads = Reads.RESIDENTS

    def pre_filter(self, pod: PodInfo) -> Filter | None:
        return self if pod.form.ports else None

    def filter(self, pod: PodInfo, rows: Rows) -> Mask | None:
        census, trial = self.cache.census, self.cache.trial
        passed = None
        for wanted in pod.form.ports:
            for port, holders in census.ports.get(wanted.port, {}).items():
                if not ports_clash([wanted], [port]):
                    continue
                free = census.by_domain(holders, None).at(rows) == 0
                if trial is not None:
                    # Upstream keeps a set, so to take off one holder frees the port of them all.
                    free |= trial.removed(holders.weigh) > 0
                    free &= trial.added(holders.weigh) == 0
                passed = free if passed is None else passed & free
        return passed
