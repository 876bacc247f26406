"""Rebuilds the workloads that a dump's pods name as their controllers and the dump lacks."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from k8sim.manifests.gaps.deployments import join_deployments
from k8sim.manifests.gaps.inventory import Inventory, is_active
from k8sim.manifests.gaps.templates import created, template_from
from k8sim.manifests.versions import is_custom
from k8sim_events.objects.container import Resources
from k8sim_events.objects.fit import (
    matches_node,
    pinned_node,
    untolerated_taint,
)
from k8sim_events.objects.kinds import KINDS, Manifest
from k8sim_events.objects.meta import ObjectMeta, OwnerReference
from k8sim_events.objects.node import HOSTNAME, Node
from k8sim_events.objects.placement import Affinity, NodeAffinity, NodeSelector, NodeSelectorTerm
from k8sim_events.objects.pod import Pod, PodSpec
from k8sim_events.objects.selectors import LabelSelector, Requirement
from k8sim_events.objects.storage import ClaimSpec, PersistentVolumeClaim, claims_of
from k8sim_events.objects.workloads import (
    REVISION_HASH,
    DaemonSet,
    DaemonSetSpec,
    Ordinals,
    ReplicaSet,
    ReplicaSetSpec,
    StatefulSet,
    StatefulSetSpec,
    StatefulStrategy,
    Strategy,
    Workload,
)


def rebuild_owners(inventory: Inventory) -> None:
    rebuilt: defaultdict[str, list[Workload]] = defaultdict(list)
    unowned_jobs = []
    for pods in inventory.families.values():
        owner, namespace = pods[0].controller, pods[0].namespace
        assert owner
        if not _is_built_in(owner) or owner.kind == "Node":
            continue
        active = [pod for pod in pods if is_active(pod)]
        known = inventory.get(KINDS[owner.kind], namespace, owner.name)
        if known:
            _claim(inventory, known, owner)
            if isinstance(known, Workload) and active and _has_injections(known, active[0]):
                inventory.injected[known.ref] = active[0].spec
        elif owner.kind == "Job" and active:
            unowned_jobs.append(f"{namespace}/{owner.name}")
        elif owner.kind in _BUILDERS and active and template_from(active).metadata.labels:
            born = min(pods, key=created).metadata.creation_timestamp
            meta = ObjectMeta(owner.name, namespace, uid=owner.uid, creation_timestamp=born)
            if workload := _BUILDERS[owner.kind](inventory, meta, active):
                inventory.add(workload)
                rebuilt[owner.kind].append(workload)
    rebuilt["Deployment"] += join_deployments(inventory)
    for kind, workloads in rebuilt.items():
        inventory.notice(
            f"{kind}s that the dump lacks were rebuilt from their pods",
            [f"{workload.namespace}/{workload.name}" for workload in workloads],
        )
    inventory.notice("pods of Jobs that the dump lacks are not replaced", unowned_jobs)
    inventory.notice(
        "new pods are taken to get the containers that a webhook injected into the dump's pods",
        list(inventory.injected),
    )


def _is_built_in(owner: OwnerReference) -> bool:
    return owner.kind in KINDS and not is_custom(owner.api_version)


def _claim(inventory: Inventory, known: Manifest, owner: OwnerReference) -> None:
    """Where a manifest stands in for a dump's owner, it takes the uid that the pods name."""
    if not known.uid:
        twin = known.detached()
        twin.metadata.uid = owner.uid
        inventory.put(twin)


def _has_injections(workload: Workload, pod: Pod) -> bool:
    def size(spec: PodSpec) -> int:
        return len(spec.lasting_containers)

    return size(pod.spec) > size(workload.spec.template.spec)


def _replica_set(inventory: Inventory, meta: ObjectMeta, pods: Sequence[Pod]) -> ReplicaSet:
    template = template_from(pods)
    meta.labels = template.metadata.labels
    spec = ReplicaSetSpec(LabelSelector(meta.labels), template, len(pods))
    return ReplicaSet(metadata=meta, spec=spec)


