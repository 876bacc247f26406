"""Which trials a settled cluster calls for, and the step that each one takes."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from k8sim.audits.model import Exposure, Target
from k8sim.audits.serving import Serving
from k8sim_events.durations import MINUTE, format_duration
from k8sim_events.objects.node import CONTROL_PLANE_ROLES, LEGACY_ZONE, ZONE
from k8sim_events.state import State

STRIKES_AT = MINUTE
DRAIN_TIMEOUT = "10m"
_DRAIN_FLAGS = f"--ignore-daemonsets --delete-emptydir-data --force --timeout={DRAIN_TIMEOUT}"


def step(target: Target) -> dict[str, Any]:
    """As a scenario's timeline has it."""
    at = format_duration(STRIKES_AT)
    if target.action == "drain":
        which = f"-l {target.selector}" if target.selector else target.name
        return {"at": at, "kubectl": f"drain {which} {_DRAIN_FLAGS}"}
    nodes = {"selector": target.selector} if target.selector else {"nodes": list(target.nodes)}
    return {"at": at, "fail": nodes}


def until(target: Target, watch_us: int) -> int:
    """A zone's nodes are tainted, or drained, one after another, so it gets a minute for each."""
    return STRIKES_AT + watch_us + (len(target.nodes) * MINUTE if target.scope == "zone" else 0)


def exposures(serving: Serving) -> list[Exposure]:
    """The workloads that are up, and would not be without their one or two fullest nodes."""
    found = {}
    for name in serving.names:
        spread = Counter(pod.node for pod in serving.pods[name].values() if pod.serving)
        left, nodes = spread.total(), []
        for node, count in spread.most_common(2):
            if left >= serving.minimum:
                left -= count
                nodes.append(node)
        if nodes and left < serving.minimum and serving.desired(name):
            found[name] = Exposure(name, tuple(sorted(nodes)))
    return [
        each
        for name, each in found.items()
        if not any(
            other in found and found[other].nodes == each.nodes
            for other in serving.behind.get(name, ())
        )
    ]


def targets(state: State, exposed: list[Exposure], most_pairs: int) -> Iterator[Target]:
    """Zones come first, as they take longest."""
    for (key, zone), nodes in zones(state).items():
        yield Target("lose", "zone", zone, nodes, f"{key}={zone}")
        if len(nodes) < len(state.nodes):
            yield Target("drain", "zone", zone, nodes, f"{key}={zone}")
    for name in state.nodes:
        yield Target("lose", "node", name, (name,))
        yield Target("drain", "node", name, (name,))
    masters = sorted(
        name for name, node in state.nodes.items() if node.labels.keys() & CONTROL_PLANE_ROLES
    )
    shared = Counter(each.nodes for each in exposed if len(each.nodes) == 2)
    pairs = [tuple(masters[:2])] * (len(masters) > 1) + [pair for pair, _ in shared.most_common()]
    for pair in list(dict.fromkeys(pairs))[:most_pairs]:
        yield Target("lose", "pair", " + ".join(pair), pair)


def zones(state: State) -> dict[tuple[str, str], tuple[str, ...]]:
    """Nodes by zone label and value. The old label counts where no node has the new one."""
    key = ZONE if any(ZONE in node.labels for node in state.nodes.values()) else LEGACY_ZONE
    found = defaultdict(list)
    for name, node in state.nodes.items():
        if zone := node.labels.get(key):
            found[key, zone].append(name)
    return {zone: tuple(found[zone]) for zone in sorted(found)}
