"""The Events that Kubernetes' components would record for each fact of the log, in their words."""

from collections.abc import Iterator
from functools import singledispatch
from typing import Any, NamedTuple

from k8sim_events.facts import Event, containers, jobs, nodes, objects, pods, policy, workloads
from k8sim_events.facts.autoscaling import AutoscalerAssessed, AutoscalerRescaled
from k8sim_events.facts.descheduler import PodDescheduled
from k8sim_events.facts.node_autoscaler import ScaleDownFailed, ScaleDownStarted, ScaleUpBlocked
from k8sim_events.facts.probes import ProbeErrored, ProbeFailed
from k8sim_events.objects.batch import CronJob, Job
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.meta import split_ref
from k8sim_events.objects.node import Node
from k8sim_events.objects.placement import toleration_for
from k8sim_events.objects.policy import PodDisruptionBudget
from k8sim_events.objects.workloads import Deployment, ReplicaSet, StatefulSet, controller_name
from k8sim_events.state import LivePod, Record, State

NORMAL, WARNING = "Normal", "Warning"
_KUBELET, _NODE_CONTROLLER = "kubelet", "node-controller"
_TAINT_MANAGER, _BUDGETS = "taint-eviction-controller", "controllermanager"
_AUTOSCALER = "horizontal-pod-autoscaler"
_NODE_CONDITIONS = {
    "MemoryPressure": ("NodeHasSufficientMemory", "NodeHasInsufficientMemory"),
    "DiskPressure": ("NodeHasNoDiskPressure", "NodeHasDiskPressure"),
    "PIDPressure": ("NodeHasSufficientPID", "NodeHasInsufficientPID"),
    "Ready": ("NodeNotReady", "NodeReady"),
}


class Remark(NamedTuple):
    about: Record
    type: str
    reason: str
    source: str
    message: str


Remarks = Iterator[Remark]


@singledispatch
def remarks(event: Event, record: Any, state: State) -> Remarks:
    """`record` and `state` are as `event` left them. What a dump brought along gets none."""
    return iter(())


def _scheduler(pod: LivePod) -> str:
    return pod.spec.scheduler_name or "default-scheduler"


def _heard(state: State, pod: LivePod) -> bool:
    """Whether the pod's kubelet can reach the API server."""
    return pod.node in state.machines and state.machines[pod.node].reachable


def _by_owner(state: State, pod: LivePod, verb: str) -> Remarks:
    if owner := state.owner(pod.controller):
        message = f"{verb}d pod: {pod.name}"
        if isinstance(owner, StatefulSet):
            message = f"{verb.lower()} Pod {pod.name} in StatefulSet {owner.name} successful"
        if not isinstance(owner, Node):
            yield Remark(owner, NORMAL, f"Successful{verb}", controller_name(owner.kind), message)


@remarks.register
def _created(event: pods.PodCreated, pod: LivePod, state: State) -> Remarks:
    if event.since is None:
        yield from _by_owner(state, pod, "Create")


@remarks.register
def _unschedulable(event: pods.PodUnschedulable, pod: LivePod, state: State) -> Remarks:
    yield Remark(pod, WARNING, "FailedScheduling", _scheduler(pod), event.message)


@remarks.register
def _no_scale_up(event: ScaleUpBlocked, pod: LivePod, state: State) -> Remarks:
    yield Remark(pod, NORMAL, "NotTriggerScaleUp", "cluster-autoscaler", f"pod {event.story()}")


@remarks.register
def _scale_down(event: ScaleDownStarted | ScaleDownFailed, node: Node, state: State) -> Remarks:
    kind, reason, message = NORMAL, "ScaleDown", "marked the node as toBeDeleted/unschedulable"
    if isinstance(event, ScaleDownFailed):
        kind, reason, message = WARNING, "ScaleDownFailed", f"failed to drain: {event.reason}"
    yield Remark(node, kind, reason, "cluster-autoscaler", message)


