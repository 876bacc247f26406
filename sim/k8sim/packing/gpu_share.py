"""GpuShare: pods share GPUs device by device, so two with 400 free cannot host a pod of 500."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from k8sim.plugins import Array, Filter, Mask, Plugin, PodInfo, Reads, Rows
from k8sim_events.errors import InputError
from k8sim_events.facts.objects import Annotated
from k8sim_events.objects.gpus import DEVICES, WHOLE, devices_of, share_of
from k8sim_events.objects.node import Node

MOST_DEVICES = 256
_NOTE = "GpuShare"


class _Seat(NamedTuple):
    node: str
    devices: Sequence[int]


class GpuShare(Plugin):
    """A policy subclasses it, adds `score`, and may override `device_for`."""

    reason = "node(s) had no GPU with enough left"
    reads = Reads.RESIDENTS

    def setup(self) -> None:
        self._counts = self.nodes.column("GPU devices", _checked_count, np.int64)
        self._used = self.nodes.ledger(8)
        # Three sums of each row of `_used`, so that most questions need no device axis.
        self._taken = self.nodes.ledger()
        self._opened = self.nodes.ledger()
        self._widest_gap = self.nodes.ledger()
        self._holdings: dict[PodInfo, tuple[Sequence[int], int]] = {}

    # What follows is for policies to read. Shares are in thousandths of a device.

    def share(self, pod: PodInfo) -> int:
        """What the pod asks for in all."""
        return share_of(pod.requests)

    def devices(self, rows: Rows) -> Array:
        """How many each node has."""
        counts: Array = self._counts[rows]
        return counts

    def untouched(self, rows: Rows) -> Array:
        """How many of each node's devices no pod uses."""
        untouched: Array = self._counts[rows] - self._opened[rows]
        return untouched

    def free(self, rows: Rows) -> Array:
        """What each node has left over all its devices."""
        free: Array = WHOLE * self._counts[rows] - self._taken[rows]
        return free

    def free_by_device(self, rows: Rows) -> Array:
        """A matrix with a column for each device; 0 where a node has fewer."""
        counts = self.devices(rows)
        self._widen(counts.max(initial=0))
        used = self._used[rows]
        free: Array = np.maximum(WHOLE - used, 0) * (np.arange(used.shape[1]) < counts[:, None])
        return free

    def device_for(self, pod: PodInfo, row: int, fitting: list[int]) -> int | None:
        """Which of the `fitting` devices a part goes on. With None, the fullest."""
        return None

    # The hooks.

    def variant(self, pod: PodInfo) -> Hashable:
        return self.share(pod)

    def pre_filter(self, pod: PodInfo) -> Filter | None:
        return self if self.share(pod) else None

    def refusal(self, pod: PodInfo) -> str:
        share = self.share(pod)
        if share > WHOLE and share % WHOLE:
            return f"{share / WHOLE:g} GPUs is neither a part of one device nor whole devices"
        return ""

    def filter(self, pod: PodInfo, rows: Rows) -> Mask | None:
        share = self.share(pod)
        fits: Mask = self.untouched(rows) >= _spanned(share)
        return fits | (self._widest_gap[rows] >= share) if share < WHOLE else fits

    def reserve(self, pod: PodInfo, row: int) -> str | None:
        share = self.share(pod)
        if not share:
            return None
        node, left = self.nodes.node(row).name, self._left(row)
        fitting = [device for device, free in enumerate(left) if free >= share]
        device = self.device_for(pod, row, fitting) if fitting and share < WHOLE else None
        if device is None:  # a policy beside this plugin may have chosen already
            pod.notes.setdefault(_NOTE, _Seat(node, _tightest(left, share)))
        elif device in fitting:
            pod.notes[_NOTE] = _Seat(node, [int(device)])
        else:
            raise InputError(f"device_for() chose {device!r}; choose one of {fitting}")
        return None

    def unreserve(self, pod: PodInfo, row: int) -> None:
        pod.notes.pop(_NOTE, None)

    def pre_bind(self, pod: PodInfo, row: int) -> None:
        if holding := self._holdings.get(pod):
            listed = ",".join(map(str, holding[0]))
            if pod.annotations.get(DEVICES) != listed:
                self.sim.emit(pod.live.ref, Annotated({DEVICES: listed}), pod.live.born)

    def placed(self, pod: PodInfo, row: int) -> None:
        if share := self.share(pod):
            devices, each = self._holdings[pod] = self._seat(pod, row), min(share, WHOLE)
            self._charge(row, devices, each)

    def lifted(self, pod: PodInfo, row: int) -> None:
        if holding := self._holdings.pop(pod, None):
            self._charge(row, holding[0], -holding[1])
            node = self.nodes.node(row).name
            if node == pod.live.node:
                pod.notes[_NOTE] = _Seat(node, holding[0])  # for when a trial puts it back

    def _seat(self, pod: PodInfo, row: int) -> Sequence[int]:
        node, share = self.nodes.node(row).name, self.share(pod)
        seat: _Seat | None = pod.notes.get(_NOTE)
        if seat and seat.node == node:
            return seat.devices
        left = self._left(row)
        stated = _stated(pod, len(left)) if pod.live.node == node else []
        return stated if len(stated) == _spanned(share) else _tightest(left, share)

    def _left(self, row: int) -> list[int]:
        count = self._counts[row]
        self._widen(count)
        return [WHOLE - used for used in self._used[row, :count].tolist()]

    def _charge(self, row: int, devices: Sequence[int], amount: int) -> None:
        for device in devices:
            self._used[row, device] += amount
        opened = [used for used in self._used[row].tolist() if used]
        self._taken[row], self._opened[row] = sum(opened), len(opened)
        self._widest_gap[row] = WHOLE - min(opened, default=WHOLE)

    def _widen(self, devices: int) -> None:
        if (lacking := devices - self._used.values.shape[1]) > 0:
            self._used.values = np.pad(self._used.values, ((0, 0), (0, lacking)))


def _spanned(share: int) -> int:
    return -(-share // WHOLE)


def _tightest(left: list[int], share: int) -> list[int]:
    """The fullest devices that fit. A pod that passed no filter overfills the emptiest."""
    each = min(share, WHOLE)
    order = sorted(range(len(left)), key=lambda d: (left[d] < each, abs(left[d] - each)))
    return sorted(order[: _spanned(share)])


def _stated(pod: PodInfo, count: int) -> list[int]:
    """The devices that a pod of a dump says it has."""
    words = pod.annotations.get(DEVICES, "").split(",")
    return [device for device in range(count) if str(device) in words]


def _checked_count(node: Node) -> int:
    count = devices_of(node)
    if count > MOST_DEVICES:
        raise InputError(f"node {node.name} has {count} GPUs, and the limit is {MOST_DEVICES}")
    return count
