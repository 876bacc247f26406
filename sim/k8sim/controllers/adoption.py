"""Who owns what, by selector: upstream's ControllerRefManager."""

from collections import defaultdict
from collections.abc import Callable

from k8sim.api import Api
from k8sim.engine import Simulation
from k8sim_events.facts import Event
from k8sim_events.facts.objects import (
    ObjectCreated,
    ObjectDeleted,
    OwnerChanged,
    Reconfigured,
    Relabelled,
)
from k8sim_events.facts.pods import PodCreated
from k8sim_events.objects.batch import Job
from k8sim_events.objects.label_index import LabelIndex, SelectorIndex
from k8sim_events.objects.workloads import Workload
from k8sim_events.state import LivePod, Record


class Adoption:
    """Lets owners of one kind adopt the orphans that they select, and release what they do not."""

    def __init__(
        self,
        sim: Simulation,
        api: Api,
        kind: str,
        dependent_kind: str,
        wake: Callable[[str, int], None],
    ) -> None:
        self._sim = sim
        self._api = api
        self._kind = kind
        self._of_pods = dependent_kind == "Pod"
        self._wake = wake
        self._owners: defaultdict[str, SelectorIndex[str]] = defaultdict(SelectorIndex)
        self._orphans: LabelIndex[str] = LabelIndex()  # not pods: the state indexes those
        self._in_question: defaultdict[str, dict[str, int]] = defaultdict(dict)
        sim.on(ObjectCreated, self._owner_created, kind)
        sim.on(ObjectDeleted, self._owner_deleted, kind)
        sim.on(Reconfigured, self._owner_changed, kind)
        if self._of_pods:
            sim.on(PodCreated, self._dependent_changed, once_there_is=kind)
        else:
            sim.on(ObjectCreated, self._dependent_changed, dependent_kind)
            sim.on(ObjectDeleted, lambda e, _: self._orphans.discard(e.subject), dependent_kind)
        sim.on((Relabelled, OwnerChanged), self._dependent_changed, dependent_kind)

    def claim(self, owner: Workload | Job) -> int:
        """Adopt and release; return how many requests that took."""
        selector, requests = owner.spec.selector, 0
        for ref, cause in self._in_question.pop(owner.ref, {}).items():
            record = self._sim.state.find(ref)
            if record is None or selector is None or record.namespace != owner.namespace:
                continue
            controller = record.controller
            others = tuple(o for o in record.owners if o.uid != owner.uid)
            if not selector.matches(record.labels):
                if controller and controller.uid == owner.uid:
                    self._api.set_owners(record, others, cause)
                    requests += 1
            elif controller is None and not (isinstance(record, LivePod) and record.terminating):
                self._api.set_owners(record, (*others, owner.as_owner()), cause)
                requests += 1
        return requests

    def _owner_created(self, event: Event, owner: Workload | Job) -> None:
        if (selector := owner.spec.selector) is None:
            return
        self._owners[owner.namespace].add(owner.ref, selector)
        if self._of_pods:
            pods = self._sim.state.select_pods(selector, owner.namespace)
            orphans = [pod.ref for pod in pods if pod.controller is None]
        else:
            orphans = self._orphans.select(selector)
        if orphans:
            self._in_question[owner.ref] = dict.fromkeys(orphans, event.seq)

    def _owner_changed(self, event: Reconfigured, owner: Workload | Job) -> None:
        """Only a ReplicationController's selector can change."""
        if "match_labels" in event.settings:
            self._owners[owner.namespace].discard(owner.ref)
            self._owner_created(event, owner)
            pods = self._sim.state.family(owner.uid).pods
            self._in_question[owner.ref] |= dict.fromkeys(pods, event.seq)

    def _owner_deleted(self, event: Event, owner: Workload | Job) -> None:
        self._owners[owner.namespace].discard(event.subject)
        self._in_question.pop(event.subject, None)

    def _dependent_changed(self, event: Event, record: Record) -> None:
        if not record.owners or (controller := record.controller) is None:
            if not self._of_pods:
                self._orphans.add(record.ref, record.labels)
            if index := self._owners.get(record.namespace):
                for ref in index.matching(record.labels):
                    self._question(ref, event)
        elif isinstance(event, Relabelled):
            owner = self._sim.state.owner(controller)
            if owner and owner.kind == self._kind:
                self._question(owner.ref, event)

    def _question(self, owner: str, event: Event) -> None:
        self._in_question[owner].setdefault(event.subject, event.seq)
        self._wake(owner, event.seq)