@remarks.register
def _descheduled(event: PodDescheduled, pod: LivePod, state: State) -> Remarks:
    message = f"pod eviction from {pod.node} node by sigs.k8s.io/descheduler"
    yield Remark(pod, NORMAL, event.plugin, "sigs.k8s.io.descheduler", message)


@remarks.register
def _bound(event: pods.PodBound, pod: LivePod, state: State) -> Remarks:
    if event.since is None and not event.preassigned:
        message = f"Successfully assigned {pod.namespace}/{pod.name} to {pod.node}"
        yield Remark(pod, NORMAL, "Scheduled", _scheduler(pod), message)


@remarks.register
def _pulled(event: containers.ImagePulled, node: Node, state: State) -> Remarks:
    for pod in state.pods_on(node.name).values():
        images = (each.image for each in (*pod.spec.init_containers, *pod.spec.containers))
        if pod.phase == "Pending" and event.image in images:
            message = f'Successfully pulled image "{event.image}"'
            yield Remark(pod, NORMAL, "Pulled", _KUBELET, message)


def _launch(pod: LivePod, container: str) -> Remarks:
    yield Remark(pod, NORMAL, "Created", _KUBELET, f"Created container: {container}")
    yield Remark(pod, NORMAL, "Started", _KUBELET, f"Started container {container}")


@remarks.register
def _started(event: pods.PodStarted, pod: LivePod, state: State) -> Remarks:
    for container in pod.spec.containers if event.since is None else ():
        yield from _launch(pod, container.name)


@remarks.register
def _relaunched(
    event: containers.ContainerRestarted | containers.InitContainerPassed,
    pod: LivePod,
    state: State,
) -> Remarks:
    return _launch(pod, event.container)


@remarks.register
def _waiting(event: containers.ContainerWaiting, pod: LivePod, state: State) -> Remarks:
    if event.reason == "CrashLoopBackOff":
        message = (
            f"Back-off restarting failed container {event.container} "
            f"in pod {pod.name}_{pod.namespace}({pod.uid})"
        )
        yield Remark(pod, WARNING, "BackOff", _KUBELET, message)
    elif event.reason == "ContainerCreating":
        yield Remark(pod, WARNING, "FailedAttachVolume", "attachdetach-controller", event.message)
    elif event.reason:
        if event.reason == "ImagePullBackOff":
            yield Remark(pod, NORMAL, "BackOff", _KUBELET, event.message)
        yield Remark(pod, WARNING, "Failed", _KUBELET, f"Error: {event.reason}")


@remarks.register
def _unready(event: pods.PodUnready, pod: LivePod, state: State) -> Remarks:
    node = state.nodes.get(pod.node)
    if node and node.readiness != "True" and not isinstance(event, containers.ContainerExited):
        yield Remark(pod, WARNING, "NodeNotReady", _NODE_CONTROLLER, "Node is not ready")


@remarks.register
def _probe_failed(event: ProbeFailed, pod: LivePod, state: State) -> Remarks:
    message = f"{event.probe} probe failed: {event.problem}"
    yield Remark(pod, WARNING, "Unhealthy", _KUBELET, message)
    if event.probe != "Readiness":
        fate = "" if pod.spec.restart_policy == "Never" else ", will be restarted"
        message = f"Container {event.container} failed {event.probe.lower()} probe{fate}"
        yield Remark(pod, NORMAL, "Killing", _KUBELET, message)


@remarks.register
def _probe_errored(event: ProbeErrored, pod: LivePod, state: State) -> Remarks:
    message = f"{event.probe} probe errored: no port is named {event.port}"
    yield Remark(pod, WARNING, "Unhealthy", _KUBELET, message)


def _killing(state: State, pod: LivePod) -> Remarks:
    for container in pod.spec.lasting_containers if _heard(state, pod) else ():
        yield Remark(pod, NORMAL, "Killing", _KUBELET, f"Stopping container {container.name}")


