"""Reads what went wrong in a trial from its own events, and from the state that they left."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from k8sim.audits.model import Effect, Harm, Target
from k8sim.audits.plan import DRAIN_TIMEOUT
from k8sim.audits.serving import Serving, is_batch
from k8sim.controllers.inferred import belongs_to_node
from k8sim_events.analysis.summarize import why_pending
from k8sim_events.durations import SECOND, format_duration
from k8sim_events.facts import Event
from k8sim_events.facts.control_plane import ControlPlaneFailed, ControlPlaneRecovered
from k8sim_events.facts.nodes import DrainCompleted, DrainFailed, NodeFailed
from k8sim_events.facts.objects import ConditionChanged
from k8sim_events.facts.pods import PodEvicted, PodUnschedulable
from k8sim_events.facts.policy import EvictionRefused
from k8sim_events.facts.workloads import PodCreationRefused
from k8sim_events.state import LivePod, State

NO_CONTROL_PLANE = "the control plane is down, so nothing is evicted, replaced or scheduled"
_NOT_READY = "a pod is not Ready"


@dataclass
class Aftermath:
    """The cluster at the end of a trial."""

    state: State
    serving: Serving
    events: Sequence[Event]
    """Since the clock started."""
    residents: Sequence[LivePod]
    """The pods that were on the target's nodes, and had not finished."""
    headless: str = field(init=False, default="")
    """Why the control plane is down, if it is."""
    _refusals: dict[str, str] = field(init=False)

    def __post_init__(self) -> None:
        self._refusals = {}
        for event in self.events:
            if isinstance(event, ControlPlaneFailed):
                self.headless = event.reason or "it is down"
            elif isinstance(event, ControlPlaneRecovered):
                self.headless = ""
            elif isinstance(event, PodCreationRefused) and (obj := self.state.find(event.subject)):
                workload = self.state.workload_of(obj.namespace, obj.controller) or obj.ref
                self._refusals[workload] = event.message

    def of_workloads(self, names: Iterable[str]) -> Iterator[Effect]:
        """Those that were down at some time, or end with fewer serving than they want."""
        serving = self.serving
        for name in names:
            outages, count = serving.outages(name), serving.count[name]
            desired = None if name in serving.behind else serving.desired(name)
            down = sum(end - start for start, end in outages) / SECOND
            figures = (down, len(outages), count, desired)
            if outages and count < serving.minimum:
                if any(self._is_tied(pod) for pod in self.residents if pod.workload == name):
                    yield Effect("node-bound", name, "", *figures)
                else:
                    yield Effect("stays-down", name, self._why_short(name), *figures)
                continue
            if outages:
                yield Effect("down", name, "", *figures)
            if count < (desired or 0):
                yield Effect("short", name, self._why_short(name), *figures)

    def of_other_pods(self, pods: Iterable[LivePod] = ()) -> Iterator[Effect]:
        """Jobs that failed, and pods of Jobs or of nobody that are Pending, gone or stranded."""
        for event in self.events:
            # The Failed condition waits for the Job's pods to go, which on a lost node they do not.
            if isinstance(event, ConditionChanged) and event.condition == "FailureTarget":
                yield Effect("job-failed", event.subject, event.message)
        refused = [e.subject for e in self.events if isinstance(e, PodUnschedulable)]
        waiting = {
            pod.workload or pod.ref: pod
            for pod in (*pods, *filter(None, map(self.state.pods.get, refused)))
            if pod.active
            and (pod.unschedulable if is_batch(pod) else not pod.controller and not pod.serving)
        }
        for name, pod in waiting.items():
            yield Effect("short", name, self._why_not_serving(pod))
        lost = {event.node for event in self.events if isinstance(event, NodeFailed)}
        for pod in self.residents:
            if not pod.controller and not pod.static and pod.node in lost:
                yield Effect("pod-lost", pod.ref)

    def of_drain(self, target: Target) -> Iterator[Effect]:
        drained = {e.node for e in self.events if isinstance(e, DrainCompleted)}
        failed = {e.node: e.message for e in self.events if isinstance(e, DrainFailed)}
        asked = {e.subject: e for e in self.events if isinstance(e, PodEvicted | EvictionRefused)}
        # A node that is still within its timeout may yet be drained.
        blockers = [
            event
            for event in asked.values()
            if isinstance(event, EvictionRefused) and event.node in failed
        ]
        for budget, message in {event.budget: event.message for event in blockers}.items():
            yield Effect("drain-blocked", budget, message.rpartition("budget. ")[2])
        explained = {event.node for event in blockers}
        for node in (node for node in failed if node not in explained):
            why = f"its pods were not gone within {DRAIN_TIMEOUT}"
            if node in self.state.machines and not self.state.machines[node].reachable:
                why = "the node is down, so its pods stay Terminating"
            elif "deadline" not in failed[node] and "timeout" not in failed[node]:
                why = failed[node]
            yield Effect("drain-unfinished", f"Node/{node}", why)
        if len(drained) + len(failed) < len(target.nodes):
            why = (
                f"{len(drained):,} of {len(target.nodes):,} nodes were drained in the time watched"
            )
            yield Effect("drain-unfinished", f"{target.scope.title()}/{target.name}", why)
        chosen = [pod for pod in self.residents if pod.ref in asked]
        yield from _each("needs-force", (pod for pod in chosen if not pod.controller))
        yield from _each("empty-dir", (pod for pod in chosen if pod.spec.has_empty_dir))

    def _is_tied(self, pod: LivePod) -> bool:
        return pod.workload in self.serving.inferred and belongs_to_node(pod)

    def _is_off(self, pod: LivePod) -> bool:
        machine = self.state.machines.get(pod.node)
        return machine is None or not machine.powered

    def _why_short(self, name: str) -> str:
        if self.headless:
            return NO_CONTROL_PLANE
        idle = [pod for pod in self.serving.pods[name].values() if not pod.serving]
        if name.startswith("DaemonSet/") and all(map(self._is_off, idle)):
            return "no other node runs it"
        # The newest pod that counts as a replica says most.
        pod = max(idle, key=lambda p: (p.active, not p.finished, p.born), default=None)
        if pod and (pod.active or name not in self._refusals):
            return self._why_not_serving(pod)
        if name in self._refusals:
            return f"a replacement was refused: {self._refusals[name]}"
        return "its controller made no replacement"

    def _why_not_serving(self, pod: LivePod) -> str:
        if not pod.node:
            return f"a pod cannot be placed: {why_pending(self.state, pod)}"
        if self._is_off(pod):
            if pod.terminating:
                return (
                    "its pod stays Terminating on the lost node, and is not replaced until that "
                    "node is deleted or tainted out-of-service"
                )
            node = self.state.nodes.get(pod.node)
            if node and any(taint.effect == "NoExecute" for taint in node.spec.taints):
                return "its pod tolerates the unreachable node, and was not evicted"
            if not any(machine.powered for machine in self.state.machines.values()):
                return "no node is left"
            return "so many nodes are down that the node controller holds back evictions"
        if pod.phase == "Pending":
            return f"a pod has not started: {why_pending(self.state, pod)}"
        waits = (record.waiting_reason for record in pod.containers.values())
        return f"{_NOT_READY}: {next(filter(None, waits), pod.reason or pod.phase)}"


def beyond(effects: Iterable[Effect], anyway: Sequence[Effect]) -> Iterator[Effect]:
    """What is worse than it is `anyway`, in a trial with no fault."""
    usual = {each.subject: each for each in anyway}
    for effect in effects:
        before = usual.get(effect.subject)
        if before is None or effect.harm in ("needs-force", "empty-dir", "pod-lost"):
            yield effect
        elif effect.harm == "short":
            if _lack(effect) > _lack(before):
                yield effect
        elif effect.down_seconds > before.down_seconds:
            # That it is down at the end is no news if it is so anyway, or keeps crashing.
            usual_end = before.outages and (
                before.harm == effect.harm or effect.why.startswith(_NOT_READY)
            )
            why = f"{format_duration(round(before.down_seconds) * SECOND)} down with no fault"
            yield replace(effect, harm="down", why=why) if usual_end else effect


def _lack(effect: Effect) -> int:
    return (effect.desired or 0) - (effect.serving or 0)


def _each(harm: Harm, pods: Iterable[LivePod]) -> Iterator[Effect]:
    return (Effect(harm, name) for name in dict.fromkeys(p.workload or p.ref for p in pods))
