"""Play scenario folders against the real control plane, in real time, and write expected.json.

Each folder holds scenario.yaml, its manifests, and case.json with `margin_s` and `group_by`.
A scenario is played several times. A checkpoint is kept only where every play agrees and
nothing changes for `margin_s` on either side of it. Where Kubernetes itself races, or never holds
still, case.json lists `windows`: seconds at which any state seen within `margin_s` is accepted.
"""

from __future__ import annotations

import argparse
import itertools
import json
import shlex
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yaml

from tests.conformance.reference.controlplane import ControlPlane, Json, collection
from tests.conformance.reference.kubelet import Kubelets, background, seconds
from tests.conformance.reference.metrics_api import MetricsApi
from tests.conformance.reference.observe import observe

Samples = list[dict[str, int]]  # one observation for each second
STARTING = threading.Lock()  # start-ups are heavy: one at a time keeps running plays on time


def play(folder: Path, group_by: str | None) -> Samples:
    scenario = yaml.safe_load((folder / "scenario.yaml").read_text())
    commands: list[subprocess.Popen[bytes]] = []
    metrics = None
    with STARTING:
        plane = ControlPlane().__enter__()
        plane.start_scheduler()
        plane.start_controller_manager()
        time.sleep(4)
    try:
        subprocess.run(plane.kubectl("api-resources"), check=True, capture_output=True)
        kubelets = Kubelets(plane)
        if "load" in scenario:
            metrics = MetricsApi(plane, kubelets, scenario)
        time.sleep(8)
        others: dict[str, Json] = {}

        def mirror(kind: str) -> None:
            for change, obj in plane.watch(kind):
                others[obj["metadata"]["uid"]] = obj
                if change == "DELETED":
                    del others[obj["metadata"]["uid"]]

        def perform(step: Json) -> None:
            if "kubectl" in step:
                commands.append(
                    subprocess.Popen(
                        plane.kubectl(*shlex.split(step["kubectl"])),
                        cwd=folder,
                        stdout=subprocess.DEVNULL,
                        stderr=subprocess.DEVNULL,
                    )
                )
                return
            fail = step["fail"]
            names = fail.get("nodes") or [
                n["metadata"]["name"]
                for n in plane.call(
                    "GET", f"{collection('Node')}?labelSelector={fail['selector']}"
                )["items"]
            ]
            kubelets.power_off(names)
            if "for" in fail:
                background(lambda: kubelets.power_on(names), seconds(fail["for"]))

        for kind in ("Deployment", "PodDisruptionBudget", "HorizontalPodAutoscaler"):
            background(lambda kind=kind: mirror(kind))
        start = time.monotonic()
        if metrics:
            metrics.start()
        for step in scenario["timeline"]:
            background(lambda step=step: perform(step), seconds(step["at"]))
        samples = []
        for second in range(int(seconds(scenario["until"])) + 1):
            time.sleep(max(0, start + second - time.monotonic()))
            objects = [*kubelets.nodes.values(), *kubelets.pods.values(), *others.values()]
            samples.append(observe(objects, group_by))
        return samples
    finally:
        for command in commands:
            command.kill()
            command.wait()
        plane.__exit__()
        if metrics:
            metrics.close()


def checkpoints(plays: list[Samples], margin: int, windows: list[int]) -> list[Json]:
    agreed = [
        seen[0] if all(s == seen[0] for s in seen) else None for seen in zip(*plays, strict=False)
    ]
    kept = []
    for state, group in itertools.groupby(enumerate(agreed), key=lambda pair: pair[1]):
        span = [second for second, _ in group]
        first, last = span[0] + margin, span[-1] - margin
        if state and first <= last:
            times = (first, last) if last - first > margin else ((first + last) // 2,)
            kept += [(t, [state]) for t in times]
    for t in windows:
        seen = {
            json.dumps(state): state for play in plays for state in play[t - margin : t + margin]
        }
        kept.append((t, list(seen.values())))
    return [{"at": f"{t}s", "any_of": states} for t, states in sorted(kept, key=lambda k: k[0])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--plays", type=int, default=2)
    parser.add_argument("--jobs", type=int, default=8, help="control planes at once, 0.5 GB each")
    parser.add_argument("--verbose", action="store_true", help="print each change of each play")
    args = parser.parse_args()
    cases = {folder: json.loads((folder / "case.json").read_text()) for folder in args.folders}
    with ThreadPoolExecutor(args.jobs) as pool:
        running = {
            folder: [pool.submit(play, folder, case["group_by"]) for _ in range(args.plays)]
            for folder, case in cases.items()
        }
        for folder, futures in running.items():
            plays = [future.result() for future in futures]
            kept = checkpoints(plays, cases[folder]["margin_s"], cases[folder].get("windows", []))
            (folder / "expected.json").write_text(json.dumps(kept, indent=1) + "\n")
            print(f"{folder}: {len(kept)} checkpoints", flush=True)
            for number, samples in enumerate(plays if args.verbose else []):
                for second, (before, after) in enumerate(itertools.pairwise(samples), 1):
                    if before != after:
                        print(f"  play {number} {second:4}s {after}", flush=True)


if __name__ == "__main__":
    main()
