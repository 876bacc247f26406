"""Which group to grow, of those that would help. An expander scores each; the lowest wins."""

import math
import re
from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

from k8sim.engine import Simulation
from k8sim.node_autoscaler.groups import Group, gpus
from k8sim.node_autoscaler.model import AutoscalerConfig
from k8sim_events.objects.quantity import Amounts
from k8sim_events.state import LivePod

_CORE_PRICE, _GIB_PRICE, _GPU_PRICE = 0.033174, 0.004446, 0.7
"""What the price expander takes requests to be worth for an hour: Compute Engine's figures."""
_STABILIZER = {"cpu": 500, "memory": 500 * 2**20}
_CLUSTER_SIZES = (2, 6, 20, 60, 200)
"""The preferred node has one core, and twice as many past each of these."""
_GPU_UNFITNESS = 1000


class Option(NamedTuple):
    group: Group
    nodes: int
    pods: list[LivePod]
    """Those that the new nodes would hold."""


def expander_names(config: AutoscalerConfig) -> list[str]:
    return [name.strip() for name in config.expander.split(",")]


def choose(options: list[Option], config: AutoscalerConfig, sim: Simulation) -> Option:
    """Each expander passes its ties to the next, and chance settles the last."""
    for name in expander_names(config):
        scores = [EXPANDERS[name](each, config, len(sim.state.nodes)) for each in options]
        best = min(scores)
        options = [each for each, score in zip(options, scores, strict=True) if score == best]
    return sim.stream("node-autoscaler/expander").choice(options)


def _waste(option: Option, config: AutoscalerConfig, cluster_size: int) -> float:
    """The idle share of CPU plus that of memory, as upstream's code has it."""
    capacity = option.group.capacity
    return sum(
        1 - sum(pod.shape.requests.get(name, 0) for pod in option.pods) / offered
        for name in ("cpu", "memory")
        if (offered := capacity.get(name, 0) * option.nodes)
    )


def _priority(option: Option, config: AutoscalerConfig, cluster_size: int) -> float:
    assert isinstance(config.priorities, dict)
    matched = (
        -int(priority)
        for priority, patterns in config.priorities.items()
        if any(re.search(pattern, option.group.name) for pattern in patterns)
    )
    return min(matched, default=math.inf)


def _price(option: Option, config: AutoscalerConfig, cluster_size: int) -> float:
    """Cost over the pods' worth, times how far the node is from the size that suits the cluster."""
    capacity, steady = option.group.capacity, _worth(_STABILIZER)
    cost = (option.group.price or 0) * option.nodes
    ratio = (cost + steady) / (sum(_worth(pod.shape.requests) for pod in option.pods) + steady)
    if gpus(capacity):
        return ratio * _GPU_UNFITNESS
    size = max(1, capacity.get("cpu", 0)) / (1000 << bisect_left(_CLUSTER_SIZES, cluster_size))
    # The more nodes are needed, the less their size matters.
    return ratio * (1 + (max(size, 1 / size) - 1) * (1 - math.tanh((option.nodes - 1) / 15)))


def _worth(requests: Amounts) -> float:
    return (
        requests.get("cpu", 0) / 1000 * _CORE_PRICE
        + requests.get("memory", 0) / 2**30 * _GIB_PRICE
        + sum(requests[name] for name in gpus(requests)) * _GPU_PRICE
    )


EXPANDERS: dict[str, Callable[[Option, AutoscalerConfig, int], float]] = {
    "least-waste": _waste,
    "priority": _priority,
    "price": _price,
    "most-pods": lambda option, *_: -len(option.pods),
    "least-nodes": lambda option, *_: option.nodes,
    "random": lambda *_: 0,
}
