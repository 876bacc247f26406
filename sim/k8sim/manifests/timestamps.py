"""When a dump was taken."""

from collections.abc import Iterator
from datetime import UTC, datetime

from k8sim.manifests.bundle import Bundle
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.pod import Pod


def newest_timestamp(bundle: Bundle) -> datetime | None:
    """When a dump was taken, as near as it tells; None for hand-written manifests."""
    moments = (moment for doc in bundle.documents for moment in _timestamps(doc.manifest))
    newest = max(filter(None, moments), default=None)
    return newest and newest.astimezone(UTC).replace(microsecond=0)


def _timestamps(obj: Manifest) -> Iterator[datetime | None]:
    yield obj.metadata.creation_timestamp
    for condition in getattr(getattr(obj, "status", None), "conditions", ()):
        yield condition.last_transition_time
        yield condition.last_update_time or condition.last_heartbeat_time
    if isinstance(obj, Pod):
        for container in obj.status.container_statuses:
            for state in (container.state, container.last_state):
                if detail := state.running or state.terminated:
                    yield detail.finished_at or detail.started_at
