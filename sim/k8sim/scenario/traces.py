"""Adds a scenario's `traces:` to a run's inputs, with the plugins that their tasks need."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl
from msgspec.structs import replace

from k8sim.scenario.inputs import Inputs
from k8sim.scheduler.config import PluginRef, PluginSet, ProfileConfig, SchedulerConfig
from k8sim.traces.loading import load_trace
from k8sim.traces.options import Trace
from k8sim.traces.prepared import prepare, scan
from k8sim.traces.sources import TraceInput
from k8sim_events.errors import located

_GANGS = "Coscheduling"


def with_traces(inputs: Inputs, traces: Sequence[Trace], folder: Path) -> Inputs:
    """A recording of objects sets the calendar, which its CronJobs and ages go by."""
    loaded = []
    for number, trace in enumerate(traces, 1):
        with located(f"trace {number}"):
            loaded.append(load_trace(trace, folder))
    recordings = (prepare(given, 0).recording for given in loaded)
    start = next((each.start for each in recordings if each), inputs.start)
    return replace(
        inputs,
        traces=loaded,
        start=inputs.start if inputs.scenario.start else start,
        scheduler=_with_plugins(inputs.scheduler, loaded),
    )


def _with_plugins(config: SchedulerConfig, traces: Sequence[TraceInput]) -> SchedulerConfig:
    """Turn on what the tasks need and Kubernetes lacks, unless the configuration speaks of it."""
    needs = {
        "GpuShare": (pl.col("gpu_millis") % 1000 > 0).any(),
        _GANGS: (pl.col("gang") > 1).any(),
    }
    found = [scan(prepare(given, 0).tasks).select(**needs).collect() for given in traces]
    needed = [name for name in needs if any(frame[name].item() for frame in found)]
    if not needed:
        return config
    profiles = config.profiles or (ProfileConfig(),)
    return replace(config, profiles=tuple(_enabling(profile, needed) for profile in profiles))


def _enabling(profile: ProfileConfig, names: list[str]) -> ProfileConfig:
    sets = profile.plugins.values()
    named = {plugin.name for each in sets for plugin in each.enabled + each.disabled}
    multi = profile.plugins.get("multiPoint", PluginSet())
    added = tuple(PluginRef(name) for name in names if name not in named)
    multi = replace(multi, enabled=multi.enabled + added)
    plugins = {**profile.plugins, "multiPoint": multi}
    if PluginRef(_GANGS) in added:  # it brings a queue order of its own
        plugins.setdefault("queueSort", PluginSet((PluginRef(_GANGS),), (PluginRef("*"),)))
    return replace(profile, plugins=plugins)
