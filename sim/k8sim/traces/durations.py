"""A fault trace as plain spells, for drawing up and down times from."""

from pathlib import Path
from typing import NamedTuple

import polars as pl

from k8sim.traces.loading import load_trace
from k8sim.traces.options import Trace
from k8sim.traces.prepared import prepare, scan
from k8sim_events.errors import InputError


class DownSpells(NamedTuple):
    spells: list[tuple[str, int, int | None]]
    """Node, start and end, in order of start. The end is None if the node never came back."""
    joined: dict[str, int]
    """When each node was first seen, also those that never failed."""
    end_us: int


def down_spells(format: str, path: Path) -> DownSpells:
    """Faults that overlap on a node make one spell. A spot node's loss never ends."""
    given = load_trace(Trace(format=format, files=(str(path),)), Path())
    found = prepare(given, 0)
    rows = scan(found.nodes).with_columns(end=pl.col("time_us") + pl.col("duration_us")).collect()
    joins = rows.filter(change="join")
    spells: list[tuple[str, int, int | None]] = []
    latest: dict[str, int] = {}
    for name, start, end in rows.filter(change="fail")["name", "time_us", "end"].iter_rows():
        _, began, until = spells[latest[name]] if name in latest else (name, 0, -1)
        if until is None or start < until:
            spells[latest[name]] = name, began, until and end and max(until, end)
        else:
            latest[name] = len(spells)
            spells.append((name, start, end))
    spells += [(name, end, None) for name, end in joins["name", "end"].drop_nulls().iter_rows()]
    if not spells:
        raise InputError(f"{path.name}: no node fails in it")
    joined = dict(joins["name", "time_us"].iter_rows())
    return DownSpells(sorted(spells, key=lambda spell: spell[1]), joined, found.end_us)
