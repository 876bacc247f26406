"""Commands that real kubectl answered, in order, on one cluster. Record them again with

python -m tests.kubectl.answers
"""

import json
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support import budget, deployment, node, obj, pod, workload

RECORDING = Path(__file__).with_name("answers.json")
KINDS = "nodes,deployments,statefulsets,daemonsets,pods,pdb,quota,cronjobs,jobs"


def _web(replicas=None, labels=None, env=(), **options):
    made = deployment("web", replicas, **options)
    made["metadata"]["labels"] = labels or {"team": "a"}
    if env:
        container = made["spec"]["template"]["spec"]["containers"][0]
        container["env"] = [{"name": name, "value": "1"} for name in env]
    return made


FILES = {
    "nodes.json": [node("n1"), node("n2")],
    "web.json": [
        _web(2, {"team": "a", "old": "x"}, "AB", nodeSelector={"kubernetes.io/hostname": "n1"})
    ],
    "web-2.json": [_web(env="CA")],
    "web-recreate.json": [_web(3, spec={"strategy": {"type": "Recreate"}})],
    "web-selector.json": [_web(spec={"selector": {"matchLabels": {"app": "other"}}})],
    "others.json": [
        workload("StatefulSet", "db", 1, nodeName="n2"),
        workload("DaemonSet", "agent"),
        pod("solo", nodeName="n1", volumes=[{"name": "tmp", "emptyDir": {}}]),
        pod("slow", nodeName="n2", shutdown="25s"),
        budget("db", maxUnavailable=0),
    ],
    "solo-bigger.json": [pod("solo", cpu="1", nodeName="n1")],
    "mixed.json": [pod("lost", namespace="nowhere"), pod("found", nodeName="n2")],
    "absent.json": [deployment("absent")],
    "generated.json": [pod("x") | {"metadata": {"generateName": "x-"}}],
    "second-budget.json": [
        budget("db", minAvailable=0) | obj("PodDisruptionBudget", "db2", "policy/v1")
    ],
}

COMMANDS = r"""
apply -f nodes.json
apply -f web.json -f others.json
rollout status deploy/web --timeout=20s
rollout status sts/db --timeout=20s
rollout status ds/agent --timeout=20s
rollout undo deploy/web
rollout undo sts/db
rollout undo deploy/web --to-revision=7
apply -f others.json
apply -f solo-bigger.json
apply -f mixed.json
apply -f mixed.json -n default
apply -f generated.json
create -f web.json
replace -f absent.json
label deploy web hand=made
label deploy web hand=made
label deploy web hand=other team=b
label deploy/web team=b --overwrite
label deploy/web nothing-
label deploy/web a/b/c=x
label deploy/web bad=-x
label nodes --all rack=1
label nodes -l rack=2 rack-
label pod ghost solo a=b
annotate deploy web note=one
annotate deploy web note=two
set env deploy/web HAND=1
set env deploy/web HAND=2 --overwrite=false
set env deploy/web -c nobody X=1
scale deploy web --replicas 3
apply -f web-2.json
scale deploy/web --replicas=2 --current-replicas=5
scale deploy/web --replicas=2 --timeout=10s
apply -f web-2.json
apply -f web-selector.json
apply -f web-recreate.json
scale deploy/ghost --replicas=1
scale deploy -l no=such --replicas=1
scale ds/agent --replicas=1
set image deploy/web main=web:v2 nobody=x
set image deploy,sts --all *=shared:v3
set image pod/solo main=solo:v2
set image node/n1 main=x
set resources deploy/web --limits=cpu=1,memory=1Gi --requests=cpu=0.5
set resources deploy/web --requests=cpu=2
set resources deploy/web --limits=cpu=0 --requests=cpu=0
set resources deploy/web -c nobody --requests=cpu=1
set env deploy/web HAND- -e Z=1 Y=2
patch deploy web -p '{"spec":{"template":{"spec":{"containers":[{"name":"proxy","image":"proxy:v1"}]}}}}'
set resources deploy/web --limits=cpu=2
apply -f web-recreate.json
patch deploy web -p '{"spec":{"template":{"spec":{"containers":[{"name":"main","env":[{"name":"W","value":"1"},{"name":"Y","$patch":"delete"}]}]}}}}'
patch deploy web -p '{"spec":{"template":{"spec":{"containers":[{"image":"nameless"}]}}}}'
patch deploy web --type=merge -p '{"spec":{"template":{"spec":{"containers":[{"name":"only","image":"only:v1"}]}}}}'
patch deploy web --type=json -p '[{"op":"replace","path":"/spec/replicas","value":1}]'
patch deploy web --type=json -p '[{"op":"remove","path":"/spec/template/spec/affinity"}]'
patch deploy web -p 'spec: {replicas: -1}'
patch deploy web -p '{"metadata":{"labels":{"hand":null}}}'
patch node n1 --subresource=status -p '{"status":{"allocatable":{"example.com/gpu":"2"},"capacity":{"example.com/gpu":"2"}}}'
patch pod solo -p '{"spec":{"nodeSelector":{"a":"b"}}}'
rollout resume deploy/web
rollout pause deploy/web
rollout pause deploy/web
rollout restart deploy/web
rollout undo deploy/web
rollout resume deploy/web
rollout undo deploy/web --to-revision=1
rollout undo sts/db
rollout undo ds/agent
rollout pause sts/db
rollout status deploy/web --revision=1
rollout status deploy/ghost
rollout restart deployment -l no=such
replace -f web.json
taint nodes n1 a=1:PreferNoSchedule b:PreferNoSchedule
taint nodes n1 a=2:PreferNoSchedule
taint nodes n1 a=2:PreferNoSchedule --overwrite
taint nodes n1 a:NoExecute- c-
taint nodes n1 a=9:PreferNoSchedule- b-
taint nodes n1 a:Sometimes
taint nodes n1 a=-:PreferNoSchedule
taint node ghost a:NoSchedule
cordon n1 ghost
uncordon ghost n1
cordon -l no=such
drain n1
drain n1 --ignore-daemonsets --force
uncordon n1
drain n2 --pod-selector=app=db --timeout=2s
apply -f second-budget.json
drain n2 --pod-selector=app=db
drain n2 --pod-selector=app=slow --force --timeout=2s
drain n2 --pod-selector=app=slow --force --timeout=1s --disable-eviction
uncordon n2
delete pod slow --timeout=1s
wait --for=delete pod/slow --timeout=1s
delete pod slow --force
wait --for=delete pod/slow
wait --for=condition=Ready pod/ghost
wait --for=condition=Ready pod -l no=such
wait --for=condition=ready pod/solo node/n1
wait --for=condition=Ready=false pod/solo --timeout=1s
wait --for=condition=Ready=false pod/solo --timeout=0
wait --for=jsonpath={.status.phase}=Running pod/solo
wait --for=jsonpath={.spec.containers}=x pod/solo
wait --for=jsonpath={.status.conditions[*].type}=Ready pod/solo
wait --for=create pod/ghost --timeout=1s
wait --for=create pod/solo
create namespace shop
create ns shop
create deployment api --image=example.com/team/api:v1 -r 2 --port 80 -n shop -- serve
create pdb api --selector=app=api --min-available=50% -n shop
create quota cap --hard=pods=9,cpu=4 -n shop
create cronjob nightly --image=report:v1 --schedule='0 0 29 2 *'
create job once --from=cronjob/nightly
create job never --from=cronjob/ghost
create job plain --image=work:v1
create priorityclass high --value=1000
run probe --image=probe:v1 --env=A=1 --restart=Never -l a=b -- sleep 5
run probe --image=probe:v1
delete pod ghost
delete pod ghost --ignore-not-found
delete pod ghost found --force
delete pods -l no=such
delete pods --field-selector spec.nodeName=n1 -l app=solo --now
delete -f absent.json
delete deploy,pdb --all -n shop
delete namespace default
""".strip().splitlines()  # noqa: E501


