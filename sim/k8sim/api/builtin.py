"""The objects that every API server creates for itself."""

from k8sim_events.objects.grouping import Namespace
from k8sim_events.objects.meta import ObjectMeta
from k8sim_events.objects.policy import PriorityClass

CRITICAL_PRIORITY = 2_000_000_000
IMMORTAL_NAMESPACES = ("default", "kube-public", "kube-system")
SYSTEM_NAMESPACES = (*IMMORTAL_NAMESPACES, "kube-node-lease")
SYSTEM_CLASSES = {
    name: PriorityClass(
        metadata=ObjectMeta(name),
        value=value,
        preemption_policy="PreemptLowerPriority",
        description=f"Used for system critical pods that {need}.",
    )
    for name, value, need in (
        (
            "system-cluster-critical",
            CRITICAL_PRIORITY,
            "must run in the cluster, but can be moved to another node if necessary",
        ),
        (
            "system-node-critical",
            CRITICAL_PRIORITY + 1000,
            "must not be moved from their current node",
        ),
    )
}
BUILT_IN: tuple[Namespace | PriorityClass, ...] = (
    *(Namespace(metadata=ObjectMeta(name)) for name in SYSTEM_NAMESPACES),
    *SYSTEM_CLASSES.values(),
)
