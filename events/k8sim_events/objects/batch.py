"""The kinds that run pods to completion."""

from datetime import datetime
from typing import Literal

from msgspec import field

from k8sim_events.objects.meta import (
    Condition,
    Explicit,
    KubeObject,
    Model,
    ObjectMeta,
    Status,
)
from k8sim_events.objects.pod import PodTemplate
from k8sim_events.objects.selectors import LabelSelector


class OnExitCodes(Model):
    operator: Literal["In", "NotIn"]
    values: tuple[int, ...]
    container_name: str | None = None


class OnPodCondition(Explicit):
    type: str
    status: str = "True"


class PodFailureRule(Model):
    action: Literal["FailJob", "FailIndex", "Ignore", "Count"]
    on_exit_codes: OnExitCodes | None = None
    on_pod_conditions: tuple[OnPodCondition, ...] = ()


class PodFailurePolicy(Model):
    rules: tuple[PodFailureRule, ...] = ()


class SuccessRule(Model):
    succeeded_indexes: str | None = None
    succeeded_count: int | None = None


class SuccessPolicy(Model):
    rules: tuple[SuccessRule, ...] = ()


class JobSpec(Explicit):
    template: PodTemplate
    selector: LabelSelector | None = None
    manual_selector: bool = False
    parallelism: int | None = None
    completions: int | None = None
    completion_mode: Literal["NonIndexed", "Indexed"] = "NonIndexed"
    backoff_limit: int | None = None
    backoff_limit_per_index: int | None = None
    max_failed_indexes: int | None = None
    active_deadline_seconds: int | None = None
    pod_failure_policy: PodFailurePolicy | None = None
    pod_replacement_policy: Literal["TerminatingOrFailed", "Failed"] | None = None
    success_policy: SuccessPolicy | None = None
    suspend: bool = False
    ttl_seconds_after_finished: int | None = None
    managed_by: str | None = None


class JobStatus(Status):
    conditions: tuple[Condition, ...] = ()
    start_time: datetime | None = None
    completion_time: datetime | None = None
    active: int = 0
    ready: int = 0
    terminating: int = 0
    succeeded: int = 0
    failed: int = 0
    completed_indexes: str = ""
    failed_indexes: str = ""


class Job(KubeObject):
    versions = ("batch/v1",)
    plural = "jobs"

    spec: JobSpec
    status: JobStatus = field(default_factory=JobStatus)


class JobTemplate(Model):
    spec: JobSpec
    metadata: ObjectMeta = field(default_factory=ObjectMeta)


class CronJobSpec(Explicit):
    schedule: str
    job_template: JobTemplate
    time_zone: str | None = None
    concurrency_policy: Literal["Allow", "Forbid", "Replace"] = "Allow"
    starting_deadline_seconds: int | None = None
    suspend: bool = False
    successful_jobs_history_limit: int = 3
    failed_jobs_history_limit: int = 1


class CronJobStatus(Status):
    active: tuple[dict[str, str], ...] = ()
    last_schedule_time: datetime | None = None
    last_successful_time: datetime | None = None


class CronJob(KubeObject):
    versions = ("batch/v1",)
    plural = "cronjobs"
    short_names = ("cj",)

    spec: CronJobSpec
    status: CronJobStatus = field(default_factory=CronJobStatus)
