import k8sim
from k8sim_events.facts.control_plane import ControlPlaneFailed, ControlPlaneRecovered
from k8sim_events.facts.nodes import NodeConditionChanged
from k8sim_events.facts.pods import (
    PodBound,
    PodCreated,
    PodFinished,
    PodRemoved,
    PodTaintEvicted,
    PodUnready,
)
from k8sim_events.facts.run import StepFailed, StepSucceeded
from tests.faults.builders import control_plane, downtime, strike, web_on_n1
from tests.support import deployment, events, node, notices, play, pod, pods, seconds

OUTAGE = {"kind": "control-plane", "for": "200s"}
"""From 100 to 300 s."""


def cut(at, *names, **more):
    return {"at": at, "fail": {"nodes": names, **more}}


def span(run):
    return seconds(run, ControlPlaneFailed) + seconds(run, ControlPlaneRecovered)


def test_pods_serve_on_and_kubectl_is_refused():
    run = strike(web_on_n1(), OUTAGE, ("200s", "scale deploy/web --replicas=0"))
    assert (span(run), downtime(run), len(pods(run))) == ([100, 300], [], 1)
    assert "connection to the server was refused" in events(run, StepFailed)[0].message


def test_a_node_that_dies_meanwhile_gets_a_full_grace_period_afterwards():
    run = strike(web_on_n1(), OUTAGE, cut("110s", "n1"))
    [noticed] = seconds(run, NodeConditionChanged)[2:]
    assert 350 <= noticed <= 355
    [(start, length, cause)] = downtime(run)
    assert (start, round(start + length - noticed, 1), cause) == (110, 310.1, "fail n1")


def test_tolerations_start_again():
    run = strike(web_on_n1(), OUTAGE, cut("10s", "n1"))
    assert seconds(run, PodTaintEvicted) == [600]
    assert downtime(run) == [(10, 600, "fail n1")]


def test_a_rebooted_kubelet_cannot_learn_of_its_pods():
    run = strike(web_on_n1(), OUTAGE, cut("110s", "n1", **{"for": "5s"}))
    assert downtime(run) == [(110, 200, "fail n1 for 5s")]


def test_a_crashed_container_is_restarted_and_gets_requests_all_the_while():
    crash = {"kind": "crash", "selector": "app=web", "count": 1}
    cluster = [node("n1"), deployment("web", 2, startup="9s")]
    run = strike(cluster, OUTAGE, {"at": "150s", "fail": crash})
    assert seconds(run, PodUnready) == []
    assert run.availability().select("availability", "success").row(0) == (1, 0.995)


def test_a_container_that_is_still_down_is_reported_on_the_return():
    run = strike(web_on_n1(), OUTAGE, {"at": "295s", "fail": {"kind": "crash", "selector": "app"}})
    assert (seconds(run, PodUnready), downtime(run)) == ([300], [(295, 11, "crash app")])


def test_what_pods_did_meanwhile_is_reported_on_the_return():
    job = pod("job", sim={"run-for": "150s"}, restartPolicy="Never")
    cluster = [node("n1"), job, pod("leaving", shutdown="20s")]
    run = strike(
        cluster, OUTAGE, ("90s", "delete pod leaving"), ("95s", [deployment("web", startup="10s")])
    )
    assert seconds(run, PodFinished) == seconds(run, PodRemoved) == [300]
    assert seconds(run, StepSucceeded, "Step/2") == [300]
    assert [outage[:2] for outage in downtime(run)] == [(95, 205)]


def test_a_controller_and_the_scheduler_stop_in_mid_stride():
    steps = ("99s", "scale deploy/web --replicas=100"), {"at": "100s", "fail": OUTAGE}
    run = play([node("n1", 64), deployment("web")], *steps)
    for times in (seconds(run, PodCreated), seconds(run, PodBound)):
        assert (len(times), [time for time in times if 100 < time < 300]) == (100, [])
        assert times[-1] >= 300


def test_etcd_bears_the_loss_of_one_node_of_three_and_not_of_two():
    cluster = [*web_on_n1(), *control_plane(3)]
    run = play(cluster, cut("10s", "cp1"), cut("100s", "cp2", **{"for": "200s"}))
    assert span(run) == [100, 310]
    [failed] = events(run, ControlPlaneFailed)
    assert failed.reason == "1 of 3 etcd pods serve, and it takes 2"


def test_one_api_server_is_enough():
    cluster = control_plane(3, ["kube-apiserver"])
    run = play(cluster, cut("10s", "cp1", "cp2"), cut("100s", "cp3", kind="partition"))
    assert span(run) == [100]


def test_a_control_plane_that_cannot_be_seen_is_said_to_carry_on():
    run = play(control_plane(1, []), cut("10s", "cp1"))
    assert span(run) == []
    assert any("taken to carry on" in notice for notice in run.summary().notices)


def test_nothing_recovers_when_a_dump_loses_its_only_control_plane_node(shared_data):
    cluster = [str(shared_data / "k8s-dumps/kurl-v1.23")]
    timeline = [cut("1m", "troubleshoot-demo-001")]
    run = k8sim.run({"until": "1h", "cluster": cluster, "timeline": timeline})
    assert span(run) == [60]
    assert max(event.time for event in run.log.events()) == 60e6
    assert run.outages()["ongoing"].all()


def test_a_run_names_each_shortcut_of_an_outage_only_if_it_took_it():
    hog = {"at": "150s", "fail": {"kind": "memory-hog", "selector": "app=web", "memory": "17Gi"}}
    steps = {
        "elect a leader": cut("150s", "n2"),
        "Step 2 was under way": ("90s", "wait pod --all --for=delete --timeout=1m"),
        "eviction for node pressure": hog,
    }
    assert notices(strike(web_on_n1(), OUTAGE, ("90s", "cordon n2"))) == ""
    for words, step in steps.items():
        (told,) = notices(strike(web_on_n1(), OUTAGE, step)).splitlines()
        assert words in told
