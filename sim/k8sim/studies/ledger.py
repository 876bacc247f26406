"""A study's trials so far: in memory, and in its store if it has one."""

import time
from collections.abc import Iterator

import msgspec

from k8sim.parallel import Crash
from k8sim.studies.trial import Trial
from k8sim_events.store.sql import Store
from k8sim_events.store.studies import StudyInfo, StudyStore

_SAVE_EVERY_SECONDS = 1.0


class Ledger:
    """Trials are known by the digest of their plan, and their seed."""

    def __init__(self, info: StudyInfo, plans: dict[str, bytes], store: Store | None) -> None:
        self.info = info
        self.plans = plans
        self.store = store
        self.summaries: dict[str, dict[int, str]] = {each.digest: {} for each in info.variants}
        self.crashes: dict[tuple[str, int], Crash] = {}
        self._unsaved: list[tuple[str, int, bool, str]] = []
        self._saved_at = time.monotonic()
        if store:
            for digest, found in self.summaries.items():
                found |= StudyStore(store).summaries(digest, info.seeds)

    @classmethod
    def read(cls, store: Store, number: int | None) -> "Ledger":
        studies = StudyStore(store)
        info = studies.study(number)
        ledger = cls(info, {v.digest: studies.inputs(v.digest) for v in info.variants}, store)
        for digest, done in ledger.summaries.items():
            for seed, crash in studies.summaries(digest, info.seeds, crashed=True).items():
                if seed not in done:
                    ledger.crashes[digest, seed] = msgspec.json.decode(crash, type=Crash)
        return ledger

    def missing(self) -> Iterator[Trial]:
        """Seed by seed, so that an unfinished study's variants still have trials in common."""
        for seed in self.info.seeds:
            for variant in self.info.variants:
                digest = variant.digest
                if seed not in self.summaries[digest] and (digest, seed) not in self.crashes:
                    yield Trial(digest, seed, variant.name, self.plans[digest])

    def add(self, trial: Trial, outcome: str | Crash) -> None:
        if isinstance(outcome, Crash):
            self.crashes[trial.digest, trial.seed] = outcome
            text = msgspec.json.encode(outcome).decode()
        else:
            text = self.summaries[trial.digest][trial.seed] = outcome
        if self.store:
            self._unsaved.append((trial.digest, trial.seed, isinstance(outcome, Crash), text))
            if time.monotonic() - self._saved_at > _SAVE_EVERY_SECONDS:
                self.save()

    def save(self) -> None:
        """A study that has not one result leaves no trace."""
        if self.store and (self.crashes or any(self.summaries.values())):
            studies = StudyStore(self.store)
            if not self.info.id:
                studies.begin(self.info, self.plans)
            studies.add(self.info, self._unsaved)
        self._unsaved, self._saved_at = [], time.monotonic()
