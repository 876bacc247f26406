"""Facts about the control plane as a whole."""

from k8sim_events.facts.base import Event

CONTROL_PLANE = "ControlPlane/cluster"


class ControlPlaneFailed(Event):
    """Until it recovers, no object changes. What the log says of pods meanwhile is the truth."""

    reason: str = ""

    def story(self) -> str:
        return "went down" + (f": {self.reason}" if self.reason else "")


class ControlPlaneRecovered(Event):
    def story(self) -> str:
        return "came back, and its controllers started afresh"
