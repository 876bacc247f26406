"""Node failures: one-off, and at random."""

from collections import Counter
from collections.abc import Sequence

from k8sim.engine import Process, Simulation
from k8sim.engine.distributions import Distribution
from k8sim.scenario.fault_model import Fail, Fault
from k8sim_events.durations import format_duration, parse_duration
from k8sim_events.errors import InputError
from k8sim_events.facts.nodes import NodeFailed, NodeJoined, NodeRecovered
from k8sim_events.facts.objects import Relabelled
from k8sim_events.facts.run import FaultStruck
from k8sim_events.objects.node import Node
from k8sim_events.objects.selectors import parse_selector
from k8sim_events.state import State


def describe(fail: Fail) -> str:
    target = ", ".join(fail.nodes) or fail.selector or "every node"
    return f"fail {target}" + ("" if fail.duration is None else f" for {fail.duration}")


def select_nodes(state: State, fail: Fail) -> list[str]:
    """A target that matches nothing is an error: it would otherwise look like a perfect score."""
    if missing := [name for name in fail.nodes if name not in state.nodes]:
        some = ", ".join(list(state.nodes)[:5]) or "none"
        raise InputError(f"there is no node {missing[0]!r} by then; nodes include: {some}")
    selector = parse_selector(fail.selector or "")
    names = fail.nodes or [name for name, n in state.nodes.items() if selector.matches(n.labels)]
    if not names:
        raise InputError(f"no node matches {fail.selector!r} by then; check the nodes' labels")
    return list(dict.fromkeys(names))


class Outages:
    """A node is down for as long as any fault holds it."""

    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._holds: Counter[str] = Counter()

    def strike(self, names: Sequence[str], fail: Fail, cause: int) -> Process:
        duration = None if fail.duration is None else parse_duration(fail.duration)
        return self.hold([self._sim.state.nodes[name] for name in names], duration, cause)

    def hold(self, nodes: Sequence[Node], duration: int | None, cause: int) -> Process:
        sim = self._sim
        for node in nodes:
            machine = sim.state.machines[node.name]
            if not machine.powered and not self._holds[node.uid]:
                self._holds[node.uid] += 1  # it was down in the dump, and stays so
            self._holds[node.uid] += 1
            if machine.powered:
                sim.emit(node.ref, NodeFailed("power"), cause)
        if duration is None:
            return
        yield sim.env.timeout(duration)
        for node in nodes:
            self._holds[node.uid] -= 1
            if not self._holds[node.uid] and sim.state.nodes.get(node.name) is node:
                sim.emit(node.ref, NodeRecovered("power"), cause)


class RandomFault:
    """Each node has a stream of its own, so that variants of a scenario meet the same failures."""

    def __init__(self, sim: Simulation, outages: Outages, fault: Fault, number: int) -> None:
        self._sim = sim
        self._outages = outages
        self._fail = fault.fail
        self._selector = parse_selector(fault.fail.selector or "")
        self._up, self._down = (
            Distribution(span) if isinstance(span, str) else span
            for span in (fault.mtbf, fault.mttr)
        )
        self._number = number
        self._covered: dict[str, str] = {}
        for node in sim.state.nodes.values():
            self._cover(None, node)
        sim.on((NodeJoined, Relabelled), self._cover, kind="Node")

    def check_matched(self) -> None:
        missing = set(self._fail.nodes) - set(self._covered.values())
        if missing or not self._covered:
            target = ", ".join(sorted(missing)) or self._fail.selector
            raise InputError(
                f"fault {self._number}: no node ever matches {target!r}; check names and labels"
            )

    def _selects(self, node: Node) -> bool:
        names = self._fail.nodes
        return node.name in names if names else self._selector.matches(node.labels)

    def _cover(self, _: object, node: Node) -> None:
        if node.uid not in self._covered and self._selects(node):
            self._covered[node.uid] = node.name
            self._sim.env.process(self._afflict(node))

    def _afflict(self, node: Node) -> Process:
        sim = self._sim
        chance = sim.fresh_stream(f"fault/{self._number}/{node.name}")
        while True:
            yield sim.env.timeout(self._up.draw(chance))
            if sim.state.nodes.get(node.name) is not node:
                return
            duration = self._down.draw(chance)
            if self._selects(node):
                text = describe(Fail(nodes=(node.name,), duration=format_duration(duration)))
                struck = sim.emit(f"Fault/{self._number}", FaultStruck(text), None)
                yield from self._outages.hold([node], duration, struck)
