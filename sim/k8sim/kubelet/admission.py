"""Whether a kubelet takes a pod. Mirrors the Admit of its eviction and predicate handlers."""

from typing import NamedTuple

from k8sim.api.builtin import CRITICAL_PRIORITY
from k8sim.kubelet.worker import Worker
from k8sim_events.objects import fit
from k8sim_events.objects.node import CONDITION_TAINTS, Node
from k8sim_events.objects.placement import Taint, toleration_for
from k8sim_events.objects.quantity import Amounts, amounts
from k8sim_events.objects.requests import add_amounts, qos_class
from k8sim_events.state import LivePod

_NATIVE = ("pods", "cpu", "memory", "ephemeral-storage")
_MEMORY_TAINT = Taint(CONDITION_TAINTS["MemoryPressure"], "NoSchedule")


class Verdict(NamedTuple):
    reason: str = ""
    """Empty if the pod is admitted."""
    message: str = ""
    victims: tuple[LivePod, ...] = ()
    """The pods that must first make way for it."""


def is_critical(pod: LivePod) -> bool:
    return pod.static or pod.shape.priority >= CRITICAL_PRIORITY


def judge(worker: Worker, node: Node) -> Verdict:
    pod, host = worker.pod, worker.host
    if host.pressure and _barred_by(list(host.pressure), pod):
        return Verdict("Evicted", f"The node had condition: [{' '.join(host.pressure)}]. ")
    if not host.bypassed:  # the scheduler has checked the rest
        return Verdict()
    others = [each.pod for each in host.workers.values() if each.admitted]
    room, wanted, used = amounts(node.status.allocatable), _needs(pod), dict.fromkeys(_NATIVE, 0)
    for other in others:
        add_amounts(used, _needs(other))
    short = {
        name: lack
        for name in dict.fromkeys((*_NATIVE, *sorted(wanted)))
        if wanted.get(name) and ("/" not in name or name in room)
        if (lack := used.get(name, 0) + wanted[name] - room.get(name, 0)) > 0
    }
    misfit = _misfit(pod, node, others)
    if not short:
        return misfit or Verdict()
    if is_critical(pod):
        return misfit or _make_way(pod, others, short)
    name = next(iter(short))
    return Verdict(
        f"OutOf{name}",
        f"Node didn't have enough resource: {name}, requested: {wanted[name]},"
        f" used: {used.get(name, 0)}, capacity: {room.get(name, 0)}",
    )


def _barred_by(conditions: list[str], pod: LivePod) -> bool:
    if is_critical(pod):
        return False
    if conditions != ["MemoryPressure"]:
        return True
    spec = pod.spec
    return qos_class(spec) == "BestEffort" and not toleration_for(_MEMORY_TAINT, spec.tolerations)


def _needs(pod: LivePod) -> Amounts:
    return {**pod.shape.requests, "pods": 1}


def _misfit(pod: LivePod, node: Node, others: list[LivePod]) -> Verdict | None:
    spec, ports = pod.spec, fit.host_ports(pod.spec)
    if not fit.matches_node(spec, node):
        reason, text = "NodeAffinity", "didn't match Pod's node affinity/selector"
    elif ports and any(fit.ports_clash(ports, fit.host_ports(each.spec)) for each in others):
        reason, text = "NodePorts", "didn't have free ports for the requested pod ports"
    elif not pod.static and fit.untolerated_taint(
        node.spec.taints, spec.tolerations, ("NoExecute",)
    ):
        reason, text = "TaintToleration", "had taints that the pod didn't tolerate"
    else:
        return None
    return Verdict(reason, f"Predicate {reason} failed: node(s) {text}")


def _make_way(pod: LivePod, others: list[LivePod], short: Amounts) -> Verdict:
    """Mirrors getPodsToPreempt: a QoS class gives up only what the lower ones cannot."""
    classes: dict[str, list[LivePod]] = {"Guaranteed": [], "Burstable": [], "BestEffort": []}
    for other in others:
        if not is_critical(other) or other.shape.priority < pod.shape.priority:
            classes[qos_class(other.spec)].append(other)
    ranks = list(classes.values())
    if _without(short, [each for rank in ranks for each in rank]):
        return Verdict(
            "UnexpectedAdmissionError",
            "Unexpected error while attempting to recover from admission failure: preemption:"
            " error finding a set of pods to preempt: no set of running pods found to reclaim"
            " resources",
        )
    victims: list[LivePod] = []
    for place, candidates in enumerate(ranks):
        lower = [each for rank in ranks[place + 1 :] for each in rank]
        while lack := _without(short, victims + lower):
            victims.append(min(candidates, key=lambda each: _distance(lack, each)))
            candidates.remove(victims[-1])
    return Verdict(victims=tuple(victims))


def _without(short: Amounts, pods: list[LivePod]) -> Amounts:
    """What is still short once these pods are gone."""
    left = {name: lack - sum(_needs(p).get(name, 0) for p in pods) for name, lack in short.items()}
    return {name: lack for name, lack in left.items() if lack > 0}


def _distance(short: Amounts, pod: LivePod) -> tuple[float, int, int]:
    """The pod that comes closest to making up the lack goes first; of equals, the smallest."""
    distance = sum((left / short[name]) ** 2 for name, left in _without(short, [pod]).items())
    return distance, pod.shape.requests.get("memory", 0), pod.shape.requests.get("cpu", 0)
