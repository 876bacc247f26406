"""`describe node`."""

from k8sim_events.objects.node import Node
from k8sim_events.objects.quantity import Amounts, amounts, format_amount
from k8sim_events.objects.requests import add_amounts, pod_limits
from k8sim_events.state import LivePod, State
from k8sim_events.views.columns import node_roles
from k8sim_events.views.describe.sheet import (
    Line,
    Lines,
    field,
    grid,
    identity,
    resources,
    section,
    stacked,
    tags,
    timestamp,
)
from k8sim_events.views.text import human_duration
from k8sim_events.views.top import percent

_ALWAYS_SHOWN = ("cpu", "memory", "ephemeral-storage")
_SYSTEM_INFO = {
    "kernelVersion": "Kernel Version",
    "osImage": "OS Image",
    "operatingSystem": "Operating System",
    "architecture": "Architecture",
    "containerRuntimeVersion": "Container Runtime Version",
    "kubeletVersion": "Kubelet Version",
}
_POD_HEADINGS = ("CPU Requests", "CPU Limits", "Memory Requests", "Memory Limits", "Age")


def describe_node(state: State, node: Node) -> Lines:
    yield from identity(node)
    yield "Roles:", node_roles(node)
    yield from tags(node)
    yield "CreationTimestamp:", timestamp(node.metadata.creation_timestamp)
    yield from stacked("Taints", sorted(node.spec.taints, key=lambda t: (t.effect, t.key)))
    yield "Unschedulable:", str(node.spec.unschedulable).lower()
    conditions = (
        (each.type, each.status, timestamp(each.last_transition_time), each.reason, each.message)
        for each in node.status.conditions
    )
    headings = ("Type", "Status", "LastTransitionTime", "Reason", "Message")
    yield from section("Conditions", grid(headings, conditions))
    if addresses := node.status.addresses:
        yield from section(
            "Addresses", ((f"{a.get('type')}:", a.get("address")) for a in addresses)
        )
    yield from resources("Capacity", node.status.capacity)
    yield from resources("Allocatable", node.status.allocatable)
    if info := node.status.node_info:
        known = ((f"{title}:", info[key]) for key, title in _SYSTEM_INFO.items() if info.get(key))
        yield from section("System Info", known)
    yield from field("PodCIDR", node.spec.pod_cidr)
    yield from field("ProviderID", node.spec.provider_id)
    pods = [pod for _, pod in sorted(state.pods_on(node.name).items()) if not pod.finished]
    yield from _allocation(state, pods, amounts(node.status.allocatable or node.status.capacity))


def _allocation(state: State, pods: list[LivePod], room: Amounts) -> Lines:
    requested: Amounts = {}
    limited: Amounts = {}
    rows = []
    for pod in pods:
        requests, limits = pod.shape.requests, pod_limits(pod.spec)
        add_amounts(requested, requests)
        add_amounts(limited, limits)
        shares = [
            cell for name in ("cpu", "memory") for cell in _shares(name, requests, limits, room)
        ]
        rows.append((pod.namespace, pod.name, *shares, human_duration(state.now - pod.created_at)))
    yield "Non-terminated Pods:", f"({len(pods)} in total)"
    yield from list(section("", grid(("Namespace", "Name", *_POD_HEADINGS), rows)))[1:]
    others = sorted(room.keys() - {*_ALWAYS_SHOWN, "pods"}, key=lambda name: ("/" in name, name))
    totals = (
        (name, *_shares(name, requested, limited, room)) for name in (*_ALWAYS_SHOWN, *others)
    )
    caveat = ("(Total limits may be over 100 percent, i.e., overcommitted.)",)
    table = grid(("Resource", "Requests", "Limits"), totals)
    yield from section("Allocated resources", [caveat, *table])


def _shares(name: str, requests: Amounts, limits: Amounts, room: Amounts) -> Line:
    standard = name in _ALWAYS_SHOWN or name.startswith("hugepages-")
    return tuple(
        format_amount(name, part.get(name, 0)) + f" ({percent(part, room, name)}%)" * standard
        for part in (requests, limits)
    )
