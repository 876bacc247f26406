"""The up and down times of a fault trace."""

import math
from itertools import pairwise

from k8sim.traces.durations import DownSpells
from k8sim_events.durations import MINUTE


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
