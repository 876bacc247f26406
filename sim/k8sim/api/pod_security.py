"""The PodSecurity plugin, which holds new pods to the standard that their namespace enforces."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from typing import Any

from k8sim.api.admission import Denied
from k8sim.api.validation.fields import Problems, bad
from k8sim_events.objects.container import Container
from k8sim_events.objects.meta import Labels
from k8sim_events.objects.pod import PodSpec
from k8sim_events.objects.shape import Shape

ENFORCE = "pod-security.kubernetes.io/enforce"
_LEVELS = ("privileged", "baseline", "restricted")
_LATEST = 34
_APP_ARMOR = "container.apparmor.security.beta.kubernetes.io/"
_PROFILES = ("RuntimeDefault", "Localhost")
_CAPABILITIES = (
    *("AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD"),
    *("NET_BIND_SERVICE", "SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"),
)
_VOLUMES = {
    *("name", "configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image"),
    *("persistentVolumeClaim", "projected", "secret"),
}
_REPLACED = {
    "non-default capabilities": "unrestricted capabilities",
    "hostPath volumes": "restricted volume types",
    "seccompProfile": "seccompProfile",
}
"""Baseline rules, and the restricted ones that take their place."""
# Each with the minor version since which it is allowed.
_SELINUX_TYPES = {
    "container_t": 0,
    "container_init_t": 0,
    "container_kvm_t": 0,
    "container_engine_t": 31,
}
_SYSCTLS = {"kernel.shm_rmid_forced": 0} | {
    f"net.ipv4.{name}": since
    for since, names in {
        0: "ip_local_port_range ip_unprivileged_port_start ping_group_range tcp_syncookies",
        27: "ip_local_reserved_ports",
        29: "tcp_fin_timeout tcp_keepalive_intvl tcp_keepalive_probes tcp_keepalive_time",
        32: "tcp_rmem tcp_wmem",
    }.items()
    for name in names.split()
}


def check_labels(labels: Labels) -> Problems:
    for mode in ("enforce", "audit", "warn"):
        key = ENFORCE.replace("enforce", mode)
        if (level := labels.get(key, "privileged")) not in _LEVELS:
            yield bad(f"metadata.labels[{key}]", level, f"must be one of {', '.join(_LEVELS)}")
        version = labels.get(f"{key}-version", "latest")
        if not re.fullmatch(r"latest|v1\.(0|[1-9][0-9]*)", version):
            yield bad(f"metadata.labels[{key}-version]", version, 'must be "latest" or "v1.x"')


def check_pod(shape: Shape, annotations: Labels, namespace_labels: Labels) -> None:
    level, version = namespace_labels[ENFORCE], namespace_labels.get(f"{ENFORCE}-version", "latest")
    if level == "privileged":
        return
    pinned = re.fullmatch(r"v1\.([0-9]{1,4})", version)
    armour = tuple(value for key, value in annotations.items() if key.startswith(_APP_ARMOR))
    if broken := _broken(shape, armour, level != "baseline", int(pinned[1]) if pinned else _LATEST):
        raise Denied(f'violates PodSecurity "{level}:{version}": {broken}')


@lru_cache(maxsize=256)
def _broken(shape: Shape, armour: tuple[str, ...], restricted: bool, minor: int) -> str:
    """Each rule by upstream's name for it, and who breaks it. Upstream also quotes the values."""
    pod = _Pod(shape.spec)
    found = dict(_baseline(pod, armour, minor))
    if restricted:
        stricter = dict(_restricted(pod, minor))
        for rule, replacement in _REPLACED.items():
            if replacement in stricter:
                del found[rule]
        found |= stricter
    return ", ".join(f"{rule} ({', '.join(who)})" for rule, who in found.items() if who)


class _Pod:
    def __init__(self, spec: PodSpec) -> None:
        self.spec = spec

    def containers(self, breaks: Callable[[Container], object]) -> list[str]:
        every = (*self.spec.init_containers, *self.spec.containers)
        return [f'container "{each.name}"' for each in every if breaks(each)]

    def volumes(self, breaks: Callable[[Collection[str]], object]) -> list[str]:
        return [f'volume "{each.get("name")}"' for each in self.spec.volumes if breaks(each)]

    def setting(self, path: str, breaks: Callable[[Any], object]) -> list[str]:
        """Who sets this part of a security context to a value that `breaks` the rule."""

        def is_bad(context: Any) -> object:
            return (value := _at(context, path)) is not None and breaks(value)

        whole = ["pod"] if is_bad(self.spec.security_context) else []
        return whole + self.containers(lambda each: is_bad(each.security_context))

    def lacking(self, path: str, allowed: Collection[object]) -> list[str]:
        """As `setting`, and else the containers for which neither they nor the pod set it."""
        wrong = self.setting(path, lambda value: value not in allowed)
        if wrong or _at(self.spec.security_context, path) is not None:
            return wrong
        return self.containers(lambda each: _at(each.security_context, path) is None)


