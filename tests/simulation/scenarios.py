"""Seeded random scenarios that mix every workload kind, step and fault."""

from random import Random

from k8sim_events.objects.node import ATTACH_LIMITS, HOSTNAME, ZONE
from tests.devices.builders import GPU, OWN, TEMPLATE, gpus
from tests.faults.builders import control_plane
from tests.simulation.troubles import Troubles
from tests.support import budget, node, obj, pod, template, workload

TROUBLE_ENDS_S = 1200
UNTIL = "3h"
PRIORITIES = {"low": 10, "high": 1000}
DRIVER = "disk.example"
CLAIM = {
    "accessModes": ["ReadWriteOnce"],
    "storageClassName": "disk",
    "resources": {"requests": {"storage": "1Gi"}},
}


class Generator:
    def __init__(self, seed):
        self.rng = Random(seed)
        self.nodes = [f"n{number}" for number in range(self.rng.randint(2, 8))]
        self.workloads = {}
        self.files = {}
        self.has_devices = self.maybe(0.2)
        self.troubles = Troubles(self.rng, self.nodes, self.workloads)

    def scenario(self):
        rng = self.rng
        cluster = [
            obj("PriorityClass", name, "scheduling.k8s.io/v1", value=value)
            for name, value in PRIORITIES.items()
        ]
        cluster += [self.node(name) for name in self.nodes]
        cluster.append(self.storage_class())
        if self.has_devices:
            cluster += [GPU, TEMPLATE, *(gpus(name, 3) for name in self.nodes)]
        if self.maybe(0.15):
            hard = {"pods": str(rng.randint(4, 30))}
            cluster.append(obj("ResourceQuota", "quota", spec={"hard": hard}))
        for _ in range(rng.randint(1, 4)):
            cluster += self.workload()
        if self.maybe(0.3):
            cluster += control_plane(rng.choice([1, 3]))
        timeline = [
            {"at": f"{rng.randrange(0, TROUBLE_ENDS_S, rng.choice([1, 60]))}s", **self.step()}
            for _ in range(rng.randint(2, 14))
        ]
        faults = [self.troubles.fault(TROUBLE_ENDS_S) for _ in range(rng.choice([0, 0, 1, 3]))]
        cluster += [self.node(name) for name in self.troubles.spot_nodes]
        return {
            "until": UNTIL,
            "pace": rng.choice(["real", "real", "unlimited"]),
            "cluster": cluster,
            "timeline": timeline,
            "faults": faults,
            "files": self.files,
        }

    def maybe(self, chance):
        return self.rng.random() < chance

    def seconds(self, *choices):
        return f"{self.rng.choice(choices)}s"

    def node(self, name):
        return node(name, self.rng.choice([2, 4, 8]), "8Gi", self.rng.choice("abc"))

    def storage_class(self):
        return obj(
            "StorageClass",
            "disk",
            "storage.k8s.io/v1",
            provisioner=DRIVER,
            volumeBindingMode=self.rng.choice(["Immediate", "WaitForFirstConsumer"]),
        )

    def pod_options(self, app):
        pick = self.rng.choice
        options = {
            "cpu": pick(["100m", "500m", "1", "1500m"]),
            "startup": pick([None, "0s", "3s", "40s"]),
            "shutdown": pick([None, "0s", "5s", "90s"]),
        }
        own = {"labelSelector": {"matchLabels": {"app": app}}}
        if self.has_devices and self.maybe(0.5):
            options |= OWN
        if self.maybe(0.5):
            options["priorityClassName"] = pick(list(PRIORITIES))
        if self.maybe(0.3):
            when = pick(["DoNotSchedule", "ScheduleAnyway"])
            rule = {"maxSkew": 1, "topologyKey": pick([ZONE, HOSTNAME]), "whenUnsatisfiable": when}
            options["topologySpreadConstraints"] = [own | rule]
        if self.maybe(0.2):
            terms = [own | {"topologyKey": HOSTNAME}]
            required = {"requiredDuringSchedulingIgnoredDuringExecution": terms}
            options["affinity"] = {"podAntiAffinity": required}
        if self.maybe(0.3):
            options["tolerations"] = [
                {"operator": "Exists", "effect": "NoExecute", "tolerationSeconds": pick([5, 20])}
            ]
        return options

    def workload(self):
        rng, name = self.rng, f"app{len(self.workloads)}"
        kinds = ["Deployment"] * 4 + ["StatefulSet"] * 2 + ["DaemonSet", "Job", "CronJob", "Pod"]
        kind = self.workloads[name] = rng.choice(kinds)
        options = self.pod_options(name)
        if kind == "Pod":
            made = pod(name, **options, **({"nodeName": "n0"} if self.maybe(0.3) else {}))
        elif kind in ("Job", "CronJob"):
            made = self.batch(kind, name, options)
        else:
            replicas = None if kind == "DaemonSet" else rng.randint(0, 7)
            made = workload(kind, name, replicas, self.spec_of(kind), **options)
        extras = []
        if self.maybe(0.4):
            field = rng.choice(["minAvailable", "maxUnavailable"])
            extras.append(budget(name, **{field: rng.choice([0, 1, "50%"])}))
        if self.maybe(0.3):
            spec = {"selector": {"app": name}, "ports": [{"port": 80}]}
            extras.append(obj("Service", name, spec=spec))
        return [made, *extras]

    def spec_of(self, kind):
        pick = self.rng.choice
        spec = {"minReadySeconds": pick([0, 0, 15])}
        surge = {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}
        if kind == "Deployment":
            spec["strategy"] = pick([{}, {"type": "Recreate"}, surge])
        elif kind == "DaemonSet":
            spec["updateStrategy"] = pick([{}, surge])
        else:
            spec["podManagementPolicy"] = pick(["OrderedReady", "Parallel"])
            if self.maybe(0.4):
                spec["volumeClaimTemplates"] = [{"metadata": {"name": "data"}, "spec": CLAIM}]
        return spec

    def batch(self, kind, name, options):
        pick = self.rng.choice
        script = {"run-for": self.seconds(5, 100, 700), "exit-code": pick("0001")}
        spec = {
            "template": template(
                name, sim=script, restartPolicy=pick(["Never", "OnFailure"]), **options
            ),
            "completions": pick([1, 4]),
            "parallelism": pick([1, 3]),
            "backoffLimit": pick([0, 3]),
            "completionMode": pick(["NonIndexed", "Indexed"]),
        }
        if kind == "CronJob":
            policy = pick(["Allow", "Forbid", "Replace"])
            spec = {
                "schedule": "*/20 * * * *",
                "concurrencyPolicy": policy,
                "jobTemplate": {"spec": spec},
            }
        return obj(kind, name, "batch/v1", spec=spec)

    def step(self):
        makers = [self.troubles.step] * 2 + [self.node_step, self.workload_step, self.arrival]
        return self.rng.choice(makers)()

    def node_step(self):
        pick = self.rng.choice
        name = pick(self.nodes)
        effect = pick(["NoSchedule", "NoExecute", "PreferNoSchedule"])
        drain = f"drain {name} --ignore-daemonsets --force --timeout=4m"
        out_of_service = f"taint node {name} node.kubernetes.io/out-of-service"
        begin, end = pick(
            [
                (drain, f"uncordon {name}"),
                (f"{drain} --disable-eviction", f"uncordon {name}"),
                (f"cordon {name}", f"uncordon {name}"),
                (f"taint node {name} trouble:{effect}", f"taint node {name} trouble-"),
                (f"{out_of_service}:NoExecute", f"{out_of_service}-"),
                (f"label node {name} {ZONE}-", f"label node {name} {ZONE}=b --overwrite"),
            ]
        )
        steps = [{"kubectl": begin}, {"sleep": self.seconds(0, 30, 300)}, {"kubectl": end}]
        return {"steps": steps, "keep-going": True}

    def workload_step(self):
        pick = self.rng.choice
        name = pick(list(self.workloads))
        kind = self.workloads[name]
        target = f"{kind.lower()}/{name}"
        commands = [
            f"delete pods -l app={name}",
            f"delete pods -l app={name} --force --grace-period=0",
            f"label pods -l app={name} seen={pick('12')} --overwrite",
            f"delete {target} --cascade={pick(['background', 'orphan'])}",
        ]
        if kind in ("Deployment", "StatefulSet", "DaemonSet"):
            commands += [f"set image {target} main={name}:v{pick('123')}"] * 3
            commands += [f"rollout {verb} {target}" for verb in ("restart", "undo", "status")]
            commands.append(f"set resources {target} --requests=cpu={pick(['200m', '1'])}")
        if kind in ("Deployment", "StatefulSet"):
            commands += [f"scale {target} --replicas={self.rng.randint(0, 9)}"] * 3
        return {"kubectl": pick(commands)}

    def arrival(self):
        path = f"file-{len(self.files)}.json"
        if self.maybe(0.6):
            self.files[path] = self.workload()
            return {"kubectl": f"apply -f {path}"}
        name = f"late{len(self.files)}"
        self.files[path] = [self.node(name)]
        steps = [{"kubectl": f"apply -f {path}"}, {"sleep": self.seconds(0, 100, 400)}]
        return {"steps": steps + [{"kubectl": f"delete node {name}"}] * self.maybe(0.6)}


