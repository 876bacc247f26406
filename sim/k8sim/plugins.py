"""All that the author of a scheduler plugin imports. See docs/plugins.md."""

from k8sim.scheduler import (
    Checklist,
    Filter,
    Mask,
    Plugin,
    PodInfo,
    Reads,
    Rejection,
    Remedy,
    Rows,
    Scheduler,
    Score,
    Wait,
    WhatIf,
    register,
)
from k8sim.scheduler.arrays import Array, share_of_highest
from k8sim.scheduler.nodes import Ledger
from k8sim.scheduler.plugin import Scorer
from k8sim.scheduler.plugins import find, registered
from k8sim_events.durations import HOUR, MINUTE, SECOND

__all__ = [
    "HOUR",
    "MINUTE",
    "SECOND",
    "Array",
    "Checklist",
    "Filter",
    "Ledger",
    "Mask",
    "Plugin",
    "PodInfo",
    "Reads",
    "Rejection",
    "Remedy",
    "Rows",
    "Scheduler",
    "Score",
    "Scorer",
    "Wait",
    "WhatIf",
    "find",
    "register",
    "registered",
    "share_of_highest",
]
