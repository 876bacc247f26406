"""The table of formats. Each has a reader from its files to the neutral model."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from k8sim.traces.formats import (
    bamboo,
    google,
    infinitehbd,
    openb,
    own_table,
    simkube,
    synthetic,
    watch,
)
from k8sim.traces.model import Contents, File, Remarks
from k8sim.traces.options import Trace
from k8sim_events.errors import InputError
from k8sim_events.wording import did_you_mean

_ANY = 10_000


class Format(NamedTuple):
    read: Callable[[Sequence[File], Trace, int, Remarks], Contents]
    """Takes the files, the options and the run's seed."""
    fewest: int
    most: int
    takes: str
    """Its files, in words."""


FORMATS = {
    "openb": Format(openb.read, 2, 2, "a node list, then a pod list"),
    "google-2011": Format(google.read, 2, _ANY, "machine_events, then parts of task_events"),
    "csv": Format(own_table.read, 1, 2, "a table of tasks, perhaps after one of nodes"),
    "synthetic": Format(synthetic.read, 0, 0, "no file"),
    "simkube": Format(simkube.read, 1, 1, "one trace"),
    "watch": Format(watch.read, 1, _ANY, "a file for each kind that was watched"),
    "google-machines": Format(google.read_machines, 1, 1, "machine_events"),
    "infinitehbd": Format(infinitehbd.read, 1, 1, "fault_trace.json"),
    "bamboo": Format(bamboo.read, 1, 1, "one trace"),
}


def format_of(trace: Trace) -> Format:
    found = FORMATS.get(trace.format)
    if found is None:
        hint = did_you_mean(trace.format, FORMATS)
        raise InputError(f"no trace format {trace.format!r}; use one of {', '.join(FORMATS)}{hint}")
    if not found.fewest <= len(trace.files) <= found.most:
        raise InputError(f"{trace.format} takes {found.takes}; you gave {len(trace.files)}")
    return found
