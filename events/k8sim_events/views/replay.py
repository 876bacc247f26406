"""Folding the log again for the Events that it stands for: all of it, or what bears on a few."""

from collections.abc import Iterator, Set
from itertools import islice

from k8sim_events.facts import Event, fold, type_names
from k8sim_events.facts.base import ObjectEvent, PodEvent
from k8sim_events.facts.objects import ObjectCreated, OwnerChanged
from k8sim_events.facts.pods import PodBound, PodCreated, PodPreempted
from k8sim_events.facts.run import RUN, ClusterLoaded
from k8sim_events.facts.volumes import ClaimBound
from k8sim_events.objects.meta import make_ref
from k8sim_events.state import State
from k8sim_events.store.log import Log
from k8sim_events.views.event_wording import Remark, remarks

_REMARKED_ON = ("Pod/", "ReplicaSet/", "Job/")
"""The dependents whose events can stand for an Event about their owner."""
_DEPENDENTS_AT_ONCE = 20_000


def remarks_in(
    log: Log, since: int | None, until: int, about: Set[str] | None = None
) -> Iterator[tuple[int, Remark]]:
    """Each with its time. With `about`, those on objects of other refs may be missing or wrong."""
    state, seq = (State(log.info.start), 0) if since is None else log.head_start(since - 1)
    if about is None or seq:  # a snapshot holds every object, so every event must follow
        events: Iterator[Event] = log.events(after_seq=seq, until=until)
    else:
        events = _bearing_on(log, about, until, state)
    for event in events:
        record = fold(state, event)
        for remark in remarks(event, record, state) if since is None or event.time >= since else ():
            yield event.time, remark


def _bearing_on(log: Log, refs: Set[str], until: int, state: State) -> Iterator[Event]:
    """The events of `refs`, their company and their dependents, to be folded into `state`.

    A CronJob has any number of dependents, so each is followed only for as long as it lives.
    """
    company, owners = _company(log, refs, until)
    company.update(event.subject for event in _naming(log, owners, until, OwnerChanged))
    births, seq = _naming(log, owners, until, ObjectCreated, PodCreated), 0
    while True:
        newborn = {event.seq: event.subject for event in islice(births, _DEPENDENTS_AT_ONCE)}
        last = max(newborn) if len(newborn) == _DEPENDENTS_AT_ONCE else None
        followed = company.union(newborn.values(), state.pods, state.objects)
        for event in log.events(after_seq=seq, until=until, subject=followed):
            # An earlier bearer of a dependent's name may have been born unobserved.
            if state.find(event.subject) or not isinstance(event, PodEvent | ObjectEvent):
                yield event
            if (seq := event.seq) == last:
                break
        else:
            return


def _company(log: Log, refs: Set[str], until: int) -> tuple[set[str], set[str]]:
    """`refs` with the objects that their events speak of; and the uids of those that may own."""
    state, company, owners = State(), {RUN, *refs}, set()
    types = type_names(ClusterLoaded, ObjectCreated, PodBound, PodPreempted, ClaimBound)
    for event in log.events(until=until, types=types, subject=frozenset(company)):
        match event:
            case PodBound():
                company.add(make_ref("Node", "", event.node))
            case PodPreempted():
                company.add(event.by)
            case ClaimBound():
                company.add(make_ref("PersistentVolume", "", event.volume))
            case _:
                if (record := fold(state, event)) and record.kind != "Node":
                    owners.add(record.uid)
    return company, owners


def _naming(log: Log, owners: Set[str], until: int, *types: type[Event]) -> Iterator[Event]:
    """The events of these types that give a dependent one of `owners`."""
    if owners:
        for event in log.events(until=until, types=type_names(*types), mentioning=owners):
            holder = event.manifest if isinstance(event, ObjectCreated) else event
            if event.subject.startswith(_REMARKED_ON) and any(
                each.uid in owners for each in getattr(holder, "owners", ())
            ):
                yield event
