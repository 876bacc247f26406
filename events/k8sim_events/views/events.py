"""Kubernetes Events, derived from the log. Unlike real ones, they do not expire after an hour."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice, starmap

from k8sim_events.errors import InputError
from k8sim_events.objects.kinds import KINDS
from k8sim_events.objects.meta import split_ref
from k8sim_events.state import State
from k8sim_events.views.event_wording import Remark
from k8sim_events.views.listing import dump_list
from k8sim_events.views.manifests import Json, as_list
from k8sim_events.views.text import Printable, Row, Text, human_duration, table

_PAGE = 10_000
_SAME = "subject, uid, type, reason, source, message"


@dataclass(slots=True)
class KubeEvent:
    """An Event, with its repeats folded in."""

    subject: str
    uid: str
    type: str
    reason: str
    source: str
    message: str
    first_seen: int
    last_seen: int
    count: int = 1

    @property
    def namespace(self) -> str:
        """Events about nodes are kept in `default`."""
        return split_ref(self.subject)[1] or "default"

    def age(self, now: int) -> str:
        last = human_duration(now - self.last_seen)
        over = human_duration(now - self.first_seen)
        return f"{last} (x{self.count} over {over})" if self.count > 1 else last


def with_repeats_folded(remarks: Iterable[tuple[int, Remark]]) -> Iterator[KubeEvent]:
    """The one seen last comes at the end.

    A long run has millions, so they are grouped in a nameless database, which spills to disk.
    """
    rows = ((each.about.ref, each.about.uid, *each[1:], time) for time, each in remarks)
    folded = f"SELECT {_SAME}, min(time), max(time), count(*) FROM seen GROUP BY {_SAME}"
    try:
        with closing(sqlite3.connect("")) as scratch:
            scratch.execute(f"CREATE TABLE seen ({_SAME}, time)")
            scratch.executemany("INSERT INTO seen VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
            yield from starmap(KubeEvent, scratch.execute(f"{folded} ORDER BY max(rowid)"))
    except sqlite3.OperationalError as error:
        raise InputError(
            f"cannot sort the Events: {error}; ask for fewer, or set TMPDIR to a folder with room"
        ) from error


def printed(
    state: State,
    events: Iterator[KubeEvent],
    output: str | None,
    *,
    with_namespace: bool,
    headers: bool,
) -> Iterator[str]:
    """As `json`, `yaml` or else a table, a page at a time. Each page has its own column widths."""
    pages = iter(lambda: EventList(state, islice(events, _PAGE), with_namespace), [])
    if output:
        yield from dump_list((p.manifests(n * _PAGE) for n, p in enumerate(pages)), output)
    else:
        yield from (page.table(headers=headers and not n) for n, page in enumerate(pages))


class EventList(Printable, list[KubeEvent]):
    """A list that prints as `kubectl events`."""

    def __init__(self, state: State, events: Iterable[KubeEvent], with_namespace: bool) -> None:
        super().__init__(events)
        self._state, self._with_namespace = state, with_namespace

    def __str__(self) -> str:
        return str(self.table()) or "No events found"

    def table(self, *, headers: bool = True) -> Text:
        return Text(table([self._row(event) for event in self], headers=headers))

    def json(self) -> Json:
        return as_list(self.manifests())

    def manifests(self, earlier: int = 0) -> list[Json]:
        """Their names are numbered on from `earlier`."""
        return [self._manifest(event, number) for number, event in enumerate(self, earlier + 1)]

    def _row(self, event: KubeEvent) -> Row:
        kind, _, name = split_ref(event.subject)
        place: Row = {"NAMESPACE": event.namespace} if self._with_namespace else {}
        return place | {
            "LAST SEEN": event.age(self._state.now),
            "TYPE": event.type,
            "REASON": event.reason,
            "OBJECT": f"{kind}/{name}",
            "MESSAGE": event.message,
        }

    def _manifest(self, event: KubeEvent, number: int) -> Json:
        kind, namespace, name = split_ref(event.subject)
        about = {
            "apiVersion": KINDS[kind].versions[0],
            "kind": kind,
            "name": name,
            "uid": event.uid,
        }
        return {
            "apiVersion": "v1",
            "kind": "Event",
            "metadata": {"name": f"{name}.{number:016x}", "namespace": event.namespace},
            "involvedObject": about | ({"namespace": namespace} if namespace else {}),
            "type": event.type,
            "reason": event.reason,
            "message": event.message,
            "source": {"component": event.source},
            "count": event.count,
            "firstTimestamp": f"{self._state.calendar(event.first_seen):%FT%TZ}",
            "lastTimestamp": f"{self._state.calendar(event.last_seen):%FT%TZ}",
        }
