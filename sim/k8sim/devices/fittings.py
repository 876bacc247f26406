"""What the drivers on a node would publish: its slices, its CSINode and its storage capacity."""

import re
from collections.abc import Iterator
from typing import TypeAlias

from msgspec.structs import replace

from k8sim.engine import Simulation
from k8sim_events.errors import InputError
from k8sim_events.facts import Event
from k8sim_events.facts.objects import ObjectCreated, ObjectDeleted
from k8sim_events.objects.csi import (
    AttachLimit,
    CSINode,
    CsiNodeSpec,
    CSIStorageCapacity,
    NodeDriver,
)
from k8sim_events.objects.devices import Pool, ResourceSlice
from k8sim_events.objects.meta import ObjectMeta
from k8sim_events.objects.node import ATTACH_LIMITS, LIKE, REPLACES, Node
from k8sim_events.objects.selectors import LabelSelector

Fitting: TypeAlias = ResourceSlice | CSINode | CSIStorageCapacity
"""What a driver publishes about one node."""

_KINDS = ("ResourceSlice", "CSINode", "CSIStorageCapacity")
_LIMIT = re.compile(r"\s*([A-Za-z0-9][A-Za-z0-9.-]*)=([0-9]{1,10})\s*")


class Fittings:
    """It answers for any node, whether or not that has joined."""

    def __init__(self, sim: Simulation) -> None:
        self.patterns: dict[str, ResourceSlice] = {}
        self._state = sim.state
        self._originals: dict[str, dict[str, Fitting]] = {}
        """By node and ref, as first published. They outlive the node, as its copies may."""
        for kind in _KINDS:
            sim.on((ObjectCreated, ObjectDeleted), self._note, kind=kind)

    def of(self, node: Node) -> Iterator[Fitting]:
        """Of two with one ref, the first stands."""
        for pattern in list(self.patterns.values()):
            selector = pattern.spec.node_selector
            if selector is None or selector.matches(node.name, node.labels):
                name = f"{node.name}-{pattern.name}"
                yield _slice_for(node, pattern, name, Pool(name, 1, 1))
        if ATTACH_LIMITS in node.annotations:
            yield _csi_node_for(node, _stated_drivers(node))
        if model := next(filter(self._originals.get, _models(node)), None):
            for original in list(self._originals[model].values()):
                yield _copy_for(node, model, original)

    def _note(self, event: Event, published: Fitting) -> None:
        gone = isinstance(event, ObjectDeleted)
        if isinstance(published, ResourceSlice) and published.is_pattern:
            self.patterns[published.name] = published
            if gone:
                del self.patterns[published.name]
            return
        node = next(filter(None, map(self._state.nodes.get, node_names(published))), None)
        if node is None or (_models(node) and self._state.settled):
            return
        if gone:
            self._originals.get(node.name, {}).pop(published.ref, None)
        elif published.name.removeprefix(f"{node.name}-") not in self.patterns:
            self._originals.setdefault(node.name, {})[published.ref] = published.detached()


def node_names(fitting: Fitting) -> list[str]:
    """Names among which is that of its node, if it is about one alone."""
    if isinstance(fitting, CSIStorageCapacity):
        return list(fitting.node_topology.match_labels.values()) if fitting.node_topology else []
    return [fitting.name if isinstance(fitting, CSINode) else fitting.spec.node_name]


def _models(node: Node) -> list[str]:
    return [node.annotations[key] for key in (REPLACES, LIKE) if key in node.annotations]


def _copy_for(node: Node, model: str, original: Fitting) -> Fitting:
    def renamed(name: str) -> str:
        return name.replace(model, node.name, 1) if model in name else f"{node.name}-{name}"

    if isinstance(original, CSINode):
        return _csi_node_for(node, original.spec.drivers)
    if isinstance(original, ResourceSlice):
        pool = replace(original.spec.pool, name=renamed(original.spec.pool.name))
        return _slice_for(node, original, renamed(original.name), pool)
    assert original.node_topology
    labels = original.node_topology.match_labels
    place = LabelSelector({k: node.name if v == model else v for k, v in labels.items()})
    meta = _owned_by(node, renamed(original.name), original)
    return replace(original, metadata=meta, node_topology=place)


def _slice_for(node: Node, like: ResourceSlice, name: str, pool: Pool) -> ResourceSlice:
    spec = replace(like.spec, pool=pool, node_name=node.name, node_selector=None, all_nodes=False)
    return replace(like, metadata=_owned_by(node, name, like), spec=spec)


def _csi_node_for(node: Node, drivers: tuple[NodeDriver, ...]) -> CSINode:
    return CSINode(
        api_version=CSINode.versions[0],
        metadata=ObjectMeta(node.name, owner_references=(node.as_owner(),)),
        spec=CsiNodeSpec(tuple(replace(driver, node_id=node.name) for driver in drivers)),
    )


def _stated_drivers(node: Node) -> tuple[NodeDriver, ...]:
    limits = [_LIMIT.fullmatch(part) for part in node.annotations[ATTACH_LIMITS].split(",")]
    if not all(limits):
        raise InputError(f"{node.ref}: write the annotation {ATTACH_LIMITS} as ebs.csi.aws.com=25")
    return tuple(NodeDriver(m[1], allocatable=AttachLimit(int(m[2]))) for m in limits if m)


def _owned_by(node: Node, name: str, like: Fitting) -> ObjectMeta:
    return ObjectMeta(name, like.namespace, labels=like.labels, owner_references=(node.as_owner(),))
