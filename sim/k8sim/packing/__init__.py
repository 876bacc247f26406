"""GPU sharing by device, the policies that pack it, and the study that compares them."""

from k8sim.packing.gpu_share import GpuShare
from k8sim.packing.study import POLICIES, PackingResult, packing_study

__all__ = ["POLICIES", "GpuShare", "PackingResult", "packing_study"]
