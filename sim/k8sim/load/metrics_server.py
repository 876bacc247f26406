"""What the metrics APIs answer, which is the state of things at their latest scrape.

Follows metrics-server's storage of its last two scrapes. No scrape is played: the pods' recent past
is kept, and a sample is worked out from it when an autoscaler asks.
"""

import math
from typing import NamedTuple

from k8sim.engine import Simulation
from k8sim.engine.periods import on_grid
from k8sim.load.series import Series
from k8sim.load.sharing import POD_CHANGES, Balancer, Loads
from k8sim_events.durations import SECOND
from k8sim_events.facts import Event
from k8sim_events.facts.containers import UsageChanged
from k8sim_events.facts.nodes import NodeDeleted, NodeFailed, NodeJoined, NodeRecovered
from k8sim_events.facts.run import ClockStarted
from k8sim_events.objects.node import Node
from k8sim_events.objects.quantity import Amounts
from k8sim_events.state import LivePod

_YOUNGEST = 10 * SECOND
"""A container this old needs only one scrape, since its start stands in for the one before."""


class Sample(NamedTuple):
    usage: Amounts
    """The mean of its CPU over the window, and its memory at the end."""
    window_start: int


class _Past(NamedTuple):
    started: Series
    """When its main container did; infinite while that is down or its node cannot be reached."""
    serving: Series
    cpu: Series
    memory: Series


class MetricsServer:
    def __init__(self, sim: Simulation, loads: Loads) -> None:
        self._sim = sim
        self._loads = loads
        self._resolution = loads.resolution
        self._phase = 0
        self._clock_start: Event | None = None
        self._pasts: dict[str, _Past] = {}
        """Of the pods that have a load, or have ever used other than what they request."""
        sim.on(ClockStarted, self._clock_started)
        if loads:
            self._watch()
        else:
            sim.on(UsageChanged, self._first_usage)

    def scrape(self) -> "Scrape":
        """The latest."""
        time = on_grid(self._sim.now - self._resolution + 1, self._phase, self._resolution)
        return Scrape(self, time, self._resolution)

    def past_of(self, pod: LivePod) -> _Past:
        return self._pasts.get(pod.ref) or self._steady(pod, self._started(pod), pod.serving)

    def _clock_started(self, event: Event, _: object) -> None:
        """Like a heartbeat's, the phase is seeded, or else counts from when a node first joins."""
        sim = self._sim
        self._clock_start = event
        if sim.state.nodes:
            self._phase = sim.fresh_stream("metrics-server").randrange(self._resolution)
        else:
            sim.on(NodeJoined, self._first_node)

    def _first_node(self, event: Event, _: object) -> None:
        self._phase = event.time
        self._sim.off(self._first_node)

    def _watch(self) -> None:
        self._sim.on((*POD_CHANGES, UsageChanged), self._pod_changed)
        self._sim.on((NodeFailed, NodeRecovered, NodeDeleted), self._node_changed)

    def _first_usage(self, event: Event, pod: LivePod) -> None:
        self._sim.off(self._first_usage)
        self._watch()
        self._pod_changed(event, pod)

    def _node_changed(self, event: Event, node: Node) -> None:
        for pod in self._sim.state.pods_on(node.name).values():
            self._pod_changed(event, pod)

    def _pod_changed(self, event: Event, pod: LivePod) -> None:
        if pod.removed:
            self._pasts.pop(pod.ref, None)
            return
        past = self._pasts.get(pod.ref)
        if past is None:
            if not (isinstance(event, UsageChanged) or self._loads.on(pod.workload)):
                return
            past = self._pasts[pod.ref] = self._steady(pod, self._started(pod), serving=False)
        past.started.set(self._started(pod))
        past.serving.set(pod.serving)
        past.cpu.set(pod.current_usage.get("cpu", 0))
        past.memory.set(pod.current_usage.get("memory", 0))

    def _steady(self, pod: LivePod, started: float, serving: bool) -> _Past:
        """The past of a pod that has used what it requests all along."""
        requests, balancer = pod.shape.requests, self._loads.on(pod.workload)
        kept_for = self._resolution + max(self._resolution, balancer.window if balancer else 0)
        levels = started, serving, requests.get("cpu", 0), requests.get("memory", 0)
        return _Past(*(Series(self._sim, kept_for, level) for level in levels))

    def _started(self, pod: LivePod) -> float:
        machine = self._sim.state.machines.get(pod.node)
        main = pod.containers.get(pod.spec.containers[0].name)
        down = pod.phase != "Running" or (main and not main.running)
        if down or not (machine and machine.reachable):
            return math.inf
        started = main.since if main else pod.started_at or 0
        start = self._clock_start
        settled = start is None or (pod.born < start.seq and started <= start.time)
        return -math.inf if settled else started


class Scrape:
    """One autoscaler's reading of one scrape."""

    def __init__(self, server: MetricsServer, time: int, resolution: int) -> None:
        self._server = server
        self._resolution = resolution
        self.time = time
        self.next_time = time + resolution
        self.outdated = False
        """Whether the next scrape may differ in something that was read from this one."""

    def sample(self, pod: LivePod) -> Sample | None:
        past, end = self._server.past_of(pod), self.time
        previous, started = end - self._resolution, past.started.before(end)
        self._note(previous, past.started, past.cpu, past.memory)
        if started >= previous:
            self.outdated |= started < math.inf
            if end - started < min(_YOUNGEST, self._resolution):
                return None
        elif past.started.before(previous) != started:  # the scrape before did not find it
            return None
        start = int(max(previous, started))
        cpu = math.ceil(past.cpu.area(start, end) / (end - start))
        return Sample({"cpu": cpu, "memory": int(past.memory.before(end))}, start)

    def rate(self, balancer: Balancer) -> float:
        """A load's requests a second, over its window."""
        start = self.time - balancer.window
        self._note(start, balancer.rates)
        return balancer.rates.area(start, self.time) / balancer.window

    def share(self, balancer: Balancer, pod: LivePod) -> float:
        """Those of them that reached this pod."""
        start, serving = self.time - balancer.window, self._server.past_of(pod).serving
        self._note(start, serving, balancer.shares)
        spells = serving.spells(start, self.time)
        return sum(balancer.shares.area(a, b) for a, b, on in spells if on) / balancer.window

    def _note(self, window_start: int, *read: Series) -> None:
        self.outdated |= any(each.changed_at >= window_start for each in read)
