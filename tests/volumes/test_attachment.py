"""A disk is on one node at a time."""

import pytest

from k8sim_events.facts.pods import PodStarted
from k8sim_events.facts.volumes import VolumeDetached
from k8sim_events.objects.node import OUT_OF_SERVICE
from tests.support import events, node, play, pod, pods, seconds
from tests.volumes.builders import claim, using, volume


def move(*steps, mode="ReadWriteOnce", **options):
    """A pod on n1 has the disk, and from 70s a pod on n2 wants it."""
    old = pod("old", nodeName="n1", volumes=using("data"), **options)
    new = pod("new", nodeName="n2", volumes=using("data"), **options)
    cluster = [node("n1"), node("n2"), volume("disk", mode=mode), claim(mode=mode), old]
    return play(cluster, ("70s", [new]), *steps, until="20m")


def test_the_second_node_waits_for_the_first_to_let_go():
    run = move(("2m", "delete pod old"), startup=None, shutdown=None)
    waiting = pods(run, "100s")[1].containers["main"]
    assert waiting.waiting_message.startswith('Multi-Attach error for volume "disk"')
    exit_, detach, attach, pull, start = 1, 5, 5, 5, 1
    assert seconds(run, PodStarted, "new") == [120 + exit_ + detach + attach + pull + start]
    assert pods(run)[0].containers == {}


def test_a_shared_volume_keeps_nobody_waiting():
    assert seconds(move(mode="ReadWriteMany"), PodStarted, "new") == [70]


@pytest.mark.parametrize(
    ("outage", "steps", "started", "forced"),
    [
        ("1h", [], 120 + 360, True),
        ("3m", [], 60 + 180, False),
        ("1h", [("3m", f"taint node n1 {OUT_OF_SERVICE}=nodeshutdown:NoExecute")], 180, True),
    ],
)
def test_a_dead_node_keeps_the_disk_for_six_minutes(outage, steps, started, forced):
    failure = {"at": "1m", "fail": {"nodes": ["n1"], "for": outage}}
    run = move(failure, ("2m", "delete pod old --force --grace-period=0"), *steps)
    assert seconds(run, PodStarted, "new") == [started]
    assert [each.forced for each in events(run, VolumeDetached)] == [forced]


def test_a_pod_that_is_stuck_terminating_keeps_its_disk():
    run = move({"at": "1m", "fail": {"nodes": ["n1"]}})
    assert [(each.terminating, each.phase) for each in pods(run)] == [
        (True, "Running"),
        (False, "Pending"),
    ]
