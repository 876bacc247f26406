"""How large each ReplicaSet of a Deployment should be next. Arithmetic only."""

from collections.abc import Sequence
from dataclasses import dataclass

from k8sim_events.objects.meta import scaled
from k8sim_events.objects.workloads import DeploymentSpec, RollingUpdate


@dataclass(eq=False)
class Size:
    """One ReplicaSet's figures. The functions here assign to `wanted`."""

    wanted: int
    available: int
    scaled_for: int
    """Replicas plus surge when it was last scaled: its `max-replicas` annotation."""


@dataclass(frozen=True)
class Limits:
    replicas: int
    surge: int
    unavailable: int

    @classmethod
    def of(cls, spec: DeploymentSpec) -> "Limits":
        """Upstream's ResolveFenceposts."""
        if spec.strategy.type == "Recreate":
            return cls(spec.replicas, 0, 0)
        rule = spec.strategy.rolling_update or RollingUpdate()
        surge, unavailable = (
            scaled("25%" if value is None else value, spec.replicas, round_up=up)
            for value, up in ((rule.max_surge, True), (rule.max_unavailable, False))
        )
        return cls(spec.replicas, surge, min(unavailable or int(not surge), spec.replicas))

    @property
    def most(self) -> int:
        return self.replicas + self.surge

    @property
    def fewest(self) -> int:
        return self.replicas - self.unavailable


def grown(limits: Limits, new: int, total: int) -> int:
    """The new ReplicaSet's next size, where all of them want `total`: NewRSNewReplicas."""
    return min(limits.replicas, new + max(0, limits.most - total))


def roll(limits: Limits, new: Size, old: Sequence[Size]) -> None:
    """One step of a rolling update, with `old` oldest first: rolloutRolling."""
    total = new.wanted + sum(size.wanted for size in old)
    if (wanted := grown(limits, new.wanted, total)) != new.wanted:
        new.wanted = wanted
        return
    room = total - limits.fewest - (new.wanted - new.available)
    if room <= 0:
        return
    old = [size for size in old if size.wanted]
    for size in old:
        if room and size.available > size.wanted:
            return  # its status has yet to catch up with the last cut
        cut = min(room, max(0, size.wanted - size.available))
        size.wanted -= cut
        room -= cut
    spare = new.available + sum(size.available for size in old) - limits.fewest
    for size in old:
        cut = max(0, min(spare, size.wanted))
        size.wanted -= cut
        spare -= cut


def spread(limits: Limits, sizes: Sequence[Size]) -> None:
    """Share a change of replicas among ReplicaSets, given oldest first, in proportion."""
    allowed = limits.most if limits.replicas else 0
    total = sum(size.wanted for size in sizes)
    left = allowed - total
    if not left:
        return
    capped = min if left > 0 else max
    order = sorted(reversed(sizes) if left > 0 else sizes, key=lambda size: -size.wanted)
    for size in order:
        if left:
            before = size.scaled_for or total
            share = (2 * size.wanted * allowed + before) // (2 * before)  # halves round up
            change = capped(share - size.wanted, left)
            size.wanted += change
            left -= change
    order[0].wanted = max(0, order[0].wanted + left)
