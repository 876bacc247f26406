"""Defaults in a pod spec. Mirrors pkg/apis/core/v1/defaults.go in Kubernetes 1.34.

Each function returns a new value and may share parts with the old one.
"""

from collections.abc import Callable
from copy import copy
from typing import Any, TypeVar

from msgspec.structs import replace

from k8sim_events.objects.container import Container, Handler, Probe, Resources
from k8sim_events.objects.meta import Carried
from k8sim_events.objects.pod import PodSpec, PodTemplate, Volume
from k8sim_events.objects.quantity import ResourceList, amounts, canonical, format_amount
from k8sim_events.objects.requests import containers_total

H = TypeVar("H", bound=Handler)

_FILE_MODE = {"defaultMode": 0o644}
# In the parts that are carried untyped: what a mapping is given, by the key that it is under.
_CARRIED_DEFAULTS: dict[str, dict[str, Any]] = {
    "azureDisk": {"cachingMode": "ReadWrite", "fsType": "ext4", "kind": "Shared"},
    "fieldRef": {"apiVersion": "v1"},
    "grpc": {"service": ""},
    "hostPath": {"type": ""},
    "httpGet": {"path": "/", "scheme": "HTTP"},
    "iscsi": {"iscsiInterface": "default"},
    "rbd": {"pool": "rbd", "user": "admin", "keyring": "/etc/ceph/keyring"},
    "resourceFieldRef": {"divisor": "0"},
    "scaleIO": {"storageMode": "ThinProvisioned", "fsType": "xfs"},
    "serviceAccountToken": {"expirationSeconds": 3600},
    "spec": {"volumeMode": "Filesystem"},  # of an ephemeral volume's claim
    "volumeClaimTemplate": {"metadata": {}},
}
_WITH_FILE_MODE = ("configMap", "downwardAPI", "projected", "secret")
_QUANTITIES = ("divisor", "sizeLimit", "storage")
_FREE_FORM = ("annotations", "labels", "matchLabels", "options", "volumeAttributes")


def with_template_defaults(template: PodTemplate) -> PodTemplate:
    return PodTemplate(template.metadata, with_spec_defaults(template.spec))


def with_spec_defaults(given: PodSpec) -> PodSpec:
    """What pods and templates both get."""
    spec = replace(
        given,
        containers=tuple(_container(each, sidecar=False) for each in given.containers),
        init_containers=tuple(_container(c, sidecar=c.is_sidecar) for c in given.init_containers),
    )
    spec.dns_policy = spec.dns_policy or "ClusterFirst"
    spec.restart_policy = spec.restart_policy or "Always"
    spec.scheduler_name = spec.scheduler_name or "default-scheduler"
    spec.service_account = spec.service_account_name or spec.service_account
    spec.service_account_name = spec.service_account
    spec.security_context = _carried(spec.security_context) or {}
    spec.dns_config = _carried(spec.dns_config)
    spec.host_aliases = _carried(spec.host_aliases)
    spec.image_pull_secrets = _carried(spec.image_pull_secrets)
    spec.volumes = tuple(map(_volume, spec.volumes))
    spec.overhead = canonical_list(spec.overhead)
    spec.resources = spec.resources and canonical_resources(spec.resources)
    return spec


def with_pod_defaults(given: PodSpec) -> PodSpec:
    """What a pod gets, which is more than its template does."""
    spec = with_containers(
        with_spec_defaults(given), lambda each: _pod_container(each, given.host_network)
    )
    if spec.enable_service_links is None:
        spec.enable_service_links = True
    if spec.termination_grace_period_seconds < 0:
        spec.termination_grace_period_seconds = 1
    if spec.resources and spec.resources.limits:
        asked = containers_total(spec, lambda each: amounts(each.resources.requests))
        summed = {
            name: format_amount(name, asked[name]) for name in ("cpu", "memory") if name in asked
        }
        requests = spec.resources.limits | summed | spec.resources.requests
        spec.resources = replace(spec.resources, requests=requests)
    return spec


