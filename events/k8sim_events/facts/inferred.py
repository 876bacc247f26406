"""Facts about owners that a dump's pods name and that are not simulated."""

from k8sim_events.facts.base import Event


class ControllerInferred(Event):
    """The subject, a custom resource, is no object of the state. Its pods have it as `workload`."""

    replicas: int
    """How many pods it had, and is taken to want from then on."""

    def story(self) -> str:
        return f"is taken to keep {self.replicas} pods running"
