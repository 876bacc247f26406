"""The cluster at one moment, to be asked what kubectl would be asked."""

from collections import Counter, deque
from collections.abc import Collection, Iterator
from datetime import timedelta

from k8sim_events.arguments import words
from k8sim_events.durations import format_duration, parse_duration
from k8sim_events.errors import InputError
from k8sim_events.objects.kinds import KINDS, Manifest
from k8sim_events.state import State
from k8sim_events.store.log import Log
from k8sim_events.views.describe import describe
from k8sim_events.views.event_wording import NORMAL, WARNING, Remark
from k8sim_events.views.events import EventList, KubeEvent, with_repeats_folded
from k8sim_events.views.history import find_ref
from k8sim_events.views.listing import Listing
from k8sim_events.views.moment import moment
from k8sim_events.views.query import parse_targets, select, sorted_by
from k8sim_events.views.replay import remarks_in
from k8sim_events.views.text import Printable, Text, listed, table
from k8sim_events.views.top import Resource, top_rows

_MOST_DESCRIBED = 100


class Cluster(Printable):
    """Wherever a method takes a `namespace`, None stands for all of them."""

    def __init__(self, state: State, log: Log | None = None) -> None:
        """Without the `log` that led to `state`, there are no Events to show."""
        self.state = state
        self._log = log

    @classmethod
    def at(cls, log: Log, time: str | timedelta | int | None = None) -> "Cluster":
        """The cluster once all that happened at `time` has happened; by default, at the end."""
        return cls(log.state_at(moment(log, time)), log)

    def get(
        self,
        *what: str,
        namespace: str | None = None,
        selector: str = "",
        field_selector: str = "",
        sort_by: str = "",
    ) -> Listing:
        """The objects that `kubectl get` finds for `"pods"`, `"deploy,rs"` or `"node/n1"`."""
        targets = parse_targets(words(what))
        records = select(self.state, targets, namespace, selector, field_selector)
        if sort_by:
            order = {target.kind.__name__: place for place, target in enumerate(targets)}
            records = sorted_by(self.state, records, sort_by)
            records.sort(key=lambda record: order[record.kind])
        return Listing(self.state, records, targets, all_namespaces=namespace is None)

    def describe(
        self, *what: str, namespace: str | None = None, selector: str = "", events: bool = True
    ) -> Text:
        """As in kubectl, a name that no object has stands for all that begin with it."""
        records = select(
            self.state, parse_targets(words(what)), namespace, selector, by_prefix=True
        )
        if not (events and records and self._log):
            return Text("\n\n\n".join(describe(self.state, record, None) for record in records))
        latest = {record.uid: deque[KubeEvent](maxlen=_MOST_DESCRIBED) for record in records}
        totals: Counter[str] = Counter()
        found = remarks_in(self._log, None, self.state.now, {record.ref for record in records})
        for event in with_repeats_folded(each for each in found if each[1].about.uid in latest):
            latest[event.uid].append(event)
            totals[event.uid] += 1
        texts = (describe(self.state, r, latest[r.uid], totals[r.uid]) for r in records)
        return Text("\n\n\n".join(texts))

    def events(
        self,
        about: str = "",
        *,
        namespace: str | None = None,
        types: Collection[str] = (NORMAL, WARNING),
        since: str | timedelta | None = None,
    ) -> EventList:
        """Events so far, or of the last `since`. `about` is a `KIND/NAME`, gone or not."""
        found = self.each_event(about, namespace=namespace, types=types, since=since)
        return EventList(self.state, found, with_namespace=namespace is None and not about)

    def each_event(
        self,
        about: str = "",
        *,
        namespace: str | None = None,
        types: Collection[str] = (NORMAL, WARNING),
        since: str | timedelta | None = None,
    ) -> Iterator[KubeEvent]:
        """Like `events`, for more than memory holds."""
        if self._log is None:
            raise InputError("Events come from a log, and this Cluster was made without one")
        types = {each.capitalize() for each in words(types)}
        if unknown := types - {NORMAL, WARNING}:
            raise InputError(f"{min(unknown)!r} is not a type of Event; use Normal or Warning")
        now = self.state.now
        ref = about and find_ref(self._log, about, namespace, now)

        def wanted(remark: Remark) -> bool:
            record = remark.about
            here = record.ref == ref if ref else namespace in (None, record.namespace or "default")
            return here and remark.type in types

        start = None if since is None else now - parse_duration(since)
        found = remarks_in(self._log, start, now, {ref} if ref else None)
        return with_repeats_folded(each for each in found if wanted(each[1]))

    def top(
        self,
        *what: str,
        namespace: str | None = None,
        selector: str = "",
        sort_by: Resource | None = None,
        headers: bool = True,
    ) -> Text:
        """What `"pods"` or `"nodes"` use."""
        targets = parse_targets(words(what))
        if {target.kind.plural for target in targets} not in ({"pods"}, {"nodes"}):
            raise InputError("top shows either pods or nodes")
        records = select(self.state, targets, namespace, selector)
        rows = top_rows(self.state, records, with_namespace=namespace is None, sort_by=sort_by)
        return Text(table(rows, headers=headers))

    def __getitem__(self, target: str) -> Manifest:
        """The one object that `"deploy/web"` names, in whichever namespace."""
        found = self.get(target)
        if len(found) != 1:
            raise InputError(f"{target!r} names {len(found)} objects; use get(..., namespace=...)")
        return found[0]

    @property
    def pods(self) -> Listing:
        return self.get("pods")

    @property
    def nodes(self) -> Listing:
        return self.get("nodes")

    def __str__(self) -> str:
        lines = [f"Cluster at {format_duration(self.state.now)}"]
        for name, listing in (("nodes", self.nodes), ("pods", self.pods)):
            counts = Counter(row["STATUS"] for row in listing.rows()).most_common()
            lines.append(f"  {name}: {listed((f'{n} {word}' for word, n in counts), ', ')}")
        others = Counter(obj.kind for obj in self.state.objects.values() if obj.kind != "Node")
        lines += [f"  {KINDS[kind].plural}: {count}" for kind, count in sorted(others.items())]
        return "\n".join(lines)
