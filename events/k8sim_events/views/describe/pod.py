"""`describe pod`."""

from k8sim_events.objects.pod import Pod
from k8sim_events.state import State
from k8sim_events.views.describe import pod_spec
from k8sim_events.views.describe.sheet import (
    Lines,
    controlled_by,
    field,
    identity,
    resources,
    section,
    tags,
    timestamp,
)
from k8sim_events.views.text import NONE, age


def describe_pod(state: State, pod: Pod) -> Lines:
    spec, status = pod.spec, pod.status
    yield from identity(pod)
    yield from field("Priority", spec.priority)
    yield from field("Priority Class Name", spec.priority_class_name)
    yield from field("Runtime Class Name", spec.runtime_class_name)
    yield from field("Service Account", spec.service_account_name)
    yield "Node:", spec.node_name or NONE
    yield from field("Start Time", timestamp(status.start_time))
    yield from tags(pod)
    if pod.metadata.deletion_timestamp and not status.finished:
        overdue = age(pod.metadata.deletion_timestamp, state.calendar(state.now))
        yield "Status:", f"Terminating (lasts {overdue})"
        yield "Termination Grace Period:", f"{pod.metadata.deletion_grace_period_seconds}s"
    else:
        yield "Status:", status.phase
    yield from field("Reason", status.reason)
    yield from field("Message", status.message)
    yield from controlled_by(pod)
    yield from field("NominatedNodeName", status.nominated_node_name)
    yield from pod_spec.containers(spec, status.init_container_statuses + status.container_statuses)
    if status.conditions:
        rows = [(f"{condition.type} ", condition.status) for condition in status.conditions]
        yield from section("Conditions", [("Type", "Status"), *rows])
    yield from pod_spec.volumes(spec.volumes)
    yield from resources("Overhead", spec.overhead)
    yield "QoS Class:", status.qos_class
    yield from pod_spec.steering(spec)
    yield from pod_spec.spread(spec)
