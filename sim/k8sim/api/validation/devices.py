"""Validation of device classes, slices and claims."""

from collections.abc import Sized

from msgspec.structs import astuple

from k8sim.api.validation import names
from k8sim.api.validation.fields import (
    Problems,
    bad,
    barred,
    each_bad,
    indexed,
    missing,
    one_of,
    unique,
)
from k8sim.api.validation.placement import check_node_selector
from k8sim_events.objects.devices import (
    Ask,
    Attribute,
    DeviceClaim,
    DeviceSelector,
    ResourceClaim,
    ResourceClaimTemplate,
    ResourceSlice,
    SliceSpec,
    device_claim_of,
)
from k8sim_events.state import State

_ADMIN = "resource.kubernetes.io/admin-access"
_PLACES = (
    "exactly one of `nodeName`, `nodeSelector`, `allNodes`, `perDeviceNodeSelection` is required"
)
_FORMS = "exactly one of `exactly` or `firstAvailable` is required"
_NO_REQUEST = (
    "must be the name of a request in the claim or the name of a request and a subrequest"
    " separated by '/'"
)


def check_selectors(path: str, selectors: tuple[DeviceSelector, ...]) -> Problems:
    yield from _at_most(path, selectors, 32)
    for at, selector in indexed(path, selectors):
        from k8sim.devices import expressions  # loads the CEL runtime

        at, text = f"{at}.cel.expression", selector.cel.expression
        try:
            expressions.compiled(text)
        except expressions.Faulty as fault:
            too_long = len(text.encode()) > expressions.LONGEST
            yield f"{at}: Too long: {fault}" if too_long else bad(at, text, str(fault))


def check_device_claim(path: str, claim: DeviceClaim) -> Problems:
    yield from _at_most(f"{path}.requests", claim.requests, 32)
    yield from _at_most(f"{path}.constraints", claim.constraints, 32)
    known: set[str] = set()
    for at, request in indexed(f"{path}.requests", claim.requests):
        yield from _check_name(at, request.name, known)
        if request.exactly and request.first_available:
            yield bad(at, None, f"{_FORMS}, but multiple fields are set")
        elif request.exactly:
            yield from _check_ask(f"{at}.exactly", request.exactly)
        elif not request.first_available:
            yield missing(at, _FORMS)
        yield from _at_most(f"{at}.firstAvailable", request.first_available, 8)
        ways: set[str] = set()
        for way_at, way in indexed(f"{at}.firstAvailable", request.first_available):
            yield from _check_name(way_at, way.name, ways)
            yield from _check_ask(way_at, way)
    known.update(name for name, _ in claim.asks())
    for at, constraint in indexed(f"{path}.constraints", claim.constraints):
        for name_at, name in indexed(f"{at}.requests", constraint.requests):
            if name not in known:
                yield bad(name_at, name, _NO_REQUEST)
        if not constraint.match_attribute:
            yield missing(f"{at}.matchAttribute")
        elif "/" not in constraint.match_attribute:
            yield bad(f"{at}.matchAttribute", constraint.match_attribute, "must include a domain")


def check_admin_access(obj: ResourceClaim | ResourceClaimTemplate, state: State) -> Problems:
    namespace = state.objects.get(f"Namespace/{obj.namespace}")
    if namespace and namespace.labels.get(_ADMIN) == "true":
        return
    for at, request in indexed("spec.devices.requests", device_claim_of(obj).requests):
        if request.exactly and request.exactly.admin_access:
            rule = f"admin access to devices requires the `{_ADMIN}: true` label"
            yield barred(f"{at}.adminAccess", f"{rule} on the containing namespace")


def check_slice(published: ResourceSlice) -> Problems:
    spec = published.spec
    if not spec.driver:
        yield missing("spec.driver")
    if not published.is_pattern:
        yield from _check_place(spec)
    if spec.node_selector:
        yield from check_node_selector("spec.nodeSelector", spec.node_selector)
    yield from _at_most("spec.devices", spec.devices, 128)
    seen: set[str] = set()
    for at, device in indexed("spec.devices", spec.devices):
        yield from _check_name(at, device.name, seen)
        for name, attribute in device.attributes.items():
            yield from _check_attribute(f"{at}.attributes[{name}]", attribute)


def _check_place(spec: SliceSpec) -> Problems:
    if not spec.pool.name:
        yield missing("spec.pool.name")
    if spec.pool.resource_slice_count <= 0:
        count = spec.pool.resource_slice_count
        yield bad("spec.pool.resourceSliceCount", count, "must be greater than zero")
    places = sum(map(bool, (spec.node_name, spec.node_selector, spec.all_nodes)))
    if places != 1:
        yield bad("spec", None, _PLACES) if places else missing("spec", _PLACES)
    if spec.node_selector and len(terms := spec.node_selector.node_selector_terms) > 1:
        rule = "must have exactly one node selector term"
        yield bad("spec.nodeSelector.nodeSelectorTerms", terms, rule)


def _check_attribute(path: str, attribute: Attribute) -> Problems:
    given = sum(value is not None for value in astuple(attribute))
    if given != 1:
        rule = "exactly one value must be specified"
        yield bad(path, attribute, rule) if given else missing(path, rule)
    if attribute.version is not None:
        from k8sim.devices import values  # only slices need semver

        if not values.accepts(values.version, attribute.version):
            rule = "must be a string compatible with semver.org spec 2.0.0"
            yield bad(f"{path}.version", attribute.version, rule)


def _check_ask(path: str, ask: Ask) -> Problems:
    if not ask.device_class_name:
        yield missing(f"{path}.deviceClassName")
    yield from check_selectors(f"{path}.selectors", ask.selectors)
    yield from one_of(f"{path}.allocationMode", ask.allocation_mode, ("All", "ExactCount"))
    if ask.allocation_mode == "All" and ask.count:
        yield bad(f"{path}.count", ask.count, "must not be specified when allocationMode is 'All'")
    elif ask.count < 0:
        yield bad(f"{path}.count", ask.count, "must be greater than zero")


def _check_name(path: str, name: str, seen: set[str]) -> Problems:
    yield from each_bad(f"{path}.name", name, names.dns_label(name))
    yield from unique(f"{path}.name", name, seen)


def _at_most(path: str, items: Sized, most: int) -> Problems:
    if len(items) > most:
        yield f"{path}: Too many: {len(items)}: must have at most {most} items"
