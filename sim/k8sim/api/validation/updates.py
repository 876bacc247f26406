"""What may not change once an object exists."""

from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from k8sim.api.pod_defaults import with_containers
from k8sim.api.validation.csi import check_csi_update
from k8sim.api.validation.fields import Problems, bad, barred, immutable, indexed
from k8sim_events.objects.batch import Job
from k8sim_events.objects.csi import CSIDriver, CSINode, CSIStorageCapacity
from k8sim_events.objects.devices import ResourceClaim, ResourceClaimTemplate, ResourceSlice
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.placement import Affinity, NodeSelectorTerm
from k8sim_events.objects.pod import Pod, PodSpec, PodTemplate
from k8sim_events.objects.policy import PriorityClass, ResourceQuota, RuntimeClass
from k8sim_events.objects.quantity import millis, same_by_value
from k8sim_events.objects.storage import PersistentVolume, PersistentVolumeClaim, StorageClass
from k8sim_events.objects.workloads import DaemonSet, Deployment, ReplicaSet, StatefulSet

S = TypeVar("S", bound=msgspec.Struct)

_POD_RULE = (
    "pod updates may not change fields other than `spec.containers[*].image`,"
    "`spec.initContainers[*].image`,`spec.activeDeadlineSeconds`,`spec.tolerations` (only "
    "additions to existing tolerations),`spec.terminationGracePeriodSeconds` (allow it to be set "
    "to 1 if it was previously negative)"
)
_STATEFUL_SET_FIELDS = {
    "replicas": "replicas",
    "ordinals": "ordinals",
    "template": "template",
    "update_strategy": "updateStrategy",
    "revision_history_limit": "revisionHistoryLimit",
    "persistent_volume_claim_retention_policy": "persistentVolumeClaimRetentionPolicy",
    "min_ready_seconds": "minReadySeconds",
}
_PLACEMENT = ("node_selector", "affinity")


def check_update(new: Manifest, old: Any) -> Problems:
    """`old` is of the same kind."""
    match new:
        case Pod():
            yield from _check_pod(new.spec, old.spec)
        case Deployment() | ReplicaSet() | DaemonSet():
            yield from immutable("spec.selector", new.spec.selector, old.spec.selector)
        case StatefulSet() if _differ(new.spec, old.spec, *_STATEFUL_SET_FIELDS):
            *others, last = (f"'{field}'" for field in _STATEFUL_SET_FIELDS.values())
            fields = f"{', '.join(others)} and {last}"
            rule = f"updates to statefulset spec for fields other than {fields} are forbidden"
            yield barred("spec", rule)
        case Job():
            yield from _check_job(new, old)
        case PriorityClass():
            if new.value != old.value:
                yield barred("value", "may not be changed in an update.")
            yield from immutable("preemptionPolicy", new.preemption_policy, old.preemption_policy)
        case RuntimeClass():
            yield from immutable("handler", new.handler, old.handler)
        case ResourceQuota() if set(new.spec.scopes) != set(old.spec.scopes):
            yield from immutable("spec.scopes", new.spec.scopes, old.spec.scopes)
        case StorageClass():
            for field, now, was in (
                ("parameters", new.parameters, old.parameters),
                ("provisioner", new.provisioner, old.provisioner),
                ("reclaimPolicy", new.reclaim_policy, old.reclaim_policy),
            ):
                if now != was:
                    yield barred(field, f"updates to {field} are forbidden.")
            yield from immutable(
                "volumeBindingMode", new.volume_binding_mode, old.volume_binding_mode
            )
        case PersistentVolume() if old.spec.node_affinity:
            yield from immutable("nodeAffinity", new.spec.node_affinity, old.spec.node_affinity)
        case ResourceClaim() | ResourceClaimTemplate():
            yield from immutable("spec", new.spec, old.spec)
        case ResourceSlice():
            yield from immutable("spec.driver", new.spec.driver, old.spec.driver)
            yield from immutable("spec.pool.name", new.spec.pool.name, old.spec.pool.name)
            yield from immutable("spec.nodeName", new.spec.node_name, old.spec.node_name)
        case CSIDriver() | CSINode() | CSIStorageCapacity():
            yield from check_csi_update(new, old)
        case PersistentVolumeClaim():
            yield from _check_claim(new, old)


def _differ(new: S, old: S, *apart_from: str) -> bool:
    return not same_by_value(replace(new, **{name: getattr(old, name) for name in apart_from}), old)


