"""Time the simulator beside the real kube-scheduler on the same 5,000-node workloads.

The real side is timed from its first bind to its last, with client rate limits lifted and every
pod already queued. The simulator is timed as a whole process: start-up, reading the input,
scheduling, and writing the event store. `fill` is the mean and the deviation, in percent, of CPU
requested on the nodes of each size: the two sides must have placed their pods alike.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import shlex
import statistics
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.conformance.reference.controlplane import ControlPlane, Json

HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
NODES = 5000


def node(index: int) -> Json:
    size = (8, 16, 32)[index // 3 % 3]
    room = {"cpu": str(size), "memory": f"{size * 4}Gi", "pods": "110"}
    labels = {HOST: f"node-{index}", ZONE: f"zone-{index % 3}", "pool": f"pool-{index % 7}"}
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": f"node-{index}", "labels": labels},
        "status": {"capacity": room, "allocatable": room},
    }


def pod(index: int, app: str, cpu: int = 100, memory: int = 500, **spec: object) -> Json:
    requests = {"cpu": f"{cpu}m", "memory": f"{memory}Mi"}
    container = {"name": "main", "image": "app:1", "resources": {"requests": requests}}
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": f"pod-{index}", "namespace": "default", "labels": {"app": app}},
        "spec": {"containers": [container], **spec},
    }


def term(app: str, key: str) -> Json:
    return {"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": key}


def basic(index: int, _: random.Random) -> Json:
    return pod(index, "web")


def distinct(index: int, rng: random.Random) -> Json:
    """No two pods ask for the same resources, as in a production trace."""
    return pod(index, "batch", rng.randint(50, 4000), rng.randint(64, 8192))


def spread(index: int, rng: random.Random) -> Json:
    app = f"app-{rng.randrange(20)}"
    return pod(
        index,
        app,
        topologySpreadConstraints=[
            {**term(app, ZONE), "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"},
            {**term(app, HOST), "maxSkew": 1, "whenUnsatisfiable": "ScheduleAnyway"},
        ],
    )


def affinity(index: int, rng: random.Random) -> Json:
    app, friend = (f"app-{rng.randrange(200)}" for _ in range(2))
    return pod(
        index,
        app,
        affinity={
            "podAntiAffinity": {
                "requiredDuringSchedulingIgnoredDuringExecution": [term(app, HOST)]
            },
            "podAffinity": {
                "preferredDuringSchedulingIgnoredDuringExecution": [
                    {"weight": 50, "podAffinityTerm": term(friend, ZONE)}
                ]
            },
        },
    )


WORKLOADS: dict[str, Callable[[int, random.Random], Json]] = {
    make.__name__: make for make in (basic, distinct, spread, affinity)
}


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def fill(objects: list[Json], placed: dict[str, str]) -> list[float]:
    requested: Counter[str] = Counter()
    for obj in objects[NODES:]:
        cpu = obj["spec"]["containers"][0]["resources"]["requests"]["cpu"]
        requested[placed[obj["metadata"]["name"]]] += int(cpu.removesuffix("m"))
    shares = defaultdict(list)
    for obj in objects[:NODES]:
        cores = int(obj["status"]["allocatable"]["cpu"])
        shares[cores].append(requested[obj["metadata"]["name"]] / cores / 10)
    return [
        round(measure(shares[cores]), 2)
        for cores in sorted(shares)
        for measure in (statistics.fmean, statistics.pstdev)
    ]


def time_real(objects: list[Json]) -> Json:
    with ControlPlane(disable_admission=["TaintNodesByCondition"]) as plane:
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(plane.create, objects))
        scheduler = plane.start_scheduler(2, clientConnection={"qps": 10000, "burst": 10000})
        bound, start = 0, (0.0, 0.0)
        with (plane.home / "kube-scheduler.log").open() as log:
            while bound < len(objects) - NODES:
                time.sleep(0.05)
                if not bound:
                    start = time.monotonic(), cpu_seconds(scheduler.pid)
                text = log.read()
                if "Unable to schedule pod" in text or scheduler.poll() is not None:
                    raise RuntimeError("the real scheduler did not place every pod")
                bound += text.count("Successfully bound pod")
            wall, cpu = time.monotonic() - start[0], cpu_seconds(scheduler.pid) - start[1]
            log.seek(0)
            binds = [json.loads(line) for line in log if "Successfully bound pod" in line]
    return {
        "real_s": wall,
        "real_scheduler_cpu_s": cpu,
        "real_fill": fill(objects, {bind["pod"]["name"]: bind["node"] for bind in binds}),
    }


def time_simulator(cli: list[str], objects: list[Json]) -> Json:
    with tempfile.TemporaryDirectory() as folder:
        for name, items in ("nodes.json", objects[:NODES]), ("pods.json", objects[NODES:]):
            Path(folder, name).write_text(
                json.dumps({"apiVersion": "v1", "kind": "List", "items": items})
            )
        Path(folder, "scenario.yaml").write_text(
            "until: 1h\ncluster: [nodes.json]\npace: unlimited\n"
            "timeline:\n- {at: 0s, kubectl: apply -f pods.json}\n"
        )
        start = time.monotonic()
        subprocess.run(
            [*cli, "run", "scenario.yaml", "--store", "run.db"],
            cwd=folder,
            check=True,
            capture_output=True,
        )
        seconds = time.monotonic() - start
        listing = subprocess.run(
            [*cli, "get", "pods", "-A", "-o", "json", "--store", "run.db"],
            cwd=folder,
            check=True,
            capture_output=True,
        ).stdout
    placed = {
        item["metadata"]["name"]: item["spec"]["nodeName"]
        for item in json.loads(listing)["items"]
        if item["spec"].get("nodeName")
    }
    if len(placed) != len(objects) - NODES:
        raise RuntimeError(f"the simulator bound only {len(placed)} pods")
    return {"simulator_s": seconds, "simulator_fill": fill(objects, placed)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS), help=" ".join(WORKLOADS))
    parser.add_argument("--cli", type=shlex.split, help="the simulator's command")
    parser.add_argument("--no-real", action="store_true", help="time the simulator alone")
    parser.add_argument("--pods", type=int, default=20000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    for name in args.workloads:
        rng = random.Random(args.seed)
        objects = [node(i) for i in range(NODES)]
        objects += [WORKLOADS[name](i, rng) for i in range(args.pods)]
        row: Json = {"workload": name, "pods": args.pods}
        if not args.no_real:
            row |= time_real(objects)
        if args.cli:
            row |= time_simulator(args.cli, objects)
        if args.cli and not args.no_real:
            row["ratio"] = row["real_s"] / row["simulator_s"]
            row["fill_gap"] = max(
                abs(a - b) for a, b in zip(row["real_fill"], row["simulator_fill"], strict=False)
            )
        print(
            json.dumps({k: round(v, 2) if isinstance(v, float) else v for k, v in row.items()}),
            flush=True,
        )


if __name__ == "__main__":
    main()
