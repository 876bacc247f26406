"""The state without its indexes, in a form that can be stored and compared."""

from datetime import datetime
from typing import Self

import msgspec

from k8sim_events.objects.kinds import Manifest
from k8sim_events.state.cluster import State
from k8sim_events.state.machine import Machine
from k8sim_events.state.pod import LivePod


class Snapshot(msgspec.Struct):
    settled: bool
    uid_salt: int
    objects: list[tuple[int, Manifest]]
    machines: dict[str, Machine]
    pods: list[LivePod]

    @classmethod
    def of(cls, state: State) -> Self:
        """It shares the state's objects, so encode it before the state moves on."""
        objects = [(state.born[ref], obj) for ref, obj in state.objects.items()]
        return cls(state.settled, state.uid_salt, objects, state.machines, [*state.pods.values()])

    def restore(self, start: datetime) -> State:
        state = State(start)
        state.settled, state.uid_salt, state.machines = self.settled, self.uid_salt, self.machines
        for born, obj in self.objects:
            state.add(obj, born)
        for pod in self.pods:
            state.add_pod(pod)
        for pod in sorted(self.pods, key=lambda pod: pod.ready_changed_at or 0):
            for owner in pod.owners:
                state.family(owner.uid).ready.pop(pod.ref, None)
            state.recount(pod)  # a family lists its ready pods in the order they became so
        return state
