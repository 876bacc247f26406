"""The kinds that run pods to completion."""

from bisect import bisect_right
from typing import Literal

from msgspec import field

from k8sim_events.objects.meta import (
    Condition,
    Explicit,
    KubeObject,
    Model,
    ObjectMeta,
    Status,
    Timestamp,
)
from k8sim_events.objects.pod import PodTemplate
from k8sim_events.objects.selectors import LabelSelector

MADE_BY_HAND = "cronjob.kubernetes.io/instantiate"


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
    start_time: Timestamp | None = None
    completion_time: Timestamp | None = None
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

    @property
    def outcome(self) -> Condition | None:
        """Its Complete or Failed condition, once it has finished."""
        return self.holds("Complete", "Failed")

    def holds(self, *kinds: str) -> Condition | None:
        """The first condition of one of these types that is True."""
        conditions = self.status.conditions
        return next((c for c in conditions if c.type in kinds and c.status == "True"), None)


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
    last_schedule_time: Timestamp | None = None
    last_successful_time: Timestamp | None = None


class CronJob(KubeObject):
    versions = ("batch/v1",)
    plural = "cronjobs"
    short_names = ("cj",)

    spec: CronJobSpec
    status: CronJobStatus = field(default_factory=CronJobStatus)


def parse_indexes(text: str) -> list[range]:
    """The completion indexes in a list such as `1,3-5`."""
    pairs = (part.split("-") for part in text.split(",") if part)
    return [range(int(pair[0]), int(pair[-1]) + 1) for pair in pairs]


def with_index(text: str, index: int) -> str:
    """Such a list with one more index. Only its neighbours are read, as the list may be long."""
    parts = text.split(",") if text else []
    place = bisect_right(parts, index, key=lambda part: int(part.partition("-")[0]))
    near = slice(max(0, place - 2), place + 2)  # a run of two is written as two parts
    runs: list[range] = []
    spans = [*parse_indexes(",".join(parts[near])), range(index, index + 1)]
    for span in sorted(spans, key=lambda span: span.start):
        if runs and span.start <= runs[-1].stop:
            runs[-1] = range(runs[-1].start, max(span.stop, runs[-1].stop))
        else:
            runs.append(span)
    parts[near] = [f"{r[0]}-{r[-1]}" if len(r) > 2 else ",".join(map(str, r)) for r in runs]
    return ",".join(parts)
