import pytest

import k8sim
from k8sim_events.facts.nodes import NodeCordoned, NodeFailed, NodeRecovered, NodeUncordoned
from k8sim_events.facts.run import NoticeRaised, StepFailed, StepStarted
from tests.support import budget, deployment, events, node, play, pods, seconds, state

POOL = {"pool": "work", "count": 3, "size": {"cpu": 4, "memory": "8Gi"}, "zones": ["a", "b"]}
UPGRADE = {
    "at": "1m",
    "each-node": {"selector": "pool=work"},
    "steps": [
        {"kubectl": "drain $node --timeout=1m"},
        {"fail": {"for": "5m"}},
        {"kubectl": "uncordon $node"},
    ],
}


def test_the_starting_cluster_is_settled_at_time_zero():
    run = play([POOL, deployment("web", 40, startup="5m", spec={"minReadySeconds": 60})])
    assert [pod.serving for pod in pods(run, "0s")] == [True] * 40
    assert max(event.time for event in run.log.events()) == 0


def test_a_pool_deals_its_nodes_over_the_zones_with_a_kubelets_labels():
    nodes = state(play([POOL | {"taints": ["spot=yes:NoSchedule"]}])).nodes
    assert [n.labels["topology.kubernetes.io/zone"] for n in nodes.values()] == ["a", "b", "a"]
    assert nodes["work-2"].labels["kubernetes.io/hostname"] == "work-2"
    assert nodes["work-2"].labels["kubernetes.io/os"] == "linux"
    assert [str(taint) for taint in nodes["work-2"].spec.taints] == ["spot=yes:NoSchedule"]


def test_a_step_can_follow_another():
    run = play(
        [node("n1"), node("n2")],
        {"name": "outage", "at": "1m", "fail": {"nodes": ["n1"], "for": "2m"}},
        {"at": "90s", "sleep": "5s"},
        {"after": "previous", "kubectl": "cordon n2"},
        {"after": "outage", "kubectl": "uncordon n2"},
    )
    assert (seconds(run, NodeCordoned), seconds(run, NodeUncordoned)) == ([95], [180])


def test_an_upgrade_takes_a_pool_one_node_at_a_time():
    run = play([POOL, deployment("web", 3), budget("web", maxUnavailable=1)], UPGRADE, until="1h")
    down, up = seconds(run, NodeFailed), seconds(run, NodeRecovered)
    assert [event.node for event in events(run, NodeFailed)] == ["work-1", "work-2", "work-3"]
    assert down[0] < up[0] <= down[1] < up[1] <= down[2] < up[2]
    assert events(run, StepFailed) == []


def test_an_upgrade_stops_at_a_drain_that_fails():
    run = play([POOL, deployment("web", 3), budget("web", maxUnavailable=0)], UPGRADE, until="1h")
    assert events(run, NodeFailed) == []
    assert events(run, StepFailed)[-1].message == "step 1.1 failed; 2 of 3 nodes were not reached"


def test_a_step_that_kubectl_would_fail_is_logged_and_the_run_goes_on():
    run = play([node("n1")], ("1m", "cordon n9"), ("2m", "cordon n1"))
    assert '"n9" not found' in events(run, StepFailed)[0].message
    assert seconds(run, NodeCordoned) == [120]


def test_a_step_after_the_end_is_pointed_out():
    run = play([node("n1")], ("1h", "cordon n1"))
    assert events(run, StepStarted) == []
    assert events(run, NoticeRaised)[0].message.endswith("before these steps could start: 1.")


def test_a_node_is_down_while_any_fault_holds_it():
    run = play(
        [node("n1"), node("n2")],
        {"at": "1m", "fail": {"nodes": ["n1"], "for": "2m"}},
        {"at": "2m", "fail": {"nodes": ["n1"], "for": "3m"}},
    )
    assert (seconds(run, NodeFailed), seconds(run, NodeRecovered)) == ([60], [300])


def test_variants_meet_the_same_random_failures_and_late_nodes_are_covered():
    faults = [{"fail": {"selector": "kubernetes.io/hostname"}, "mtbf": "1d", "mttr": "1h"}]
    small = play([POOL, deployment("web")], faults=faults, until="10d")
    large = play([POOL, deployment("web", 9)], ("1h", [node("late")]), faults=faults, until="10d")
    assert [] != seconds(small, NodeFailed) == seconds(large, NodeFailed, "work-")
    assert seconds(large, NodeFailed, "late")


def test_python_states_the_same_scenario_as_yaml(tmp_path):
    (tmp_path / "scenario.yaml").write_text(
        "until: 5m\n"
        "cluster: [{count: 2, size: {cpu: 2, memory: 4Gi}}]\n"
        "timeline: [{at: 1m, fail: {nodes: [node-1], for: 2m}}]\n"
    )
    built = k8sim.Scenario(
        until="5m",
        cluster=[k8sim.NodePool(count=2, size={"cpu": 2, "memory": "4Gi"})],
        timeline=[k8sim.Step(at="1m", fail=k8sim.Fail(nodes=["node-1"], duration="2m"))],
    )
    logs = [list(k8sim.run(each).log.events()) for each in (built, tmp_path / "scenario.yaml")]
    assert logs[0] == logs[1]


def test_nothing_is_logged_unless_asked_and_lines_carry_simulated_time(capsys):
    scenario = {"until": "1h", "cluster": [POOL], "timeline": [UPGRADE]}
    k8sim.run(scenario)
    assert capsys.readouterr() == ("", "")
    k8sim.run(scenario, verbose=True)
    assert "at=1m event=NodeCordoned subject=Node/work-1" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("cluster: []", "until"),
        ("until: 90", "until: '90' is not a duration"),
        ("until: 1h\ntimline: []", "timeline"),
        ("until: 1h\ncluster: [absent.yaml]", "absent.yaml"),
        ("until: 1h\ncluster: [{count: 1, size: {cpu: 1}}]", "cluster item 1: `size` lacks memory"),
        ("until: 1h\ntimeline: [{kubectl: cordon n1}]", "step 1: say when it starts"),
        ("until: 1h\ntimeline: [{at: 1m}]", "step 1: say what it does"),
        ("until: 1h\ntimeline: [{after: x, sleep: 1s}]", "`after: x` names no earlier step"),
        ("until: 1h\ntimeline: [{at: 1m, kubectl: drian n1}]", "drain"),
        ("until: 1h\ntimeline: [{at: 1m, fail: {nodes: [n1]}}]", "step 1: there is no node 'n1'"),
        ("until: 1h\ntimeline: [{at: 1m, fail: {selector: a=b}}]", "no node matches 'a=b'"),
        (
            "until: 1h\nfaults: [{fail: {selector: a=b}, mtbf: 1d, mttr: 1h}]",
            "no node ever matches",
        ),
        ("apiVersion: v1\nkind: Pod", "a Kubernetes manifest, not a scenario"),
    ],
)
def test_bad_input_is_named_and_leaves_no_store(cli, tmp_path, text, complaint):
    (tmp_path / "bad.yaml").write_text(text)
    code, out, err = cli("run", "bad.yaml")
    assert (code, out) == (2, "")
    assert "bad.yaml" in err
    assert complaint in err
    assert not (tmp_path / "k8sim.db").exists()
