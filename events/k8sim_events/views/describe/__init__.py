"""`describe`: kubectl's layout, without the lines about what is not simulated, such as IPs."""

from collections.abc import Callable, Sequence
from typing import Any

from k8sim_events.objects.kinds import Manifest
from k8sim_events.state import Record, State
from k8sim_events.views.describe import workloads
from k8sim_events.views.describe.autoscaler import describe_autoscaler
from k8sim_events.views.describe.node import describe_node
from k8sim_events.views.describe.pod import describe_pod
from k8sim_events.views.describe.sheet import Lines, grid, identity, render, section, tags
from k8sim_events.views.events import KubeEvent
from k8sim_events.views.listing import dump
from k8sim_events.views.manifests import as_json, manifest_of
from k8sim_events.views.query import short_ref

_FORMS: dict[str, Callable[[State, Any], Lines]] = {
    "CronJob": workloads.describe_cron_job,
    "DaemonSet": workloads.describe_daemon_set,
    "Deployment": workloads.describe_deployment,
    "HorizontalPodAutoscaler": describe_autoscaler,
    "Job": workloads.describe_job,
    "Node": describe_node,
    "Pod": describe_pod,
    "ReplicaSet": workloads.describe_replica_set,
    "ReplicationController": workloads.describe_replica_set,
    "StatefulSet": workloads.describe_stateful_set,
}


def describe(
    state: State, record: Record, events: Sequence[KubeEvent] | None, total: int = 0
) -> str:
    """`events` are the latest of `total`. With None, that section is left out."""
    lines = list(_FORMS.get(record.kind, _plain)(state, manifest_of(state, record)))
    if events is not None:
        rows = ((e.type, e.reason, e.age(state.now), e.source, e.message) for e in events)
        lines += section("Events", grid(("Type", "Reason", "Age", "From", "Message"), rows))
        if total > len(events):
            where = f"{short_ref(record.ref)}{f' -n {record.namespace}' * bool(record.namespace)}"
            lines.append((f"  The latest of {total:,}. For all: k8sim events --for {where}",))
    return render(lines)


def _plain(state: State, obj: Manifest) -> Lines:
    """Any kind, with its fields as they stand in its manifest."""
    yield from identity(obj)
    yield from tags(obj)
    tree = as_json(state, obj)
    del tree["apiVersion"], tree["kind"], tree["metadata"]
    for line in dump({key[0].upper() + key[1:]: tree[key] for key in tree}, "yaml").splitlines():
        yield (line,)
