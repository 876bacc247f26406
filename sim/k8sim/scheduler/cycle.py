"""One attempt to find a node for one pod. Mirrors schedulePod in schedule_one.go."""

from functools import lru_cache
from random import Random
from typing import NamedTuple

import numpy as np

from k8sim.scheduler.arrays import Array, Rows, highest
from k8sim.scheduler.cache import Cache
from k8sim.scheduler.filtering import Aborted, Diagnosis
from k8sim.scheduler.plugin import Remedy
from k8sim.scheduler.pods import NOWHERE, PodInfo
from k8sim.scheduler.profile import Compiled, Profile

NO_NODES = "no nodes available to schedule pods"
_FEWEST_WANTED = 100


class Failure(NamedTuple):
    message: str
    diagnosis: Diagnosis
    remedy: Remedy


class Cycle:
    def __init__(self, cache: Cache, ties: Random) -> None:
        self._nodes = cache.nodes
        self._ties = ties
        self._start = 0

    def choose(self, pod: PodInfo, profile: Profile, compiled: Compiled) -> int:
        """The row of the best node found, or NOWHERE."""
        if pod.nominated_row != NOWHERE:
            held = np.array([pod.nominated_row])
            if len(compiled.filters.fitting(pod, held)):
                return pod.nominated_row
        rows = self._find(pod, profile, compiled)
        if len(rows) <= 1:
            return rows.item(0) if len(rows) else NOWHERE
        total: Array | None = None
        for _, scorer, weight in compiled.scorers:
            score = scorer(pod, rows)
            if isinstance(score, np.ndarray):  # one score for all changes no ranking
                score = score if weight == 1 else score * weight
                total = score if total is None else total + score
        best = range(len(rows)) if total is None else (total == highest(total)).nonzero()[0]
        return rows.item(best[int(self._ties.random() * len(best))])

    def _find(self, pod: PodInfo, profile: Profile, compiled: Compiled) -> Rows:
        """The first feasible nodes from where the last search ended, as one worker finds them."""
        filters = compiled.filters
        self._start %= len(self._nodes)
        rows = filters.worth_examining(self._start)
        wanted = nodes_wanted(len(rows), profile.percentage) if profile.at["score"] else 1
        reach = int(wanted * compiled.share_examined * 1.1) + 1
        found = filters.fitting(pod, rows[:reach])
        while len(found) <= wanted and reach < len(rows):
            further = 3 * reach if 4 * len(found) > wanted else len(rows)
            found = np.concatenate([found, filters.fitting(pod, rows[reach:further]) + reach])
            reach = further
        # The search ends on meeting one more than it wants.
        examined = found.item(wanted) if len(found) > wanted else len(rows)
        self._start += examined
        # Reaching too far costs much less than a second try, and a spread rule's share swings.
        compiled.share_examined = max(examined / (wanted or 1), 0.97 * compiled.share_examined)
        return rows[found[:wanted]]


@lru_cache(16)
def nodes_wanted(nodes: int, percentage: int) -> int:
    """Mirrors numFeasibleNodesToFind."""
    if nodes < _FEWEST_WANTED:
        return nodes
    return max(_FEWEST_WANTED, nodes * (percentage or max(5, 50 - nodes // 125)) // 100)


def fail(pod: PodInfo, profile: Profile, diagnosis: Diagnosis) -> Failure:
    """Ask the PostFilter plugins for a remedy, and word the message."""
    if isinstance(diagnosis.refusal, Aborted):
        return Failure(str(diagnosis.refusal), diagnosis, Remedy())
    remarks, remedy = [], Remedy()
    for plugin in profile.at["postFilter"]:
        answer = plugin.post_filter(pod, diagnosis)
        if answer.node or answer.final:
            remarks, remedy = [answer.message], answer
            break
        remarks.append(answer.message)
        if answer.node is not None or remedy.node is None:  # a mere remark undoes nothing
            remedy = answer
    return Failure(f"{diagnosis} {', '.join(filter(None, remarks))}".rstrip(), diagnosis, remedy)
