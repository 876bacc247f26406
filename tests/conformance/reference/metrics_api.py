"""A stand-in for metrics-server and a metrics adapter, which feeds the real autoscaler.

It looks at the stand-in application every few seconds, and answers as of its latest scrape. As with
metrics-server, CPU is the mean since the scrape before, memory is the last value, and a pod needs
two scrapes, or one that finds it at least 10 s old.
"""

from __future__ import annotations

import json
import math
import ssl
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

from tests.conformance.reference.application import UNITS, Second, Work, app_of, play_second
from tests.conformance.reference.controlplane import ControlPlane, Json
from tests.conformance.reference.kubelet import Kubelets, background, seconds

RESOURCE, CUSTOM, EXTERNAL = (
    "metrics.k8s.io/v1beta1",
    "custom.metrics.k8s.io/v1beta2",
    "external.metrics.k8s.io/v1beta1",
)
YOUNGEST_S = 10
# A mean would show each pod's every delay, and no two plays would agree. So pods are looked at late
# in each slot, and count for all of it. Scenarios must start and stop them on these slots.
SLOT_S, LOOK_AT_S = 5, 4.7


class MetricsApi:
    """Serves on loopback, and registers itself with the control plane that it is given."""

    def __init__(self, plane: ControlPlane, kubelets: Kubelets, scenario: Json) -> None:
        self._kubelets = kubelets
        self._loads = {app_of(load): load for load in scenario["load"]}
        self._resolution = int(seconds(scenario.get("flags", {}).get("metric-resolution", "15s")))
        self._seen: list[dict[str, Second]] = []
        self._start = 0.0
        self._closed = False
        self._server = _serve(self, plane)
        _register(plane, self._server.server_port)

    def start(self) -> None:
        """The scenario's clock, and the scrapes, count from now."""
        self._start = time.time()
        background(self._look)

    def _look(self) -> None:
        while not self._closed:
            first = len(self._seen)
            time.sleep(max(0, self._start + first + LOOK_AT_S - time.time()))
            self._seen += [
                {app: play_second(self._kubelets, load, n) for app, load in self._loads.items()}
                for n in range(first, first + SLOT_S)
            ]

    def close(self) -> None:
        self._closed = True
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
        scraped = len(self._seen) // self._resolution * self._resolution
        stamp = datetime.fromtimestamp(self._start + scraped, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        if version == RESOURCE:
            spells = self._spells(app, scraped, self._resolution)
            items = [{"timestamp": stamp, **_usage(spell)} for spell in spells]
            return {"apiVersion": version, "kind": "PodMetricsList", "items": items}
        name = path[-1]
        owner = next((a for a, load in self._loads.items() if name in load.get("metrics", [])), "")
        if not (owner and scraped):
            return None
        window = int(seconds(self._loads[owner].get("metrics-window", ""))) or self._resolution

        def mean(rates: list[Fraction]) -> Json:
            return {"timestamp": stamp, "value": f"{math.ceil(sum(rates) * 1000 / window)}m"}

        whole = mean([self._seen[max(0, scraped - n - 1)][owner].rate for n in range(window)])
        if version == EXTERNAL:
            items = [{"metricName": name, **whole}]
            return {"apiVersion": version, "kind": "ExternalMetricValueList", "items": items}
        values = {path[-2]: whole}
        if path[-2] == "*":
            values = {
                spell[0].pod["metadata"]["name"]: mean([work.requests for work in spell])
                for spell in self._spells(app, scraped, window)
            }
        items = [
            {"describedObject": {"name": of}, "metric": {"name": name}, **value}
            for of, value in values.items()
        ]
        return {"apiVersion": version, "kind": "MetricValueList", "items": items}

    def _spells(self, app: str, scraped: int, window: int) -> Iterator[list[Work]]:
        """For each pod that has a sample, its seconds in the window before the scrape."""
        seen = [second[app].pods for second in self._seen[max(0, scraped - window) : scraped]]
        for uid in seen[-1] if seen else ():
            spell = [pods[uid] for pods in seen if uid in pods]
            if len(spell) >= YOUNGEST_S:
                yield spell


def _usage(spell: list[Work]) -> Json:
    """All but the first container use their requests."""
    pod, usage = spell[-1].pod, dict(spell[-1].usage)
    if "cpu" in usage:
        usage["cpu"] = math.ceil(Fraction(sum(work.usage["cpu"] for work in spell), len(spell)))
    containers = [
        {
            "name": each["name"],
            "usage": {"cpu": "0", "memory": "0"} | each["resources"].get("requests", {}),
        }
        for each in pod["spec"]["containers"]
    ]
    containers[0]["usage"] |= {name: f"{used}{UNITS[name]}" for name, used in usage.items()}
    metadata = {key: pod["metadata"][key] for key in ("name", "namespace")}
    return {"metadata": metadata, "window": f"{len(spell)}s", "containers": containers}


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
