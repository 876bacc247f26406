"""How many replicas one metric calls for. Mirrors ReplicaCalculator in Kubernetes 1.34."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from k8sim.engine import Settings
from k8sim.kubelet.meter import used_by_others
from k8sim.load import Balancer, Loads
from k8sim.load.metrics_server import Sample, Scrape
from k8sim_events.durations import parse_duration
from k8sim_events.objects.autoscaling import Metric, MetricSource, MetricValue
from k8sim_events.objects.quantity import amount, format_millis, millis
from k8sim_events.state import LivePod

_NO_READY_PODS = "did not receive metrics for targeted pods (pods might be unready)"


class Unreadable(Exception):
    """The message is the controller's."""


class Proposal(NamedTuple):
    replicas: int
    reading: MetricValue


class _Groups(NamedTuple):
    ready: list[tuple[LivePod, Sample]]
    unready: list[LivePod]
    missing: list[LivePod]


def describe(metric: Metric) -> str:
    """As the controller names it in a condition or an Event."""
    source = metric.source
    if metric.of_resource:
        kind = "container resource" if source.container else "resource"
        relative = source.target.average_value is None
        return f"{source.name} {kind}" + " utilization (percentage of request)" * relative
    if metric.type == "Pods":
        return f"pods metric {source.title}"
    if source.described_object and source.target.average_value is None:
        return f"{source.described_object.kind} metric {source.title}"
    return f"external metric {source.title}({(source.metric and source.metric.selector) or 'nil'})"


