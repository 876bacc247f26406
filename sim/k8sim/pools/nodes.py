"""The nodes of a pool."""

from msgspec.structs import replace

from k8sim.manifests import convert
from k8sim.pools.model import NodePool
from k8sim_events.errors import InputError
from k8sim_events.objects.meta import ObjectMeta
from k8sim_events.objects.node import HOSTNAME, POOL, ZONE, Node, NodeSpec, NodeStatus
from k8sim_events.objects.placement import Taint, parse_taint
from k8sim_events.objects.quantity import amounts

TO_BE_DELETED = "ToBeDeletedByClusterAutoscaler"
DELETION_CANDIDATE = "DeletionCandidateOfClusterAutoscaler"
_PASSING_TAINTS = (
    TO_BE_DELETED,
    DELETION_CANDIDATE,
    "node.kubernetes.io/",
    "node.cloudprovider.kubernetes.io/",
    *(
        f"{kind}-taint.cluster-autoscaler.kubernetes.io/"
        for kind in ("ignore", "startup", "status")
    ),
)
_KUBELET_LABELS = {"kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64"}
_NODE_INFO = {"kubeletVersion": "v1.34.3", "operatingSystem": "linux", "architecture": "amd64"}
_DEFAULT_SIZE = {"pods": "110", "ephemeral-storage": "100Gi"}


def pool_node(pool: NodePool, number: int) -> Node:
    """The pool's node of this number, from 1, with the labels that its kubelet would set."""
    name = f"{pool.pool}-{number}"
    labels = {**_KUBELET_LABELS, HOSTNAME: name, POOL: pool.pool}
    if pool.zones:
        labels[ZONE] = pool.zones[(number - 1) % len(pool.zones)]
    size = {**_DEFAULT_SIZE, **pool.size}
    return Node(
        metadata=ObjectMeta(name, labels=labels | pool.labels, annotations=pool.node_annotations),
        spec=NodeSpec(tuple(map(_taint, pool.taints))),
        status=NodeStatus(capacity=size, allocatable=size, node_info=_NODE_INFO),
    )


def node_like(node: Node, name: str) -> Node:
    """`node` as it was when new, under another name and with no images."""
    labels = {
        key: name if _names_node(key, value, node) else value for key, value in node.labels.items()
    }
    taints = (taint for taint in node.spec.taints if not taint.key.startswith(_PASSING_TAINTS))
    return Node(
        metadata=ObjectMeta(name, labels=labels, annotations=node.annotations),
        spec=NodeSpec(tuple(taints)),
        status=replace(node.status, conditions=(), images=(), addresses=None),
    )


def _names_node(key: str, value: str, node: Node) -> bool:
    """Drivers of local disks label a node with its name too, as in `openebs.io/nodename`."""
    return key == HOSTNAME or (value == node.name and "node" in key.rpartition("/")[2])


def check_pool(pool: NodePool) -> None:
    if missing := {"cpu", "memory"} - set(amounts(pool.size)):
        raise InputError(
            f"`size` lacks {' and '.join(sorted(missing))}; write it as {{cpu: 4, memory: 16Gi}}"
        )


def _taint(given: str | dict[str, str]) -> Taint:
    return parse_taint(given) if isinstance(given, str) else convert(given, Taint, "taints")
