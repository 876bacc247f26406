from pytest import approx

from k8sim_events.facts.pods import PodCreated, PodDeleted, PodFinished
from k8sim_events.facts.workloads import RolloutCompleted, RolloutStalled, WorkloadScaled
from tests.controllers.workload_support import NODES, chain, images, script
from tests.support import events, node, play, pods, seconds, workload

RELEASE = "set image ds/agent main=agent:v2"
FIVE = [node(f"n{number}") for number in range(1, 6)]


def agent(update=None, **options):
    spec = {"updateStrategy": {"rollingUpdate": update}} if update else None
    return workload("DaemonSet", "agent", spec=spec, startup="10s", shutdown="5s", **options)


def homes(run, at=None):
    return sorted(pod.node for pod in pods(run, at) if pod.active)


def whole_seconds(run, kind):
    return [int(time) for time in seconds(run, kind) if time]


def test_pods_follow_the_nodes_that_match_and_are_tolerated():
    edge = {"role": "edge"}
    gpu = node("gpu", labels=edge, taints=[{"key": "gpu", "effect": "NoSchedule"}])
    run = play(
        [node("a", labels=edge), node("b"), gpu, agent(nodeSelector=edge)],
        ("1m", "label node b role=edge"),
        ("2m", "label node a role-"),
        ("3m", [node("c", labels=edge, unschedulable=True)]),
    )
    assert [homes(run, at) for at in ("0s", "90s", "150s", "5m")] == [
        ["a"],
        ["a", "b"],
        ["b"],
        ["b", "c"],
    ]
    assert [event.replicas for event in events(run, WorkloadScaled)][-4:] == [1, 2, 1, 2]
    assert chain(run, events(run, PodCreated)[1]) == ["Relabelled", "StepStarted"]


def test_a_pod_outlasts_a_no_schedule_taint_and_a_dead_node():
    run = play(
        [*NODES, agent()],
        ("1m", "taint node n1 busy:NoSchedule"),
        {"at": "1m", "fail": {"nodes": ["n2"]}},
        until="1h",
    )
    assert homes(run) == ["n1", "n2", "n3"]
    assert events(run, WorkloadScaled)[-1].replicas == 1


def test_a_dead_node_counts_against_availability_though_it_is_no_longer_desired():
    run = play(
        [NODES[0], agent()], {"at": "1m", "fail": {"nodes": ["n1"], "for": "12m"}}, until="20m"
    )
    sizes = [(event.replicas, event.stranded) for event in events(run, WorkloadScaled)]
    assert sizes[-3:] == [(1, 0), (0, 1), (1, 0)]
    assert run.availability()["availability"].to_list() == [
        approx(1 - (720 + 10) / 1200, abs=0.001)
    ]


def test_a_rolling_update_rounds_its_percentage_up():
    run = play([*FIVE, agent({"maxUnavailable": "30%"})], ("1m", RELEASE))
    assert whole_seconds(run, PodDeleted) == [60, 60, 75, 75, 90]
    assert whole_seconds(run, PodCreated) == [65, 65, 80, 80, 95]
    assert whole_seconds(run, RolloutCompleted) == [105]
    assert chain(run, events(run, PodCreated)[-1])[:3] == [
        "PodDeleted",
        "RolloutStarted",
        "TemplateChanged",
    ]


def test_with_surge_the_old_pod_goes_only_once_the_new_one_is_available():
    run = play([*FIVE, agent({"maxSurge": 2, "maxUnavailable": 0})], ("1m", RELEASE))
    assert whole_seconds(run, PodCreated) == [60, 60, 70, 70, 80]
    assert whole_seconds(run, PodDeleted) == [70, 70, 80, 80, 90]


def test_a_dead_node_uses_up_the_one_unavailable_pod_that_is_allowed():
    run = play(
        [*NODES, agent()],
        {"at": "1m", "fail": {"nodes": ["n1"], "for": "30m"}},
        ("5m", RELEASE),
        until="1h",
    )
    assert images(run, "30m") == ["v1", "v1"]
    assert seconds(run, RolloutStalled) == [900]
    assert images(run) == ["v2"] * 3


def test_a_broken_pod_is_replaced_at_once_by_the_undo():
    run = play(
        [*NODES, agent()],
        ("1m", script("ds/agent", startup="never")),
        ("5m", "rollout undo ds/agent"),
    )
    assert whole_seconds(run, PodDeleted) == [60, 300]
    assert [event.revision for event in events(run, RolloutCompleted)] == [1, 3]


def test_pods_that_the_kubelet_rejects_are_cleared_away_ever_more_slowly():
    too_big = agent(cpu="64", nodeName="n1")
    run = play(NODES, ("1m", [too_big]), until="2m")
    lives = zip(seconds(run, PodFinished), seconds(run, PodDeleted), strict=False)
    assert [round(deleted - failed) for failed, deleted in lives][-4:] == [2, 4, 8, 16]
