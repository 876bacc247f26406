"""Runs each Job's pods until enough have succeeded, or the Job has failed."""

from functools import reduce
from heapq import nsmallest

from msgspec.structs import replace

from k8sim.api import Api
from k8sim.controllers.job_indexes import COMPLETION_INDEX, FAILURE_COUNT, IGNORED_COUNT
from k8sim.controllers.job_policy import KNOWN_CONDITIONS
from k8sim.controllers.job_tally import Tally
from k8sim.controllers.job_ttl import JobTtlController
from k8sim.controllers.pod_owner import PodOwnerController
from k8sim.controllers.templates import labelled
from k8sim.engine import Process, Simulation
from k8sim.engine.periods import BackOff
from k8sim_events.durations import MINUTE, SECOND
from k8sim_events.facts import Event
from k8sim_events.facts.containers import ContainerRestarted, ContainersRestored, PodRebooted
from k8sim_events.facts.jobs import (
    JobCompleted,
    JobFailed,
    JobResumed,
    JobShrank,
    JobStarted,
    JobSuspended,
)
from k8sim_events.objects.batch import Job, with_index
from k8sim_events.state import LivePod

BURST = 500
_BATCH_PERIOD = SECOND
_DECIDED = ("FailureTarget", "SuccessCriteriaMet")


