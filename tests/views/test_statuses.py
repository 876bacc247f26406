"""Statuses that are kept up as events come, held to those of a state that is first asked now."""

from k8sim_events.facts import fold
from k8sim_events.objects.workloads import DaemonSet, StatefulSet
from k8sim_events.state import State
from k8sim_events.state.snapshot import Snapshot
from k8sim_events.views import manifest_of
from tests.support import node, play, pod, workload


def statuses(state):
    return [manifest_of(state, w).status for w in state.all(DaemonSet) + state.all(StatefulSet)]


def test_a_status_that_is_kept_up_equals_one_that_is_worked_out_afresh():
    surge = {"rollingUpdate": {"maxSurge": 2, "maxUnavailable": 0}}
    cluster = [
        *(node(f"n{n}") for n in range(5)),
        workload("DaemonSet", "agent", spec={"minReadySeconds": 4, "updateStrategy": surge}),
        workload("StatefulSet", "db", 4, {"minReadySeconds": 2}, shutdown="5s"),
    ]
    run = play(
        cluster,
        ("1s", "rollout restart ds/agent sts/db"),
        ("3s", "taint node n1 apart=yes:NoSchedule"),
        ("8s", "delete node n2"),
        {"at": "20s", "fail": {"nodes": ["n3"], "for": "2m"}},
        ("4m", "label pods -l app=db controller-revision-hash=other --overwrite"),
        ("5m", """patch ds/agent -p '{"spec": {"minReadySeconds": 600}}'"""),
        ("6m", "taint node n1 apart-"),
    )
    state, misscheduled = State(), set()
    for event in run.log.events():
        fold(state, event)
        afresh = Snapshot.of(state).restore(state.start)
        afresh.now = state.now
        assert statuses(state) == statuses(afresh), event
        misscheduled |= {getattr(each, "number_misscheduled", 0) for each in statuses(state)}
    assert {0, 1} <= misscheduled


def test_a_container_without_a_probe_is_ready_while_its_neighbour_waits_for_one():
    web = pod("web", startup=None)
    probe = {"tcpSocket": {"port": 80}, "initialDelaySeconds": 120}
    web["spec"]["containers"].append({"name": "slow", "image": "web:v1", "readinessProbe": probe})
    then = play([node("n1")], ("0s", [web])).at("1m")
    assert then.pods.rows()[0]["READY"] == "1/2"
    assert "containers with unready status: [slow]" in str(then.pods.json())
