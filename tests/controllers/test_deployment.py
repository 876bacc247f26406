import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from k8sim.controllers.deployment_sizes import Limits, Size, spread
from k8sim_events.facts.pods import PodCreated, PodReady, PodRemoved, PodTerminating
from k8sim_events.facts.workloads import RolloutCompleted, RolloutStalled, RolloutStarted
from k8sim_events.objects.workloads import REVISION, ReplicaSet
from tests.controllers.workload_support import (
    NODES,
    chain,
    conditions,
    find,
    images,
    quota,
    script,
)
from tests.support import deployment, events, play, pods, seconds, state


def release(tag):
    return f"set image deployment/web main=web:{tag}"


def rolling(surge, unavailable, **spec):
    return {
        "strategy": {"rollingUpdate": {"maxSurge": surge, "maxUnavailable": unavailable}}
    } | spec


def revisions(run):
    return [s.annotations[REVISION] for s in state(run).all(ReplicaSet)]


@settings(max_examples=25)
@given(st.integers(1, 12), st.integers(0, 4), st.integers(0, 4))
def test_a_rollout_keeps_within_its_surge_and_its_unavailability(replicas, surge, unavailable):
    unavailable = unavailable or int(not surge)
    web = deployment("web", replicas, spec=rolling(surge, unavailable))
    run = play([*NODES, web], ("1m", release("v2")))
    active = ready = 0
    for event in run.log.events():
        active += isinstance(event, PodCreated) - isinstance(event, PodTerminating)
        ready += isinstance(event, PodReady) - isinstance(event, PodTerminating)
        if event.time:
            assert active <= replicas + surge
            assert ready >= replicas - unavailable
    assert images(run) == ["v2"] * replicas


def test_the_last_pod_of_a_long_rollout_is_a_few_causes_from_the_template_change():
    run = play([*NODES, deployment("web", 30, spec=rolling(1, 0))], ("1m", release("v2")))
    causes = chain(run, events(run, PodCreated)[-1])
    assert causes == ["WorkloadScaled", "RolloutStarted", "TemplateChanged", "StepStarted"]


def test_min_ready_seconds_slows_each_step():
    web = deployment("web", 3, spec=rolling(1, 0, minReadySeconds=20), startup="5s")
    run = play([*NODES, web], ("1m", release("v2")))
    assert seconds(run, RolloutCompleted) == [0, pytest.approx(60 + 3 * 25, abs=0.5)]


def test_recreate_waits_for_the_last_old_pod_to_stop():
    web = deployment("web", 2, spec={"strategy": {"type": "Recreate"}}, shutdown="20s")
    run = play([*NODES, web], ("1m", release("v2")))
    assert seconds(run, RolloutStarted) == [0, 60]
    assert seconds(run, PodRemoved) == seconds(run, PodCreated)[2:] == [80, 80]


def test_a_stalled_rollout_is_reported_once_and_undone_under_a_new_revision():
    run = play(
        [*NODES, deployment("web", 4, spec={"progressDeadlineSeconds": 90})],
        ("1m", script("deploy/web", startup="never")),
        ("8m", "rollout undo deploy/web"),
    )
    assert seconds(run, RolloutStalled) == [151]
    assert conditions(run, "Deployment", "web", "5m") == {
        "Available": "MinimumReplicasAvailable",
        "Progressing": "ProgressDeadlineExceeded",
    }
    assert [event.revision for event in events(run, RolloutCompleted)] == [1, 3]
    assert revisions(run) == ["3", "2"]
    assert find(run, "Deployment", "web").annotations[REVISION] == "3"


def test_losing_pods_after_a_rollout_never_starts_the_deadline():
    run = play([NODES[0], deployment("web", 2)], ("1m", "drain n1"), until="1h")
    assert conditions(run, "Deployment", "web") == {
        "Available": "MinimumReplicasUnavailable",
        "Progressing": "NewReplicaSetAvailable",
    }


def test_a_paused_deployment_scales_but_does_not_roll():
    run = play(
        [*NODES, deployment("web", 2)],
        ("1m", "rollout pause deploy/web"),
        ("2m", release("v2")),
        ("3m", "scale deploy/web --replicas=3"),
        ("30m", "rollout resume deploy/web"),
        until="1h",
    )
    assert images(run, "29m") == ["v1"] * 3
    assert images(run) == ["v2"] * 3
    assert seconds(run, RolloutStarted) == [0, 1800]
    assert not events(run, RolloutStalled)


@pytest.mark.parametrize(("replicas", "after"), [(15, [11, 7]), (5, [5, 3]), (0, [0, 0])])
def test_scaling_in_mid_rollout_is_shared_in_proportion(replicas, after):
    sizes = [Size(8, 8, scaled_for=13), Size(5, 0, scaled_for=13)]
    spread(Limits(replicas, surge=3, unavailable=2), sizes)
    assert [size.wanted for size in sizes] == after


def test_only_the_history_limit_of_old_replica_sets_is_kept():
    web = deployment("web", 2, spec={"revisionHistoryLimit": 2})
    run = play([*NODES, web], *((f"{n}m", release(f"v{n}")) for n in range(2, 7)))
    assert revisions(run) == ["4", "5", "6"]


def test_a_new_deployment_takes_over_an_orphaned_replica_set_and_its_pods():
    web = deployment("web", 2)
    run = play([*NODES, web], ("1m", "delete deploy web --cascade=orphan"), ("2m", [web]))
    assert seconds(run, PodCreated) == [0, 0]
    assert {pod.workload for pod in pods(run)} == {"Deployment/default/web"}


def test_a_quota_on_replica_sets_holds_the_rollout_until_it_is_lifted():
    cluster = [*NODES, quota(**{"count/replicasets.apps": "1"}), deployment("web", 2)]
    run = play(cluster, ("1m", release("v2")), ("2m", "delete quota cap"))
    assert conditions(run, "Deployment", "web", "110s")["Progressing"] == "ReplicaSetCreateError"
    assert images(run) == ["v2", "v2"]
