"""What a node's pods mean for its removal. Mirrors the utilization and drainability packages."""

from collections import Counter
from typing import NamedTuple

from k8sim.api import Api
from k8sim.node_autoscaler.devices import Devices
from k8sim.node_autoscaler.groups import gpus
from k8sim.node_autoscaler.model import AutoscalerConfig
from k8sim.node_autoscaler.observer import is_daemon
from k8sim_events.durations import LONGEST, parse_duration
from k8sim_events.objects.node import Node
from k8sim_events.objects.pod import Volume
from k8sim_events.objects.quantity import amounts
from k8sim_events.objects.workloads import Replicator
from k8sim_events.state import LivePod, State

PREFIX = "cluster-autoscaler.kubernetes.io/"
_REPLICATING = ("ReplicaSet", "ReplicationController", "StatefulSet", "Job")


class Blocker(NamedTuple):
    reason: str
    local: bool = False
    """Whether only a change to the node or its pods can lift it."""
    until: int = LONGEST


class Blockers:
    def __init__(self, state: State, api: Api, config: AutoscalerConfig, devices: Devices) -> None:
        self._state = state
        self._api = api
        self._config = config
        self._devices = devices

    def must_move(self, pod: LivePod) -> bool:
        return self._counts(pod) and not pod.static and not is_daemon(pod)

    def underuse(self, node: Node) -> float | None:
        """Its utilization, if that is under the threshold."""
        config, room = self._config, amounts(node.status.allocatable)
        accelerators = gpus(room)
        pods = list(filter(self._counts, self._state.pods_on(node.name).values()))
        asked: Counter[str] = Counter()
        for pod in pods:
            if (config.ignore_daemonsets_utilization and is_daemon(pod)) or (
                config.ignore_mirror_pods_utilization and pod.static
            ):
                room = {name: has - pod.shape.requests.get(name, 0) for name, has in room.items()}
            else:
                asked.update(pod.shape.requests)
        used = max(asked[n] / max(1, room.get(n, 0)) for n in accelerators or ("cpu", "memory"))
        threshold = config.scale_down_utilization_threshold
        if accelerators:
            threshold = config.scale_down_gpu_utilization_threshold
        elif (claimed := self._devices.utilization(node, pods)) is not None:
            used = claimed
        return used if used < threshold or not used else None

    def of_node(self, node: Node, *, ready: bool) -> Blocker | None:
        if node.annotations.get(f"{PREFIX}scale-down-disabled") == "true":
            return Blocker("it has the scale-down-disabled annotation", local=True)
        if not ready and not self._config.scale_down_unready_enabled:
            return Blocker("it is not Ready, and scale-down-unready-enabled is false", local=True)
        return None

    def of_pod(self, pod: LivePod, now: int, spent: Counter[str]) -> Blocker | None:
        """`spent` is what other nodes that are to go take from each budget."""
        config, owner = self._config, self._state.owner(pod.controller)
        budgets = self._api.budgets.matching(pod)
        if isinstance(owner, Replicator) and owner.spec.replicas < config.min_replica_count:
            return Blocker(f"{owner.ref} has fewer replicas than min-replica-count")
        safe = pod.annotations.get(f"{PREFIX}safe-to-evict")
        if safe != "true":
            if objection := self._objection(pod, unsafe=safe == "false"):
                return Blocker(f"{pod.ref} {objection}", local=True)
            if config.skip_nodes_with_system_pods and pod.namespace == "kube-system":
                timeout = parse_duration(config.blocking_system_pod_distruption_timeout)
                if not budgets and now < pod.created_at + timeout:
                    reason = f"{pod.ref} is a kube-system pod without a disruption budget"
                    return Blocker(reason, until=pod.created_at + timeout)
        if len(budgets) > 1:  # upstream would try again and again, and be refused each time
            return Blocker(f"{pod.ref} has more than one disruption budget")
        for budget in budgets:
            if budget.status.disruptions_allowed <= spent[budget.ref]:
                return Blocker(f"{budget.ref} has no disruption to spare")
        return None

    def _counts(self, pod: LivePod) -> bool:
        return pod.active and pod.shape.priority >= self._config.expendable_pods_priority_cutoff

    def _objection(self, pod: LivePod, *, unsafe: bool) -> str:
        config, controller = self._config, pod.controller
        if controller is None:
            return "has no controller"
        if config.skip_nodes_with_custom_controller_pods and controller.kind not in _REPLICATING:
            return f"has a custom controller, {controller.kind}"
        if unsafe:
            return 'is annotated safe-to-evict: "false"'
        spared = pod.annotations.get(f"{PREFIX}safe-to-evict-local-volumes", "").split(",")
        if config.skip_nodes_with_local_storage:
            for volume in filter(_is_local, pod.spec.volumes):
                if volume.get("name") not in spared:
                    return f"has local storage, {volume.get('name')}"
        return ""


def _is_local(volume: Volume) -> bool:
    match volume:
        case {"emptyDir": {"medium": "Memory"}}:
            return False
    return "emptyDir" in volume or "hostPath" in volume
