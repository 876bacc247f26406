"""What an object charges to a ResourceQuota. Mirrors pkg/quota/v1/evaluator/core in 1.34."""

from collections import Counter
from typing import TypeAlias

from k8sim_events.objects.devices import MOST_DEVICES, ResourceClaim
from k8sim_events.objects.grouping import Service
from k8sim_events.objects.groups import resource_of
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.placement import PodAffinityTerm
from k8sim_events.objects.pod import PodSpec
from k8sim_events.objects.policy import ResourceQuota, ScopeRequirement
from k8sim_events.objects.quantity import format_millis, millis
from k8sim_events.objects.requests import pod_limits, pod_requests, qos_class
from k8sim_events.objects.selectors import Requirement
from k8sim_events.objects.storage import PersistentVolumeClaim
from k8sim_events.objects.workloads import ReplicationController

Charge: TypeAlias = dict[str, int]
"""Thousandths, under the names in the quota's `hard`."""

_ONE = 1000
_COMPUTE = ("cpu", "memory", "ephemeral-storage")


def pod_charge(quota: ResourceQuota, spec: PodSpec, *, ended: bool = False) -> Charge:
    """A pod that has `ended` holds no resources, and is only counted as an object."""
    if not pod_in_scope(quota, spec):
        return {}
    usage = {"count/pods": _ONE}
    if not ended:
        usage["pods"] = _ONE
        for name, amount in pod_requests(spec).items():
            usage[f"requests.{name}"] = amount if name == "cpu" else amount * _ONE
            if name in _COMPUTE or name.startswith("hugepages-"):
                usage[name] = usage[f"requests.{name}"]
        for name, amount in pod_limits(spec).items():
            if name in _COMPUTE:
                usage[f"limits.{name}"] = amount if name == "cpu" else amount * _ONE
    return _limited_by(quota, usage)


def object_charge(quota: ResourceQuota, obj: Manifest) -> Charge:
    """For anything but a pod."""
    if not all(_object_matches(scope, obj) for scope in scopes_of(quota)):
        return {}
    usage = {f"count/{resource_of(obj.kind)}": _ONE}
    if isinstance(obj, Service | PersistentVolumeClaim | ReplicationController | ResourceQuota):
        usage[obj.plural] = _ONE
    if isinstance(obj, Service) and obj.spec.type in ("NodePort", "LoadBalancer"):
        automatic = obj.spec.allocate_load_balancer_node_ports is not False
        ports = [port for port in obj.spec.ports if automatic or port.node_port]
        usage["services.nodeports"] = len(ports) * _ONE
        usage["services.loadbalancers"] = (obj.spec.type == "LoadBalancer") * _ONE
    if isinstance(obj, PersistentVolumeClaim):
        usage["requests.storage"] = millis(obj.spec.resources.requests.get("storage", 0))
        for name in (obj.plural, "requests.storage"):
            usage[f"{obj.class_name}.storageclass.storage.k8s.io/{name}"] = usage[name]
    if isinstance(obj, ResourceClaim):
        usage |= _device_usage(obj)
    return _limited_by(quota, usage)


def _device_usage(claim: ResourceClaim) -> Charge:
    """The most that it could get of each class. All counts as the 32 that a claim may hold."""
    usage: Counter[str] = Counter()
    for request in claim.spec.devices.requests:
        most: Counter[str] = Counter()
        for ask in request.ways.values():
            name = f"{ask.device_class_name}.deviceclass.resource.k8s.io/devices"
            most[name] = max(most[name], (ask.count or MOST_DEVICES) * _ONE)
        usage += most
    return usage


def pod_in_scope(quota: ResourceQuota, spec: PodSpec) -> bool:
    return all(_pod_matches(scope, spec) for scope in scopes_of(quota))


def scopes_of(quota: ResourceQuota) -> list[ScopeRequirement]:
    selector = quota.spec.scope_selector
    plain = [ScopeRequirement(name, "Exists") for name in quota.spec.scopes]
    return [*plain, *(selector.match_expressions if selector else ())]


def spell(thousandths: int) -> str:
    """A sum of quantities. Upstream keeps the first one's kind of suffix; we take the shorter."""
    return min(format_millis(thousandths), format_millis(thousandths, binary=True), key=len)


def _limited_by(quota: ResourceQuota, usage: Charge) -> Charge:
    return {name: usage[name] for name in quota.spec.hard if usage.get(name)}


def _accepts(scope: ScopeRequirement, class_name: str | None) -> bool:
    return Requirement(scope.scope_name, scope.operator, scope.values).accepts(class_name or None)


def _object_matches(scope: ScopeRequirement, obj: Manifest) -> bool:
    return (
        scope.scope_name == "VolumeAttributesClass"
        and isinstance(obj, PersistentVolumeClaim)
        and _accepts(scope, obj.spec.volume_attributes_class_name)
    )


def _pod_matches(scope: ScopeRequirement, spec: PodSpec) -> bool:
    match scope.scope_name:
        case "Terminating" | "NotTerminating" as name:
            return (spec.active_deadline_seconds is not None) == (name == "Terminating")
        case "BestEffort" | "NotBestEffort" as name:
            return (qos_class(spec) == "BestEffort") == (name == "BestEffort")
        case "PriorityClass":
            return _accepts(scope, spec.priority_class_name)
        case "CrossNamespacePodAffinity":
            terms = affinity_terms(spec)
            return any(term.namespaces or term.namespace_selector is not None for term in terms)
    return False


def affinity_terms(spec: PodSpec) -> list[PodAffinityTerm]:
    """Of pod affinity and anti-affinity, required and preferred."""
    sides = (spec.affinity.pod_affinity, spec.affinity.pod_anti_affinity) if spec.affinity else ()
    return [
        term
        for side in filter(None, sides)
        for term in (*side.required, *(each.pod_affinity_term for each in side.preferred))
    ]
