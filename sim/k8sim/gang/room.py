"""Sums over the cluster that show, without an attempt, that a gang cannot fit."""

from collections.abc import Iterable

import numpy as np

from k8sim.gang.groups import Gang
from k8sim.plugins import Plugin
from k8sim_events.objects.pod_group import PodGroupSpec
from k8sim_events.objects.quantity import Amounts, amounts


def shortage(plugin: Plugin, gang: Gang, needs: PodGroupSpec) -> str:
    """Why `minResources` is not met, if it is not. Mirrors CheckClusterResource."""
    for name, wanted in amounts(needs.min_resources).items():
        held = sum(gang.members[ref].shape.requests.get(name, 0) for ref in gang.placed)
        if plugin.nodes.free(name, plugin.nodes.in_order()).sum() + held < wanted:
            return f"too little {name} is free for the minResources of pod group {gang.name}"
    return ""


def least_requests(gang: Gang, resources: Iterable[str]) -> Amounts:
    """What every member asks for at least."""
    requests = [member.shape.requests for member in gang.members.values()]
    least = {name: min(each.get(name, 0) for each in requests) for name in resources}
    return {name: amount for name, amount in least.items() if 0 < amount < 2**63}


def places_for(plugin: Plugin, requests: Amounts) -> float:
    """At most how many more pods of this size the nodes could take."""
    rows = plugin.nodes.in_order()
    fits = [plugin.nodes.free(name, rows) // amount for name, amount in requests.items()]
    return float(np.minimum.reduce(fits).clip(0).sum(dtype=float)) if fits else np.inf
