"""The up and down times of a fault trace."""

from k8sim.traces.durations import DownSpells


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
