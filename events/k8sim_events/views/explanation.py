"""An answer to "why?": chains of events, each caused by the one before it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from k8sim_events.durations import format_duration
from k8sim_events.facts import Event
from k8sim_events.objects.meta import split_ref
from k8sim_events.store.log import Log
from k8sim_events.views.manifests import Json
from k8sim_events.views.query import short_ref
from k8sim_events.views.text import Printable, one_line

_FIRST_SHOWN, _LAST_SHOWN = 8, 12


@dataclass(frozen=True)
class Chain:
    title: str
    events: Sequence[Event]
    """Root first."""
    repeats: Mapping[int, int] = field(default_factory=dict)
    """By `seq`, how many more like it an event stands for."""


def causes_of(log: Log, event: Event, at_hand: Mapping[int, Event]) -> list[Event]:
    """`event` and all that led to it, root first. Events `at_hand` are not read again."""
    events = [event]
    while (cause := events[-1].cause) is not None:
        events.append(at_hand.get(cause) or log.event(cause))
    return events[::-1]


def effects_of(log: Log, event: Event, until: int) -> Chain:
    """What `event` led to for other subjects: the first event of each sort, and a count."""
    reached = {event.seq}
    firsts: dict[object, Event] = {}
    repeats: Counter[int] = Counter()
    for later in log.events(after_seq=event.seq, until=until):
        if later.cause in reached and later.subject != event.subject:
            reached.add(later.seq)
            sort = type(later), split_ref(later.subject)[0], getattr(later, "status", "")
            first = firsts.setdefault(sort, later)
            repeats[first.seq] += first is not later
    return Chain("What it led to", list(firsts.values()), repeats)


@dataclass(frozen=True, repr=False)
class Explanation(Printable):
    subject: str
    """The ref of what was asked about."""
    time: int
    summary: str
    """How the subject stands then, worded to follow its name."""
    chains: Sequence[Chain]
    """The first answers the likeliest question."""

    @property
    def root(self) -> Event:
        """The event at which the first chain begins."""
        return self.chains[0].events[0]

    def json(self) -> Json:
        return {
            "subject": self.subject,
            "time_us": self.time,
            "summary": self.summary,
            "chains": [
                {"title": chain.title, "events": [_as_json(event, chain) for event in chain.events]}
                for chain in self.chains
            ],
        }

    def __str__(self) -> str:
        lines = [f"At {format_duration(self.time)}, {short_ref(self.subject)} {self.summary}."]
        told: set[int] = set()
        sections = [(chain.title, list(self._rows(chain, told))) for chain in self.chains]
        width = max((len(time) for _, rows in sections for time, _ in rows), default=0)
        for title, rows in sections:
            lines += ["", f"{title}:", *(f"  {time:<{width}}  {text}" for time, text in rows)]
        return "\n".join(map(one_line, lines))

    def _rows(self, chain: Chain, told: set[int]) -> Iterator[tuple[str, str]]:
        """Times and sentences, without a beginning that was told already or a long middle."""
        events = [event for event in chain.events if event.seq not in told] or chain.events[-1:]
        told.update(event.seq for event in events)
        hidden = 0 if chain.repeats else len(events) - _FIRST_SHOWN - _LAST_SHOWN
        for place, event in enumerate(events):
            if hidden < 3 or not 0 <= place - _FIRST_SHOWN < hidden:
                more = chain.repeats.get(event.seq)
                sentence = f"{self._name(event)} {event.story()}"
                yield format_duration(event.time), sentence + f" (and {more} like it)" * bool(more)
            elif place == _FIRST_SHOWN:
                yield "", f"... {hidden} more events, which -o json lists ..."

    def _name(self, event: Event) -> str:
        kind, namespace, _ = split_ref(event.subject)
        if kind == "Run":
            return "the scenario"
        foreign = namespace not in ("", split_ref(self.subject)[1] or "default")
        return short_ref(event.subject) + (f" (in {namespace})" if foreign else "")


def _as_json(event: Event, chain: Chain) -> Json:
    return {
        "seq": event.seq,
        "time_us": event.time,
        "type": type(event).__name__,
        "subject": event.subject,
        "node": event.node or None,
        "cause": event.cause,
        "story": event.story(),
        "repeats": chain.repeats.get(event.seq, 0),
    }