def _baseline(pod: _Pod, armour: Iterable[str], minor: int) -> Iterator[tuple[str, list[str]]]:
    spec = pod.spec
    unconfined = any(
        v not in ("", "runtime/default") and not v.startswith("localhost/") for v in armour
    )
    profiles = pod.setting("appArmorProfile.type", lambda kind: kind not in _PROFILES)
    yield "forbidden AppArmor profile", profiles + ["annotation"] * unconfined
    yield "non-default capabilities", pod.containers(lambda c: _adds(c, _CAPABILITIES))
    shared = {"hostNetwork": spec.host_network, "hostPID": spec.host_pid, "hostIPC": spec.host_ipc}
    yield "host namespaces", [f"{name}=true" for name, is_set in shared.items() if is_set]
    yield "hostPath volumes", pod.volumes(lambda keys: "hostPath" in keys)
    yield "hostPort", pod.containers(lambda c: any(port.host_port for port in c.ports))
    if minor >= 34:
        yield "probe or lifecycle host", pod.containers(_names_a_host)
    yield "privileged", pod.setting("privileged", bool)
    yield "procMount", pod.setting("procMount", lambda kind: kind != "Default")

    def is_too_new(name: object, since: dict[str, int]) -> bool:
        return since.get(str(name), minor + 1) > minor

    def is_special(options: Any) -> object:
        kind = _at(options, "type")
        return (
            _at(options, "user")
            or _at(options, "role")
            or (kind and is_too_new(kind, _SELINUX_TYPES))
        )

    yield "seLinuxOptions", pod.setting("seLinuxOptions", is_special)
    yield "seccompProfile", pod.setting("seccompProfile.type", lambda kind: kind not in _PROFILES)
    sysctls = (_at(each, "name") for each in _items(spec.security_context, "sysctls"))
    yield "forbidden sysctls", [str(name) for name in sysctls if is_too_new(name, _SYSCTLS)]
    yield "hostProcess", pod.setting("windowsOptions.hostProcess", bool)


def _restricted(pod: _Pod, minor: int) -> Iterator[tuple[str, list[str]]]:
    on_linux = minor < 25 or _at(pod.spec.os, "name") != "windows"

    def may_escalate(container: Container) -> bool:
        return _at(container.security_context, "allowPrivilegeEscalation") is not False

    def is_capable(container: Container) -> bool:
        dropped = _items(container.security_context, "capabilities.drop")
        return "ALL" not in dropped or _adds(container, ("NET_BIND_SERVICE",))

    if on_linux and minor >= 8:
        yield "allowPrivilegeEscalation != false", pod.containers(may_escalate)
    if on_linux and minor >= 22:
        yield "unrestricted capabilities", pod.containers(is_capable)
    yield "restricted volume types", pod.volumes(lambda keys: set(keys) - _VOLUMES)
    yield "runAsNonRoot != true", pod.lacking("runAsNonRoot", (True,))
    if minor >= 23:
        yield "runAsUser=0", pod.setting("runAsUser", lambda user: user == 0)
    if on_linux and minor >= 19:
        yield "seccompProfile", pod.lacking("seccompProfile.type", _PROFILES)


def _adds(container: Container, allowed: Collection[str]) -> bool:
    added = _items(container.security_context, "capabilities.add")
    return any(each not in allowed for each in added)


def _names_a_host(container: Container) -> bool:
    hooks = container.lifecycle
    probes = (container.liveness_probe, container.readiness_probe, container.startup_probe)
    handlers = filter(None, (*probes, *((hooks.post_start, hooks.pre_stop) if hooks else ())))
    return any(_at(each.http_get, "host") or _at(each.tcp_socket, "host") for each in handlers)


def _at(value: Any, path: str) -> Any:
    """Security contexts are carried untyped, so any part may be missing or of another form."""
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _items(value: Any, path: str) -> list[Any]:
    return found if isinstance(found := _at(value, path), list) else []
