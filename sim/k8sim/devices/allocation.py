"""Finds devices on one node for all of a pod's claims: first fit, with backtracking.

The answer is that of the structured allocator in Kubernetes 1.34. The search is shorter: it tries
no set of devices twice, and no device that is as good as one that has just failed.
"""

from collections.abc import Container, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from k8sim.devices.inventory import Offer, ReachedPool
from k8sim_events.objects.devices import (
    MOST_DEVICES,
    AllocatedDevice,
    AllocatedDevices,
    Allocation,
    Ask,
    DeviceClass,
    DeviceId,
    ExactRequest,
    ResourceClaim,
)
from k8sim_events.objects.placement import NodeSelector, NodeSelectorTerm
from k8sim_events.objects.selectors import Requirement

_MOST_STEPS = 100_000
"""Stands for upstream's ten seconds."""


class Unanswerable(Exception):
    """An error that ends the pod's whole attempt, whatever other nodes offer."""


class TimedOut(Exception):
    pass


class _Way(NamedTuple):
    """One way to satisfy a request, on this node."""

    claim: ResourceClaim
    name: str
    wanted: int
    whole: bool
    """Whether it asks for all that it selects."""
    admin: bool
    candidates: dict[DeviceId, tuple[Offer, str]]
    """Those selected, or with the error that selecting them would meet."""
    constraints: dict[Hashable, str]
    """The attributes that must match."""


def allocate(
    claims: Sequence[ResourceClaim],
    classes: Mapping[str, DeviceClass],
    pools: Sequence[ReachedPool],
    taken: Container[DeviceId],
) -> list[Allocation] | None:
    """One allocation for each claim, or None if they cannot all be served."""
    requests = []
    for claim in claims:
        own = [
            [_way(claim, name, ask, classes, pools) for name, ask in request.ways.items()]
            for request in claim.spec.devices.requests
        ]
        for ways in own:
            # Kubernetes 1.34 answers a second All with what it selected for the first.
            if len(ways) > 1 and ways[0].whole and ways[1].whole:
                ways[1] = ways[1]._replace(wanted=ways[0].wanted, candidates=ways[0].candidates)
        fewest = sum(min((way.wanted for way in ways), default=0) for ways in own)
        if fewest > MOST_DEVICES:
            raise Unanswerable(
                f"claim {_called(claim)}: number of requested devices {fewest} exceeds the claim"
                f" limit of {MOST_DEVICES}"
            )
        requests += own
    search = _Search(requests, taken)
    if not search.satisfy(0):
        return None
    return [_allocation([each for each in search.chosen if each[0].claim is c]) for c in claims]


class _Search:
    def __init__(self, requests: list[list[_Way]], taken: Container[DeviceId]) -> None:
        self.chosen: list[tuple[_Way, Offer]] = []
        self._requests = requests
        self._taken = taken
        self._steps = 0

    def satisfy(self, index: int) -> bool:
        """Choose devices for this request and all after it."""
        if index == len(self._requests):
            return True
        return any(self._follow(index, way, 0) for way in self._requests[index])

    def _follow(self, index: int, way: _Way, start: int) -> bool:
        """Choose this way's devices from the `start`th on, and those of later requests."""
        wanted = way.wanted - start
        held = sum(other.claim is way.claim for other, _ in self.chosen)
        if not way.wanted or held + wanted > MOST_DEVICES:
            return False
        if way.whole and wanted:
            return self._take_all(index, way, start)
        return self._pick(index, way, list(way.candidates.values()), wanted)

    def _pick(self, index: int, way: _Way, offers: list[tuple[Offer, str]], wanted: int) -> bool:
        if not wanted:
            return self.satisfy(index + 1)
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise TimedOut
        failed: set[Hashable] = set()
        for position, (offer, error) in enumerate(offers):
            if not self._is_free(way, offer):
                continue
            if error:
                raise Unanswerable(error)
            if not self._matches(way, offer) or (failed and self._role(offer) in failed):
                continue
            self.chosen.append((way, offer))
            if self._pick(index, way, offers[position + 1 :], wanted - 1):
                return True
            self.chosen.pop()
            failed.add(self._role(offer))
        return False

    def _take_all(self, index: int, way: _Way, start: int) -> bool:
        """One device, and then the rest.

        Kubernetes 1.34 takes the rest from the request's first alternative, whichever this is.
        """
        offer, _ = list(way.candidates.values())[start]
        if not self._is_free(way, offer):
            return False
        if not self._matches(way, offer):
            raise Unanswerable(
                f"claim {_called(way.claim)}, request {way.name.rpartition('/')[2]}: cannot add"
                f" device {'/'.join(offer.id)} because a claim constraint would not be satisfied"
            )
        self.chosen.append((way, offer))
        if self._follow(index, self._requests[index][0], start + 1):
            return True
        self.chosen.pop()
        return False

    def _is_free(self, way: _Way, offer: Offer) -> bool:
        """Admin access shares a device with other claims, though not within its own."""
        users = [other for other, chosen in self.chosen if chosen is offer]
        if way.admin:
            return not any(other.claim is way.claim for other in users)
        return not users and offer.id not in self._taken

    def _matches(self, way: _Way, offer: Offer) -> bool:
        for constraint, name in way.constraints.items():
            value = offer.traits.attribute(name)
            first = next((o for w, o in self.chosen if constraint in w.constraints), offer)
            if value is None or value != first.traits.attribute(name):
                return False
        return True

    def _role(self, offer: Offer) -> Hashable:
        """Equal for devices that could change places in any solution."""
        return tuple(
            (
                offer.id in way.candidates
                and (way.candidates[offer.id][1], way.whole and offer.id),
                self._is_free(way, offer),
                *map(offer.traits.attribute, way.constraints.values()),
            )
            for ways in self._requests
            for way in ways
        )


