"""What the log says of one subject, which may be long gone."""

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import TypeVar

from k8sim_events.durations import format_duration
from k8sim_events.errors import InputError
from k8sim_events.facts import Event, type_names
from k8sim_events.facts.objects import ObjectCreated
from k8sim_events.facts.pods import PodCreated
from k8sim_events.facts.run import FaultStruck, StepStarted
from k8sim_events.objects.meta import make_ref, split_ref
from k8sim_events.store.log import Log
from k8sim_events.views.explanation import Chain, causes_of
from k8sim_events.views.query import kind_named, not_found

E = TypeVar("E", bound=Event)

STEP_KINDS = {"Step": StepStarted, "Fault": FaultStruck}
"""The subjects that are no objects, and the event with which each begins."""


class History:
    """The events up to `time` of the latest object to have had the name `ref`."""

    def __init__(self, log: Log, ref: str, time: int) -> None:
        self.log, self.ref, self.time = log, ref, time
        self.events = list(log.events(subject=ref, until=time))
        born = max((event.born for event in self.events), default=0)
        self.events = [event for event in self.events if event.seq >= born]

    def first(self, *types: type[E]) -> E | None:
        return next((event for event in self.events if isinstance(event, types)), None)

    def latest(self, *types: type[E], where: Callable[[E], bool] | None = None) -> E | None:
        found = (event for event in reversed(self.events) if isinstance(event, types))
        return next(filter(where, found), None)

    def chain(self, title: str, event: Event | None, *sequel: Event | None) -> Iterator[Chain]:
        """The causes of `event`, if there is one, and then whichever of `sequel` came after it."""
        if event is not None:
            later = [each for each in sequel if each is not None and each.seq > event.seq]
            own = {each.seq: each for each in self.events}  # a crash loop is one long chain
            yield Chain(title, causes_of(self.log, event, own) + later)


def find_history(log: Log, target: str, namespace: str | None, time: int) -> History:
    return History(log, find_ref(log, target, namespace, time), time)


def find_ref(log: Log, target: str, namespace: str | None, time: int) -> str:
    """For `KIND/NAME`, or a ref of the log's own such as `Pod/shop/web-0`.

    With no `namespace`, the name is looked for in `default`, and then in all the others.
    """
    spelling, within, name = split_ref(target)
    if not name:
        raise InputError(f"{target!r} names no object; write it as pod/web-0, node/n1 or step/2")
    birth: type[Event]
    if (kind := spelling.capitalize()) in STEP_KINDS:
        birth, namespace = STEP_KINDS[kind], ""
    else:
        known = kind_named(spelling)
        kind, birth = known.__name__, PodCreated if known.plural == "pods" else ObjectCreated
        namespace = (within or namespace) if known.namespaced else ""
    ref = make_ref(kind, "default" if namespace is None else namespace, name)
    with closing(log.events(subject=ref, until=time)) as events:
        if next(events, None):
            return ref
    births: dict[str, int] = {}
    for event in log.events(types=type_names(birth)):
        if event.subject.startswith(f"{kind}/"):
            births.setdefault(event.subject, event.time)
    refs = [ref for ref in births if split_ref(ref)[1:] == (namespace or split_ref(ref)[1], name)]
    if len(refs) != 1:
        raise not_found(kind, name, namespace, births)
    if births[refs[0]] > time:
        raise InputError(
            f"{target} does not exist yet at {format_duration(time)}; "
            f"ask at {format_duration(births[refs[0]] + 500)} or later"
        )
    return refs[0]
