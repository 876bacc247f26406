"""Plays a trace's node changes: on nodes of its own, or laid over those of the cluster."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import cycle

from k8sim.api import Api, Refused
from k8sim.api.restore import restore
from k8sim.engine import Simulation
from k8sim.faults.outages import Outages
from k8sim.pools.model import NodePool
from k8sim.pools.nodes import pool_node
from k8sim.traces.options import Trace
from k8sim.traces.shaping import NodeChange
from k8sim_events.durations import format_duration
from k8sim_events.errors import InputError
from k8sim_events.facts.nodes import NodeJoined, NodeResized
from k8sim_events.facts.run import FaultStruck
from k8sim_events.objects.gpus import GPU_MILLI, GPU_MODEL
from k8sim_events.objects.node import HOSTNAME, Node
from k8sim_events.objects.quantity import ResourceList, format_amount
from k8sim_events.objects.selectors import parse_selector

USUAL_SIZE: ResourceList = {"cpu": "16", "memory": "64Gi"}


def node_of(change: NodeChange, trace: Trace) -> Node:
    """Labelled as a pool's node is, the pool being the format."""
    size, labels = USUAL_SIZE | trace.size, dict(trace.labels)
    for name, value in (("cpu", change.cpu_millis), ("memory", change.memory_bytes)):
        if value is not None:
            size[name] = format_amount(name, value)
    if change.gpus:
        size[GPU_MILLI] = str(1000 * change.gpus)
    if change.gpu_model:
        labels[GPU_MODEL] = change.gpu_model
    zones = (change.zone,) if change.zone else ()
    node = pool_node(NodePool(pool=trace.format, count=1, size=size, zones=zones, labels=labels), 1)
    node.metadata.name = node.labels[HOSTNAME] = change.name
    return node


class Machines:
    def __init__(
        self, sim: Simulation, api: Api, outages: Outages, trace: Trace, number: int, cause: int
    ) -> None:
        self._sim = sim
        self._api = api
        self._outages = outages
        self._trace = trace
        self._subject = f"Fault/trace-{number}"
        self._cause = cause
        self._early: list[Callable[[], None]] = []
        self._dealt: defaultdict[str, list[Node]] | None = None
        """If the trace is laid over the cluster, the nodes that have each machine's faults."""

    def start(self) -> None:
        for fail in self._early:
            self._sim.after_anyway(-self._sim.now, fail)  # at 0s, after any warm-up

    def lay_over(self, machines: list[str]) -> None:
        """Deal each selected node, also one that joins later, the history of a random machine."""
        sim, selector = self._sim, parse_selector(self._trace.selector)
        dealt = self._dealt = defaultdict(list)
        sim.fresh_stream(self._subject).shuffle(machines)
        deck: Iterator[str] = cycle(machines)

        def deal(_: object, node: Node) -> None:
            if machines and selector.matches(node.labels):
                dealt[next(deck)].append(node)

        for node in sim.state.nodes.values():
            deal(None, node)
        sim.on(NodeJoined, deal)

    def finish(self) -> None:
        if self._dealt is None:
            return
        if not self._dealt:
            raise InputError(f"no node ever matches {self._trace.selector!r}; check the labels")
        if any(len(nodes) > 1 for nodes in self._dealt.values()):
            self._sim.notice(
                f"The cluster had more nodes than the {self._trace.format} trace has machines,"
                " so some nodes shared a history and failed together."
            )

    def play(self, change: NodeChange) -> None:
        node = self._sim.state.nodes.get(change.name)
        if self._dealt is not None:
            if change.change == "fail":
                for each in self._dealt.get(change.name, ()):
                    self._fail(each, change.duration_us)
        elif change.change == "join":
            self._join(change, node)
        elif node and change.change == "fail":
            self._fail(node, change.duration_us)
        elif node:
            size = node_of(change, self._trace).status.allocatable
            if size != node.status.allocatable:
                self._sim.emit(node.ref, NodeResized(size, size), self._cause)

    def _join(self, change: NodeChange, present: Node | None) -> None:
        sim, api = self._sim, self._api
        if present and self._trace.loop and not sim.settling:
            return
        manifest = node_of(change, self._trace)
        try:
            if sim.settling:  # for its heartbeat's phase
                restore(sim, api, api.admit(manifest), self._cause)
            else:
                api.create(manifest, self._cause)
        except Refused as refusal:
            raise InputError(f"the trace's node {change.name}: {refusal}") from None
        if change.cpu_millis is None and not self._trace.size:
            size = " and ".join(f"{name}={value}" for name, value in USUAL_SIZE.items())
            sim.notice(f"The trace gives no sizes, so its nodes have {size}; set `size`.")
        node = sim.state.nodes[change.name]
        self._later(change.duration_us, lambda: self._leave(node))

    def _leave(self, node: Node) -> None:
        if self._has(node):
            self._api.delete(node, self._strike(f"take away {node.name}"), "the trace")

    def _fail(self, node: Node, duration: int | None) -> None:
        if self._sim.settling:  # it must not meet a half-built cluster
            self._early.append(lambda: self._fail(node, duration))
        elif self._has(node):
            length = "" if duration is None else f" for {format_duration(duration)}"
            cause = self._strike(f"fail {node.name}{length}")
            self._outages.hold(node, cause)
            self._later(duration, lambda: self._outages.release(node, cause))

    def _has(self, node: Node) -> bool:
        return self._sim.state.nodes.get(node.name) is node

    def _strike(self, text: str) -> int:
        return self._sim.emit(self._subject, FaultStruck(text), None)

    def _later(self, delay: int | None, call: Callable[[], None]) -> None:
        if delay is not None:
            self._sim.after_anyway(delay + self._sim.head_start, call)
