"""Finds a bad quantity on load, where its place can still be named."""

from collections.abc import Iterator

import msgspec

from k8sim_events.errors import InputError
from k8sim_events.objects.autoscaling import SOURCE_FIELDS, HorizontalPodAutoscaler
from k8sim_events.objects.batch import CronJob, Job
from k8sim_events.objects.container import Resources
from k8sim_events.objects.devices import ResourceSlice
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.node import Node
from k8sim_events.objects.pod import Pod, PodSpec
from k8sim_events.objects.policy import LimitRange, ResourceQuota, RuntimeClass
from k8sim_events.objects.quantity import ResourceList, millis
from k8sim_events.objects.storage import PersistentVolume, PersistentVolumeClaim
from k8sim_events.objects.workloads import StatefulSet, Workload


def pod_spec_of(manifest: Manifest) -> tuple[str, PodSpec] | None:
    """The spec of its pods, and the path to it."""
    if isinstance(manifest, Pod):
        return "spec", manifest.spec
    if isinstance(manifest, Workload | Job):
        return "spec.template.spec", manifest.spec.template.spec
    if isinstance(manifest, CronJob):
        return "spec.jobTemplate.spec.template.spec", manifest.spec.job_template.spec.template.spec
    return None


def check_quantities(manifest: Manifest, source: str) -> None:
    for path, resources in _resource_lists(manifest):
        for name, quantity in resources.items():
            try:
                millis(quantity)
            except InputError as error:
                place = f"{source}: {manifest.kind} {manifest.name}: {path}.{name}"
                raise InputError(f"{place}: {error}") from None


def _resource_lists(manifest: Manifest) -> Iterator[tuple[str, ResourceList]]:
    if found := pod_spec_of(manifest):
        path, spec = found
        for key, containers in (
            ("initContainers", spec.init_containers),
            ("containers", spec.containers),
        ):
            for index, container in enumerate(containers):
                yield from _both(f"{path}.{key}[{index}]", container.resources)
        if spec.resources:
            yield from _both(path, spec.resources)
        yield f"{path}.overhead", spec.overhead
    match manifest:
        case Pod():  # the commonest kind need not be held against all the others
            pass
        case Node():
            yield "status.capacity", manifest.status.capacity
            yield "status.allocatable", manifest.status.allocatable
        case StatefulSet():
            for index, claim in enumerate(manifest.spec.volume_claim_templates):
                yield from _both(f"spec.volumeClaimTemplates[{index}].spec", claim.spec.resources)
        case PersistentVolumeClaim():
            yield from _both("spec", manifest.spec.resources)
            yield "status.capacity", manifest.status.capacity
        case PersistentVolume():
            yield "spec.capacity", manifest.spec.capacity
        case ResourceSlice():
            for index, device in enumerate(manifest.spec.devices):
                capacity = {name: each.value for name, each in device.capacity.items()}
                yield f"spec.devices[{index}].capacity", capacity
        case ResourceQuota():
            yield "spec.hard", manifest.spec.hard
            yield "status.hard", manifest.status.hard
            yield "status.used", manifest.status.used
        case RuntimeClass() if manifest.overhead:
            yield "overhead.podFixed", manifest.overhead.pod_fixed
        case HorizontalPodAutoscaler():
            for index, metric in enumerate(manifest.spec.metrics):
                if source := getattr(metric, SOURCE_FIELDS[metric.type]):
                    target = msgspec.to_builtins(source.target)
                    del target["type"]
                    yield f"spec.metrics[{index}]", target
        case LimitRange():
            for index, item in enumerate(manifest.spec.limits):
                for key, value in msgspec.to_builtins(item).items():
                    if isinstance(value, dict):
                        yield f"spec.limits[{index}].{key}", value


def _both(path: str, resources: Resources) -> Iterator[tuple[str, ResourceList]]:
    yield f"{path}.resources.requests", resources.requests
    yield f"{path}.resources.limits", resources.limits
