"""What the API server fills in. Mirrors the SetDefaults functions of Kubernetes 1.34.

A manifest and the server's copy of it come out equal, so applying one over the other changes
nothing. Plain defaults are in the object types; those that depend on other fields are here.
"""

from typing import TypeVar

from msgspec.structs import replace

from k8sim.api.autoscaler_defaults import fill_autoscaler
from k8sim.api.device_defaults import with_claim_defaults, with_device_defaults
from k8sim.api.pod_defaults import (
    canonical_list,
    canonical_resources,
    with_pod_defaults,
    with_template_defaults,
)
from k8sim_events.objects.autoscaling import HorizontalPodAutoscaler
from k8sim_events.objects.batch import CronJob, Job, JobSpec
from k8sim_events.objects.devices import ResourceClaim, ResourceClaimTemplate, ResourceSlice
from k8sim_events.objects.grouping import Namespace, Service, ServiceSpec
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.meta import IntOrPercent, Labels
from k8sim_events.objects.node import Node
from k8sim_events.objects.pod import Pod
from k8sim_events.objects.policy import (
    LimitRange,
    LimitRangeItem,
    Overhead,
    PriorityClass,
    ResourceQuota,
    RuntimeClass,
)
from k8sim_events.objects.selectors import LabelSelector
from k8sim_events.objects.storage import PersistentVolume, PersistentVolumeClaim, StorageClass
from k8sim_events.objects.workloads import (
    DaemonSet,
    Deployment,
    ReplicationController,
    RollingUpdate,
    StatefulSet,
    StatefulStrategy,
    Strategy,
    Workload,
)

M = TypeVar("M", bound=Manifest)

NAMESPACE_NAME = "kubernetes.io/metadata.name"
JOB_UID = "batch.kubernetes.io/controller-uid"
JOB_NAME = "batch.kubernetes.io/job-name"
_NO_BACKOFF_LIMIT = 2**31 - 1


def with_defaults(manifest: M) -> M:
    """A copy whose metadata, spec and status can be assigned to. Doing it twice adds nothing."""
    obj: M = manifest.detached()  # type: ignore[assignment]  # mypy widens Self to the union
    obj.api_version = obj.versions[0]
    obj.metadata.namespace = (obj.namespace or "default") if obj.namespaced else ""
    _fill(obj)
    return obj


def generated_labels(job: Job) -> Labels:
    return {"job-name": job.name, JOB_NAME: job.name, "controller-uid": job.uid, JOB_UID: job.uid}


def generate_job_selector(job: Job) -> None:
    """Tie a new Job to its pods by its UID, as the Job strategy's generateSelector does."""
    spec = job.spec
    if spec.manual_selector:
        return
    given = spec.template.metadata.labels
    labels = generated_labels(job) | given
    if job.labels is given or not job.labels:  # upstream's defaulting makes the two one map
        job.metadata.labels = labels
    spec.template = replace(spec.template, metadata=replace(spec.template.metadata, labels=labels))
    selector = spec.selector or LabelSelector()
    spec.selector = replace(selector, match_labels={JOB_UID: job.uid} | selector.match_labels)


