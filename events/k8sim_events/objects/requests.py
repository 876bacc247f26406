"""What a pod asks of its node. Mirrors PodRequests and GetPodQOS in Kubernetes 1.34."""

from collections.abc import Callable, Mapping

from k8sim_events.objects.container import Container
from k8sim_events.objects.pod import PodSpec
from k8sim_events.objects.quantity import Amounts, amounts


def add_amounts(total: Amounts, more: Mapping[str, int]) -> Amounts:
    """Add `more` into `total`, and return it."""
    for name, value in more.items():
        total[name] = total.get(name, 0) + value
    return total


def containers_total(spec: PodSpec, of: Callable[[Container], Amounts]) -> Amounts:
    """The most that the containers need at one time, when each needs `of(container)`."""
    running: Amounts = {}
    peaks = []
    for container in spec.init_containers:
        if container.is_sidecar:
            add_amounts(running, of(container))
        else:
            peaks.append(add_amounts(dict(running), of(container)))
    for container in spec.containers:
        add_amounts(running, of(container))
    for peak in peaks:
        for name, value in peak.items():
            running[name] = max(running.get(name, 0), value)
    return running


def pod_requests(spec: PodSpec) -> Amounts:
    total = containers_total(spec, lambda container: amounts(container.resources.requests))
    if spec.resources:
        total |= amounts(spec.resources.requests)
    return add_amounts(total, amounts(spec.overhead)) if spec.overhead else total


def pod_limits(spec: PodSpec) -> Amounts:
    total = containers_total(spec, lambda container: amounts(container.resources.limits))
    if spec.resources:
        total |= amounts(spec.resources.limits)
    overhead = {name: value for name, value in amounts(spec.overhead).items() if total.get(name)}
    return add_amounts(total, overhead)


def qos_class(spec: PodSpec) -> str:
    containers = (*spec.containers, *spec.init_containers)
    parts = [spec.resources] if spec.resources else [each.resources for each in containers]
    pairs = [
        (requests.get(name, 0), limits.get(name, 0))
        for requests, limits in ((amounts(part.requests), amounts(part.limits)) for part in parts)
        for name in ("cpu", "memory")
    ]
    if not any(request or limit for request, limit in pairs):
        return "BestEffort"
    return "Guaranteed" if all(0 < limit == request for request, limit in pairs) else "Burstable"