@remarks.register
def _finished(event: pods.PodFinished, pod: LivePod, state: State) -> Remarks:
    if event.since is None and event.reason and event.message and _heard(state, pod):
        kind = NORMAL if event.reason == "DeadlineExceeded" else WARNING
        yield Remark(pod, kind, event.reason, _KUBELET, event.message)
        if pod.started_at is not None:
            yield from _killing(state, pod)


@remarks.register
def _terminating(event: pods.PodTerminating, pod: LivePod, state: State) -> Remarks:
    match event:
        case pods.PodPreempted(by=ref):
            preemptor = state.pods.get(ref, pod)
            message = f"Preempted by pod {preemptor.uid} on node {pod.node}"
            yield Remark(pod, NORMAL, "Preempted", _scheduler(preemptor), message)
        case pods.PodTaintEvicted():
            message = f"Marking for deletion Pod {pod.namespace}/{pod.name}"
            yield Remark(pod, NORMAL, "TaintManagerEviction", _TAINT_MANAGER, message)
        case pods.PodDeleted(by=who) if (owner := state.owner(pod.controller)) is not None:
            if who == controller_name(owner.kind):
                yield from _by_owner(state, pod, "Delete")
    if pod.phase == "Running" and pod.terminating_since == event.time:
        yield from _killing(state, pod)


@remarks.register
def _refused(event: workloads.PodCreationRefused, owner: Any, state: State) -> Remarks:
    reason, message = "FailedCreate", f"Error creating: {event.message}"
    if isinstance(owner, Deployment):
        reason, message = "ReplicaSetCreateError", event.message
    elif isinstance(owner, StatefulSet):
        name = event.message.partition('"')[2].partition('"')[0]  # it begins: pods "db-2"
        message = f"create Pod {name} in StatefulSet {owner.name} failed error: {event.message}"
    yield Remark(owner, WARNING, reason, controller_name(owner.kind), message)


@remarks.register
def _scaled(
    event: workloads.WorkloadScaled | workloads.WorkloadCreated, scaled: Any, state: State
) -> Remarks:
    owner = state.owner(scaled.controller)
    if not (isinstance(scaled, ReplicaSet) and isinstance(owner, Deployment)):
        return
    if isinstance(event, workloads.WorkloadScaled):
        before = event.before
    else:
        before = event.replicas if event.manifest.metadata.creation_timestamp else 0
    if before != event.replicas:
        way = "up" if event.replicas > before else "down"
        message = f"Scaled {way} replica set {scaled.name} from {before} to {event.replicas}"
        yield Remark(owner, NORMAL, "ScalingReplicaSet", controller_name(owner.kind), message)


@remarks.register
def _paused(event: jobs.JobSuspended | jobs.JobResumed, job: Job, state: State) -> Remarks:
    reason = "Suspended" if isinstance(event, jobs.JobSuspended) else "Resumed"
    yield Remark(job, NORMAL, reason, controller_name(job.kind), f"Job {reason.lower()}")


@remarks.register
def _job_finished(event: jobs.JobFinished, job: Job, state: State) -> Remarks:
    completed = isinstance(event, jobs.JobCompleted)
    if completed:
        yield Remark(job, NORMAL, "Completed", controller_name(job.kind), "Job completed")
    else:
        yield Remark(job, WARNING, event.reason, controller_name(job.kind), event.message)
    if isinstance(owner := state.owner(job.controller), CronJob):
        condition = "Complete" if completed else "Failed"
        message = f"Saw completed job: {job.name}, condition: {condition}"
        yield Remark(owner, NORMAL, "SawCompletedJob", controller_name(owner.kind), message)


@remarks.register
def _scheduled(event: jobs.JobScheduled, cron_job: CronJob, state: State) -> Remarks:
    message = f"Created job {split_ref(event.job)[2] or event.job}"
    yield Remark(cron_job, NORMAL, "SuccessfulCreate", controller_name(cron_job.kind), message)


@remarks.register
def _postponed(event: jobs.JobPostponed, cron_job: CronJob, state: State) -> Remarks:
    message = "Not starting job because prior execution is running and concurrency policy is Forbid"
    yield Remark(cron_job, NORMAL, "JobAlreadyActive", controller_name(cron_job.kind), message)