def _fill(obj: Manifest) -> None:
    if isinstance(obj, Workload | Job):
        obj.spec.template = with_template_defaults(obj.spec.template)
    match obj:
        case Node(status=status):
            status.capacity = canonical_list(status.capacity)
            status.allocatable = canonical_list(status.allocatable) or status.capacity
        case Pod():
            obj.spec = with_pod_defaults(obj.spec)
        case Deployment():
            obj.spec.strategy = _rolling(obj.spec.strategy, "25%", "25%")
        case ReplicationController(spec=replicated):
            labels = replicated.template.metadata.labels
            replicated.match_labels = replicated.match_labels or labels
            obj.metadata.labels = obj.labels or labels
        case DaemonSet():
            obj.spec.update_strategy = _rolling(obj.spec.update_strategy, 0, 1)
        case StatefulSet():
            _fill_stateful_set(obj)
        case Job():
            _fill_job(obj.spec)
            obj.metadata.labels = obj.labels or obj.spec.template.metadata.labels
        case CronJob(spec=spec):
            job = spec.job_template.spec
            job = replace(job, template=with_template_defaults(job.template))
            spec.job_template = replace(spec.job_template, spec=job)
        case Namespace() if obj.name:
            obj.metadata.labels = obj.labels | {NAMESPACE_NAME: obj.name}
        case HorizontalPodAutoscaler():
            fill_autoscaler(obj.spec)
        case Service():
            _fill_service(obj.spec)
        case PriorityClass():
            obj.preemption_policy = obj.preemption_policy or "PreemptLowerPriority"
        case RuntimeClass() if obj.overhead:
            obj.overhead = Overhead(canonical_list(obj.overhead.pod_fixed))
        case ResourceQuota():
            obj.spec.hard = canonical_list(obj.spec.hard)
        case LimitRange():
            obj.spec.limits = tuple(map(_limit_range_item, obj.spec.limits))
        case StorageClass():
            obj.reclaim_policy = obj.reclaim_policy or "Delete"
            obj.volume_binding_mode = obj.volume_binding_mode or "Immediate"
        case PersistentVolume(spec=volume):
            volume.capacity = canonical_list(volume.capacity)
            volume.volume_mode = volume.volume_mode or "Filesystem"
            policy = volume.persistent_volume_reclaim_policy
            volume.persistent_volume_reclaim_policy = policy or "Retain"
            obj.status.phase = obj.status.phase or "Pending"
        case PersistentVolumeClaim():
            _fill_claim(obj)
        case ResourceClaim():
            obj.spec = with_claim_defaults(obj.spec)
        case ResourceClaimTemplate():
            obj.spec.spec = with_claim_defaults(obj.spec.spec)
        case ResourceSlice():
            obj.spec.devices = tuple(map(with_device_defaults, obj.spec.devices))


def _rolling(strategy: Strategy, surge: IntOrPercent, unavailable: IntOrPercent) -> Strategy:
    if strategy.type != "RollingUpdate":
        return strategy
    given = strategy.rolling_update or RollingUpdate()
    rolling = replace(
        given,
        max_surge=surge if given.max_surge is None else given.max_surge,
        max_unavailable=unavailable if given.max_unavailable is None else given.max_unavailable,
    )
    return Strategy(strategy.type, rolling)


def _fill_stateful_set(stateful_set: StatefulSet) -> None:
    spec = stateful_set.spec
    kind, rule = spec.update_strategy.type, spec.update_strategy.rolling_update
    if kind is None or (kind == "RollingUpdate" and rule):
        # maxUnavailable is behind a gate that is off, so the server drops it.
        rule = RollingUpdate(partition=(rule.partition or 0) if rule else 0)
        spec.update_strategy = StatefulStrategy("RollingUpdate", rule)
    spec.volume_claim_templates = tuple(claim.detached() for claim in spec.volume_claim_templates)
    for claim in spec.volume_claim_templates:
        claim.api_version = "v1"
        _fill_claim(claim)


def _fill_claim(claim: PersistentVolumeClaim) -> None:
    claim.spec.resources = canonical_resources(claim.spec.resources)
    claim.spec.volume_mode = claim.spec.volume_mode or "Filesystem"
    claim.status.phase = claim.status.phase or "Pending"


def _fill_job(spec: JobSpec) -> None:
    if spec.parallelism is None:
        spec.parallelism = 1
        if spec.completions is None:
            spec.completions = 1
    if spec.backoff_limit is None:
        spec.backoff_limit = 6 if spec.backoff_limit_per_index is None else _NO_BACKOFF_LIMIT
    if spec.pod_replacement_policy is None:
        spec.pod_replacement_policy = "Failed" if spec.pod_failure_policy else "TerminatingOrFailed"


def _fill_service(spec: ServiceSpec) -> None:
    spec.type = spec.type or "ClusterIP"
    spec.session_affinity = spec.session_affinity or "None"
    spec.ports = tuple(
        replace(port, protocol=port.protocol or "TCP", target_port=port.target_port or port.port)
        for port in spec.ports
    )
    if spec.type != "ExternalName":
        spec.internal_traffic_policy = spec.internal_traffic_policy or "Cluster"
    if spec.externally_accessible:
        spec.external_traffic_policy = spec.external_traffic_policy or "Cluster"
    if spec.type == "LoadBalancer" and spec.allocate_load_balancer_node_ports is None:
        spec.allocate_load_balancer_node_ports = True


def _limit_range_item(given: LimitRangeItem) -> LimitRangeItem:
    parts = (given.min, given.max, given.default, given.default_request)
    item = LimitRangeItem(given.type, *map(canonical_list, parts))
    item.max_limit_request_ratio = canonical_list(given.max_limit_request_ratio)
    if item.type == "Container":
        item.default = item.max | item.default
        item.default_request = item.min | item.default | item.default_request
    return item
