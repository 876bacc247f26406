"""The part of the trace model that is Kubernetes objects, and not rows."""

from datetime import datetime
from typing import Literal, NamedTuple

import msgspec

from k8sim.kubelet.behaviour import Script
from k8sim.manifests.bundle import Bundle
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.node import OUT_OF_SERVICE
from k8sim_events.objects.placement import Taint


class Change(msgspec.Struct):
    """What a person or an outside system did."""

    time_us: int
    verb: Literal["apply", "delete", "evict", "drain"]
    manifest: Manifest
    workload: str = ""
    """For a controller's pod, whose namesake the replay may lack."""


class Readiness(NamedTuple):
    time_us: int
    workload: str
    step: int
    """1 for a pod that became Ready, -1 for one that ceased to be."""


class Recording(msgspec.Struct):
    """Everything in it is redacted."""

    start: datetime
    cluster: Bundle
    """What was there before."""
    changes: list[Change]
    scripts: dict[str, list[Script]]
    """By the ref of a workload or a bare pod, the courses that its pods took in turn."""
    readiness: list[Readiness] = []
    """What came of it all, to compare the replay with."""


def is_outside(taint: Taint) -> bool:
    """Whether someone other than the node controller put it there."""
    return taint.key == OUT_OF_SERVICE or not taint.key.startswith("node.kubernetes.io/")