@remarks.register
def _deleted(event: objects.ObjectDeleted, job: Manifest, state: State) -> Remarks:
    if isinstance(owner := state.owner(job.controller), CronJob):
        message = f"Deleted job {job.name}"
        yield Remark(owner, NORMAL, "SuccessfulDelete", controller_name(owner.kind), message)


@remarks.register
def _assessed(event: policy.BudgetAssessed, budget: PodDisruptionBudget, state: State) -> Remarks:
    if event.failure:
        message = f"Failed to calculate the number of expected pods: {event.failure}"
        yield Remark(budget, WARNING, "CalculateExpectedPodCountFailed", _BUDGETS, message)
    elif not event.expected and not event.healthy and state.settled:
        yield Remark(budget, NORMAL, "NoPods", _BUDGETS, "No matching pods found")


@remarks.register
def _rescaled(event: AutoscalerRescaled, autoscaler: Manifest, state: State) -> Remarks:
    message = f"New size: {event.replicas}; reason: {event.reason}"
    yield Remark(autoscaler, NORMAL, "SuccessfulRescale", _AUTOSCALER, message)


@remarks.register
def _hindered(event: AutoscalerAssessed, autoscaler: Manifest, state: State) -> Remarks:
    for condition in event.conditions:
        if condition.reason.startswith(("Failed", "Ambiguous")):
            message = condition.message.partition(": ")[2] * ("Failed" in condition.reason)
            yield Remark(
                autoscaler, WARNING, condition.reason, _AUTOSCALER, message or condition.message
            )


def _node_status(node: Node, reason: str, source: str = _KUBELET) -> Remark:
    return Remark(node, NORMAL, reason, source, f"Node {node.name} status is now: {reason}")


@remarks.register
def _membership(event: nodes.NodeJoined | nodes.NodeDeleted, node: Node, state: State) -> Remarks:
    if isinstance(event, nodes.NodeDeleted):
        message = f"Node {node.name} event: Removing Node {node.name} from Controller"
        yield Remark(node, NORMAL, "RemovingNode", _NODE_CONTROLLER, message)
    elif not event.manifest.metadata.creation_timestamp:
        message = f"Node {node.name} event: Registered Node {node.name} in Controller"
        yield Remark(node, NORMAL, "RegisteredNode", _NODE_CONTROLLER, message)


@remarks.register
def _condition(event: nodes.NodeConditionChanged, node: Node, state: State) -> Remarks:
    if event.status == "Unknown":
        if event.condition == "Ready":
            yield _node_status(node, "NodeNotReady", _NODE_CONTROLLER)
    elif event.condition in _NODE_CONDITIONS:
        yield _node_status(node, _NODE_CONDITIONS[event.condition][event.status == "True"])


@remarks.register
def _cordon(event: nodes.NodeCordoned | nodes.NodeUncordoned, node: Node, state: State) -> Remarks:
    if state.machines[node.name].reachable:
        reason = "NodeNotSchedulable" if node.spec.unschedulable else "NodeSchedulable"
        yield _node_status(node, reason)


@remarks.register
def _recovered(event: nodes.NodeRecovered, node: Node, state: State) -> Remarks:
    if event.fault == "power":
        yield Remark(node, NORMAL, "Starting", _KUBELET, "Starting kubelet.")


@remarks.register
def _untainted(event: nodes.NodeUntainted, node: Node, state: State) -> Remarks:
    if event.taint.effect != "NoExecute" or any(t.effect == "NoExecute" for t in node.spec.taints):
        return
    for pod in state.pods_on(node.name).values():
        toleration = toleration_for(event.taint, pod.spec.tolerations)
        if not pod.terminating and toleration and toleration.toleration_seconds is not None:
            message = f"Cancelling deletion of Pod {pod.namespace}/{pod.name}"
            yield Remark(pod, NORMAL, "TaintManagerEviction", _TAINT_MANAGER, message)