def _check_pod(new: PodSpec, old: PodSpec) -> Problems:
    for field, now, was in (
        ("containers", new.containers, old.containers),
        ("initContainers", new.init_containers, old.init_containers),
    ):
        if len(now) != len(was):
            yield barred(f"spec.{field}", "pod updates may not add or remove containers")
            return
    path, deadline = "spec.activeDeadlineSeconds", new.active_deadline_seconds
    if old.active_deadline_seconds is not None:
        if deadline is None:
            yield bad(path, None, "must not update from a positive integer to nil value")
        elif deadline > old.active_deadline_seconds:
            yield bad(path, deadline, "must be less than or equal to previous value")
    kept = {replace(each, toleration_seconds=None) for each in new.tolerations}
    if any(replace(each, toleration_seconds=None) not in kept for each in old.tolerations):
        rule = "existing toleration can not be modified except its tolerationSeconds"
        yield barred("spec.tolerations", rule)
    for at, gate in indexed("spec.schedulingGates", new.scheduling_gates):
        if gate not in old.scheduling_gates:
            rule = f"only deletion is allowed, but found new scheduling gate '{gate.name}'"
            yield barred(f"{at}.name", rule)
    free = ["active_deadline_seconds", "tolerations", "scheduling_gates"]
    if old.scheduling_gates and _same_pod_affinity(new, old):
        free += _PLACEMENT
        yield from _check_only_narrowed(new, old)
    new, old = (with_containers(spec, lambda c: replace(c, image="")) for spec in (new, old))
    if _differ(new, old, *free):
        yield barred("spec", _POD_RULE)


def _same_pod_affinity(new: PodSpec, old: PodSpec) -> bool:
    return not _differ(new.affinity or Affinity(), old.affinity or Affinity(), "node_affinity")


def _required_terms(spec: PodSpec) -> tuple[NodeSelectorTerm, ...]:
    nodes = spec.affinity.node_affinity if spec.affinity else None
    return nodes.required.node_selector_terms if nodes and nodes.required else ()


def _check_only_narrowed(new: PodSpec, old: PodSpec) -> Problems:
    """While a pod is gated, where it may run can be narrowed."""
    if not old.node_selector.items() <= new.node_selector.items():
        rule = "only additions to spec.nodeSelector are allowed (no mutations or deletions)"
        yield bad("spec.nodeSelector", new.node_selector or None, rule)
    path = "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution"
    path += ".nodeSelectorTerms"
    now, was = _required_terms(new), _required_terms(old)
    if was and len(now) != len(was):
        yield bad(
            path, now, "no additions/deletions to non-empty NodeSelectorTerms list are allowed"
        )
        return
    for (at, term), before in zip(indexed(path, now), was, strict=False):
        expressions = term.match_expressions[: len(before.match_expressions)]
        if NodeSelectorTerm(expressions, term.match_fields[: len(before.match_fields)]) != before:
            yield bad(at, term, "only additions are allowed (no mutations or deletions)")


def _check_job(job: Job, before: Job) -> Problems:
    new, old = job.spec, before.spec
    if new.completion_mode != "Indexed":
        yield from immutable("spec.completions", new.completions, old.completions)
    elif new.completions not in (old.completions, new.parallelism):
        rule = "can only be modified in tandem with spec.parallelism"
        yield bad("spec.completions", new.completions, rule)
    yield from immutable("spec.selector", new.selector, old.selector)
    template = old.template
    if old.suspend and before.status.start_time is None:  # a queue may still steer it
        steered = (*_PLACEMENT, "tolerations", "scheduling_gates")
        spec = replace(template.spec, **{n: getattr(new.template.spec, n) for n in steered})
        template = PodTemplate(new.template.metadata, spec)
    if not same_by_value(new.template, template):  # upstream prints the whole template here
        yield "spec.template: Invalid value: {...}: field is immutable"
    for field, now, was in (
        ("completionMode", new.completion_mode, old.completion_mode),
        ("podFailurePolicy", new.pod_failure_policy, old.pod_failure_policy),
        ("backoffLimitPerIndex", new.backoff_limit_per_index, old.backoff_limit_per_index),
        ("managedBy", new.managed_by, old.managed_by),
        ("successPolicy", new.success_policy, old.success_policy),
    ):
        yield from immutable(f"spec.{field}", now, was)


def _check_claim(new: PersistentVolumeClaim, old: PersistentVolumeClaim) -> Problems:
    free = ["resources", "volume_attributes_class_name"] if old.status.phase == "Bound" else []
    if not old.spec.volume_name:
        free.append("volume_name")
    if old.spec.storage_class_name is None:
        free.append("storage_class_name")
    if _differ(new.spec, old.spec, *free):
        yield barred(
            "spec",
            "spec is immutable after creation except resources.requests and "
            "volumeAttributesClassName for bound claims",
        )
    now, was = (millis(claim.spec.resources.requests.get("storage", 0)) for claim in (new, old))
    if now < was and now <= millis(old.status.capacity.get("storage", 0)):
        rule = "field can not be less than status.capacity"
        yield barred("spec.resources.requests.storage", rule)
