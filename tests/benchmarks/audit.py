"""How long an audit of a large cluster takes.

    python -m tests.benchmarks.audit [--nodes 500] [--pods 10000] [--workers N] [--manifests]

Three zones hold Deployments of 1 to 20 replicas and some StatefulSets, each with a Service. Half
have a budget, and half spread over zones or keep their replicas apart. The cluster is audited from
a dump, as `k8sim get -o json` writes it, or else from its manifests.
"""

import argparse
import os
import tempfile
import time
from contextlib import redirect_stdout, suppress
from itertools import count
from pathlib import Path

import k8sim
from k8sim.cli import main as command
from k8sim_events.objects.node import HOSTNAME, ZONE
from tests import support

KINDS = "nodes,deployments,replicasets,statefulsets,controllerrevisions,pods,services,pdb"


def placement(name, number):
    mine = {"matchLabels": {"app": name}}
    if number % 4 == 1:
        rule = {"maxSkew": 1, "topologyKey": ZONE, "whenUnsatisfiable": "DoNotSchedule"}
        return {"topologySpreadConstraints": [rule | {"labelSelector": mine}]}
    if number % 4 == 2:
        terms = [{"topologyKey": HOSTNAME, "labelSelector": mine}]
        apart = {"requiredDuringSchedulingIgnoredDuringExecution": terms}
        return {"affinity": {"podAntiAffinity": apart}}
    return {}


def cluster(nodes, pods):
    objects = [support.node(f"node-{n}", 16, "64Gi", "abc"[n % 3]) for n in range(nodes)]
    for number in count():
        if pods <= 0:
            return objects
        name, replicas = f"app-{number}", min(pods, 1 + number * 7 % 20)
        kind = "StatefulSet" if number % 11 == 0 else "Deployment"
        options = {"cpu": f"{1 + number % 8}00m", "memory": "1Gi", **placement(name, number)}
        objects.append(support.workload(kind, name, replicas, startup="20s", **options))
        objects.append(
            support.obj("Service", name, spec={"selector": {"app": name}, "ports": [{"port": 80}]})
        )
        if number % 2:
            objects.append(support.budget(name, maxUnavailable=1))
        pods -= replicas
    return objects


def dump(objects, folder):
    store, path = str(folder / "cluster.db"), folder / "dump.json"
    k8sim.run({"until": "0s", "cluster": objects}, store=store)
    with path.open("w") as file, redirect_stdout(file), suppress(SystemExit):
        command(["get", KINDS, "-A", "-o", "json", "--store", store])
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=500)
    parser.add_argument("--pods", type=int, default=10_000)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--manifests", action="store_true")
    given = parser.parse_args()
    objects = cluster(given.nodes, given.pods)
    with tempfile.TemporaryDirectory() as folder:
        source = objects if given.manifests else dump(objects, Path(folder))
        began, before = time.monotonic(), os.times()
        found = k8sim.audit(source, workers=given.workers)
        wall, cpu = time.monotonic() - began, sum(os.times()[:4]) - sum(before[:4])
    trials = len(found.trials)
    print(f"{found.loaded}: {trials:,} trials, {len(found.findings):,} findings")
    print(f"{wall:.1f} s in all; {cpu:.1f} s of CPU, which is {cpu / trials:.3f} s a trial")


if __name__ == "__main__":
    main()