def with_containers(spec: PodSpec, change: Callable[[Container], Container]) -> PodSpec:
    return replace(
        spec,
        containers=tuple(map(change, spec.containers)),
        init_containers=tuple(map(change, spec.init_containers)),
    )


def canonical_list(resources: ResourceList) -> ResourceList:
    return {name: canonical(quantity) for name, quantity in resources.items()} if resources else {}


def canonical_resources(resources: Resources) -> Resources:
    requests, limits = canonical_list(resources.requests), canonical_list(resources.limits)
    return Resources(requests, limits, resources.claims or None)


def pod_resources(given: Resources) -> Resources:
    """A container's in a pod, where a limit stands in for a missing request."""
    resources = canonical_resources(given)
    if resources.limits:
        resources.requests = resources.limits | resources.requests
    return resources


def _pod_container(container: Container, host_network: bool) -> Container:
    ports = container.ports
    if host_network:
        ports = tuple(replace(p, host_port=p.host_port or p.container_port) for p in ports)
    return replace(container, resources=pod_resources(container.resources), ports=ports)


def _container(given: Container, *, sidecar: bool) -> Container:
    container = copy(given)
    # Any other restart rule of a container is behind a gate that is off, so the server drops it.
    container.restart_policy, container.restart_policy_rules = "Always" if sidecar else "", None
    container.image_pull_policy = given.image_pull_policy or _pull_policy(given.image)
    container.termination_message_path = given.termination_message_path or "/dev/termination-log"
    container.termination_message_policy = given.termination_message_policy or "File"
    container.resources = canonical_resources(given.resources)
    container.ports = tuple(replace(port, protocol=port.protocol or "TCP") for port in given.ports)
    container.env = tuple(replace(var, value_from=_carried(var.value_from)) for var in given.env)
    container.liveness_probe = _probe(given.liveness_probe)
    container.readiness_probe = _probe(given.readiness_probe)
    container.startup_probe = _probe(given.startup_probe)
    if hooks := given.lifecycle:
        container.lifecycle = replace(
            hooks,
            post_start=hooks.post_start and _handler(hooks.post_start),
            pre_stop=hooks.pre_stop and _handler(hooks.pre_stop),
        )
    container.env_from = _carried(given.env_from)
    container.resize_policy = _carried(given.resize_policy)
    container.security_context = _carried(given.security_context)
    container.volume_devices = _carried(given.volume_devices)
    container.volume_mounts = _carried(given.volume_mounts)
    return container


def _pull_policy(image: str) -> str:
    name, _, digest = image.partition("@")
    tag = name.rpartition("/")[2].partition(":")[2]
    return "Always" if tag == "latest" or (image and not tag and not digest) else "IfNotPresent"


def _handler(handler: H) -> H:
    return replace(
        handler,
        http_get=_carried(handler.http_get, "httpGet"),
        tcp_socket=_carried(handler.tcp_socket),
    )


def _probe(probe: Probe | None) -> Probe | None:
    return probe and replace(
        _handler(probe),
        grpc=_carried(probe.grpc, "grpc"),
        timeout_seconds=probe.timeout_seconds or 1,
        period_seconds=probe.period_seconds or 10,
        success_threshold=probe.success_threshold or 1,
        failure_threshold=probe.failure_threshold or 3,
    )


def _volume(given: Volume) -> Volume:
    volume: Volume = _carried(given)
    for source in _WITH_FILE_MODE:
        if isinstance(volume.get(source), dict):
            volume[source] = _FILE_MODE | volume[source]
    return volume if volume.keys() - {"name"} else volume | {"emptyDir": {}}


def _carried(value: Carried, under: str = "") -> Carried:
    """An untyped part with its defaults, and without what means the same as leaving it out."""
    if under in _FREE_FORM:
        return value or None
    if isinstance(value, list | tuple):
        return [_carried(item) for item in value] or None
    if not isinstance(value, dict):
        return canonical(value) if under in _QUANTITIES and value else value
    parts = ((key, _carried(item, key)) for key, item in value.items())
    return _CARRIED_DEFAULTS.get(under, {}) | {
        key: item
        for key, item in parts
        if item not in (None, "") and (key, item) != ("readOnly", False)
    }
