"""From the JSON of one object to its typed, checked and redacted manifest."""

from collections.abc import Callable
from functools import cache
from typing import Any

import msgspec

from k8sim.manifests.conversion import convert, convert_carefully
from k8sim.manifests.loose_parts import check_loose_parts
from k8sim.manifests.quantities import check_quantities
from k8sim.manifests.text import check_depth
from k8sim.manifests.versions import simulated_type, upgrade
from k8sim_events.errors import InputError, located
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.pod import PodTemplate
from k8sim_events.objects.redaction import redact
from k8sim_events.objects.workloads import ControllerRevision, revision_data


class Header(msgspec.Struct, rename="camel"):
    """Enough of a document to tell what it is."""

    kind: str | None = None
    api_version: str | None = None
    metadata: msgspec.Raw = msgspec.Raw()
    items: list[msgspec.Raw] | None = None


@cache
def decoder(kind: Any) -> Callable[[Any], Any]:
    return msgspec.json.Decoder(kind).decode


def decode_manifest(fields: Any, source: str) -> Manifest:
    """One object of a simulated kind, from builtins."""
    fields = convert(fields, dict[str, Any], source)
    api_version, kind = (str(fields.get(key) or "") for key in ("apiVersion", "kind"))
    known = simulated_type(api_version, kind, source)
    if known is None:
        raise InputError(f"{source}: the kind {kind!r} is not simulated")
    return decode_as(known, msgspec.json.encode(fields), api_version, source, None)


def decode_as(
    known: type[Manifest],
    body: Any,
    api_version: str,
    source: str,
    on_unknown: Callable[[str], object] | None,
) -> Manifest:
    """`on_unknown` hears of each field that a server wrote and Kubernetes 1.34 lacks."""
    check_depth(body, source)
    manifest: Manifest | None = None
    if api_version in known.versions and known is not ControllerRevision:
        try:
            manifest = decoder(known)(body)
        except msgspec.ValidationError:
            manifest = None
    if manifest is None:
        manifest = _decode_carefully(known, msgspec.json.decode(body), source, on_unknown)
    manifest.api_version = known.versions[0]
    check_quantities(manifest, source)
    check_loose_parts(manifest, body, source)
    return redact(manifest)


def _decode_carefully(
    known: type[Manifest],
    fields: dict[str, Any],
    source: str,
    on_unknown: Callable[[str], object] | None,
) -> Manifest:
    meta = fields.get("metadata")
    meta = meta if isinstance(meta, dict) else {}
    place = f"{source}: {known.__name__} {meta.get('name') or meta.get('generateName') or ''}"
    lenient = on_unknown if meta.get("uid") or meta.get("resourceVersion") else None
    if fields.get("apiVersion") not in (None, "", *known.versions):
        with located(place.rstrip()):
            upgrade(fields, known)
    fields["kind"] = known.__name__
    manifest: Manifest = convert_carefully(fields, known, place.rstrip(), lenient)
    if isinstance(manifest, ControllerRevision):
        match manifest.data:
            case {"spec": {"template": {"spec": {"containers": _}} as template}}:
                template.pop("$patch", None)
                typed = convert_carefully(template, PodTemplate, place, lenient)
                manifest.data = revision_data(typed)
    return manifest
