"""One sync of one autoscaler. Mirrors reconcileAutoscaler in Kubernetes 1.34."""

from dataclasses import dataclass, field

from k8sim.controllers.horizontal_autoscaler_metrics import Calculator, Unreadable, describe
from k8sim.controllers.horizontal_autoscaler_pace import Pace
from k8sim.engine import Simulation
from k8sim_events.facts.autoscaling import AutoscalerAssessed, AutoscalerRescaled
from k8sim_events.facts.workloads import WorkloadScaled
from k8sim_events.objects.autoscaling import HorizontalPodAutoscaler, Metric, MetricStatus
from k8sim_events.objects.meta import Condition, find_condition

_UNABLE = "the HPA was unable to compute the replica count: {}"
_COUNT = "the desired replica count is"
_CONDITIONS = {
    "SucceededGetScale": (
        "AbleToScale=True",
        "the HPA controller was able to get the target's current scale",
    ),
    "FailedGetScale": (
        "AbleToScale=False",
        "the HPA controller was unable to get the target's current scale: {}",
    ),
    "SucceededRescale": (
        "AbleToScale=True",
        "the HPA controller was able to update the target scale to {}",
    ),
    "ReadyForNewScale": ("AbleToScale=True", "recommended size matches current size"),
    "ScaleDownStabilized": (
        "AbleToScale=True",
        "recent recommendations were higher than current one, "
        "applying the highest recent recommendation",
    ),
    "ScaleUpStabilized": (
        "AbleToScale=True",
        "recent recommendations were lower than current one, "
        "applying the lowest recent recommendation",
    ),
    "ValidMetricFound": (
        "ScalingActive=True",
        "the HPA was able to successfully calculate a replica count from {}",
    ),
    "ScalingDisabled": (
        "ScalingActive=False",
        "scaling is disabled since the replica count of the target is zero",
    ),
    "AmbiguousSelector": ("ScalingActive=False", "{}"),
    **{
        f"FailedGet{kind}Metric": ("ScalingActive=False", _UNABLE)
        for kind in ("ContainerResource", "External", "Object", "Pods", "Resource")
    },
    "DesiredWithinRange": (
        "ScalingLimited=False",
        "the desired count is within the acceptable range",
    ),
    "TooFewReplicas": ("ScalingLimited=True", f"{_COUNT} less than the minimum replica count"),
    "TooManyReplicas": ("ScalingLimited=True", f"{_COUNT} more than the maximum replica count"),
    "ScaleUpLimit": (
        "ScalingLimited=True",
        f"{_COUNT} increasing faster than the maximum scale rate",
    ),
    "ScaleDownLimit": (
        "ScalingLimited=True",
        f"{_COUNT} decreasing faster than the maximum scale rate",
    ),
}
"""By reason."""


@dataclass
class Sync:
    sim: Simulation
    autoscaler: HorizontalPodAutoscaler
    pace: Pace
    cause: int
    advised: bool = False
    rescaled: bool = False
    _conditions: dict[str, Condition] = field(default_factory=dict)

    def cannot_find_target(self, problem: str) -> None:
        status = self.autoscaler.status
        self._set("FailedGetScale", problem)
        self._report(status.current_replicas, status.desired_replicas, status.current_metrics)

    def keep_bounds(self, current: int) -> bool:
        """Whether the size is one for which no metric is consulted."""
        spec = self.autoscaler.spec
        if 0 < current < spec.min_replicas:
            self._rescale(
                current, spec.min_replicas, "Current number of replicas below Spec.MinReplicas"
            )
        elif current > spec.max_replicas:
            self._rescale(
                current, spec.max_replicas, "Current number of replicas above Spec.MaxReplicas"
            )
        elif current == 0:
            self._set("SucceededGetScale")
            self._set("ScalingDisabled")
            self._report(0, 0)
        return self.rescaled or current == 0

    def stand_still(self, current: int) -> None:
        """With no metric to go by, a dump's status stays as it was, but for the size."""
        status = self.autoscaler.status
        if current != status.current_replicas:
            self._report(current, current, status.current_metrics)

    def refuse(self, current: int, reason: str, problem: str, *readings: MetricStatus) -> None:
        self._set("SucceededGetScale")
        self._set(reason, problem)
        self._report(current, self.autoscaler.status.desired_replicas, readings)

    def follow_metrics(self, calculator: Calculator, fed: list[bool]) -> None:
        """The largest proposal wins, and a metric that cannot be read stops only a scale-down."""
        spec, current, now = self.autoscaler.spec, calculator.replicas, self.sim.now
        proposals: list[tuple[int, Metric]] = []
        failures, readings = [], []
        for metric, is_fed in zip(spec.metrics, fed, strict=True):
            try:
                if not is_fed:
                    raise Unreadable(f"the scenario gives no figures for {metric.source.title}")
                replicas, reading = calculator.propose(metric)
                proposals.append((replicas, metric))
            except Unreadable as error:
                failures.append((f"FailedGet{metric.type}Metric", str(error)))
                reading = None
            readings.append(MetricStatus.of(metric, reading))
        wanted, leader = max(proposals, key=lambda pair: pair[0], default=(0, None))
        if leader is None or (failures and wanted < current):
            self.refuse(current, *failures[0], *readings)
            return
        self.pace.advise(wanted, now, self.cause)
        self.advised = True
        decision = self.pace.decide(spec, current, now)
        self._set(decision.stabilized)
        self._set("ValidMetricFound", describe(leader))
        self._set(decision.limited)
        if decision.replicas == current:
            self._report(current, current, tuple(readings))
            return
        why = f"{describe(leader)} above target" if wanted > current else ""
        why = "All metrics below target" if wanted < current else why
        self.cause = decision.cause
        self._rescale(current, decision.replicas, why, *readings)

    def _rescale(self, current: int, replicas: int, why: str, *readings: MetricStatus) -> None:
        sim, autoscaler = self.sim, self.autoscaler
        self._set("SucceededRescale", replicas)
        self._report(current, replicas, readings)
        asked = AutoscalerRescaled(autoscaler.target_ref, replicas, current, why)
        cause = sim.emit(autoscaler.ref, asked, self.cause)
        sim.emit(autoscaler.target_ref, WorkloadScaled(replicas, current), cause)
        self.pace.moved(autoscaler.spec, replicas - current, sim.now)
        self.rescaled = True

    def _set(self, reason: str, detail: object = "") -> None:
        state, message = _CONDITIONS[reason]
        kind, status = state.split("=")
        self._conditions[kind] = Condition(kind, status, reason, message.format(detail))

    def _report(self, current: int, desired: int, readings: tuple[MetricStatus, ...] = ()) -> None:
        status = self.autoscaler.status
        changed = tuple(
            new
            for new in self._conditions.values()
            if not (old := find_condition(status.conditions, new.type))
            or (old.reason, old.message) != (new.reason, new.message)
        )
        before = status.current_replicas, status.desired_replicas, status.current_metrics
        if changed or before != (current, desired, readings):
            assessed = AutoscalerAssessed(current, desired, readings, changed)
            self.sim.emit(self.autoscaler.ref, assessed, self.cause)
