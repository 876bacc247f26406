"""Validation of pod specs. Mirrors ValidatePodSpec in Kubernetes 1.34."""

from k8sim.api.validation import names
from k8sim.api.validation.fields import (
    Problems,
    bad,
    barred,
    between,
    each_bad,
    indexed,
    missing,
    one_of,
    show,
    unique,
)
from k8sim.api.validation.handlers import check_handlers
from k8sim.api.validation.meta import check_annotations, check_labels
from k8sim.api.validation.placement import check_affinity, check_spread, check_tolerations
from k8sim.api.validation.resources import check_pod_level, check_resources
from k8sim_events.objects.container import Container
from k8sim_events.objects.pod import PodSpec, PodTemplate

PROTOCOLS = ("SCTP", "TCP", "UDP")
PREEMPTION_POLICIES = ("PreemptLowerPriority", "Never")


def check_template(path: str, template: PodTemplate) -> Problems:
    yield from check_labels(f"{path}.labels", template.metadata.labels)
    yield from check_annotations(f"{path}.annotations", template.metadata.annotations)
    yield from check_spec(f"{path}.spec", template.spec)


def check_spec(path: str, spec: PodSpec) -> Problems:
    volumes: set[str] = set()
    for at, volume in indexed(f"{path}.volumes", spec.volumes):
        for source in sorted(volume.keys() - {"name"})[1:]:
            yield barred(f"{at}.{source}", "may not specify more than 1 volume type")
        yield from _check_name(f"{at}.name", str(volume.get("name", "")), volumes)
    claims: set[str] = set()
    for at, claim in indexed(f"{path}.resourceClaims", spec.resource_claims):
        yield from _check_name(f"{at}.name", claim.name, claims)
        if bool(claim.resource_claim_name) == bool(claim.resource_claim_template_name):
            rule = "must specify one of: `resourceClaimName`, `resourceClaimTemplateName`"
            yield bad(at, claim, rule)
    yield from _check_containers(path, spec, volumes)
    if spec.resources:
        yield from check_pod_level(f"{path}.resources", spec, spec.resources)
    yield from one_of(
        f"{path}.restartPolicy", spec.restart_policy, ("Always", "OnFailure", "Never")
    )
    yield from check_labels(f"{path}.nodeSelector", spec.node_selector)
    if spec.affinity:
        yield from check_affinity(f"{path}.affinity", spec.affinity)
    gates: set[str] = set()
    for at, gate in indexed(f"{path}.schedulingGates", spec.scheduling_gates):
        yield from each_bad(at, gate.name, names.qualified_name(gate.name))
        yield from unique(at, gate.name, gates)
    yield from check_spread(f"{path}.topologySpreadConstraints", spec.topology_spread_constraints)
    if spec.active_deadline_seconds is not None:
        yield from between(
            f"{path}.activeDeadlineSeconds", spec.active_deadline_seconds, 1, 2**31 - 1
        )
    yield from check_tolerations(f"{path}.tolerations", spec.tolerations)
    for field, name, form in (
        ("nodeName", spec.node_name, names.subdomain),
        ("hostname", spec.hostname, names.dns_label),
        ("subdomain", spec.subdomain, names.dns_label),
        ("priorityClassName", spec.priority_class_name, names.subdomain),
    ):
        if name:
            yield from each_bad(f"{path}.{field}", name, form(name))
    if spec.preemption_policy:
        yield from one_of(f"{path}.preemptionPolicy", spec.preemption_policy, PREEMPTION_POLICIES)


def check_node_name(spec: PodSpec) -> Problems:
    """For a new pod that comes with one."""
    yield from each_bad("spec.nodeName", spec.node_name, names.subdomain(spec.node_name))
    if spec.scheduling_gates:
        yield barred("spec.nodeName", "cannot be set until all schedulingGates have been cleared")


def _check_name(path: str, name: str, seen: set[str]) -> Problems:
    yield from each_bad(path, name, names.dns_label(name)) if name else [missing(path)]
    yield from unique(path, name, seen)


def _check_containers(path: str, spec: PodSpec, volumes: set[str]) -> Problems:
    if not spec.containers:
        yield missing(f"{path}.containers")
    seen: set[str] = set()
    host_ports: set[str] = set()
    for field, containers in (
        ("containers", spec.containers),
        ("initContainers", spec.init_containers),
    ):
        for at, container in indexed(f"{path}.{field}", containers):
            is_init = field == "initContainers"
            yield from _check_name(f"{at}.name", container.name, seen)
            if not container.image:
                yield missing(f"{at}.image")
            yield from _check_ports(at, container, spec, set() if is_init else host_ports)
            yield from _check_mounts(at, container, volumes)
            policy = container.image_pull_policy
            yield from one_of(f"{at}.imagePullPolicy", policy, ("Always", "IfNotPresent", "Never"))
            yield from check_resources(f"{at}.resources", container.resources)
            yield from check_handlers(at, container, spec, is_init=is_init)


def _check_ports(path: str, container: Container, spec: PodSpec, taken: set[str]) -> Problems:
    seen: set[str] = set()
    for at, port in indexed(f"{path}.ports", container.ports):
        if port.name:
            yield from each_bad(f"{at}.name", port.name, names.port_name(port.name))
            yield from unique(f"{at}.name", port.name, seen)
        if port.container_port:
            yield from between(f"{at}.containerPort", port.container_port, 1, 65535)
        else:
            yield missing(f"{at}.containerPort")
        yield from one_of(f"{at}.protocol", port.protocol, PROTOCOLS)
        if port.host_port:
            yield from between(f"{at}.hostPort", port.host_port, 1, 65535)
            address = f"{port.protocol}/{port.host_ip}/{port.host_port}"
            yield from unique(f"{at}.hostPort", address, taken)
            if spec.host_network and port.host_port != port.container_port:
                rule = "must match `containerPort` when `hostNetwork` is true"
                yield bad(f"{at}.hostPort", port.host_port, rule)


def _check_mounts(path: str, container: Container, volumes: set[str]) -> Problems:
    mounts = container.volume_mounts if isinstance(container.volume_mounts, list) else []
    for at, mount in indexed(f"{path}.volumeMounts", mounts):
        name = str(mount.get("name", "")) if isinstance(mount, dict) else ""
        if name not in volumes:
            yield f"{at}.name: Not found: {show(name)}"
