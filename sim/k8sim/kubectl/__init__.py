"""The kubectl commands that a scenario's steps are written in."""

from k8sim.kubectl.client import NODE, Kubectl, prepare
from k8sim.kubectl.session import CommandFailed

__all__ = ["NODE", "CommandFailed", "Kubectl", "prepare"]
