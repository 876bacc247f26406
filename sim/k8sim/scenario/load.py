"""From a scenario to a run's inputs. Whatever can be found wrong before the run is found here."""

import os
from collections.abc import Mapping
from datetime import UTC
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
from msgspec.structs import replace

from k8sim.descheduler.loading import load_policy
from k8sim.kubelet import check_annotations
from k8sim.load import resolve_loads
from k8sim.manifests import convert, load_document, parse_bundle, read_bundle
from k8sim.manifests.bundle import Bundle, Document
from k8sim.manifests.files import read_text
from k8sim.manifests.text import load_spelt
from k8sim.manifests.timestamps import newest_timestamp
from k8sim.manifests.unsimulated import about_cluster
from k8sim.node_autoscaler.checks import check_autoscaler
from k8sim.pools.model import MOST_NODES, NodePool
from k8sim.pools.nodes import check_pool, pool_node
from k8sim.scenario.checks import check_faults, check_flags, check_timeline
from k8sim.scenario.inputs import Inputs
from k8sim.scenario.model import Scenario
from k8sim.scenario.spelling import interpret
from k8sim.scheduler import SchedulerConfig, parse_config
from k8sim_events.durations import parse_duration
from k8sim_events.errors import InputError, located
from k8sim_events.paths import user_path
from k8sim_events.state.cluster import DEFAULT_START

ScenarioLike: TypeAlias = str | os.PathLike[str] | Scenario | Mapping[str, Any]


def load_inputs(given: ScenarioLike) -> Inputs:
    return resolve(*read_scenario(given))


def read_scenario(given: ScenarioLike) -> tuple[Scenario, "Files", str]:
    """Paths in a file are relative to it; in a `Scenario` or a dict, to the working directory."""
    if isinstance(given, Scenario | Mapping):
        folder, source, name = Path(), "the scenario", "scenario"
        stated = dict(given) if isinstance(given, Mapping) else given
    elif not isinstance(given, str | os.PathLike) or "\n" in os.fspath(given):
        what = "its text" if isinstance(given, str) else f"a {type(given).__name__}"
        raise InputError(f"give a scenario as a file's path, a dict or a Scenario, not {what}")
    else:
        path = Path(given)
        folder, source, name = path.parent, path.name, path.stem
        stated = load_spelt(path, os.fspath(given))
        if stated is None:
            raise InputError(f"{source}: it is empty; `k8sim init` writes a scenario to start from")
    if isinstance(stated, dict) and "apiVersion" in stated:
        raise InputError(
            f"{source}: this is a Kubernetes manifest, not a scenario; "
            "list it under `cluster:` in a scenario, such as `k8sim init` writes"
        )
    scenario = interpret(stated, Scenario, source)
    return replace(scenario, name=scenario.name or name), Files(folder, scenario.files), source


class Files:
    """The files that a scenario names, each read once."""

    def __init__(self, folder: Path, inline: Mapping[str, Any]) -> None:
        self.folder = folder
        self._inline = inline
        self.for_steps: dict[str, Bundle] = {}

    def bundle(self, path: str, recursive: bool = True) -> Bundle:
        if path in self._inline:
            return inline_bundle(self._inline[path], path)
        return _checked(read_bundle(self.locate(path), _shown(path), recursive))

    def for_step(self, path: str, recursive: bool = False) -> Bundle:
        if path not in self.for_steps:
            self.for_steps[path] = self.bundle(path, recursive)
        return self.for_steps[path]

    def document(self, path: str) -> Any:
        return load_document(self.locate(path), _shown(path))

    def text(self, path: str) -> str:
        if path in self._inline:
            return str(self._inline[path])
        return read_text(self.locate(path), _shown(path))

    def locate(self, path: str) -> Path:
        return self.folder / user_path(path)


def resolve(scenario: Scenario, files: Files, source: str) -> Inputs:
    with located(source):
        with located("until"):
            parse_duration(scenario.until)
        with located("warm-up"):
            parse_duration(scenario.warm_up or 0)
        check_flags(scenario.flags)
        cluster, pools = _cluster(scenario, files)
        cluster.notices += about_cluster(each.manifest for each in cluster.documents)
        autoscaler = check_autoscaler(scenario.node_autoscaler, pools, cluster, files.text)
        descheduler = load_policy(scenario.descheduler, files.text, cluster.notices)
        timeline = check_timeline(scenario.timeline, files.for_step)
        faults = check_faults(scenario.faults, files.locate, cluster.notices)
        for number, objective in enumerate(scenario.expect, 1):
            with located(f"objective {number}"):
                objective.check()
        loads = resolve_loads(scenario.load, files.text)
        texts = {path: files.text(path) for each in scenario.pods for path in each.files()}
    if scenario.variants:
        cluster.notices.append(
            "This run is the scenario as it stands; `k8sim study` runs variants."
        )
    start = scenario.start or newest_timestamp(cluster) or DEFAULT_START
    if not 1970 <= start.year <= 9000:
        raise InputError(f"{source}: start: give a time from the year 1970 to 9000")
    inputs = Inputs(
        scenario=replace(
            scenario,
            timeline=timeline,
            faults=faults,
            cluster=(),
            scheduler=None,
            files={},
            variants={},
            node_autoscaler=autoscaler,
            descheduler=None,
            load=(),
            traces=(),
        ),
        source=source,
        start=start.astimezone(UTC) if start.tzinfo else start.replace(tzinfo=UTC),
        cluster=cluster,
        pools=pools,
        scheduler=_scheduler(scenario.scheduler, files, source),
        files=files.for_steps,
        texts=texts,
        loads=loads,
        descheduler=descheduler,
    )
    if not scenario.traces:
        return inputs
    from k8sim.scenario.traces import with_traces  # imports polars

    with located(source):
        return with_traces(inputs, scenario.traces, files.folder)


def _cluster(scenario: Scenario, files: Files) -> tuple[Bundle, list[NodePool]]:
    parts, pools = [], []
    for number, item in enumerate(scenario.cluster, 1):
        place = f"cluster item {number}"
        if isinstance(item, str):
            parts.append(files.bundle(item))
        elif isinstance(item, dict) and "kind" in item:
            parts.append(inline_bundle(item, place))
        else:
            pool = convert(item, NodePool, place)
            pools.append(pool)
            with located(place):
                check_pool(pool)
                if sum(each.count for each in pools) > MOST_NODES:
                    raise InputError(f"the pools pass the limit of {MOST_NODES:,} nodes in all")
                nodes = [pool_node(pool, n) for n in range(1, pool.count + 1)]
            parts.append(Bundle([Document(node, place) for node in nodes]))
    return Bundle.merge(parts), pools


def _scheduler(given: str | dict[str, Any] | None, files: Files, source: str) -> SchedulerConfig:
    if given is None:
        return SchedulerConfig()
    if isinstance(given, str):
        return parse_config(files.document(given), _shown(given))
    return parse_config(given, f"{source}: scheduler")


def inline_bundle(content: Any, source: str) -> Bundle:
    text = content if isinstance(content, str) else msgspec.json.encode(content).decode()
    return _checked(parse_bundle(text, source))


def _checked(bundle: Bundle) -> Bundle:
    for document in bundle.documents:
        check_annotations(document.manifest, document.source)
    return bundle


def _shown(path: str) -> str:
    """A store may be passed on, so it learns nothing of the folders above a file."""
    return Path(path).name if Path(path).is_absolute() else path
