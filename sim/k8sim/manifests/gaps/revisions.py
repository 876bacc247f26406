"""Rebuilds the ControllerRevisions that few dumps hold.

Without them every pod of a StatefulSet or DaemonSet would seem out of date, and be rolled.
"""

from collections import defaultdict

from k8sim.manifests.gaps.inventory import Inventory
from k8sim.manifests.gaps.templates import created, template_from
from k8sim_events.objects.meta import ObjectMeta
from k8sim_events.objects.pod import Pod, PodTemplate
from k8sim_events.objects.workloads import (
    REVISION_HASH,
    STATEFUL_REVISION_HASH,
    ControllerRevision,
    DaemonSet,
    StatefulSet,
    revision_data,
)


def rebuild_revisions(inventory: Inventory) -> None:
    revisions = inventory.dumped(ControllerRevision)
    with_history = {owner.uid for revision in revisions if (owner := revision.controller)}
    workloads: list[StatefulSet | DaemonSet] = [
        *inventory.dumped(StatefulSet),
        *inventory.dumped(DaemonSet),
    ]
    for workload in workloads:
        if workload.uid not in with_history:
            _rebuild_history(inventory, workload)


def _rebuild_history(inventory: Inventory, workload: StatefulSet | DaemonSet) -> None:
    by_hash: defaultdict[str, list[Pod]] = defaultdict(list)
    for pod in sorted(inventory.families.get(workload.uid, ()), key=created):
        if label := pod.labels.get(REVISION_HASH):
            by_hash[label] = by_hash.pop(label, [])  # so that the newest pod's comes last
            by_hash[label].append(pod)
    current = _current_hash(workload, list(by_hash))
    history = {label: template_from(pods) for label, pods in by_hash.items() if label != current}
    if current:
        history[current] = workload.spec.template
    for number, (label, template) in enumerate(history.items(), 1):
        inventory.add(_revision(workload, label, number, template))


def _current_hash(workload: StatefulSet | DaemonSet, hashes: list[str]) -> str:
    """Empty if no pod is of the current template."""
    if isinstance(workload, StatefulSet):
        if workload.status.update_revision:
            return workload.status.update_revision
    elif workload.status.current_number_scheduled and not workload.status.updated_number_scheduled:
        return ""
    return hashes[-1] if hashes else ""


def _revision(
    workload: StatefulSet | DaemonSet, label: str, number: int, template: PodTemplate
) -> ControllerRevision:
    """A StatefulSet's pods are labelled with the revision's name; a DaemonSet's, its hash."""
    short = label.removeprefix(f"{workload.name}-")
    is_stateful = isinstance(workload, StatefulSet)
    key = STATEFUL_REVISION_HASH if is_stateful else REVISION_HASH
    meta = ObjectMeta(
        label if is_stateful else f"{workload.name}-{label}",
        workload.namespace,
        labels=workload.spec.template.metadata.labels | {key: short},
        owner_references=(workload.as_owner(),),
        creation_timestamp=workload.metadata.creation_timestamp,
    )
    return ControllerRevision(metadata=meta, revision=number, data=revision_data(template))
