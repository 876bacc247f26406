"""Reads what `kubectl get --watch --output-watch-events -o json` printed, and dates it.

The stream has no times. But a cluster's resource versions put all kinds in one order, and most
changes write a timestamp into their object, or soon lead to a change that does.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile
from typing import Any, Literal

import msgspec

from k8sim.manifests.files import read_utf8
from k8sim.manifests.text import check_depth
from k8sim.traces.model import File, Remarks
from k8sim.traces.recorded_objects import decode
from k8sim_events.errors import InputError
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.pod import Pod

_DATED = re.compile(r"(?:Time|Timestamp|At|^timeAdded|^time)$")
_UNRELATED = ("lastState", "template", "jobTemplate", "labels", "annotations")
_HOW = "record it with `kubectl get KIND -A --watch --output-watch-events -o json`"


class _Line(msgspec.Struct):
    type: Literal["ADDED", "MODIFIED", "DELETED", "BOOKMARK", "ERROR"]
    object: msgspec.Raw
    time: float | datetime | None = None
    """Not from kubectl: the user may have added it."""


@dataclass
class Seen:
    type: str
    manifest: Manifest
    source: str
    stamps: set[tuple[str, float]]
    """Each timestamp in the object, with its path."""
    newborn: bool
    """Whether no controller had yet written its status."""
    time: float | None
    """Seconds since 1970."""

    @property
    def version(self) -> int:
        text = self.manifest.metadata.resource_version
        return int(text) if text.isdecimal() else 0


def read_events(files: Sequence[File], remarks: Remarks) -> tuple[list[Seen], list[Seen], float]:
    """What was there before, what then happened, and when the recording began."""
    streams = [list(_stream(file, remarks)) for file in files]
    heads = [list(takewhile(lambda e: e.type == "ADDED" and not e.newborn, s)) for s in streams]
    tails = [s[len(head) :] for s, head in zip(streams, heads, strict=True)]
    # kubectl lists what exists as ADDED, and does not say where that list ends.
    cut = min((event.version for tail in tails for event in tail[:1]), default=2**64)
    before = [event for head in heads for event in head if event.version < cut]
    later = [event for head in heads for event in head if event.version >= cut]
    later = sorted(later + [event for tail in tails for event in tail], key=lambda e: e.version)
    known = [event.time for event in before if event.time]
    known = known or [time for event in before for _, time in event.stamps]
    _date(before, later)
    dated = [event.time for event in later if event.time]
    if not known and not dated:
        raise InputError(f"{files[0].name}: holds no object that is replayed and dated; {_HOW}")
    start = max(known) if known else dated[0]
    now = start
    for event in later:
        now = event.time = max(now, event.time or now)
    return before, later, start


def _date(before: list[Seen], later: list[Seen]) -> None:
    """By its newest new timestamp, or else by the next event that has one."""
    stamps = {event.manifest.uid: event.stamps for event in before}
    for event in later:
        fresh = event.stamps - stamps.get(event.manifest.uid, set())
        stamps[event.manifest.uid] = event.stamps
        event.time = event.time or max((time for _, time in fresh), default=None)
    following = None
    for event in reversed(later):
        following = event.time = event.time or following


def _stream(file: File, remarks: Remarks) -> Iterator[Seen]:
    for line in _lines(file, remarks):
        if line.type in ("BOOKMARK", "ERROR"):
            remarks.dropped[f"{file.name}: {line.type} events"] += 1
            continue
        check_depth(line.object, file.name)
        fields = msgspec.json.decode(line.object)
        if document := decode(fields, file.name, remarks):
            obj = document.manifest
            newborn = not obj.status.conditions if isinstance(obj, Pod) else _is_blank(fields)
            newborn = newborn and getattr(getattr(obj, "status", None), "phase", None) != "Running"
            time = line.time.timestamp() if isinstance(line.time, datetime) else line.time
            yield Seen(line.type, obj, file.name, set(_stamps(fields, "")), newborn, time)


def _lines(file: File, remarks: Remarks) -> list[_Line]:
    data = read_utf8(file.path, file.name)
    decoder = msgspec.json.Decoder(_Line)
    try:
        try:
            return decoder.decode_lines(data)
        except msgspec.DecodeError as error:
            if "truncated" not in str(error):
                raise
        # Ctrl-C may stop kubectl in the middle of an event.
        remarks.dropped[f"{file.name}: the last event is cut off"] += 1
        return decoder.decode_lines(data[: data.rfind(b"\n{") + 1])
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise InputError(f"{file.name}: this is not a watch stream: {error}; {_HOW}") from None


def _is_blank(fields: dict[str, Any]) -> bool:
    status = fields.get("status")
    if fields.get("kind") == "CronJob" or not isinstance(status, dict):
        return False
    return bool(fields["metadata"].get("generation")) and not any(status.values())


def _stamps(value: Any, path: str) -> Iterator[tuple[str, float]]:
    items = enumerate(value) if isinstance(value, list) else value.items()
    for key, inner in items:
        if isinstance(inner, dict | list) and key not in _UNRELATED:
            name = inner.get("type", inner.get("manager", key)) if isinstance(inner, dict) else key
            yield from _stamps(inner, f"{path}/{name}")
        elif isinstance(inner, str) and _DATED.search(str(key)):
            try:
                time = datetime.fromisoformat(inner).timestamp()
            except ValueError:
                continue
            if key == "deletionTimestamp":  # which is when the grace period ends
                time -= value.get("deletionGracePeriodSeconds") or 0
            yield f"{path}/{key}", time
