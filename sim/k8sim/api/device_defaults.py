"""What the API server fills in on claims and slices."""

from typing import TypeVar

from msgspec.structs import replace

from k8sim_events.objects.devices import Ask, Device, ResourceClaimSpec
from k8sim_events.objects.quantity import canonical

A = TypeVar("A", bound=Ask)


def with_claim_defaults(spec: ResourceClaimSpec) -> ResourceClaimSpec:
    requests = tuple(
        replace(
            request,
            exactly=request.exactly and _ask(request.exactly),
            first_available=tuple(map(_ask, request.first_available)),
        )
        for request in spec.devices.requests
    )
    return ResourceClaimSpec(replace(spec.devices, requests=requests))


def with_device_defaults(device: Device) -> Device:
    capacity = {
        k: replace(each, value=canonical(each.value)) for k, each in device.capacity.items()
    }
    return replace(device, capacity=capacity)


def _ask(ask: A) -> A:
    mode = ask.allocation_mode or "ExactCount"
    return replace(ask, allocation_mode=mode, count=ask.count or int(mode == "ExactCount"))
