"""The LimitRanger admission plugin: default resources, and bounds on pods and claims."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from k8sim.api.admission import Denied
from k8sim.api.errors import aggregate
from k8sim.api.pod_defaults import with_containers
from k8sim_events.objects.container import Container, Resources
from k8sim_events.objects.pod import PodSpec
from k8sim_events.objects.policy import LimitRange, LimitRangeItem
from k8sim_events.objects.quantity import Amounts, ResourceList, millis
from k8sim_events.objects.quota import spell
from k8sim_events.objects.requests import pod_limits, pod_requests
from k8sim_events.objects.storage import PersistentVolumeClaim


def with_default_resources(spec: PodSpec, ranges: Iterable[LimitRange]) -> PodSpec:
    """Missing requests and missing limits are filled in, each without regard to the other."""
    requests: ResourceList = {}
    limits: ResourceList = {}
    for limit_range in reversed(list(ranges)):  # the first range to give a value keeps it
        for item in limit_range.spec.limits:
            if item.type == "Container":
                requests |= item.default_request
                limits |= item.default

    def completed(container: Container) -> Container:
        own = container.resources
        resources = Resources(requests | own.requests, limits | own.limits, own.claims)
        return replace(container, resources=resources)

    return with_containers(spec, completed)


def check_pod(spec: PodSpec, ranges: Iterable[LimitRange]) -> None:
    for limit_range in ranges:
        breaches: list[str] = []
        for item in limit_range.spec.limits:
            if item.type == "Container":
                for container in (*spec.containers, *spec.init_containers):
                    breaches += _breaches(item, container.resources)
            elif item.type == "Pod":
                bare = replace(spec, overhead={})
                totals = Resources(_spelt(pod_requests(bare)), _spelt(pod_limits(bare)))
                breaches += _breaches(item, totals)
        if breaches:
            raise Denied(aggregate(breaches))


def check_claim(claim: PersistentVolumeClaim, ranges: Iterable[LimitRange]) -> None:
    for limit_range in ranges:
        breaches = [
            breach
            for item in limit_range.spec.limits
            if item.type == "PersistentVolumeClaim"
            for breach in _breaches(item, Resources(claim.spec.resources.requests))
        ]
        if breaches:
            raise Denied(aggregate(breaches))


def _spelt(totals: Amounts) -> ResourceList:
    return {name: spell(n if name == "cpu" else n * 1000) for name, n in totals.items()}


def _breaches(item: LimitRangeItem, resources: Resources) -> Iterator[str]:
    sides = {"request": resources.requests, "limit": resources.limits}
    capped = ("request",) if item.type == "PersistentVolumeClaim" else ("limit", "request")
    for word, sign, bounds, checked in (
        ("minimum", -1, item.min, ("request", "limit")),
        ("maximum", 1, item.max, capped),
    ):
        for name, bound in bounds.items():
            rule = f"{word} {name} usage per {item.type} is {bound}"
            if name not in sides[checked[0]]:
                yield f"{rule}.  No {checked[0]} is specified"
                continue
            for side in checked:
                given = sides[side].get(name, bound)
                if sign * (millis(given) - millis(bound)) > 0:
                    yield f"{rule}, but {side} is {given}"
                    break
    for name, most in item.max_limit_request_ratio.items():
        rule = f"{name} max limit to request ratio per {item.type} is {most}"
        request, limit = (millis(side.get(name, 0)) for side in sides.values())
        if not request or not limit:
            side = "limit" if request else "request"
            yield f"{rule}, but no {side} is specified or {side} is 0"
        elif limit * 1000 > millis(most) * request:
            yield f"{rule}, but provided ratio is {limit / request:f}"
