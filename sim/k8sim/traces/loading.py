"""Reading one item of a scenario's `traces:`. Whatever is wrong with a trace is found here."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from k8sim.traces.formats import format_of
from k8sim.traces.options import Trace
from k8sim.traces.prepared import prepare
from k8sim.traces.shaping import Shaped
from k8sim.traces.sources import TraceInput, digest_of
from k8sim_events.errors import InputError
from k8sim_events.objects.quantity import amounts
from k8sim_events.objects.selectors import parse_selector
from k8sim_events.paths import user_path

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
