"""Facts about Jobs and CronJobs."""

from typing import Literal

from k8sim_events.durations import format_duration
from k8sim_events.facts.base import ObjectEvent
from k8sim_events.objects.batch import CronJob, Job, with_index
from k8sim_events.objects.meta import Condition, with_condition
from k8sim_events.state import State


class JobStarted(ObjectEvent):
    """Its controller first took it up. A Job that is created suspended starts with JobResumed."""

    def change(self, job: Job, state: State) -> None:
        job.status.start_time = state.calendar(self.time)

    def story(self) -> str:
        return "started"


class JobSuspended(ObjectEvent):
    def change(self, job: Job, state: State) -> None:
        _set(job, state, "Suspended", "True", "JobSuspended", "Job suspended")

    def story(self) -> str:
        return "was suspended"


class JobResumed(JobStarted):
    """Its start time, and with it its deadline, begins again."""

    def change(self, job: Job, state: State) -> None:
        super().change(job, state)
        _set(job, state, "Suspended", "False", "JobResumed", "Job resumed")

    def story(self) -> str:
        return "was resumed"


class JobPodCounted(ObjectEvent):
    """The subject is the Job, and the cause is how the pod ended."""

    pod: str
    outcome: Literal["succeeded", "failed", "ignored"]
    index: int | None = None
    index_failed: bool = False
    """Whether this failure was the last that the index is allowed."""

    def change(self, job: Job, state: State) -> None:
        status = job.status
        status.succeeded += self.outcome == "succeeded"
        status.failed += self.outcome == "failed"
        if self.index is not None and self.outcome == "succeeded":
            status.completed_indexes = with_index(status.completed_indexes, self.index)
        elif self.index is not None and self.index_failed:
            status.failed_indexes = with_index(status.failed_indexes, self.index)

    def story(self) -> str:
        if self.outcome == "ignored":
            return f"ignored the failure of {self.pod}"
        last = f", and gave up index {self.index}" if self.index_failed else ""
        return f"counted {self.pod} as {self.outcome}{last}"


class JobShrank(ObjectEvent):
    """An Indexed Job's completions were lowered, and it forgot the successes beyond them."""

    forgotten: int
    completed_indexes: str

    def change(self, job: Job, state: State) -> None:
        job.status.succeeded -= self.forgotten
        job.status.completed_indexes = self.completed_indexes

    def story(self) -> str:
        return f"forgot {self.forgotten} completed indexes that it no longer has"


class JobFinished(ObjectEvent):
    """Its last pod has stopped. Only subtypes are logged."""

    reason: str
    message: str


class JobCompleted(JobFinished):
    def change(self, job: Job, state: State) -> None:
        _set(job, state, "Complete", "True", self.reason, self.message)
        job.status.completion_time = state.calendar(self.time)
        if isinstance(owner := state.owner(job.controller), CronJob):
            owner.status.last_successful_time = job.status.completion_time

    def story(self) -> str:
        return "completed"


class JobFailed(JobFinished):
    def change(self, job: Job, state: State) -> None:
        _set(job, state, "Failed", "True", self.reason, self.message)

    def story(self) -> str:
        return f"failed: {self.message}"


class JobScheduled(ObjectEvent):
    """The subject is the CronJob. The Job's creation follows."""

    job: str
    due: int
    """The time of the schedule that this run is for."""

    def change(self, cron_job: CronJob, state: State) -> None:
        cron_job.status.last_schedule_time = state.calendar(self.due)

    def story(self) -> str:
        return f"scheduled {self.job} for {format_duration(self.due)}"


class JobPostponed(ObjectEvent):
    """The subject is a CronJob that forbids concurrency. Logged once for each wait."""

    due: int
    behind: str
    """The ref of the Job that still runs."""

    def story(self) -> str:
        return f"put off its run for {format_duration(self.due)}: {self.behind} is still active"


class JobSkipped(ObjectEvent):
    """The subject is the CronJob. Its runs from `first` to `last` will never be made."""

    first: int
    last: int

    def story(self) -> str:
        first, last = format_duration(self.first), format_duration(self.last)
        return f"missed its run for {first}" if first == last else f"missed {first} to {last}"


def _set(job: Job, state: State, kind: str, status: str, reason: str, message: str) -> None:
    condition = Condition(kind, status, reason, message, state.calendar(state.now))
    job.status.conditions = with_condition(job.status.conditions, condition)
