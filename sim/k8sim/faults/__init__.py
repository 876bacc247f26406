"""What goes wrong in a cluster: once, as a step, or again and again at random."""

from k8sim.faults.faults import Faults

__all__ = ["Faults"]