class JobController(PodOwnerController[Tally]):
    kind = "Job"
    back_off = BackOff(SECOND, MINUTE)

    def __init__(self, sim: Simulation, api: Api) -> None:
        super().__init__(sim, api, Tally)
        JobTtlController(sim, api)
        sim.on((ContainerRestarted, ContainersRestored, PodRebooted), self._restarted)

    def pod_changed(self, item: Tally, pod: LivePod, event: Event, *, owned: bool) -> None:
        item.note(pod, event.seq, self.sim.now, owned=owned)

    def wake_for_pod(self, item: Tally, cause: int) -> None:
        """Pod events wait a second, so that one sync serves many."""
        if self.sim.settling:
            self.queue.add(item.ref, cause)
        else:
            self.queue.add_at(self.sim.now + _BATCH_PERIOD, item.ref, cause)

    def manage(self, item: Tally, cause: int) -> Process:
        job = item.obj
        if job.outcome or not self._is_simulated(job, cause):
            return
        if job.status.start_time is None and not job.spec.suspend and not job.holds("Suspended"):
            item.head_start = self.sim.head_start
            item.started_by = self.sim.emit(item.ref, JobStarted(), item.changed_by)
        self._resize(item)
        counted = self._count(item)
        cause = counted[-1] if counted else cause
        if not job.holds(*_DECIDED) and (decision := item.decide(self.state, self.sim.now)):
            cause = item.started_by if decision.reason == "DeadlineExceeded" else cause
            self.set_condition(item, decision.condition, "True", *decision[1:], cause)
            item.decided_by = self.sim.seq
        family = self.state.family(job.uid)
        status = (len(item.active), len(item.unfinished), len(family.ready), job.status.conditions)
        if job.holds(*_DECIDED):
            yield from self._wind_up(item)
        else:
            yield from self._run(item, cause)
        if counted:  # upstream notes them in the status, and then takes off each finalizer
            yield from self.client.request(1 + len(counted))
            item.written = None
        if status != item.written:
            yield from self.write_status(item, status)
            self.wake_for_pod(item, cause)  # as its own update does: that batch is then open

    def _is_simulated(self, job: Job, cause: int) -> bool:
        policy = job.spec.pod_failure_policy
        for rule in policy.rules if policy else ():
            for wanted in rule.on_pod_conditions:
                if wanted.type not in KNOWN_CONDITIONS:
                    text = f"The pod condition {wanted.type} is not simulated: no rule matches it."
                    self.sim.notice(text, cause)
        if foreign := job.spec.managed_by not in (None, "kubernetes.io/job-controller"):
            text = f"Jobs managed by {job.spec.managed_by} get no pods: it is not simulated."
            self.sim.notice(text, cause)
        return not foreign

    def _resize(self, item: Tally) -> None:
        indexes, completions = item.indexes, item.obj.spec.completions or 0
        if indexes and indexes.completions != completions and (lost := indexes.resize(completions)):
            left = reduce(with_index, sorted(indexes.succeeded), "")
            self.sim.emit(item.ref, JobShrank(lost, left), item.changed_by)

    def _count(self, item: Tally) -> list[int]:
        """Count the pods that ended since the last sync; return the events that say so."""
        ended, item.ended = sorted(item.ended, key=lambda end: end[1]), []
        restored, item.restored = item.restored, False
        counted = []
        for pod, time, cause in ended:
            if (event := item.count(pod, time, cause, self.state)) and not restored:
                counted.append(self.sim.emit(item.ref, event, cause))
        return counted

    def _wind_up(self, item: Tally) -> Process:
        """Delete the active pods. The Job is finished once they have stopped."""
        job, cause = item.obj, item.decided_by
        decided = job.holds(*_DECIDED)
        assert decided
        failed = decided.type == "FailureTarget"
        if not failed:
            item.open.clear()
        active = list(self.state.family(job.uid).active.values())
        if not item.unfinished:
            outcome = JobFailed if failed else JobCompleted
            self.sim.emit(item.ref, outcome(decided.reason, decided.message), cause)
            self.record_event(item)
        yield from self.at_once(item, active, lambda pod: self.delete_pod(item, pod, cause))

    def _run(self, item: Tally, cause: int) -> Process:
        """Upstream's manageJob."""
        job, now = item.obj, self.sim.now
        if job.spec.suspend and not job.holds("Suspended"):
            self.sim.emit(item.ref, JobSuspended(), item.changed_by)
        elif job.holds("Suspended") and not job.spec.suspend:
            # Only now is its start reset: one that is resumed past its old deadline has failed.
            item.started_by = self.sim.emit(item.ref, JobResumed(), item.changed_by)
        if (deadline := item.deadline(self.state)) is not None:
            self.queue.add_at(deadline, item.ref, item.started_by)
        if surplus := self._surplus(item):
            yield from self.at_once(item, surplus, lambda pod: self._dismiss(item, pod))
            return
        occupied = item.unfinished if item.waits_for_pods_to_stop else item.active
        missing = min(BURST, item.wanted() - len(occupied))
        if missing <= 0:
            return
        if now < item.not_before:
            self.queue.add_at(max(item.not_before, now + _BATCH_PERIOD), item.ref, cause)
        elif indexes := item.indexes:
            free = indexes.lowest_free(missing, now)
            if indexes.next_retry is not None:
                self.queue.add_at(indexes.next_retry, item.ref, cause)
            yield from self.slow_start(item, free, lambda index: self._add_indexed(item, index))
        else:
            yield from self.slow_start(item, range(missing), lambda _: self._add(item))

    def _surplus(self, item: Tally) -> list[LivePod]:
        """Those that have got least far go first: upstream's ActivePods."""
        excess = min(BURST, len(item.active) - item.wanted())
        if excess <= 0:
            return []
        completions = item.obj.spec.completions or 0

        def progress(pod: LivePod) -> tuple[int, ...]:
            in_range = not item.indexes or (item.index_of(pod) or 0) < completions
            since = (pod.ready_changed_at or 0) if pod.ready else 0
            running = pod.phase == "Running"
            return in_range, bool(pod.node), running, pod.ready, -since, -pod.restarts, -pod.born

        return nsmallest(excess, self.state.family(item.obj.uid).active.values(), key=progress)

    def _dismiss(self, item: Tally, pod: LivePod) -> None:
        """A pod that the Job no longer wants is not counted as a failure."""
        item.write_off(pod)
        self.client.reserve()
        self.delete_pod(item, pod, item.changed_by)

    def _add(self, item: Tally) -> None:
        cause = item.vacancies[0] if item.vacancies else max(item.started_by, item.changed_by)
        if self.create_pod(item, item.obj.spec.template, cause) and item.vacancies:
            item.vacancies.popleft()

    def _add_indexed(self, item: Tally, index: int) -> None:
        job = item.obj
        failures, excused, cause = item.retried.get(index, (0, 0, item.started_by))
        identity = {COMPLETION_INDEX: str(index)}
        template = labelled(job.spec.template, identity)
        annotations = template.metadata.annotations | identity
        if job.spec.backoff_limit_per_index is not None:
            annotations[FAILURE_COUNT] = str(failures)
            if excused:
                annotations[IGNORED_COUNT] = str(excused)
        suffix = f"-{index}-"
        prefix = job.name[: 58 - len(suffix)] + suffix
        template.metadata = replace(
            template.metadata, annotations=annotations, generate_name=prefix
        )
        self.create_pod(item, template, cause)

    def _restarted(self, event: Event, pod: LivePod) -> None:
        item = self.owner(pod.controller)
        if item and pod.spec.restart_policy == "OnFailure" and pod.born in item.unfinished:
            item.restarts[pod.born] = pod.restarts
            self.wake_for_pod(item, event.seq)
