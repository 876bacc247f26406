"""The cases. Each writes its input, at a percentage of its large size, into a folder."""

import json
from random import Random
from typing import NamedTuple

from k8sim_events.objects.node import HOSTNAME, ZONE
from tests.conformance.reference import race
from tests.support import budget, deployment, obj, pod, workload

CASES = {}


class Work(NamedTuple):
    what: str
    cli: str = "run scenario.json --store cli.db"
    python: str = "k8sim.run('scenario.json', store='python.db').summary()"


def case(prepare):
    CASES[prepare.__name__.replace("_", "-")] = prepare
    return prepare


def write(folder, scenario, **files):
    (folder / "scenario.json").write_text(json.dumps(scenario))
    for name, items in files.items():
        (folder / f"{name}.json").write_text(json.dumps({"kind": "List", "items": items}))


def pool(count, cpu=32):
    return {"count": count, "size": {"cpu": cpu, "memory": f"{4 * cpu}Gi"}, "zones": list("abc")}


def kubectl(at, command):
    return {"at": at, "kubectl": command}


def raced(make):
    def prepare(percent, seed, folder):
        rng = Random(seed)
        nodes = [race.node(n) for n in range(50 * percent)]
        pods = [make(n, rng) for n in range(200 * percent)]
        scenario = {"until": "1h", "cluster": ["nodes.json"], "pace": "unlimited"}
        timeline = [kubectl("0s", "apply -f pods.json")]
        write(folder, scenario | {"timeline": timeline}, nodes=nodes, pods=pods)
        return Work(f"{len(nodes):,} nodes, {len(pods):,} pods")

    return prepare


CASES |= {name: raced(make) for name, make in race.WORKLOADS.items()}


def spread_apps(count, rng, replicas):
    """Deployments of `replicas` on average, each spread over zones and nodes, with a budget."""
    objects, swing = [], 0
    for number in range(count):
        name = f"app-{number}"
        own = {"labelSelector": {"matchLabels": {"app": name}}, "maxSkew": 1}
        rules = [
            own | {"topologyKey": ZONE, "whenUnsatisfiable": "DoNotSchedule"},
            own | {"topologyKey": HOSTNAME, "whenUnsatisfiable": "ScheduleAnyway"},
        ]
        swing = rng.randrange(replicas) if number % 2 == 0 else -swing
        size = {"cpu": f"{rng.randint(1, 8)}00m", "memory": f"{rng.randint(1, 8) * 256}Mi"}
        objects += [
            deployment(
                name, replicas + swing, startup="15s", topologySpreadConstraints=rules, **size
            ),
            budget(name, maxUnavailable="25%"),
        ]
    return objects


@case
def ceiling(percent, seed, folder):
    """Kubernetes' own limits: fill the cluster, lose a zone, recover, roll every Deployment."""
    timeline = [
        kubectl("0s", "apply -f apps.json"),
        {"at": "6h", "fail": {"selector": f"{ZONE}=a", "for": "2h"}},
        kubectl("12h", "rollout restart deployments"),
    ]
    scenario = {"until": "3d", "cluster": [pool(50 * percent)], "timeline": timeline}
    write(folder, scenario, apps=spread_apps(30 * percent, Random(seed), 50))
    return Work(f"{50 * percent:,} nodes, {1500 * percent:,} pods")


@case
def preemption(percent, seed, folder):
    rng, count = Random(seed), 50 * percent
    low = [pod(f"low-{n}", "low", cpu="1", nodeName=f"node-{n // 4 + 1}") for n in range(4 * count)]
    high = [
        pod(f"high-{n}", "high", cpu=f"{rng.randint(21, 40)}00m", priorityClassName="high")
        for n in range(count)
    ]
    urgent = obj("PriorityClass", "high", "scheduling.k8s.io/v1", value=100)
    scenario = {"until": "1h", "cluster": [pool(count, 4), urgent, "low.json"]}
    write(
        folder, scenario | {"timeline": [kubectl("1m", "apply -f high.json")]}, low=low, high=high
    )
    return Work(f"{count:,} full nodes, {count:,} preemptors")


@case
def long_queue(percent, seed, folder):
    """The same 20,000 finishes behind a queue that grows, in which few pods ask for the same."""
    rng, waiting = Random(seed), 500 * percent
    sizes = (
        {"cpu": f"{rng.randint(900, 1000)}m", "memory": f"{rng.randint(1, 4096)}Mi"}
        for _ in range(waiting + 20_400)
    )
    tasks = [
        pod(f"task-{n}", "task", restartPolicy="Never", **size) for n, size in enumerate(sizes)
    ]
    lasting = [{"selector": "app=task", "run-for": {"mean": "99s", "distribution": "uniform"}}]
    scenario = {"until": "5000s", "cluster": [pool(100, 4), "tasks.json"], "pods": lasting}
    write(folder, scenario, tasks=tasks)
    return Work(f"20,000 finishes, {waiting:,} more Pending")


@case
def daemons(percent, seed, folder):
    """A DaemonSet and a StatefulSet with a pod a node, through a rollout and a pool's upgrade."""
    count = 20 * percent
    apps = [
        workload("DaemonSet", "agent"),
        workload("StatefulSet", "db", count, {"podManagementPolicy": "Parallel"}),
    ]
    steps = ["drain $node --ignore-daemonsets", "uncordon $node"]
    timeline = [
        kubectl("1m", "rollout restart daemonset/agent statefulset/db"),
        {"at": "1d", "each-node": {}, "steps": [{"kubectl": step} for step in steps]},
    ]
    write(folder, {"until": "3d", "cluster": [pool(count), *apps], "timeline": timeline})
    return Work(f"{count:,} nodes, each drained in turn")
