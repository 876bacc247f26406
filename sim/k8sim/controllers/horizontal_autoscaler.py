"""The HorizontalPodAutoscaler controller: when each autoscaler syncs, and why.

Upstream syncs every 15 s. Here a sync keeps to that grid, but is made only if something that it
reads has changed, or something that it remembers has expired.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from k8sim.api.errors import not_found
from k8sim.controllers.horizontal_autoscaler_metrics import Calculator
from k8sim.controllers.horizontal_autoscaler_pace import Pace
from k8sim.controllers.horizontal_autoscaler_sync import Sync
from k8sim.engine import Simulation, WorkQueue
from k8sim.kubelet import Kubelet
from k8sim.load import Loads
from k8sim.load.metrics_server import MetricsServer
from k8sim.load.sharing import POD_CHANGES
from k8sim_events.durations import format_duration, parse_duration
from k8sim_events.facts import Event
from k8sim_events.facts.autoscaling import LoadChanged
from k8sim_events.facts.containers import ContainerRestarted, UsageChanged
from k8sim_events.facts.nodes import NodeDeleted, NodeFailed, NodeRecovered
from k8sim_events.facts.objects import ObjectCreated, ObjectDeleted, Reconfigured, Relabelled
from k8sim_events.facts.pods import (
    PodCreated,
    PodDeleted,
    PodReady,
    PodRemoved,
    PodStarted,
)
from k8sim_events.facts.workloads import TemplateChanged, WorkloadCreated, WorkloadScaled
from k8sim_events.objects.autoscaling import HorizontalPodAutoscaler, Metric
from k8sim_events.objects.label_index import SelectorIndex
from k8sim_events.objects.meta import Labels, split_ref
from k8sim_events.objects.node import Node
from k8sim_events.objects.workloads import Scalable
from k8sim_events.state import LivePod
from k8sim_events.wording import some

_KIND = HorizontalPodAutoscaler.__name__
_SCALABLE = ("Deployment", "ReplicaSet", "ReplicationController", "StatefulSet")
_ROUTINE = (PodCreated, PodStarted, PodReady, PodRemoved, ContainerRestarted)
_TARGET_CHANGES = (WorkloadCreated, WorkloadScaled, TemplateChanged, ObjectDeleted)
_SETTLING_ROUNDS = 20
_NAMED = 5
_UNPLACED = -(2**62)
"""The grid of an autoscaler while the starting cluster settles."""


@dataclass(eq=False)
class _Tracked:
    autoscaler: HorizontalPodAutoscaler
    pace: Pace
    cause: int
    """The first piece of news since its latest sync, or else that sync's cause."""
    grid: int
    """The time of its latest sync, or a period before its first."""
    has_news: bool = True
    seen_target: bool = False
    advising: bool = False
    """Whether its latest sync made a recommendation."""
    fed: set[str] = field(default_factory=set)
    """The metrics for which the scenario has given figures."""


