import json

import pytest

from k8sim.api import Refused
from k8sim.manifests import decode_manifest
from k8sim_events.facts.pods import PodDeleted, PodRemoved
from k8sim_events.facts.run import NoticeRaised
from tests.conformance.api_answers import cases
from tests.conformance.api_answers.record import RECORDING
from tests.support import deployment, node, obj, play, pod, state


def types(events):
    return [type(event).__name__ for event in events]


@pytest.mark.parametrize("kind", ["deployment", "stateful-set", "daemon-set", "cron-job"])
def test_a_manifest_and_the_real_servers_copy_of_it_do_not_differ(server, kind):
    recorded = map(json.loads, RECORDING.read_text().splitlines())
    case = next(case for case in recorded if case["name"] == f"defaults-{kind}")
    server.create(case["given"][0])
    case["stored"]["metadata"].pop("annotations", None)
    server.create(case["stored"])
    before = len(server.log)
    server.api.update(decode_manifest(case["create"], "test"), 1)
    assert server.log[before:] == []


def test_each_change_to_a_deployment_is_an_event_of_its_own(server):
    web = server.create(deployment("web", 2))
    spec = {"replicas": 5, "paused": True, "template": {"spec": {"hostname": "a"}}}
    spec["strategy"] = {"rollingUpdate": {"maxSurge": 3}}
    metadata = {"labels": {"a": "1"}, "annotations": {"b": "2"}}
    assert types(server.patch(web, {"metadata": metadata, "spec": spec})) == [
        "Relabelled",
        "Annotated",
        "RolloutPaused",
        "TemplateChanged",
        "WorkloadScaled",
        "Reconfigured",
    ]
    assert (web.spec.replicas, web.spec.strategy.rolling_update.max_surge) == (5, 3)
    undone = server.patch(web, {"metadata": {"annotations": None}, "spec": {"paused": False}})
    assert types(undone) == ["Annotated", "RolloutResumed"]
    assert web.annotations == {}


def test_status_and_what_the_server_sets_are_ignored(server):
    web = server.create(deployment("web"))
    assert not server.patch(web, {"status": {"replicas": 9}, "metadata": {"generation": 4}})


def test_each_change_to_a_node_is_an_event_of_its_own(server):
    machine = server.create(node("n1"))
    taint = {"key": "gpu", "effect": "NoSchedule", "value": "a"}
    patch = {"spec": {"taints": [taint], "unschedulable": True}}
    assert types(server.patch(machine, patch)) == ["NodeTainted", "NodeUntainted", "NodeCordoned"]
    patch = {"spec": {"taints": [taint | {"value": "b"}]}, "status": {"allocatable": {"cpu": 0.5}}}
    assert types(server.patch(machine, patch)) == ["NodeTainted", "NodeResized"]
    assert [str(each) for each in machine.spec.taints] == ["gpu=b:NoSchedule"]
    assert machine.status.allocatable["cpu"] == "500m"


def test_lifting_a_gate_respecifies_one_pod_and_not_its_twin(server):
    gated = [server.create(pod(name, "web", schedulingGates=[{"name": "wait"}])) for name in "ab"]
    assert types(server.patch(gated[0], {"spec": {"schedulingGates": []}})) == ["PodRespecified"]
    assert [len(each.spec.scheduling_gates) for each in gated] == [0, 1]


def test_a_refused_update_changes_nothing(server):
    web = server.create(deployment("web"))
    with pytest.raises(Refused):
        server.patch(web, {"metadata": {"labels": {"a": "1"}}, "spec": {"replicas": -1}})
    assert (web.labels, web.spec.replicas) == ({}, 1)


def test_what_does_not_exist_cannot_be_updated(server):
    with pytest.raises(Refused, match=r'deployments\.apps "web" not found'):
        server.api.update(decode_manifest(deployment("web"), "test"), 1)


def test_deleting_a_pod_again_can_only_shorten_its_grace(server):
    web = server.create(pod("web", nodeName="n1"))
    for grace in (60, None, 90, 10, 10, 0, 0):
        server.api.delete(web, 1, "test", grace)
    assert [e.grace_seconds for e in server.log if isinstance(e, PodDeleted)] == [60, 10, 0]
    assert isinstance(server.log[-1], PodRemoved)


def test_a_pod_without_a_node_goes_at_once(server):
    server.api.delete(server.create(pod("web")), 1, "test", 60)
    assert not server.state.pods


def test_deleting_a_mirror_does_not_stop_the_static_pod_while_its_node_exists(server):
    machine = server.create(node("n1"))
    marks = {"annotations": {"kubernetes.io/config.mirror": "1"}}
    etcd = server.create(cases.pod(nodeName="n1", metadata=marks))
    server.api.delete(etcd, 1, "test", 0)
    assert etcd.active
    assert isinstance(server.log[-1], NoticeRaised)
    server.api.delete(machine, 1, "test")
    server.api.delete(etcd, 1, "test", 0)
    assert etcd.removed


@pytest.mark.parametrize(("asked", "refused"), [("", False), ("Local", True)])
def test_a_service_that_is_no_longer_external_loses_its_untouched_policy(asked, refused):
    web = obj("Service", "web", spec={"type": "LoadBalancer", "ports": [{"port": 80}]})
    change = {"type": "ClusterIP"} | ({"externalTrafficPolicy": asked} if asked else {})
    run = play([web], ("1m", f"patch service web -p '{json.dumps({'spec': change})}'"))
    spec = state(run).objects["Service/default/web"].spec
    expected = ("LoadBalancer", "Cluster") if refused else ("ClusterIP", "")
    assert (spec.type, spec.external_traffic_policy) == expected
