"""What the scheduler reads from a pod's spec, worked out once for each shape."""

import msgspec

from k8sim_events.objects.pod import PodSpec
from k8sim_events.objects.quantity import Amounts, amounts
from k8sim_events.objects.requests import add_amounts, containers_total
from k8sim_events.objects.shape import Shape

STAND_INS = {"cpu": 100, "memory": 200 * 2**20}
"""What NodeResourcesFit's score charges a container that states no request."""
MOST = 2**56
"""Larger amounts (72 PB) count as this, so that a hundred times one fits in 64 bits."""

_encode = msgspec.msgpack.Encoder().encode


class Demand:
    __slots__ = ("constraints", "incoming", "once_placed", "requests")

    def __init__(self, shape: Shape) -> None:
        spec = shape.spec
        containers = spec.init_containers + spec.containers
        self.requests = {"pods": 1, **countable(shape.requests)}
        self.incoming = self.requests
        """With stand-ins, as the pod is scored."""
        self.once_placed = self.requests
        """With stand-ins, as it weighs on later pods' scores. Mirrors calculateResource."""
        if spec.resources or not all(
            STAND_INS.keys() <= container.resources.requests.keys() for container in containers
        ):
            self.incoming = self.once_placed = _with_stand_ins(spec, STAND_INS, {})
        if spec.resources and spec.resources.requests:
            unstated = {k: v for k, v in STAND_INS.items() if k not in shape.requests}
            self.once_placed = _with_stand_ins(spec, unstated, amounts(spec.resources.requests))
        self.constraints = _encode(
            (
                spec.node_selector,
                spec.affinity,
                spec.tolerations,
                spec.topology_spread_constraints,
                spec.scheduler_name,
                spec.priority,
                spec.preemption_policy,
                len(spec.init_containers),
                [(each.image, each.ports, each.restart_policy) for each in containers],
            )
        )
        """Equal for specs that are placed by the same rules, whatever they request."""


def countable(resources: Amounts) -> Amounts:
    return {name: min(amount, MOST) for name, amount in resources.items() if amount > 0}


def _with_stand_ins(spec: PodSpec, stand_ins: Amounts, pod_level: Amounts) -> Amounts:
    total = containers_total(spec, lambda each: stand_ins | amounts(each.resources.requests))
    return {"pods": 1, **countable(add_amounts(total | pod_level, amounts(spec.overhead)))}
