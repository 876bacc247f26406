"""kube-scheduler on NumPy columns, and the interface for plugins of your own."""

from k8sim.scheduler.arrays import Mask, Rows, Score
from k8sim.scheduler.config import SchedulerConfig
from k8sim.scheduler.lineup import parse_config
from k8sim.scheduler.plugin import Checklist, Filter, Plugin, Reads, Rejection, Remedy, Wait
from k8sim.scheduler.plugins import register
from k8sim.scheduler.pods import PodInfo
from k8sim.scheduler.scheduler import Scheduler
from k8sim.scheduler.what_if import WhatIf

__all__ = [
    "Checklist",
    "Filter",
    "Mask",
    "Plugin",
    "PodInfo",
    "Reads",
    "Rejection",
    "Remedy",
    "Rows",
    "Scheduler",
    "SchedulerConfig",
    "Score",
    "Wait",
    "WhatIf",
    "parse_config",
    "register",
]
