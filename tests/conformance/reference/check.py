"""Compare the simulator, through its command line alone, with recordings of real Kubernetes.

A `.json.gz` file is a set of scheduling decisions; a folder with expected.json is a timeline.
"""

from __future__ import annotations

import argparse
import gzip
import json
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from tests.conformance.reference.observe import Json, observe

HERE = Path(__file__).resolve().parent.parent
KINDS = "pods,nodes,deployments,poddisruptionbudgets,horizontalpodautoscalers"


def decision_files() -> list[Path]:
    return sorted([*HERE.glob("decisions/*.json.gz"), *HERE.glob("volume_decisions/*.json.gz")])


def run(cli: list[str], *args: object) -> str:
    done = subprocess.run(
        [*cli, *map(str, args)], check=False, capture_output=True, text=True, timeout=120
    )
    if done.returncode:
        raise RuntimeError(f"{args[0]} exited {done.returncode}: {done.stderr.strip()[-300:]}")
    return done.stdout


def differences(real: dict[str, Any], simulated: dict[str, Any]) -> str:
    return "; ".join(
        f"{key}: real {real.get(key, 0)!r}, simulated {simulated.get(key, 0)!r}"
        for key in sorted(real | simulated)
        if real.get(key, 0) != simulated.get(key, 0)
    )


def facts(verdict: Json) -> Json:
    """A verdict, flattened. A plugin that did not score counts as 0; a lone node is not scored."""
    found: Json = {
        "feasible": sorted(verdict["feasible"]),
        "nominatedNode": verdict.get("nominatedNode") or None,
        "victims": sorted(verdict.get("victims") or []),
    }
    if len(verdict["feasible"]) > 1:
        found |= {
            f"{node} {plugin}": score
            for node, scores in verdict["scores"].items()
            for plugin, score in scores.items()
        }
    elif not verdict["feasible"] and not found["nominatedNode"]:
        found["message"] = verdict.get("message")
    return found


def decisions(cli: list[str], path: Path, scratch: Path) -> Iterator[tuple[str, str]]:
    case = json.loads(gzip.decompress(path.read_bytes()))
    for key in ("cluster", "pods"):
        listing = {"apiVersion": "v1", "kind": "List", "items": case[key]}
        (scratch / f"{key}.json").write_text(json.dumps(listing))
    (scratch / "config.json").write_text(json.dumps(case["schedulerConfig"]))
    answers = {
        answer["name"]: answer
        for answer in json.loads(
            run(
                cli,
                "explain",
                "-f",
                scratch / "cluster.json",
                "-f",
                scratch / "pods.json",
                "--scheduler-config",
                scratch / "config.json",
                "-o",
                "json",
            )
        )
    }
    space = {
        o["metadata"]["name"]: o["metadata"]["namespace"]
        for o in case["cluster"]
        if o["kind"] == "Pod"
    }
    for name, verdict in case["expected"].items():
        verdict["victims"] = [f"{space[victim]}/{victim}" for victim in verdict.get("victims", [])]
        yield (
            name,
            differences(facts(verdict), facts(answers[name])) if name in answers else "no answer",
        )


def timeline(cli: list[str], folder: Path, scratch: Path, seed: int) -> Iterator[tuple[str, str]]:
    group_by = json.loads((folder / "case.json").read_text())["group_by"]
    store = scratch / "run.db"
    run(cli, "run", folder / "scenario.yaml", "--store", store, "--seed", seed)
    for point in json.loads((folder / "expected.json").read_text()):
        listing = run(cli, "get", KINDS, "-A", "-o", "json", "--store", store, "--at", point["at"])
        counts = observe(json.loads(listing)["items"], group_by)
        yield point["at"], min((differences(real, counts) for real in point["any_of"]), key=len)


def check(cli: list[str], path: Path, seed: int) -> list[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            return list(
                timeline(cli, path, Path(scratch), seed)
                if path.is_dir()
                else decisions(cli, path, Path(scratch))
            )
        except Exception as error:
            return [("whole case", f"{type(error).__name__}: {error}")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", type=Path, help="default: every recording here")
    parser.add_argument("--cli", type=shlex.split, required=True, help="the simulator's command")
    parser.add_argument("--seed", type=int, default=1, help="timelines must hold for any seed")
    args = parser.parse_args()
    cases = args.cases or [*decision_files(), *sorted(HERE.glob("timelines/*"))]
    passed = failed = 0
    with ThreadPoolExecutor(2) as pool:
        for path, results in zip(
            cases, pool.map(lambda p: check(args.cli, p, args.seed), cases), strict=False
        ):
            for label, problem in results:
                passed, failed = passed + (not problem), failed + bool(problem)
                if problem:
                    print(f"{path.name} {label}: {problem[:1400]}")
    print(f"{passed} passed, {failed} failed")
    sys.exit(1 if failed or not passed else 0)


if __name__ == "__main__":
    main()
