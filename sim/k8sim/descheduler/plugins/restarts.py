"""RemovePodsHavingTooManyRestarts."""

from collections.abc import Iterator

from k8sim.descheduler.policy import RemovePodsHavingTooManyRestarts
from k8sim.descheduler.strategy import CaseByCase, counted_containers
from k8sim_events.state import LivePod


class Restarts(CaseByCase[RemovePodsHavingTooManyRestarts, str]):
    def cause(self, pod: LivePod) -> int:
        return pod.born

    def cases_of(self, pod: LivePod) -> Iterator[str]:
        args = self.args
        records = counted_containers(pod, args.including_init_containers)
        states = {pod.phase, *(record.waiting_reason for record in records)}
        if sum(record.restarts for record in records) >= args.pod_restart_threshold and (
            not args.states or not states.isdisjoint(args.states)
        ):
            yield pod.uid

    def examine(self, case: str, pods: list[LivePod]) -> bool:
        for pod in pods:
            self.evict(pod, f"it has been restarted {pod.restarts} times")
        return True
