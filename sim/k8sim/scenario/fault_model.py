"""Faults, as a scenario states them."""

from msgspec import field

from k8sim.engine.distributions import Distribution
from k8sim.scenario.part import Duration, Part


class Fail(Part, kw_only=True):
    """A power cut."""

    nodes: tuple[str, ...] = ()
    selector: str | None = None
    duration: Duration | None = field(name="for", default=None)
    """None: for good."""


class Fault(Part, kw_only=True):
    """Strikes each selected node on its own. A plain duration is the mean of an exponential."""

    fail: Fail
    mtbf: str | Distribution
    mttr: str | Distribution
