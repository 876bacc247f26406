"""Facts about the load on workloads, and the autoscalers that follow it."""

from msgspec.structs import replace

from k8sim_events.facts.base import Event, ObjectEvent
from k8sim_events.objects.autoscaling import HorizontalPodAutoscaler, MetricStatus
from k8sim_events.objects.meta import Condition, find_condition, with_condition
from k8sim_events.state import State


def per_second(rate: float) -> str:
    return f"{rate:,.0f}/s" if rate >= 100 else f"{rate:.3g}/s"


class LoadChanged(Event):
    """A root cause, whose subject is `Load/<number>`."""

    workload: str
    rate: float
    """Requests a second."""

    def story(self) -> str:
        return f"began to send {self.workload} requests at {per_second(self.rate)}"


class LoadShared(Event):
    """Logged when a figure changes, from when the workload first exists."""

    workload: str
    rate: float
    served: float
    pods: int
    """How many serve."""

    def story(self) -> str:
        short = self.rate - self.served
        unserved = f", with {per_second(short)} unserved" if short else ""
        return f"was shared among {self.pods} pods at {per_second(self.rate)} in all{unserved}"


class AutoscalerAssessed(ObjectEvent):
    """Logged when its status changes."""

    current: int
    desired: int
    metrics: tuple[MetricStatus, ...] = ()
    conditions: tuple[Condition, ...] = ()
    """Only those that changed."""

    def change(self, autoscaler: HorizontalPodAutoscaler, state: State) -> None:
        status = autoscaler.status
        status.current_replicas, status.desired_replicas = self.current, self.desired
        status.current_metrics = self.metrics
        for new in self.conditions:
            old = find_condition(status.conditions, new.type)
            same = old and old.status == new.status
            since = old.last_transition_time if old and same else state.calendar(self.time)
            stamped = replace(new, last_transition_time=since)
            status.conditions = with_condition(status.conditions, stamped)

    def story(self) -> str:
        reasons = ", ".join(condition.reason for condition in self.conditions)
        return f"had {self.current} replicas and wanted {self.desired}" + (
            f" ({reasons})" if reasons else ""
        )


class AutoscalerRescaled(ObjectEvent):
    """Its target's WorkloadScaled follows."""

    workload: str
    replicas: int
    before: int
    reason: str

    def change(self, autoscaler: HorizontalPodAutoscaler, state: State) -> None:
        autoscaler.status.last_scale_time = state.calendar(self.time)

    def story(self) -> str:
        return f"asked for {self.replicas} replicas in place of {self.before}: {self.reason}"
