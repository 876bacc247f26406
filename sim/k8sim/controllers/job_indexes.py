"""The completion indexes of an Indexed Job: which are done, taken, or free."""

import re
from collections import Counter
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import chain

from k8sim.engine.limits import MOST_PODS
from k8sim_events.errors import InputError
from k8sim_events.objects.batch import Job, parse_indexes
from k8sim_events.state import LivePod

COMPLETION_INDEX = "batch.kubernetes.io/job-completion-index"
FAILURE_COUNT = "batch.kubernetes.io/job-index-failure-count"
IGNORED_COUNT = "batch.kubernetes.io/job-index-ignored-failure-count"
_INDEXES = re.compile(r"(?:[0-9]{1,10}(?:-[0-9]{1,10})?(?:,|$))*")


def count_in(pod: LivePod, annotation: str) -> int | None:
    text = pod.annotations.get(annotation, "")
    return int(text) if text.isdecimal() and len(text) < 11 else None


def _listed(job: Job, text: str) -> Iterator[int]:
    """The indexes in a status, which comes unchecked from a dump."""
    if not _INDEXES.fullmatch(text) or sum(map(len, parse_indexes(text))) > MOST_PODS:
        raise InputError(
            f"{job.ref} has the indexes {text[:40]!r} in its status; "
            f"write them as 1,3-5, and no more than {MOST_PODS:,}"
        )
    return chain(*parse_indexes(text))


class Indexes:
    def __init__(self, job: Job) -> None:
        self.completions = job.spec.completions or 0
        self.succeeded: set[int] = set()
        self.failed = set(_listed(job, job.status.failed_indexes))
        self._held: Counter[int] = Counter()  # by pods that are not to be replaced
        self._untried = 0
        self._freed: list[int] = []
        self._waiting: list[tuple[int, int]] = []  # when each may be tried again
        self._not_before: dict[int, int] = {}
        rules = job.spec.success_policy.rules if job.spec.success_policy else ()
        self._rules = [parse_indexes(rule.succeeded_indexes or "") for rule in rules]
        self._needed = [
            rule.succeeded_count or sum(map(len, spans))
            for rule, spans in zip(rules, self._rules, strict=True)
        ]
        for index in _listed(job, job.status.completed_indexes):
            self.succeed(index)

    @property
    def rule_met(self) -> int | None:
        """The first rule of the success policy that is met."""
        return next((number for number, left in enumerate(self._needed) if left <= 0), None)

    @property
    def next_retry(self) -> int | None:
        return self._waiting[0][0] if self._waiting else None

    def settled(self, index: int) -> bool:
        return index in self.succeeded or index in self.failed or index >= self.completions

    def succeed(self, index: int) -> None:
        self.succeeded.add(index)
        for number, spans in enumerate(self._rules):
            self._needed[number] -= not spans or any(index in span for span in spans)

    def resize(self, completions: int) -> int:
        """Return how many successes lie beyond the new end. They would be run again."""
        beyond = [index for index in self.succeeded if index >= completions]
        self.completions = completions
        for index in beyond:
            self.succeeded.remove(index)
            heappush(self._freed, index)
        return len(beyond)

    def hold(self, index: int) -> None:
        self._held[index] += 1

    def release(self, index: int) -> None:
        self._held[index] -= 1
        if not self._held[index]:
            del self._held[index]
            heappush(self._freed, index)

    def delay(self, index: int, until: int) -> None:
        self._not_before[index] = until
        heappush(self._waiting, (until, index))

    def lowest_free(self, count: int, now: int) -> list[int]:
        """Of the lowest `count` free indexes, those that are not backing off."""
        while self._waiting and self._waiting[0][0] <= now:
            self._not_before.pop(heappop(self._waiting)[1], None)
        found: dict[int, None] = {}
        while len(found) < count:
            if self._freed and self._freed[0] < min(self._untried, self.completions):
                index = heappop(self._freed)
            elif self._untried < self.completions:
                index, self._untried = self._untried, self._untried + 1
            else:
                break
            if not self.settled(index) and index not in self._held:
                found[index] = None
        for index in found:  # they stay free until a pod holds them
            heappush(self._freed, index)
        return [index for index in found if index not in self._not_before]
