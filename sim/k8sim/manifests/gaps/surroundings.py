"""Stands in for the nodes, classes and namespaces that objects name and no file holds."""

from collections import Counter, defaultdict

from k8sim.api.builtin import SYSTEM_CLASSES, SYSTEM_NAMESPACES
from k8sim.manifests.bundle import Document
from k8sim.manifests.gaps.inventory import Inventory
from k8sim_events.objects.fit import required_node_affinity
from k8sim_events.objects.grouping import Namespace
from k8sim_events.objects.meta import Labels, ObjectMeta
from k8sim_events.objects.node import HOSTNAME, Node, NodeStatus
from k8sim_events.objects.pod import Pod, PodSpec
from k8sim_events.objects.policy import Overhead, PriorityClass, RuntimeClass
from k8sim_events.objects.quantity import ResourceList, format_amount
from k8sim_events.objects.requests import pod_requests


def assume_nodes(inventory: Inventory) -> None:
    """Only in a dump with no nodes at all. In any other, a missing node was deleted."""
    if inventory.dumped(Node):
        return
    tenants: defaultdict[str, list[Pod]] = defaultdict(list)
    for pod in inventory.pods:
        if pod.spec.node_name and not inventory.get(Node, "", pod.spec.node_name):
            tenants[pod.spec.node_name].append(pod)
    for name, pods in tenants.items():
        used: Counter[str] = Counter(pods=0)
        labels = {HOSTNAME: name}
        for pod in pods:
            labels |= _labels_needed(pod.spec)
            if not pod.status.finished:
                used.update(pod_requests(pod.spec) | {"pods": 1})
        room: ResourceList = {key: format_amount(key, value) for key, value in used.items()}
        inventory.add(Node(metadata=ObjectMeta(name, labels=labels), status=NodeStatus(room, room)))
    inventory.notice(
        "the dump has pods but no nodes: add `kubectl get nodes -o json`. Meanwhile its pods "
        "are on stand-ins with no zone and no room to spare",
        tenants,
    )


def _labels_needed(spec: PodSpec) -> Labels:
    required = required_node_affinity(spec)
    terms = required.node_selector_terms[:1] if required else ()
    rules = (rule for term in terms for rule in term.match_expressions)
    wanted = {r.key: "".join(r.values[:1]) for r in rules if r.operator in ("In", "Exists")}
    return wanted | spec.node_selector


def rebuild_classes(inventory: Inventory) -> None:
    """Admission copied into each pod what its classes said."""
    rebuilt = []
    for pod in inventory.pods:
        spec = pod.spec
        name = spec.priority_class_name
        is_known = name in ("", *SYSTEM_CLASSES) or inventory.get(PriorityClass, "", name)
        if spec.priority is not None and not is_known:
            policy = spec.preemption_policy
            meta = ObjectMeta(name)
            inventory.add(
                PriorityClass(metadata=meta, value=spec.priority, preemption_policy=policy)
            )
            rebuilt.append(f"PriorityClass/{name}")
        name = spec.runtime_class_name
        if name and not inventory.get(RuntimeClass, "", name):
            overhead = Overhead(spec.overhead) if spec.overhead else None
            inventory.add(RuntimeClass(metadata=ObjectMeta(name), handler=name, overhead=overhead))
            rebuilt.append(f"RuntimeClass/{name}")
    inventory.notice("classes that the dump lacks were rebuilt from their pods", rebuilt)


def assume_namespaces(inventory: Inventory) -> None:
    named = {namespace for known in inventory.documents.values() for namespace, _ in known}
    for name in sorted(named - {"", *SYSTEM_NAMESPACES}):
        if not inventory.get(Namespace, "", name):
            inventory.documents["Namespace"]["", name] = Document(
                Namespace(api_version="v1", metadata=ObjectMeta(name)), "an object's namespace"
            )
