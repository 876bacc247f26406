"""The registry of plugins: Kubernetes' own under their own names, and those that users add."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from k8sim.scheduler.plugin import Plugin
from k8sim.scheduler.plugins.balanced_allocation import NodeResourcesBalancedAllocation
from k8sim.scheduler.plugins.default_preemption import DefaultPreemption
from k8sim.scheduler.plugins.dynamic_resources import DynamicResources
from k8sim.scheduler.plugins.image_locality import ImageLocality
from k8sim.scheduler.plugins.inter_pod_affinity import InterPodAffinity
from k8sim.scheduler.plugins.node_affinity import NodeAffinity
from k8sim.scheduler.plugins.node_ports import NodePorts
from k8sim.scheduler.plugins.node_resources_fit import NodeResourcesFit
from k8sim.scheduler.plugins.node_unschedulable import NodeUnschedulable
from k8sim.scheduler.plugins.node_volume_limits import NodeVolumeLimits
from k8sim.scheduler.plugins.pod_topology_spread import PodTopologySpread
from k8sim.scheduler.plugins.priority_sort import PrioritySort
from k8sim.scheduler.plugins.scheduling_gates import SchedulingGates
from k8sim.scheduler.plugins.taint_toleration import TaintToleration
from k8sim.scheduler.plugins.volume_binding import VolumeBinding
from k8sim.scheduler.plugins.volume_restrictions import VolumeRestrictions
from k8sim.scheduler.plugins.volume_zone import VolumeZone
from k8sim_events.errors import InputError

P = TypeVar("P", bound=type[Plugin])

ENTRY_POINTS = "k8sim.scheduler_plugins"

DEFAULTS = {
    "SchedulingGates": 1,
    "PrioritySort": 1,
    "NodeUnschedulable": 1,
    "NodeName": 1,
    "TaintToleration": 3,
    "NodeAffinity": 2,
    "NodePorts": 1,
    "NodeResourcesFit": 1,
    "VolumeRestrictions": 1,
    "NodeVolumeLimits": 1,
    "VolumeBinding": 1,
    "VolumeZone": 1,
    "PodTopologySpread": 2,
    "InterPodAffinity": 2,
    "DynamicResources": 1,
    "DefaultPreemption": 1,
    "NodeResourcesBalancedAllocation": 1,
    "ImageLocality": 1,
    "DefaultBinder": 1,
}
"""The default profile in order, with the weights of the scores."""

WITHOUT_EFFECT = ("NodeName", "DefaultBinder")
"""A pod that names its node never reaches the scheduler, and binding is the scheduler's own."""

_registry: dict[str, type[Plugin]] = {
    kind.__name__: kind
    for kind in (
        SchedulingGates,
        PrioritySort,
        NodeUnschedulable,
        TaintToleration,
        NodeAffinity,
        NodePorts,
        NodeResourcesFit,
        VolumeRestrictions,
        NodeVolumeLimits,
        VolumeBinding,
        VolumeZone,
        PodTopologySpread,
        InterPodAffinity,
        DynamicResources,
        DefaultPreemption,
        NodeResourcesBalancedAllocation,
        ImageLocality,
    )
}


def register(kind: P) -> P:
    """Make a plugin known by its class name, in place of any before. Also a decorator."""
    if not (isinstance(kind, type) and issubclass(kind, Plugin)):
        raise TypeError(f"{kind!r} is not a subclass of k8sim.plugins.Plugin")
    _registry[kind.__name__] = kind
    return kind


@contextmanager
def registered(kind: type[Plugin]) -> Iterator[None]:
    """Like `register`, until the block ends."""
    before = _registry.get(kind.__name__)
    register(kind)
    try:
        yield
    finally:
        del _registry[kind.__name__]
        if before:
            register(before)


def is_built_in(kind: type[Plugin]) -> bool:
    """Whether it is this product's version of one of Kubernetes' own."""
    return kind.__name__ in DEFAULTS and kind.__module__.startswith("k8sim.")


def find(name: str) -> type[Plugin] | None:
    if name not in _registry and name not in DEFAULTS:
        from importlib.metadata import entry_points  # slow to import

        for entry in entry_points(group=ENTRY_POINTS, name=name):
            try:
                loaded = register(entry.load())
            except Exception as error:
                raise InputError(f"plugin {name}: cannot load {entry.value}: {error}") from error
            if loaded.__name__ != name:
                raise InputError(f"plugin {name}: call its entry point {loaded.__name__}")
    return _registry.get(name)


def known_names() -> list[str]:
    from importlib.metadata import entry_points

    return [*DEFAULTS, *_registry, *sorted(entry_points(group=ENTRY_POINTS).names)]
