"""The up and down times of a fault trace."""

import math
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

from msgspec.structs import replace

from k8sim.faults.checks import LASTING_KINDS
from k8sim.faults.model import Fault
from k8sim.traces.durations import DownSpells, down_spells
from k8sim_events.durations import MINUTE

_WORTH_A_NOTICE = 0.05


def with_times(fault: Fault, locate: Callable[[str], Path], notices: list[str]) -> Fault:
    """The fault, with the times of its trace in place of the path."""
    assert fault.trace is not None
    trace = down_spells(fault.trace.format, locate(fault.trace.file))
    alone = not (fault.mtbf or fault.fail.together or fault.fail.count)
    if alone and (share := share_together(trace)) >= _WORTH_A_NOTICE:
        notices.append(
            f"{share:.0%} of the failures in the {fault.trace.format} trace came together, beyond"
            " chance, but a fault strikes each node on its own. That flatters replicas: replay the"
            " trace under `traces`, or add a fault with `together` or `count`."
        )
    up, down = (tuple(f"{time}us" for time in times) for times in observed_times(trace))
    lasts = fault.fail.kind in LASTING_KINDS
    mttr = fault.mttr or (down if lasts and down else None)
    return replace(fault, trace=None, mtbf=fault.mtbf or up, mttr=mttr)


def observed_times(trace: DownSpells) -> tuple[list[int], list[int]]:
    """How long nodes were up before a failure, and how long they were down before a repair.

    A trace ends before most nodes fail again, so the up times that it shows whole are the short
    ones. They are stretched until their mean is all the time up over the number of failures.
    """
    up_since: dict[str, int | None] = dict(trace.joined)
    ups, downs = [], []
    for node, start, end in trace.spells:
        if (since := up_since.get(node, 0)) is not None:
            ups.append(start - since)
        up_since[node] = end
        if end is not None:
            downs.append(end - start)
    unbroken = sum(max(0, trace.end_us - since) for since in up_since.values() if since is not None)
    stretch = 1 + unbroken / max(1, sum(ups))
    return [round(time * stretch) for time in ups], downs


def share_together(trace: DownSpells) -> float:
    """The share of failures that came within a minute of the last, less what chance explains."""
    starts = [start for _, start, _ in trace.spells]
    close = sum(later - earlier <= MINUTE for earlier, later in pairwise(starts)) / len(starts)
    return close - (1 - math.exp(-len(starts) * MINUTE / max(1, trace.end_us)))
