"""A pod that is applied at 0s pulls nothing and starts at 1s. Its probes count from 0s."""

import pytest

from k8sim_events.errors import InputError
from k8sim_events.facts.containers import ContainerExited, ContainerRestarted
from k8sim_events.facts.pods import PodFinished, PodReady, PodUnready
from k8sim_events.facts.probes import PodHung, ProbeFailed
from k8sim_events.facts.workloads import RolloutStalled
from tests.support import deployment, events, node, notices, play, pod, pods, seconds

HTTP = {"httpGet": {"path": "/", "port": 80}}
UNSCRIPTED = {"startup": None, "shutdown": None}


def probed(manifest, **probes):
    """Each probe is given by its kind, as the fields that it has besides an httpGet."""
    spec = manifest["spec"].get("template", manifest)["spec"]
    for kind, fields in probes.items():
        asks = {} if fields.keys() & {"tcpSocket", "httpGet"} else HTTP
        spec["containers"][0][f"{kind}Probe"] = asks | fields
    return manifest


def start(behaviour, *steps, spec=None, until="10m", **probes):
    app = probed(pod("web", **UNSCRIPTED, **(spec or {})), **probes)
    scripts = [{"pull": "0s", **behaviour}]
    return play([node("n1")], ("0s", [app]), *steps, pods=scripts, until=until)


def hang(at, **more):
    return {"at": at, "fail": {"kind": "hang", "selector": "app=web", **more}}


def verdicts(run):
    return [(event.time / 1e6, event.probe) for event in events(run, ProbeFailed)]


def serving(run, *times):
    return [pods(run, at)[0].serving for at in times]


@pytest.mark.parametrize(
    ("answers", "probes", "ready"),
    [
        ("1s", {"readiness": {}}, 2),
        ("12s", {"readiness": {}}, 20),
        ("12s", {"readiness": {"periodSeconds": 2, "successThreshold": 3}}, 18),
        ("12s", {"readiness": {"initialDelaySeconds": 30}}, 40),
        ("29s", {"readiness": {}, "liveness": {}}, 30),
        ("95s", {"startup": {"failureThreshold": 30}, "liveness": {}}, 100),
        ("12s", {"startup": {"periodSeconds": 7}, "readiness": {}}, 14),
    ],
)
def test_it_is_ready_at_the_first_probe_that_it_answers(answers, probes, ready):
    run = start({"answers-after": answers}, **probes)
    assert seconds(run, PodReady) == [ready]
    assert not events(run, ContainerExited)


@pytest.mark.parametrize(("up", "expected"), [("2s", [(91, "Liveness")]), ("10s", [])])
def test_failures_add_up_through_a_respite_that_no_probe_falls_in(up, expected):
    flapping = hang("62s", flap={"down": "14s", "up": up}, **{"for": "1m"})
    assert verdicts(start({}, flapping, until="92s", liveness={})) == expected


@pytest.mark.parametrize("kind", ["liveness", "startup"])
def test_one_that_is_slower_than_its_probe_allows_is_restarted_for_ever(kind):
    run = start(
        {"answers-after": "45s"}, until="5m", readiness={"failureThreshold": 9}, **{kind: {}}
    )
    assert verdicts(run) == [(time, kind.title()) for time in (30, 60, 100, 150, 220)]
    assert seconds(run, ContainerRestarted) == [32, 71, 121, 191]
    assert {(e.exit_code, e.reason) for e in events(run, ContainerExited)} == {(143, "Error")}
    assert not events(run, PodReady)
    said = str(run.at().describe("pod/web"))
    assert f"{kind.title()} probe failed: it does not answer yet" in said
    assert f"Container main failed {kind} probe, will be restarted" in said
    assert "CrashLoopBackOff" in said


def test_a_slow_release_stalls_its_rollout_and_why_names_the_probe():
    web = probed(deployment("web", 2, **UNSCRIPTED), readiness={}, liveness={})
    slow = [{"image": "web:v2", "answers-after": "1m"}]
    run = play(
        [node("n1"), web], ("1m", "set image deploy/web main=web:v2"), pods=slow, until="15m"
    )
    assert len(events(run, RolloutStalled)) == 1
    assert run.availability()["availability"].item() == 1
    assert "failed its liveness probe 3 times" in str(run.why("deployment/web"))


def test_with_no_readiness_probe_it_is_ready_before_it_serves_and_a_rollout_loses_requests():
    run = start({"answers-after": "40s"})
    assert pods(run, "2s")[0].ready
    assert serving(run, "2s", "40s", "41s") == [False, False, True]
    slow = [{"image": "web:v2", "answers-after": "40s", "pull": "0s"}]
    release = ("1m", "set image deploy/web main=web:v2")
    run = play([node("n1"), deployment("web", **UNSCRIPTED)], release, pods=slow)
    assert run.availability()["availability"].item() == pytest.approx(1 - 40 / 600)


def test_one_that_never_answers_only_stays_unready_if_no_probe_kills():
    run = start({"answers-after": "never"}, until="365d", readiness={})
    assert verdicts(run) == [(30, "Readiness")]
    assert "failed its readiness probe" in str(run.why("pod/web"))


