"""kube-scheduler: takes unbound pods one at a time, and binds or parks each."""

from collections import deque
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import simpy

from k8sim.api import Api
from k8sim.engine import Client, Process, Simulation
from k8sim.scheduler.binder import Binder
from k8sim.scheduler.cache import Cache
from k8sim.scheduler.config import DEFAULT_NAME, ProfileConfig, SchedulerConfig
from k8sim.scheduler.cycle import NO_NODES, Cycle, Failure, fail
from k8sim.scheduler.informer import Informer
from k8sim.scheduler.lineup import notices
from k8sim.scheduler.plugin import Plugin, Remedy
from k8sim.scheduler.pods import NOWHERE, PodInfo
from k8sim.scheduler.profile import Compiled, Profile
from k8sim.scheduler.queue import Queue, Waiter
from k8sim.scheduler.wakeups import Change, Wakeups
from k8sim_events.facts import Event
from k8sim_events.facts.pods import PodNominated, PodPreempted, PodUnschedulable
from k8sim_events.state import LivePod


class Scheduler:
    """Deciding takes no time. Binds wait for the rate limit alone; failures hold up the loop."""

    def __init__(self, sim: Simulation, api: Api, config: SchedulerConfig) -> None:
        self.sim = sim
        self.api = api
        self.cache = Cache(sim.state)
        self._config = config
        connection = config.client_connection
        self._client = Client(
            sim, connection.qps if connection.qps > 0 else 50, connection.burst or 100
        )
        self._queue = Queue(sim, config)
        self._cycle = Cycle(self.cache, sim.stream("scheduler"))
        self._wakeups = Wakeups(sim, self.cache, self._queue, self._rouse)
        self._binder = Binder(sim, self.cache, self._delay, self._turned_away)
        self.informer = Informer(self, self._wakeups)
        self._arrivals: dict[PodInfo, int | None] = {}
        self._errands: deque[Callable[[], None]] = deque()
        """What plugins asked for, to be done before the next attempt."""
        self._waiters: dict[PodInfo, Waiter] = {}
        self._gated: dict[Plugin, dict[PodInfo, None]] = {}
        self._without_nodes: list[Waiter] = []
        self._last_failure: tuple[Hashable, Failure] | None = None
        self._alarm: simpy.Event | None = None
        self.profiles = {
            each.scheduler_name: Profile(self, each, config.percentage_of_nodes_to_score)
            for each in config.profiles or (ProfileConfig(),)
        }
        for profile in self.profiles.values():
            self.cache.keepers += profile.keepers
            for plugin in profile.plugins.values():
                if plugin.wake_on:
                    sim.on(plugin.wake_on, partial(self._on_plugin_event, plugin))
        sim.process(self._work())

    def profile_of(self, pod: PodInfo) -> Profile | None:
        return self.profiles.get(pod.spec.scheduler_name or DEFAULT_NAME)

    # What follows is for plugins to call, from any hook, subscriber or timer.

    def wake(self, plugin: Plugin, cause: int) -> None:
        """Retry the pods that `plugin` turned away, or kept out of the queue."""
        self._wakeups.wake_rejected_by(plugin, cause)
        self._ungate(plugin, cause)

    def wake_for(self, row: int, cause: int, heard: tuple[Event, Any] | None = None) -> None:
        """Something of a plugin's own was freed on a node: retry the pods that it could take.

        With `heard`, an event and its record, the hints decide whether now or at the flush.
        """
        self._wakeups.open(row, cause, heard and Change(*heard))

    def waiting(self, plugin: Plugin) -> list[PodInfo]:
        """The pods that wait for its permit."""
        return self._binder.waiting(plugin)

    def allow(self, pod: PodInfo, plugin: Plugin) -> None:
        self._binder.allow(pod, plugin)

    def reject(self, pod: PodInfo, plugin: Plugin, reason: str) -> None:
        """Turn away a pod that waits for a permit."""
        self._errands.append(partial(self._binder.reject, pod, plugin, reason))
        self._rouse()

    def retry(self, pod: LivePod, cause: int | None = None) -> None:
        """Try a Pending pod again, whoever turned it away, and without a back-off."""
        self._errands.append(partial(self._requeue, pod, cause))
        self._rouse()

    def end_nomination(self, pod: PodInfo) -> None:
        """Stop holding room for a pod that has preempted. Not from a subscriber: this emits."""
        self._nominate(pod, "")

    # What follows is for the informer to call.

    def arrive(self, pod: PodInfo, unblocked_by: int | None = None) -> None:
        """Queue a pod afresh, unless it turns out to have a node."""
        self._arrivals[pod] = unblocked_by
        self._rouse()

    def withdraw(self, pod: PodInfo) -> None:
        """Take a pod out of every queue, and give up any room that is held for it."""
        self._arrivals.pop(pod, None)
        for gated in self._gated.values():
            gated.pop(pod, None)
        if waiter := self._waiters.pop(pod, None):
            waiter.dropped = True
            if waiter.cohort:
                self._wakeups.unpark(waiter)
            self._binder.cancel(pod)

    def first_node_joined(self, cause: int) -> None:
        for waiter in self._without_nodes:
            due = self.sim.now if self.sim.settling else self._queue.next_blind_retry(waiter)
            self.sim.at(due, self._retry, waiter, cause)
        self._without_nodes.clear()

    def _retry(self, waiter: Waiter, cause: int) -> None:
        waiter.unblocked_by = cause
        self._queue.push(waiter)
        self._rouse()

    def _requeue(self, live: LivePod, cause: int | None) -> None:
        pod = self.informer.pods.get(live.ref)
        if pod and pod.row == NOWHERE and (waiter := self._waiters.get(pod)) and waiter.failures:
            self.withdraw(pod)
            self.arrive(pod, cause or waiter.unblocked_by)

    def _on_plugin_event(self, plugin: Plugin, event: Event, record: Any) -> None:
        self._wakeups.plugin_event(plugin, Change(event, record))
        if gated := self._gated.get(plugin):
            for pod in [each for each in plugin.ungated_by(event, record, gated) if each in gated]:
                del gated[pod]
                self.arrive(pod, event.seq)

    def _ungate(self, plugin: Plugin, cause: int) -> None:
        for pod in self._gated.pop(plugin, ()):
            self.arrive(pod, cause)

    def _rouse(self) -> None:
        if self._alarm is not None:
            self._alarm.succeed()
            self._alarm = None

    def _delay(self, requests: int) -> int:
        return 0 if self._config.client_connection.qps < 0 else self._client.reserve(requests)

    def _work(self) -> Process:
        for notice in notices(self._config):
            self.sim.notice(notice)
        wakeups = self._wakeups
        while True:
            while self._errands:
                self._errands.popleft()()
            if self._arrivals:
                self._admit_arrivals()
            if wakeups.openings:
                wakeups.advance()
            waiter = self._queue.pop()
            if waiter is None:
                self._alarm = self.sim.env.event()
                yield self._alarm
                continue
            requests = 0 if waiter.dropped else self._attempt(waiter)
            wakeups.attempted(waiter)
            if requests and (delay := self._delay(requests)):
                yield self.sim.env.timeout(delay)

    def _admit_arrivals(self) -> None:
        arrivals, self._arrivals = self._arrivals, {}
        for pod, unblocked_by in arrivals.items():
            profile = self.profile_of(pod)
            if profile is None:
                self.sim.notice(no_profile(pod.live), pod.live.born)
            elif gate := profile.gate_for(pod):
                self._gated.setdefault(gate, {})[pod] = None
            else:
                waiter = self._waiters[pod] = Waiter(pod, profile)
                waiter.unblocked_by = unblocked_by
                self._queue.rank(waiter)
                self._queue.push(waiter)

    def _attempt(self, waiter: Waiter) -> int:
        """Return how many requests to the API server the loop must wait for."""
        pod, profile = waiter.pod, waiter.profile
        if not self.cache.nodes.row_of:
            self._without_nodes.append(waiter)
            return self._report(waiter, NO_NODES)
        compiled = profile.compile(pod)
        filters = compiled.filters
        if self._last_failure and self._last_failure[0] == self._situation(pod, compiled):
            failure = self._last_failure[1]
        elif refused := filters.refused(pod):
            failure = fail(pod, profile, refused)
        elif (row := self._cycle.choose(pod, profile, compiled)) != NOWHERE:
            self._last_failure = None
            self.informer.release_nomination(pod, row)
            self._binder.assume(waiter, row)
            return 0
        else:
            failure = fail(pod, profile, filters.diagnose(pod))
            if not (filters.read_anything or failure.remedy.node):
                self._last_failure = self._situation(pod, compiled), failure
        requests = self._report(waiter, failure.message)
        nominated = self._nominate(pod, failure.remedy.node)
        diagnosis = failure.diagnosis
        self._wakeups.park(
            waiter, diagnosis.rejecting, failure.remedy.obstacles, by_nodes=not diagnosis.refusal
        )
        if failure.remedy.node:
            self._wakeups.preempted_for(waiter)
            requests += self._preempt(pod, failure.remedy, nominated)
        for plugin in profile.told_of_failures:
            plugin.failed(pod)
        return requests

    def _situation(self, pod: PodInfo, compiled: Compiled) -> Hashable:
        """Replicas that fail in a row need one diagnosis between them."""
        return self.cache.changes, compiled, pod.demand, pod.nominated_row != NOWHERE and pod

    def _report(self, waiter: Waiter, message: str) -> int:
        live = waiter.pod.live
        waiter.failures += 1
        waiter.failed_at, waiter.nodes_seen = self.sim.now, self.cache.nodes.version
        # Upstream retries all who wait for room, so each keeps its place among them.
        if waiter.opening is None or not isinstance(waiter.opening.place, int):
            self._queue.rank(waiter)
        if message == live.unschedulable:
            return 0
        self.sim.emit(live.ref, PodUnschedulable(message), live.born)
        return 1

    def _nominate(self, pod: PodInfo, node: str | None) -> int:
        """Return the `seq` of the event, or else of the pod's creation."""
        live = pod.live
        if node or (node is not None and live.nominated_node):
            return self.sim.emit(live.ref, PodNominated(node=node), live.born)
        return live.born

    def _preempt(self, pod: PodInfo, remedy: Remedy, cause: int) -> int:
        """Mirrors prepareCandidate; return the number of requests."""
        requests = 0
        for other in self.cache.nominated.on(pod.nominated_row):
            if other.priority < pod.priority:
                self.sim.emit(other.live.ref, PodNominated(), cause)
                self.withdraw(other)
                self.arrive(other)
                requests += 1
        for victim in remedy.victims:
            if plugin := self._binder.awaits_permit(victim):
                self._binder.reject(victim, plugin, "preempted")
            elif not victim.live.terminating:
                self.api.terminate(victim.live, PodPreempted(pod.live.ref), cause)
                requests += 2  # the DisruptionTarget condition, and the delete
        return requests

    def _turned_away(self, waiter: Waiter, plugin: Plugin, reason: str, row: int) -> None:
        self._wakeups.open(row, waiter.pod.live.born)
        self._delay(self._report(waiter, f"0/1 nodes are available: 1 {reason}."))
        self._nominate(waiter.pod, "")
        self._wakeups.park(waiter, {plugin: plugin}, {}, by_nodes=False)


def no_profile(pod: LivePod) -> str:
    name = pod.spec.scheduler_name or DEFAULT_NAME
    return (
        f"No scheduler is called {name}, so pods that ask for it stay Pending. To simulate it, "
        "add a profile with that schedulerName to the scheduler's configuration."
    )
