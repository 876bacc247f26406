from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from k8sim.api import Refused
from k8sim_events.facts.pods import PodReady, PodStarted, PodUnready
from k8sim_events.facts.policy import BudgetAssessed, EvictionRefused
from tests.api.server import Server
from tests.conformance.api_answers.cases import merged
from tests.support import budget, deployment, events, node, play, pod, state, workload


def running(server, name, ready=True):
    live = server.create(pod(name, "web", nodeName="n1"))
    server.sim.emit(live.ref, PodStarted(), 1)
    if ready:
        server.sim.emit(live.ref, PodReady(), 1)
    return live


def figures(run, name="web"):
    status = state(run).objects[f"PodDisruptionBudget/default/{name}"].status
    return status.expected_pods, status.desired_healthy, status.disruptions_allowed, status.failure


def test_evictions_in_one_instant_each_see_the_one_before(server):
    server.create(budget("web", minAvailable=2))
    first, second, third, _ = (running(server, name) for name in "abcd")
    server.api.evict(first, 1)
    server.api.evict(second, 1)
    for _ in range(2):
        with pytest.raises(Refused, match="would violate the pod's disruption budget") as refusal:
            server.api.evict(third, 1)
    assert refusal.value.reason == "TooManyRequests"
    assert (second.disruption, third.terminating) == ("EvictionByEvictionAPI", False)
    [logged] = [event for event in server.log if isinstance(event, EvictionRefused)]
    assert logged.message.endswith("budget web needs 2 healthy pods and has 2 currently")


def test_a_pod_under_two_budgets_cannot_be_evicted_unless_it_is_pending(server):
    server.create(budget("web", minAvailable=0))
    server.create(merged(budget("web", minAvailable=0), {"metadata": {"name": "twin"}}))
    with pytest.raises(Refused, match="more than one PodDisruptionBudget") as refusal:
        server.api.evict(running(server, "a"), 1)
    assert refusal.value.reason == "InternalError"
    waiting = server.create(pod("b", "web"))
    server.api.evict(waiting, 1)
    assert waiting.removed


@pytest.mark.parametrize(
    ("least", "policy", "goes"), [(1, None, True), (2, None, False), (2, "AlwaysAllow", True)]
)
def test_an_unready_pod_goes_free_while_the_budget_is_met(server, least, policy, goes):
    server.create(budget("web", minAvailable=least, unhealthyPodEvictionPolicy=policy))
    running(server, "well")
    sick = running(server, "sick", ready=False)
    with suppress(Refused):
        server.api.evict(sick, 1)
    assert sick.terminating == goes


@pytest.mark.parametrize(
    ("spec", "wanted"),
    [({"minAvailable": "50%"}, (7, 4, 3, "")), ({"maxUnavailable": "10%"}, (7, 6, 1, ""))],
)
def test_percentages_round_up(spec, wanted):
    assert figures(play([node("n1"), deployment("web", 7), budget("web", **spec)])) == wanted


def test_a_deployment_counts_once_during_its_rollout():
    cluster = [node("n1"), deployment("web", 4), budget("web", maxUnavailable=1)]
    run = play(cluster, ("1m", "set image deployment/web main=web:v2"))
    assert {event.expected for event in events(run, BudgetAssessed) if event.time} == {4}


def test_a_daemon_set_has_no_size_to_take_a_share_of():
    run = play([node("n1"), workload("DaemonSet", "web"), budget("web", maxUnavailable=1)])
    assert figures(run)[2:] == (0, "daemonsets.apps does not implement the scale subresource")


def test_a_custom_controller_in_a_dump_is_taken_to_want_the_pods_that_it_has():
    owner = {"apiVersion": "x.io/v1", "kind": "Db", "name": "db", "uid": "u", "controller": True}
    dumped = {"metadata": {"ownerReferences": [owner]}, "status": {"phase": "Running"}}
    pods = [merged(pod(f"db-{n}", "web", nodeName="n1"), dumped) for n in range(3)]
    run = play([node("n1"), *pods, budget("web", maxUnavailable=1)], until="0s")
    assert figures(run) == (3, 2, 1, "")


def test_a_change_in_the_figures_is_caused_by_the_pod_that_changed_them():
    cluster = [node("n1"), pod("a", "web"), pod("b", "web"), budget("web", minAvailable=1)]
    run = play(cluster, ("1m", "label pod a app=other --overwrite"))
    last = events(run, BudgetAssessed)[-1]
    assert (last.healthy, last.allowed) == (1, 0)
    assert run.log.event(last.cause).story() == "was labelled app=other"


def test_a_given_status_stands_until_the_controller_runs(server):
    given = server.create(budget("web", minAvailable=1) | {"status": {"disruptionsAllowed": 5}})
    assert server.api.budgets.matching(running(server, "a")) == [given]
    assert given.status.disruptions_allowed == 5
    server.sim.run_through(0)
    assert given.status.disruptions_allowed == 0


MOVES = st.tuples(
    st.sampled_from(["sicken", "heal", "label", "delete", "retarget"]),
    st.sampled_from("abc"),
    st.sampled_from(["web", "db"]),
)


@settings(max_examples=60)
@given(st.lists(MOVES, min_size=5, max_size=25))
def test_the_running_counts_equal_a_fresh_count(moves):
    server = Server()
    watched = server.create(budget("web", minAvailable=1))
    for move, name, app in moves:
        live = server.state.pods.get(f"Pod/default/{name}") or running(server, name)
        if move == "label":
            server.patch(live, {"metadata": {"labels": {"app": app}}})
        elif move == "delete":
            server.api.delete(live, 1, "test", 0 if live.terminating else 30)
        elif move == "retarget":
            server.patch(watched, {"spec": budget(app)["spec"]})
        else:
            server.sim.emit(live.ref, PodReady() if move == "heal" else PodUnready(), 1)
        server.sim.run_through(0)
        selected = [
            p for p in server.state.pods.values() if watched.spec.selector.matches(p.labels)
        ]
        assert watched.status.expected_pods == len(selected)
        assert watched.status.current_healthy == sum(p.ready and p.active for p in selected)
