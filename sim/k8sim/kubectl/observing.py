"""Watching one object until a test of it passes, for `wait` and `rollout status`."""

from collections.abc import Callable, Generator
from typing import Any

import simpy

from k8sim.kubectl.session import Session
from k8sim.kubectl.watch import Lull
from k8sim_events.objects.workloads import Deployment, Workload
from k8sim_events.state import Record, State
from k8sim_events.views.statuses import replica_sets


def observe(
    session: Session, ref: str, test: Callable[[Record | None], bool], deadline: int | None
) -> Generator[simpy.Event, Any, bool]:
    """Whether `test` passed in time. It gets None while nothing has that ref."""
    sim = session.sim
    while not test(record := sim.state.find(ref)):
        if session.watch.passed(deadline):
            return False
        yield from session.watch.change(
            [ref], deadline, _next_available(sim.state, record, sim.now)
        )
        yield Lull(sim.env)
    return True


def _next_available(state: State, record: Record | None, now: int) -> int | None:
    """When a pod next passes minReadySeconds, which changes a status with no event."""
    if not isinstance(record, Workload):
        return None
    owners = replica_sets(state, record) if isinstance(record, Deployment) else [record]
    times = [
        state.headcount(each).next_available(now) for each in owners if each.spec.min_ready_seconds
    ]
    return min((due for due in times if due is not None), default=None)
