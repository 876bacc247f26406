"""A stand-in application, which plays a scenario's `load:` (constants and steps only).

The requests are shared evenly among the Ready pods on powered nodes that carry the label
`app: <workload's name>`, as with `retries: true`.
"""

from __future__ import annotations

import math
from fractions import Fraction
from typing import NamedTuple

from tests.conformance.reference.controlplane import Json
from tests.conformance.reference.kubelet import Kubelets, seconds
from tests.conformance.reference.observe import pod_state

UNITS = {"cpu": "m", "memory": "Mi"}  # the only ones that these scenarios may use


class Work(NamedTuple):
    """What one running pod does in one second."""

    pod: Json
    requests: Fraction
    usage: dict[str, int]
    """Of its first container, for the resources that the load gives."""


class Second(NamedTuple):
    rate: Fraction
    pods: dict[str, Work]
    """By uid, those that run on powered nodes."""


def play_second(kubelets: Kubelets, load: Json, elapsed: int) -> Second:
    rate = load["rate"]
    if isinstance(rate, list):
        rate = [step["rate"] for step in rate if seconds(step["at"]) <= elapsed][-1]
    running = [
        pod
        for pod in list(kubelets.pods.values())
        if pod["metadata"]["labels"]["app"] == app_of(load)
        and pod["status"]["phase"] == "Running"
        and kubelets.powered(pod["spec"]["nodeName"])
    ]
    ready = [pod for pod in running if pod_state(pod) == "ready"]
    work = {
        pod["metadata"]["uid"]: _work(load, pod, Fraction(rate, len(ready)) if pod in ready else 0)
        for pod in running
    }
    return Second(Fraction(rate), work)


def app_of(load: Json) -> str:
    return str(load["workload"].partition("/")[2])


def _work(load: Json, pod: Json, share: Fraction | int) -> Work:
    """The first container does the work, up to its limit."""
    cost, idle = load.get("cost", {}), load.get("idle", {})
    limits = pod["spec"]["containers"][0]["resources"].get("limits", {})
    usage = {}
    for name in cost | idle:
        used = math.ceil(_number(idle, name) + share * _number(cost, name))
        usage[name] = min(used, _number(limits, name) or used)
    return Work(pod, Fraction(share), usage)


def _number(quantities: Json, name: str) -> int:
    return int(quantities.get(name, "0").removesuffix(UNITS[name]))
