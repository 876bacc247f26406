"""FGD, fragmentation gradient descent (Weng et al., USENIX ATC 2023).

A pod goes where it adds least to the GPU share that a typical pod could not use.
"""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated

import numpy as np
from msgspec import Meta

from k8sim.packing.gpu_share import GpuShare
from k8sim.plugins import Array, PodInfo, Rows, Score
from k8sim_events.objects.gpus import GPU_MODEL, WHOLE
from k8sim_events.objects.meta import Model, Value
from k8sim_events.objects.node import Node

_MOST_REMEMBERED = 1024
_Amount = Annotated[int, Meta(ge=0, le=10**9)]


class PodShape(Value, frozen=True):
    cpu_milli: _Amount = 0
    gpu_milli: _Amount = 0
    """Over all its devices."""
    models: tuple[str, ...] = ()
    """Those that it accepts; any, if empty."""


class TypicalPod(PodShape, frozen=True):
    count: Annotated[int, Meta(gt=0, le=10**9)] = 1


class FgdArgs(Model):
    typical_pods: Annotated[tuple[TypicalPod, ...], Meta(min_length=1)]


def typical_pods(shapes: Iterable[PodShape]) -> list[TypicalPod]:
    """The commonest shapes that together cover 95% of pods."""
    counts = Counter(shapes)
    typical, covered, total = [], 0, counts.total()
    for shape, count in counts.most_common():
        if 100 * covered >= 95 * total:
            break
        typical.append(TypicalPod(shape.cpu_milli, shape.gpu_milli, shape.models, count))
        covered += count
    return typical


class FGD(GpuShare):
    """Fragments are weighed in whole counts, so that equal ones compare equal."""

    Args = FgdArgs

    def setup(self) -> None:
        super().setup()
        self._total = sum(each.count for each in self.args.typical_pods)
        # A shape without GPUs can use none, and so counts in the total alone.
        self._typical = [each for each in self.args.typical_pods if each.gpu_milli]
        self._cpu = np.array([each.cpu_milli for each in self._typical])
        self._gpu = np.array([each.gpu_milli for each in self._typical])
        free = np.arange(WHOLE + 1, dtype=np.int32)[:, None]
        self._usable = free * (free >= np.minimum(self._gpu, WHOLE))
        """By a device's free share and by shape, how much of it the shape could use."""
        self._models: dict[str | None, int] = {}
        self._weights = np.zeros((0, len(self._typical)))
        """By a model's number and by shape, the shape's count if it accepts the model."""
        self._model = self.nodes.column(self, self._model_number, np.intp)
        self._remembered: dict[tuple[int, int], tuple[Array, Array]] = {}

    def score(self, pod: PodInfo, rows: Rows) -> Score:
        """Only nodes that changed since the last pod of this size are worked out again."""
        touched = self.nodes.touched
        size = pod.requests.get("cpu", 0), self.share(pod)
        known = self._remembered.get(size)
        if known is None or len(known[0]) != len(touched):
            if len(self._remembered) >= _MOST_REMEMBERED:
                self._remembered.clear()
            known = self._remembered[size] = np.zeros_like(touched), np.full_like(touched, -1)
        scores, as_of = known
        stale = rows[as_of[rows] != touched[rows]]
        if len(stale):
            scores[stale] = self._by_device(pod, stale).max(axis=1)
            as_of[stale] = touched[stale]
        found: Array = scores[rows]
        return found

    def device_for(self, pod: PodInfo, row: int, fitting: list[int]) -> int | None:
        if len(fitting) == 1:
            return fitting[0]
        return max(fitting, key=self._by_device(pod, np.array([row]))[0].__getitem__)

    def _by_device(self, pod: PodInfo, rows: Rows) -> Array:
        """For each node, a score for each way to seat the pod: one, unless it takes a part."""
        share = self.share(pod)
        free, cpu = self.free_by_device(rows), self.nodes.free("cpu", rows)[:, None]
        models = self._model[rows]  # first, since it may add to the weights
        weights = self._weights[models]
        on_device = self._usable[free]
        before = on_device.sum(axis=1, keepdims=True, dtype=np.int32)
        if 0 < share < WHOLE:
            after = before - on_device + self._usable[np.maximum(free - share, 0)]
        else:
            after = before - share  # every shape could have used an untouched device
        cpu_after = cpu - pod.requests.get("cpu", 0)
        lost = self._of_use(before, weights, cpu) - self._of_use(after, weights, cpu_after)
        # A node's fragments are what is free less what is of use.
        gain = share - lost / self._total
        scores: Array = (100 / (1 + np.exp(-gain / WHOLE))).astype(np.int64)
        return scores * (free >= share) if 0 < share < WHOLE else scores

    def _of_use(self, usable: Array, weights: Array, cpu: Array) -> Array:
        """What the shapes that fit could use, times their counts: by node and way."""
        fitting = weights * (cpu >= self._cpu)
        total: Array = ((usable * (usable >= self._gpu)) @ fitting[:, :, None])[:, :, 0]
        return total

    def _model_number(self, node: Node) -> int:
        model = node.labels.get(GPU_MODEL)
        if model not in self._models:
            self._models[model] = len(self._weights)
            row = [each.count * (not each.models or model in each.models) for each in self._typical]
            self._weights = np.vstack([self._weights, row])
        return self._models[model]
