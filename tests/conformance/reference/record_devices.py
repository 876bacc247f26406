"""Ask the real kube-scheduler about pods that claim devices, and write what it decided.

Most pods that are bound stay, so the cluster fills. Each step holds the pods and claims that were
there, the new pod, and the feasible nodes with the allocations made, or the message.
"""

from __future__ import annotations

import time
from typing import TextIO

from tests.conformance.reference.controlplane import ControlPlane, Json, address, collection
from tests.conformance.reference.random_devices import API, Generator
from tests.conformance.reference.record_decisions import NOW, PROBES, SETTLE_S, decision, main


def listed(plane: ControlPlane, api: str, kind: str) -> list[Json]:
    items = plane.call("GET", collection(kind))["items"]
    return [{"apiVersion": api, "kind": kind, **tidy(item)} for item in items]


def tidy(obj: Json) -> Json:
    obj["metadata"].pop("managedFields", None)
    return obj


def remove(plane: ControlPlane, pod: Json) -> None:
    """Its claims stay allocated, as they do when the scheduler is stopped before a bind."""
    plane.call("DELETE", address(pod), NOW)
    time.sleep(SETTLE_S)
    for claim in listed(plane, API, "ResourceClaim"):
        users = claim["status"].get("reservedFor", [])
        others = [user for user in users if user["name"] != pod["metadata"]["name"]]
        if others != users:
            claim["status"]["reservedFor"] = others
            del claim["metadata"]["resourceVersion"]  # the scheduler may have written since
            plane.call("PUT", f"{address(claim)}/status", claim)


def step(plane: ControlPlane, generator: Generator, log: TextIO, name: str) -> Json:
    claims = listed(plane, API, "ResourceClaim")
    allocated = [claim["metadata"]["name"] for claim in claims if claim["status"]]
    pod, new = generator.probe(name, allocated)
    for claim in new:
        plane.create(claim)
    time.sleep(SETTLE_S)
    present = [*claims, *new, *listed(plane, "v1", "Pod")]
    plane.create(pod)
    verdict = decision(log, name)
    verdict.pop("scores", None)
    if verdict["feasible"]:
        verdict["node"] = plane.call("GET", address(pod))["spec"]["nodeName"]
        made = (plane.call("GET", address(claim)) for claim in new)
        verdict["allocations"] = {c["metadata"]["name"]: c["status"]["allocation"] for c in made}
    else:
        time.sleep(3 * SETTLE_S)  # for a deallocation or a preemption to end
    if not verdict["feasible"] or generator.maybe(0.3):
        remove(plane, pod)
    for other in listed(plane, "v1", "Pod"):
        if "deletionTimestamp" in other["metadata"]:
            remove(plane, other)
    return {"present": present, "pod": pod, "expected": verdict}


def record(seed: int) -> Json:
    generator = Generator(seed)
    with ControlPlane(disable_admission=["TaintNodesByCondition"]) as plane:
        cluster = [tidy(plane.create(obj)) for obj in generator.cluster()]
        plane.start_scheduler(10)
        with (plane.home / "kube-scheduler.log").open() as log:
            steps = [step(plane, generator, log, f"probe-{i}") for i in range(PROBES)]
    return {"seed": seed, "cluster": cluster, "steps": steps}


if __name__ == "__main__":
    main(record, __doc__)
