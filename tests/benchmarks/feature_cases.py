"""The cases that are more than one run of a scenario, or that need an add-on."""

from random import Random

from tests.autoscaling.builders import autoscaler
from tests.benchmarks import log_tables
from tests.benchmarks.cases import CASES, Work, case, kubectl, pool, spread_apps, write
from tests.benchmarks.dumps import audited_dump, real_sized_dump
from tests.conformance.reference import race
from tests.support import budget, deployment, node, obj, template

REBALANCE = {
    "apiVersion": "descheduler/v1alpha2",
    "kind": "DeschedulerPolicy",
    "profiles": [
        {
            "name": "spread",
            "plugins": {"balance": {"enabled": ["RemovePodsViolatingTopologySpreadConstraint"]}},
        }
    ],
}


@case
def start(percent, seed, folder):
    return Work("--help; import", "--help", "pass")


@case
def dump(percent, seed, folder):
    nodes, pods = 50 * percent, 1000 * percent
    real_sized_dump(folder / "dump.json", nodes, pods, Random(seed))
    write(folder, {"until": "1h", "cluster": ["dump.json"]})
    size = (folder / "dump.json").stat().st_size
    return Work(f"{nodes:,} nodes, {pods:,} pods, {size / 1e6:,.0f} MB")


@case
def explain(percent, seed, folder):
    rng = Random(seed)
    pods = [race.affinity(n, rng) for n in range(20)]
    write(folder, {}, objects=[*map(race.node, range(50 * percent)), *pods])
    python = "from k8sim.scheduler.explain import explain; explain('objects.json')"
    return Work(f"20 pods on {50 * percent:,} nodes", "explain -f objects.json -o json", python)


@case
def cron(percent, seed, folder):
    job = {"template": template("task", sim={"run-for": "20s"}, restartPolicy="Never")}
    spec = {"schedule": "* * * * *", "jobTemplate": {"spec": job}}
    cluster = [node("n1"), obj("CronJob", "task", "batch/v1", spec=spec)]
    write(folder, {"until": f"{500 * percent}m", "cluster": cluster})
    return Work(f"{500 * percent:,} Jobs, one a minute")


@case
def autoscalers(percent, seed, folder):
    """Twenty workloads follow daily waves, with the node autoscaler and the descheduler on."""
    rng, names = Random(seed), [f"app-{n}" for n in range(20)]
    waves = [{"low": 20, "high": rng.randint(200, 900), "step": "1h"} for _ in names]
    scenario = {
        "until": f"{7.2 * percent:g}h",
        "cluster": [
            pool(3, 8) | {"min": 3, "max": 100},
            *spread_apps(len(names), rng, 2),
            *(autoscaler(name, name) for name in names),
        ],
        "load": [
            {"workload": f"deployment/{name}", "wave": wave, "cost": {"cpu": "5m"}}
            for name, wave in zip(names, waves, strict=True)
        ],
        "descheduler": {"policy": REBALANCE, "interval": "10m"},
    }
    write(folder, scenario)
    return Work(f"20 autoscaled workloads, {scenario['until']}")


@case
def quiet(percent, seed, folder):
    """Pending pods, a blocked drain and both autoscalers, and nothing else for the whole run."""
    until = {1: "1h", 10: "876h", 100: "365d"}[percent]
    cluster = [
        pool(1, 4) | {"min": 1, "max": 3},
        deployment("web", 60, cpu="1"),
        budget("web", maxUnavailable=0),
        autoscaler(minReplicas=60, maxReplicas=80),
    ]
    load = [{"workload": "deployment/web", "rate": 100, "cost": {"cpu": "5m"}}]
    timeline = [kubectl("1m", "drain node-1")]
    write(folder, {"until": until, "cluster": cluster, "load": load, "timeline": timeline})
    return Work(f"{until} of nothing")


@case
def replay(percent, seed, folder):
    rng, tasks, time = Random(seed), 2000 * percent, 0
    (folder / "nodes.csv").write_text(
        "name,cpu,memory\n" + "".join(f"node-{n},32,128Gi\n" for n in range(200))
    )
    with (folder / "tasks.csv").open("w") as file:
        file.write("name,time,duration,cpu,memory\n")
        for number in range(tasks):
            time += rng.expovariate(2)
            size = f"{rng.randint(1, 80)}00m,{rng.randint(1, 16)}Gi"
            file.write(f"task-{number},{time:.3f},{rng.lognormvariate(5.5, 1):.0f},{size}\n")
    return Work(
        f"{tasks:,} tasks on 200 nodes",
        "replay csv nodes.csv tasks.csv --store cli.db",
        "k8sim.replay('csv', 'nodes.csv', 'tasks.csv', store='python.db').summary()",
    )


@case
def study(percent, seed, folder):
    """Each trial is 30 days of 100 nodes and 500 pods. A node fails every 30 days, on average."""
    apps = [deployment(f"app-{n}", 10, cpu="500m", memory="1Gi", startup="20s") for n in range(50)]
    faults = [{"fail": {"selector": "pool=node"}, "mtbf": "30d", "mttr": "4h"}]
    write(folder, {"until": "30d", "cluster": [pool(100, 8), *apps], "faults": faults})
    trials = 10 * percent
    return Work(
        f"{trials:,} trials of 30 days",
        f"study scenario.json --trials {trials} --seed {seed} --store cli.db",
        f"str(k8sim.study('scenario.json', trials={trials}, seed={seed}, store='python.db'))",
    )


@case
def audit(percent, seed, folder):
    """A trial for each node and zone, so the work grows with both trials and the zones' size."""
    nodes, pods = 5 * percent, 100 * percent
    audited_dump(folder / "dump.json", nodes, pods)
    return Work(f"{nodes:,} nodes, {pods:,} pods", "audit -f dump.json", "k8sim.audit('dump.json')")


def reading(cli, python):
    def prepare(percent, seed, folder):
        events, store = 50_000 * percent, folder.parent / f"log-{percent}.db"
        if not store.exists():
            log_tables.generate(store, events, seed)
        at = f"{events // 8}s"  # about half way
        return Work(
            f"{events:,} events",
            f"{cli.format(at=at)} --store ../{store.name}",
            f"k8sim.open('../{store.name}').{python.format(at=at)}",
        )

    return prepare


CASES |= {
    "get": reading("get pods -A --at {at}", "at('{at}').pods.table()"),
    "describe": reading("describe deployment/app-7", "at().describe('deployment/app-7')"),
    "why": reading("why deployment/app-7", "why('deployment/app-7')"),
    "export": reading("export availability --out table.parquet", "availability()"),
    "report": reading("report", "report()"),
}
