"""What a Job's pods have come to, and whether that decides the Job."""

from collections import deque
from typing import NamedTuple

from k8sim.controllers.job_indexes import (
    COMPLETION_INDEX,
    FAILURE_COUNT,
    IGNORED_COUNT,
    Indexes,
    count_in,
)
from k8sim.controllers.job_policy import judge
from k8sim.controllers.pod_owner import PodOwner
from k8sim.engine.periods import BackOff
from k8sim_events.durations import LONGEST, MINUTE, SECOND
from k8sim_events.facts.jobs import JobPodCounted
from k8sim_events.objects.batch import Job
from k8sim_events.state import LivePod, State

_POD_BACK_OFF = BackOff(10 * SECOND, 10 * MINUTE)


class Decision(NamedTuple):
    condition: str
    """SuccessCriteriaMet or FailureTarget."""
    reason: str
    message: str


def _failure(reason: str, message: str) -> Decision:
    return Decision("FailureTarget", reason, message)


def _given_up_at(pod: LivePod, deleted_at: int) -> int:
    """A terminating pod that is not Ready failed when it became so: upstream's getFinishedTime."""
    if pod.ready or pod.started_at is None:
        return deleted_at
    return pod.ready_changed_at or pod.bound_at or 0


class Tally(PodOwner[Job]):
    def __init__(self, obj: Job, born: int) -> None:
        super().__init__(obj, born)
        self.indexes = Indexes(obj) if obj.spec.completion_mode == "Indexed" else None
        self.restored = obj.status.start_time is not None
        """Until its first sync, the pods that ended are in its status already."""
        self.started_by = self.decided_by = born
        self.unfinished: dict[int, LivePod] = {}
        """By `born`: active pods, and terminating ones."""
        self.open: dict[int, int] = {}
        """By `born`, the pods whose end is yet to be counted, with any event that doomed them."""
        self.ended: list[tuple[LivePod, int, int]] = []
        """To be counted in the next sync, each with its time and cause."""
        self.vacancies: deque[int] = deque()
        self.retried: dict[int, tuple[int, int, int]] = {}
        """By index: counted failures, ignored failures, and the cause of the last."""
        self.restarts: dict[int, int] = {}
        self.failures_in_a_row = 0
        self.not_before = -LONGEST
        self.head_start = 0
        self.doomed = ""
        """Why the pod failure policy fails the Job."""

    @property
    def waits_for_pods_to_stop(self) -> bool:
        """Whether a terminating pod is neither counted nor replaced until it has stopped."""
        return self.obj.spec.pod_replacement_policy == "Failed"

    def index_of(self, pod: LivePod) -> int | None:
        return count_in(pod, COMPLETION_INDEX) if self.indexes else None

    def note(self, pod: LivePod, seq: int, now: int, *, owned: bool) -> None:
        born, stopped = pod.born, pod.finished or not owned
        if pod.active and owned and born not in self.unfinished:
            self.unfinished[born], self.open[born] = pod, 0
            if self.indexes and (index := self.index_of(pod)) is not None:
                self.indexes.hold(index)
        if stopped:
            self.unfinished.pop(born, None)
            self.restarts.pop(born, None)
        if born in self.open and not (pod.active and owned):
            cause = self.open[born] = self.open[born] or seq
            if stopped or not self.waits_for_pods_to_stop:
                self.write_off(pod)
                if not pod.active:
                    ended_at = (pod.finished_at or now) if stopped else _given_up_at(pod, now)
                    self.ended.append((pod, ended_at, cause))

    def write_off(self, pod: LivePod) -> None:
        """Expect no more of this pod, as when upstream takes its finalizer off."""
        was_open = self.open.pop(pod.born, None) is not None
        if was_open and self.indexes and (index := self.index_of(pod)) is not None:
            self.indexes.release(index)

    def count(self, pod: LivePod, time: int, cause: int, state: State) -> JobPodCounted | None:
        """Take in how a pod ended. None for an index that is settled already."""
        index, indexes, spec = self.index_of(pod), self.indexes, self.obj.spec
        if pod.phase == "Succeeded":
            self.failures_in_a_row, self.not_before = 0, -LONGEST
            if indexes:
                if index is None or indexes.settled(index):
                    return None
                indexes.succeed(index)
                self.retried.pop(index, None)
            return JobPodCounted(pod.ref, "succeeded", index)
        action, message = judge(spec.pod_failure_policy, pod, state)
        ignored, gave_up = action == "Ignore", False
        time = time // SECOND * SECOND  # as it is stored
        if action == "FailJob":
            self.doomed = self.doomed or message
        if spec.backoff_limit_per_index is None:
            self.failures_in_a_row += 1
            self.not_before = time + _POD_BACK_OFF.after(self.failures_in_a_row)
        if indexes and index is not None:
            failures = (count_in(pod, FAILURE_COUNT) or 0) + (not ignored)
            excused = (count_in(pod, IGNORED_COUNT) or 0) + ignored
            self.retried[index] = failures, excused, cause
            if (limit := spec.backoff_limit_per_index) is not None:
                if gave_up := action == "FailIndex" or failures > limit:
                    indexes.failed.add(index)
                else:
                    indexes.delay(index, time + _POD_BACK_OFF.after(failures + excused))
        else:
            self.vacancies.append(cause)
        return JobPodCounted(pod.ref, "ignored" if ignored else "failed", index, gave_up)

    def deadline(self, state: State) -> int | None:
        seconds, start = self.obj.spec.active_deadline_seconds, self.obj.status.start_time
        if seconds is None or start is None or self.obj.spec.suspend:
            return None
        return state.time_of(start) + self.head_start + seconds * SECOND

    def decide(self, state: State, now: int) -> Decision | None:
        """In the order of upstream's syncJob."""
        spec, status = self.obj.spec, self.obj.status
        limit, deadline = spec.backoff_limit or 0, self.deadline(state)
        if self.doomed:
            return _failure("PodFailurePolicy", self.doomed)
        if status.failed > limit or sum(self.restarts.values()) >= max(1, limit):
            return _failure("BackoffLimitExceeded", "Job has reached the specified backoff limit")
        if deadline is not None and now >= deadline:
            return _failure("DeadlineExceeded", "Job was active longer than specified deadline")
        if indexes := self.indexes:
            failed = len(indexes.failed)
            if spec.max_failed_indexes is not None and failed > spec.max_failed_indexes:
                message = "Job has exceeded the specified maximal number of failed indexes"
                return _failure("MaxFailedIndexesExceeded", message)
            if failed and failed + len(indexes.succeeded) >= (spec.completions or 0):
                return _failure("FailedIndexes", "Job has failed indexes")
            if (rule := indexes.rule_met) is not None:
                message = f"Matched rules at index {rule}"
                return Decision("SuccessCriteriaMet", "SuccessPolicy", message)
        needed = 1 if spec.completions is None else spec.completions
        if status.succeeded >= needed and not self.active:
            message = "Reached expected number of succeeded pods"
            return Decision("SuccessCriteriaMet", "CompletionsReached", message)
        return None

    def wanted(self) -> int:
        """How many pods should be active."""
        spec, succeeded = self.obj.spec, self.obj.status.succeeded
        if spec.suspend:
            return 0
        if spec.completions is None:
            return len(self.active) if succeeded else spec.parallelism or 0
        return max(0, min(spec.parallelism or 0, spec.completions - succeeded))
