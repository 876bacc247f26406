"""Generated dumps of large clusters."""

import json
from contextlib import redirect_stdout, suppress
from itertools import count

import k8sim
from k8sim.cli.app import main as command
from k8sim_events.objects.node import HOSTNAME, ZONE
from tests.support import budget, node, obj, template, workload

STAMP = "2026-01-01T00:00:00Z"
REPLICAS = 25
KINDS = "nodes,deployments,replicasets,statefulsets,controllerrevisions,pods,services,pdb"


def served(manifest, uid, owner=None):
    """With what a server adds."""
    written = {f"f:field{n}": {".": {}, "f:name": {}} for n in range(40)}
    meta = manifest["metadata"]
    meta |= {"uid": uid, "creationTimestamp": STAMP, "resourceVersion": "1"}
    meta["managedFields"] = [{"manager": "controller", "fieldsV1": written}]
    if owner:
        names = {key: owner["metadata"][key] for key in ("name", "uid")}
        reference = {"apiVersion": "apps/v1", "kind": owner["kind"], "controller": True}
        meta["ownerReferences"] = [reference | names]
    return manifest


def app(number, nodes, rng):
    name = f"app-{number}"
    pod = template(name, f"{rng.randint(1, 8)}00m", startup=None, shutdown=None)
    pod["spec"]["containers"][0] |= {
        "env": [{"name": f"SETTING_{n}", "value": f"{rng.random()}"} for n in range(12)],
        "ports": [{"containerPort": 8080, "protocol": "TCP"}],
        "readinessProbe": {"httpGet": {"path": "/ready", "port": 8080}},
    }
    spec = {"replicas": REPLICAS, "selector": {"matchLabels": {"app": name}}, "template": pod}
    owner = served(obj("Deployment", name, "apps/v1", "default", spec=spec), f"d-{number}")
    yield owner
    labels = {"app": name, "pod-template-hash": "5d8f7c"}
    spec = spec | {
        "selector": {"matchLabels": labels},
        "template": pod | {"metadata": {"labels": labels}},
    }
    replica_set = obj("ReplicaSet", f"{name}-5d8f7c", "apps/v1", "default", labels, spec=spec)
    yield served(replica_set, f"r-{number}", owner)
    for index in range(REPLICAS):
        token = f"kube-api-access-{rng.getrandbits(20):05x}"
        mount = {"name": token, "mountPath": "/var/run/secrets", "readOnly": True}
        own = {
            "priority": 0,
            "nodeName": f"node-{(number * REPLICAS + index) % nodes}",
            "containers": [pod["spec"]["containers"][0] | {"volumeMounts": [mount]}],
            "volumes": [{"name": token, "projected": {"sources": [{"serviceAccountToken": {}}]}}],
        }
        stages = ("Initialized", "Ready", "ContainersReady", "PodScheduled")
        running = {"name": "main", "ready": True, "state": {"running": {"startedAt": STAMP}}}
        status = {
            "phase": "Running",
            "startTime": STAMP,
            "conditions": [
                {"type": t, "status": "True", "lastTransitionTime": STAMP} for t in stages
            ],
            "containerStatuses": [running | {"imageID": f"sha256:{rng.getrandbits(256):064x}"}],
        }
        made = obj(
            "Pod", f"{name}-5d8f7c-{index}", "v1", "default", labels, spec=own, status=status
        )
        yield served(made, f"p-{number}-{index}", replica_set)


def real_sized_dump(path, nodes, pods, rng):
    items = [served(node(f"node-{n}", 32, "128Gi", "abc"[n % 3]), f"n-{n}") for n in range(nodes)]
    for item in items:
        item["status"]["conditions"] = [{"type": "Ready", "status": "True"}]
    texts = [*map(json.dumps, items)]
    texts += [json.dumps(item) for n in range(pods // REPLICAS) for item in app(n, nodes, rng)]
    path.write_text(f'{{"kind": "List", "items": [{",".join(texts)}]}}')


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


def mixed_cluster(nodes, pods):
    """Deployments and some StatefulSets, each with a Service. Half have a budget."""
    objects = [node(f"node-{n}", 16, "64Gi", "abc"[n % 3]) for n in range(nodes)]
    for number in count():
        if pods <= 0:
            return objects
        name, replicas = f"app-{number}", min(pods, 1 + number * 7 % 20)
        kind = "StatefulSet" if number % 11 == 0 else "Deployment"
        options = {"cpu": f"{1 + number % 8}00m", "memory": "1Gi", **placement(name, number)}
        objects.append(workload(kind, name, replicas, startup="20s", **options))
        objects.append(
            obj("Service", name, spec={"selector": {"app": name}, "ports": [{"port": 80}]})
        )
        if number % 2:
            objects.append(budget(name, maxUnavailable=1))
        pods -= replicas
    return objects


def audited_dump(path, nodes, pods):
    """As `k8sim get -o json` writes it."""
    store = str(path.with_suffix(".db"))
    k8sim.run({"until": "0s", "cluster": mixed_cluster(nodes, pods)}, store=store)
    with path.open("w") as file, redirect_stdout(file), suppress(SystemExit):
        command(["get", KINDS, "-A", "-o", "json", "--store", store])
