"""Which nodes a DaemonSet belongs on, and the pod that it puts there."""

from msgspec.structs import replace

from k8sim.controllers.templates import labelled
from k8sim_events.objects.fit import (
    NAME_FIELD,
    matches_node,
    pinned_node,
    untolerated_taint,
)
from k8sim_events.objects.node import CONDITION_TAINTS, NOT_READY, UNREACHABLE, UNSCHEDULABLE, Node
from k8sim_events.objects.placement import (
    Affinity,
    NodeAffinity,
    NodeSelector,
    NodeSelectorTerm,
    Toleration,
)
from k8sim_events.objects.pod import PodSpec, PodTemplate
from k8sim_events.objects.selectors import Requirement
from k8sim_events.objects.workloads import REVISION_HASH
from k8sim_events.state import LivePod

_PRESSURES = [CONDITION_TAINTS[c] for c in ("DiskPressure", "MemoryPressure", "PIDPressure")]
_TOLERATED = (
    *(Toleration(key, "Exists", effect="NoExecute") for key in (NOT_READY, UNREACHABLE)),
    *(Toleration(key, "Exists", effect="NoSchedule") for key in (*_PRESSURES, UNSCHEDULABLE)),
)
_NO_NETWORK = Toleration(CONDITION_TAINTS["NetworkUnavailable"], "Exists", effect="NoSchedule")


def daemon_template(template: PodTemplate, revision_hash: str) -> PodTemplate:
    """With the tolerations that every daemon gets, in place of any like them with a time limit."""
    added = (*_TOLERATED, _NO_NETWORK) if template.spec.host_network else _TOLERATED
    own = [
        unlimited if (unlimited := replace(given, toleration_seconds=None)) in added else given
        for given in template.spec.tolerations
    ]
    tolerations = (*own, *(toleration for toleration in added if toleration not in own))
    return labelled(template, {REVISION_HASH: revision_hash}, tolerations=tolerations)


def belongs_on(spec: PodSpec, node: Node | None) -> tuple[bool, bool]:
    """Whether a pod should start there, and whether one may stay: NodeShouldRunDaemonPod."""
    if node is None or spec.node_name not in ("", node.name) or not matches_node(spec, node):
        return False, False
    if untolerated_taint(node.spec.taints, spec.tolerations) is None:
        return True, True
    return False, untolerated_taint(node.spec.taints, spec.tolerations, ("NoExecute",)) is None


def belongs_once_healthy(spec: PodSpec, node: Node) -> bool:
    """Whether a pod would start there if the node were ready and reachable."""
    healthy = node.detached()
    healthy.spec.taints = tuple(
        t for t in node.spec.taints if t.key not in (NOT_READY, UNREACHABLE)
    )
    return belongs_on(spec, healthy)[0]


def pinned(template: PodTemplate, node: str) -> PodTemplate:
    """With the node's name in place of any required node affinity."""
    affinity = template.spec.affinity or Affinity()
    term = NodeSelectorTerm(match_fields=(Requirement(NAME_FIELD, "In", (node,)),))
    to_node = replace(affinity.node_affinity or NodeAffinity(), required=NodeSelector((term,)))
    return labelled(template, {}, affinity=replace(affinity, node_affinity=to_node))


def target_node(pod: LivePod) -> str | None:
    return pod.node or pinned_node(pod.spec)
