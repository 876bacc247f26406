"""An audit in words."""

from __future__ import annotations

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from k8sim.audits.model import Effect, Exposure, Finding, Harm
from k8sim.manifests.gaps import counted
from k8sim_events.analysis.summary import Line, some
from k8sim_events.durations import SECOND, format_duration
from k8sim_events.objects.meta import split_ref
from k8sim_events.views.text import one_line

if TYPE_CHECKING:
    from k8sim.audits.result import Audit

_SHOWN = 5
"""Findings under each heading, and details under each finding."""
_NAMED = 12
_WIDTH = 100
_PREEMPTION = re.compile(r" (no new claims to deallocate, )?preemption: .*")

HARMS: dict[Harm, tuple[str, str, str]] = {
    # The heading, what the subjects are, and what the fault does to them.
    "control-plane": (
        "Nothing recovers",
        "",
        "takes the control plane down: nothing recovers until that is back",
    ),
    "stays-down": ("Down, and not back", "workload", "takes {} down, with no recovery"),
    "drain-blocked": ("Drains that a budget blocks", "budget", "is blocked by {}"),
    "down": ("Down for a while", "workload", "takes {} down"),
    "short": ("Pods that are not replaced", "workload", "leaves {} short of pods"),
    "job-failed": ("Jobs that fail", "Job", "fails {}"),
    "pod-lost": ("Pods that nothing replaces", "pod", "loses {}, with no controller"),
    "drain-unfinished": ("Drains that do not finish", "", "does not finish"),
    "needs-force": ("Drains that need --force", "pod", "needs --force, and deletes {} for good"),
    "empty-dir": (
        "Drains that need --delete-emptydir-data",
        "workload",
        "loses the emptyDir data of {}",
    ),
}


def named(ref: str) -> str:
    """`deployment shop/web`."""
    kind, namespace, name = split_ref(ref)
    kind = "budget" if kind == "PodDisruptionBudget" else kind.lower()
    return f"{kind} {namespace}/{name}" if namespace else f"{kind} {name}"


def time(seconds: float) -> str:
    return format_duration(round(round(seconds, 0 if seconds >= 10 else 1) * SECOND))


def title(finding: Finding) -> str:
    _, noun, deed = HARMS[finding.harm]
    effects = finding.effects
    who = named(effects[0].subject) if len(effects) == 1 else counted(len(effects), noun or "node")
    text = f"{'Losing' if finding.action == 'lose' else 'Draining'} {finding.where} "
    text += deed.format(who)
    if finding.harm == "down":
        vary = len(finding.targets) > 1 or len({time(e.down_seconds) for e in effects}) > 1
        text += f" for {'up to ' * vary}{time(effects[0].down_seconds)}"
    return text


def heading(finding: Finding) -> str:
    return "Two nodes at once" if finding.scope == "pair" else HARMS[finding.harm][0]


def state(effect: Effect) -> str:
    """How the subject ended, and why."""
    why = _PREEMPTION.sub("", effect.why)
    if effect.harm == "short" and effect.desired is not None:
        return f"{effect.serving} of {effect.desired} serving: {why}"
    return why


def grouped(effects: Sequence[Effect]) -> dict[str, list[str]]:
    """The names of the subjects, by how they ended."""
    groups = defaultdict(list)
    for effect in effects:
        times = f" in {effect.outages} outages" if effect.outages > 1 else ""
        down = f" (down {time(effect.down_seconds)}{times})" if effect.harm == "down" else ""
        groups[state(effect)].append(named(effect.subject) + down)
    return groups


def scope(audit: Audit) -> str:
    tried = {(trial.target.scope, trial.target.name) for trial in audit.trials}
    nodes, zones, pairs = (sum(s == each for s, _ in tried) for each in ("node", "zone", "pair"))
    what = counted(nodes, "node") + (f" and {counted(zones, 'zone')}" if zones else "")
    also = f", and lost {counted(pairs, 'pair')} of nodes" if pairs else ""
    down = "no pod serves" if audit.minimum == 1 else f"fewer than {audit.minimum} pods serve"
    return (
        f"Lost and drained {what} in turn{also}: {counted(len(audit.trials), 'trial')} of at least "
        f"{time(audit.watch_seconds)}, seed {audit.seed}. A workload is down while {down}."
    )


def verdict(audit: Audit) -> Line:
    single = [finding for finding in audit.findings if finding.scope != "pair"]

    def count(*harms: Harm) -> int:
        return len({e.subject for each in single if each.harm in harms for e in each.effects})

    fatal = [each.where for each in single if each.harm == "control-plane"]
    counts = (
        (count("stays-down", "down"), "workload", "can go down"),
        (count("stays-down"), "workload", "may not come back"),
        (count("short"), "workload", "can end short of pods"),
        (count("drain-blocked"), "budget", "can block a drain"),
        (count("drain-unfinished"), "drain", "did not finish"),
        (count("job-failed"), "Job", "can fail"),
        (count("pod-lost", "needs-force"), "pod", "can be lost for good"),
    )
    found = [f"{counted(number, noun)} {verb}" for number, noun, verb in counts if number]
    sentences = [f"Nothing recovers from losing {some(fatal)}."] * bool(fatal)
    if sentences or found:
        return "bad", " ".join(sentences + [f"{', '.join(found)}."] * bool(found))
    but = ", beyond what is broken already" if audit.already_broken else ""
    return "good", f"No one node or zone takes a workload down, and every drain finishes{but}."


def lines(audit: Audit, *, whole: bool) -> Iterator[Line]:
    most = None if whole else _SHOWN
    yield "heading", f"Audit of {audit.loaded}."
    yield "plain", scope(audit)
    sections = [
        *(_findings(text, list(each), most) for text, each in groupby(audit.findings, heading)),
        _exposures(audit.exposures, most),
        _already_broken(audit.already_broken, most),
        _notices(audit.notices),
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
            yield from _details(finding.effects, " " * 6, most)
        elif state(finding.effects[0]):
            yield "plain", " " * 6 + state(finding.effects[0])
        if finding.scenario:
            yield "plain", f"      scenario: {finding.scenario}"
    yield from _rest(len(findings), most, " " * 6)


def _already_broken(effects: Sequence[Effect], most: int | None) -> Iterator[Line]:
    if effects:
        yield "heading", "Broken before any fault, and not counted above"
        yield from _details(effects, "  ", most)


def _details(effects: Sequence[Effect], indent: str, most: int | None) -> Iterator[Line]:
    groups = list(grouped(effects).items())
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


def _notices(notices: Sequence[str]) -> Iterator[Line]:
    if notices:
        yield "heading", "Not simulated, or assumed"
        yield from (("note", f"  {notice}") for notice in notices)


def _rest(count: int, shown: int | None, indent: str) -> Iterator[Line]:
    if shown is not None and count > shown:
        yield "plain", f"{indent}... and {count - shown:,} more: --all shows them"
