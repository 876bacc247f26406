"""The clock, `emit`, and what processes sleep on."""

from k8sim.engine.client import Client
from k8sim.engine.settings import Settings
from k8sim.engine.simulation import Process, Simulation, Timer
from k8sim.engine.work_queue import WorkQueue

__all__ = ["Client", "Process", "Settings", "Simulation", "Timer", "WorkQueue"]
