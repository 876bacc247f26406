"""How nodes and pods state their GPUs."""

from k8sim_events.objects.node import Node
from k8sim_events.objects.quantity import Amounts, amounts

WHOLE = 1000
"""One device, in the thousandths in which shares are counted."""

GPU_MILLI = "sim/gpu-milli"
"""A node offers 1000 a device. A pod asks for a part of one device, or for whole ones."""
GPU = "nvidia.com/gpu"
GPU_MODEL = "nvidia.com/gpu.product"
DEVICES = "gpu-share/devices"
"""The annotation that lists a bound pod's devices, from 0: `2,3`."""


def share_of(requests: Amounts) -> int:
    """In thousandths, over all its devices."""
    return requests.get(GPU_MILLI, 0) + WHOLE * requests.get(GPU, 0)


def devices_of(node: Node) -> int:
    """A node that offers both resources offers the same devices in two ways."""
    offer = amounts(node.status.allocatable)
    return max(offer.get(GPU_MILLI, 0) // WHOLE, offer.get(GPU, 0))