def add_probes(scenario, rng):
    """Probes for the starting cluster, applications that they outwait, and hangs."""
    for manifest in scenario["cluster"]:
        if made := manifest.get("spec", {}).get("template"):
            for kind in rng.sample(["startup", "liveness", "readiness"], rng.randint(0, 3)):
                probe = {rng.choice(["httpGet", "httpGet", "tcpSocket"]): {"port": 80}}
                probe |= {
                    "periodSeconds": rng.choice([10, 30]),
                    "timeoutSeconds": rng.choice([1, 40]),
                }
                made["spec"]["containers"][0][f"{kind}Probe"] = probe
    scenario["pods"] = [{"answers-after": rng.choice(["0s", "15s"])}]
    for _ in range(rng.randint(1, 5)):
        hang = {"kind": "hang", "selector": "app", "count": "50%"}
        hang["for"] = rng.choice(["0s", "25s", "200s"])
        if rng.random() < 0.3:
            hang["flap"] = {"down": "17s", "up": "3s"}
        scenario["timeline"].append({"at": f"{rng.randrange(TROUBLE_ENDS_S)}s", "fail": hang})


def add_scarce_disks(scenario, rng):
    """Attach limits, room for a few disks in each zone, and a workload that runs into both."""
    cluster, api = scenario["cluster"], "storage.k8s.io/v1"
    for manifest in cluster:
        if manifest["kind"] == "Node":
            limits = {ATTACH_LIMITS: f"{DRIVER}={rng.randint(1, 2)}"}
            manifest["metadata"].setdefault("annotations", {}).update(limits)
    cluster.append(obj("CSIDriver", DRIVER, api, spec={"storageCapacity": True}))
    for zone in "abc":
        place = {"storageClassName": "disk", "nodeTopology": {"matchLabels": {ZONE: zone}}}
        room = f"{rng.randint(1, 5)}Gi"
        cluster.append(obj("CSIStorageCapacity", zone, api, capacity=room, **place))
    scratch = {"name": "scratch", "ephemeral": {"volumeClaimTemplate": {"spec": CLAIM}}}
    cluster.append(workload("Deployment", "scratch", rng.randint(2, 8), volumes=[scratch]))


def random_scenario(seed):
    scenario = Generator(seed).scenario()
    if seed % 3 == 1:
        add_probes(scenario, Random(seed))
    if seed % 5 == 1:
        add_scarce_disks(scenario, Random(seed))
    if seed % 7 == 5:
        scenario["warm-up"] = "25m"
    # A fault that matches nothing is refused, so one node is always outside zone a, and one pod
    # is always there.
    scenario["cluster"].append(node("anchor", 1, "1Gi", "c"))
    scenario["cluster"].append(pod("anchor", nodeSelector={"nowhere": "true"}))
    return scenario
