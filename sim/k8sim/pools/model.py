"""A node pool, as a scenario states it."""

from typing import Annotated

from msgspec import Meta, field

from k8sim.engine.distributions import Span
from k8sim.part import Duration, Part
from k8sim_events.objects.node import ATTACH_LIMITS
from k8sim_events.objects.quantity import ResourceList

PRICE = "sim/price"
MOST_NODES = 100_000

Nodes = Annotated[int, Meta(ge=0, le=MOST_NODES)]
DriverName = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9.-]{0,62}$")]


class Shortage(Part, kw_only=True):
    """A spell in which the cloud has no such machine to give."""

    at: Duration = 0
    duration: Duration | None = field(name="for", default=None)
    """None: for good."""
    zones: tuple[str, ...] = ()
    """By default, all."""
    silent: bool = False
    """The cloud reports no error, so the autoscaler waits for `max-node-provision-time`."""


class Scaling(Part, kw_only=True):
    """What a node pool and a group of a dump's nodes have in common."""

    min: Nodes = 0
    max: Nodes | None = None
    """Turns autoscaling on. Like `min`, it is for all zones together, and dealt out over them."""
    boot: Span | None = None
    """From asking for a node until it joins. By default, 3m."""
    out_of_stock: tuple[Shortage, ...] = ()
    repair_after: Duration | None = None
    """The cloud replaces a node that has not been Ready for this long."""
    price: Annotated[float, Meta(ge=0)] | None = None
    """For one node and one hour."""
    attach_limits: dict[DriverName, Annotated[int, Meta(ge=0, le=2**31 - 1)]] = {}
    """How many volumes of each CSI driver a node can have."""

    @property
    def node_annotations(self) -> dict[str, str]:
        """How its nodes carry their price and their attach limits."""
        limits = ",".join(f"{driver}={count}" for driver, count in self.attach_limits.items())
        given = {PRICE: "" if self.price is None else str(self.price), ATTACH_LIMITS: limits}
        return {key: value for key, value in given.items() if value}


class NodePool(Scaling, kw_only=True):
    """Nodes `<pool>-1`, `<pool>-2`, ..., dealt out over the zones in turn."""

    pool: str = "node"
    count: Nodes
    size: ResourceList
    """What each node has allocatable. `pods` is 110 unless given."""
    zones: tuple[str, ...] = ()
    labels: dict[str, str] = {}
    taints: tuple[str | dict[str, str], ...] = ()
    """As kubectl writes them, `key=value:NoSchedule`, or as a Node does."""
