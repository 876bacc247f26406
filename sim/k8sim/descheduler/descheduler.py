"""Runs a policy's strategies, in those rounds before which anything has changed."""

from typing import Any

from k8sim.descheduler.evictions import Evictions
from k8sim.descheduler.evictor import Evictor
from k8sim.descheduler.plugins import STRATEGIES
from k8sim.descheduler.policy import Policy
from k8sim.descheduler.strategy import Strategy
from k8sim.descheduler.survey import Survey
from k8sim.engine.rounds import Rounds
from k8sim.scheduler import Scheduler
from k8sim_events.durations import LONGEST


class Descheduler:
    """A round takes no time, where upstream's evictions keep to its client's rate limit."""

    def __init__(self, scheduler: Scheduler, policy: Policy) -> None:
        sim, profiles = scheduler.sim, policy.profiles
        self._rounds = Rounds(sim, "descheduler", policy.interval, self._round)
        self._survey = survey = Survey(scheduler, policy.node_selector, self._rounds.wake)
        self._evictions = Evictions(sim, scheduler.api, policy)
        self._evictors = [Evictor(survey, profile.evictor) for profile in profiles]
        # Every profile's Deschedule plugins come before any Balance plugin.
        self._strategies: list[Strategy[Any]] = [
            STRATEGIES[type(args)](args, survey, evictor, self._evictions)
            for point in ("deschedule", "balance")
            for profile, evictor in zip(profiles, self._evictors, strict=True)
            for args in getattr(profile, point)
        ]

    def _round(self, cause: int) -> None:
        if len(self._survey.nodes) < 2:  # an eviction could only do harm
            return
        changed, upheaval = self._survey.take_changes()
        self._evictions.begin_round()
        for evictor in self._evictors:
            evictor.begin_round()
        for strategy in self._strategies:
            strategy.run(changed, upheaval=upheaval)
        times = [each.due for each in self._evictors] + [each.due for each in self._strategies]
        if (due := min(times, default=LONGEST)) < LONGEST:
            self._rounds.wake(cause, due)
