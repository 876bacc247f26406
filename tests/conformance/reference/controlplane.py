"""A real Kubernetes control plane on loopback: etcd, API server, scheduler, controller manager."""

from __future__ import annotations

import http.client
import json
import os
import re
import secrets
import shutil
import socket
import ssl
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

Json = dict[str, Any]

PACKAGES = ["kubernetes-server=1.34.3", "kubernetes-client=1.34.3", "etcd"]
PREFIX = Path(os.environ.get("K8S_PREFIX", Path.home() / ".cache" / "k8s-reference"))
GROUPS = {
    "ReplicaSet": "apis/apps/v1",
    "Deployment": "apis/apps/v1",
    "PodDisruptionBudget": "apis/policy/v1",
    "HorizontalPodAutoscaler": "apis/autoscaling/v2",
    "PriorityClass": "apis/scheduling.k8s.io/v1",
    "Lease": "apis/coordination.k8s.io/v1",
    "DeviceClass": "apis/resource.k8s.io/v1",
    "ResourceClaim": "apis/resource.k8s.io/v1",
    "ResourceSlice": "apis/resource.k8s.io/v1",
    "CSIDriver": "apis/storage.k8s.io/v1",
    "CSINode": "apis/storage.k8s.io/v1",
    "CSIStorageCapacity": "apis/storage.k8s.io/v1",
    "StorageClass": "apis/storage.k8s.io/v1",
}


class ApiError(RuntimeError):
    def __init__(self, status: int, text: str) -> None:
        super().__init__(f"{status}: {text[:400]}")
        self.status = status


def binary(name: str) -> str:
    """The path of a control plane program, installed from conda-forge on first use."""
    if not (PREFIX / "bin" / name).exists():
        create = ["micromamba", "create", "-y", "-q", "-p", str(PREFIX), "-c", "conda-forge"]
        subprocess.run([*create, *PACKAGES], check=True)
    return str(PREFIX / "bin" / name)


def collection(kind: str, namespace: str | None = None) -> str:
    plural = re.sub("y$", "ie", kind.lower()) + ("es" if kind.endswith("s") else "s")
    scope = f"/namespaces/{namespace}" if namespace else ""
    return f"/{GROUPS.get(kind, 'api/v1')}{scope}/{plural}"


