"""`autoscale`."""

from k8sim.kubectl import flags
from k8sim.kubectl.command import Edit
from k8sim.kubectl.command_line import CommandLine
from k8sim.kubectl.flags import Flag, integer, switch
from k8sim.kubectl.session import CommandFailed, Session
from k8sim.kubectl.targets import Targets
from k8sim_events.errors import InputError
from k8sim_events.objects.autoscaling import (
    AutoscalerSpec,
    HorizontalPodAutoscaler,
    Metric,
    MetricSource,
    MetricTarget,
    ObjectReference,
)
from k8sim_events.objects.meta import ObjectMeta
from k8sim_events.objects.quantity import millis
from k8sim_events.objects.workloads import Scalable
from k8sim_events.state import Record

_BARE_UNITS = {"cpu": "m", "memory": "Mi"}


class Autoscale(Edit):
    flags = (
        *flags.FILES,
        flags.DRY_RUN,
        switch("save-config"),
        Flag("name"),
        Flag("min", integer, -1),
        Flag("max", integer, -1),
        Flag("cpu-percent", integer, -1),
        Flag("cpu"),
        Flag("memory"),
    )

    def __init__(self, line: CommandLine) -> None:
        super().__init__(line)
        if line["max"] < max(1, line["min"]):
            raise InputError("autoscale needs --max=MAXPODS, at least 1 and at least --min")
        given = {resource: line[resource] for resource in _BARE_UNITS}
        if line["cpu-percent"] > 0:
            if given["cpu"]:
                raise InputError("--cpu-percent and --cpu are mutually exclusive")
            given["cpu"] = f"{line['cpu-percent']}%"
        self._metrics = tuple(_metric(name, text) for name, text in given.items() if text)
        self.targets = Targets(line, line.arguments)
        self.targets.require("Deployment", "ReplicaSet", "ReplicationController", "StatefulSet")

    def edit(self, session: Session, record: Record) -> None:
        if not isinstance(record, Scalable):
            raise CommandFailed(f"cannot autoscale a {record.kind}")
        line, target = self.line, ObjectReference(record.kind, record.name, record.versions[0])
        autoscaler = HorizontalPodAutoscaler(
            metadata=ObjectMeta(line["name"] or record.name, record.namespace),
            spec=AutoscalerSpec(target, line["max"], max(1, line["min"]), self._metrics),
        )
        session.api.create(autoscaler, session.cause)


def _metric(resource: str, text: str) -> Metric:
    if text.endswith("%"):
        target = MetricTarget(average_utilization=integer(text[:-1]), type="Utilization")
    else:
        text += _BARE_UNITS[resource] * text[-1].isdigit()
        target = MetricTarget(average_value=text, type="AverageValue")
    if (target.average_utilization or millis(target.average_value or 0)) <= 0:
        raise InputError(f"--{resource} must be above 0")
    return Metric("Resource", resource=MetricSource(resource, target=target))
