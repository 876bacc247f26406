"""Record `kubectl get KIND --watch` while people work on the real control plane.

    python -m tests.conformance.reference.record_watch FOLDER

FOLDER holds cluster.yaml, applied before the recording starts, and steps.txt, whose lines are
`SECOND kubectl-arguments`, `SECOND off NODE`, `SECOND on NODE` and last `SECOND end`.
"""

from __future__ import annotations

import gzip
import shlex
import subprocess
import sys
import time
from pathlib import Path

from tests.conformance.reference.controlplane import ControlPlane
from tests.conformance.reference.kubelet import Kubelets

KINDS = ("nodes", "pods", "deployments", "statefulsets", "jobs", "poddisruptionbudgets")
WATCH = ("--all-namespaces", "--watch", "--output-watch-events", "-o", "json")


def record(folder: Path) -> None:
    with ControlPlane() as plane:
        plane.start_scheduler()
        plane.start_controller_manager()
        time.sleep(15)
        kubelets = Kubelets(plane)
        subprocess.run(plane.kubectl("apply", "-f", "cluster.yaml"), cwd=folder, check=True)
        time.sleep(25)
        started = []
        for kind in KINDS:
            with (plane.home / kind).open("wb") as out:
                started.append(subprocess.Popen(plane.kubectl("get", kind, *WATCH), stdout=out))
        start = time.monotonic()
        for line in (folder / "steps.txt").read_text().splitlines():
            second, verb, *rest = shlex.split(line)
            time.sleep(max(0, start + int(second) - time.monotonic()))
            if verb in ("off", "on"):
                (kubelets.power_off if verb == "off" else kubelets.power_on)(rest)
            elif verb != "end":
                started.append(subprocess.Popen(plane.kubectl(verb, *rest), cwd=folder))
        for process in started:
            process.kill()
            process.wait()
        for kind in KINDS:
            if text := (plane.home / kind).read_bytes():
                (folder / f"{kind}.json.gz").write_bytes(gzip.compress(text, mtime=0))


if __name__ == "__main__":
    record(Path(sys.argv[1]))
