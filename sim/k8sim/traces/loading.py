"""From a scenario's `traces:` to a run's inputs. Whatever is wrong with a trace is found here."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import polars as pl
from msgspec.structs import replace

from k8sim.scenario.inputs import Inputs
from k8sim.scheduler.config import PluginRef, PluginSet, ProfileConfig, SchedulerConfig
from k8sim.traces.formats import format_of
from k8sim.traces.options import Trace
from k8sim.traces.prepared import prepare, scan
from k8sim.traces.shaping import Shaped
from k8sim.traces.sources import TraceInput, digest_of
from k8sim_events.errors import InputError, located
from k8sim_events.objects.quantity import amounts
from k8sim_events.objects.selectors import parse_selector
from k8sim_events.paths import user_path

_GANGS = "Coscheduling"
_MOST_EMBEDDED = 64 * 2**20
_TASK_FORMATS = ("openb", "google-2011", "csv", "synthetic")
_ROW_FORMATS = (*_TASK_FORMATS, "google-machines", "infinitehbd", "bamboo")
_ONLY_FOR = {
    "columns": ("csv",),
    "generate": ("synthetic",),
    "apart": ("google-2011",),
    "selector": ("google-machines", "infinitehbd"),
    "sample": _TASK_FORMATS,
    "scale": _TASK_FORMATS,
    "sample_nodes": _ROW_FORMATS,
    "loop": _ROW_FORMATS,
    "since": _ROW_FORMATS,
}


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


def load_trace(trace: Trace, folder: Path, seed: int = 0) -> TraceInput:
    format_of(trace)
    _check_options(trace)
    # A store may be passed on, so it learns nothing of the folders above a file.
    names = tuple(Path(n).name if user_path(n).is_absolute() else n for n in trace.files)
    paths = (folder / user_path(name) for name in trace.files)
    given = TraceInput(replace(trace, files=names), tuple(map(digest_of, paths, names)))
    shape(given, seed)
    return given


def shape(given: TraceInput, seed: int) -> Shaped:
    return Shaped(prepare(given, seed), given.trace, seed)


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


def self_contained(given: TraceInput) -> TraceInput:
    """For a process that cannot see the files. What is embedded is redacted."""
    if given.embedded or not given.digests:
        return given
    found = prepare(given, 0)
    if found.nodes.stat().st_size + found.tasks.stat().st_size > _MOST_EMBEDDED:
        raise InputError(
            f"{given.trace.files[-1]}: over the limit of {_MOST_EMBEDDED >> 20} MiB "
            "for a trace that is sent to workers; give a part of it"
        )
    whole = replace(
        found, nodes=found.nodes.read_bytes(), tasks=found.tasks.read_bytes(), folder=None
    )
    return replace(given, embedded=msgspec.msgpack.encode(whole))


def _check_options(trace: Trace) -> None:
    plain = Trace(format=trace.format)
    for field in msgspec.structs.fields(Trace):
        formats = _ONLY_FOR.get(field.name, (trace.format,))
        if trace.format not in formats and getattr(trace, field.name) != getattr(plain, field.name):
            raise InputError(
                f"`{field.encode_name}` does nothing for {trace.format}; "
                f"it is for {', '.join(formats)}"
            )
    parse_selector(trace.selector)
    amounts(trace.size)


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
