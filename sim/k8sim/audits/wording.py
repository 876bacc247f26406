"""An audit in words."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from k8sim.audits.model import Effect, Finding, Harm
from k8sim_events.durations import SECOND, format_duration
from k8sim_events.objects.meta import split_ref
from k8sim_events.views.text import Line
from k8sim_events.wording import counted, some

if TYPE_CHECKING:
    from k8sim.audits.result import Audit

_PREEMPTION = re.compile(r" (no new claims to deallocate, )?preemption: .*")

ZONES = "Each zone, with what its single nodes do"
ANYWAY = "Broken with no fault at all"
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


def grouped(effects: Sequence[Effect], mark: str = "") -> dict[str, list[str]]:
    """The names of the subjects, by how they ended. `mark` follows those that stay down."""
    groups = defaultdict(list)
    for effect in effects:
        times = f" in {effect.outages} outages" if effect.outages > 1 else ""
        down = f" (down {time(effect.down_seconds)}{times})" if effect.harm == "down" else ""
        groups[state(effect)].append(
            named(effect.subject) + down + mark * (effect.harm == "stays-down")
        )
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
    text = "No one node or zone takes a workload down, and every drain finishes."
    if broken := len({effect.subject for effect in audit.already_broken}):
        return "bad", f"{text} But {counted(broken, 'workload')} had trouble with no fault at all."
    return "good", text


def zone_totals(audit: Audit) -> Iterator[str]:
    """A zone's findings hold only what none of its nodes does alone. This counts everything."""
    for trial in (each for each in audit.trials if each.target.scope == "zone"):
        harms = Counter(effect.harm for effect in trial.effects)
        longest = max((e.down_seconds for e in trial.effects if e.harm == "down"), default=0)
        parts = {
            "the control plane goes down": harms["control-plane"],
            f"{harms['stays-down']:,} down with no recovery": harms["stays-down"],
            f"{harms['down']:,} down for up to {time(longest)}": harms["down"],
            f"{harms['short']:,} short of pods": harms["short"],
            f"blocked by {counted(harms['drain-blocked'], 'budget')}": harms["drain-blocked"],
            "does not finish": harms["drain-unfinished"],
            f"done in {time(trial.drained_seconds or 0)}": trial.drained_seconds is not None,
        }
        found = ", ".join(text for text, holds in parts.items() if holds)
        yield f"{trial.target.label}: {found or 'no workload goes down'}"
