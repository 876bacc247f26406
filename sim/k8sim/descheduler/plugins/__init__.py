"""The strategies, by the type of their arguments."""

from typing import Any

from k8sim.descheduler import policy
from k8sim.descheduler.plugins.anti_affinity import AntiAffinity
from k8sim.descheduler.plugins.duplicates import Duplicates
from k8sim.descheduler.plugins.lifetime import Lifetime
from k8sim.descheduler.plugins.node_affinity import NodeAffinity
from k8sim.descheduler.plugins.node_taints import NodeTaints
from k8sim.descheduler.plugins.restarts import Restarts
from k8sim.descheduler.plugins.topology_spread import TopologySpread
from k8sim.descheduler.plugins.utilization import HighUtilization, LowUtilization
from k8sim.descheduler.strategy import Strategy

STRATEGIES: dict[type[policy.Args], type[Strategy[Any]]] = {
    policy.HighNodeUtilization: HighUtilization,
    policy.LowNodeUtilization: LowUtilization,
    policy.PodLifeTime: Lifetime,
    policy.RemoveDuplicates: Duplicates,
    policy.RemovePodsHavingTooManyRestarts: Restarts,
    policy.RemovePodsViolatingInterPodAntiAffinity: AntiAffinity,
    policy.RemovePodsViolatingNodeAffinity: NodeAffinity,
    policy.RemovePodsViolatingNodeTaints: NodeTaints,
    policy.RemovePodsViolatingTopologySpreadConstraint: TopologySpread,
}
