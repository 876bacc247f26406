"""What a real API server said to pods under each Pod Security standard. Record it again with

python -m tests.api.pod_security_answers
"""

import json
from pathlib import Path

from tests.conformance.api_answers.cases import container, merged, pod
from tests.support import obj

RECORDING = Path(__file__).with_name("pod_security_answers.json")
ENFORCE = "pod-security.kubernetes.io/enforce"
NAMESPACES = [
    obj(
        "Namespace",
        f"{level}-{version}".replace(".", "-"),
        labels={ENFORCE: level, f"{ENFORCE}-version": version},
    )
    for level in ("baseline", "restricted")
    for version in ("latest", "v1.21")
]
_SAFE_POD = {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}
_SAFE = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}


def safe(own=None, whole=None, fields=None, **spec):
    """A restricted pod, but for changes to its container's context, its own, and the rest."""
    main = container(securityContext=merged(_SAFE, own or {}), **(fields or {}))
    return pod(main, securityContext=merged(_SAFE_POD, whole or {}), **spec)


UNCONFINED = {"type": "Unconfined"}
PODS = {
    "plain": pod(),
    "safe": safe(),
    "plain-init": safe(initContainers=[container("init")]),
    "windows": pod(os={"name": "windows"}, securityContext={"runAsNonRoot": True}),
    "host-process": pod(
        hostNetwork=True, securityContext={"windowsOptions": {"hostProcess": True}}
    ),
    "host-network": safe(hostNetwork=True, fields={"ports": [{"containerPort": 80}]}),
    "host-pid": safe(hostPID=True, hostIPC=True),
    "host-path": safe(volumes=[{"name": "v", "hostPath": {"path": "/"}}]),
    "nfs": safe(volumes=[{"name": "v", "nfs": {"server": "s", "path": "/"}}, {"name": "e"}]),
    "probe-host": safe(fields={"livenessProbe": {"tcpSocket": {"host": "h", "port": 1}}}),
    "hook-host": safe(fields={"lifecycle": {"preStop": {"httpGet": {"host": "h", "port": 1}}}}),
    "privileged": safe({"privileged": True, "allowPrivilegeEscalation": None}),
    "not-privileged": safe({"privileged": False}),
    "net-admin": safe({"capabilities": {"add": ["NET_ADMIN"]}}),
    "chown": safe({"capabilities": {"add": ["CHOWN"]}}),
    "bind": safe({"capabilities": {"add": ["NET_BIND_SERVICE"]}}),
    "proc": safe({"procMount": "Unmasked"}, hostUsers=False),
    "root": safe({"runAsUser": 0}),
    "root-pod": safe({"runAsUser": 1}, {"runAsUser": 0}),
    "may-be-root": safe({"runAsNonRoot": False}),
    "non-root-container": safe({"runAsNonRoot": True}, {"runAsNonRoot": None}),
    "non-root-overrides": safe({"runAsNonRoot": True}, {"runAsNonRoot": False}),
    "seccomp": safe({"seccompProfile": UNCONFINED}),
    "seccomp-container": safe(_SAFE_POD, {"seccompProfile": None}),
    "apparmor": safe({"appArmorProfile": UNCONFINED}),
    "apparmor-note": safe(
        metadata={
            "annotations": {"container.apparmor.security.beta.kubernetes.io/main": "unconfined"}
        }
    ),
    "selinux-user": safe({"seLinuxOptions": {"user": "u"}}),
    "selinux-level": safe({"seLinuxOptions": {"level": "s0", "type": "container_t"}}),
    "selinux-engine": safe(None, {"seLinuxOptions": {"type": "container_engine_t"}}),
    "sysctl": safe(None, {"sysctls": [{"name": "net.core.somaxconn", "value": "1"}]}),
    "sysctl-new": safe(None, {"sysctls": [{"name": "net.ipv4.tcp_rmem", "value": "1"}]}),
}


def requests():
    for namespace in (each["metadata"]["name"] for each in NAMESPACES):
        for name, made in PODS.items():
            where = {"metadata": {"name": name, "namespace": namespace}}
            yield f"{namespace}/{name}", merged(made, where)
    yield "misspelt", obj("Namespace", "misspelt", labels={ENFORCE: "restriced"})


def record():
    from tests.conformance.api_answers.record import Server

    with Server() as server:
        for namespace in NAMESPACES:
            server.give(namespace)
        asked = {key: server.ask("POST", made, named=False) for key, made in requests()}
    answers = {key: answer.get("message") for key, answer in asked.items()}
    RECORDING.write_text(json.dumps(answers, indent=1) + "\n")


if __name__ == "__main__":
    record()
