"""The simpler policies of the GPU packing study (Weng et al., USENIX ATC 2023)."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from k8sim.packing.gpu_share import GpuShare
from k8sim.plugins import Array, Ledger, Plugin, PodInfo, Rows, Score
from k8sim_events.objects.gpus import WHOLE
from k8sim_events.objects.meta import Model


class LargestNode(Model):
    """What the scores are measured against. A larger node scores as the limit does."""

    cpu_milli: Annotated[int, Meta(gt=0, le=10**9)] = 128_000
    gpu_milli: Annotated[int, Meta(gt=0, le=10**9)] = 8 * WHOLE


class Random(GpuShare):
    """Any feasible node, and any device that fits."""

    def score(self, pod: PodInfo, rows: Rows) -> Score:
        scores = np.zeros(len(rows), np.int64)
        scores[self.sim.stream("Random").randrange(len(rows))] = 100
        return scores

    def device_for(self, pod: PodInfo, row: int, fitting: list[int]) -> int | None:
        return self.sim.stream("Random").choice(fitting)


class DotProd(GpuShare):
    """The node whose free resources have the least dot product with the requests."""

    Args = LargestNode

    def score(self, pod: PodInfo, rows: Rows) -> Score:
        cpu = self.nodes.free("cpu", rows) * (pod.requests.get("cpu", 0) / self.args.cpu_milli**2)
        gpu = self.free(rows) * (self.share(pod) / self.args.gpu_milli**2)
        return _truncated(100 - 50 * (cpu + gpu))


class BestFit(GpuShare):
    """The node that would have least left."""

    Args = LargestNode

    def score(self, pod: PodInfo, rows: Rows) -> Score:
        cpu = (self.nodes.free("cpu", rows) - pod.requests.get("cpu", 0)) / self.args.cpu_milli
        gpu = (self.free(rows) - self.share(pod)) / self.args.gpu_milli
        return _truncated(100 - 50 * (cpu + gpu))


class GpuPacking(GpuShare):
    """A shared device first, then an idle device of a busy node, and last an idle node."""

    def score(self, pod: PodInfo, rows: Rows) -> Score:
        share = self.share(pod)
        if not share:
            return 0
        devices = self.devices(rows)
        idle = self.untouched(rows) == devices
        scores = np.where(idle, 33 - devices, 50 - max(1, share // WHOLE))
        if share < WHOLE:
            busy = np.flatnonzero(~idle)
            free = self.free_by_device(rows[busy])
            gap = np.where(free >= share, free, WHOLE).min(axis=1)
            scores[busy] = np.where(gap < WHOLE, 100 - gap // 100, scores[busy])
        return _truncated(scores)


class GpuClustering(GpuShare):
    """Keeps pods with their class: those that share a device, or take as many whole ones."""

    Args = LargestNode

    def setup(self) -> None:
        super().setup()
        self._gpu_pods = self.nodes.ledger()
        self._by_class: dict[int, Ledger] = {}

    def score(self, pod: PodInfo, rows: Rows) -> Score:
        if not self.share(pod):
            return 0
        alike, hosted = self._class_of(pod)[rows], self._gpu_pods[rows]
        company = np.where(alike > 0, 50, 0) + np.where(alike == hosted, 25, 0)
        most = self.args.gpu_milli
        return _truncated(company + 25 * np.maximum(most - self.free(rows), 0) // most)

    def placed(self, pod: PodInfo, row: int) -> None:
        super().placed(pod, row)
        self._count(pod, row, 1)

    def lifted(self, pod: PodInfo, row: int) -> None:
        super().lifted(pod, row)
        self._count(pod, row, -1)

    def _count(self, pod: PodInfo, row: int, change: int) -> None:
        if self.share(pod):
            self._gpu_pods[row] += change
            self._class_of(pod)[row] += change

    def _class_of(self, pod: PodInfo) -> Ledger:
        whole = self.share(pod) // WHOLE
        if whole not in self._by_class:
            self._by_class[whole] = self.nodes.ledger()
        return self._by_class[whole]


class OldestNode(Plugin):
    """Prefers the node that joined first. Under heavier plugins, it settles their ties."""

    def setup(self) -> None:
        born = self.sim.state.born
        self._joined = self.nodes.column("joined", lambda node: born.get(node.ref, 2**62), float)

    def score(self, pod: PodInfo, rows: Rows) -> Score:
        scores: Array = 100 / self._joined[rows]
        return scores


def _truncated(scores: Array) -> Array:
    # The nudge keeps a score that is whole on paper from rounding down to the one below.
    return np.minimum(np.maximum(scores + 1e-9, 0), 100).astype(np.int64)
