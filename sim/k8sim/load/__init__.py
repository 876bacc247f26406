"""The requests that workloads are sent, and what serving them costs."""

from k8sim.load.model import Load, RateStep, ResolvedLoad, Wave
from k8sim.load.resolve import resolve_loads
from k8sim.load.sharing import Balancer, Loads

__all__ = ["Balancer", "Load", "Loads", "RateStep", "ResolvedLoad", "Wave", "resolve_loads"]
