"""What `describe` says of a pod's spec, in a pod and in a template alike."""

from collections.abc import Sequence
from typing import Any

from k8sim_events.objects.container import Container, EnvVar, Probe
from k8sim_events.objects.placement import Toleration, TopologySpreadConstraint
from k8sim_events.objects.pod import (
    ContainerState,
    ContainerStatus,
    PodSpec,
    PodTemplate,
    Volume,
)
from k8sim_events.views.describe.sheet import (
    Lines,
    annotations,
    field,
    resources,
    section,
    stacked,
    timestamp,
)
from k8sim_events.views.jsonpath import as_text
from k8sim_events.views.text import NONE, listed, pairs


def template(pod: PodTemplate) -> Lines:
    return section("Pod Template", _template(pod))


def _template(pod: PodTemplate) -> Lines:
    spec = pod.spec
    yield from stacked("Labels", pairs(pod.metadata.labels))
    if pod.metadata.annotations:
        yield from annotations(pod.metadata.annotations)
    yield from field("Service Account", spec.service_account_name)
    yield from containers(spec, indent=" ")
    yield from volumes(spec.volumes, indent=" ")
    yield from spread(spec)
    yield from field("Priority Class Name", spec.priority_class_name)
    yield from steering(spec)


def containers(
    spec: PodSpec, statuses: Sequence[ContainerStatus] = (), indent: str = "  "
) -> Lines:
    by_name = {status.name: status for status in statuses}
    for title, group in (
        ("Init Containers", spec.init_containers),
        ("Containers", spec.containers),
    ):
        if group:
            yield (f"{title}:",)
        for container in group:
            body = _container(container, by_name.get(container.name))
            yield from _entry(container.name, body, indent)


def _entry(name: str, body: Lines, indent: str) -> Lines:
    """kubectl indents by one space in a template, and by two in a pod."""
    yield (f"{indent}{name}:",)
    for first, *rest in body:
        yield (f"{indent * 2}{first}", *rest)


def _container(container: Container, status: ContainerStatus | None) -> Lines:
    yield "Image:", container.image
    plural = "s" * (len(container.ports) > 1)
    for title, attribute in (("Port", "container_port"), ("Host Port", "host_port")):
        ports = (
            f"{getattr(port, attribute)}/{port.protocol or 'TCP'}"
            + f" ({port.name})" * bool(port.name)
            for port in container.ports
        )
        yield f"{title}{plural}:", listed(ports, ", ")
    for title, words in (("Command", container.command), ("Args", container.args)):
        if words:
            yield from section(title, ((word,) for word in words))
    if status:
        yield from _state("State", status.state)
        yield from _state("Last State", status.last_state)
        yield "Ready:", bool(status.ready)
        yield "Restart Count:", status.restart_count or 0
    yield from resources("Limits", container.resources.limits)
    yield from resources("Requests", container.resources.requests)
    for title in ("Liveness", "Readiness", "Startup"):
        if probe := getattr(container, f"{title.lower()}_probe"):
            yield f"{title}:", _probe(probe)
    yield from section("Environment", ((f"{var.name}:", _value(var)) for var in container.env))
    mounts = sorted(container.volume_mounts or (), key=lambda mount: mount.get("mountPath", ""))
    yield from section("Mounts", ((_mount(mount),) for mount in mounts))


def _state(title: str, state: ContainerState) -> Lines:
    for word in ("Running", "Waiting", "Terminated"):
        if detail := getattr(state, word.lower()):
            yield f"{title}:", word
            yield from field("  Reason", detail.reason)
            yield from field("  Exit Code", detail.exit_code)
            yield from field("  Started", timestamp(detail.started_at))
            yield from field("  Finished", timestamp(detail.finished_at))


def _probe(probe: Probe) -> str:
    if get := probe.http_get:
        place = f"{get.get('host', '')}:{get.get('port')}{get.get('path', '/')}"
        action = f"http-get {get.get('scheme', 'HTTP').lower()}://{place}"
    elif tcp := probe.tcp_socket:
        action = f"tcp-socket {tcp.get('host', '')}:{tcp.get('port')}"
    elif grpc := probe.grpc:
        action = f"grpc <pod>:{grpc.get('port')} {grpc.get('service') or ''}"
    else:
        action = f"exec [{' '.join(probe.exec.command)}]" if probe.exec else "unknown"
    return (
        f"{action} delay={probe.initial_delay_seconds}s timeout={probe.timeout_seconds}s "
        f"period={probe.period_seconds}s #success={probe.success_threshold} "
        f"#failure={probe.failure_threshold}"
    )


def _value(variable: EnvVar) -> str:
    return as_text(variable.value_from) if variable.value_from else variable.value


def _mount(mount: dict[str, Any]) -> str:
    flags = "ro" if mount.get("readOnly") else "rw"
    flags += f',path="{mount["subPath"]}"' if mount.get("subPath") else ""
    return f"{mount.get('mountPath')} from {mount.get('name')} ({flags})"


def volumes(all_volumes: Sequence[Volume], indent: str = "  ") -> Lines:
    yield ("Volumes:",) if all_volumes else ("Volumes:", NONE)
    for volume in all_volumes:
        yield from _entry(volume.get("name", ""), _volume(volume), indent)


def _volume(volume: Volume) -> Lines:
    """Every source is shown in the same plain way, where kubectl has a form for each."""
    for source, settings in volume.items():
        if isinstance(settings, dict):
            yield "Type:", _capitalized(source)
            yield from ((f"{_capitalized(k)}:", as_text(v)) for k, v in settings.items())


def _capitalized(word: str) -> str:
    return word[:1].upper() + word[1:]


def steering(spec: PodSpec) -> Lines:
    yield from stacked("Node-Selectors", pairs(spec.node_selector))
    tolerations = sorted(spec.tolerations, key=lambda toleration: toleration.key)
    yield from stacked("Tolerations", map(_toleration, tolerations))


def _toleration(toleration: Toleration) -> str:
    text = toleration.key + f"={toleration.value}" * bool(toleration.value)
    text += f":{toleration.effect}" * bool(toleration.effect)
    if toleration.operator == "Exists":
        text = f"{text} op=Exists".lstrip()
    seconds = toleration.toleration_seconds
    return text if seconds is None else f"{text} for {seconds}s"


def spread(spec: PodSpec) -> Lines:
    if constraints := sorted(spec.topology_spread_constraints, key=lambda c: c.topology_key):
        yield from stacked("Topology Spread Constraints", map(_constraint, constraints))


def _constraint(rule: TopologySpreadConstraint) -> str:
    text = (
        f"{rule.topology_key}:{rule.when_unsatisfiable} when max skew {rule.max_skew} is exceeded"
    )
    return f"{text} for selector {rule.label_selector}" if rule.label_selector else text
