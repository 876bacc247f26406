"""Facts about disruption budgets, evictions and the end of a namespace."""

from k8sim_events.facts.base import ObjectEvent, PodEvent
from k8sim_events.objects.grouping import Namespace
from k8sim_events.objects.meta import Condition
from k8sim_events.objects.policy import BudgetStatus, PodDisruptionBudget
from k8sim_events.state import State


class BudgetAssessed(ObjectEvent):
    """Logged when a figure changes."""

    healthy: int
    desired: int
    expected: int
    allowed: int
    failure: str = ""
    """Why the pods could not be counted. The other figures then stay, and none may go."""

    def change(self, budget: PodDisruptionBudget, state: State) -> None:
        status, reason = (
            ("True", "SufficientPods") if self.allowed else ("False", "InsufficientPods")
        )
        before = next((each for each in budget.status.conditions if each.status == status), None)
        condition = Condition(
            "DisruptionAllowed",
            status,
            "SyncFailed" if self.failure else reason,
            self.failure,
            before.last_transition_time if before else state.calendar(self.time),
        )
        budget.status = BudgetStatus(
            self.healthy, self.desired, self.expected, self.allowed, (condition,)
        )

    def story(self) -> str:
        if self.failure:
            return f"could not count its pods, so none may go: {self.failure}"
        return f"has {self.healthy} healthy pods and needs {self.desired}: {self.allowed} may go"


class EvictionRefused(PodEvent):
    """Retries that would get the same answer are not made, and so not logged."""

    budget: str
    """The ref of the budget in the way; of the first, if the pod has several."""
    message: str

    def story(self) -> str:
        return f"was refused eviction: {self.message}"


class NamespaceTerminating(ObjectEvent):
    """Nothing new may be created in it. ObjectDeleted follows once it is empty."""

    def change(self, namespace: Namespace, state: State) -> None:
        namespace.metadata.deletion_timestamp = state.calendar(self.time)
        namespace.status = {"phase": "Terminating"}

    def story(self) -> str:
        return "began to be deleted, with all that is in it"
