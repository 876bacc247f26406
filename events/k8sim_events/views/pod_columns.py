"""A pod's row in `get`. Mirrors printPod in Kubernetes 1.34."""

from datetime import datetime

from k8sim_events.objects.meta import find_condition
from k8sim_events.objects.pod import ContainerStatus, Pod, StateDetail
from k8sim_events.views.text import NONE, Row, age


def pod_columns(pod: Pod, now: datetime) -> Row:
    names = {each.name for each in pod.spec.init_containers if each.is_sidecar}
    sidecars = [each for each in pod.status.init_container_statuses if each.name in names]
    lasting = (*sidecars, *pod.status.container_statuses)
    counted = pod.status.init_container_statuses if _initializing(pod) else lasting
    return {
        "READY": f"{sum(bool(c.ready) for c in lasting)}/{len(pod.spec.containers) + len(names)}",
        "STATUS": pod_status_word(pod),
        "RESTARTS": _restarts(counted, now),
        "AGE": age(pod.metadata.creation_timestamp, now),
    }


def wide_pod_columns(pod: Pod) -> Row:
    gates = len(pod.spec.readiness_gates)
    return {
        "IP": NONE,
        "NODE": pod.spec.node_name or NONE,
        "NOMINATED NODE": pod.status.nominated_node_name or NONE,
        "READINESS GATES": f"{gates * _holds(pod, 'Ready')}/{gates}" if gates else NONE,
    }


def pod_status_word(pod: Pod) -> str:
    """The STATUS column: the most telling of the phase and the containers' states."""
    status = pod.status
    if pod.metadata.deletion_timestamp and not status.finished:
        return "Terminating"
    if pod.spec.scheduling_gates:
        return "SchedulingGated"
    if status.reason and status.phase == "Failed":
        return status.reason  # kubectl prefers what the kill did to a container, such as Error
    if _initializing(pod):
        return f"Init:{_init_progress(pod)}"
    states = [each.state for each in status.container_statuses]
    details = [detail for state in states if (detail := state.waiting or state.terminated)]
    word = details[0].reason if details else status.reason or status.phase or ""
    if word != "Completed":
        return word
    running = any(each.ready for each in status.container_statuses)
    if running and _holds(pod, "Ready"):
        return "Running"
    failures = (detail.reason for detail in details if detail.exit_code)
    return next(failures, "NotReady" if running else word)


def _holds(pod: Pod, kind: str) -> bool:
    condition = find_condition(pod.status.conditions, kind)
    return condition is not None and condition.status == "True"


def _initializing(pod: Pod) -> bool:
    return bool(pod.status.init_container_statuses) and not _holds(pod, "Initialized")


def _init_progress(pod: Pod) -> str:
    statuses = pod.status.init_container_statuses
    for index, (spec, each) in enumerate(zip(pod.spec.init_containers, statuses, strict=True)):
        detail = each.state.terminated or each.state.waiting or StateDetail()
        if detail.exit_code == 0 or (spec.is_sidecar and each.started):
            continue
        ordinary = detail.reason in ("", "PodInitializing")
        return f"{index}/{len(statuses)}" if ordinary else detail.reason
    return f"{len(statuses)}/{len(statuses)}"


def _restarts(statuses: tuple[ContainerStatus, ...], now: datetime) -> str:
    count = sum(each.restart_count or 0 for each in statuses)
    exits = [each.last_state.terminated for each in statuses]
    latest = max((each.finished_at for each in exits if each and each.finished_at), default=None)
    return f"{count} ({age(latest, now)} ago)" if count and latest else str(count)
