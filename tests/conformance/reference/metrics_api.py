"""A stand-in for metrics-server and a metrics adapter, which feeds the real autoscaler.

It plays a scenario's `load:` (constants and steps only): the requests are shared evenly among the
Ready pods on powered nodes that carry the label `app: <workload's name>`. A reading is of this
instant. A pod that is not running, or whose node is off, has none.
"""

from __future__ import annotations

import json
import math
import ssl
import time
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

from tests.conformance.reference.controlplane import ControlPlane, Json
from tests.conformance.reference.kubelet import Kubelets, background, now, seconds
from tests.conformance.reference.observe import pod_state

RESOURCE, CUSTOM, EXTERNAL = (
    "metrics.k8s.io/v1beta1",
    "custom.metrics.k8s.io/v1beta2",
    "external.metrics.k8s.io/v1beta1",
)
UNITS = {"cpu": "m", "memory": "Mi"}  # the only ones that these scenarios may use
WINDOW = "15s"  # the resolution in metrics-server's own manifest


class MetricsApi:
    """Serves on loopback, and registers itself with the control plane that it is given."""

    def __init__(self, plane: ControlPlane, kubelets: Kubelets, loads: list[Json]) -> None:
        self.start = math.inf
        self._kubelets = kubelets
        self._loads = {load["workload"].partition("/")[2]: load for load in loads}
        self._server = _serve(self, plane)
        _register(plane, self._server.server_port)

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def answer(self, url: str) -> Json | None:
        parts = urlsplit(url)
        path = unquote(parts.path).split("/")[2:]
        version = "/".join(path[:2])
        app = parse_qs(parts.query).get("labelSelector", [""])[0].removeprefix("app=")
        if version not in (RESOURCE, CUSTOM, EXTERNAL):
            return None
        if len(path) == 2:
            resource = {"name": "pods", "namespaced": True, "kind": "Metric", "verbs": ["get"]}
            listed = {"groupVersion": version, "resources": [resource]}
            return {"apiVersion": "v1", "kind": "APIResourceList", **listed}
        if version == RESOURCE:
            items = [self._usage(pod, share) for pod, share in self._shares(app)]
            return {"apiVersion": version, "kind": "PodMetricsList", "items": items}
        name = path[-1]
        owner = next((a for a, load in self._loads.items() if name in load.get("metrics", [])), "")
        if not owner:
            return None
        if version == EXTERNAL:
            items = [{"metricName": name, **_value(self._rate(owner))}]
            return {"apiVersion": version, "kind": "ExternalMetricValueList", "items": items}
        values = (
            [(pod["metadata"]["name"], share) for pod, share in self._shares(app)]
            if path[-2] == "*"
            else [(path[-2], self._rate(owner))]
        )
        items = [
            {"describedObject": {"name": of}, "metric": {"name": name}, **_value(value)}
            for of, value in values
        ]
        return {"apiVersion": version, "kind": "MetricValueList", "items": items}

    def _rate(self, app: str) -> Fraction:
        rate, elapsed = self._loads[app]["rate"], max(0, time.monotonic() - self.start)
        if isinstance(rate, list):
            rate = [step["rate"] for step in rate if seconds(step["at"]) <= elapsed][-1]
        return Fraction(rate)

    def _shares(self, app: str) -> list[tuple[Json, Fraction]]:
        running = [
            pod
            for pod in list(self._kubelets.pods.values())
            if pod["metadata"]["labels"]["app"] == app
            and pod["status"]["phase"] == "Running"
            and self._kubelets.powered(pod["spec"]["nodeName"])
        ]
        serving = [pod for pod in running if pod_state(pod) == "ready"]
        return [
            (pod, self._rate(app) / len(serving) if pod in serving else Fraction())
            for pod in running
        ]

    def _usage(self, pod: Json, share: Fraction) -> Json:
        """The first container does the work, up to its limit. The others use their requests."""
        load = self._loads[pod["metadata"]["labels"]["app"]]
        cost, idle = load.get("cost", {}), load.get("idle", {})
        containers = [
            {"name": c["name"], "usage": {"cpu": "0", "memory": "0"} | _given(c, "requests")}
            for c in pod["spec"]["containers"]
        ]
        limits = _given(pod["spec"]["containers"][0], "limits")
        for name in cost | idle:
            used = math.ceil(_number(idle, name) + share * _number(cost, name))
            used = min(used, _number(limits, name) or used)
            containers[0]["usage"][name] = f"{used}{UNITS[name]}"
        metadata = {key: pod["metadata"][key] for key in ("name", "namespace")}
        return {
            "metadata": metadata,
            "timestamp": now(),
            "window": WINDOW,
            "containers": containers,
        }


def _given(container: Json, what: str) -> Json:
    return dict(container["resources"].get(what, {}))


def _number(quantities: Json, name: str) -> int:
    return int(quantities.get(name, "0").removesuffix(UNITS[name]))


def _value(rate: Fraction) -> Json:
    return {"timestamp": now(), "value": f"{math.ceil(rate * 1000)}m"}


def _serve(api: MetricsApi, plane: ControlPlane) -> ThreadingHTTPServer:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self) -> None:
            answer = api.answer(self.path)
            body = json.dumps(answer).encode() if answer else b""
            self.send_response(200 if answer else 404)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(plane.home / "apiserver.crt", plane.home / "apiserver.key")
    server.socket = tls.wrap_socket(server.socket, server_side=True)
    background(server.serve_forever)
    return server


def _register(plane: ControlPlane, port: int) -> None:
    service = {"name": "metrics", "namespace": "kube-system"}
    spec = {"type": "ExternalName", "externalName": "localhost"}
    plane.create({"apiVersion": "v1", "kind": "Service", "metadata": service, "spec": spec})
    for group, version in (api.split("/") for api in (RESOURCE, CUSTOM, EXTERNAL)):
        registration = {
            "metadata": {"name": f"{version}.{group}"},
            "spec": {
                "group": group,
                "version": version,
                "service": {**service, "port": port},
                "insecureSkipTLSVerify": True,
                "groupPriorityMinimum": 100,
                "versionPriority": 100,
            },
        }
        plane.call("POST", "/apis/apiregistration.k8s.io/v1/apiservices", registration)
