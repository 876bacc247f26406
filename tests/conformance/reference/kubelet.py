"""Stand-in kubelets: they heartbeat for every node and play each pod's `sim/` annotations."""

from __future__ import annotations

import contextlib
import re
import threading
from collections.abc import Callable, Iterable
from datetime import UTC, datetime

from tests.conformance.reference.controlplane import ApiError, ControlPlane, Json, address

LEASE_RENEWAL_S = 10


def seconds(duration: str) -> float:
    """A Go-style duration such as `1m30s`."""
    unit = {"h": 3600, "m": 60, "s": 1}
    return sum(float(n) * unit[u] for n, u in re.findall(r"([\d.]+)([hms])", duration))


def now(pattern: str = "%Y-%m-%dT%H:%M:%SZ") -> str:
    return datetime.now(UTC).strftime(pattern)


def background(action: Callable[[], object], delay: float = 0) -> None:
    def attempt() -> None:
        with contextlib.suppress(ApiError, OSError):  # the object, or the server, is gone
            action()

    timer = threading.Timer(delay, attempt)
    timer.daemon = True
    timer.start()


class Kubelets:
    def __init__(self, plane: ControlPlane) -> None:
        self.plane = plane
        self.nodes: dict[str, Json] = {}
        self.pods: dict[str, Json] = {}
        self._boot: dict[str, object] = {}  # one token for each node that is on, new at each boot
        self._begun: set[tuple[str, str, object]] = set()
        self._lock = threading.RLock()
        background(self._watch_nodes)
        background(self._watch_pods)

    def powered(self, name: str) -> bool:
        return name in self._boot

    def power_off(self, names: Iterable[str]) -> None:
        for name in names:
            self._boot.pop(name, None)

    def power_on(self, names: Iterable[str]) -> None:
        for name in names:
            self._boot[name] = boot = object()
            background(lambda name=name, boot=boot: self._register(name, boot))

    def _watch_nodes(self) -> None:
        for change, node in self.plane.watch("Node"):
            name = node["metadata"]["name"]
            self.nodes[name] = node
            if change == "ADDED":
                self.power_on([name])
            elif change == "DELETED":
                self.power_off([name])
                del self.nodes[name]

    def _watch_pods(self) -> None:
        for change, pod in self.plane.watch("Pod"):
            self.pods[pod["metadata"]["uid"]] = pod
            if change == "DELETED":
                del self.pods[pod["metadata"]["uid"]]
            else:
                self._sync(pod)

    def _register(self, name: str, boot: object) -> None:
        status = {
            "Ready": "True",
            "MemoryPressure": "False",
            "DiskPressure": "False",
            "PIDPressure": "False",
        }
        conditions = [
            {
                "type": kind,
                "status": value,
                "reason": "Kubelet",
                "lastHeartbeatTime": now(),
                "lastTransitionTime": now(),
            }
            for kind, value in status.items()
        ]
        self.plane.call(
            "PATCH", f"/api/v1/nodes/{name}/status", {"status": {"conditions": conditions}}
        )
        for pod in list(self.pods.values()):
            if pod["spec"].get("nodeName") == name:
                self._sync(pod)
        self._renew_lease(name, boot)

    def _renew_lease(self, name: str, boot: object) -> None:
        if self._boot.get(name) is not boot:
            return
        lease = {
            "apiVersion": "coordination.k8s.io/v1",
            "kind": "Lease",
            "metadata": {"name": name, "namespace": "kube-node-lease"},
            "spec": {
                "holderIdentity": name,
                "leaseDurationSeconds": 40,
                "renewTime": now("%Y-%m-%dT%H:%M:%S.%fZ"),
            },
        }
        try:
            self.plane.call("PATCH", address(lease), {"spec": lease["spec"]})
        except ApiError:
            self.plane.create(lease)
        background(lambda: self._renew_lease(name, boot), LEASE_RENEWAL_S)

    def _sync(self, pod: Json) -> None:
        meta, name = pod["metadata"], pod["spec"].get("nodeName", "")
        boot = self._boot.get(name)
        stage = "stop" if "deletionTimestamp" in meta else "start"
        with self._lock:
            if boot is None or (meta["uid"], stage, boot) in self._begun:
                return
            self._begun.add((meta["uid"], stage, boot))
        script = meta.get("annotations", {})

        def later(delay: float, action: Callable[[], object]) -> None:
            def if_unchanged() -> None:
                current = self.pods.get(meta["uid"])
                if (
                    current
                    and self._boot.get(name) is boot
                    and (stage == "stop" or "deletionTimestamp" not in current["metadata"])
                ):
                    action()

            background(if_unchanged, delay)

        if stage == "stop":
            grace = meta.get("deletionGracePeriodSeconds", 0)
            remove = {"gracePeriodSeconds": 0, "preconditions": {"uid": meta["uid"]}}
            later(
                min(grace, seconds(script.get("sim/shutdown", "0s"))),
                lambda: self.plane.call("DELETE", address(pod), remove),
            )
        elif pod["status"].get("phase") not in ("Succeeded", "Failed"):
            startup = script.get("sim/startup", "0s")
            if seconds(startup) or startup == "never":
                later(0, lambda: self._report(pod, "Running", ready=False))
            if startup != "never":
                later(seconds(startup), lambda: self._report(pod, "Running", ready=True))
            if "sim/run-for" in script:
                phase = "Succeeded" if script.get("sim/exit-code", "0") == "0" else "Failed"
                later(
                    seconds(startup) + seconds(script["sim/run-for"]),
                    lambda: self._report(pod, phase, ready=False),
                )

    def _report(self, pod: Json, phase: str, ready: bool) -> None:
        conditions = [
            {"type": kind, "status": str(ready), "lastTransitionTime": now()}
            for kind in ("ContainersReady", "Ready")
        ]
        started = self.pods[pod["metadata"]["uid"]]["status"].get("startTime", now())
        self.plane.call(
            "PATCH",
            f"{address(pod)}/status",
            {"status": {"phase": phase, "startTime": started, "conditions": conditions}},
        )
