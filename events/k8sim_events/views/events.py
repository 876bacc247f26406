"""Kubernetes Events, derived from the log. Unlike real ones, they do not expire after an hour."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from k8sim_events.facts import fold
from k8sim_events.objects.kinds import KINDS
from k8sim_events.objects.meta import split_ref
from k8sim_events.state import State
from k8sim_events.store.log import Log
from k8sim_events.views.event_wording import Remark, remarks
from k8sim_events.views.manifests import Json, as_list
from k8sim_events.views.text import Printable, Row, Text, human_duration, table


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


def derive_events(
    log: Log, since: int, until: int, wanted: Callable[[Remark], bool]
) -> list[KubeEvent]:
    """Those recorded from `since` to `until`, the one seen last at the end."""
    state, seq = log.head_start(since - 1)
    found: dict[tuple[str, ...], KubeEvent] = {}
    for event in log.events(after_seq=seq, until=until):
        record = fold(state, event)
        for remark in filter(wanted, remarks(event, record, state) if event.time >= since else ()):
            key = (remark.about.ref, remark.about.uid, *remark[1:])
            seen = found.pop(key, None)
            if seen:
                seen.last_seen, seen.count = event.time, seen.count + 1
            found[key] = seen or KubeEvent(*key, event.time, event.time)
    return list(found.values())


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
        return as_list([self._manifest(event, number) for number, event in enumerate(self, 1)])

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