class HorizontalAutoscalerController:
    def __init__(self, sim: Simulation, kubelet: Kubelet, loads: Loads) -> None:
        self._sim = sim
        self._kubelet = kubelet
        self._loads = loads
        self._metrics = MetricsServer(sim, loads)
        self._period = parse_duration(sim.settings.horizontal_pod_autoscaler_sync_period)
        self._window = parse_duration(
            sim.settings.horizontal_pod_autoscaler_downscale_stabilization
        )
        self._tracked: dict[str, _Tracked] = {}
        self._interested: defaultdict[str, dict[str, None]] = defaultdict(dict)
        """Autoscalers, by the workloads whose size or load they have read."""
        self._selectors: defaultdict[str, SelectorIndex[str]] = defaultdict(SelectorIndex)
        self._unfed: dict[tuple[str, str], bool] = {}
        """By autoscaler and metric: whether the scenario has yet to give figures for it."""
        self._queue: WorkQueue[str] = WorkQueue(sim, self._reconcile)
        self._watching = False
        sim.on(ObjectCreated, self._created, _KIND)

    def settle(self) -> None:
        """Size the starting cluster for its load at 0s, with no window or policy to wait for."""
        sim = self._sim
        self._loads.begin()
        for _ in range(_SETTLING_ROUNDS):
            sim.run_through(sim.now)
            moved = False
            for item in self._tracked.values():
                item.pace = Pace(self._window, instant=True)
                moved |= self._sync(item).rescaled
            if not moved:
                break
        sim.run_through(sim.now)
        for ref, item in self._tracked.items():
            item.pace, item.advising = Pace(self._window), False
            item.grid = sim.now - sim.fresh_stream(f"sync/{ref}").randrange(self._period)
            self._sync_by(item, sim.now)

    def finish(self) -> None:
        """Name what autoscalers had no figures for, and the loads that found no workload."""
        self._loads.finish()
        partly = {ref for (ref, _), unfed in self._unfed.items() if not unfed}
        lacking = [key for key, unfed in self._unfed.items() if unfed]
        if idle := list(dict.fromkeys(_short(ref) for ref, _ in lacking if ref not in partly)):
            self._sim.notice(
                "With no `load:` for their metrics, these HorizontalPodAutoscalers only kept "
                f"replicas within their bounds: {some(idle, _NAMED)}."
            )
        for ref, metric in lacking:
            if ref in partly:
                self._sim.notice(
                    f"The HorizontalPodAutoscaler {_short(ref)} had no figures for {metric}, so it "
                    "could scale up but not down. Give them in its load's `cost` or `metrics`."
                )

    def _reconcile(self, ref: str, _: int) -> None:
        item = self._tracked.get(ref)
        if item is None:
            return
        now = self._sim.now
        if item.advising:
            item.pace.repeat(now - self._period)
        item.grid = now
        self._queue.cancel(ref)
        self._watch_target(item)
        self._sync(item)

    def _sync(self, item: _Tracked) -> Sync:
        sim, autoscaler = self._sim, item.autoscaler
        sync = Sync(sim, autoscaler, item.pace, item.cause)
        item.has_news = True  # so that its own move is no news to it
        target = sim.state.objects.get(autoscaler.target_ref)
        deadlines: list[int] = []
        if isinstance(target, Scalable):
            if not (item.seen_target or sim.settling):  # it keeps a new one from shrinking at once
                item.seen_target = True
                item.pace.advise(target.spec.replicas, sim.now, item.cause)
            if not sync.keep_bounds(target.spec.replicas):
                deadlines = self._measure(item, sync, target)
        else:
            self._lack_target(item, sync)
        item.advising, item.has_news = sync.advised, False
        ahead = [t for t in (*deadlines, *item.pace.deadlines(autoscaler.spec)) if t > sim.now]
        if ahead or sync.rescaled:
            self._sync_by(item, sim.now if sync.rescaled else min(ahead))
        return sync

    def _measure(self, item: _Tracked, sync: Sync, target: Scalable) -> list[int]:
        """Returns the times from which the same cluster would read differently."""
        sim, autoscaler, current = self._sim, item.autoscaler, target.spec.replicas
        pods = sim.state.select_pods(target.spec.selector, target.namespace)
        scrape = self._metrics.scrape()
        calculator = Calculator(
            scrape, sim.now, sim.settings, self._loads, target.ref, current, pods
        )
        fed = [self._is_fed(item, metric, calculator) for metric in autoscaler.spec.metrics]
        if not any(fed):
            sync.stand_still(current)
        elif len(rivals := self._autoscalers_of(target.namespace, pods)) > 1:
            names = " ".join(sorted(_short(ref) for ref in rivals))
            problem = f"pods by selector {target.spec.selector} are controlled by multiple HPAs"
            sync.refuse(current, "AmbiguousSelector", f"{problem}: [{names}]")
        else:
            sync.follow_metrics(calculator, fed)
        return (
            [*calculator.deadlines, scrape.next_time] if scrape.outdated else calculator.deadlines
        )

    def _is_fed(self, item: _Tracked, metric: Metric, calculator: Calculator) -> bool:
        """A pod that uses what it requests only for want of a figure says nothing of its load."""
        name, ref = metric.source.title, item.autoscaler.ref
        if metric.of_resource:
            balancer = self._loads.on(calculator.target)
            if name not in item.fed and (
                (balancer and name in balancer.load.cost)
                or any(self._kubelet.has_usage(pod, name) for pod in calculator.pods)
            ):
                item.fed.add(name)
            fed = name in item.fed
        else:
            feeders = calculator.feeders(metric)
            for feeder in feeders:
                self._interested[feeder.load.workload][ref] = None
                if not feeder.load.metrics_window:
                    self._sim.notice(
                        f"The metric {name} is taken to be the rate over the last "
                        f"{format_duration(feeder.window)}. Adapters often average over minutes, "
                        "which slows an autoscaler; give its load a `metrics-window`."
                    )
            fed = bool(feeders)
        self._unfed[ref, name] = self._unfed.get((ref, name), True) and not fed
        return fed

    def _lack_target(self, item: _Tracked, sync: Sync) -> None:
        target, name = item.autoscaler.spec.scale_target_ref, _short(item.autoscaler.ref)
        if target.kind in _SCALABLE:
            sync.cannot_find_target(str(not_found(target.kind, target.name)))
            problem = f"did not find its target, {target.kind} {target.name}"
        else:
            problem = f"does nothing: scaling a {target.kind} is not simulated"
        if not (self._sim.settling and target.kind in _SCALABLE):
            self._sim.notice(f"The HorizontalPodAutoscaler {name} {problem}.", item.cause)

    def _autoscalers_of(self, namespace: str, pods: list[LivePod]) -> set[str]:
        labels = {id(pod.labels): pod.labels for pod in pods}  # replicas share theirs
        index = self._selectors[namespace]
        return {ref for each in labels.values() for ref in index.matching(each)}

    def _watch_target(self, item: _Tracked) -> None:
        autoscaler = item.autoscaler
        self._interested[autoscaler.target_ref][autoscaler.ref] = None
        target = self._sim.state.objects.get(autoscaler.target_ref)
        if isinstance(target, Scalable):
            self._selectors[autoscaler.namespace].add(autoscaler.ref, target.spec.selector)
        else:
            self._selectors[autoscaler.namespace].discard(autoscaler.ref)

    def _sync_by(self, item: _Tracked, time: int) -> None:
        """At the first tick of its grid that is not before `time`."""
        if item.grid != _UNPLACED:
            ticks = max(1, -((item.grid - time) // self._period))
            self._queue.add_at(item.grid + ticks * self._period, item.autoscaler.ref, item.cause)

    def _wake(self, ref: str, cause: int, *, news: bool) -> None:
        """What is not news only follows from earlier news, and so is never the cause."""
        if item := self._tracked.get(ref):
            if news and not item.has_news:
                item.cause, item.has_news = cause, True
            self._sync_by(item, self._sim.now)

    def _created(self, event: Event, autoscaler: HorizontalPodAutoscaler) -> None:
        sim = self._sim
        if not self._watching:  # a cluster without autoscalers pays nothing for them
            self._watching = True
            sim.on((*POD_CHANGES, PodCreated, UsageChanged), self._pod_changed)
            sim.on(Relabelled, self._pod_changed, "Pod")
            sim.on((NodeFailed, NodeRecovered, NodeDeleted), self._node_changed)
            sim.on(_TARGET_CHANGES, self._target_changed)
            sim.on(LoadChanged, self._load_changed)
            sim.on((Reconfigured, ObjectDeleted), self._autoscaler_changed, _KIND)
        grid = _UNPLACED if sim.settling else sim.now
        self._tracked[event.subject] = _Tracked(autoscaler, Pace(self._window), event.seq, grid)
        self._autoscaler_changed(event, autoscaler)

    def _autoscaler_changed(self, event: Event, autoscaler: HorizontalPodAutoscaler) -> None:
        """Others may share its pods, or have ceased to."""
        self._wake(autoscaler.ref, event.seq, news=True)
        if isinstance(event, ObjectDeleted):
            del self._tracked[autoscaler.ref]
            self._queue.cancel(autoscaler.ref)
            self._selectors[autoscaler.namespace].discard(autoscaler.ref)
        else:
            self._watch_target(self._tracked[autoscaler.ref])
        target = self._sim.state.objects.get(autoscaler.target_ref)
        if isinstance(target, Scalable):
            for ref in self._selecting(autoscaler.namespace, target.spec.template.metadata.labels):
                self._wake(ref, event.seq, news=True)

    def _target_changed(self, event: Event, _: object) -> None:
        for ref in self._interested.get(event.subject, ()):
            self._wake(ref, event.seq, news=True)

    def _load_changed(self, event: LoadChanged, _: object) -> None:
        for ref in self._interested.get(event.workload, ()):
            self._wake(ref, event.seq, news=True)

    def _node_changed(self, event: Event, node: Node) -> None:
        for pod in self._sim.state.pods_on(node.name).values():
            self._pod_changed(event, pod)

    def _pod_changed(self, event: Event, pod: LivePod) -> None:
        """Pods that come and go at their controller's word are routine. Losses are news."""
        if isinstance(event, PodDeleted):
            news = not event.by.endswith("-controller")
        elif isinstance(event, UsageChanged):
            news = self._loads.on(pod.workload) is None
        else:
            news = not isinstance(event, _ROUTINE)
        for labels in (
            (pod.labels, event.before) if isinstance(event, Relabelled) else (pod.labels,)
        ):
            for ref in self._selecting(pod.namespace, labels):
                self._wake(ref, event.seq, news=news)

    def _selecting(self, namespace: str, labels: Labels) -> Iterator[str]:
        return self._selectors[namespace].matching(labels)


def _short(ref: str) -> str:
    return "/".join(split_ref(ref)[1:])
