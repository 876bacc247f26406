"""Facts about what happens inside a pod: images, containers and usage.

A container on its ordinary course has no events and no `ContainerRecord`: it is being created
while its pod is bound and Pending, runs while the pod is Running, and ends with the pod.
"""

from typing import Any

from msgspec.structs import replace

from k8sim_events.facts.base import ObjectEvent, PodEvent
from k8sim_events.facts.pods import PodFinished, PodLost, PodStarted, PodUnready
from k8sim_events.objects.node import Node, NodeImage
from k8sim_events.objects.quantity import Amounts, format_amount
from k8sim_events.state import ContainerRecord, LivePod, State

_UNTOUCHED = ContainerRecord()


class ImagePulled(ObjectEvent):
    """The subject is the node. An image of unknown size has 0 bytes, and so shifts no score."""

    image: str
    size_bytes: int = 0

    def change(self, node: Node, state: State) -> None:
        node.status.images += (NodeImage((self.image,), self.size_bytes),)

    def story(self) -> str:
        return f"pulled {self.image}"


class ContainersRestored(PodEvent):
    """What a dump says of the containers that had left their ordinary course."""

    containers: dict[str, ContainerRecord]
    initialized: int = 0

    def change(self, pod: LivePod, state: State) -> None:
        pod.containers, pod.initialized = self.containers, self.initialized

    def story(self) -> str:
        return "came with " + ", ".join(
            f"{name} in {record.waiting_reason}"
            if record.waiting_reason
            else f"{record.restarts} restarts of {name}"
            for name, record in self.containers.items()
        )


class InitContainerPassed(PodEvent):
    """It completed or, if it is a sidecar, started."""

    container: str

    def change(self, pod: LivePod, state: State) -> None:
        names = [container.name for container in pod.spec.init_containers]
        pod.initialized = names.index(self.container) + 1

    def story(self) -> str:
        return f"got past its init container {self.container}"


class ContainerWaiting(PodEvent):
    """Such as ErrImagePull, ImagePullBackOff or CrashLoopBackOff. No reason ends the wait."""

    container: str
    reason: str = ""
    message: str = ""

    def change(self, pod: LivePod, state: State) -> None:
        _amend(
            pod,
            self.container,
            running=False,
            since=self.time,
            waiting_reason=self.reason,
            waiting_message=self.message,
        )
        if pod.containers[self.container] == ContainerRecord(since=self.time):
            del pod.containers[self.container]

    def story(self) -> str:
        if not self.reason:
            return f"had its container {self.container} cease to wait"
        return f"had its container {self.container} wait in {self.reason}: {self.message}"


class ContainerExited(PodUnready, kw_only=True):
    """Its `reason` is Completed, Error or OOMKilled. The pod's restartPolicy says what follows."""

    container: str
    exit_code: int

    def change(self, pod: LivePod, state: State) -> None:
        super().change(pod, state)
        _exit(pod, self)

    def story(self) -> str:
        return _exit_story(self)


class ContainerExitedUnseen(PodLost, kw_only=True):
    """The same while the control plane is down, and so still takes the pod for Ready."""

    reason: str
    container: str
    exit_code: int

    def change(self, pod: LivePod, state: State) -> None:
        super().change(pod, state)
        _exit(pod, self)

    def story(self) -> str:
        return f"{_exit_story(self)}, with no control plane to tell"


class ContainerRestarted(PodEvent):
    container: str

    def change(self, pod: LivePod, state: State) -> None:
        _restart(pod, self.container, self.time)

    def story(self) -> str:
        return f"had its container {self.container} restarted"


class PodRebooted(PodStarted):
    """After a power cut or a change of image, its containers run again: a restart for each."""

    def change(self, pod: LivePod, state: State) -> None:
        super().change(pod, state)
        for container in pod.spec.lasting_containers:
            name = container.name
            _amend(pod, name, exit_code=255, exit_reason="Unknown", exited_at=self.time)
            _restart(pod, name, self.time)

    def story(self) -> str:
        return "started again"


class PodRejected(PodFinished):
    """Its node's kubelet would not admit it."""


class PodDisplaced(PodFinished):
    """The kubelet killed it: Evicted for want of room, or Preempting for a critical pod."""

    def change(self, pod: LivePod, state: State) -> None:
        super().change(pod, state)
        pod.disruption, pod.disruption_message = "TerminationByKubelet", self.message


class UsageChanged(PodEvent):
    """Until its first such event, a running pod uses what it requests."""

    usage: Amounts
    throttled_millis: int = 0
    """CPU that it wants beyond its limit."""

    def change(self, pod: LivePod, state: State) -> None:
        pod.usage, pod.throttled_millis = self.usage, self.throttled_millis

    def story(self) -> str:
        used = ", ".join(f"{k}={format_amount(k, v)}" for k, v in self.usage.items())
        short = format_amount("cpu", self.throttled_millis)
        return f"uses {used}" + (f", throttled by {short}" if self.throttled_millis else "")


def _amend(pod: LivePod, container: str, **changes: Any) -> None:
    record = replace(pod.containers.get(container, _UNTOUCHED), **changes)
    pod.containers = {**pod.containers, container: record}


def _exit(pod: LivePod, event: ContainerExited | ContainerExitedUnseen) -> None:
    _amend(
        pod,
        event.container,
        running=False,
        exit_code=event.exit_code,
        exit_reason=event.reason,
        exited_at=event.time,
    )


def _exit_story(event: ContainerExited | ContainerExitedUnseen) -> str:
    return f"had its container {event.container} exit with {event.exit_code} ({event.reason})"


def _restart(pod: LivePod, container: str, time: int) -> None:
    _amend(
        pod,
        container,
        restarts=pod.containers.get(container, _UNTOUCHED).restarts + 1,
        running=True,
        since=time,
        waiting_reason="",
        waiting_message="",
    )
