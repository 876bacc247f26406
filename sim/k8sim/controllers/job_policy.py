"""What a Job's podFailurePolicy makes of a failed pod."""

from typing import NamedTuple

from k8sim_events.durations import SECOND
from k8sim_events.objects.batch import OnExitCodes, PodFailurePolicy
from k8sim_events.state import LivePod, State

_TERMINATED, _KILLED = 143, 137


class Verdict(NamedTuple):
    action: str
    message: str = ""


def judge(policy: PodFailurePolicy | None, pod: LivePod, state: State) -> Verdict:
    """The first rule that matches decides: upstream's matchPodFailurePolicy."""
    name = f"{pod.namespace}/{pod.name}"
    for number, rule in enumerate(policy.rules if policy else ()):
        matching = f"matching {rule.action} rule at index {number}"
        if rule.on_exit_codes:
            for container, code in _exit_codes(pod, state).items():
                if _matches(rule.on_exit_codes, container, code):
                    ending = f"failed with exit code {code} {matching}"
                    return Verdict(rule.action, f"Container {container} for pod {name} {ending}")
        for wanted in rule.on_pod_conditions:
            if conditions(pod).get(wanted.type) == wanted.status:
                return Verdict(rule.action, f"Pod {name} has condition {wanted.type} {matching}")
    return Verdict("Count")


KNOWN_CONDITIONS = ("DisruptionTarget", "PodScheduled", "Ready", "ContainersReady")


def conditions(pod: LivePod) -> dict[str, str]:
    statuses = ("True" if pod.disruption else "", str(bool(pod.node)), "False", "False")
    return dict(zip(KNOWN_CONDITIONS, statuses, strict=True))


def _matches(rule: OnExitCodes, container: str, code: int) -> bool:
    named = rule.container_name in (None, container)
    return named and code != 0 and (code in rule.values) == (rule.operator == "In")


def _exit_codes(pod: LivePod, state: State) -> dict[str, int]:
    """A container that was deleted while it ran is taken to die of the signal."""
    code = pod.exit_code
    machine = state.machines.get(pod.node)
    if (
        pod.terminating_since is not None
        and pod.phase == "Running"
        and machine
        and machine.reachable
    ):
        outlasted = state.now >= pod.terminating_since + pod.grace_seconds * SECOND
        code = _KILLED if outlasted else _TERMINATED
    started = pod.spec.containers if pod.started_at is not None else ()
    codes = {container.name: code for container in started if code is not None}
    return codes | {k: c.exit_code for k, c in pod.containers.items() if c.exit_code is not None}
