import json

import pytest

import k8sim
from k8sim.controllers import node_lifecycle
from k8sim_events.facts.nodes import NodeCordoned, NodeFailed
from tests.support import deployment, node, play, pods, seconds

CLUSTER = [node("n1"), node("n2"), deployment("web", 4)]
STEPS = [{"at": "1m", "fail": {"nodes": ["n1"]}}, ("9m", "cordon n2")]


def before(run, second):
    return list(run.log.events(until=second * 1_000_000 - 1))


def test_a_fork_shares_the_past_and_not_the_future(tmp_path):
    play(CLUSTER, *STEPS, store=tmp_path / "run.db")
    original = k8sim.open(tmp_path / "run.db")
    forked = original.fork("3m", ["delete node n1"])
    assert before(forked, 180) == before(original, 180)
    serving = [sum(pod.serving for pod in pods(run, "5m")) for run in (original, forked)]
    assert serving == [2, 4]
    assert seconds(forked, NodeCordoned) == [540]


def test_a_fork_with_no_steps_is_the_same_run():
    original = play(CLUSTER, *STEPS)
    assert list(original.fork("2m").log.events()) == list(original.log.events())


def test_a_fork_can_skip_the_later_steps_and_run_longer():
    steps = [{"at": "30m", "fail": {"nodes": ["n2"]}}]
    forked = play(CLUSTER, *STEPS).fork("3m", steps, until="1h", skip_later=True)
    assert (seconds(forked, NodeCordoned), seconds(forked, NodeFailed)) == ([], [60, 1800])


def test_a_file_edited_since_the_run_changes_only_the_future(tmp_path):
    original = play(
        [node("n1")], ("1m", "apply -f app.json"), files={"app.json": deployment("web")}
    )
    (tmp_path / "app.json").write_text(json.dumps(deployment("web", 3)))
    forked = original.fork("5m", "apply -f app.json", folder=tmp_path)
    assert (len(pods(forked, "4m")), len(pods(forked))) == (1, 3)


def test_a_step_in_the_past_is_refused():
    with pytest.raises(k8sim.InputError, match="would change the past"):
        play(CLUSTER).fork("5m", [{"at": "1m", "kubectl": "cordon n1"}])


def test_a_past_that_comes_out_differently_is_refused(monkeypatch):
    original = play(CLUSTER, *STEPS)
    monkeypatch.setattr(node_lifecycle, "HEARTBEAT", 3_600_000_000)
    with pytest.raises(k8sim.InputError, match="came out differently"):
        original.fork("5m")


def test_the_command_adds_the_fork_to_the_store(cli):
    play(CLUSTER, *STEPS, store="k8sim.db")
    code, out, _ = cli("fork", "--at", "3m", "--kubectl", "scale deploy/web --replicas=1")
    assert (code, "Run 2 of scenario, forked at 3m" in out) == (0, True)
    assert sum(pod.active for pod in pods(k8sim.open())) == 1
