"""A trial as a scenario that shows it."""

import os
import re
import shlex
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from k8sim.audits import plan
from k8sim.audits.model import Finding, Trial
from k8sim.scenario.load import inline_bundle
from k8sim.scenario.model import Scenario
from k8sim_events.durations import SECOND, format_duration
from k8sim_events.paths import user_path, writing
from k8sim_events.views.text import one_line
from k8sim_events.views.yaml_output import as_yaml

_LONGEST_NAME = 100


def moved(scenario: Scenario, old: Path, new: Path) -> Scenario:
    """The scenario, with relative paths that lead from `new` where they led from `old`."""

    def move(given: Any) -> Any:
        if not given or not isinstance(given, str) or given in scenario.files:
            return given
        if user_path(given).is_absolute():
            return given
        path = old / given
        return os.path.relpath(path.parent.resolve() / path.name, new.resolve())

    def move_in(part: Any, *fields: str) -> Any:
        return part and replace(part, **{name: move(getattr(part, name)) for name in fields})

    return replace(
        scenario,
        cluster=tuple(map(move, scenario.cluster)),
        scheduler=move(scenario.scheduler),
        pods=tuple(move_in(each, "usage") for each in scenario.pods),
        load=tuple(move_in(each, "file", "arrivals") for each in scenario.load),
        node_autoscaler=move_in(scenario.node_autoscaler, "priorities"),
        descheduler=move_in(scenario.descheduler, "policy"),
    )


def redacted(scenario: Scenario) -> Scenario:
    """Its inline manifests as a store would have them, and no inline file that nothing reads."""

    def items(given: Any) -> list[Any]:
        if isinstance(given, str) and given in scenario.files:
            given = scenario.files[given]
        elif not (isinstance(given, dict) and "kind" in given):
            return [given]
        return [msgspec.to_builtins(each.manifest) for each in inline_bundle(given, "").documents]

    cluster = tuple(item for each in scenario.cluster for item in items(each))
    rest = msgspec.json.encode(replace(scenario, name="", cluster=(), files={}))
    files = {
        path: text for path, text in scenario.files.items() if msgspec.json.encode(path) in rest
    }
    return replace(scenario, cluster=cluster, files=files)


def stated(base: Scenario, trial: Trial) -> dict[str, Any]:
    """`base` with the trial's step and end, shaped like a scenario's file."""
    until = format_duration(round(trial.until_seconds * SECOND))
    given: dict[str, Any] = msgspec.to_builtins(replace(base, until=until, name=""))
    # Flags at their defaults would only hide the ones that are not.
    usual = msgspec.to_builtins(type(base.flags)())
    flags = {key: value for key, value in given.pop("flags", {}).items() if value != usual[key]}
    return given | ({"flags": flags} if flags else {}) | {"timeline": [plan.step(trial.target)]}


def file_name(finding: Finding) -> str:
    zone = "zone-" * (finding.scope == "zone")
    place = re.sub(r"[^\w.]+", "-", finding.targets[0])[:_LONGEST_NAME]
    return f"{finding.number:02}-{finding.action}-{zone}{place}.yaml"


def write(path: Path, scenario: dict[str, Any], finding: Finding, seed: int, minimum: int) -> None:
    run = f"k8sim run {shlex.quote(path.name)} --seed {seed}"
    then = f" && k8sim summary --minimum {minimum}" if minimum > 1 else ""
    header = f"# {one_line(finding.title)}.\n# To see it: {run}{then}\n"
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{header}{as_yaml(scenario)}\n", encoding="utf-8")
