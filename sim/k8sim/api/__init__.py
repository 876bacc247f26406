"""The API server: defaulting, validation, admission and eviction."""

from k8sim.api.errors import Refused
from k8sim.api.server import Api

__all__ = ["Api", "Refused"]