def digest(objects):
    """What commands set, by object. Values that the simulator redacts are left out."""
    seen = {}
    for item in objects:
        meta, spec = item["metadata"], item.get("spec", {})
        if item["kind"] == "Pod" and meta.get("ownerReferences"):
            continue
        template = spec.get("jobTemplate", item).get("spec", {}).get("template", item)["spec"]
        seen[f"{item['kind']}/{meta['name']}"] = {
            "labels": {
                k: v
                for k, v in meta.get("labels", {}).items()
                if ".io/" not in k and "uid" not in k
            },
            "note": meta.get("annotations", {}).get("note"),
            "nodeSelector": template.get("nodeSelector"),
            "containers": [
                [
                    c["name"],
                    c["image"],
                    [v["name"] for v in c.get("env", ())],
                    c.get("resources", {}),
                    len(c.get("command", ())),
                    len(c.get("args", ())),
                ]
                for c in template.get("containers", ())
            ],
            "taints": sorted(
                f"{t['key']}={t.get('value', '')}"
                for t in spec.get("taints", ())
                if "/" not in t["key"]
            ),
            "gpus": item.get("status", {}).get("allocatable", {}).get("example.com/gpu"),
            **{
                key: spec.get(key) or None
                for key in (
                    "replicas",
                    "strategy",
                    "paused",
                    "unschedulable",
                    "hard",
                    "minAvailable",
                )
            },
        }
    return {name: {k: v for k, v in fields.items() if v} for name, fields in seen.items()}


def changes(before, after):
    return {name: after.get(name) for name in before | after if before.get(name) != after.get(name)}


def record():
    from tests.conformance.reference.controlplane import ControlPlane
    from tests.conformance.reference.kubelet import Kubelets

    answers, before = [], {}
    with ControlPlane() as plane, tempfile.TemporaryDirectory() as folder:
        plane.start_scheduler()
        plane.start_controller_manager()
        time.sleep(12)
        Kubelets(plane)
        for name, objects in FILES.items():
            Path(folder, name).write_text("\n".join(map(json.dumps, objects)))

        def kubectl(*words):
            return subprocess.run(plane.kubectl(*words), cwd=folder, capture_output=True, text=True)

        for command in COMMANDS:
            done = kubectl(*shlex.split(command))
            time.sleep(0.3)
            after = digest(json.loads(kubectl("get", KINDS, "-A", "-ojson").stdout)["items"])
            error = done.stderr.strip() if done.returncode else None
            answers.append({"command": command, "error": error, "changed": changes(before, after)})
            before = after
    RECORDING.write_text("[\n" + ",\n".join(map(json.dumps, answers)) + "\n]\n")


if __name__ == "__main__":
    record()
