"""Crashes, failed pulls and their back-off."""

from itertools import pairwise

import pytest

from k8sim_events.durations import MINUTE, SECOND
from k8sim_events.facts.containers import (
    ContainerExited,
    ContainerRestarted,
    ContainerWaiting,
    ImagePulled,
)
from k8sim_events.facts.pods import PodReady
from tests.kubelet.rig import Rig
from tests.support import deployment, events, node, play, pod, pods, seconds, state


def waits(run):
    exits, restarts = seconds(run, ContainerExited), seconds(run, ContainerRestarted)
    return [restart - exit for exit, restart in zip(exits, restarts, strict=False)]


def test_a_crash_loop_backs_off_to_five_minutes():
    web = deployment("web", sim={"run-for": "4s", "exit-code": "1"})
    run = play([node("n1"), web], until="18m")
    assert waits(run) == [1, 10, 20, 40, 80, 160, 300, 300]
    [looping] = pods(run)
    record = looping.containers["main"]
    assert (looping.phase, looping.ready, looping.restarts) == ("Running", False, 8)
    assert (record.waiting_reason, record.exit_code) == ("CrashLoopBackOff", 1)
    assert record.waiting_message.startswith("back-off 5m0s restarting failed container=main")


def test_a_container_that_ran_for_ten_minutes_is_forgiven():
    web = deployment("web", sim={"run-for": "11m", "exit-code": "1"})
    assert waits(play([node("n1"), web], until="40m")) == [1, 1, 1]


@pytest.mark.parametrize(
    ("policy", "code", "phase"),
    [
        ("Never", "0", "Succeeded"),
        ("Never", "1", "Failed"),
        ("OnFailure", "0", "Succeeded"),
        ("OnFailure", "1", "Running"),
        ("Always", "1", "Running"),
    ],
)
def test_the_restart_policy_says_what_follows_an_exit(policy, code, phase):
    job = pod("job", sim={"run-for": "5s", "exit-code": code}, restartPolicy=policy)
    assert [each.phase for each in pods(play([node("n1"), job], until="1m"))] == [phase]


def test_an_image_that_cannot_be_pulled_costs_two_events_in_a_year():
    steps = [("1m", "set image deployment/web main=web:typo")]
    behaviours = [{"image": "web:typo", "pull": "never"}]
    run = play([node("n1"), deployment("web")], *steps, pods=behaviours, until="365d")
    reasons = [each.reason for each in events(run, ContainerWaiting)]
    assert reasons == ["ErrImagePull", "ImagePullBackOff"]
    assert [each.phase for each in pods(run)] == ["Running", "Pending"]


def test_a_node_pulls_one_image_at_a_time_at_the_pace_of_its_size():
    made = [pod(name, startup=None, shutdown=None) for name in "ab"]
    run = play([node("n1")], ("0s", made), pods=[{"image-size": "500M"}])
    assert [later - first for first, later in pairwise([0, *seconds(run, ImagePulled)])] == [12, 12]
    assert [image.size_bytes for image in state(run).nodes["n1"].status.images] == [500e6, 500e6]


def test_setting_a_pods_image_mends_it():
    behaviours = [{"image": "web:v1", "pull": "never"}]
    run = play([node("n1"), pod("web")], ("1m", "set image pod/web main=web:v2"), pods=behaviours)
    assert seconds(run, PodReady) == [61]
    assert pods(run)[0].containers == {}


@pytest.mark.parametrize(("outage", "retry"), [(5, 10), (31, 70), (310, 310), (1000, 1210)])
def test_after_a_registry_outage_the_pull_waits_for_its_next_retry(outage, retry):
    rig = Rig(node("n1"))
    rig.kubelet.fail_pulls("web:*", outage * SECOND, cause=1)
    web = rig.create(pod("web", nodeName="n1"))
    rig.sim.run_through(60 * MINUTE)
    assert (web.started_at, web.containers) == (retry * SECOND, {})


def test_a_crash_from_outside_takes_the_pod_out_until_it_is_ready_again():
    rig = Rig(node("n1"), pod("web", startup="20s", nodeName="n1"))
    web = rig.sim.state.pods["Pod/default/web"]
    rig.kubelet.crash(web, cause=1)
    rig.sim.run_through(20 * SECOND)
    assert (web.serving, web.restarts) == (False, 1)
    rig.sim.run_through(21 * SECOND)
    assert web.serving
