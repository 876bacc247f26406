"""What the controllers that create pods have in common."""

import re
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, TypeVar

from k8sim.api import Api, Refused
from k8sim.controllers.adoption import Adoption
from k8sim.controllers.base import Controller, T, Tracked
from k8sim.controllers.retries import DEFAULT_BACK_OFF, Retries
from k8sim.engine import Process, Simulation
from k8sim.engine.periods import BackOff
from k8sim_events.facts import Event
from k8sim_events.facts.objects import Annotated, OwnerChanged, Relabelled
from k8sim_events.facts.pods import (
    PodBound,
    PodCreated,
    PodFinished,
    PodReady,
    PodRemoved,
    PodStarted,
    PodTerminating,
    PodUnready,
    PodUnschedulable,
)
from k8sim_events.facts.workloads import PodCreationRefused
from k8sim_events.objects.meta import controller_among
from k8sim_events.objects.pod import PodTemplate
from k8sim_events.state import LivePod

_COUNTED = (PodCreated, PodReady, PodUnready, PodTerminating, PodFinished, PodRemoved, Relabelled)
_UNCOUNTED = (PodBound, PodStarted, PodUnschedulable)
_POD_NAME = re.compile(r'"[^"]*"')

X = TypeVar("X")


class PodOwner(Tracked[T]):
    def __init__(self, obj: T, born: int) -> None:
        super().__init__(obj, born)
        self.active: set[int] = set()
        """The `born` of each pod that was active when last seen."""
        self.refusal = ""
        """Why this sync could not create a pod."""
        self.logged_refusal = ""
        self.refused_by = 0
        self.written: object = None
        """The status last written."""


N = TypeVar("N", bound=PodOwner[Any])


class PodOwnerController(Controller[N]):
    back_off: ClassVar[BackOff] = DEFAULT_BACK_OFF

    def __init__(self, sim: Simulation, api: Api, track: Callable[[Any, int], N]) -> None:
        super().__init__(sim, api, track)
        self._adoption = Adoption(sim, api, self.kind, "Pod", self.queue.add)
        self._retries = Retries(sim, self.queue, self.back_off)
        sim.on(_COUNTED, self._pod_changed, "Pod", once_there_is=self.kind)
        sim.on(_UNCOUNTED, self._pod_moved, once_there_is=self.kind)
        sim.on(Annotated, self._pod_moved, "Pod")
        sim.on(OwnerChanged, self._pod_changed_hands, "Pod")

    def manage(self, item: N, cause: int) -> Process:
        """One sync, once adoption is done."""
        raise NotImplementedError

    def pod_changed(self, item: N, pod: LivePod, event: Event, *, owned: bool) -> None:
        """Take note. The pod is not `owned` once it is removed or released."""

    def pod_moved(self, item: N, pod: LivePod) -> None:
        """Take note of a change that alters no count."""

    def pod_departed(self, item: N, pod: LivePod, event: Event) -> None:
        """Take note of the event by which a pod stopped being active: its replacement's cause."""

    def wake_for_pod(self, item: N, cause: int) -> None:
        self.queue.add(item.ref, cause)

    def sync(self, item: N, cause: int) -> Process:
        if requests := self._adoption.claim(item.obj):
            self.client.reserve(requests)
        item.refusal = ""
        yield from self.manage(item, cause)
        if item.refusal and not item.deleted:
            self._retries.failed(item.ref)
        elif item.logged_refusal:
            item.logged_refusal = ""
            self._retries.forget(item.ref)

    def forget(self, item: N) -> None:
        super().forget(item)
        self._retries.forget(item.ref)

    def create_pod(self, item: N, template: PodTemplate, cause: int, name: str = "") -> bool:
        self.record_event(item)
        try:
            self.api.create_pod(item.obj, template, cause, name)
        except Refused as refusal:
            self.refused(item, refusal, cause)
            return False
        return True

    def refused(self, item: N, refusal: Refused, cause: int) -> None:
        item.refusal = refusal.message
        gist = _POD_NAME.sub("", refusal.message, count=1)
        if gist != item.logged_refusal:
            item.logged_refusal = gist
            item.refused_by = self.sim.emit(item.ref, PodCreationRefused(refusal.message), cause)

    def delete_pod(self, item: N, pod: LivePod, cause: int) -> None:
        if not pod.removed:
            self.record_event(item)
            self.api.delete(pod, cause, self.name)

    def at_once(self, item: N, things: Sequence[X], request: Callable[[X], object]) -> Process:
        """Make a request for each of `things` concurrently: each waits only for its token."""
        sim = self.sim
        times = [sim.now + self.client.reserve() for _ in things]
        for time, thing in zip(times, things, strict=True):
            if time > sim.now:
                yield sim.env.timeout(time - sim.now)
            if item.deleted:
                return
            request(thing)

    def slow_start(self, item: N, things: Sequence[X], request: Callable[[X], object]) -> Process:
        """Batches of 1, 2, 4 and so on, until one meets a refusal: upstream's slowStartBatch."""
        done = 0
        while done < len(things) and not item.refusal and not item.deleted:
            yield from self.at_once(item, things[done : 2 * done + 1], request)
            done = 2 * done + 1

    def write_status(self, item: N, status: object) -> Process:
        """Pay for a status update, if there is anything new to write."""
        if status != item.written:
            yield from self.client.request()
            item.written = status

    def _pod_changed(self, event: Event, pod: LivePod) -> None:
        if item := self.owner(pod.controller):
            self._note(item, pod, event, owned=not pod.removed)

    def _pod_changed_hands(self, event: OwnerChanged, pod: LivePod) -> None:
        former = self.owner(controller_among(event.before))
        if former and former is not self.owner(pod.controller):
            self._note(former, pod, event, owned=False)
        self._pod_changed(event, pod)

    def _note(self, item: N, pod: LivePod, event: Event, *, owned: bool) -> None:
        if owned and pod.active:
            item.active.add(pod.born)
        elif pod.born in item.active:
            item.active.remove(pod.born)
            self.pod_departed(item, pod, event)
        self.pod_changed(item, pod, event, owned=owned)
        self.wake_for_pod(item, event.seq)

    def _pod_moved(self, event: Event, pod: LivePod) -> None:
        if item := self.owner(pod.controller):
            self.pod_moved(item, pod)
            if item.ref in self._retries:  # any pod update brings on a try, and lengthens the wait
                self.wake_for_pod(item, event.seq)
