"""What an audit tries, and what it finds."""

from typing import Literal, TypeAlias

import msgspec

from k8sim_events.wording import some

Action: TypeAlias = Literal["lose", "drain"]
Scope: TypeAlias = Literal["node", "zone", "pair"]
Harm: TypeAlias = Literal[
    "control-plane",
    "stays-down",
    "drain-blocked",
    "down",
    "short",
    "job-failed",
    "pod-lost",
    "drain-unfinished",
    "needs-force",
    "empty-dir",
    "node-bound",
]
"""Worst first. The last is no finding: a pod that exists for one node stops with it."""


class Options(msgspec.Struct, frozen=True, kw_only=True):
    seed: int
    minimum: int
    watch_us: int
    pairs: int
    workers: int


class Target(msgspec.Struct, frozen=True):
    """What one trial does, and to which nodes."""

    action: Action
    scope: Scope
    name: str
    nodes: tuple[str, ...]
    selector: str = ""
    """For a zone, what selects its nodes."""

    @property
    def label(self) -> str:
        """`lose n1`, `drain zone a`."""
        return f"{self.action} {'zone ' * (self.scope == 'zone')}{self.name}"


class Effect(msgspec.Struct, omit_defaults=True):
    """One thing that went wrong."""

    harm: Harm
    subject: str
    """The ref of the workload, budget or pod."""
    why: str = ""
    down_seconds: float = 0
    """As `availability()` counts it, up to the end of the trial."""
    outages: int = 0
    serving: int | None = None
    """At the end, like `desired`, which a Service does not have."""
    desired: int | None = None


class Trial(msgspec.Struct):
    target: Target
    until_seconds: float
    effects: list[Effect]
    """What went wrong that does not without the fault."""
    notices: list[str] = []
    drained_seconds: float | None = None
    """How long a drain that succeeded took."""


class Exposure(msgspec.Struct):
    """A workload that is down as soon as these one or two nodes are."""

    workload: str
    nodes: tuple[str, ...]
    down_seconds: float | None = None
    """None if these nodes were not tried."""
    recovers: bool | None = None


class Survey(msgspec.Struct):
    """All that comes back from the simulator."""

    loaded: str
    notices: list[str]
    already_broken: list[Effect]
    exposures: list[Exposure]
    trials: list[Trial]


class Finding(msgspec.Struct, kw_only=True):
    """A harm that each of `targets` does to the same subjects."""

    number: int = 0
    harm: Harm
    action: Action
    scope: Scope
    title: str = ""
    targets: list[str]
    """The worst first: `effects` and the scenario are of that one."""
    effects: list[Effect]
    scenario: str | None = None
    """Its file, once written."""

    @property
    def where(self) -> str:
        if len(self.targets) == 1:
            return ("zone " if self.scope == "zone" else "") + self.targets[0]
        return f"any of {len(self.targets):,} {self.scope}s ({some(self.targets)})"
