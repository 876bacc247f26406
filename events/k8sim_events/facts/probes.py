"""Facts about an application that does not answer, and the probes that find it out."""

from typing import Literal, TypeAlias

from k8sim_events.facts.base import PodEvent
from k8sim_events.facts.pods import PodLost

ProbeKind: TypeAlias = Literal["Startup", "Liveness", "Readiness"]


class PodHung(PodLost):
    """Its main container runs on, and answers nothing."""

    def story(self) -> str:
        return "hung"


class PodReadyUnanswering(PodLost):
    """It follows at once on the PodReady of a pod whose application does not answer."""

    def story(self) -> str:
        return "was taken for Ready, though it does not answer: no readiness probe can tell"


class ProbeFailed(PodEvent):
    """Logged once, at its `failureThreshold`. A startup or liveness probe then kills."""

    container: str
    probe: ProbeKind
    failures: int
    problem: str

    def story(self) -> str:
        times = f" {self.failures} times" if self.failures > 1 else ""
        return f"failed its {self.probe.lower()} probe{times}: {self.problem}"


class ProbeErrored(PodEvent):
    """The probe names a port that its container lacks. It can neither pass nor fail."""

    container: str
    probe: ProbeKind
    port: str

    def story(self) -> str:
        return (
            f"cannot pass its {self.probe.lower()} probe: "
            f"its container {self.container} has no port named {self.port}"
        )
