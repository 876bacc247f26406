"""Plays a trace's tasks: submits each as a pod, and again if it is evicted."""

from collections import Counter, deque
from dataclasses import dataclass
from functools import lru_cache

from k8sim.api import Api, Refused
from k8sim.engine import Simulation
from k8sim.kubelet.behaviour import Script
from k8sim.traces.shaping import Task
from k8sim_events.facts import Event
from k8sim_events.facts.nodes import NodeDeleted, NodeFailed
from k8sim_events.facts.pods import PodDeleted, PodFinished, PodReady, PodTerminating
from k8sim_events.facts.traces import WorkLost
from k8sim_events.objects.container import Container, Resources
from k8sim_events.objects.gpus import GPU_MILLI, GPU_MODEL
from k8sim_events.objects.meta import Labels, ObjectMeta
from k8sim_events.objects.node import HOSTNAME, Node
from k8sim_events.objects.placement import (
    Affinity,
    NodeAffinity,
    NodeSelector,
    NodeSelectorTerm,
    PodAffinity,
    PodAffinityTerm,
)
from k8sim_events.objects.pod import Pod, PodSpec
from k8sim_events.objects.policy import PriorityClass
from k8sim_events.objects.quantity import ResourceList, format_amount
from k8sim_events.objects.selectors import LabelSelector, Requirement
from k8sim_events.state import LivePod

JOB = "job"
_GANG = "pod-group.scheduling.sigs.k8s.io/"
_ENDLESS = Script(shutdown="0s")
"""Any time in a script turns off the default times to pull and start."""


@dataclass(slots=True)
class _Attempt:
    task: Task
    since: int | None = None
    """From when it has been working."""
    over: bool = False


class Tasks:
    def __init__(self, sim: Simulation, api: Api, scripts: dict[str, Script], cause: int) -> None:
        """`scripts` is the kubelet's, which spares each pod annotations of its own."""
        self._sim = sim
        self._api = api
        self._scripts = scripts
        self._cause = cause
        self._alive: dict[str, _Attempt] = {}
        self._behind: dict[str, deque[Task]] = {}
        """Tasks that were submitted again, and wait for their earlier selves to end."""
        self._classes = {0: ""}
        self.refused: Counter[str] = Counter()
        sim.on(PodReady, self._on_ready)
        sim.on((NodeFailed, NodeDeleted), self._on_node_lost)
        sim.on((PodFinished, PodTerminating), self._on_ended)

    def play(self, task: Task) -> None:
        ref = f"Pod/default/{task.name}"
        if ref in self._alive:
            self._behind.setdefault(ref, deque()).append(task)
        else:
            self._submit(task, self._cause)

    def _submit(self, task: Task, cause: int) -> None:
        priority_class = self._classes.get(task.priority)
        if priority_class is None:
            priority_class = self._add_class(task.priority)
        spec = _spec(
            task.cpu_millis,
            task.memory_bytes,
            task.gpu_millis,
            task.gpu_models,
            priority_class,
            task.job if task.apart else "",
        )
        meta = ObjectMeta(task.name, labels=_labels(task.job, task.gang))
        try:
            ref = self._api.create(Pod(metadata=meta, spec=spec), cause).ref
        except Refused as refusal:
            self.refused[f"tasks refused by the API server as {refusal.reason}"] += 1
            if self.refused.total() == 1:
                self._sim.notice(f"The first task to be refused was {task.name}: {refusal}", cause)
            return
        self._alive[ref] = _Attempt(task)
        length = task.duration_us
        self._scripts[ref] = _ENDLESS if length is None else Script(run_for=f"{length}us")

    def _add_class(self, priority: int) -> str:
        made = PriorityClass(metadata=ObjectMeta(f"trace-{priority}"), value=priority)
        if not self._sim.state.find(made.ref):
            self._api.create(made, self._cause)
        self._classes[priority] = made.name
        return made.name

    def _on_ready(self, event: PodReady, pod: LivePod) -> None:
        attempt = self._alive.get(pod.ref)
        if attempt and attempt.since is None:
            attempt.since = event.time

    def _on_node_lost(self, event: Event, node: Node) -> None:
        if not isinstance(event, NodeFailed) or event.fault == "power":
            for ref in self._sim.state.pods_on(node.name):
                if attempt := self._alive.get(ref):
                    self._lose(ref, attempt, False, event.seq)

    def _lose(self, ref: str, attempt: _Attempt, requeued: bool, cause: int) -> None:
        """A task keeps no checkpoints."""
        since, attempt.since = attempt.since, None
        if since is not None or requeued:
            task, ran = attempt.task, 0 if since is None else self._sim.now - since
            lost = WorkLost(ran, task.cpu_millis, task.gpu_millis, requeued)
            self._sim.after(0, self._sim.emit, ref, lost, cause)

    def _on_ended(self, event: Event, pod: LivePod) -> None:
        attempt = self._alive.get(pod.ref)
        if attempt is None or attempt.over:
            return
        attempt.over = True
        again = bool(pod.disruption or pod.reason)  # a reason: its kubelet threw it out
        if again:
            self._lose(pod.ref, attempt, True, event.seq)
        self._sim.after(0, self._clear, pod, again, event.seq)

    def _clear(self, pod: LivePod, again: bool, cause: int) -> None:
        """Delete the pod, so that memory follows the tasks alive, and submit what is next."""
        if not pod.removed:
            self._api.terminate(pod, PodDeleted("the trace"), cause, grace_seconds=0)
        task = self._alive.pop(pod.ref).task
        del self._scripts[pod.ref]
        if again:
            self._submit(task, cause)
        elif waiting := self._behind.get(pod.ref):
            self._submit(waiting.popleft(), self._cause)
            if not waiting:
                del self._behind[pod.ref]


@lru_cache(maxsize=4096)
def _labels(job: str, gang: int) -> Labels:
    if job and gang > 1:
        return {JOB: job, f"{_GANG}name": job, f"{_GANG}min-available": str(gang)}
    return {JOB: job} if job else {}


@lru_cache(maxsize=4096)
def _spec(cpu: int, memory: int, gpu: int, models: str, priority_class: str, apart: str) -> PodSpec:
    """With no grace period, a task that is evicted is gone at once, even from a dead node."""
    sizes = {"cpu": cpu, "memory": memory}
    limits: ResourceList = {GPU_MILLI: str(gpu)} if gpu else {}
    requests = {name: format_amount(name, size) for name, size in sizes.items() if size} | limits
    affinity = Affinity()
    if models:
        model = Requirement(GPU_MODEL, "In", tuple(dict.fromkeys(models.split("|"))))
        affinity.node_affinity = NodeAffinity(NodeSelector((NodeSelectorTerm((model,)),)))
    if apart:
        term = PodAffinityTerm(topology_key=HOSTNAME, label_selector=LabelSelector({JOB: apart}))
        affinity.pod_anti_affinity = PodAffinity((term,))
    resources = Resources(requests=requests, limits=limits)
    return PodSpec(
        containers=(Container(name="task", image="task:v1", resources=resources),),
        affinity=affinity if models or apart else None,
        priority_class_name=priority_class,
        restart_policy="Never",
        termination_grace_period_seconds=0,
    )
