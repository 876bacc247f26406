"""A cloud takes a spot node back, and perhaps gives another."""

from collections.abc import Callable
from contextlib import suppress
from itertools import count

from k8sim.api import Api
from k8sim.engine import Process, Simulation
from k8sim.faults.model import Fail
from k8sim.faults.outages import Outages
from k8sim.faults.targets import origin
from k8sim.kubectl import CommandFailed, Kubectl
from k8sim.pools.nodes import node_like
from k8sim_events.durations import MINUTE, SECOND, parse_duration
from k8sim_events.facts import Event
from k8sim_events.facts.nodes import NodeConditionChanged, ReclaimAnnounced
from k8sim_events.objects.node import REPLACES, Node
from k8sim_events.state import LivePod

_NOTICE = 2 * MINUTE
_CLOUD_PERIOD = 5 * SECOND
"""How often the cloud node lifecycle controller asks after the nodes that are not Ready."""
_DRAIN = "drain {} --ignore-daemonsets --delete-emptydir-data --force --timeout={}us"
_NO_GRACE = (
    "A reclaimed node still ran pods, which stop as in a power cut. A kubelet with a"
    " shutdownGracePeriod would end them, and have them replaced up to a minute sooner."
)


def notice_of(fail: Fail) -> int:
    """How long after it is announced a fault takes effect."""
    if fail.notice is None:
        return _NOTICE if fail.kind == "reclaim" else 0
    return parse_duration(fail.notice)


class Reclaims:
    def __init__(self, sim: Simulation, api: Api, kubectl: Kubectl, outages: Outages) -> None:
        self.replacements_due: dict[str, int] = {}
        """By the name of a node whose machine is gone, when its replacement is to join."""
        self.in_stock_at: Callable[[Node], int] = lambda _: sim.now
        """When the cloud next has a machine like this one. A node autoscaler's groups know."""
        self._sim = sim
        self._api = api
        self._kubectl = kubectl
        self._outages = outages
        self._announced: set[str] = set()
        self._gone: set[str] = set()
        """The uids of nodes whose machines are no more, and whose objects still are."""
        self._replacements: dict[str, count[int]] = {}
        sim.on(NodeConditionChanged, self._condition_changed)

    def reclaim(self, node: Node, fail: Fail, replace_after: int | None, cause: int) -> Process:
        sim = self._sim
        if node.uid in self._announced:
            return
        self._announced.add(node.uid)
        notice = notice_of(fail)
        if notice and sim.state.nodes.get(node.name) is node:
            cause = sim.emit(node.ref, ReclaimAnnounced(notice), cause)
            if fail.drain is not False:
                sim.env.process(self._drain(node, notice, cause))
            yield sim.env.timeout(notice)
            if any(map(_would_be_drained, sim.state.pods_on(node.name).values())):
                sim.notice(_NO_GRACE, cause)
        self._outages.hold(node, cause)
        self._gone.add(node.uid)
        self._delete_if_unready(node, cause)
        if replace_after is not None:
            yield from self._replace(node, sim.now + replace_after, cause)

    def _replace(self, node: Node, due: int, cause: int) -> Process:
        """No machine boots in a zone that is down, and none joins without a control plane."""
        sim, zone = self._sim, node.failure_zone[1]
        while (
            due := max(due, self._outages.zones.get(zone, due), self.in_stock_at(node))
        ) > sim.now:
            self.replacements_due[node.name] = due
            yield sim.env.timeout(due - sim.now)
        yield from sim.control_plane.wait()
        self.replacements_due.pop(node.name, None)
        self._api.create(self._successor(node), cause)

    def _drain(self, node: Node, notice: int, cause: int) -> Process:
        """What a termination handler does. Budgets may hold it up until it is too late."""
        with suppress(CommandFailed):  # the log has the DrainFailed
            yield from self._kubectl.run(_DRAIN.format(node.name, notice), cause)

    def _condition_changed(self, event: Event, node: Node) -> None:
        if self._gone:
            self._delete_if_unready(node, event.seq)

    def _delete_if_unready(self, node: Node, cause: int) -> None:
        """Mirrors MonitorNodes of the cloud controller manager, at the latest that it would act."""
        if node.uid in self._gone and node.readiness != "True":
            self._gone.remove(node.uid)
            self._sim.after(_CLOUD_PERIOD, self._api.delete, node, cause, "cloud-controller")

    def _successor(self, node: Node) -> Node:
        first = origin(node)
        names = (f"{first}-r{n}" for n in self._replacements.setdefault(first, count(1)))
        name = next(name for name in names if name not in self._sim.state.nodes)
        successor = node_like(node, name)
        successor.metadata.annotations = node.annotations | {REPLACES: first}
        return successor


def _would_be_drained(pod: LivePod) -> bool:
    owner = pod.controller
    return pod.active and not pod.static and not (owner and owner.kind == "DaemonSet")