def address(obj: Json) -> str:
    meta = obj["metadata"]
    return f"{collection(obj['kind'], meta.get('namespace'))}/{meta['name']}"


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class ControlPlane:
    """Use as a context manager: leaving it stops every process that it started."""

    def __init__(self, disable_admission: Sequence[str] = ()) -> None:
        self.home = Path(tempfile.mkdtemp(prefix="k8s-reference-"))
        self.kubeconfig = self.home / "kubeconfig"
        self.port = free_port()
        self._token = secrets.token_hex(16)
        self._disabled = ["ServiceAccount", *disable_admission]
        self._processes: list[subprocess.Popen[bytes]] = []
        self._local = threading.local()

    def __enter__(self) -> Self:
        try:
            self._start_api_server()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for process in reversed(self._processes):
            process.kill()
            process.wait()
        shutil.rmtree(self.home, ignore_errors=True)

    def start_scheduler(self, verbosity: int = 0, **config: Any) -> subprocess.Popen[bytes]:
        """Start kube-scheduler; `config` holds KubeSchedulerConfiguration fields."""
        connection = {"kubeconfig": str(self.kubeconfig), **config.pop("clientConnection", {})}
        path = self.home / "scheduler.json"
        path.write_text(
            json.dumps(
                {
                    "apiVersion": "kubescheduler.config.k8s.io/v1",
                    "kind": "KubeSchedulerConfiguration",
                    **config,
                    "clientConnection": connection,
                    "leaderElection": {"leaderElect": False},
                }
            )
        )
        return self._spawn(
            "kube-scheduler",
            f"--config={path}",
            "--secure-port=0",
            f"-v={verbosity}",
            "--logging-format=json",
        )

    def start_controller_manager(self) -> subprocess.Popen[bytes]:
        # One credential for all controllers; each still gets its own default rate limit.
        return self._spawn(
            "kube-controller-manager",
            f"--kubeconfig={self.kubeconfig}",
            "--secure-port=0",
            "--leader-elect=false",
        )

    def kubectl(self, *args: str) -> list[str]:
        """The command line that runs kubectl against this control plane."""
        return [
            binary("kubectl"),
            f"--kubeconfig={self.kubeconfig}",
            f"--cache-dir={self.home / 'cache'}",
            *args,
        ]

    def call(self, method: str, path: str, body: Json | None = None) -> Json:
        if not hasattr(self._local, "connection"):
            self._local.connection = self._connect()
        try:
            response = self._send(self._local.connection, method, path, body)
        except (OSError, http.client.HTTPException):  # the server closes idle connections
            self._local.connection = self._connect()
            response = self._send(self._local.connection, method, path, body)
        text = response.read().decode()
        if response.status >= 400:
            raise ApiError(response.status, text)
        return json.loads(text) if text.startswith("{") else {}

    def create(self, obj: Json) -> Json:
        return self.call("POST", collection(obj["kind"], obj["metadata"].get("namespace")), obj)

    def watch(self, kind: str) -> Iterator[tuple[str, Json]]:
        """Every existing object of a kind as ADDED, then each change, until the server stops."""
        version = "0"
        try:
            while True:  # the server ends a watch that falls behind
                path = f"{collection(kind)}?watch=1&resourceVersion={version}"
                for line in self._send(self._connect(), "GET", path, None):
                    change = json.loads(line)
                    if change["type"] == "ERROR":
                        raise RuntimeError(change["object"]["message"])
                    version = change["object"]["metadata"]["resourceVersion"]
                    yield change["type"], change["object"]
        except (OSError, http.client.HTTPException):
            return

    def _connect(self) -> http.client.HTTPSConnection:
        trust = ssl.create_default_context(cafile=self.home / "apiserver.crt")
        return http.client.HTTPSConnection("127.0.0.1", self.port, context=trust)

    def _send(
        self, connection: http.client.HTTPSConnection, method: str, path: str, body: Json | None
    ) -> http.client.HTTPResponse:
        media = (
            "application/strategic-merge-patch+json" if method == "PATCH" else "application/json"
        )
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": media}
        connection.request(method, path, body and json.dumps(body), headers)
        return connection.getresponse()

    def _spawn(self, name: str, *args: str) -> subprocess.Popen[bytes]:
        with (self.home / f"{name}.log").open("wb") as log:
            process = subprocess.Popen([binary(name), *args], stdout=log, stderr=log)
        self._processes.append(process)
        return process

    def _start_api_server(self) -> None:
        home = self.home
        etcd, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        subprocess.run(
            ["openssl", "genrsa", "-out", home / "sa.key", "2048"], check=True, capture_output=True
        )
        (home / "tokens.csv").write_text(f"{self._token},admin,admin,system:masters\n")
        self.kubeconfig.write_text(
            json.dumps(
                {
                    "apiVersion": "v1",
                    "kind": "Config",
                    "current-context": "local",
                    "clusters": [
                        {
                            "name": "local",
                            "cluster": {
                                "server": f"https://127.0.0.1:{self.port}",
                                "certificate-authority": str(home / "apiserver.crt"),
                            },
                        }
                    ],
                    "users": [{"name": "admin", "user": {"token": self._token}}],
                    "contexts": [
                        {"name": "local", "context": {"cluster": "local", "user": "admin"}}
                    ],
                }
            )
        )
        self._spawn(
            "etcd",
            f"--data-dir={home / 'etcd'}",
            "--unsafe-no-fsync",
            f"--listen-client-urls={etcd}",
            f"--advertise-client-urls={etcd}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
        )
        self._spawn(
            "kube-apiserver",
            f"--etcd-servers={etcd}",
            f"--cert-dir={home}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={self.port}",
            "--endpoint-reconciler-type=none",
            f"--token-auth-file={home / 'tokens.csv'}",
            "--authorization-mode=RBAC",
            "--service-account-issuer=local",
            "--service-cluster-ip-range=10.96.0.0/16",
            f"--service-account-key-file={home / 'sa.key'}",
            f"--service-account-signing-key-file={home / 'sa.key'}",
            "--allow-privileged",
            f"--disable-admission-plugins={','.join(self._disabled)}",
        )
        for _ in range(600):
            try:
                self.call("GET", "/readyz")
                self.call("GET", "/api/v1/namespaces/kube-node-lease")
                return
            except (OSError, ApiError):
                time.sleep(0.25)
        raise RuntimeError((home / "kube-apiserver.log").read_text()[-2000:])
