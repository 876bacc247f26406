"""The truth about a node, which the control plane learns late or never."""

from typing import Literal

import msgspec

from k8sim_events.durations import SECOND

HEARTBEAT = 10 * SECOND

Fault = Literal["power", "network", "kubelet"]
"""A power cut; a partition, through which pods keep running; a kubelet that reports NotReady."""


class Machine(msgspec.Struct):
    heartbeat_origin: int
    """The time of one heartbeat. The others follow at a fixed period while it is reachable."""
    faults: tuple[Fault, ...] = ()

    @property
    def powered(self) -> bool:
        return "power" not in self.faults

    @property
    def reachable(self) -> bool:
        return self.powered and "network" not in self.faults
