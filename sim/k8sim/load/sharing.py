"""Sharing each load evenly among the pods that its workload's clients take to be up."""

import math
from collections import Counter
from collections.abc import Sequence

from k8sim.engine import Simulation
from k8sim.kubelet import Kubelet
from k8sim.kubelet.meter import ceilings, used_by_others
from k8sim.load.model import ResolvedLoad
from k8sim.load.series import Series
from k8sim_events.durations import LONGEST, SECOND, parse_duration
from k8sim_events.errors import InputError
from k8sim_events.facts import Event
from k8sim_events.facts.autoscaling import LoadChanged, LoadShared
from k8sim_events.facts.containers import ContainerRestarted
from k8sim_events.facts.objects import OwnerChanged
from k8sim_events.facts.pods import (
    PodFinished,
    PodLost,
    PodReady,
    PodRemoved,
    PodStarted,
    PodTerminating,
    PodUnready,
)
from k8sim_events.facts.run import ClockStarted
from k8sim_events.facts.workloads import WorkloadCreated
from k8sim_events.objects.quantity import Amounts, amount
from k8sim_events.state import LivePod

POD_CHANGES = (
    PodStarted,
    ContainerRestarted,
    PodReady,
    PodLost,
    PodUnready,
    PodTerminating,
    PodFinished,
    PodRemoved,
)
"""All that can change whether a pod runs or serves."""
_MOST_USAGE = 2**60
_SLIGHT = 0.02
_SOON, _LATER = SECOND, 15 * SECOND


class Balancer:
    """One load. What is served is logged at once.

    When a pod comes or goes, what the others use follows at most once a second, or once in 15 s
    while their share is within 2%. Otherwise starting n pods would take n squared events.
    """

    def __init__(
        self, sim: Simulation, kubelet: Kubelet, load: ResolvedLoad, number: int, resolution: int
    ) -> None:
        self._sim = sim
        self._kubelet = kubelet
        self.load = load
        self.ref = f"Load/{number}"
        self.began = False
        self.window = load.metrics_window or resolution
        """Over which its rate is averaged, as a metric."""
        self.rates = Series(sim, self.window + resolution, load.curve.read(0)[0])
        self.shares = Series(sim, self.window + resolution, 0)
        self._rate = 0.0
        self._addressed: set[str] = set()
        """The pods that are sent requests, of which some may be dead."""
        self._serving: dict[str, tuple[LivePod, float]] = {}
        """With the most that each can serve."""
        self._capacities: Counter[float] = Counter()
        self._touched: dict[str, LivePod] = {}
        self._due = False
        self._logged: tuple[float, float, int] | None = None
        self._spread_share = 0.0
        self._spread_at = -LONGEST
        self._spread_due: int | None = None

    @property
    def _share(self) -> float:
        """The requests a second that each pod is sent."""
        return self._rate / len(self._addressed) if self._addressed else 0

    def follow(self) -> None:
        """Take the curve's present step, and wait for the next."""
        sim = self._sim
        rate, holds_for = self.load.curve.read(sim.now)
        if holds_for is not None:
            sim.after_anyway(holds_for, self.follow)
        if rate != self._rate or not self.began:
            self._rate, self.began = rate, True
            self.rates.set(rate)
            self._spread_at = -LONGEST
            self._account(sim.emit(self.ref, LoadChanged(self.load.workload, rate), None))

    def pod_changed(self, pod: LivePod, cause: int) -> None:
        self._addressed.discard(pod.ref)
        if known := self._serving.pop(pod.ref, None):
            self._capacities[known[1]] -= 1
            if not self._capacities[known[1]]:
                del self._capacities[known[1]]
        if pod.workload == self.load.workload:
            if pod.serving or (pod.ready and pod.active and not self.load.retries):
                self._addressed.add(pod.ref)
            if pod.serving:
                capacity = self._capacity(pod)
                self._serving[pod.ref] = pod, capacity
                self._capacities[capacity] += 1
        self._touched[pod.ref] = pod
        if self.began and not self._due:
            self._due = True
            self._sim.after_anyway(0, self._account, cause)

    def spread(self, cause: int) -> None:
        """Bring every serving pod's usage up to date."""
        self._spread_share, self._spread_at, self._spread_due = self._share, self._sim.now, None
        for pod, _ in self._serving.values():
            self._impose(pod, cause)

    def _account(self, cause: int) -> None:
        sim, pods, share = self._sim, len(self._serving), self._share
        self._due = False
        self.shares.set(share)
        short = sum(max(0, share - most) * count for most, count in self._capacities.items())
        short += share * (len(self._addressed) - pods)
        figures = self._rate, self._rate - round(short, 9) if pods else 0.0, pods
        if figures != self._logged:
            self._logged = figures
            cause = sim.emit(self.ref, LoadShared(self.load.workload, *figures), cause)
        if share != self._spread_share or self._spread_due is not None:
            slight = math.isclose(share, self._spread_share, rel_tol=_SLIGHT)
            self._spread_by(self._spread_at + (_LATER if slight else _SOON), cause)
        touched, self._touched = self._touched, {}
        for pod in touched.values():
            self._impose(pod, cause)

    def _spread_by(self, time: int, cause: int) -> None:
        sim = self._sim
        if sim.settling or time <= sim.now:
            self.spread(cause)
        elif self._spread_due is None or time < self._spread_due:
            self._spread_due = time
            sim.after_anyway(time - sim.now, self._spread_if_due, cause)

    def _spread_if_due(self, cause: int) -> None:
        if self._spread_due == self._sim.now:
            self.spread(cause)

    def _capacity(self, pod: LivePod) -> float:
        load = self.load
        most = math.inf if load.capacity is None else load.capacity
        if cost := load.cost.get("cpu"):
            limit = ceilings(pod.spec).get("cpu", math.inf)
            cpu = min(limit, self._node_cpu(pod), self._kubelet.cpu_granted(pod))
            spare = cpu - used_by_others(pod.spec).get("cpu", 0) - load.idle["cpu"]
            most = min(most, max(0, spare) / cost)
        return most

    def _node_cpu(self, pod: LivePod) -> int:
        node = self._sim.state.nodes.get(pod.node)
        return amount("cpu", node.status.allocatable.get("cpu", 0)) if node else 0

    def _impose(self, pod: LivePod, cause: int) -> None:
        if self.load.cost and pod.phase == "Running":
            ours = pod.workload == self.load.workload
            self._kubelet.set_usage(pod, self._usage(pod) if ours else None, cause, for_load=True)

    def _usage(self, pod: LivePod) -> Amounts:
        load, others = self.load, used_by_others(pod.spec)
        share = self._share if pod.ref in self._serving else 0
        taken = min(share, math.inf if load.capacity is None else load.capacity)
        usage = {
            name: others.get(name, 0)
            + min(_MOST_USAGE, math.ceil(round(load.idle[name] + taken * cost, 6)))
            for name, cost in load.cost.items()
        }
        if "cpu" in usage:
            usage["cpu"] = min(usage["cpu"], self._node_cpu(pod))
        if "memory" in usage and self._sim.settling:  # no pod dies before autoscalers have acted
            usage["memory"] = min(usage["memory"], ceilings(pod.spec).get("memory", _MOST_USAGE))
        return usage