def _way(
    claim: ResourceClaim,
    name: str,
    ask: Ask,
    classes: Mapping[str, DeviceClass],
    pools: Sequence[ReachedPool],
) -> _Way:
    whole = ask.allocation_mode == "All"
    selectors = [
        (f"{owner}: selector #{number}", selector.cel.expression)
        for owner, listed in (
            (f"class {ask.device_class_name}", classes[ask.device_class_name].spec.selectors),
            (f"claim {_called(claim)}", ask.selectors),
        )
        for number, selector in enumerate(listed)
    ]
    candidates = {}
    for pool in pools:
        if whole and not pool.complete:
            raise Unanswerable(
                f"claim {_called(claim)}, request {name.rpartition('/')[2]}: asks for all devices,"
                f" but resource pool {pool.name} is currently being updated"
            )
        for offer, error in _selected(pool, selectors):
            if whole and error:
                raise Unanswerable(error)
            candidates[offer.id] = offer, error
    constraints: dict[Hashable, str] = {
        (claim.name, number): each.match_attribute
        for number, each in enumerate(claim.spec.devices.constraints)
        if each.match_attribute
        and (not each.requests or name in each.requests or name.partition("/")[0] in each.requests)
    }
    admin = isinstance(ask, ExactRequest) and bool(ask.admin_access)
    count = len(candidates) if whole else ask.count
    return _Way(claim, name, count, whole, admin, candidates, constraints)


def _selected(pool: ReachedPool, selectors: list[tuple[str, str]]) -> Iterator[tuple[Offer, str]]:
    for offer in pool.offers:
        for place, expression in selectors:
            verdict = offer.traits.verdict(expression)
            if isinstance(verdict, str):
                yield offer, f"{place}: CEL runtime error: {verdict}"
            if verdict is not True:
                break
        else:
            yield offer, ""


def _allocation(chosen: list[tuple[_Way, Offer]]) -> Allocation:
    results = (AllocatedDevice(way.name, *offer.id, way.admin or None) for way, offer in chosen)
    return Allocation(AllocatedDevices(tuple(results)), _reach([offer for _, offer in chosen]))


def _reach(offers: list[Offer]) -> NodeSelector | None:
    """The nodes that reach all of these devices. Mirrors createNodeSelector."""
    terms: list[NodeSelectorTerm] = []
    for offer in offers:
        if node := offer.slice.node_name:
            only = Requirement("metadata.name", "In", (node,))
            return NodeSelector((NodeSelectorTerm(match_fields=(only,)),))
        if offer.slice.node_selector:
            terms += offer.slice.node_selector.node_selector_terms
    labels = dict.fromkeys(rule for term in terms for rule in term.match_expressions)
    fields = dict.fromkeys(rule for term in terms for rule in term.match_fields)
    return NodeSelector((NodeSelectorTerm(tuple(labels), tuple(fields)),)) if terms else None


def _called(claim: ResourceClaim) -> str:
    return f"{claim.namespace}/{claim.name}"
