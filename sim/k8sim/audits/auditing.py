"""`k8sim.audit`."""

import os
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from k8sim.audits.findings import findings
from k8sim.audits.model import Exposure, Options, Trial
from k8sim.audits.result import Audit
from k8sim.audits.scenarios import moved, redacted
from k8sim.audits.survey import survey
from k8sim.engine.seeds import checked_seed
from k8sim.garbage import rare_collections
from k8sim.parallel import how_many
from k8sim.scenario.load import Files, ScenarioLike, read_scenario, resolve
from k8sim.scenario.model import Scenario
from k8sim.watching import progress_bar
from k8sim_events.arguments import as_list, whole_number
from k8sim_events.durations import MINUTE, SECOND, parse_duration
from k8sim_events.errors import InputError, located

_SHORTEST_WATCH = 15 * MINUTE
_LEFT_OUT: dict[str, Any] = {
    "timeline": (),
    "faults": (),
    "traces": (),
    "expect": (),
    "variants": {},
    "warm_up": None,
}


def audit(
    *cluster: Any,
    scenario: ScenarioLike | None = None,
    seed: int = 0,
    minimum: int = 1,
    watch: str | timedelta = "30m",
    pairs: int = 50,
    workers: int | None = None,
) -> Audit:
    """Lose and drain each node and each zone, and rank what breaks.

    `cluster` holds what a scenario's does: paths, node pools and manifests. A `scenario` adds its
    own cluster and settings, but not its steps. Each fault is watched for `watch`, and at most
    `pairs` pairs of nodes are lost together.
    """
    options = _options(seed, minimum, watch, pairs, workers)
    base, source, left_out = _base(cluster, scenario)
    with rare_collections(), progress_bar("audit", 1) as advance:
        inputs = resolve(base, Files(Path(), base.files), source)
        found = survey(inputs, options, lambda n, of: advance(n / of, f"{n:,} of {of:,} trials"))
    return Audit(
        loaded=found.loaded,
        seed=options.seed,
        minimum=options.minimum,
        watch_seconds=options.watch_us / SECOND,
        findings=findings(found.trials),
        exposures=_measured(found.exposures, found.trials),
        already_broken=found.already_broken,
        notices=found.notices + left_out,
        trials=found.trials,
        _base=redacted(base),
        _folder=Path.cwd(),
    )


def _options(
    seed: int, minimum: int, watch: str | timedelta, pairs: int, workers: int | None
) -> Options:
    with located("watch"):
        watch_us = parse_duration(watch)
    if watch_us < _SHORTEST_WATCH:
        raise InputError("watch must be at least 15m: a lost node's pods stay for almost 6m")
    return Options(
        seed=checked_seed(seed),
        minimum=whole_number("minimum", minimum, 1),
        watch_us=round(watch_us, -6),
        pairs=whole_number("pairs", pairs),
        workers=how_many(workers),
    )


def _base(cluster: Sequence[Any], scenario: ScenarioLike | None) -> tuple[Scenario, str, list[str]]:
    """The scenario to which each trial adds its step, its name in messages, and notices."""
    items = [item for each in cluster for item in as_list(each)]
    if scenario is None and not items:
        raise InputError("say what to audit: manifests or a dump with -f, or a scenario")
    base, source, left_out = Scenario(until="0s"), "audit", []
    if scenario is not None:
        base, files, source = read_scenario(scenario)
        base = moved(base, files.folder, Path())
        if keys := [key for key in _LEFT_OUT if getattr(base, key)]:
            left_out = [f"an audit leaves out the scenario's {', '.join(keys).replace('_', '-')}"]
    given = msgspec.to_builtins(items, enc_hook=os.fspath)
    base = replace(base, cluster=(*base.cluster, *given), **_LEFT_OUT)
    return base, source, left_out


def _measured(exposures: list[Exposure], trials: list[Trial]) -> list[Exposure]:
    """Add what the loss of those nodes did. One that its trial did not bear out is left out."""
    losses = {
        trial.target.nodes: {e.subject: e for e in trial.effects if e.outages}
        for trial in trials
        if trial.target.action == "lose" and trial.target.scope != "zone"
    }
    found = []
    for each in exposures:
        if each.nodes not in losses:
            found.append(each)
        elif (effect := losses[each.nodes].get(each.workload)) and effect.harm != "node-bound":
            recovers = effect.harm != "stays-down"
            found.append(replace(each, down_seconds=effect.down_seconds, recovers=recovers))
    return found
