import pytest

from k8sim.api import Refused
from k8sim_events.durations import SECOND
from k8sim_events.facts.pods import PodFinished
from k8sim_events.facts.workloads import PodCreationRefused
from k8sim_events.state.quota import quota_status
from tests.conformance.api_answers.cases import claim, quota
from tests.support import deployment, events, node, obj, play, pod, pods, state, template


def test_a_quota_stops_a_deployment_and_says_why():
    run = play([node("n1"), quota({"requests.memory": "200Mi", "pods": 9}), deployment("web", 5)])
    assert len(pods(run)) == 3
    assert events(run, PodCreationRefused)[-1].message.endswith(
        "exceeded quota: team, requested: requests.memory=64Mi, used: requests.memory=192Mi, "
        "limited: requests.memory=200Mi"
    )
    end = state(run)
    status = quota_status(end, end.objects["ResourceQuota/default/team"])
    assert status.used == {"requests.memory": "192Mi", "pods": "3"}


def test_a_new_quota_counts_what_is_there_and_a_raised_one_makes_room(server):
    server.create(pod("a"))
    team = server.create(quota({"pods": 1}))
    server.create(pod("b", namespace="kube-public"))
    with pytest.raises(Refused, match="used: pods=1, limited: pods=1"):
        server.create(pod("b"))
    server.patch(team, quota({"pods": 2}))
    server.create(pod("b"))
    server.api.delete(team, 1, "test")
    assert server.create(pod("c")).active


def test_a_finished_pod_holds_nothing_and_still_counts_as_an_object(server):
    server.create(quota({"pods": 1, "count/pods": 2}))
    for name in "ab":
        server.sim.emit(server.create(pod(name)).ref, PodFinished(0), 1)
    with pytest.raises(Refused, match="requested: count/pods=1, used: count/pods=2,"):
        server.create(pod("c"))


def test_a_pod_that_is_stuck_terminating_counts_until_the_quotas_next_resync(server):
    server.create(quota({"pods": 1}))
    server.api.delete(server.create(pod("stuck", nodeName="dead")), 1, "test")
    server.sim.run_through(299 * SECOND)
    with pytest.raises(Refused, match="exceeded quota"):
        server.create(pod("next"))
    server.sim.run_through(300 * SECOND)
    assert server.create(pod("next")).active


@pytest.mark.parametrize(("at", "room"), [(59, 1), (61, 2)])
def test_another_pods_end_writes_off_one_that_is_stuck_for_twice_its_grace(server, at, room):
    server.create(quota({"pods": 2}))
    server.api.delete(server.create(pod("stuck", nodeName="dead")), 1, "test")
    other = server.create(pod("other"))
    server.sim.run_through(at * SECOND)
    server.api.delete(other, 1, "test")
    for number in range(room):
        server.create(pod(f"next-{number}"))
    with pytest.raises(Refused, match="exceeded quota"):
        server.create(pod("last"))


def test_an_update_is_charged_only_for_what_it_adds(server):
    server.create(quota({"persistentvolumeclaims": 1, "requests.storage": "1Gi"}))
    data = server.create(claim("1Gi"))
    assert server.patch(data, {"metadata": {"labels": {"a": "1"}}})


def test_replication_controllers_count_under_their_old_name(server):
    server.create(quota({"replicationcontrollers": 0}))
    with pytest.raises(Refused, match="requested: replicationcontrollers=1"):
        server.create(obj("ReplicationController", "web", spec={"template": template("web")}))
