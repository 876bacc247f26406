"""Ask the real kube-scheduler about random pods on random clusters, and write what it decided.

Each case holds a cluster as the API server returned it, pods as a user would write them, and for
each pod, tried alone on that cluster: the feasible nodes with every plugin's weighted score, or
the FailedScheduling message, or the node and victims that preemption chose.
"""

from __future__ import annotations

import argparse
import contextlib
import gzip
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import TextIO

from tests.conformance.reference.controlplane import ApiError, ControlPlane, Json, address
from tests.conformance.reference.random_cluster import APPS, Generator, named

PROBES = 25
SETTLE_S = 0.12  # for the scheduler's cache to see a change
NOW = {"gracePeriodSeconds": 0}


def place(plane: ControlPlane, pod: Json, started: str) -> Json:
    plane.create(pod)
    status = {
        "phase": "Running",
        "startTime": started,
        "conditions": [{"type": "Ready", "status": "True"}],
    }
    return plane.call("PATCH", f"{address(pod)}/status", {"status": status})


def build(plane: ControlPlane, generator: Generator) -> tuple[list[Json], list[tuple[Json, str]]]:
    cluster, residents = [], []
    for obj in generator.fixtures():
        with contextlib.suppress(ApiError):  # the default namespace is there already
            plane.create(obj)
        if "status" in obj:
            plane.call("PATCH", f"{address(obj)}/status", {"status": obj["status"]})
        cluster.append(plane.call("GET", address(obj)))
    for name in generator.names:
        cluster.append(plane.create(generator.node(name)))
        for _ in range(generator.rng.randint(*((3, 6) if generator.crowded else (0, 4)))):
            residents.append(generator.resident(f"resident-{len(residents)}", name))
    minutes = generator.rng.sample(range(24 * 60), len(residents))  # no ties in start time
    starts = [
        (pod, f"2026-01-01T{m // 60:02}:{m % 60:02}:00Z")
        for pod, m in zip(residents, minutes, strict=False)
    ]
    cluster += [place(plane, pod, started) for pod, started in starts]
    for app in APPS if generator.crowded else []:
        if generator.maybe(0.4):
            cluster.append(budget(plane, app, generator.rng.choice([0, 0, 1]), residents))
    for obj in cluster:
        obj["metadata"].pop("managedFields", None)
    return cluster, starts


def budget(plane: ControlPlane, app: str, spare: int, pods: list[Json]) -> Json:
    """A PodDisruptionBudget with the status that the disruption controller would give it."""
    healthy = sum(
        p["metadata"]["namespace"] == "default" and p["metadata"]["labels"]["app"] == app
        for p in pods
    )
    needed = max(healthy - spare, 0)
    made = plane.create(
        named(
            "policy/v1",
            "PodDisruptionBudget",
            app,
            "default",
            spec={"selector": {"matchLabels": {"app": app}}, "minAvailable": needed},
        )
    )
    return plane.call(
        "PATCH",
        f"{address(made)}/status",
        {
            "status": {
                "observedGeneration": 1,
                "disruptionsAllowed": healthy - needed,
                "currentHealthy": healthy,
                "desiredHealthy": needed,
                "expectedPods": healthy,
            }
        },
    )


def decision(log: TextIO, name: str) -> Json:
    """Follow the scheduler's log up to its first verdict on a pod."""
    scores: dict[str, dict[str, int]] = {}
    deadline, line = time.monotonic() + 60, ""
    while time.monotonic() < deadline:
        line += log.readline()
        if not line.endswith("\n"):
            time.sleep(0.005)
            continue
        entry, line = json.loads(line) if f'"name":"{name}"' in line else {}, ""
        if entry.get("pod", {}).get("name") != name:
            continue
        if entry["msg"] == "Plugin scored node for pod":
            scores.setdefault(entry["node"], {})[entry["plugin"]] = entry["score"]
        elif entry["msg"] in ("Successfully bound pod to node", "BindPodVolumes"):
            node = entry["node"]["name"] if isinstance(entry["node"], dict) else entry["node"]
            return {"feasible": sorted(scores) or [node], "scores": scores}
        elif entry["msg"].startswith(("Unable to schedule pod", "Error scheduling pod")):
            return {"feasible": [], "message": entry["err"]}
    raise TimeoutError(name)


def record(seed: int) -> Json:
    return record_with(Generator(seed, crowded=seed % 3 == 0), seed)


def record_with(generator: Generator, seed: int, forget_s: float = SETTLE_S) -> Json:
    """`forget_s` is how long the scheduler takes to give up the room of a deleted pod."""
    profile = generator.profile()
    config = {"profiles": [profile]} if profile else {}
    with ControlPlane(disable_admission=["TaintNodesByCondition"]) as plane:
        cluster, starts = build(plane, generator)
        plane.start_scheduler(10, **config)
        pods, expected = [generator.probe(f"probe-{i}") for i in range(PROBES)], {}
        with (plane.home / "kube-scheduler.log").open() as log:
            for pod in pods:
                plane.create(pod)
                verdict = expected[pod["metadata"]["name"]] = decision(log, pod["metadata"]["name"])
                victims = []
                if not verdict["feasible"] and "preemption: 0/" not in verdict["message"]:
                    time.sleep(5 * SETTLE_S)
                    leaving = {
                        p["metadata"]["name"]
                        for p in plane.call("GET", "/api/v1/pods")["items"]
                        if "deletionTimestamp" in p["metadata"]
                    }
                    victims = [
                        (p, started) for p, started in starts if p["metadata"]["name"] in leaving
                    ]
                    nominated = plane.call("GET", address(pod))["status"].get("nominatedNodeName")
                    if nominated:
                        del verdict["message"]
                        verdict |= {"nominatedNode": nominated, "victims": sorted(leaving)}
                plane.call("DELETE", address(pod), NOW)
                time.sleep(forget_s if verdict["feasible"] else SETTLE_S)
                for victim, started in victims:
                    plane.call("DELETE", address(victim), NOW)
                    place(plane, victim, started)
                time.sleep(SETTLE_S * bool(victims))
    header = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration"}
    return {
        "seed": seed,
        "schedulerConfig": header | config,
        "cluster": cluster,
        "pods": pods,
        "expected": expected,
    }


def main(record: Callable[[int], Json], description: str | None) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path)
    parser.add_argument("seeds", nargs="+", type=int)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    for seed in args.seeds:
        text = json.dumps(record(seed), separators=(",", ":"))
        (args.folder / f"{seed}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
        print(f"{seed} recorded", flush=True)


if __name__ == "__main__":
    main(record, __doc__)
