"""How long a pod takes to start, run and stop."""

import pytest

from k8sim_events.facts.containers import ImagePulled, InitContainerPassed
from k8sim_events.facts.pods import PodBound, PodFinished, PodReady, PodRemoved, PodStarted
from k8sim_events.facts.run import NoticeRaised
from tests.support import events, node, obj, play, pod, pods, seconds, state, template


def plain(name="web", container=None, **spec):
    """A pod without annotations."""
    made = pod(name, startup=None, shutdown=None, **spec)
    made["spec"]["containers"][0] |= container or {}
    return made


def since_bind(run, kind, subject=""):
    return [time - seconds(run, PodBound)[0] for time in seconds(run, kind, subject)]


def test_an_annotated_pod_runs_at_once_and_counts_its_run_from_ready():
    job = pod("job", startup="20s", sim={"run-for": "15s", "exit-code": "3"}, restartPolicy="Never")
    run = play([node("n1")], ("10s", [job]))
    assert since_bind(run, PodStarted) == [0]
    assert since_bind(run, PodReady) == [20]
    assert since_bind(run, PodFinished) == [35]
    assert [(each.phase, each.exit_code) for each in pods(run)] == [("Failed", 3)]


@pytest.mark.parametrize(("shutdown", "removed"), [("8s", 68), ("5m", 90), ("never", 90)])
def test_shutdown_is_capped_by_the_grace_period(shutdown, removed):
    run = play([node("n1"), pod("web", shutdown=shutdown)], ("1m", "delete pod web"))
    assert seconds(run, PodRemoved) == [removed]


def test_a_second_deletion_with_less_grace_cuts_the_shutdown_short():
    steps = ("1m", "delete pod web --wait=false"), ("62s", "delete pod web --grace-period=5")
    run = play([node("n1"), pod("web", shutdown="never")], *steps)
    assert seconds(run, PodRemoved) == [67]


def test_the_starting_cluster_is_up_at_once_but_never_is_never():
    run = play([node("n1"), pod("slow", startup="5m"), pod("bad", startup="never"), plain()])
    assert {each.name: each.ready for each in pods(run, "0s")} == {
        "slow": True,
        "bad": False,
        "web": True,
    }
    assert not state(run).pods["Pod/default/bad"].ready


def test_without_annotations_the_first_pod_on_a_node_waits_for_its_image():
    run = play([node("n1")], ("10s", [plain("a", app="web")]), ("60s", [plain("b", app="web")]))
    assert seconds(run, ImagePulled) == [15]
    assert seconds(run, PodReady) == [16, 61]
    assert [image.names for image in state(run).nodes["n1"].status.images] == [("web:v1",)]


def test_init_containers_sidecars_and_probes_add_up():
    probe = {"tcpSocket": {"port": 80}, "initialDelaySeconds": 12, "periodSeconds": 5}
    sidecar = {"name": "proxy", "image": "web:v1", "restartPolicy": "Always"}
    inits = [
        {"name": "migrate", "image": "web:v1"},
        sidecar | {"startupProbe": {"tcpSocket": {"port": 1}, "initialDelaySeconds": 10}},
    ]
    web = plain(container={"readinessProbe": probe | {"successThreshold": 2}}, initContainers=inits)
    run = play([node("n1")], ("10s", [web]), pods=[{"init": "30s"}])
    # Periods count from the bind: the sidecar's delay is over at 46 s, and the app's at 63 s.
    assert since_bind(run, InitContainerPassed) == [5 + 30, 50]
    assert since_bind(run, PodStarted) == [51]
    assert since_bind(run, PodReady) == [65 + 5]


@pytest.mark.parametrize(
    ("delays", "ready"),
    [
        ({"readinessProbe": 0}, 7),
        ({"readinessProbe": 10}, 20),
        ({"startupProbe": 0}, 10),
        ({"startupProbe": 0, "readinessProbe": 3}, 10),
        ({"startupProbe": 0, "readinessProbe": 5}, 20),
    ],
)
@pytest.mark.parametrize("behaviours", [[], [{"answers-after": "1s"}]])
def test_a_container_that_starts_after_6s_waits_for_its_probes_turn(delays, ready, behaviours):
    probes = {
        name: {"tcpSocket": {"port": 80}, "initialDelaySeconds": delay}
        for name, delay in delays.items()
    }
    run = play([node("n1")], ("13s", [plain(container=probes)]), pods=behaviours)
    assert since_bind(run, PodReady) == [ready]


@pytest.mark.parametrize(
    "hook", [{"sleep": {"seconds": 15}}, {"exec": {"command": ["/bin/sh", "-c", "sleep 15"]}}]
)
def test_a_pre_stop_sleep_delays_the_removal(hook):
    web = plain(container={"lifecycle": {"preStop": hook}})
    run = play([node("n1"), web], ("1m", "delete pod web"))
    assert seconds(run, PodRemoved) == [76]
    assert not events(run, NoticeRaised)


def test_a_pre_stop_hook_of_unknown_length_takes_no_time_and_is_named():
    web = plain(container={"lifecycle": {"preStop": {"httpGet": {"port": 80}}}})
    run = play([node("n1"), web], ("1m", "delete pod web"))
    assert seconds(run, PodRemoved) == [61]
    assert any("preStop hook" in each.message for each in events(run, NoticeRaised))


@pytest.mark.parametrize(("startup", "ends"), [(None, [60]), ("1s", [])])
def test_a_job_with_no_run_time_takes_a_minute_unless_it_is_scripted_and_says_so(startup, ends):
    pods = template("b", startup=startup, shutdown=None, restartPolicy="Never")
    run = play([node("n1"), obj("Job", "batch", "batch/v1", spec={"template": pods})])
    assert seconds(run, PodFinished) == ends
    assert any("Job/default/batch" in each.message for each in events(run, NoticeRaised))


def test_the_active_deadline_ends_a_pod_that_keeps_crashing():
    web = pod("web", sim={"run-for": "5s", "exit-code": "1"}, activeDeadlineSeconds=100)
    run = play([node("n1"), web])
    assert [(e.time, e.reason) for e in events(run, PodFinished)] == [(100e6, "DeadlineExceeded")]
