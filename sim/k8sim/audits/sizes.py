"""What `k8sim.capacity` found."""

from collections.abc import Iterator

import msgspec

from k8sim.audits.attempts import Attempt
from k8sim_events.views.text import Line, Lined, aligned, one_line
from k8sim_events.wording import counted


class Count(msgspec.Struct):
    """The runs with one number of nodes."""

    nodes: int
    held: int
    """With how many seeds every objective was met."""
    example: Attempt
    """The first that failed, or else the first."""
    seeds: int
    """How many were run."""

    @property
    def holds(self) -> bool:
        return self.held == self.seeds


class Capacity(Lined, msgspec.Struct, kw_only=True):
    pool: str
    fewest: int | None
    """None if no count that was tried holds."""
    stated: int
    """What the scenario has."""
    seed: int
    trials: int
    counts: list[Count]
    """All that were tried, in order."""
    caveats: list[str]
    notices: list[str]

    def lines(self) -> Iterator[Line]:
        tried = {count.nodes: count for count in self.counts}
        last = self.seed + self.trials - 1
        seeds = f"seeds {self.seed} to {last}" if self.trials > 1 else f"seed {self.seed}"
        if self.fewest is None:
            short = tried.get(max(tried))
            yield (
                "bad",
                f"No count that was tried holds, up to {max(tried):,} nodes of {self.pool}.",
            )
        else:
            short = tried.get(self.fewest - 1)
            need = f"{counted(self.fewest, 'node')} (the scenario has {self.stated:,})"
            yield "good", f"Pool {self.pool} needs {need}: every objective holds with {seeds}."
        if short:
            yield "plain", ""
            yield "heading", f"With {counted(short.nodes, 'node')}, seed {short.example.seed}"
            yield from ((tone, f"  {one_line(text)}") for tone, text in _failure(short.example))
        rows = [[each.nodes, f"{each.held} of {each.seeds}", _gist(each)] for each in self.counts]
        heading, *table = aligned([["NODES", "SEEDS MET", "FAILED"], *rows]).split("\n")
        yield from (("plain", ""), ("heading", heading))
        yield from (("plain", row) for row in table)
        for title, notes in (("Mind", self.caveats), ("Not simulated, or assumed", self.notices)):
            if notes:
                yield from (("plain", ""), ("heading", title))
                yield from (("note", f"  {one_line(note)}") for note in notes)


def _failure(example: Attempt) -> Iterator[Line]:
    if example.error:
        yield "bad", f"It cannot be judged: {example.error}"
    for verdict in example.failed:
        yield from verdict.lines()
    if example.pending and all(verdict.measure != "pending" for verdict in example.failed):
        yield "plain", f"Pending at the end: {example.pending}"


def _gist(count: Count) -> str:
    example = count.example
    return "cannot be judged" if example.error else "; ".join(v.objective for v in example.failed)
