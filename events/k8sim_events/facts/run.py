"""Facts about the run itself: its start, its steps, and what it could not simulate."""

from k8sim_events.facts.base import Event
from k8sim_events.state import State

RUN = "Run/scenario"


class ClusterLoaded(Event):
    """The root cause of all that is there at time 0."""

    summary: str
    uid_salt: int = 0
    """Keeps new uids apart from those in a dump of an earlier run."""

    def apply(self, state: State) -> None:
        state.uid_salt = self.uid_salt

    def story(self) -> str:
        return f"loaded its starting cluster: {self.summary}"


class ClockStarted(Event):
    """The starting cluster has settled. Nothing before this counts as downtime."""

    def apply(self, state: State) -> None:
        state.settled = True

    def story(self) -> str:
        return "started its clock"


class WarmUpEnded(Event):
    """It is 0s. What random faults did before, at negative times, is not measured."""

    def story(self) -> str:
        return "ended its warm-up"


class NoticeRaised(Event):
    """Something that could change the result is not simulated, or was assumed."""

    message: str

    def story(self) -> str:
        return self.message


class StepStarted(Event):
    """Its subject is `Step/<number>`; inside another step, `Step/<number>.<number>`."""

    text: str

    def story(self) -> str:
        return f"started: {self.text}"


class StepSucceeded(Event):
    """Its cause is the step's start."""

    def story(self) -> str:
        return "succeeded"


class StepFailed(Event):
    """Its cause is the step's start."""

    message: str

    def story(self) -> str:
        return f"failed: {self.message}"


class FaultStruck(Event):
    """A random fault, whose subject is `Fault/<number>`, came due."""

    text: str

    def story(self) -> str:
        return f"struck: {self.text}"
