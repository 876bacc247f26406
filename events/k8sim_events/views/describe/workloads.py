"""`describe` for the kinds that run pods."""

from collections import Counter

from k8sim_events.objects.batch import CronJob, Job, JobSpec
from k8sim_events.objects.workloads import (
    DaemonSet,
    Deployment,
    Replicator,
    StatefulSet,
    Workload,
)
from k8sim_events.state import State
from k8sim_events.views.describe.pod_spec import template
from k8sim_events.views.describe.sheet import (
    Line,
    Lines,
    controlled_by,
    field,
    grid,
    identity,
    section,
    stacked,
    tags,
    timestamp,
)
from k8sim_events.views.statuses import new_replica_set, replica_sets
from k8sim_events.views.text import age, listed, pairs

_UNSET = "<unset>"


def describe_deployment(state: State, deployment: Deployment) -> Lines:
    spec, status = deployment.spec, deployment.status
    yield from identity(deployment)
    yield "CreationTimestamp:", timestamp(deployment.metadata.creation_timestamp)
    yield from tags(deployment)
    yield "Selector:", spec.selector
    counts = (
        f"{spec.replicas} desired | {status.updated_replicas} updated | {status.replicas} total | "
        f"{status.available_replicas} available | {status.unavailable_replicas} unavailable"
    )
    yield "Replicas:", counts
    yield "StrategyType:", spec.strategy.type
    yield "MinReadySeconds:", spec.min_ready_seconds
    if rolling := spec.strategy.rolling_update:
        limits = f"{rolling.max_unavailable} max unavailable, {rolling.max_surge} max surge"
        yield "RollingUpdateStrategy:", limits
    yield from template(spec.template)
    yield from _conditions(deployment)
    new = new_replica_set(state, deployment)
    old = [each for each in replica_sets(state, deployment) if each is not new]
    for title, sets in (("OldReplicaSets", old), ("NewReplicaSet", [new] if new else [])):
        sizes = (
            f"{rs.name} ({len(state.family(rs.uid).active)}/{rs.spec.replicas} replicas created)"
            for rs in sets
        )
        yield f"{title}:", listed(sizes, ", ")


def describe_replica_set(state: State, replica_set: Replicator) -> Lines:
    spec = replica_set.spec
    yield from identity(replica_set)
    yield "Selector:", spec.selector
    yield from tags(replica_set)
    yield from controlled_by(replica_set)
    yield "Replicas:", f"{replica_set.status.replicas} current / {spec.replicas} desired"
    yield _phases(state, replica_set)
    yield from template(spec.template)
    yield from _conditions(replica_set)


def describe_stateful_set(state: State, stateful_set: StatefulSet) -> Lines:
    spec = stateful_set.spec
    yield from identity(stateful_set)
    yield "CreationTimestamp:", timestamp(stateful_set.metadata.creation_timestamp)
    yield "Selector:", spec.selector
    yield from tags(stateful_set)
    yield "Replicas:", f"{spec.replicas} desired | {stateful_set.status.replicas} total"
    yield "Update Strategy:", spec.update_strategy.type
    if rolling := spec.update_strategy.rolling_update:
        yield from field("  Partition", rolling.partition)
        yield from field("  MaxUnavailable", rolling.max_unavailable)
    yield _phases(state, stateful_set)
    yield from template(spec.template)
    yield from section("Volume Claims", _claims(stateful_set))


def _claims(stateful_set: StatefulSet) -> Lines:
    for claim in stateful_set.spec.volume_claim_templates:
        yield "Name:", claim.name
        yield "StorageClass:", claim.spec.storage_class_name or ""
        yield from tags(claim)
        yield "Capacity:", claim.spec.resources.requests.get("storage", "<default>")
        yield "Access Modes:", f"[{' '.join(claim.spec.access_modes)}]"


def describe_daemon_set(state: State, daemon_set: DaemonSet) -> Lines:
    spec, status = daemon_set.spec, daemon_set.status
    yield from identity(daemon_set)
    yield "Selector:", spec.selector
    yield "Node-Selector:", listed(pairs(spec.template.spec.node_selector))
    yield from tags(daemon_set)
    yield (f"Desired Number of Nodes Scheduled: {status.desired_number_scheduled}",)
    yield (f"Current Number of Nodes Scheduled: {status.current_number_scheduled}",)
    yield (f"Number of Nodes Scheduled with Up-to-date Pods: {status.updated_number_scheduled}",)
    yield (f"Number of Nodes Scheduled with Available Pods: {status.number_available}",)
    yield (f"Number of Nodes Misscheduled: {status.number_misscheduled}",)
    yield _phases(state, daemon_set)
    yield from template(spec.template)


def describe_job(state: State, job: Job) -> Lines:
    spec, status = job.spec, job.status
    yield from identity(job)
    yield "Selector:", spec.selector or _UNSET
    yield from tags(job)
    yield from controlled_by(job)
    yield from _job_size(spec)
    yield "Completion Mode:", spec.completion_mode
    yield "Suspend:", str(spec.suspend).lower()
    yield from field("Backoff Limit", spec.backoff_limit)
    yield from field("TTL Seconds After Finished", spec.ttl_seconds_after_finished)
    yield from field("Start Time", timestamp(status.start_time))
    if status.completion_time:
        yield "Completed At:", timestamp(status.completion_time)
        yield "Duration:", age(status.start_time, status.completion_time)
    yield from _deadline(spec)
    ended = f"{status.succeeded} Succeeded / {status.failed} Failed"
    yield "Pods Statuses:", f"{status.active} Active ({status.ready} Ready) / {ended}"
    if spec.completion_mode == "Indexed":
        yield from stacked("Completed Indexes", filter(None, [status.completed_indexes]))
    yield from template(spec.template)


def describe_cron_job(state: State, cron_job: CronJob) -> Lines:
    spec, job = cron_job.spec, cron_job.spec.job_template.spec
    deadline = spec.starting_deadline_seconds
    yield from identity(cron_job)
    yield from tags(cron_job)
    yield "Schedule:", spec.schedule
    yield "Concurrency Policy:", spec.concurrency_policy
    yield "Suspend:", spec.suspend
    yield "Successful Job History Limit:", spec.successful_jobs_history_limit
    yield "Failed Job History Limit:", spec.failed_jobs_history_limit
    yield "Starting Deadline Seconds:", _UNSET if deadline is None else f"{deadline}s"
    yield "Selector:", job.selector or _UNSET
    yield from _job_size(job)
    yield from _deadline(job)
    yield from template(job.template)
    yield "Last Schedule Time:", timestamp(cron_job.status.last_schedule_time) or _UNSET
    yield "Active Jobs:", listed((each["name"] for each in cron_job.status.active), ", ")


def _job_size(spec: JobSpec) -> Lines:
    for title, count in (("Parallelism", spec.parallelism), ("Completions", spec.completions)):
        yield f"{title}:", _UNSET if count is None else count


def _deadline(spec: JobSpec) -> Lines:
    if spec.active_deadline_seconds is not None:
        yield "Active Deadline Seconds:", f"{spec.active_deadline_seconds}s"


def _phases(state: State, owner: Workload) -> Line:
    count = Counter(pod.phase for pod in state.family(owner.uid).pods.values())
    return "Pods Status:", (
        f"{count['Running']} Running / {count['Pending']} Waiting / "
        f"{count['Succeeded']} Succeeded / {count['Failed']} Failed"
    )


def _conditions(workload: Workload) -> Lines:
    if rows := [(each.type, each.status, each.reason) for each in workload.status.conditions]:
        yield from section("Conditions", grid(("Type", "Status", "Reason"), rows))
