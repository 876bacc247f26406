"""Questions about one pod and one node, for the plugins, DaemonSets and kubelet admission."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from k8sim_events.objects.node import Node
from k8sim_events.objects.placement import NodeSelector, Taint, Toleration, toleration_for
from k8sim_events.objects.pod import PodSpec

BARRING_EFFECTS = ("NoSchedule", "NoExecute")
NAME_FIELD = "metadata.name"
ANY_ADDRESS = "0.0.0.0"


class HostPort(NamedTuple):
    ip: str
    protocol: str
    port: int

    def clashes_with(self, other: "HostPort") -> bool:
        return (
            self.port == other.port
            and self.protocol == other.protocol
            and (self.ip == other.ip or ANY_ADDRESS in (self.ip, other.ip))
        )


def required_node_affinity(spec: PodSpec) -> NodeSelector | None:
    affinity = spec.affinity and spec.affinity.node_affinity
    return affinity.required if affinity else None


def pinned_node(spec: PodSpec) -> str | None:
    """The node that a DaemonSet's pod names in its affinity. Mirrors GetTargetNodeName."""
    required = required_node_affinity(spec)
    for term in required.node_selector_terms if required else ():
        for rule in term.match_fields:
            if rule.key == NAME_FIELD and rule.operator == "In" and len(rule.values) == 1:
                return rule.values[0]
    return None


def matches_node(spec: PodSpec, node: Node) -> bool:
    """Whether the node passes the pod's nodeSelector and required node affinity."""
    required = required_node_affinity(spec)
    return spec.node_selector.items() <= node.labels.items() and (
        required is None or required.matches(node.name, node.labels)
    )


def untolerated_taint(
    taints: Iterable[Taint],
    tolerations: Collection[Toleration],
    effects: Collection[str] = BARRING_EFFECTS,
) -> Taint | None:
    """The first taint with one of these effects that is not tolerated."""
    for taint in taints:
        if taint.effect in effects and toleration_for(taint, tolerations) is None:
            return taint
    return None


def with_tag(image: str) -> str:
    """An image's name as the scheduler looks for it on a node."""
    return image if ":" in image.rpartition("/")[2] else f"{image}:latest"


def host_ports(spec: PodSpec) -> tuple[HostPort, ...]:
    """The ports that a pod holds on its node: those of its app containers and sidecars."""
    sidecars = [container for container in spec.init_containers if container.is_sidecar]
    return tuple(
        HostPort(port.host_ip or ANY_ADDRESS, port.protocol or "TCP", port.host_port)
        for container in (*sidecars, *spec.containers)
        for port in container.ports
        if port.host_port > 0
    )


def ports_clash(wanted: Collection[HostPort], taken: Iterable[HostPort]) -> bool:
    return any(port.clashes_with(other) for other in taken for port in wanted)
