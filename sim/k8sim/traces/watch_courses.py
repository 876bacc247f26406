"""How long the pods in a watch stream took to start, and how long they ran."""

from collections.abc import Iterator

from k8sim.kubelet.behaviour import Script
from k8sim.traces.recorded_objects import script
from k8sim_events.durations import SECOND
from k8sim_events.objects.meta import find_condition
from k8sim_events.objects.pod import Pod


class Courses:
    """Keys are uids, and times are seconds since 1970."""

    def __init__(self, start: float) -> None:
        self._start = start
        self._ready: set[str] = set()
        self._came_up: dict[str, tuple[float, float]] = {}
        """When it first became Ready, and how long after its bind."""
        self._ended: dict[str, tuple[float, int]] = {}
        """When it finished by itself, and its exit code."""

    def note(self, pod: Pod, time_us: int, deleted: bool) -> int:
        """The change in the number of Ready pods."""
        now, uid = self._start + time_us / SECOND, pod.uid
        staying = not deleted and not pod.metadata.deletion_timestamp
        condition = find_condition(pod.status.conditions, "Ready")
        ready = staying and condition is not None and condition.status == "True"
        if ready and uid not in self._came_up:
            since = _changed_at(pod, "Ready", now)
            self._came_up[uid] = since, since - _changed_at(pod, "PodScheduled", since)
        if staying and pod.status.finished and uid not in self._ended:
            self._note_end(pod, now)
        if ready == (uid in self._ready):
            return 0
        self._ready ^= {uid}
        return 1 if ready else -1

    def scripts(self) -> Iterator[tuple[str, Script]]:
        """A pod that was there before the start runs for what is left."""
        for uid, (since, startup) in self._came_up.items():
            end, code = self._ended.get(uid, (None, 0))
            yield uid, script(startup, end and end - max(since, self._start), code)

    def _note_end(self, pod: Pod, now: float) -> None:
        exits = [end for each in pod.status.container_statuses if (end := each.state.terminated)]
        ended = max((end.finished_at.timestamp() for end in exits if end.finished_at), default=now)
        code = next((end.exit_code for end in exits if end.exit_code), pod.status.phase == "Failed")
        self._ended[pod.uid] = ended, int(code)
        if ended >= self._start:  # it may have been too brief ever to be seen Ready
            self._came_up.setdefault(pod.uid, (_changed_at(pod, "PodScheduled", ended), 0))


def _changed_at(pod: Pod, kind: str, otherwise: float) -> float:
    condition = find_condition(pod.status.conditions, kind)
    moment = condition.last_transition_time if condition else None
    return moment.timestamp() if moment else otherwise