def _stateful_set(inventory: Inventory, meta: ObjectMeta, pods: Sequence[Pod]) -> Workload | None:
    suffixes = [pod.name.removeprefix(f"{meta.name}-") for pod in pods]
    if not all(suffix.isdecimal() and len(suffix) < 7 for suffix in suffixes):
        return None
    ordinals = [int(suffix) for suffix in suffixes]
    template, newest = template_from(pods), max(pods, key=created)
    claims, volumes = [], []
    used = claims_of(newest.name, newest.spec)
    for volume in template.spec.volumes:
        claim = f"{volume.get('name')}-{newest.name}"
        if claim in used and "ephemeral" not in volume:
            known = inventory.get(PersistentVolumeClaim, meta.namespace, claim)
            wanted = replace(known.spec, volume_name="") if known else _SOME_CLAIM
            claims.append(PersistentVolumeClaim(metadata=ObjectMeta(volume["name"]), spec=wanted))
        else:
            volumes.append(volume)
    service = template.spec.subdomain
    template.spec = replace(template.spec, hostname="", subdomain="", volumes=tuple(volumes))
    spec = StatefulSetSpec(
        LabelSelector(template.metadata.labels),
        template,
        max(ordinals) - min(ordinals) + 1,
        service_name=service,
        update_strategy=StatefulStrategy("OnDelete" if _is_mixed(pods) else None),
        volume_claim_templates=tuple(claims),
        ordinals=Ordinals(min(ordinals)) if min(ordinals) else None,
    )
    return StatefulSet(metadata=meta, spec=spec)


def _daemon_set(inventory: Inventory, meta: ObjectMeta, pods: Sequence[Pod]) -> DaemonSet:
    """Its own node affinity is lost, for each pod has its node's name in that place.

    So it is kept off the dump's nodes that it would fit and was not on.
    """
    template = template_from(pods)
    spec = template.spec = _requiring(template.spec, None)
    homes = {_home(pod) for pod in inventory.families[meta.uid]}
    avoided = [
        node
        for node in inventory.dumped(Node)
        if node.name not in homes
        and matches_node(spec, node)
        and not untolerated_taint(node.spec.taints, spec.tolerations)
    ]
    if avoided:
        hosts = tuple(node.labels[HOSTNAME] for node in avoided if HOSTNAME in node.labels)
        nameless = [node.name for node in avoided if HOSTNAME not in node.labels]
        term = NodeSelectorTerm(
            (Requirement(HOSTNAME, "NotIn", hosts),) if hosts else (),
            tuple(Requirement("metadata.name", "NotIn", (name,)) for name in nameless),
        )
        template.spec = _requiring(spec, NodeSelector((term,)))
    selector = LabelSelector(template.metadata.labels)
    strategy = Strategy("OnDelete") if _is_mixed(pods) else Strategy()
    return DaemonSet(metadata=meta, spec=DaemonSetSpec(selector, template, strategy))


def _home(pod: Pod) -> str:
    """The node that a DaemonSet's pod is on, or waits for."""
    return pod.spec.node_name or pinned_node(pod.spec) or ""


def _requiring(spec: PodSpec, required: NodeSelector | None) -> PodSpec:
    affinity = spec.affinity or Affinity()
    nodes = replace(affinity.node_affinity or NodeAffinity(), required=required)
    affinity = replace(affinity, node_affinity=None if nodes == NodeAffinity() else nodes)
    return replace(spec, affinity=None if affinity == Affinity() else affinity)


def _is_mixed(pods: Sequence[Pod]) -> bool:
    """Pods of several revisions stay so: nothing says that a rollout was under way."""
    return len({pod.labels.get(REVISION_HASH) for pod in pods}) > 1


_SOME_CLAIM = ClaimSpec(("ReadWriteOnce",), Resources({"storage": "1Gi"}))
_BUILDERS: dict[str, Callable[[Inventory, ObjectMeta, Sequence[Pod]], Workload | None]] = {
    "DaemonSet": _daemon_set,
    "ReplicaSet": _replica_set,
    "StatefulSet": _stateful_set,
}
