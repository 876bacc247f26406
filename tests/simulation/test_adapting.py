"""Random scenarios with both autoscalers and the descheduler on, and what quiet time costs."""

from random import Random

import pytest

from k8sim.runner import simulate
from k8sim.scenario.load import load_inputs
from k8sim_events.durations import MINUTE
from k8sim_events.facts.nodes import NodeJoined
from k8sim_events.objects.node import ZONE
from k8sim_events.state.snapshot import Snapshot
from tests.autoscaling.builders import autoscaler, load, web
from tests.descheduler.builders import policy
from tests.node_autoscaler.builders import pool
from tests.simulation.invariants import Watchdog, unsettled
from tests.simulation.scenarios import TROUBLE_ENDS_S, random_scenario
from tests.support import budget, deployment

MOST = {"elastic": 60, "small": 6}
STRATEGIES = {
    "RemoveDuplicates": {},
    "LowNodeUtilization": {"thresholds": {"cpu": 25}, "targetThresholds": {"cpu": 70}},
    "HighNodeUtilization": {"thresholds": {"cpu": 15}},
    "RemovePodsViolatingTopologySpreadConstraint": {"constraints": ["ScheduleAnyway"]},
    "RemovePodsViolatingNodeTaints": {"includePreferNoSchedule": True},
    "RemovePodsViolatingInterPodAntiAffinity": {},
    "PodLifeTime": {"maxPodLifeTimeSeconds": 5400},
    "RemovePodsViolatingNodeAffinity": {
        "nodeAffinityType": ["preferredDuringSchedulingIgnoredDuringExecution"]
    },
}


def profiles(names, evictor=None):
    stated = [policy(name, STRATEGIES[name], evictor) for name in names]
    return stated[0] | {"profiles": [each["profiles"][0] for each in stated]}


def adapting_scenario(seed):
    scenario, rng = random_scenario(seed), Random(f"adapting/{seed}")
    pick = rng.choice

    def moment():
        return f"{rng.randrange(TROUBLE_ENDS_S)}s"

    def scaling(name, cpu):
        shortages = [{"at": moment(), "for": moment(), "silent": pick([False, True])}]
        options = {
            "min": pick([0, 2]),
            "boot": pick(["0s", "90s", {"mean": "2m"}]),
            "out_of_stock": pick([[], shortages]),
            "repair_after": pick([None, "4m"]),
        }
        count = rng.randint(0, 4)
        return pool(name, count, MOST[name], cpu, zones=list("abc"), price=cpu / 20, **options)

    in_a = {"matchExpressions": [{"key": ZONE, "operator": "In", "values": ["a"]}]}
    wish = {"preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 9, "preference": in_a}]}
    scenario["cluster"] += [
        scaling("elastic", 8),
        scaling("small", 2),
        web(affinity=pick([None, {"nodeAffinity": wish}])),
        autoscaler(maxReplicas=20),
        budget("web", maxUnavailable=pick([1, "30%"])),
        deployment("bulk", 0, cpu="3"),
    ]
    for _ in range(2):
        step = f"scale deployment/bulk --replicas={rng.randint(0, 16)}"
        scenario["timeline"].append({"at": moment(), "kubectl": step})
    rates = [(f"{time}s", rng.randrange(200)) for time in range(0, TROUBLE_ENDS_S, 400)]
    limit = pick([{}, {"maxNoOfPodsToEvictTotal": 2}])
    strategies = profiles(rng.sample(list(STRATEGIES), 4), {"nodeFit": pick([False, True])})
    return scenario | {
        "load": load(*rates),
        "node-autoscaler": {
            "expander": pick(["least-waste", "price", "random", "most-pods"]),
            "balance-similar-node-groups": pick([False, True]),
            "scale-down-unneeded-time": pick(["1m", "10m"]),
            "scale-down-delay-after-add": pick(["0s", "10m"]),
            "max-drain-parallelism": pick([1, 3]),
        },
        "descheduler": {"policy": strategies | limit, "interval": pick(["7m", "11m"])},
    }


class PoolWatchdog(Watchdog):
    def __init__(self, sim):
        super().__init__(sim)
        sim.on(NodeJoined, self.check_join)

    def check_join(self, event, node):
        name = node.labels.get("pool")
        size = sum(other.labels.get("pool") == name for other in self.state.nodes.values())
        self.require(size <= MOST.get(name, size), event, "the pool is over its maximum")


def lasting_problems(state):
    """A lack of room excuses only a pod whose own rules a new node might not meet."""
    return set(unsettled(state)) | {
        f"{pod.ref} got no node"
        for pod in state.pods.values()
        if pod.unschedulable
        and pod.workload.startswith(("Deployment/", "StatefulSet/"))
        and not (pod.spec.topology_spread_constraints or pod.spec.volumes)
        and not pod.spec.resource_claims
    }


def check(seed):
    log, live = simulate(load_inputs(adapting_scenario(seed)), seed, None, PoolWatchdog)
    assert Snapshot.of(log.state_at()) == Snapshot.of(live), f"seed {seed}: the fold differs"
    # CronJobs and PodLifeTime stir the cluster for ever, so a problem must last to count.
    looks = (log.state_at(log.info.end_us - ago * MINUTE) for ago in (0, 5, 13))
    problems = set.intersection(*map(lasting_problems, looks))
    assert not problems, f"seed {seed}: {problems}"
    return log


@pytest.mark.parametrize("seed", range(20))
def test_no_node_is_overfull_no_budget_is_broken_and_all_that_fits_becomes_available(seed):
    assert check(seed).info.finished


def effort(scenario):
    """The steps that the engine took, and the log."""
    steps = []

    def count(sim):
        step = sim.env.step
        sim.env.step = lambda: steps.append(step())

    log, _ = simulate(load_inputs(scenario), 1, None, count)
    return len(steps), list(log.events())


def stuck_cluster(until, **options):
    settling = [name for name in STRATEGIES if name not in ("PodLifeTime", "HighNodeUtilization")]
    return {
        "until": until,
        "cluster": [
            pool(count=3, most=4, zones=["a", "b"]),
            pool("rare", 0, cpu=32, **options),
            web(),
            autoscaler(),
            deployment("huge", 3, cpu="64"),
            deployment("large", 0, cpu="20"),
            deployment("guarded", 6),
            budget("guarded", maxUnavailable=0),
        ],
        "load": load(("0s", 40)),
        "descheduler": {"policy": profiles(settling)},
        "timeline": [
            {"at": "1m", "kubectl": "drain general-1 --ignore-daemonsets"},
            {"at": "1m", "kubectl": "taint node general-2 old:NoSchedule"},
            {"at": "1m", "kubectl": "scale deployment/large --replicas=1"},
        ],
    }


def test_a_quiet_year_takes_as_many_engine_steps_as_a_quiet_hour():
    never = {"out_of_stock": [{}]}
    hour, year = (effort(stuck_cluster(until, **never)) for until in ("1h", "365d"))
    assert year == hour
    kinds = {type(event).__name__ for event in year[1]}
    assert {"ScaleUpBlocked", "ScaleUpFailed", "ScaleDownBlocked", "PodDescheduled"} <= kinds
    assert "DrainStarted" in kinds
    assert "DrainCompleted" not in kinds


def test_groups_that_never_answer_do_not_keep_each_other_awake():
    never = {"out_of_stock": [{"silent": True}], "zones": list("abcd")}
    day, year = (effort(stuck_cluster(until, **never)) for until in ("1d", "365d"))
    assert year == day
