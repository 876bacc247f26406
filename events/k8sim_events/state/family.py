"""What one owner owns."""

from k8sim_events.durations import SECOND
from k8sim_events.objects.kinds import Manifest
from k8sim_events.state.pod import LivePod


class Family:
    """An owner's dependents by ref, tallied so that a controller need not walk them."""

    __slots__ = ("active", "objects", "pods", "ready")

    def __init__(self) -> None:
        self.objects: dict[str, Manifest] = {}
        self.pods: dict[str, LivePod] = {}
        self.active: dict[str, LivePod] = {}
        self.ready: dict[str, LivePod] = {}
        """Active and Ready, in the order in which they became so."""

    def recount(self, pod: LivePod) -> None:
        if active := pod.active:
            self.active[pod.ref] = pod
        else:
            self.active.pop(pod.ref, None)
        if pod.ready and active:
            self.ready[pod.ref] = pod
        else:
            self.ready.pop(pod.ref, None)

    def drop(self, ref: str) -> None:
        for members in (self.objects, self.pods, self.active, self.ready):
            members.pop(ref, None)

    def maturing(self, now: int, min_ready_seconds: int) -> list[int]:
        """When each pod that is Ready but not yet available will be, latest first."""
        times = []
        for pod in reversed(self.ready.values()):
            due = (pod.ready_changed_at or 0) + min_ready_seconds * SECOND
            if due <= now:
                break
            times.append(due)
        return times

    def available(self, now: int, min_ready_seconds: int) -> int:
        return len(self.ready) - len(self.maturing(now, min_ready_seconds))
