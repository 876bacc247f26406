"""From trials to findings: merged where they are the same, and ranked."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeAlias, get_args

from k8sim.audits.model import Action, Effect, Finding, Harm, Scope, Trial
from k8sim.audits.wording import title

_Key: TypeAlias = tuple[Action, Scope, Harm]
_HARMS: tuple[Harm, ...] = get_args(Harm)
_MINOR = _HARMS.index("needs-force")


def findings(trials: Sequence[Trial]) -> list[Finding]:
    """Subjects to which the very same targets do the same harm make one finding."""
    effects = _news(trials)
    groups: defaultdict[tuple[_Key, tuple[str, ...]], list[str]] = defaultdict(list)
    for (key, subject), by_target in effects.items():
        groups[key, tuple(by_target)].append(subject)
    found = []
    for (key, targets), subjects in groups.items():
        action, scope, harm = key
        seen = {name: [effects[key, subject][name] for subject in subjects] for name in targets}
        ranked = sorted(targets, key=lambda name: -_size(seen[name]))
        worst = sorted(seen[ranked[0]], key=lambda each: (-each.down_seconds, each.subject))
        found.append(Finding(harm=harm, action=action, scope=scope, targets=ranked, effects=worst))
    found.sort(key=_rank)
    for number, finding in enumerate(found, 1):
        finding.number, finding.title = number, title(finding)
    return found


def _news(trials: Sequence[Trial]) -> dict[tuple[_Key, str], dict[str, Effect]]:
    """Each effect by target. What one of its nodes does alone is no news of a zone or a pair."""
    alone: defaultdict[tuple[Action, Harm, str], set[str]] = defaultdict(set)
    found: defaultdict[tuple[_Key, str], dict[str, Effect]] = defaultdict(dict)
    for trial in sorted(trials, key=lambda trial: trial.target.scope != "node"):
        target = trial.target
        for effect in (each for each in trial.effects if each.harm != "node-bound"):
            culprits = alone[target.action, effect.harm, effect.subject]
            if target.scope == "node":
                culprits.add(target.name)
            elif not culprits.isdisjoint(target.nodes):
                continue
            found[(target.action, target.scope, effect.harm), effect.subject][target.name] = effect
    return found


def _size(effects: list[Effect]) -> float:
    return sum(each.down_seconds + (each.desired or 0) - (each.serving or 0) for each in effects)


def _rank(finding: Finding) -> tuple[object, ...]:
    """Two nodes at once are rarer than one, or than a zone, so they follow all but the minor."""
    harm = _HARMS.index(finding.harm)
    tier = 2 if harm >= _MINOR else finding.scope == "pair"
    size = (-_size(finding.effects), -len(finding.targets), -len(finding.effects))
    return tier, harm, *size, finding.action != "lose", finding.targets
