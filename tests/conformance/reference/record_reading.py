"""Play ../reading/scenario.yaml against the real control plane, then record what kubectl prints.

Each line of commands.txt is run once the scenario has ended, and goes to expected.txt.
From the repository root: python -m tests.conformance.reference.record_reading
"""

from __future__ import annotations

import os
import shlex
import subprocess
import time
from pathlib import Path

import yaml

from tests.conformance.reference.controlplane import ControlPlane, Json, address
from tests.conformance.reference.kubelet import Kubelets, now, seconds

FOLDER = Path(__file__).parent.parent / "reading"


class ReportingKubelets(Kubelets):
    """They also write container statuses, from which kubectl takes READY and STATUS."""

    def _report(self, pod: Json, phase: str, ready: bool) -> None:
        state: Json = {"running": {"startedAt": now()}}
        if phase != "Running":
            code = int(pod["metadata"]["annotations"].get("sim/exit-code", 0))
            state = {
                "running": None,
                "terminated": {
                    "exitCode": code,
                    "reason": "Error" if code else "Completed",
                    "startedAt": now(),
                    "finishedAt": now(),
                },
            }
        statuses = [
            {"name": each["name"], "image": each["image"], "ready": ready, "state": state}
            for each in pod["spec"]["containers"]
        ]
        conditions = [
            {"type": "PodReadyToStartContainers", "status": str(phase == "Running")},
            {"type": "Initialized", "status": "True"},
        ]
        self.plane.call(
            "PATCH",
            f"{address(pod)}/status",
            {"status": {"containerStatuses": statuses, "conditions": conditions}},
        )
        super()._report(pod, phase, ready)


def main() -> None:
    scenario = yaml.safe_load((FOLDER / "scenario.yaml").read_text())
    with ControlPlane() as plane:

        def kubectl(line: str) -> str:
            return subprocess.run(
                plane.kubectl(*shlex.split(line)),
                cwd=FOLDER,
                check=True,
                env=os.environ | {"TZ": "UTC"},
                stdout=subprocess.PIPE,
                text=True,
            ).stdout

        plane.start_scheduler()
        plane.start_controller_manager()
        time.sleep(12)
        kubelets = ReportingKubelets(plane)
        start = time.monotonic()
        for step in [*scenario["timeline"], {"at": scenario["until"]}]:
            time.sleep(max(0, start + seconds(step["at"]) - time.monotonic()))
            if "kubectl" in step:
                kubectl(step["kubectl"])
            elif "fail" in step:
                kubelets.power_off(step["fail"]["nodes"])
        lines = (FOLDER / "commands.txt").read_text().splitlines()
        recording = "".join(f"$ kubectl {line}\n{kubectl(line)}" for line in lines)
    (FOLDER / "expected.txt").write_text(recording)


if __name__ == "__main__":
    main()
