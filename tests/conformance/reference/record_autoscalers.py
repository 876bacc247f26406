"""Record how a real server stores, prints and refuses HorizontalPodAutoscalers.

It writes tests/autoscaling/answers.json. The autoscalers are those of three timelines.
"""

from __future__ import annotations

import json
import subprocess
import time
from pathlib import Path

import yaml

from tests.conformance.reference.controlplane import ApiError, ControlPlane, Json
from tests.conformance.reference.kubelet import Kubelets
from tests.conformance.reference.metrics_api import MetricsApi

TESTS = Path(__file__).resolve().parents[2]
FOLDERS = [
    TESTS / "conformance" / "timelines" / f"hpa-{name}"
    for name in ("metrics", "behavior", "bounds-and-failures")
]
WEB = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}


def metric(kind: str, target: Json, **source: object) -> Json:
    return {"metrics": [{"type": kind, kind[0].lower() + kind[1:]: {"target": target, **source}}]}


def policy(value: int, period: int) -> Json:
    return {"policies": [{"type": "Pods", "value": value, "periodSeconds": period}]}


SPECS = [
    {},
    {"behavior": {}},
    {"behavior": {"scaleUp": {"tolerance": "0.05", **policy(1, 60)}}},
    {"minReplicas": 5},
    {"scaleTargetRef": {"kind": "ReplicaSet", "name": "web"}},
    {"maxReplicas": 0},
    {"scaleTargetRef": {"kind": "", "name": "a/b"}},
    {"behavior": {"scaleUp": {"stabilizationWindowSeconds": 4000, **policy(0, 2000)}}},
    {"behavior": {"scaleDown": {"stabilizationWindowSeconds": -1, "policies": []}}},
    {"metrics": [{"type": "Resource"}]},
    metric("Resource", {"type": "AverageValue", "averageValue": "0.5"}, name="cpu"),
    metric("Resource", {"type": "Utilization"}, name=""),
    metric("Resource", {"type": "Value", "averageValue": "0", "averageUtilization": 0}, name="cpu"),
    metric("ContainerResource", {"type": "Utilization", "averageUtilization": 50}, name="cpu"),
    metric("Pods", {"type": "Value", "value": "1"}, metric={"name": ""}),
    metric("Object", {"type": "Value"}, metric={"name": "a"}, describedObject={}),
    metric("External", {"type": "Value"}, metric={"name": "a"}),
    metric("External", {"type": "Value", "value": "-1", "averageValue": "1"}, metric={"name": "a"}),
]


def admit(plane: ControlPlane, given: Json) -> Json:
    spec = {"scaleTargetRef": WEB, "maxReplicas": 3, **given}
    path = "/apis/autoscaling/v2/namespaces/default/horizontalpodautoscalers?dryRun=All"
    try:
        stored = plane.call("POST", path, {"metadata": {"name": "web"}, "spec": spec})
    except ApiError:
        manifest = {"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler"}
        body = json.dumps(manifest | {"metadata": {"name": "web"}, "spec": spec})
        done = subprocess.run(
            plane.kubectl("create", "-f", "-"),
            input=body,
            capture_output=True,
            text=True,
            check=False,
        )
        return {"given": spec, "refused": done.stderr.strip()}
    return {"given": spec, "stored": stored["spec"]}


def main() -> None:
    loads = [
        load
        for folder in FOLDERS
        for load in yaml.safe_load((folder / "scenario.yaml").read_text())["load"]
    ]
    with ControlPlane() as plane:

        def kubectl(*args: str) -> str:
            return subprocess.check_output(plane.kubectl(*args), text=True)

        plane.start_scheduler()
        manager = plane.start_controller_manager()
        metrics = MetricsApi(plane, Kubelets(plane), {"load": loads})
        metrics.start()
        kubectl("create", "-f", str(FOLDERS[0] / "cluster.yaml"))
        for name, wait in (("app.yaml", 25), ("autoscalers.yaml", 25)):
            kubectl("create", *(f"--filename={folder / name}" for folder in FOLDERS))
            time.sleep(wait)
        manager.kill()  # so that every view is of the same objects
        manager.wait()
        answers = {
            **{
                version: plane.call("GET", f"/apis/autoscaling/{version}/horizontalpodautoscalers")
                for version in ("v1", "v2")
            },
            "get": kubectl("get", "hpa"),
            "describe": kubectl("describe", "hpa", "--show-events=false"),
            "admission": [admit(plane, spec) for spec in SPECS],
        }
        metrics.close()
    for version in ("v1", "v2"):
        for item in answers[version]["items"]:
            del item["metadata"]["managedFields"]
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in answers.items())
    (TESTS / "autoscaling" / "answers.json").write_text(f"{{\n{lines}\n}}\n")


if __name__ == "__main__":
    main()
