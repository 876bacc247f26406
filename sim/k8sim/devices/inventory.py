"""The devices that each node can reach, and which of them are taken."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple
from weakref import WeakValueDictionary

from k8sim.devices.selection import Traits
from k8sim.engine import Simulation
from k8sim_events.facts import Event
from k8sim_events.facts.devices import DevicesAllocated, DevicesFreed
from k8sim_events.facts.objects import Annotated, ObjectCreated, ObjectDeleted, Reconfigured
from k8sim_events.objects.devices import (
    Allocation,
    DeviceId,
    ResourceClaim,
    ResourceSlice,
    SliceSpec,
)
from k8sim_events.objects.node import Node
from k8sim_events.objects.shape import digest

EDITS = (ObjectCreated, ObjectDeleted, Reconfigured)


class Offer(NamedTuple):
    id: DeviceId
    traits: Traits
    slice: SliceSpec


class ReachedPool(NamedTuple):
    """The slices of a pool's latest generation that one node can reach."""

    name: str
    offers: list[Offer]
    complete: bool


class Inventory:
    def __init__(self, sim: Simulation, changed: Callable[[str], None]) -> None:
        """`changed` is told the node whose devices changed; empty if it may be any."""
        self.taken: Counter[DeviceId] = Counter()
        self.supposed: dict[str, ResourceClaim] = {}
        """By ref, claims as they would be, for as long as someone asks what if."""
        self._changed = changed
        self._slices: dict[str, dict[str, tuple[SliceSpec, list[Offer]]]] = {}
        """By `nodeName`, which is empty for those that many nodes reach, and then by name."""
        self._homes: dict[tuple[str, str], Counter[str]] = {}
        """For each driver and pool, the `nodeName` of its slices."""
        self._filed: dict[str, SliceSpec] = {}
        self._traits: WeakValueDictionary[str, Traits] = WeakValueDictionary()
        self._allocations: dict[str, Allocation] = {}
        sim.on((*EDITS, Annotated), self._slice_changed, kind="ResourceSlice")
        sim.on((*EDITS, DevicesAllocated, DevicesFreed), self._claim_changed, kind="ResourceClaim")

    def pools(self, node: Node) -> list[ReachedPool]:
        """Mirrors GatherPools. Its order is left to chance; ours is by name."""
        reached = self._slices.get(node.name, {}) | {
            name: (spec, offers)
            for name, (spec, offers) in self._slices.get("", {}).items()
            if spec.all_nodes
            or (spec.node_selector and spec.node_selector.matches(node.name, node.labels))
        }
        by_pool: dict[tuple[str, str], list[tuple[SliceSpec, list[Offer]]]] = {}
        for _, (spec, offers) in sorted(reached.items()):
            by_pool.setdefault((spec.driver, spec.pool.name), []).append((spec, offers))
        pools = []
        for key, slices in sorted(by_pool.items()):
            newest = max((spec.pool for spec, _ in slices), key=lambda pool: pool.generation)
            current = [each for spec, each in slices if spec.pool.generation == newest.generation]
            offers = [offer for each in current for offer in each]
            complete = len(current) == newest.resource_slice_count
            pools.append(ReachedPool("/".join(key), offers, complete))
        return pools

    def own_pools(self, node: Node) -> Counter[tuple[str, str]]:
        """By driver and pool, how many devices there are in the slices that name the node."""
        sizes: Counter[tuple[str, str]] = Counter()
        for spec, offers in self._slices.get(node.name, {}).values():
            sizes[spec.driver, spec.pool.name] += len(offers)
        return sizes

    @contextmanager
    def publishing(self, published: ResourceSlice) -> Iterator[None]:
        self._file(published)
        try:
            yield
        finally:
            self._unfile(published.name)

    @contextmanager
    def supposing(self, claim: ResourceClaim, instead: ResourceClaim) -> Iterator[None]:
        outermost = claim.ref not in self.supposed
        self._exchange(claim, instead)
        try:
            yield
        finally:
            self._exchange(instead, claim)
            if outermost:
                del self.supposed[claim.ref]

    def hold(self, allocations: Iterable[Allocation], sign: int) -> None:
        """Count devices as taken, or with -1 take that back."""
        for allocation in allocations:
            for result in allocation.devices.results:
                if not result.admin_access:
                    self.taken[result.id] += sign
                    if not self.taken[result.id]:
                        del self.taken[result.id]
                    for home in self._homes.get((result.driver, result.pool), ()):
                        self._changed(home)

    def _claim_changed(self, event: Event, claim: ResourceClaim) -> None:
        if before := self._allocations.pop(claim.ref, None):
            self.hold([before], -1)
        if (now := claim.status.allocation) and not isinstance(event, ObjectDeleted):
            self._allocations[claim.ref] = now
            self.hold([now], 1)

    def _exchange(self, old: ResourceClaim, new: ResourceClaim) -> None:
        self.supposed[new.ref] = new
        self.hold(filter(None, [old.status.allocation]), -1)
        self.hold(filter(None, [new.status.allocation]), 1)

    def _slice_changed(self, event: Event, published: ResourceSlice) -> None:
        if isinstance(event, ObjectDeleted) or published.is_pattern:
            self._unfile(published.name)
        else:
            self._file(published)

    def _unfile(self, name: str) -> None:
        if before := self._filed.pop(name, None):
            del self._slices[before.node_name][name]
            self._homes[before.driver, before.pool.name] -= Counter([before.node_name])
            self._changed(before.node_name)

    def _file(self, published: ResourceSlice) -> None:
        name = published.name
        self._unfile(name)
        spec = self._filed[name] = published.detached().spec
        offers = []
        for device in spec.devices:
            looks = digest((spec.driver, device.attributes, device.capacity))
            traits = self._traits.setdefault(looks, Traits(spec.driver, device))
            offers.append(Offer((spec.driver, spec.pool.name, device.name), traits, spec))
        self._slices.setdefault(spec.node_name, {})[name] = spec, offers
        self._homes.setdefault((spec.driver, spec.pool.name), Counter())[spec.node_name] += 1
        self._changed(spec.node_name)
