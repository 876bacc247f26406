"""What the descheduler's strategy plugins have in common."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Generic, TypeVar

from k8sim.descheduler.evictions import Evictions
from k8sim.descheduler.evictor import Evictor
from k8sim.descheduler.policy import Args, Scoped
from k8sim.descheduler.survey import Survey
from k8sim_events.durations import LONGEST
from k8sim_events.objects.label_index import SelectorIndex
from k8sim_events.objects.requests import qos_class
from k8sim_events.objects.selectors import LabelSelector
from k8sim_events.state import ContainerRecord, LivePod

A = TypeVar("A", bound=Args)
S = TypeVar("S", bound=Scoped)
K = TypeVar("K", bound=Hashable)

_QOS = ("BestEffort", "Burstable", "Guaranteed")


def least_important_first(pods: Iterable[LivePod]) -> list[LivePod]:
    return sorted(pods, key=lambda pod: (pod.shape.priority, _QOS.index(qos_class(pod.spec))))


def counted_containers(pod: LivePod, including_init: bool) -> list[ContainerRecord]:
    """Of those that have left their ordinary course."""
    initial = () if including_init else {each.name for each in pod.spec.init_containers}
    return [record for name, record in pod.containers.items() if name not in initial]


class Strategy(Generic[A]):
    def __init__(self, args: A, survey: Survey, evictor: Evictor, evictions: Evictions) -> None:
        self.args = args
        self.survey = survey
        self.evictor = evictor
        self.due = LONGEST
        """When time alone will give it something to do."""
        self._evictions = evictions

    def run(self, changed: Sequence[LivePod], *, upheaval: bool) -> None:
        """One round. `Survey.take_changes` says what the arguments are."""
        raise NotImplementedError

    def cause(self, pod: LivePod) -> int:
        """What left the pod out of place: a change to the nodes, or else its own creation."""
        return max(pod.born, self.survey.node_news)

    def evict(self, pod: LivePod, reason: str) -> bool:
        return (
            self.evictor.may_evict(pod)
            and self.evictor.passes_last_check(pod)
            and self._evictions.evict(pod, type(self.args).__name__, reason, self.cause(pod))
        )


class CaseByCase(Strategy[S], Generic[S, K]):
    """Files pods under cases, and examines only the cases that changed or were left unresolved."""

    def __init__(self, args: S, survey: Survey, evictor: Evictor, evictions: Evictions) -> None:
        super().__init__(args, survey, evictor, evictions)
        self._pods: dict[K, dict[str, LivePod]] = {}
        self._filed: dict[str, list[K]] = {}
        self._watching: SelectorIndex[K] = SelectorIndex()
        self._open: dict[K, None] = {}

    def cases_of(self, pod: LivePod) -> Iterable[K]:
        """Asked again when the pod or its node changes."""
        raise NotImplementedError

    def watches(self, case: K) -> LabelSelector | None:
        """The pods that bear on it, beside its own."""
        return None

    def examine(self, case: K, pods: list[LivePod]) -> bool:
        """Evict whom it calls for; return whether anything was amiss."""
        raise NotImplementedError

    def in_scope(self, pod: LivePod) -> bool:
        selector = self.args.label_selector
        return (
            self.survey.sees(pod)
            and pod.active
            and self.args.namespaces.admit(pod.namespace)
            and (selector is None or selector.matches(pod.labels))
        )

    def run(self, changed: Sequence[LivePod], *, upheaval: bool) -> None:
        for pod in changed:
            self._refile(pod)
        cases, self._open = list(self._pods if upheaval else self._open), {}
        for case in cases:
            pods = list(filter(self.in_scope, self._pods.get(case, {}).values()))
            if pods and self.examine(case, pods):
                self._open[case] = None

    def _refile(self, pod: LivePod) -> None:
        before = self._filed.pop(pod.uid, [])
        after = list(dict.fromkeys(self.cases_of(pod))) if self.in_scope(pod) else []
        for case in after:
            if case not in self._pods and (selector := self.watches(case)) is not None:
                self._watching.add(case, selector)
            self._pods.setdefault(case, {})[pod.uid] = pod
        for case in before:
            if case not in after:
                del self._pods[case][pod.uid]
                if not self._pods[case]:
                    del self._pods[case]
                    self._watching.discard(case)
        if after:
            self._filed[pod.uid] = after
        self._open |= dict.fromkeys([*before, *after, *self._watching.matching(pod.labels)])