@dataclass
class Calculator:
    """For one sync of one autoscaler."""

    scrape: Scrape
    now: int
    settings: Settings
    loads: Loads
    target: str
    replicas: int
    pods: Sequence[LivePod]
    """All that the target's selector matches."""
    deadlines: list[int] = field(default_factory=list)
    """When the passing of time alone would change how a pod is counted."""

    def feeders(self, metric: Metric) -> list[Balancer]:
        """The loads behind a metric that is not of a resource: its target's, or else any."""
        own = self.loads.on(self.target)
        if own and metric.source.title in own.load.metrics:
            return [own]
        if metric.type == "Pods":
            return []
        return self.loads.publishing(metric.source.title, self.target.split("/")[1])

    def propose(self, metric: Metric) -> Proposal:
        source = metric.source
        if metric.of_resource:
            try:
                return self._by_resource(source)
            except Unreadable as error:
                what = "utilization" if source.target.average_value is None else "usage"
                raise Unreadable(f"failed to get {source.name} {what}: {error}") from None
        feeders = self.feeders(metric)
        if metric.type == "Pods":
            groups = self._grouped(cpu=False)
            shares = {
                pod.ref: _in_millis(self.scrape.share(feeders[0], pod)) for pod, _ in groups.ready
            }
            replicas, mean = self._by_mean(groups, shares, millis(source.target.average_value or 1))
            return Proposal(replicas, MetricValue(average_value=format_millis(mean)))
        return self._by_total(source, _in_millis(sum(map(self.scrape.rate, feeders))))

    def _by_resource(self, source: MetricSource) -> Proposal:
        groups, target = self._grouped(cpu=source.name == "cpu"), source.target
        used = {pod.ref: _usage(pod, sample, source) for pod, sample in groups.ready}
        if target.average_value is not None:
            replicas, mean = self._by_mean(groups, used, millis(target.average_value))
            binary = source.name == "memory" and str(target.average_value).endswith("i")
            return Proposal(replicas, MetricValue(average_value=format_millis(mean, binary=binary)))
        wanted = target.average_utilization or 1
        asked = {pod.ref: _request(pod, source) for pod in self.pods}
        if not sum(asked[ref] for ref in used):
            raise Unreadable("no metrics returned matched known pods")

        def percent(values: dict[str, int]) -> int:
            return sum(values.values()) * 100 // sum(asked[ref] for ref in values)

        ratio = percent(used) / wanted
        assumed = {pod.ref: asked[pod.ref] * max(100, wanted) // 100 for pod in groups.missing}
        whole = _with_doubtful(groups, used, ratio, assumed)
        replicas = self._settle(groups, ratio, percent(whole) / wanted, len(whole))
        mean = sum(used.values()) // len(used)
        return Proposal(replicas, MetricValue(None, format_millis(mean), percent(used)))

    def _by_mean(self, groups: _Groups, values: dict[str, int], wanted: int) -> tuple[int, int]:
        mean = sum(values.values()) // len(values)
        assumed = {pod.ref: wanted for pod in groups.missing}
        whole = _with_doubtful(groups, values, mean / wanted, assumed)
        cautious = sum(whole.values()) // len(whole) / wanted
        return self._settle(groups, mean / wanted, cautious, len(whole)), mean

    def _settle(self, groups: _Groups, ratio: float, cautious: float, counted: int) -> int:
        """`cautious` is the ratio with the doubtful pods counted against a change."""
        if self._tolerates(cautious) or (ratio - 1) * (cautious - 1) < 0:
            return self.replicas
        replicas = math.ceil(cautious * counted)
        doubtful = groups.missing or (groups.unready and ratio > 1)
        if doubtful and (cautious - 1) * (replicas - self.replicas) < 0:
            return self.replicas
        return replicas

    def _by_total(self, source: MetricSource, total: int) -> Proposal:
        """An Object or External metric, which is one figure for the whole workload."""
        if source.target.average_value is not None:
            each, present = millis(source.target.average_value), sum(p.active for p in self.pods)
            if not present:
                return Proposal(-(-total // each), MetricValue())
            steady = self._tolerates(total / (each * present))
            reading = MetricValue(average_value=format_millis(-(-total // present)))
            return Proposal(present if steady else -(-total // each), reading)
        ratio = total / millis(source.target.value or 1)
        reading = MetricValue(format_millis(total))
        if self._tolerates(ratio):
            return Proposal(self.replicas, reading)
        if not self.pods:
            raise Unreadable("unable to calculate ready pods: no pods returned by selector")
        return Proposal(math.ceil(ratio * sum(pod.ready for pod in self.pods)), reading)

    def _tolerates(self, ratio: float) -> bool:
        tolerance = self.settings.horizontal_pod_autoscaler_tolerance
        return 1 - tolerance <= ratio <= 1 + tolerance

    def _grouped(self, *, cpu: bool) -> _Groups:
        """As groupPods."""
        groups = _Groups([], [], [])
        for pod in self.pods:
            if pod.terminating or pod.phase == "Failed":
                continue
            if pod.phase == "Pending":
                groups.unready.append(pod)
            elif (sample := self.scrape.sample(pod)) is None:
                groups.missing.append(pod)
            elif cpu and self._warming_up(pod, sample):
                groups.unready.append(pod)
            else:
                groups.ready.append((pod, sample))
        if not groups.ready:
            raise Unreadable(_NO_READY_PODS)
        return groups

    def _warming_up(self, pod: LivePod, sample: Sample) -> bool:
        started, settings = pod.bound_at or 0, self.settings
        changed = started if pod.ready_changed_at is None else pod.ready_changed_at
        grown = started + parse_duration(
            settings.horizontal_pod_autoscaler_cpu_initialization_period
        )
        if self.now >= grown:
            delay = parse_duration(settings.horizontal_pod_autoscaler_initial_readiness_delay)
            return not pod.ready and changed < started + delay
        if pod.ready and sample.window_start >= changed:
            return False
        self.deadlines.append(min(grown, self.scrape.next_time) if pod.ready else grown)
        return True


def _with_doubtful(
    groups: _Groups, values: dict[str, int], ratio: float, assumed: dict[str, int]
) -> dict[str, int]:
    """Going up, unready and missing pods use nothing. Going down, missing ones use `assumed`."""
    if ratio > 1:
        return values | {pod.ref: 0 for pod in (*groups.unready, *groups.missing)}
    return values | assumed if ratio < 1 else values


def _in_millis(rate: float) -> int:
    return math.ceil(round(rate * 1000, 6))


def _usage(pod: LivePod, sample: Sample, source: MetricSource) -> int:
    """In thousandths. The first container uses all but what the others request."""
    name, containers = source.name, pod.spec.lasting_containers
    used = sample.usage.get(name, 0)
    if source.container == containers[0].name:
        used = max(0, used - used_by_others(pod.spec).get(name, 0))
    elif source.container:
        found = next((each for each in containers if each.name == source.container), None)
        if found is None:
            raise Unreadable(
                f"container {source.container} not present in metrics for pod "
                f"{pod.namespace}/{pod.name}"
            )
        used = amount(name, found.resources.requests.get(name, 0))
    return used if name == "cpu" else used * 1000


def _request(pod: LivePod, source: MetricSource) -> int:
    spec, name = pod.spec, source.name
    if not source.container and spec.resources and name in spec.resources.requests:
        return millis(spec.resources.requests[name])
    total = 0
    for container in spec.lasting_containers:
        if source.container in ("", container.name):
            if name not in container.resources.requests:
                raise Unreadable(
                    f"missing request for {name} in container {container.name} of Pod {pod.name}"
                )
            total += millis(container.resources.requests[name])
    return total
