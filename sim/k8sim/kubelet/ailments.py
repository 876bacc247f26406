"""The pods that were unwell in a dump. We cannot know why, so we assume no cure."""

from typing import TypeAlias

from k8sim.engine import Simulation
from k8sim.kubelet.worker import Worker
from k8sim_events.durations import MINUTE
from k8sim_events.facts.containers import ContainerWaiting
from k8sim_events.facts.pods import PodStarted
from k8sim_events.state import ContainerRecord, LivePod

_LONGEST_START = 10 * MINUTE
_SCRIPTS = {"sim/startup", "sim/answers-after", "sim/run-for"}
_Kin: TypeAlias = tuple[str, ...]
"""A controller's uid, and the images of its pods."""


class Ailments:
    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._healthy: set[_Kin] = set()
        self._unwell: dict[_Kin, tuple[bool, dict[str, ContainerRecord]]] = {}
        """Whether such a pod got as far as Running, and its waiting containers."""

    def examine(self, worker: Worker, cause: int) -> None:
        """Mark a dump's pod as broken, unless it is Ready or merely on its way up."""
        pod, waits = worker.pod, waiting(worker.pod)
        young = not waits and self._sim.now - (pod.bound_at or 0) < _LONGEST_START
        scripted = not _SCRIPTS.isdisjoint(pod.annotations)
        if pod.ready or scripted or (young and pod.phase == "Pending"):
            self._healthy.add(_kin(pod))
            return
        worker.broken = True
        if pod.controller and not young:
            self._unwell[_kin(pod)] = pod.phase == "Running", waits
        whose = f"A pod of {pod.workload}" if pod.workload else pod.ref
        self._sim.notice(
            f"{whose} was not Ready in the starting cluster. It stays so, with no more restarts.",
            cause,
        )

    def pass_on(self, worker: Worker, cause: int) -> None:
        """A new pod ails as its kin did, if all of them did and its script does not say."""
        pod, script = worker.pod, worker.plan.script
        if not self._unwell or script.startup or script.answers_after or script.pull:
            return
        kin = _kin(pod)
        if kin in self._healthy or kin not in self._unwell:
            return
        worker.broken = True
        self._sim.notice(
            f"New pods of {pod.workload} never become Ready, since none like them was in the"
            " starting cluster. Give them a `startup` in the scenario's `pods:` list if they do.",
            cause,
        )
        ran, waits = self._unwell[kin]
        if ran:
            cause = self._sim.emit(pod.ref, PodStarted(), cause)
        for name, record in waits.items():
            waits_too = ContainerWaiting(name, record.waiting_reason, "as in the starting cluster")
            self._sim.emit(pod.ref, waits_too, cause)


def waiting(pod: LivePod) -> dict[str, ContainerRecord]:
    return {name: record for name, record in pod.containers.items() if record.waiting_reason}


def _kin(pod: LivePod) -> _Kin:
    owner = pod.controller
    images = (each.image for each in (*pod.spec.init_containers, *pod.spec.containers))
    return (owner.uid if owner else "", *images)
