"""Validation of nodes, Services, volumes and claims."""

from k8sim.api.validation.fields import (
    Problems,
    bad,
    between,
    indexed,
    missing,
    one_of,
    unique,
)
from k8sim.api.validation.handlers import check_port
from k8sim.api.validation.meta import check_labels, check_selector
from k8sim.api.validation.placement import check_node_selector, check_taints
from k8sim.api.validation.pods import PROTOCOLS
from k8sim.api.validation.resources import check_quantities
from k8sim_events.objects.grouping import ServiceSpec
from k8sim_events.objects.node import Node
from k8sim_events.objects.quantity import millis
from k8sim_events.objects.storage import ClaimSpec, VolumeSpec

_ACCESS_MODES = ("ReadOnlyMany", "ReadWriteMany", "ReadWriteOnce", "ReadWriteOncePod")
_SERVICE_TYPES = ("ClusterIP", "ExternalName", "LoadBalancer", "NodePort")
_POLICIES = ("Cluster", "Local")
_DISTRIBUTIONS = ("PreferClose", "PreferSameZone", "PreferSameNode")


def check_node(node: Node) -> Problems:
    yield from check_taints("metadata.taints", node.spec.taints)
    yield from check_quantities("status.capacity", node.status.capacity)
    yield from check_quantities("status.allocatable", node.status.allocatable)


def check_service(spec: ServiceSpec) -> Problems:
    headless = "None" in (spec.cluster_ip, *spec.cluster_ips)
    if not spec.ports and not headless and spec.type != "ExternalName":
        yield missing("spec.ports")
    seen: set[str] = set()
    for at, port in indexed("spec.ports", spec.ports):
        if port.name:
            yield from unique(f"{at}.name", port.name, seen)
        elif len(spec.ports) > 1:
            yield missing(f"{at}.name")
        yield from between(f"{at}.port", port.port, 1, 65535)
        yield from one_of(f"{at}.protocol", port.protocol, PROTOCOLS)
        yield from check_port(f"{at}.targetPort", port.target_port)
    yield from check_labels("spec.selector", spec.selector)
    yield from one_of("spec.sessionAffinity", spec.session_affinity, ("ClientIP", "None"))
    yield from one_of("spec.type", spec.type, _SERVICE_TYPES)
    if policy := spec.external_traffic_policy:
        if spec.externally_accessible:
            yield from one_of("spec.externalTrafficPolicy", policy, _POLICIES)
        else:
            rule = "may only be set for externally-accessible services"
            yield bad("spec.externalTrafficPolicy", policy, rule)
    if spec.internal_traffic_policy:
        yield from one_of("spec.internalTrafficPolicy", spec.internal_traffic_policy, _POLICIES)
    if spec.traffic_distribution:
        yield from one_of("spec.trafficDistribution", spec.traffic_distribution, _DISTRIBUTIONS)


def check_claim(spec: ClaimSpec) -> Problems:
    if not spec.access_modes:
        yield missing("spec.accessModes", "at least 1 access mode is required")
    yield from check_selector("spec.selector", spec.selector)
    yield from _check_access_modes(spec.access_modes)
    if (size := spec.resources.requests.get("storage")) is None:
        yield missing("spec.resources[storage]")
    elif millis(size) <= 0:
        yield bad("spec.resources[storage]", size, "must be greater than zero")


def check_volume(spec: VolumeSpec) -> Problems:
    if not spec.access_modes:
        yield missing("spec.accessModes")
    yield from _check_access_modes(spec.access_modes)
    if not spec.capacity:
        yield missing("spec.capacity")
    if spec.node_affinity:
        yield from check_node_selector("spec.nodeAffinity.required", spec.node_affinity.required)
    elif spec.local:
        yield missing("spec.nodeAffinity", "Local volume requires node affinity")


def _check_access_modes(modes: tuple[str, ...]) -> Problems:
    for mode in modes:
        yield from one_of("spec.accessModes", mode, _ACCESS_MODES)
    if "ReadWriteOncePod" in modes and len(set(modes)) > 1:
        yield "spec.accessModes: Forbidden: may not use ReadWriteOncePod with other access modes"
