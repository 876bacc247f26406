"""Validation of a container's hooks and probes."""

from typing import Any

from k8sim.api.validation import names
from k8sim.api.validation.fields import (
    Problems,
    bad,
    barred,
    between,
    each_bad,
    missing,
    not_negative,
    one_of,
)
from k8sim_events.objects.container import Container, Handler, Lifecycle, Probe
from k8sim_events.objects.pod import PodSpec

_ONLY_SIDECARS = "may not be set for init containers without restartPolicy=Always"


def check_handlers(path: str, container: Container, spec: PodSpec, *, is_init: bool) -> Problems:
    """A plain init container may have none."""
    for field, part in (
        ("lifecycle", container.lifecycle),
        ("livenessProbe", container.liveness_probe),
        ("readinessProbe", container.readiness_probe),
        ("startupProbe", container.startup_probe),
    ):
        if part and is_init and not container.is_sidecar:
            yield barred(f"{path}.{field}", _ONLY_SIDECARS)
        elif isinstance(part, Probe):
            yield from _check_probe(f"{path}.{field}", part, kills=field != "readinessProbe")
        elif part:
            yield from _check_hooks(f"{path}.{field}", part, spec.termination_grace_period_seconds)


def check_port(path: str, port: object) -> Problems:
    """A port's number or its name."""
    if isinstance(port, str):
        yield from each_bad(path, port, names.port_name(port))
    else:
        yield from between(path, port if isinstance(port, int) else 0, 1, 65535)


def _check_hooks(path: str, hooks: Lifecycle, grace: int | None) -> Problems:
    for field, hook in (("postStart", hooks.post_start), ("preStop", hooks.pre_stop)):
        if not hook:
            continue
        yield from (problems := [*_check_action(f"{path}.{field}", hook)])
        if hook.sleep and not problems and grace is not None:
            rule = f"must be non-negative and less than terminationGracePeriodSeconds ({grace})"
            if not 0 <= hook.sleep.seconds <= grace:
                yield bad(f"{path}.{field}.sleep", hook.sleep.seconds, rule)


def _check_probe(path: str, probe: Probe, *, kills: bool) -> Problems:
    yield from _check_action(path, probe)
    for field, value in (
        ("initialDelaySeconds", probe.initial_delay_seconds),
        ("timeoutSeconds", probe.timeout_seconds),
        ("periodSeconds", probe.period_seconds),
        ("successThreshold", probe.success_threshold),
        ("failureThreshold", probe.failure_threshold),
    ):
        yield from not_negative(f"{path}.{field}", value)
    if (grace := probe.termination_grace_period_seconds) is not None:
        at = f"{path}.terminationGracePeriodSeconds"
        if grace <= 0:
            yield bad(at, grace, "must be greater than 0")
        if not kills:
            yield bad(at, grace, "must not be set for readinessProbes")
    if kills and probe.success_threshold != 1:
        yield bad(f"{path}.successThreshold", probe.success_threshold, "must be 1")


def _check_action(path: str, handler: Handler) -> Problems:
    """Only the first of several actions is looked into."""
    actions: dict[str, Any] = {
        "exec": handler.exec,
        "httpGet": handler.http_get,
        "tcpSocket": handler.tcp_socket,
    }
    actions |= {"grpc": handler.grpc} if isinstance(handler, Probe) else {"sleep": handler.sleep}
    given = [name for name, action in actions.items() if action is not None]
    if not given:
        yield missing(path, "must specify a handler type")
    elif handler.exec and not handler.exec.command:
        yield missing(f"{path}.exec.command")
    elif isinstance(action := actions[given[0]], dict):
        yield from check_port(f"{path}.{given[0]}.port", action.get("port"))
        scheme = action.get("scheme") or "HTTP"
        yield from one_of(f"{path}.{given[0]}.scheme", scheme, ("HTTP", "HTTPS"))
    for name in given[1:]:
        yield barred(f"{path}.{name}", "may not specify more than 1 handler type")
