"""An audit as text for a terminal."""

from __future__ import annotations

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from k8sim.audits.model import Effect, Exposure, Finding
from k8sim.audits.wording import (
    ANYWAY,
    ZONES,
    grouped,
    heading,
    named,
    scope,
    state,
    verdict,
    zone_totals,
)
from k8sim_events.views.text import Line, Tone, one_line
from k8sim_events.wording import counted

if TYPE_CHECKING:
    from k8sim.audits.result import Audit

_SHOWN = 5
"""Findings under each heading, and details under each finding."""
_NAMED = 12
_WIDTH = 100


def lines(audit: Audit, *, whole: bool) -> Iterator[Line]:
    most = None if whole else _SHOWN
    yield "heading", f"Audit of {audit.loaded}."
    yield "plain", scope(audit)
    sections = [
        *(_findings(text, list(each), most) for text, each in groupby(audit.findings, heading)),
        _list(ZONES, "plain", list(zone_totals(audit))),
        _exposures(audit.exposures, most),
        _already_broken(audit.already_broken, most),
        _list("Not simulated, or assumed", "note", audit.notices),
    ]
    for section in map(list, sections):
        if section:
            yield "plain", ""
            yield from ((tone, one_line(text)) for tone, text in section)
    yield "plain", ""
    yield verdict(audit)


def _findings(text: str, findings: list[Finding], most: int | None) -> Iterator[Line]:
    yield "heading", text
    for finding in findings[:most]:
        minor = finding.harm in ("needs-force", "empty-dir")
        yield "note" if minor else "bad", f"{finding.number:>4}. {finding.title}"
        if len(finding.effects) > 1:
            yield from _details(grouped(finding.effects), " " * 6, most)
        elif state(finding.effects[0]):
            yield "plain", " " * 6 + state(finding.effects[0])
        if finding.scenario:
            yield "plain", f"      scenario: {finding.scenario}"
    yield from _rest(len(findings), most, " " * 6)


def _already_broken(effects: Sequence[Effect], most: int | None) -> Iterator[Line]:
    if effects:
        yield "heading", ANYWAY
        yield from _details(grouped(effects, " (down)"), "  ", most)


def _details(by_fate: dict[str, list[str]], indent: str, most: int | None) -> Iterator[Line]:
    groups = list(by_fate.items())
    for how, names in groups[:most]:
        yield from _names("", names, indent, most)
        if how:
            yield "plain", f"{indent}  {how}"
    if most:
        yield from _rest(sum(len(names) for _, names in groups[most:]), 0, indent)


def _names(label: str, names: list[str], indent: str, most: int | None) -> Iterator[Line]:
    """Lines break between names only."""
    shown = names[:_NAMED] if most else names
    rest = [f"and {len(names) - len(shown):,} more"] * (len(names) > len(shown))
    text = label + ", ".join(name.replace(" ", "\0") for name in shown + rest)
    hanging = indent + "  " * bool(label)
    wrapper = textwrap.TextWrapper(
        _WIDTH, indent, hanging, break_long_words=False, break_on_hyphens=False
    )
    return (("plain", line.replace("\0", " ")) for line in wrapper.wrap(text))


def _exposures(exposures: Sequence[Exposure], most: int | None) -> Iterator[Line]:
    for size, words in ((1, "one node"), (2, "two nodes")):
        groups = defaultdict(list)
        for each in exposures:
            if len(each.nodes) == size:
                groups[" + ".join(each.nodes)].append(named(each.workload))
        if not groups:
            continue
        untried = sum(len(each.nodes) == size and each.down_seconds is None for each in exposures)
        total = counted(sum(map(len, groups.values())), "workload")
        note = f" ({untried:,} by placement alone: --pairs tries more)" if untried else ""
        yield "heading", f"{total} that {words} can take down{note}"
        for nodes, names in sorted(groups.items(), key=lambda item: -len(item[1]))[:most]:
            yield from _names(f"{nodes}: ", names, "  ", most)
        yield from _rest(len(groups), most, "  ")


def _list(text: str, tone: Tone, items: Sequence[str]) -> Iterator[Line]:
    if items:
        yield "heading", text
        yield from ((tone, f"  {item}") for item in items)


def _rest(count: int, shown: int | None, indent: str) -> Iterator[Line]:
    if shown is not None and count > shown:
        yield "plain", f"{indent}... and {count - shown:,} more: --all shows them"
