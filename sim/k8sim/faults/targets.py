"""Whom a fault can strike, sorted into the units that fail as one."""

import math
from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from heapq import heappop, heappush
from itertools import chain, count
from typing import TypeAlias

from k8sim.engine import Simulation
from k8sim.faults.model import NODE_KINDS, POD_KINDS, Fail
from k8sim_events.errors import InputError
from k8sim_events.facts import Event
from k8sim_events.facts.nodes import NodeDeleted, NodeJoined
from k8sim_events.facts.objects import Relabelled
from k8sim_events.facts.pods import PodCreated, PodFinished, PodRemoved, PodStarted, PodTerminating
from k8sim_events.objects.node import REPLACES, Node
from k8sim_events.objects.selectors import parse_selector
from k8sim_events.state import LivePod

Target: TypeAlias = Node | LivePod


def origin(node: Node) -> str:
    return node.annotations.get(REPLACES, node.name)


class Targets:
    """A unit's key names its streams, so it must be the same in every variant of a scenario.

    That is a node's name, a label's value, or a pod's seat among the replicas of its workload:
    the names of pods change with every edit to their template.
    """

    def __init__(self, sim: Simulation, fail: Fail) -> None:
        self.units: dict[str, dict[str, Target]] = {}
        self._sim = sim
        self._fail = fail
        self._selector = parse_selector(fail.selector or "")
        self._unseen = dict.fromkeys(fail.nodes or fail.pods)
        self._matched = False
        self._unlabelled = False
        self._key_of: dict[str, str] = {}
        self._seats = _Seats()
        self._appeared: Callable[[str], object] = lambda _: None
        if fail.kind in NODE_KINDS:
            for node in sim.state.nodes.values():
                self._note(None, node)
        elif fail.kind in POD_KINDS:
            for pod in sorted(sim.state.select_pods(self._selector), key=lambda pod: pod.born):
                self._note(None, pod)
        else:
            self.units[""], self._matched = {}, True

    def follow(self, appeared: Callable[[str], object]) -> None:
        """Keep up with the cluster from now on, and report each unit that gains a first member."""
        self._appeared = appeared
        if self._fail.kind in NODE_KINDS:
            self._sim.on((NodeJoined, NodeDeleted, Relabelled), self._note, kind="Node")
        elif self._fail.kind in POD_KINDS:
            changes = (PodCreated, PodStarted, PodTerminating, PodFinished, PodRemoved, Relabelled)
            self._sim.on(changes, self._note, kind="Pod")

    def choose(self, stream: str) -> list[Target]:
        """The members of every unit, or of `count` of them.

        Each unit draws its own lot, so a variant with more nodes loses mostly the same ones.
        """
        keys, wanted = list(self.units), self._fail.count
        if isinstance(wanted, str):
            wanted = math.ceil(Fraction(wanted.removesuffix("%")) * len(keys) / 100)
        if wanted is not None:
            lots = sorted(keys, key=lambda key: self._sim.fresh_stream(f"{stream}/{key}").random())
            chosen = set(lots[:wanted])
            keys = [key for key in keys if key in chosen]
        return list(chain.from_iterable(self.units[key].values() for key in keys))

    def require_match(self, *, ever: bool = False) -> None:
        """A target that matches nothing is an error: it would look like a perfect score."""
        fail, state = self._fail, self._sim.state
        noun = "node" if fail.kind in NODE_KINDS else "pod"
        if self._unseen and not ever:
            names = state.nodes if noun == "node" else (pod.name for pod in state.pods.values())
            some = ", ".join(list(names)[:5]) or "none"
            missing = next(iter(self._unseen))
            raise InputError(f"there is no {noun} {missing!r} by then; {noun}s include: {some}")
        if self._unseen or not self._matched:
            target = repr(", ".join(self._unseen or fail.nodes or fail.pods) or fail.selector)
            target += f" in {fail.namespace}" if fail.namespace else ""
            target += f" with the node label {fail.together}" if fail.together else ""
            found = f"ever matches {target}" if ever else f"matches {target} by then"
            raise InputError(f"no {noun} {found}; check the {noun}s' names and labels")
        if self._unlabelled:
            self._sim.notice(f"`{fail}` spares the nodes that lack the label {fail.together}.")

    def _note(self, _: Event | None, target: Target) -> None:
        ref = target.ref
        before, key = self._key_of.get(ref), self._key(target)
        if key == before:
            return
        if before is not None:
            del self._key_of[ref], self.units[before][ref]
            if not self.units[before]:
                del self.units[before]
        if key is None:
            self._seats.leave(ref)
            return
        self._key_of[ref] = key
        self.units.setdefault(key, {})[ref] = target
        self._appeared(key)

    def _key(self, target: Target) -> str | None:
        """None for one that the fault cannot strike now."""
        nodes, label = self._sim.state.nodes, self._fail.together
        if not self._selects(target):
            return None
        if isinstance(target, Node):
            node = target if nodes.get(target.name) is target else None
        else:
            node = nodes.get(target.node) if target.active and target.phase == "Running" else None
        if node and label and label not in node.labels:
            self._unlabelled = True
            return None
        self._matched = self._matched or node is not None or not label
        if node is None:
            return None
        if label:
            return f"{label}={node.labels[label]}"
        return origin(target) if isinstance(target, Node) else self._seats.take(target)

    def _selects(self, target: Target) -> bool:
        fail = self._fail
        if isinstance(target, LivePod) and fail.namespace not in ("", target.namespace):
            return False
        if not (listed := fail.nodes or fail.pods):
            return self._selector.matches(target.labels)
        names = (target.name, origin(target)) if isinstance(target, Node) else (target.name,)
        for name in names:
            self._unseen.pop(name, None)
        return any(name in listed for name in names)


class _Seats:
    """Each pod has the lowest number that no other pod of its workload has."""

    def __init__(self) -> None:
        self._taken: dict[str, tuple[str, int]] = {}
        self._vacated: defaultdict[str, list[int]] = defaultdict(list)
        self._fresh: defaultdict[str, count[int]] = defaultdict(count)

    def take(self, pod: LivePod) -> str:
        if not pod.workload:
            return pod.ref
        if pod.ref not in self._taken:
            vacated = self._vacated[pod.workload]
            seat = heappop(vacated) if vacated else next(self._fresh[pod.workload])
            self._taken[pod.ref] = pod.workload, seat
        return "{}/{}".format(*self._taken[pod.ref])

    def leave(self, ref: str) -> None:
        if ref in self._taken:
            workload, seat = self._taken.pop(ref)
            heappush(self._vacated[workload], seat)
