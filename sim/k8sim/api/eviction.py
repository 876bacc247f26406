"""Whether budgets let a pod be evicted. Mirrors EvictionREST.Create in Kubernetes 1.34."""

from k8sim.api.budgets import Budgets
from k8sim.api.errors import Refused
from k8sim.engine import Simulation
from k8sim_events.facts.pods import PodRemoved
from k8sim_events.facts.policy import EvictionRefused
from k8sim_events.objects.policy import PodDisruptionBudget
from k8sim_events.state import LivePod

_WOULD_VIOLATE = "Cannot evict pod as it would violate the pod's disruption budget."
_SEVERAL = (
    "This pod has more than one PodDisruptionBudget, "
    "which the eviction subresource does not support."
)


class Evictions:
    def __init__(self, sim: Simulation, budgets: Budgets) -> None:
        self._sim = sim
        self._budgets = budgets
        self._last_answers: dict[str, str] = {}
        sim.on(PodRemoved, lambda _, pod: self._last_answers.pop(pod.ref, None))

    def check(self, pod: LivePod, cause: int) -> None:
        """Raise `Refused` if the pod must stay. The log gets the reason, with the figures."""
        budgets = self._budgets.matching(pod)
        if not budgets or pod.phase == "Pending" or not pod.active:
            return
        budget = budgets[0]
        if len(budgets) > 1:
            refusal, answer = Refused("InternalError", _SEVERAL), _SEVERAL
        else:
            self._budgets.assess(budget)
            if _allows(budget, pod):
                return
            refusal = Refused("TooManyRequests", _WOULD_VIOLATE)
            answer = f"{_WOULD_VIOLATE} The disruption budget {budget.name} {_need(budget)}"
        if self._last_answers.get(pod.ref) != answer:
            self._last_answers[pod.ref] = answer
            self._sim.emit(pod.ref, EvictionRefused(budget.ref, answer), cause)
        raise refusal


def _allows(budget: PodDisruptionBudget, pod: LivePod) -> bool:
    status = budget.status
    if not pod.ready and (
        budget.spec.unhealthy_pod_eviction_policy == "AlwaysAllow"
        or status.current_healthy >= status.desired_healthy > 0
    ):
        return True
    return status.disruptions_allowed > 0


def _need(budget: PodDisruptionBudget) -> str:
    status = budget.status
    if status.failure:
        return f"failed to count its pods: {status.failure}"
    return f"needs {status.desired_healthy} healthy pods and has {status.current_healthy} currently"
