"""The kubectl commands that a scenario's steps are written in."""

from k8sim.kubectl.client import NODE, Kubectl, prepare
from k8sim.kubectl.session import NO_SERVER, CommandFailed

__all__ = ["NODE", "NO_SERVER", "CommandFailed", "Kubectl", "prepare"]
