"""How long each table takes on a large stored log.

    python -m tests.benchmarks.log_tables [--events N] [--store FILE]

The log is a busy cluster: 1,000 nodes in three zones, and 500 Deployments with Services and
budgets, amid rollouts, drains, node failures and batch pods. A store that exists is used again.
"""

import argparse
import resource
import tempfile
import time
from itertools import count
from pathlib import Path
from random import Random

import k8sim
from k8sim.garbage import rare_collections
from k8sim.runner import BATCH
from k8sim_events.analysis import TABLES
from k8sim_events.facts import nodes, pods, policy, workloads
from k8sim_events.store.sql import Store
from k8sim_events.store.writer import Writer
from tests import support
from tests.analysis.script import Script, service, shape

NODES, APPS = 1000, 500


class BusyCluster(Script):
    def __init__(self, seed):
        super().__init__()
        self.random, self.numbers = Random(seed), count()
        self.shapes = [shape(f"{n}00m", f"{n}Gi", priority=n % 3) for n in range(1, 9)]
        self.nodes = [f"node-{n}" for n in range(NODES)]
        for n, name in enumerate(self.nodes):
            node = support.node(name, 32, "128Gi", "abc"[n % 3], {"pool": f"pool-{n % 5}"})
            node["metadata"]["annotations"] = {"sim/price": "1.2"}
            self.create(node)
        self.apps = [self.add_app(f"app-{n}", 1 + n % 20, zonal=n % 10 == 0) for n in range(APPS)]

    def add_app(self, name, replicas, zonal):
        app = self.create(support.deployment(name, replicas))
        routing = {"trafficDistribution": "PreferSameZone"} if zonal else {}
        self.create(service(name, {"app": name}, **routing))
        budget = self.create(support.budget(name, maxUnavailable=1))
        self.emit(budget, policy.BudgetAssessed(replicas, replicas - 1, replicas, 1))
        for _ in range(replicas):
            self.replica(app)
        return app

    def tick(self):
        if self.state.settled:
            self.now += self.random.randrange(1, 2_000_000)

    def replica(self, app):
        """A new pod of `app`, or a bare one, from creation until it is ready."""
        name = f"{app.rpartition('/')[2] if app else 'task'}-{next(self.numbers):08x}"
        pod = self.pod(name, app, spec=self.random.choice(self.shapes))
        if self.random.random() < 0.1:
            self.emit(pod, pods.PodUnschedulable("0/1000 nodes are available: Insufficient cpu."))
        self.tick()
        self.bind(pod, self.random.choice(self.nodes))
        self.tick()
        self.start(pod)
        return pod

    def replace(self, pod, how):
        self.cause = self.emit(pod.ref, how)
        self.replica(pod.workload)
        self.emit(pod.ref, pods.PodRemoved())

    def roll_out(self):
        app, revision = self.random.choice(self.apps), next(self.numbers)
        self.step(f"kubectl rollout restart {app}").emit(app, workloads.RolloutStarted(revision))
        for pod in list(self.state.family(self.state.objects[app].uid).pods.values()):
            self.replace(pod, pods.PodDeleted("replicaset-controller"))
        self.emit(app, workloads.RolloutCompleted(revision))

    def drain(self):
        node = self.random.choice(self.nodes)
        doomed = list(self.state.pods_on(node).values())
        self.step(f"kubectl drain {node}").emit(f"Node/{node}", nodes.DrainStarted(len(doomed)))
        for pod in doomed:
            self.replace(pod, pods.PodEvicted())
        self.emit(f"Node/{node}", nodes.DrainCompleted())

    def lose_node(self):
        node = self.random.choice(self.nodes)
        self.fail(node)
        self.tick()
        doomed = list(self.state.pods_on(node).values())
        for pod in doomed:
            self.emit(pod.ref, pods.PodUnready())
        for pod in doomed:
            self.replace(pod, pods.PodTaintEvicted("node.kubernetes.io/unreachable:NoExecute"))
        self.recover(node)

    def run_tasks(self):
        self.step("kubectl apply -f tasks.yaml")
        for pod in [self.replica(None) for _ in range(10)]:
            self.emit(pod, pods.PodFinished(exit_code=0))
            self.emit(pod, pods.PodRemoved())


def generate(store, events, seed=1):
    cluster = BusyCluster(seed).at(0)
    writer = Writer(Store(store), cluster.info(0, finished=False), bytes)
    acts = [cluster.roll_out] * 4 + [cluster.drain, cluster.lose_node, cluster.run_tasks]
    while cluster.seq < events:
        if len(cluster.events) >= BATCH:
            writer.write(cluster.events, cluster.state)
            cluster.events.clear()
        cluster.random.choice(acts)()
        cluster.succeed()
    writer.finish(cluster.events, cluster.now)


def measure(store):
    """Each question is put to a newly opened run, so that it pays for all of its own reading."""
    print(f"{'table':<14}{'rows':>11}{'wall s':>9}{'CPU s':>9}")
    questions = {name: lambda run, name=name: run.table(name) for name in TABLES} | {
        "summary": lambda run: run.summary().workloads,
        "at": lambda run: run.at(run.info.end_us // 2).pods,
        "all tables": lambda run: [run.table(name).height for name in TABLES],
    }
    for name, ask in questions.items():
        wall, cpu = time.perf_counter(), time.process_time()
        rows = len(ask(k8sim.open(store)))
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        print(f"{name:<14}{rows:>11,}{wall:>9.2f}{cpu:>9.2f}", flush=True)
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GiB")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--events", type=int, default=5_000_000)
    parser.add_argument("--store", type=Path, help="keep the log in this file")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        store = options.store or Path(folder, "busy.db")
        if not store.exists():
            with rare_collections():
                generate(store, options.events)
        measure(store)


if __name__ == "__main__":
    main()
