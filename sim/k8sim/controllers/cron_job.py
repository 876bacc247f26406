"""Creates each CronJob's Jobs on schedule, and clears old ones away."""

from datetime import datetime, timedelta

from k8sim.api import Api, Refused
from k8sim.controllers.base import Controller, Tracked
from k8sim.controllers.retries import DEFAULT_BACK_OFF, Retries
from k8sim.engine import Process, Simulation
from k8sim_events.durations import MILLISECOND
from k8sim_events.facts import Event
from k8sim_events.facts.jobs import JobFinished, JobPostponed, JobScheduled, JobSkipped
from k8sim_events.facts.objects import ObjectCreated, ObjectDeleted
from k8sim_events.facts.workloads import PodCreationRefused
from k8sim_events.objects.batch import MADE_BY_HAND, CronJob, Job
from k8sim_events.objects.meta import ObjectMeta
from k8sim_events.objects.schedule import Schedule

SCHEDULED_TIMESTAMP = "batch.kubernetes.io/cronjob-scheduled-timestamp"
"""On a Job made by `kubectl create job --from`."""
_LEEWAY = 100 * MILLISECOND
"""Upstream wakes this long after the scheduled time, in case clocks differ."""


class _CronJob(Tracked[CronJob]):
    def __init__(self, obj: CronJob, born: int) -> None:
        super().__init__(obj, born)
        self.skipped_until: datetime | None = None
        self.postponed = False
        self.active: dict[str, Job] = {}
        self.finished: dict[str, Job] = {}


class CronJobController(Controller[_CronJob]):
    kind = "CronJob"

    def __init__(self, sim: Simulation, api: Api) -> None:
        super().__init__(sim, api, _CronJob)
        self._retries = Retries(sim, self.queue, DEFAULT_BACK_OFF)
        sim.on((ObjectCreated, JobFinished, ObjectDeleted), self._job_changed, "Job")

    def forget(self, item: _CronJob) -> None:
        super().forget(item)
        self._retries.forget(item.ref)

    def sync(self, item: _CronJob, cause: int) -> Process:
        requests = self._trim_history(item, cause)
        if not item.obj.spec.suspend:
            try:
                schedule = Schedule(item.obj.spec.schedule, item.obj.spec.time_zone)
            except ValueError as error:  # a dump is not validated
                self.sim.notice(f"{item.ref} never runs: {error}", cause)
                return
            requests += self._follow(item, schedule, cause)
        if requests:
            yield from self.client.request(requests)

    def _job_changed(self, event: Event, job: Job) -> None:
        if not (item := self.owner(job.controller)):
            return
        item.active.pop(job.name, None)
        if isinstance(event, ObjectDeleted):
            item.finished.pop(job.name, None)
        elif job.outcome:
            item.finished[job.name] = job
        else:
            if MADE_BY_HAND not in job.annotations:  # upstream does not list those as active
                item.active[job.name] = job
            return
        self.queue.add(item.ref, event.seq)

    def _trim_history(self, item: _CronJob, cause: int) -> int:
        spec, deleted = item.obj.spec, 0
        jobs = sorted(
            item.finished.values(), key=lambda job: job.status.start_time or self.state.start
        )
        for outcome, limit in (
            ("Complete", spec.successful_jobs_history_limit),
            ("Failed", spec.failed_jobs_history_limit),
        ):
            finished = [job for job in jobs if job.holds(outcome)]
            for job in finished[: max(0, len(finished) - limit)]:
                self._delete(item, job, cause)
                deleted += 1
        return deleted

    def _follow(self, item: _CronJob, schedule: Schedule, cause: int) -> int:
        """Upstream's syncCronJob. Returns how many requests it made."""
        cron_job, state = item.obj, self.state
        spec, now = cron_job.spec, state.start + timedelta(microseconds=self.sim.now)
        since = cron_job.status.last_schedule_time or cron_job.metadata.creation_timestamp or now
        since = max(since, item.skipped_until or since)
        first = schedule.after(since)
        if first is None or first > now:
            self._wake_at(item, first)
            return 0
        deadline = spec.starting_deadline_seconds
        if deadline is None or deadline >= (now - since).total_seconds():
            due = schedule.latest(since, now)
        else:  # `@every` then counts from here, and so never runs if the deadline is shorter
            due = schedule.latest(now - timedelta(seconds=deadline), now)
        if due is None:
            last = schedule.latest(since, now) or first
            self._skip(item, first, last, cause)
            self._wake_at(item, schedule.after(last))
            return 0
        if item.active and spec.concurrency_policy == "Forbid":
            if not item.postponed:  # nothing can change until that Job ends
                item.postponed = True
                behind = next(iter(item.active.values())).ref
                self.sim.emit(item.ref, JobPostponed(state.time_of(due), behind), cause)
            return 0
        replaced = list(item.active.values()) if spec.concurrency_policy == "Replace" else []
        for job in replaced:
            self._delete(item, job, cause)
        if not self._start(item, due, cause):
            return 1
        if first < due:
            self._skip(
                item, first, schedule.latest(since, due - timedelta.resolution) or first, cause
            )
        self._wake_at(item, schedule.after(due))
        return 3 + 2 * len(replaced)  # the Job, and the status at its start and at its end

    def _start(self, item: _CronJob, due: datetime, cause: int) -> bool:
        cron_job = item.obj
        template = cron_job.spec.job_template
        metadata = ObjectMeta(
            f"{cron_job.name}-{int(due.timestamp()) // 60}",
            cron_job.namespace,
            labels=template.metadata.labels,
            annotations=template.metadata.annotations
            | {SCHEDULED_TIMESTAMP: due.isoformat().replace("+00:00", "Z")},
            owner_references=(cron_job.as_owner(),),
        )
        job = Job(template.spec, metadata=metadata)
        if job.ref in self.state.objects:  # a second time within one minute, or a dump's lag
            item.skipped_until = due
            self.queue.add(item.ref, cause)
            return False
        try:
            self.api.admit(job)
        except Refused as refusal:
            if item.ref not in self._retries:
                self.sim.emit(item.ref, PodCreationRefused(refusal.message, "Job"), cause)
            self._retries.failed(item.ref)
            return False
        self._retries.forget(item.ref)
        # A run on time owes nothing to the one before, so causes form no endless chain.
        cause, item.postponed = cause if item.postponed else item.changed_by, False
        scheduled = self.sim.emit(item.ref, JobScheduled(job.ref, self.state.time_of(due)), cause)
        self.api.create(job, scheduled)
        self.record_event(item)
        return True

    def _skip(self, item: _CronJob, first: datetime, last: datetime, cause: int) -> None:
        item.skipped_until, item.postponed = last, False
        times = self.state.time_of(first), self.state.time_of(last)
        self.sim.emit(item.ref, JobSkipped(*times), cause)

    def _wake_at(self, item: _CronJob, moment: datetime | None) -> None:
        if moment:
            self.queue.add_at(self.state.time_of(moment) + _LEEWAY, item.ref, item.changed_by)

    def _delete(self, item: _CronJob, job: Job, cause: int) -> None:
        self.api.delete(job, cause, self.name)
        self.record_event(item)
