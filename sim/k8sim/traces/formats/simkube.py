"""SimKube's recordings of changes to objects, format version 2."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any

import msgspec

from k8sim.kubelet.behaviour import NEVER, Script
from k8sim.manifests import Bundle, Document
from k8sim.traces.model import Contents, File, Remarks
from k8sim.traces.options import Trace
from k8sim.traces.recorded_objects import as_requested, decode, script
from k8sim.traces.recording import Change, Recording
from k8sim.traces.tables import whole
from k8sim_events.durations import SECOND
from k8sim_events.errors import InputError

_VERSION = 2
_Time = Annotated[int, msgspec.Meta(ge=0, lt=2**33)]


class _Event(msgspec.Struct):
    ts: _Time
    applied_objs: list[dict[str, Any]] = []
    deleted_objs: list[dict[str, Any]] = []


class _Life(msgspec.Struct, rename="pascal"):
    finished: tuple[_Time, _Time] | None = None
    running: _Time | None = None


class _Export(msgspec.Struct):
    version: int
    events: Annotated[list[_Event], msgspec.Meta(min_length=1)]
    pod_lifecycles: dict[tuple[str, str], dict[int, list[_Life | str]]] = {}


def read(files: Sequence[File], trace: Trace, seed: int, remarks: Remarks) -> Contents:
    file = files[0]
    try:
        export = msgspec.msgpack.decode(whole(file), type=_Export)
        if export.version != _VERSION:
            raise msgspec.DecodeError(f"its version is {export.version}")
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise InputError(
            f"{file.name}: this is not a SimKube trace of version {_VERSION}: {error}; "
            "give a file from `skctl export`"
        ) from None
    events = sorted(export.events, key=lambda event: event.ts)
    first = events[0].ts
    changes = [
        change
        for event in events
        for change in _changes(event, (event.ts - first) * SECOND, file.name, remarks)
    ]
    scripts = {
        f"{kind.rpartition('.')[2]}/{name}": found
        for (kind, name), by_spec in export.pod_lifecycles.items()
        if (found := [_script(life) for lives in by_spec.values() for life in lives])
    }
    # What was there already comes as the first applies, so they make the starting cluster.
    there = [each for each in changes if not each.time_us and each.verb == "apply"]
    cluster = {each.manifest.ref: Document(each.manifest, file.name) for each in there}
    later = [each for each in changes if each.time_us or each.verb != "apply"]
    start = datetime.fromtimestamp(first, UTC)
    recording = Recording(start, Bundle(list(cluster.values())), later, scripts)
    return Contents((events[-1].ts - first) * SECOND, recording=recording)


def _changes(event: _Event, time: int, source: str, remarks: Remarks) -> Iterator[Change]:
    for deleting, objects in enumerate((event.applied_objs, event.deleted_objs)):
        for fields in objects:
            if document := decode(fields, source, remarks):
                verb: Any = "delete" if deleting else "apply"
                yield Change(time, verb, as_requested(document.manifest))


def _script(life: _Life | str) -> Script:
    if isinstance(life, _Life) and life.finished:
        return script(None, life.finished[1] - life.finished[0])
    return Script(run_for=NEVER)
