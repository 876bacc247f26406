"""From the JSON of one object to its typed, checked and redacted manifest."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import msgspec

from k8sim.manifests.conversion import convert, convert_carefully
from k8sim.manifests.versions import simulated_type, upgrade
from k8sim_events.errors import InputError
from k8sim_events.objects.batch import CronJob, Job
from k8sim_events.objects.container import Resources
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.node import Node
from k8sim_events.objects.pod import Pod, PodSpec, PodTemplate
from k8sim_events.objects.policy import LimitRange, ResourceQuota, RuntimeClass
from k8sim_events.objects.quantity import ResourceList, millis
from k8sim_events.objects.redaction import redact
from k8sim_events.objects.storage import PersistentVolume, PersistentVolumeClaim
from k8sim_events.objects.workloads import ControllerRevision, StatefulSet, Workload


class Header(msgspec.Struct, rename="camel"):
    """Enough of a document to tell what it is."""

    kind: str | None = None
    api_version: str | None = None
    items: list[msgspec.Raw] | None = None


@cache
def decoder(kind: Any) -> Callable[[Any], Any]:
    return msgspec.json.Decoder(kind).decode


def decode_manifest(fields: Any, source: str) -> Manifest:
    """One object of a simulated kind, from builtins."""
    body = msgspec.json.encode(fields)
    header = convert(fields, Header, source)
    known = simulated_type(header.api_version or "", header.kind or "", source)
    if known is None:
        raise InputError(f"{source}: the kind {header.kind or ''!r} is not simulated")
    return decode_as(known, body, header.api_version or "", source, lambda _: None)


def decode_as(
    known: type[Manifest],
    body: Any,
    api_version: str,
    source: str,
    on_unknown: Callable[[str], object],
) -> Manifest:
    """`on_unknown` hears of each field that a server wrote and Kubernetes 1.34 lacks."""
    manifest: Manifest | None = None
    if api_version in known.versions and known is not ControllerRevision:
        try:
            manifest = decoder(known)(body)
        except msgspec.ValidationError:
            manifest = None
    if manifest is None:
        manifest = _decode_carefully(known, msgspec.json.decode(body), source, on_unknown)
    manifest.api_version = known.versions[0]
    check_quantities(_resource_lists(manifest), manifest, source)
    return redact(manifest)


def _decode_carefully(
    known: type[Manifest], fields: dict[str, Any], source: str, on_unknown: Callable[[str], object]
) -> Manifest:
    meta = fields.get("metadata")
    meta = meta if isinstance(meta, dict) else {}
    place = f"{source}: {known.__name__} {meta.get('name') or meta.get('generateName') or ''}"
    lenient = on_unknown if meta.get("uid") or meta.get("resourceVersion") else None
    if fields.get("apiVersion") not in (None, "", *known.versions):
        upgrade(fields, known)
    fields["kind"] = known.__name__
    manifest: Manifest = convert_carefully(fields, known, place.rstrip(), lenient)
    if isinstance(manifest, ControllerRevision):
        match manifest.data:
            case {"spec": {"template": {"spec": {"containers": _}} as template}}:
                template.pop("$patch", None)
                typed = convert_carefully(template, PodTemplate, place, lenient)
                manifest.data["spec"]["template"] = msgspec.to_builtins(typed)
    return manifest


def pod_spec_of(manifest: Manifest) -> tuple[str, PodSpec] | None:
    """The spec of its pods, and the path to it."""
    if isinstance(manifest, Pod):
        return "spec", manifest.spec
    if isinstance(manifest, Workload | Job):
        return "spec.template.spec", manifest.spec.template.spec
    if isinstance(manifest, CronJob):
        return "spec.jobTemplate.spec.template.spec", manifest.spec.job_template.spec.template.spec
    return None


def check_quantities(
    lists: Iterator[tuple[str, ResourceList]], manifest: Manifest, source: str
) -> None:
    for path, resources in lists:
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
        case ResourceQuota():
            yield "spec.hard", manifest.spec.hard
            yield "status.hard", manifest.status.hard
            yield "status.used", manifest.status.used
        case RuntimeClass() if manifest.overhead:
            yield "overhead.podFixed", manifest.overhead.pod_fixed
        case LimitRange():
            for index, item in enumerate(manifest.spec.limits):
                for key, value in msgspec.to_builtins(item).items():
                    if isinstance(value, dict):
                        yield f"spec.limits[{index}].{key}", value


def _both(path: str, resources: Resources) -> Iterator[tuple[str, ResourceList]]:
    yield f"{path}.resources.requests", resources.requests
    yield f"{path}.resources.limits", resources.limits
