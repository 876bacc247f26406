"""Facts about node autoscaling. A group's ref is `NodeGroup/<name>`."""

from k8sim_events.durations import format_duration
from k8sim_events.facts.base import Event, ObjectEvent, PodEvent
from k8sim_events.wording import counted

AUTOSCALER = "Autoscaler/nodes"


class ScaleUpRequested(Event):
    """The cause of the NodeJoined events that follow from it."""

    before: int
    size: int
    """With the nodes that are yet to join, like `before`."""
    most: int
    reason: str

    def story(self) -> str:
        return f"was scaled from {self.before} to {self.size} (max {self.most}) {self.reason}"


class ScaleUpFailed(Event):
    nodes: int
    reason: str
    backoff: int

    def story(self) -> str:
        return (
            f"did not get {counted(self.nodes, 'node')}: {self.reason}; "
            f"it is not tried again for {format_duration(self.backoff)}"
        )


class ScaleUpBlocked(PodEvent):
    """Logged for one of the pods that are alike, when the reasons change."""

    message: str
    workload: str = ""

    def story(self) -> str:
        return f"didn't trigger scale-up: {self.message}"


class NodeUnneeded(ObjectEvent):
    utilization: float

    def story(self) -> str:
        return f"became unneeded, with {self.utilization:.0%} requested and room elsewhere"


class NodeNeeded(ObjectEvent):
    """It was unneeded or blocked, and is no longer under the threshold."""

    def story(self) -> str:
        return "is no longer a candidate for scale-down"


class ScaleDownBlocked(ObjectEvent):
    """A node under the threshold must stay. Logged when the reason changes."""

    reason: str

    def story(self) -> str:
        return f"cannot be scaled down: {self.reason}"


class ScaleDownStarted(ObjectEvent):
    group: str
    pods: int

    def story(self) -> str:
        load = f"{counted(self.pods, 'pod')} to move" if self.pods else "empty"
        return f"was chosen for scale-down ({load})"


class ScaleDownFailed(ScaleDownBlocked):
    def story(self) -> str:
        return f"was kept after all: {self.reason}"


class NodeRetired(ObjectEvent):
    """Its machine is given back. NodeDeleted follows."""

    group: str
    repair: bool = False

    def story(self) -> str:
        why = "to be replaced, as it was not Ready" if self.repair else "by the autoscaler"
        return f"was taken out of {self.group} {why}"


class AutoscalerHalted(Event):
    unready: int
    nodes: int

    def story(self) -> str:
        return f"halted, as {self.unready} of {self.nodes} nodes are not Ready"


class AutoscalerResumed(Event):
    def story(self) -> str:
        return "resumed"
