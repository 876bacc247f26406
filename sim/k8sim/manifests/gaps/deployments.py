"""Joins ReplicaSets to their Deployments where a dump lacks the one or the other."""

from collections import defaultdict

from msgspec.structs import replace

from k8sim.manifests.gaps.inventory import INFERRED, Inventory
from k8sim.manifests.gaps.templates import created, with_labels
from k8sim.manifests.versions import is_custom
from k8sim_events.objects.meta import Labels, ObjectMeta, find_condition
from k8sim_events.objects.workloads import (
    REVISION,
    TEMPLATE_HASH,
    Deployment,
    DeploymentSpec,
    ReplicaSet,
)


def join_deployments(inventory: Inventory) -> list[Deployment]:
    """Returns the Deployments that were rebuilt."""
    broods: defaultdict[tuple[str, str], list[ReplicaSet]] = defaultdict(list)
    for replica_set in inventory.dumped(ReplicaSet):
        if name := _deployment_name(replica_set):
            broods[replica_set.namespace, name].append(replica_set)
    rebuilt = []
    for (namespace, name), brood in broods.items():
        deployment = inventory.get(Deployment, namespace, name)
        uid = next((owner.uid for member in brood if (owner := member.controller)), "")
        if deployment is None:
            if (deployment := _rebuild(name, uid, brood)) is None:
                continue
            inventory.add(deployment)
            rebuilt.append(deployment)
        elif not deployment.uid:
            deployment = deployment.detached()
            deployment.metadata.uid = uid
            inventory.put(deployment)
        _adopt(deployment, brood)
    return rebuilt


def _deployment_name(replica_set: ReplicaSet) -> str:
    if owner := replica_set.controller:
        return owner.name if owner.kind == "Deployment" and not is_custom(owner.api_version) else ""
    name, _, suffix = replica_set.name.rpartition("-")
    made_here = INFERRED in replica_set.annotations
    return name if made_here and suffix == replica_set.labels.get(TEMPLATE_HASH) else ""


def _rebuild(name: str, uid: str, brood: list[ReplicaSet]) -> Deployment | None:
    """None amid a rollout, since a guessed strategy would move pods."""
    live = [member for member in brood if member.spec.replicas]
    if len(live) != 1:
        return None
    spec = live[0].spec
    selector = replace(spec.selector, match_labels=_unhashed(spec.selector.match_labels))
    if selector.empty:
        return None
    template = with_labels(spec.template, _unhashed(spec.template.metadata.labels))
    meta = ObjectMeta(
        name,
        live[0].namespace,
        uid=uid,
        labels=template.metadata.labels,
        annotations={REVISION: live[0].annotations.get(REVISION, "1")},
        creation_timestamp=min(brood, key=created).metadata.creation_timestamp,
    )
    wanted = DeploymentSpec(selector, template, spec.replicas, spec.min_ready_seconds)
    return Deployment(metadata=meta, spec=wanted)


def _adopt(deployment: Deployment, brood: list[ReplicaSet]) -> None:
    """Give rebuilt ReplicaSets their owner, and the current one its very template."""
    progress = find_condition(deployment.status.conditions, "Progressing")
    named = [member for member in brood if progress and f'"{member.name}"' in progress.message]
    current = named[0] if named else max(brood, key=created)
    for member in brood:
        if INFERRED not in member.annotations:
            continue
        member.metadata.owner_references = (deployment.as_owner(),)
        member.spec.min_ready_seconds = deployment.spec.min_ready_seconds
        if member is current:
            hashed = {TEMPLATE_HASH: member.labels[TEMPLATE_HASH]}
            wanted = deployment.spec
            labels = wanted.template.metadata.labels | hashed
            member.spec.template = with_labels(wanted.template, labels)
            member.spec.selector = replace(
                wanted.selector, match_labels=wanted.selector.match_labels | hashed
            )
            member.metadata.labels = labels
            member.metadata.annotations[REVISION] = deployment.annotations.get(REVISION, "1")


def _unhashed(labels: Labels) -> Labels:
    return {key: value for key, value in labels.items() if key != TEMPLATE_HASH}
