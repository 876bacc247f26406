"""Faults, as a scenario states them."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, field

from k8sim.engine.distributions import Distribution, Span
from k8sim.part import Duration, Part
from k8sim_events.objects.quantity import Quantity

Kind: TypeAlias = Literal[
    "power",
    "partition",
    "not-ready",
    "reclaim",
    "pod-kill",
    "crash",
    "memory-hog",
    "hang",
    "image-pull",
    "control-plane",
]
NODE_KINDS = ("power", "partition", "not-ready", "reclaim")
POD_KINDS = ("pod-kill", "crash", "memory-hog", "hang")

Times: TypeAlias = str | Distribution | tuple[str, ...]
"""The mean of an exponential, a distribution, or observed durations to draw from."""


class Flap(Part, kw_only=True):
    """The fault comes and goes, beginning with `down`."""

    down: Span
    up: Span


class Fail(Part, kw_only=True):
    """What goes wrong, and for whom. By default, a power cut."""

    kind: Kind = "power"

    nodes: tuple[str, ...] = ()
    pods: tuple[str, ...] = ()
    selector: str | None = None
    """On the labels of nodes, or of pods for the kinds that strike pods."""
    namespace: str = ""
    """Of the pods. By default, any."""
    together: str = ""
    """A node label. Targets that share its value fail as one."""
    count: Annotated[int, Meta(ge=1)] | str | None = None
    """Only this many of the targets, or a share such as `30%`, chosen by chance."""

    duration: Duration | None = field(name="for", default=None)
    """None: for good. After a reclaim, the time until a replacement joins."""
    flap: Flap | None = None

    notice: Duration | None = None
    """How long before a reclaim it is announced. By default, 2m."""
    drain: bool | None = None
    """Whether a termination handler drains the node on that notice, as it does by default."""
    exit_code: Annotated[int, Meta(ge=0, le=255)] | None = None
    """Of a crash. By default, 1."""
    memory: Quantity | None = None
    """What a memory hog wants to use."""
    image: str = ""
    """A pattern for the images that cannot be pulled."""

    def __str__(self) -> str:
        target = ", ".join(self.nodes or self.pods) or self.selector or self.image
        if self.kind in NODE_KINDS + POD_KINDS:
            target = target or ("every node" if self.kind in NODE_KINDS else "every pod")
        words = (
            "fail" if self.kind == "power" else self.kind,
            f"{self.count} of" if self.count else "",
            target,
            self.namespace and f"in {self.namespace}",
            self.together and f"by {self.together}",
            "on and off" if self.flap else "",
        )
        text = " ".join(filter(None, words))
        lasts = ", replaced after" if self.kind == "reclaim" else " for"
        return text if self.duration is None else f"{text}{lasts} {self.duration}"


class FaultTrace(Part, kw_only=True):
    format: str
    file: str


class Fault(Part, kw_only=True):
    """Strikes each target on its own; with `count`, that many of them at each strike."""

    fail: Fail
    mtbf: Times | None = None
    mttr: Times | None = None
    trace: FaultTrace | None = None
    """From which to draw whichever of `mtbf` and `mttr` is not given."""
    until: Duration | None = None
    """It strikes no more after this time."""
