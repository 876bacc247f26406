"""ImageLocality: favours nodes that already hold a pod's images, the larger the more."""

from collections import Counter
from typing import Any

import numpy as np

from k8sim.scheduler.arrays import Rows, Score
from k8sim.scheduler.columns import Column
from k8sim.scheduler.plugin import Plugin
from k8sim.scheduler.pods import PodInfo
from k8sim_events.facts import Event
from k8sim_events.facts.containers import ImagePulled
from k8sim_events.facts.nodes import NodeDeleted, NodeJoined
from k8sim_events.objects.fit import with_tag
from k8sim_events.objects.node import Node

_LEAST_BYTES = 23 * 2**20
_MOST_BYTES_EACH = 1000 * 2**20


class ImageLocality(Plugin):
    def setup(self) -> None:
        self._holders: dict[str, dict[str, int]] = {}
        """By image, the nodes that list it and the size that each gives."""
        self.sim.on((NodeJoined, NodeDeleted), self._follow)
        self.sim.on(ImagePulled, self._pulled)

    def score(self, pod: PodInfo, rows: Rows) -> Score:
        if not self._holders:
            return 0
        containers = pod.spec.init_containers + pod.spec.containers
        total: Any = 0
        for image, uses in Counter(with_tag(each.image) for each in containers).items():
            if holders := self._holders.get(image):
                size = next(iter(holders.values()))
                worth = int(size * (len(holders) / len(self.nodes)))
                total = total + self._holding(image)[rows] * (worth * uses)
        if isinstance(total, int):
            return 0
        most = _MOST_BYTES_EACH * len(containers)
        clamped = np.maximum(np.minimum(total, most), _LEAST_BYTES)
        score: Score = (clamped - _LEAST_BYTES) * 100 // (most - _LEAST_BYTES)
        return score

    def _holding(self, image: str) -> Column:
        return self.nodes.column(
            ("image", image),
            lambda node: node.name in self._holders.get(image, ()),
            among=lambda: self.nodes.rows_named(self._holders.get(image, ())).tolist(),
        )

    def _pulled(self, event: ImagePulled, node: Node) -> None:
        if event.size_bytes:
            self._holders.setdefault(event.image, {})[node.name] = event.size_bytes
            self.cache.put_node(node)

    def _follow(self, event: Event, node: Node) -> None:
        for image in node.status.images:
            for name in image.names:
                holders = self._holders.setdefault(name, {})
                if isinstance(event, NodeJoined) and image.size_bytes:
                    holders[node.name] = image.size_bytes
                    continue
                holders.pop(node.name, None)
                if not holders:
                    del self._holders[name]
