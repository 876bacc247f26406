"""Node groups: each is one zone's part of a pool, as Cluster Autoscaler's FAQ advises."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from math import isclose

from k8sim.devices.fittings import Fitting, node_names
from k8sim.manifests import Bundle
from k8sim.node_autoscaler.model import SelectedGroup
from k8sim.pools.model import PRICE, NodePool, Scaling
from k8sim.pools.nodes import node_like, pool_node
from k8sim_events.errors import InputError, located
from k8sim_events.objects.node import ATTACH_LIMITS, HOSTNAME, LIKE, ZONE, Node
from k8sim_events.objects.quantity import Amounts, amounts
from k8sim_events.objects.selectors import parse_selector
from k8sim_events.wording import did_you_mean

DEFAULT_BOOT = "3m"
_ZONAL = ("zone", "zone-id")
"""How the labels end that name a zone, such as topology.ebs.csi.aws.com/zone."""
_NAMING_LABELS = {
    *("alpha.eksctl.io/instance-id", "alpha.eksctl.io/nodegroup-name", "lifecycle"),
    *("eks.amazonaws.com/nodegroup", "k8s.amazonaws.com/eniConfig", "kops.k8s.io/instancegroup"),
    *("agentpool", "kubernetes.azure.com/agentpool"),
}
"""Those that tell groups apart, and that the clouds' comparators pass over."""


@dataclass(eq=False)
class Group:
    name: str
    pool: str
    scaling: Scaling
    template: Node
    founders: list[str]
    """Its nodes in the starting cluster."""
    min: int
    max: int
    numbers: Iterator[int]
    """For the names of new nodes."""
    nodes: dict[str, Node] = field(default_factory=dict)

    @property
    def ref(self) -> str:
        return f"NodeGroup/{self.name}"

    @property
    def zone(self) -> str:
        return self.template.labels.get(ZONE, "")

    @property
    def capacity(self) -> Amounts:
        return amounts(self.template.status.capacity or self.template.status.allocatable)

    @property
    def price(self) -> float | None:
        try:
            return float(self.template.annotations[PRICE])
        except (KeyError, ValueError):
            return None

    def is_like(self, other: "Group") -> bool:
        """Whether their nodes are of one type. Mirrors IsCloudProviderNodeInfoSimilar."""
        if self.pool == other.pool:
            return True
        ours, theirs = (_telling_labels(each.template) for each in (self, other))
        rooms = [amounts(each.template.status.allocatable) for each in (self, other)]
        return (
            ours == theirs
            and _close(self.capacity, other.capacity, lambda name: 0.015 * (name == "memory"))
            and _close(rooms[0], rooms[1], lambda _: 0.05)
        )


def _telling_labels(node: Node) -> dict[str, str]:
    ignored = (*_ZONAL, HOSTNAME)
    labels = node.labels.items()
    return {k: v for k, v in labels if not k.endswith(ignored) and k not in _NAMING_LABELS}


def _close(ours: Amounts, theirs: Amounts, tolerance: Callable[[str], float]) -> bool:
    return ours.keys() == theirs.keys() and all(
        isclose(amount, theirs[name], rel_tol=tolerance(name)) for name, amount in ours.items()
    )


def gpus(resources: Amounts) -> list[str]:
    """The names of those resources that are GPUs."""
    return [name for name, amount in resources.items() if amount and name.endswith("/gpu")]


def node_groups(
    pools: Sequence[NodePool], selected: Sequence[SelectedGroup], cluster: Bundle
) -> list[Group]:
    groups: list[Group] = []
    for pool in pools:
        if pool.max is not None:
            groups += _of_pool(pool)
    for given in selected:
        with located(f"group {given.name}"):
            groups += _of_selection(given, cluster)
    return groups


def _of_pool(pool: NodePool) -> Iterator[Group]:
    zones = len(pool.zones) or 1
    parts = [
        (
            pool_node(pool, first),
            [f"{pool.pool}-{number}" for number in range(first, pool.count + 1, zones)],
        )
        for first in range(1, zones + 1)
    ]
    return _deal(pool.pool, pool, parts)


def _of_selection(given: SelectedGroup, cluster: Bundle) -> Iterator[Group]:
    selector = parse_selector(given.selector)
    nodes = {
        node.name: node
        for document in cluster.documents
        if isinstance(node := document.manifest, Node) and selector.matches(node.labels)
    }
    if not nodes:
        raise InputError(f"no node matches {given.selector!r}; check the nodes' labels")
    if given.template and given.template not in nodes:
        hint = did_you_mean(given.template, nodes)
        raise InputError(f"the template {given.template!r} is not among its nodes{hint}")
    by_zone: dict[str, list[str]] = {}
    for name, node in nodes.items():
        by_zone.setdefault(node.labels.get(ZONE, ""), []).append(name)
    # The fullest zones come first, to be dealt the larger shares.
    zones = sorted(by_zone, key=lambda zone: (-len(by_zone[zone]), zone))
    fittings = (each.manifest for each in cluster.documents if isinstance(each.manifest, Fitting))
    fitted = {name for each in fittings for name in node_names(each)}
    parts = []
    for zone in zones:
        local = nodes[by_zone[zone][0]]
        model = nodes.get(given.template, local)
        template = node_like(model, model.name)
        meta = template.metadata
        meta.labels |= {k: v for k, v in local.labels.items() if k.endswith(_ZONAL)}
        kept = {k: v for k, v in meta.annotations.items() if k in (PRICE, ATTACH_LIMITS)}
        if model.name in fitted:
            kept[LIKE] = model.name
        meta.annotations = kept | given.node_annotations
        parts.append((template, by_zone[zone]))
    return _deal(given.name, given, parts)


def _deal(pool: str, scaling: Scaling, parts: list[tuple[Node, list[str]]]) -> Iterator[Group]:
    zones = len(parts)
    for turn, (template, founders) in enumerate(parts):
        least, most = (len(range(turn, total, zones)) for total in (scaling.min, scaling.max or 0))
        name = f"{pool}-{template.labels.get(ZONE)}" if zones > 1 else pool
        numbers = iter(range(turn + 1 + zones * len(founders), 2**63, zones))
        yield Group(name, pool, scaling, template, founders, least, most, numbers)
