"""A pod as plugins see it."""

from collections.abc import Hashable
from itertools import count
from typing import Any

from k8sim.scheduler.demand import Demand
from k8sim.scheduler.terms import terms_of
from k8sim_events.objects.fit import host_ports
from k8sim_events.objects.meta import Labels
from k8sim_events.objects.pod import PodSpec
from k8sim_events.objects.quantity import Amounts
from k8sim_events.state import LivePod

NOWHERE = -1
_MOST_REMEMBERED = 4096


class Form:
    """What pods share that have the same constraints, namespace, labels and controller."""

    __slots__ = ("key", "labels", "looks", "namespace", "number", "ports", "terms")

    def __init__(self, pod: LivePod, key: Hashable, number: int) -> None:
        self.key = key
        self.number = number
        self.namespace = pod.namespace
        self.labels = pod.labels
        self.looks = pod.namespace, *pod.labels.items()
        """All that a selector can see of it."""
        self.ports = host_ports(pod.spec)
        self.terms = terms_of(pod.spec.affinity, pod.namespace)


class PodInfo:
    """One pod, from its creation until it finishes. `live` is its record in the state."""

    __slots__ = (
        "demand",
        "form",
        "live",
        "nominated_row",
        "notes",
        "priority",
        "requests",
        "row",
        "terminating",
    )

    demand: Demand
    form: Form
    priority: int
    requests: Amounts
    """Only what is above zero, with one of `pods`."""

    def __init__(self, live: LivePod) -> None:
        self.live = live
        self.row = NOWHERE
        """Where it is bound, or is about to be."""
        self.nominated_row = NOWHERE
        self.terminating = live.terminating_since is not None
        self.notes: dict[str, Any] = {}
        """For plugins to keep what they decided for this pod, under their own names."""

    @property
    def name(self) -> str:
        return self.live.name

    @property
    def namespace(self) -> str:
        return self.live.namespace

    @property
    def labels(self) -> Labels:
        return self.live.labels

    @property
    def annotations(self) -> Labels:
        return self.live.annotations

    @property
    def spec(self) -> PodSpec:
        return self.live.shape.spec

    def __repr__(self) -> str:
        return f"PodInfo({self.live.ref})"


class Describer:
    """Fills in pods, sharing what they have in common. To forget only costs time."""

    def __init__(self) -> None:
        self._demands: dict[str, Demand] = {}
        self._forms: dict[Hashable, Form] = {}
        self._numbers = count(1)

    def describe(self, pod: PodInfo) -> PodInfo:
        live = pod.live
        shape = live.shape
        demand = self._demands.get(shape.id)
        if demand is None:
            demand = _remember(self._demands, shape.id, Demand(shape))
        owner = live.controller if live.owners else None
        key = (demand.constraints, live.namespace, owner and owner.uid, *live.labels.items())
        form = self._forms.get(key)
        if form is None:
            form = _remember(self._forms, key, Form(live, key, next(self._numbers)))
        pod.demand, pod.requests = demand, demand.requests
        pod.form, pod.priority = form, shape.priority
        return pod


def _remember(memory: dict[Any, Any], key: Hashable, value: Any) -> Any:
    if len(memory) >= _MOST_REMEMBERED:
        memory.clear()
    memory[key] = value
    return value
