"""What the autoscaler makes of devices. Mirrors its dynamicresources package."""

from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack, suppress

from msgspec.structs import replace

from k8sim.devices.allocation import TimedOut, Unanswerable
from k8sim.devices.claims import existing_claims, from_template, unmade
from k8sim.devices.fittings import Fittings
from k8sim.scheduler import PodInfo, Scheduler
from k8sim.scheduler.plugins.dynamic_resources import DynamicResources
from k8sim_events.objects.devices import Consumer, ResourceClaim, ResourceClaimStatus, ResourceSlice
from k8sim_events.objects.node import Node
from k8sim_events.state import LivePod


class Devices:
    """Changes for a sketch, each of which lasts until its `undo` is closed."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._state = scheduler.sim.state
        self._fittings = Fittings(scheduler.sim)
        found = (profile.plugins.get("DynamicResources") for profile in scheduler.profiles.values())
        self._plugins = [plugin for plugin in found if isinstance(plugin, DynamicResources)]

    def utilization(self, node: Node, pods: Iterable[LivePod]) -> float | None:
        """The share that the pods hold of its fullest pool; None if it has no pool of its own."""
        sizes = self._plugins[0].inventory.own_pools(node) if self._plugins else {}
        if not sizes:
            return None
        claims = (claim for pod in pods for claim in existing_claims(pod, self._state))
        allocations = filter(None, (claim.status.allocation for claim in claims))
        held = {result.id for each in allocations for result in each.devices.results}
        used = Counter((driver, pool) for driver, pool, _ in held)
        return max(used[pool] / max(1, size) for pool, size in sizes.items())

    def publish(self, node: Node, undo: ExitStack) -> None:
        """The slices of a node that is yet to join. In 1.34 it knows no attach limits of one."""
        for fitting in self._fittings.of(node):
            if isinstance(fitting, ResourceSlice):
                for plugin in self._plugins:
                    undo.enter_context(plugin.inventory.publishing(fitting))

    def forget(self, node: Node) -> None:
        """The devices that it reaches are looked up again."""
        for plugin in self._plugins:
            plugin.devices_changed(node.name)

    def release(self, pod: PodInfo, undo: ExitStack) -> None:
        """A claim that no other pod uses gives up its devices. Mirrors UnreservePodClaims."""
        for claim in self._plugins[0].claims(pod) if self._plugins else ():
            users = claim.status.reserved_for
            others = tuple(user for user in users if user.uid != pod.live.uid)
            if others != users:
                allocation = claim.status.allocation if others else None
                self._suppose(claim, ResourceClaimStatus(allocation, others), undo)

    def reserve(self, pod: PodInfo, row: int, undo: ExitStack) -> None:
        """The pod's claims take what they would get there, if they can all be served."""
        if not self._plugins:
            return
        plugin, live = self._plugins[0], pod.live
        claims = plugin.claims(pod)
        for entry in unmade(live, self._state):  # a DaemonSet's pod on a new node
            if claim := from_template(live, entry, self._state):
                claim.metadata.name = f"{live.workload}/{row}/{entry.name}"
                claims.append(claim)
        with suppress(TimedOut, Unanswerable):
            for claim, allocation in plugin.serve(claims, row):
                users = (*claim.status.reserved_for, Consumer("pods", live.name, live.uid))
                self._suppose(claim, ResourceClaimStatus(allocation, users), undo)

    def _suppose(self, claim: ResourceClaim, status: ResourceClaimStatus, undo: ExitStack) -> None:
        for plugin in self._plugins:
            undo.enter_context(plugin.inventory.supposing(claim, replace(claim, status=status)))