def test_a_hang_stops_it_serving_at_once_and_each_probe_notices_in_its_own_time():
    probes = {"readiness": {"periodSeconds": 5}, "liveness": {"timeoutSeconds": 4}}
    run = start({}, hang("62s"), **probes)
    assert serving(run, "61s", "62s") == [True, False]
    assert verdicts(run) == [(65 + 10 + 1, "Readiness"), (70 + 20 + 4, "Liveness")]
    assert seconds(run, PodUnready) == [76, 95]
    assert seconds(run, PodReady) == [2, 97]
    assert "hung" in str(run.why("pod/web"))


def test_a_probe_that_outlasts_its_period_delays_the_next():
    run = start({}, hang("62s"), liveness={"periodSeconds": 5, "timeoutSeconds": 20})
    assert verdicts(run) == [(65 + 3 * 20, "Liveness")]


@pytest.mark.parametrize(("length", "unready", "back"), [("15s", [], 77), ("42s", [91], 120)])
def test_a_passing_hang_is_forgotten_or_takes_its_successes_to_undo(length, unready, back):
    run = start({}, hang("62s", **{"for": length}), readiness={"successThreshold": 2})
    assert seconds(run, PodUnready) == unready
    assert seconds(run, PodReady)[1:] == [back]
    assert not events(run, ContainerExited)


@pytest.mark.parametrize("probes", [{}, {"liveness": {"tcpSocket": {"port": 80}}}])
def test_nobody_notices_a_hang_without_a_probe_that_needs_an_answer(probes):
    run = start({}, hang("1m"), until="365d", **probes)
    assert [(each.ready, each.serving, each.restarts) for each in pods(run)] == [(True, False, 0)]
    assert ("tcpSocket probe" in notices(run)) == bool(probes)


def test_a_release_that_hangs_by_itself_does_so_after_each_restart():
    run = start({"hangs-after": "2m"}, until="5m", liveness={})
    assert seconds(run, PodHung) == [121, 273]


@pytest.mark.parametrize(("probe", "end"), [({}, 121), ({"terminationGracePeriodSeconds": 5}, 96)])
def test_one_that_ignores_sigterm_is_killed_after_the_grace(probe, end):
    run = start({"shutdown": "never"}, hang("62s"), spec={"restartPolicy": "Never"}, liveness=probe)
    assert [(e.time / 1e6, e.exit_code) for e in events(run, PodFinished)] == [(end, 137)]


def test_a_hung_task_does_not_finish_until_it_is_released():
    task = {"restartPolicy": "Never"}
    run = start({"run-for": "2m"}, hang("1m", **{"for": "4m"}), spec=task)
    assert seconds(run, PodFinished) == [300]


def test_a_hung_pod_does_not_serve_just_because_its_node_is_back():
    cut = {"at": "2m", "fail": {"kind": "partition", "nodes": ["n1"], "for": "2m"}}
    run = start({}, hang("1m", **{"for": "5m"}), cut)
    assert pods(run, "5m")[0].ready
    assert serving(run, "5m", "6m") == [False, True]


def test_a_control_plane_that_was_down_hears_of_the_failed_probe_when_it_is_back():
    down = {"at": "1m", "fail": {"kind": "control-plane", "for": "3m"}}
    run = start({}, down, hang("70s"), readiness={})
    assert seconds(run, PodUnready) == [240]


def test_the_starting_cluster_is_up_if_it_ever_could_be_and_its_probes_are_out_of_step():
    web = probed(deployment("web", 8, **UNSCRIPTED), readiness={}, liveness={})
    mostly = {"distribution": "exponential", "mean": "20s"}
    run = play([node("n1"), web], hang("1m"), pods=[{"answers-after": mostly}], until="100s")
    assert all(each.serving for each in pods(run, "0s"))
    noticed = {time for time, probe in verdicts(run) if probe == "Readiness"}
    assert len(noticed) == 8
    assert 81 <= min(noticed) < max(noticed) < 91
    run = play([node("n1"), web], pods=[{"answers-after": "1m"}])
    assert run.availability()["availability"].item() == 0


@pytest.mark.parametrize(("name", "ready"), [("http", [2]), ("web", [])])
def test_a_probe_of_a_port_name_that_the_container_lacks_never_passes(name, ready):
    app = probed(pod("web", **UNSCRIPTED), readiness={"httpGet": {"port": "http"}})
    app["spec"]["containers"][0]["ports"] = [{"name": name, "containerPort": 80}]
    run = play([node("n1")], ("0s", [app]), pods=[{"pull": "0s"}])
    assert seconds(run, PodReady) == ready
    assert ("has no port named http" in str(run.why("pod/web"))) == (not ready)


def test_startup_still_fixes_when_it_is_ready_and_the_later_of_the_two_settings_wins():
    app = probed(pod("web", startup="2m"), liveness={})
    run = play([node("n1")], ("0s", [app]), pods=[{"answers-after": "never"}])
    assert seconds(run, PodReady) == [120]
    assert "give `answers-after` in its place" in notices(run)


def test_startup_and_answers_after_do_not_go_together():
    with pytest.raises(InputError, match=r"Pod/web: .*give either `startup`"):
        play([pod("web", sim={"answers-after": "5s"})])
