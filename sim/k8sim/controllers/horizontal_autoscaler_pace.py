"""How far an autoscaler may move now: stabilisation windows, policies and bounds.

Mirrors normalizeDesiredReplicas and normalizeDesiredReplicasWithBehaviors in Kubernetes 1.34.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from k8sim_events.durations import SECOND
from k8sim_events.objects.autoscaling import AutoscalerSpec, ScalingRules

_ANY_NUMBER = 2**31


@dataclass(slots=True)
class Advice:
    """A size that one or more syncs in a row recommended."""

    replicas: int
    last_given: int
    cause: int


class Decision(NamedTuple):
    replicas: int
    stabilized: str
    """The reason of the AbleToScale condition."""
    limited: str
    """The reason of the ScalingLimited condition."""
    cause: int


class Pace:
    """What one autoscaler remembers of its recommendations and its moves."""

    def __init__(self, downscale_window: int, *, instant: bool = False) -> None:
        """`instant` lifts the policies that only slow a move down."""
        self._instant = instant
        self._downscale_window = downscale_window
        self._advice: list[Advice] = []
        self._moves: list[tuple[int, int]] = []
        """When, and by how many replicas."""

    def advise(self, replicas: int, now: int, cause: int) -> None:
        if self._advice and self._advice[-1].replicas == replicas:
            self._advice[-1].last_given = now
        else:
            self._advice.append(Advice(replicas, now, cause))

    def repeat(self, until: int) -> None:
        """Syncs that were slept through would have given the latest advice again."""
        self._advice[-1].last_given = max(until, self._advice[-1].last_given)

    def moved(self, spec: AutoscalerSpec, change: int, now: int) -> None:
        """As in storeScaleEvent, it displaces one move the same way that its policies are past."""
        if spec.behavior is None:
            return
        rules = spec.behavior.scale_up if change > 0 else spec.behavior.scale_down
        cutoff = now - max(_periods(rules), default=0)
        for place in reversed(range(len(self._moves))):
            time, earlier = self._moves[place]
            if time <= cutoff and earlier * change > 0:
                self._moves[place] = now, change
                return
        self._moves.append((now, change))

    def decide(self, spec: AutoscalerSpec, current: int, now: int) -> Decision:
        """What follows from the latest advice."""
        up, down = self._windows(spec)
        *earlier, latest = self._advice
        earlier = [each for each in earlier if now - each.last_given < max(up, down)]
        self._advice = [*earlier, latest]

        def within(window: int) -> list[Advice]:
            return [*(each for each in earlier if now - each.last_given < window), latest]

        lowest = min(within(up), key=lambda each: each.replicas)
        highest = max(within(down), key=lambda each: each.replicas)
        if spec.behavior is None:
            # Without `behavior`, an earlier and higher recommendation can still raise the size.
            wanted, cause = highest.replicas, highest.cause
        else:
            wanted = min(max(current, lowest.replicas), highest.replicas)
            cause = lowest.cause if wanted > current else highest.cause
        stabilized = "ReadyForNewScale"
        if wanted != latest.replicas:
            rising = spec.behavior and latest.replicas >= current
            stabilized = "ScaleUpStabilized" if rising else "ScaleDownStabilized"
        replicas, limited = self._limit(spec, current, wanted, now)
        return Decision(replicas, stabilized, limited, cause)

    def deadlines(self, spec: AutoscalerSpec) -> Iterator[int]:
        """When some advice or some move ceases to count."""
        for advice in self._advice[:-1]:
            yield from (advice.last_given + window for window in self._windows(spec))
        if behavior := spec.behavior:
            for period in (*_periods(behavior.scale_up), *_periods(behavior.scale_down)):
                yield from (time + period for time, _ in self._moves)

    def _windows(self, spec: AutoscalerSpec) -> tuple[int, int]:
        if spec.behavior is None:
            return 0, self._downscale_window
        up = spec.behavior.scale_up.stabilization_window_seconds or 0
        down = spec.behavior.scale_down.stabilization_window_seconds
        return up * SECOND, self._downscale_window if down is None else down * SECOND

    def _limit(self, spec: AutoscalerSpec, current: int, wanted: int, now: int) -> tuple[int, str]:
        fewest, most = 0, max(2 * current, 4)
        if spec.behavior:
            most = current + self._allowance(spec.behavior.scale_up, 1, current, now)
            fewest = current - self._allowance(spec.behavior.scale_down, -1, current, now)
        least = max(1, spec.min_replicas)
        if wanted > min(most, spec.max_replicas):
            paced = most < spec.max_replicas
            return (most, "ScaleUpLimit") if paced else (spec.max_replicas, "TooManyReplicas")
        if wanted < max(fewest, least):
            return (fewest, "ScaleDownLimit") if fewest > least else (least, "TooFewReplicas")
        return wanted, "DesiredWithinRange"

    def _allowance(self, rules: ScalingRules, sign: int, current: int, now: int) -> int:
        """By how many replicas it may move. Each policy counts from the size a period ago."""
        if rules.select_policy == "Disabled":
            return 0
        if self._instant:
            return _ANY_NUMBER
        steps = []
        for policy in rules.policies or ():
            cutoff = now - policy.period_seconds * SECOND
            then = current - sum(change for time, change in self._moves if time > cutoff)
            if policy.type == "Pods":
                limit = then + sign * policy.value
            else:
                limit = (math.ceil if sign > 0 else int)(then * (1 + sign * policy.value / 100))
            steps.append(sign * (limit - current))
        return max(0, (min if rules.select_policy == "Min" else max)(steps, default=0))


def _periods(rules: ScalingRules) -> list[int]:
    return [policy.period_seconds * SECOND for policy in rules.policies or ()]
