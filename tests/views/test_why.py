import pytest

from k8sim_events.errors import InputError
from k8sim_events.facts.pods import PodCreated, PodTaintEvicted
from k8sim_events.objects.node import ZONE
from k8sim_events.views import why
from tests.support import budget, deployment, events, node, obj, play, pod, workload

PREFER_A = {
    "nodeAffinity": {
        "preferredDuringSchedulingIgnoredDuringExecution": [
            {
                "weight": 100,
                "preference": {
                    "matchExpressions": [{"key": ZONE, "operator": "In", "values": ["a"]}]
                },
            }
        ]
    }
}


@pytest.fixture(scope="module")
def outage():
    cluster = [node("a1", zone="a"), node("b1", zone="b"), deployment("web", affinity=PREFER_A)]
    return play(cluster, {"at": "1m", "fail": {"selector": f"{ZONE}=a", "for": "10m"}}, until="20m")


def types(chain):
    return [type(event).__name__ for event in chain.events]


def chains(answer):
    return {chain.title: types(chain) for chain in answer.chains}


def test_it_walks_from_a_replacement_back_to_the_zone_failure(outage):
    answer = why(outage.log, events(outage, PodCreated)[-1].subject)
    assert answer.summary == "is Running on b1"
    assert answer.root.text == f"fail {ZONE}=a for 10m"
    assert chains(answer) == {
        "Why it exists and is on b1": [
            "StepStarted",
            "NodeFailed",
            "NodeConditionChanged",
            "NodeTainted",
            "PodTaintEvicted",
            "PodCreated",
            "PodBound",
            "PodReady",
        ]
    }


def test_a_pod_on_a_dead_node_is_explained_at_each_stage(outage):
    lost = events(outage, PodTaintEvicted)[0].subject

    unnoticed = why(outage.log, lost, at="65s")
    assert unnoticed.summary == "is Running on a1, and believed Ready but not serving"
    assert types(unnoticed.chains[0]) == ["StepStarted", "NodeFailed", "PodLost"]

    stuck = why(outage.log, lost, at="10m")
    assert stuck.summary == "is Terminating on a1"
    assert chains(stuck)["Why it lingers: its node is down"] == ["StepStarted", "NodeFailed"]

    gone = why(outage.log, lost)
    assert gone.summary == "is gone"
    assert chains(gone)["Why it had to go"][-2:] == ["PodTaintEvicted", "PodRemoved"]
    assert gone.chains[-1].events == events(outage, PodCreated)[-1:]


def test_a_node_says_why_it_is_down_before_the_control_plane_knows(outage):
    assert str(why(outage.log, "no/a1", at="65s")).splitlines() == [
        "At 1m5s, node/a1 is down, and still believed Ready.",
        "",
        "Why it is down:",
        f"  1m  step/1 started: fail {ZONE}=a for 10m",
        "  1m  node/a1 lost power",
    ]


def test_a_workload_points_at_its_trouble_during_and_after_it(outage):
    during, after = (why(outage.log, "deploy/web", at=at) for at in ("3m", None))
    assert (during.summary, during.root.subject) == ("has 0 of 1 pods serving", "Step/1")
    assert (after.summary, after.root.subject) == ("has 1 of 1 pods serving", "Step/1")
    assert after.chains[0].title == "Its latest trouble"


def test_a_pod_that_waited_names_what_let_it_through():
    run = play([node("n1", cpu=1), pod("big", cpu="2")], ("1m", [node("n2")]))

    waiting = why(run.log, "pod/big", at="30s")
    assert list(chains(waiting)) == ["Why it exists", "Why it waits"]
    assert "could not be scheduled: 0/1 nodes are available: 1 Insufficient cpu" in str(waiting)

    released = why(run.log, "pod/big").chains[-1]
    assert released.title == "What let it through"
    assert [event.subject for event in released.events[:2]] == ["Step/1", "Node/n2"]


