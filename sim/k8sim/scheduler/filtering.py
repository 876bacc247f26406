"""Running a pod's filters: to find the nodes that pass, or to say why none does."""

from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager

import numpy as np

from k8sim.scheduler.arrays import Mask, Rows
from k8sim.scheduler.cache import Cache
from k8sim.scheduler.plugin import Filter, Plugin, Reads
from k8sim.scheduler.pods import PodInfo
from k8sim.scheduler.roster import Crowd
from k8sim.scheduler.trial import Keeper, Trial


class Aborted(str):
    """A refusal that is an error, and so the whole FailedScheduling message."""


class Diagnosis:
    """Why nodes were turned down. Mirrors FitError."""

    def __init__(self, filters: "Filters", nodes: int) -> None:
        self.filters = filters
        self.nodes = nodes
        self.reasons: Counter[str] = Counter()
        self.refusal = ""
        """Set if the pod was refused before any node was looked at."""
        self.rejecting: dict[Plugin, Filter] = {}
        self.resolvable: Rows = np.zeros(0, np.intp)
        """The nodes on which preemption might help."""

    def __str__(self) -> str:
        items = sorted(f"{count} {reason}" for reason, count in self.reasons.items() if count)
        return f"0/{self.nodes} nodes are available: {self.refusal or ', '.join(items)}."


class Filters:
    __slots__ = ("_cache", "_keepers", "by_plugin", "only", "read_anything")

    def __init__(
        self, cache: Cache, by_plugin: dict[Plugin, Filter], keepers: Sequence[Keeper]
    ) -> None:
        self._cache = cache
        self._keepers = keepers
        self.by_plugin = by_plugin
        self.only: tuple[str, ...] | None = None
        """The names of the only nodes worth examining."""
        self.read_anything = False
        for each in by_plugin.values():
            self.read_anything |= each.reads is Reads.ANYTHING
            if each.only is not None:
                self.only = tuple(n for n in each.only if self.only is None or n in self.only)

    def worth_examining(self, start: int = 0) -> Rows:
        nodes = self._cache.nodes
        return nodes.in_order(start) if self.only is None else nodes.rows_named(self.only)

    def refused(self, pod: PodInfo) -> Diagnosis | None:
        for plugin, each in self.by_plugin.items():
            if refusal := each.refusal(pod):
                diagnosis = Diagnosis(self, len(self._cache.nodes))
                diagnosis.refusal, diagnosis.rejecting = refusal, {plugin: each}
                return diagnosis
        return None

    def fitting(self, pod: PodInfo, rows: Rows) -> Rows:
        """The positions in `rows` of the nodes that pass, with room held for nominated pods."""
        passed = self._passing_if_any_fail(pod, rows)
        found = np.arange(len(rows)) if passed is None else passed.nonzero()[0]
        if self._cache.nominated.pods and len(found):
            with self.trying(pod, rows[found]) as trial:
                if trial.has_guests:
                    found = found[self._passing(pod, trial.rows)]
        return found

    def trying(
        self, pod: PodInfo, rows: Rows, residents: Crowd | None = None
    ) -> AbstractContextManager[Trial]:
        return self._cache.trying(pod, rows, self._keepers, residents)

    def passing_in(self, trial: Trial, pod: PodInfo) -> Mask:
        """Mirrors RunFilterPluginsWithNominatedPods: a pod may not count on those nominated."""
        passes = self._passing(pod, trial.rows)
        if self._might_count_on_guests(trial):
            trial.host(False)
            passes = passes & self._passing(pod, trial.rows)
            trial.host(True)
        return passes

    def diagnose(self, pod: PodInfo) -> Diagnosis:
        rows = self.worth_examining()
        diagnosis = Diagnosis(self, len(self._cache.nodes))
        if len(rows) < diagnosis.nodes:
            narrowing = {p: each for p, each in self.by_plugin.items() if each.only is not None}
            names = " ".join(sorted(type(plugin).__name__ for plugin in narrowing))
            reason = f"node(s) didn't satisfy plugin(s) [{names}]"
            diagnosis.reasons[reason] = diagnosis.nodes - len(rows)
            diagnosis.rejecting |= narrowing
        if len(rows):
            with self.trying(pod, rows) as trial:
                self.diagnose_in(trial, pod, diagnosis)
        return diagnosis

    def diagnose_in(self, trial: Trial, pod: PodInfo, diagnosis: Diagnosis) -> None:
        """Add the reasons of each node's first failing plugin to `diagnosis`."""
        undecided = np.ones(len(trial.rows), bool)
        hopeless = ~undecided
        self._judge(pod, trial.rows, diagnosis, undecided, hopeless)
        if self._might_count_on_guests(trial):
            trial.host(False)
            self._judge(pod, trial.rows, diagnosis, undecided, hopeless)
            trial.host(True)
        diagnosis.resolvable = trial.rows[~(undecided | hopeless)]

    def _might_count_on_guests(self, trial: Trial) -> bool:
        return trial.has_guests and any(each.attracts for each in self.by_plugin.values())

    def _passing(self, pod: PodInfo, rows: Rows) -> Mask:
        passed = self._passing_if_any_fail(pod, rows)
        return np.ones(len(rows), bool) if passed is None else passed

    def _passing_if_any_fail(self, pod: PodInfo, rows: Rows) -> Mask | None:
        passed = None
        for each in self.by_plugin.values():
            passes = each.filter(pod, rows)
            if passes is not None:
                passed = passes if passed is None else passed & passes
        return passed

    def _judge(
        self, pod: PodInfo, rows: Rows, diagnosis: Diagnosis, undecided: Mask, hopeless: Mask
    ) -> None:
        for plugin, each in self.by_plugin.items():
            failed = []
            for reason, nodes, resolvable in each.rejections(pod, rows):
                nodes = nodes & undecided
                if count := int(np.count_nonzero(nodes)):
                    diagnosis.reasons[reason] += count
                    diagnosis.rejecting[plugin] = each
                    failed.append(nodes)
                    if resolvable is not True:
                        hopeless |= nodes & np.logical_not(resolvable)
            for nodes in failed:
                undecided &= ~nodes
            if failed and not undecided.any():
                return
