"""Asking again and again for a pod's eviction, as drain and the node autoscaler both do."""

from collections.abc import Generator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import simpy

from k8sim.api import Api, Refused
from k8sim.engine import Client, Simulation
from k8sim.kubectl.watch import Watch
from k8sim_events.state import LivePod


class Outcome(Enum):
    EVICTED = auto()
    NOT_FOUND = auto()
    TIMED_OUT = auto()


@dataclass
class EvictionRetries:
    """It sleeps until the answer could change, and then asks at the moment of the next try."""

    sim: Simulation
    api: Api
    watch: Watch
    period: int
    client: Client | None = None
    """Its rate limit."""
    stubborn: bool = False
    """Whether it also outwaits refusals other than a budget's, which are otherwise raised."""

    def evict(
        self, pod: LivePod, cause: int, grace_seconds: int | None, deadline: int | None
    ) -> Generator[simpy.Event, Any, Outcome]:
        while not self.watch.passed(deadline):
            if self.client:
                yield from self.client.request()
            # The request names the pod, so it can meet a StatefulSet's replacement.
            current = self.sim.state.pods.get(pod.ref)
            if current is None:
                return Outcome.NOT_FOUND
            if self._granted(current, cause, grace_seconds):
                return Outcome.EVICTED
            retry = self.sim.now + self.period
            budgets = [budget.ref for budget in self.api.budgets.matching(current)]
            yield from self.watch.change([pod.ref, "PodDisruptionBudget", *budgets], deadline)
            yield self.watch.next_poll(retry, self.period)
        return Outcome.TIMED_OUT

    def _granted(self, pod: LivePod, cause: int, grace_seconds: int | None) -> bool:
        try:
            self.api.evict(pod, cause, grace_seconds)
        except Refused as refusal:  # the log has the EvictionRefused
            if self.stubborn or refusal.reason == "TooManyRequests":
                return False
            raise
        return True
