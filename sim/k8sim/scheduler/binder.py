"""From a chosen node to a bound pod: Reserve, Permit, the rate limit and the bind.

The pod holds its room all the while, and the scheduler goes on with other pods.
"""

from collections.abc import Callable
from typing import NamedTuple

from k8sim.engine import Simulation, Timer
from k8sim.scheduler.cache import Cache
from k8sim.scheduler.plugin import Plugin, Wait
from k8sim.scheduler.pods import NOWHERE, PodInfo
from k8sim.scheduler.queue import Waiter
from k8sim_events.durations import MINUTE, format_duration
from k8sim_events.facts.pods import PodBound

_LONGEST_WAIT = 15 * MINUTE
_BINDING = "the bind"


class _Held(NamedTuple):
    waiter: Waiter
    timers: dict[Plugin | str, Timer]
    """What it waits for: plugins, each with its time-out, and last its turn to be bound."""


class Binder:
    def __init__(
        self,
        sim: Simulation,
        cache: Cache,
        delay: Callable[[int], int],
        turned_away: Callable[[Waiter, Plugin, str, int], None],
    ) -> None:
        """`turned_away` is told the plugin, its reason, and the row if others missed the room."""
        self._sim = sim
        self._cache = cache
        self._delay = delay
        self._turned_away = turned_away
        self._held: dict[PodInfo, _Held] = {}

    def assume(self, waiter: Waiter, row: int) -> None:
        pod, at = waiter.pod, waiter.profile.at
        for plugin in at["reserve"]:
            if reason := plugin.reserve(pod, row):
                self._undo(waiter, row)
                self._turned_away(waiter, plugin, reason, NOWHERE)
                return
        self._cache.place(pod, row)
        waits = []
        for plugin in at["permit"]:
            answer = plugin.permit(pod, row)
            if isinstance(answer, Wait):
                waits.append((plugin, max(0, min(answer.timeout_us, _LONGEST_WAIT))))
            elif answer:
                self._undo(waiter, row)
                self._turned_away(waiter, plugin, answer, NOWHERE)
                return
        if waits:
            timers: dict[Plugin | str, Timer] = {
                plugin: self._sim.after(wait, self._time_out, pod, plugin, wait)
                for plugin, wait in waits
            }
            self._held[pod] = _Held(waiter, timers)
        elif delay := self._delay(1):
            self._bind_after(delay, waiter)
        else:
            self._bind(waiter)

    def waiting(self, plugin: Plugin) -> list[PodInfo]:
        return [pod for pod, held in self._held.items() if plugin in held.timers]

    def awaits_permit(self, pod: PodInfo) -> Plugin | None:
        timers = self._held[pod].timers if pod in self._held else {}
        return next((each for each in timers if isinstance(each, Plugin)), None)

    def allow(self, pod: PodInfo, plugin: Plugin) -> None:
        held = self._held.get(pod)
        if held and plugin in held.timers:
            held.timers.pop(plugin).cancel()
            if not held.timers:
                self._bind_after(self._delay(1), held.waiter)

    def reject(self, pod: PodInfo, plugin: Plugin, reason: str) -> None:
        """Turn away a pod that waits for a permit. Not from a subscriber: this emits."""
        if self.awaits_permit(pod):
            row = pod.row
            if waiter := self.cancel(pod):
                self._turned_away(waiter, plugin, reason, row)

    def cancel(self, pod: PodInfo) -> Waiter | None:
        """Give up the room that is held for a pod, if any is."""
        held = self._held.pop(pod, None)
        if held is None:
            return None
        for timer in held.timers.values():
            timer.cancel()
        self._undo(held.waiter, pod.row)
        return held.waiter

    def _time_out(self, pod: PodInfo, plugin: Plugin, wait: int) -> None:
        waited = f"{format_duration(wait)} at plugin {type(plugin).__name__}"
        self.reject(pod, plugin, f"rejected due to timeout after waiting {waited}")

    def _undo(self, waiter: Waiter, row: int) -> None:
        self._cache.lift(waiter.pod)
        for plugin in reversed(waiter.profile.at["reserve"]):
            plugin.unreserve(waiter.pod, row)

    def _bind_after(self, delay: int, waiter: Waiter) -> None:
        timer = self._sim.after(delay, self._bind, waiter)
        self._held[waiter.pod] = _Held(waiter, {_BINDING: timer})

    def _bind(self, waiter: Waiter) -> None:
        pod = waiter.pod
        self._held.pop(pod, None)
        for plugin in waiter.profile.at["preBind"]:
            plugin.pre_bind(pod, pod.row)
        bound = PodBound(
            node=self._cache.nodes.node(pod.row).name, unblocked_by=waiter.unblocked_by
        )
        self._sim.emit(pod.live.ref, bound, pod.live.born)
