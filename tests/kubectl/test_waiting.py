"""When the commands that wait come to their end."""

import pytest

from k8sim_events.facts.pods import PodDeleted
from k8sim_events.facts.run import StepFailed, StepSucceeded
from k8sim_events.state.headcount import Headcount
from tests.support import deployment, events, node, play, pod, pods, seconds, state, workload

NODES = [node("n1"), node("n2")]


def then(text):
    return {"after": "previous", "kubectl": text}


@pytest.mark.parametrize(
    ("kind", "replicas", "ends"),
    [("Deployment", 2, 30), ("StatefulSet", 2, 32), ("DaemonSet", None, 32)],
)
def test_rollout_status_ends_with_the_rollout(kind, replicas, ends):
    cluster = [*NODES, workload(kind, "web", replicas, startup="10s")]
    change = "10s", f"set image {kind}/web main=web:v2"
    run = play(cluster, change, then(f"rollout status {kind}/web"))
    assert seconds(run, StepSucceeded) == [10, ends]


def test_rollout_status_waits_out_min_ready_seconds():
    cluster = [*NODES, deployment("web", spec={"minReadySeconds": 20})]
    run = play(cluster, ("0s", "scale deploy/web --replicas=2"), then("rollout status deploy/web"))
    assert seconds(run, StepSucceeded) == [0, 21]


def test_a_stalled_rollout_fails_its_status_until_it_is_undone():
    cluster = [*NODES, deployment("web", spec={"progressDeadlineSeconds": 60})]
    steps = ["rollout status deploy/web", "rollout undo deploy/web", "rollout status deploy/web"]
    run = play(cluster, ("0s", "set resources deploy/web --requests=cpu=99"), *map(then, steps))
    (failed,) = events(run, StepFailed)
    assert failed.message == 'deployment "web" exceeded its progress deadline'
    assert failed.subject == "Step/2"
    assert len(events(run, StepSucceeded)) == 3


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet", "DaemonSet"])
def test_undo_brings_back_the_template_of_a_moment_ago(kind):
    change = "10s", f"set image {kind}/web main=web:v2"
    run = play([*NODES, workload(kind, "web")], change, then(f"rollout undo {kind}/web"))
    assert {each.spec.containers[0].image for each in pods(run)} == {"web:v1"}
    assert not events(run, StepFailed)


@pytest.mark.parametrize(
    "text",
    [
        "wait --for=condition=Ready pod -l app=web",
        "wait --for=condition=available deploy/web",
        "wait --for=jsonpath='{.status.readyReplicas}'=2 deploy/web",
        "wait --for='jsonpath={.status.conditions[?(@.type==\"Ready\")].status}=True' pods --all",
    ],
)
def test_wait_ends_when_the_pods_are_ready(text):
    run = play(NODES, ("1s", [deployment("web", 2, startup="7s")]), then(text))
    assert seconds(run, StepSucceeded) == [1, 8]


def test_wait_gives_up_after_thirty_seconds_and_names_each_object():
    stuck = [pod("a", startup="never"), pod("b", startup="never")]
    run = play(NODES, ("1s", stuck), then("wait --for=condition=Ready pods --all"))
    assert seconds(run, StepFailed) == [31]
    assert events(run, StepFailed)[0].message.splitlines() == [
        f"timed out waiting for the condition on pods/{name}" for name in "ab"
    ]


def test_wait_for_create_looks_twice_a_second():
    run = play(NODES, ("0s", "wait --for=create pod -l app=late"), ("7200ms", [pod("late")]))
    assert seconds(run, StepSucceeded, "Step/1") == [7.5]


@pytest.mark.parametrize(
    ("flags", "grace", "ends"),
    [
        ("", 30, 21),
        ("--wait=false", 30, 1),
        ("--grace-period 5", 5, 6),
        ("--grace-period -1", 30, 21),
        ("--force", 0, 1),
        ("--force=true --grace-period=0", 0, 1),
    ],
)
def test_delete_waits_for_the_pod_to_go(flags, grace, ends):
    run = play([*NODES, pod("solo", shutdown="20s")], ("1s", f"delete pod solo {flags}"))
    assert [event.grace_seconds for event in events(run, PodDeleted)] == [grace]
    assert seconds(run, StepSucceeded) == [ends]


@pytest.mark.parametrize("flags", ["--now", "--grace-period=0"])
def test_only_force_deletes_with_no_grace(flags):
    run = play([*NODES, pod("solo")], ("1s", f"delete pod solo {flags}"))
    assert [event.grace_seconds for event in events(run, PodDeleted)] == [1]


@pytest.mark.parametrize(
    ("cascade", "ends", "left"), [("background", 1, 0), ("foreground", 11, 0), ("orphan", 1, 2)]
)
def test_cascade_decides_what_becomes_of_the_pods(cascade, ends, left):
    cluster = [*NODES, deployment("web", 2, shutdown="10s")]
    run = play(cluster, ("1s", f"delete deploy web --cascade={cascade}"))
    assert (seconds(run, StepSucceeded), len(pods(run))) == ([ends], left)
    assert "Deployment/default/web" not in state(run).objects


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet", "DaemonSet"])
def test_rollout_status_is_not_fooled_by_a_controller_that_is_behind(kind):
    cluster = [node("n1"), *(workload(kind, f"app-{n:02}", cpu="1m") for n in range(40))]
    change = "10s", f"set image {kind} --all main=app:v2"
    run = play(cluster, change, then(f"rollout status {kind}/app-39"))
    ended = seconds(run, StepSucceeded, "Step/2")[0]
    own = [each for each in pods(run, f"{ended}s") if each.active and "app-39" in each.name]
    assert [(each.spec.containers[0].image, each.ready) for each in own] == [("app:v2", True)]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("DaemonSet", "rollout status ds/web"),
        (
            "DaemonSet",
            "wait --for=jsonpath={.status.updatedNumberScheduled}=60 ds/web --timeout=1h",
        ),
        ("StatefulSet", "rollout status sts/web"),
        ("StatefulSet", "wait --for=jsonpath={.status.updatedReplicas}=60 sts/web --timeout=1h"),
    ],
)
def test_waiting_looks_at_a_pod_only_when_it_has_changed(kind, text, monkeypatch):
    looks, judge = [], Headcount._judge
    monkeypatch.setattr(Headcount, "_judge", lambda *args: looks.append(1) or judge(*args))
    web = workload(kind, "web", 60 if kind == "StatefulSet" else None, {"minReadySeconds": 3})
    cluster = [*(node(f"n{n}") for n in range(60)), web]
    run = play(cluster, ("0s", f"set image {kind}/web main=web:v2"), ("1s", text), until="1h")
    assert seconds(run, StepSucceeded)[1] > 59 * 2
    assert 60 < len(looks) < 60 * 8
