"""A node, and the labels and taints that Kubernetes itself puts on nodes."""

from msgspec import field

from k8sim_events.objects.meta import (
    Carried,
    Condition,
    KubeObject,
    Model,
    Status,
    find_condition,
)
from k8sim_events.objects.placement import Taint
from k8sim_events.objects.quantity import ResourceList

HOSTNAME = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
REGION = "topology.kubernetes.io/region"
LEGACY_ZONE = "failure-domain.beta.kubernetes.io/zone"
LEGACY_REGION = "failure-domain.beta.kubernetes.io/region"
POOL = "pool"
CONTROL_PLANE_ROLES = ("node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master")

REPLACES = "sim/replaces"
"""On a replacement node: the name of the first node in its line, for which it stands in."""
LIKE = "sim/like"
"""On a node that was copied from another: the node whose drivers it has."""
ATTACH_LIMITS = "sim/attach-limits"
"""On a node that is to publish a CSINode: `driver=count`, with commas between."""

NOT_READY = "node.kubernetes.io/not-ready"
UNREACHABLE = "node.kubernetes.io/unreachable"
UNSCHEDULABLE = "node.kubernetes.io/unschedulable"
OUT_OF_SERVICE = "node.kubernetes.io/out-of-service"
CONDITION_TAINTS = {
    "MemoryPressure": "node.kubernetes.io/memory-pressure",
    "DiskPressure": "node.kubernetes.io/disk-pressure",
    "PIDPressure": "node.kubernetes.io/pid-pressure",
    "NetworkUnavailable": "node.kubernetes.io/network-unavailable",
}


class NodeSpec(Model):
    taints: tuple[Taint, ...] = ()
    unschedulable: bool = False
    config_source: Carried = None
    external_id: str = field(name="externalID", default="")
    pod_cidr: str = field(name="podCIDR", default="")
    pod_cidrs: tuple[str, ...] = field(name="podCIDRs", default=())
    provider_id: str = field(name="providerID", default="")


class NodeImage(Status):
    names: tuple[str, ...] = ()
    size_bytes: int = 0


class NodeStatus(Status):
    capacity: ResourceList = {}
    allocatable: ResourceList = {}
    conditions: tuple[Condition, ...] = ()
    images: tuple[NodeImage, ...] = ()
    addresses: Carried = None
    node_info: Carried = None


class Node(KubeObject):
    plural = "nodes"
    short_names = ("no",)
    namespaced = False

    spec: NodeSpec = field(default_factory=NodeSpec)
    status: NodeStatus = field(default_factory=NodeStatus)

    @property
    def readiness(self) -> str:
        """The status of the Ready condition: True, False or Unknown; empty if never reported."""
        condition = find_condition(self.status.conditions, "Ready")
        return condition.status if condition else ""

    @property
    def failure_zone(self) -> tuple[str, str]:
        """Region and zone as the scheduler and the node controller group nodes."""
        labels = self.labels
        return (
            labels.get(LEGACY_REGION, labels.get(REGION, "")),
            labels.get(LEGACY_ZONE, labels.get(ZONE, "")),
        )
