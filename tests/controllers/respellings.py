"""What real controllers did when a template's quantities were spelt another way. Record it again:

python -m tests.controllers.respellings
"""

import json
import subprocess
import time
from pathlib import Path

from tests.support import node, workload

RECORDING = Path(__file__).with_name("respellings.json")
KINDS = ("Deployment", "StatefulSet", "DaemonSet")
CHANGES = {
    "binary": ("memory", "1Gi", "1073741824"),
    "decimal": ("memory", "1073741824", "1Gi"),
    "exponent": ("memory", "129e6", "129M"),
    "same-family": ("memory", "1Gi", "1024Mi"),
    "cores": ("cpu", "1000m", "1"),
    "limit": ("sizeLimit", "1Gi", "1073741824"),
    "more": ("memory", "1Gi", "1G"),
}
NODE = node("n1", cpu=64, memory="256Gi")


def manifests(side):
    """Every change for every kind, as it is before (0) or after (1)."""
    for name, (field, *spellings) in CHANGES.items():
        given = {field: spellings[side]}
        if field == "sizeLimit":
            given = {"volumes": [{"name": "tmp", "emptyDir": given}]}
        for kind in KINDS:
            yield workload(kind, f"{name}-{kind.lower()}", **given)


def outcome(before, after):
    """From all objects as JSON: each workload's revisions, and whether its pod was replaced."""

    def named(objects, name, *kinds):
        found = (each for each in objects if each["kind"] in kinds)
        return [each for each in found if each["metadata"]["name"].startswith(name)]

    def uids(objects, name):
        return {pod["metadata"]["uid"] for pod in named(objects, name, "Pod")}

    def spelling(name):
        spec = named(after, name, *KINDS)[0]["spec"]["template"]["spec"]
        return spec["containers"][0]["resources"]["requests"] | (
            spec["volumes"][0]["emptyDir"] if "volumes" in spec else {}
        )

    return {
        name: {
            "revisions": len(named(after, name, "ReplicaSet", "ControllerRevision")),
            "replaced": uids(before, name) != uids(after, name),
            "stored": spelling(name),
        }
        for name in (manifest["metadata"]["name"] for manifest in manifests(0))
    }


def record():
    from tests.conformance.reference.controlplane import ControlPlane
    from tests.conformance.reference.kubelet import Kubelets

    with ControlPlane() as plane:
        plane.start_scheduler()
        plane.start_controller_manager()
        time.sleep(12)
        Kubelets(plane)

        def apply(objects):
            text = "\n".join(map(json.dumps, objects)).encode()
            subprocess.run(plane.kubectl("apply", "-f-"), input=text, check=True)
            time.sleep(30)
            kinds = "pods,rs,controllerrevisions,deploy,sts,ds"
            return json.loads(subprocess.check_output(plane.kubectl("get", kinds, "-ojson")))

        before, after = apply([NODE, *manifests(0)]), apply(manifests(1))
    RECORDING.write_text(json.dumps(outcome(before["items"], after["items"]), indent=1) + "\n")


if __name__ == "__main__":
    record()
