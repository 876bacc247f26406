"""`k8sim.replay`: a scenario of one trace."""

import os
from collections.abc import Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

import msgspec

from k8sim import runs
from k8sim.engine.seeds import checked_seed
from k8sim.manifests import convert
from k8sim.traces.options import Trace
from k8sim_events.arguments import as_list
from k8sim_events.durations import parse_duration
from k8sim_events.errors import InputError


def replay(
    format: str,
    *files: str | os.PathLike[str],
    seed: int = 0,
    store: runs.Location | None = None,
    until: str | timedelta | None = None,
    cluster: Sequence[Any] | str | os.PathLike[str] = (),
    scheduler: Mapping[str, Any] | str | os.PathLike[str] | None = None,
    name: str = "",
    **options: Any,
) -> runs.Run:
    """Replay a trace, by default to its end. Give the node file first, then the pod file.

    `cluster` and `scheduler` are as in a scenario. `options` are those of an item of its `traces:`,
    with `since` for `from`.
    """
    from k8sim.traces.loading import load_trace, shape

    keys = {field.name: field.encode_name for field in msgspec.structs.fields(Trace)}
    stated = {keys.get(key, key): value for key, value in options.items()}
    stated |= {"format": format, "files": [file for each in files for file in as_list(each)]}
    trace = convert(msgspec.to_builtins(stated, enc_hook=os.fspath), Trace, "replay")
    seed = checked_seed(seed)
    if until is None and trace.loop:
        raise InputError("a trace that loops has no end; give `until`")
    length = shape(load_trace(trace, Path(), seed), seed).length_us
    scenario = {
        "name": name or f"the {format} trace",
        "until": f"{length if until is None else parse_duration(until)}us",
        "pace": "unlimited",
        "cluster": as_list(cluster),
        "scheduler": scheduler,
        "traces": [trace],
    }
    return runs.run(scenario, seed=seed, store=store)
