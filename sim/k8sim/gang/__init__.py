"""Gang scheduling: a group's pods are bound together, or not at all."""

from k8sim.gang.coscheduling import Coscheduling
from k8sim.gang.groups import mention_idle_groups

__all__ = ["Coscheduling", "mention_idle_groups"]
