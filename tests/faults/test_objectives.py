import json

import pytest

import k8sim
from k8sim.cli.app import main
from k8sim.objectives import Objective, judge
from tests.support import budget, deployment, node, play

ON_N1, ON_N2 = ({"nodeSelector": {"kubernetes.io/hostname": name}} for name in ("n1", "n2"))
CUT = {"at": "100s", "fail": {"nodes": ["n1"], "for": "19s"}}
CLUSTER = [node("n1"), node("n2"), deployment("web", 2, **ON_N1), deployment("db", 1, **ON_N2)]


@pytest.fixture(scope="module")
def blip():
    """web is down for 20 s of 1,000: 19 s without power, and 1 s to start."""
    return play(CLUSTER, CUT, until="1000s")


def verdict(run, objective):
    (found,) = judge(run, [objective])
    return found


@pytest.mark.parametrize(
    ("objective", "met", "value"),
    [
        ({"availability": "98%"}, True, 0.98),
        ({"availability": 0.981}, False, 0.98),
        ({"availability": 1, "workloads": ["deploy/db"]}, True, 1),
        ({"availability": "1%", "minimum": 2}, False, 0),
        ({"longest-outage": "20s"}, True, 20),
        ({"longest-outage": "19s"}, False, 20),
        ({"longest-outage": 0, "workloads": ["db"]}, True, 0),
        ({"fewest-serving": 1}, False, 0),
        ({"fewest-serving": 1, "workloads": ["default/db"]}, True, 1),
        ({"step": 1, "by": "119s"}, True, 119),
        ({"step": "all", "within": "18s"}, False, 19),
        ({"pending": 0}, True, 0),
    ],
)
def test_an_objective_is_held_against_the_worst_that_it_covers(blip, objective, met, value):
    found = verdict(blip, objective)
    assert (found.met, found.value) == (met, pytest.approx(value))
    assert bool(found.cause) == (not met)


def test_a_failed_objective_names_the_workload_and_the_cause(blip):
    found = verdict(blip, Objective(availability="99.9%"))
    assert found.failing == ["Deployment/default/web"]
    assert found.cause == "fail n1 for 19s, at 1m40s"
    assert blip.log.event(found.cause_seq).subject == "Step/1"


@pytest.mark.parametrize(
    ("objective", "complaint"),
    [
        ({"availability": 0.9, "workloads": ["wbe"]}, "no workload .* 'wbe'"),
        ({"drain": "n1"}, "no drain of 'n1'"),
        ({"rollout": "all"}, "no rollout ever began"),
        ({"step": "upgrade"}, "no step 'upgrade'"),
        ({"availability": 99.9}, "write it as 99.9%"),
        ({"availability": 1, "pending": 0}, "exactly one of"),
        ({"pending": 0, "by": "1m"}, "`by` goes with"),
        ({"longest-outage": "soon"}, "not a duration"),
    ],
)
def test_an_objective_that_is_wrong_or_matches_nothing_is_an_error(blip, objective, complaint):
    with pytest.raises(k8sim.InputError, match=f"objective 1: .*{complaint}"):
        judge(blip, [objective])


def test_a_cluster_with_nothing_to_serve_is_not_available():
    with pytest.raises(k8sim.InputError, match="nothing to measure"):
        judge(play([node("n1"), deployment("web", 0)]), [{"availability": 0.9}])


def test_a_blocked_drain_names_its_budget_and_the_steps_behind_it_never_start():
    drain = {"at": "1m", "name": "drain", "kubectl": "drain n1"}
    after = {"after": "drain", "name": "back", "kubectl": "uncordon n1"}
    run = play([*CLUSTER, budget("web", minAvailable=1)], drain, after)
    stuck, step, never, pending = judge(
        run, [{"drain": "n1"}, {"step": "drain"}, {"step": "back"}, {"pending": 0}]
    )
    assert not any(each.met for each in (stuck, step, never, pending))
    assert "PodDisruptionBudget/default/web" in stuck.cause
    assert "PodDisruptionBudget/default/web" in step.cause
    assert never.measured == "Step/2: not done: never started"
    assert (pending.value, pending.subject) == (1, "Deployment/default/web")
    assert "unschedulable" in pending.cause


def test_a_rollout_that_is_superseded_is_done_when_its_successor_is():
    cluster = [node("n1"), deployment("web", 1, startup="30s")]
    steps = [(at, f"set image deploy/web main=web:{at}") for at in ("60s", "70s")]
    run = play(cluster, *steps, pace="unlimited")
    assert verdict(run, {"rollout": "web", "within": "40s"}).value == 40
    assert not verdict(run, {"rollout": "web", "by": "99s"}).met


def test_a_stalled_rollout_says_why_its_pods_wait():
    run = play(CLUSTER, ("1m", "set resources deploy/web --requests=cpu=9"))
    found = verdict(run, {"rollout": "all"})
    assert (found.met, found.value) == (False, None)
    assert "Insufficient cpu" in found.cause


@pytest.mark.parametrize(
    ("objective", "code"), [({"pending": 0}, 0), ({"longest-outage": "5s"}, 1), ({"drain": "x"}, 2)]
)
def test_the_exit_code_tells_a_failed_objective_from_bad_input(objective, code, tmp_path, capsys):
    stated = {"until": "5m", "cluster": CLUSTER, "timeline": [CUT], "expect": [objective]}
    (tmp_path / "scenario.json").write_text(json.dumps(stated))
    with pytest.raises(SystemExit) as ended:
        main(["run", f"{tmp_path}/scenario.json", "--store", f"{tmp_path}/run.db", "-o", "json"])
    assert ended.value.code == code
    if code < 2:
        assert [each["met"] for each in json.loads(capsys.readouterr().out)["objectives"]] == [
            not code
        ]


def test_the_summary_of_a_stored_run_has_its_verdicts(tmp_path, capsys):
    expect = [{"longest-outage": "5s"}]
    stated = {"until": "5m", "cluster": CLUSTER, "timeline": [CUT], "expect": expect}
    run = k8sim.run(stated, store=tmp_path / "run.db")
    with pytest.raises(SystemExit) as ended:
        main(["summary", "--store", f"{tmp_path}/run.db"])
    assert ended.value.code == 0
    assert "Objectives: 0 of 1 met" in capsys.readouterr().out
    run.info.finished = False
    assert "were not judged: the run did not finish" in run.report(tmp_path / "r.html").read_text()
