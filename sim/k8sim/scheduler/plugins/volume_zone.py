"""VolumeZone: a volume's zone and region labels confine its pods."""

from functools import partial
from typing import Any

from k8sim.scheduler.arrays import Mask, Rows
from k8sim.scheduler.plugins.volume_claims import ClaimsPlugin
from k8sim.scheduler.pods import PodInfo
from k8sim_events.facts import Event
from k8sim_events.facts.objects import Relabelled
from k8sim_events.objects.node import LEGACY_REGION, LEGACY_ZONE, REGION, ZONE, Node
from k8sim_events.objects.storage import PersistentVolume

_CURRENT_KEY = {LEGACY_ZONE: ZONE, LEGACY_REGION: REGION, ZONE: ZONE, REGION: REGION}


class VolumeZone(ClaimsPlugin):
    reason = "node(s) had no available volume zone"
    wake_on = (Relabelled,)

    def filter(self, pod: PodInfo, rows: Rows) -> Mask | None:
        places = tuple(
            (key, volume.labels[key])
            for volume in self.volumes(pod)
            for key in _CURRENT_KEY
            if volume.labels.get(key)
        )
        if not places:
            return None
        return self.nodes.column(("volume zone", places), partial(_is_in, places)).holds(rows)

    def wakes(self, pod: PodInfo, event: Event, record: Any) -> bool:
        return isinstance(record, Node | PersistentVolume)


def _is_in(places: tuple[tuple[str, str], ...], node: Node) -> bool:
    """A node that has none of the labels is taken to be in a cluster of one zone."""
    labels = node.labels
    return not any(key in labels for key in _CURRENT_KEY) or all(
        labels.get(key, labels.get(_CURRENT_KEY[key])) in values.split("__")
        for key, values in places
    )
