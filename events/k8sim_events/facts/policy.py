"""Facts about disruption budgets and quotas."""

from k8sim_events.facts.base import ObjectEvent, PodEvent
from k8sim_events.objects.policy import BudgetStatus, PodDisruptionBudget
from k8sim_events.state import State


class BudgetAssessed(ObjectEvent):
    """Logged when a figure changes."""

    healthy: int
    desired: int
    expected: int
    allowed: int

    def change(self, budget: PodDisruptionBudget, state: State) -> None:
        budget.status = BudgetStatus(
            self.healthy, self.desired, self.expected, self.allowed, budget.status.conditions
        )

    def story(self) -> str:
        return f"has {self.healthy} healthy pods and needs {self.desired}: {self.allowed} may go"


class EvictionRefused(PodEvent):
    """Retries that would get the same answer are not made, and so not logged."""

    budget: str
    """The ref of the budget in the way; of the first, if the pod has several."""
    message: str

    def story(self) -> str:
        return f"was refused eviction: {self.message}"