class Loads:
    """A load begins when its workload first exists, or the starting cluster is in place."""

    def __init__(self, sim: Simulation, kubelet: Kubelet, loads: Sequence[ResolvedLoad]) -> None:
        self._sim = sim
        self.resolution = parse_duration(sim.settings.metric_resolution)
        self._balancers = {
            load.workload: Balancer(sim, kubelet, load, number, self.resolution)
            for number, load in enumerate(loads, 1)
        }
        self._members: dict[str, Balancer] = {}
        self._publishers: dict[str, list[Balancer]] = {}
        for balancer in self._balancers.values():
            for name in dict.fromkeys(balancer.load.metrics):
                self._publishers.setdefault(name, []).append(balancer)
        if loads:
            sim.on(POD_CHANGES, self._pod_changed)
            sim.on(OwnerChanged, self._pod_changed, "Pod")
            sim.on(WorkloadCreated, self._workload_created)
            sim.on(ClockStarted, self._clock_started)
            kubelet.on_cpu_granted(self._cpu_granted)

    def __bool__(self) -> bool:
        return bool(self._balancers)

    def on(self, workload: str) -> Balancer | None:
        return self._balancers.get(workload)

    def publishing(self, metric: str, namespace: str) -> list[Balancer]:
        """The loads in a namespace whose rate goes by this name."""
        named = self._publishers.get(metric, ())
        return [each for each in named if each.load.workload.split("/")[1] == namespace]

    def begin(self) -> None:
        """Start the loads whose workloads are there."""
        for ref, balancer in self._balancers.items():
            if ref in self._sim.state.objects:
                self._begin(balancer)

    def finish(self) -> None:
        for number, (ref, balancer) in enumerate(self._balancers.items(), 1):
            if not balancer.began:
                raise InputError(
                    f"load {number}: there never was a {ref}; check `workload` and `namespace`"
                )

    def _begin(self, balancer: Balancer) -> None:
        if not balancer.began:
            balancer.follow()

    def _workload_created(self, event: WorkloadCreated, _: object) -> None:
        if not self._sim.settling and (balancer := self.on(event.subject)):
            self._sim.after_anyway(0, self._begin, balancer)

    def _clock_started(self, event: ClockStarted, _: object) -> None:
        for balancer in self._balancers.values():
            if "memory" in balancer.load.cost:  # which was capped while the cluster settled
                self._sim.after_anyway(0, balancer.spread, event.seq)

    def _cpu_granted(self, pod: LivePod, cause: int) -> None:
        if balancer := self.on(pod.workload):
            balancer.pod_changed(pod, cause)

    def _pod_changed(self, event: Event, pod: LivePod) -> None:
        former, present = self._members.pop(pod.ref, None), self.on(pod.workload)
        if former and former is not present:
            former.pod_changed(pod, event.seq)
        if present:
            present.pod_changed(pod, event.seq)
            if not pod.removed:
                self._members[pod.ref] = present
