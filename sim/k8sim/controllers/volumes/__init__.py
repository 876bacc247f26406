"""Claims and volumes: matching, provisioning, binding and reclaiming."""

from k8sim.controllers.volumes.controller import VolumeController

__all__ = ["VolumeController"]