def test_a_failed_drain_shows_the_budget_in_its_way():
    cluster = [node("n1"), deployment("web", 2), budget("web", minAvailable=2)]
    run = play(cluster, ("1m", "drain n1 --timeout=1m"))
    step = why(run.log, "step/1")
    assert step.summary == "has failed"
    assert "disruption budget" in str(step)
    assert "(and 1 like it)" in str(step)
    assert chains(why(run.log, "node/n1"))["Its drain"][-4:] == [
        "DrainStarted",
        *["EvictionRefused"] * 2,
        "DrainFailed",
    ]


def test_missing_pods_are_traced_to_the_quota():
    quota = obj("ResourceQuota", "small", spec={"hard": {"pods": "1"}})
    run = play([node("n1"), quota, deployment("web")], ("1m", "scale deploy/web --replicas=2"))
    first = why(run.log, "deploy/web").chains[0]
    assert first.title == "Why pods are missing"
    assert "exceeded quota: small" in first.events[-1].story()


@pytest.mark.parametrize(
    ("command", "title"),
    [
        ("scale deploy/web --replicas=0", "Why deployment/web has no pods"),
        ("delete pods --all", "Why pods are missing"),
    ],
)
def test_a_service_without_pods_is_traced_through_its_workload(command, title):
    service = obj("Service", "web", spec={"selector": {"app": "web"}, "ports": [{"port": 80}]})
    cluster = [node("n1"), service, deployment("web"), deployment("other", 0)]
    run = play(cluster, ("1m", "create quota none --hard=pods=0"), ("2m", command))
    first, last = why(run.log, "svc/web").chains
    assert (first.title, last.title) == (title, "Why it exists")
    assert command in first.events[0].story()


def test_a_rollout_is_not_mistaken_for_trouble():
    run = play([node("n1"), deployment("web", 2)], ("1m", "set image deploy/web main=web:v2"))
    assert chains(why(run.log, "deploy/web")) == {
        "Its latest rollout": [
            "StepStarted",
            "TemplateChanged",
            "RolloutStarted",
            "RolloutCompleted",
        ]
    }


def test_a_random_fault_is_a_root():
    faults = [{"fail": {"nodes": ["n1"]}, "mtbf": "1m", "mttr": "1000d"}]
    log = play([node("n1"), pod("a")], faults=faults, until="1h").log
    assert why(log, "pod/a").root.subject == "Fault/1"
    assert why(log, "fault/1").summary.startswith("last struck at ")


def test_a_reused_name_means_its_latest_bearer():
    run = play([node("n1"), workload("StatefulSet", "db", 1)], ("1m", "delete pod db-0"))
    assert why(run.log, "pod/db-0", at="30s").root.subject == "Run/scenario"
    assert why(run.log, "pod/db-0").root.subject == "Step/1"


def test_a_long_chain_is_folded_in_text_and_whole_in_json():
    steps = [{"at": "1s", "sleep": "1s"}] + [{"after": "previous", "sleep": "1s"}] * 19
    answer = why(play([node("n1")], *steps).log, "step/20")
    assert "... 20 more events" in str(answer)
    assert len(answer.json()["chains"][0]["events"]) == 40


@pytest.fixture(scope="module")
def spaces():
    pods = [pod("twin", namespace="x"), pod("twin", namespace="y"), pod("only", namespace="y")]
    return play([node("n1"), *pods], ("1m", [pod("late")])).log


def test_a_unique_name_is_found_in_any_namespace(spaces):
    assert why(spaces, "pod/only").subject == "Pod/y/only"
    assert why(spaces, "pod/twin", namespace="x").subject == "Pod/x/twin"


@pytest.mark.parametrize(
    ("target", "options", "advice"),
    [
        ("pod/twin", {}, "it is in x, y: add -n x"),
        ("pod/only", {"namespace": "x"}, "it is in y: add -n y"),
        ("pod/onyl", {}, "did you mean only"),
        ("pdo/only", {}, "not a kind that is simulated"),
        ("only", {}, "write it as pod/web-0"),
        ("step/9", {}, 'step "9" not found'),
        ("pod/late", {"at": "5s"}, "does not exist yet at 5s; ask at 1m"),
        ("pod/late", {"at": "1h"}, "goes from 0s to 10m"),
    ],
)
def test_a_question_with_no_answer_gets_advice(spaces, target, options, advice):
    with pytest.raises(InputError, match=advice):
        why(spaces, target, **options)
