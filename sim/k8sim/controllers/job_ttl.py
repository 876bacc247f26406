"""Deletes a finished Job once its ttlSecondsAfterFinished have passed."""

from k8sim.api import Api
from k8sim.controllers.base import Controller, Tracked
from k8sim.engine import Process, Simulation
from k8sim_events.durations import SECOND
from k8sim_events.facts.jobs import JobFinished
from k8sim_events.objects.batch import Job


class JobTtlController(Controller[Tracked[Job]]):
    kind = "Job"

    def __init__(self, sim: Simulation, api: Api) -> None:
        super().__init__(sim, api, Tracked)
        sim.on(JobFinished, lambda event, _: self.queue.add(event.subject, event.seq))

    def sync(self, item: Tracked[Job], cause: int) -> Process:
        seconds, outcome = item.obj.spec.ttl_seconds_after_finished, item.obj.outcome
        if seconds is None or outcome is None or outcome.last_transition_time is None:
            return
        expires_at = self.state.time_of(outcome.last_transition_time) + seconds * SECOND
        if expires_at > self.sim.now:
            self.queue.add_at(expires_at, item.ref, cause)
        else:
            self.api.delete(item.obj, cause, "ttl-after-finished-controller")
            yield from self.client.request(2)  # it reads the Job afresh first
