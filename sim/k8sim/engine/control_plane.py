"""The gate at which timers and processes wait while the control plane is down."""

from collections.abc import Generator
from typing import Any

import simpy

from k8sim_events.facts import Event
from k8sim_events.facts.control_plane import ControlPlaneFailed


class ControlPlane:
    def __init__(self, env: simpy.Environment) -> None:
        self._env = env
        self.back: simpy.Event | None = None
        """While it is down, the event of its return."""

    @property
    def down(self) -> bool:
        return self.back is not None

    def follow(self, event: Event, _: object) -> None:
        """Those who waited go on only after every subscriber has heard of the return."""
        if isinstance(event, ControlPlaneFailed):
            self.back = self._env.event()
        elif self.back is not None:
            self.back.succeed()
            self.back = None

    def wait(self) -> Generator[simpy.Event, Any, None]:
        while self.back is not None:
            yield self.back

    def gated(self, steps: Generator[simpy.Event, Any, None]) -> Generator[simpy.Event, Any, None]:
        """`steps`, which get no further while it is down."""
        outcome = None
        while True:
            if self.back is not None:
                yield from self.wait()
            try:
                wait = steps.send(outcome)
            except StopIteration:
                return
            outcome = yield wait
