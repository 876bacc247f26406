"""Which volume a claim gets, and what becomes of both."""

import pytest

from k8sim_events.errors import InputError
from k8sim_events.facts.run import NoticeRaised, StepFailed
from k8sim_events.facts.volumes import ClaimBound
from k8sim_events.objects.node import ZONE
from tests.support import events, node, play, pod, pods, seconds
from tests.volumes.builders import (
    ZONES,
    claim,
    database,
    storage_class,
    stored,
    using,
    volume,
    zones,
)

PV = "PersistentVolume"


def test_a_claim_takes_the_smallest_volume_that_suits_it():
    volumes = [
        volume("tiny", "1Gi"),
        volume("huge", "1Ti"),
        volume("fair", "8Gi"),
        volume("other-class", "5Gi", storageClassName="slow"),
        volume("read-only", "5Gi", mode="ReadOnlyMany"),
        volume("raw", "5Gi", volumeMode="Block"),
        volume("spoken-for", "5Gi", claimRef={"namespace": "default", "name": "later"}),
    ]
    run = play([node("n1"), *volumes, claim(), claim("later", "1Gi")])
    assert stored(run, "data").spec.volume_name == "fair"
    assert stored(run, "data").status.capacity == {"storage": "8Gi"}
    assert stored(run, "later").spec.volume_name == "spoken-for"
    assert [stored(run, name, PV).status.phase for name in ("fair", "huge")] == [
        "Bound",
        "Available",
    ]


def test_a_claim_can_choose_by_name_or_by_label():
    volumes = [volume("a"), volume("b", labels={"tier": "gold"}), volume("c")]
    claims = [claim("gold", selector={"matchLabels": {"tier": "gold"}}), claim("c", volumeName="c")]
    run = play([node("n1"), *volumes, *claims])
    assert [(each.subject[-1], each.volume) for each in events(run, ClaimBound)] == [
        ("d", "b"),
        ("c", "c"),
    ]


def test_applying_bound_storage_again_changes_nothing():
    storage = [volume("disk"), claim()]
    run = play([node("n1")], ("1s", storage), ("1m", storage))
    assert (len(events(run, ClaimBound)), events(run, StepFailed)) == (1, [])
    assert stored(run, "disk", PV).status.phase == stored(run, "data").status.phase == "Bound"


def test_immediate_provisioning_gives_a_stateful_set_the_allowed_zones_in_turn():
    allowed = [{"matchLabelExpressions": [{"key": ZONE, "values": ["a", "c"]}]}]
    run = play([*ZONES, storage_class(waits=False, allowedTopologies=allowed), database(4)])
    assert "".join(zones(run).values()) in ("acac", "caca")


def test_a_claim_takes_a_default_class_that_comes_later():
    run = play([node("n1"), claim(of=None)], ("1m", [storage_class(waits=False, default=True)]))
    assert seconds(run, ClaimBound) == [60]


@pytest.mark.parametrize(("policy", "phase"), [("Delete", None), ("Retain", "Released")])
def test_a_deleted_claim_outlasts_its_pod_and_then_its_volume_is_reclaimed(policy, phase):
    disk = volume("disk", persistentVolumeReclaimPolicy=policy)
    cluster = [node("n1"), disk, claim(), pod("web", volumes=using("data"))]
    run = play(cluster, ("1m", "delete pvc data --wait=false"), ("2m", "delete pod web"))
    assert stored(run, "data", at="2m").metadata.deletion_timestamp
    assert stored(run, "data") is None
    left = stored(run, "disk", PV)
    assert (left and left.status.phase) == phase


def test_an_ephemeral_volume_comes_and_goes_with_its_pod():
    scratch = {"name": "tmp", "ephemeral": {"volumeClaimTemplate": {"spec": claim()["spec"]}}}
    run = play([*ZONES, storage_class(), pod("web", volumes=[scratch])], ("1m", "delete pod web"))
    assert pods(run, "0s")[0].ready
    made = stored(run, "web-tmp", at="0s").spec.volume_name
    assert stored(run, made, PV, at="0s")
    assert (stored(run, "web-tmp"), stored(run, made, PV)) == (None, None)


def test_a_node_pool_is_taken_to_have_disks_but_bare_nodes_are_not():
    pool = {
        "pool": "main",
        "count": 3,
        "size": {"cpu": 4, "memory": "16Gi"},
        "zones": ["a", "b", "c"],
    }
    run = play([pool, database(3, of=None)])
    assert sorted(zones(run).values()) == ["a", "b", "c"]
    [notice] = events(run, NoticeRaised)
    assert "no default StorageClass" in notice.message
    [waiting] = pods(play([*ZONES, database(of=None)]))
    assert "pod has unbound immediate PersistentVolumeClaims" in waiting.unschedulable


@pytest.mark.parametrize("bound", [False, True])
def test_storage_that_a_dump_left_out_is_taken_to_be_in_the_pods_zone(bound):
    running = pod("old", nodeName="b2", volumes=using("data")) | {"status": {"phase": "Running"}}
    running["metadata"]["uid"] = "1"
    given = claim(volumeName="lost") | {"status": {"phase": "Bound"}}
    given["metadata"]["uid"] = "2"
    steps = ("1m", "delete pod old"), ("2m", [pod("new", volumes=using("data"))])
    run = play([*ZONES, running, *[given] * bound], *steps)
    assert zones(run) == {"new": "b"}
    assert any("lacks claims or volumes" in each.message for each in events(run, NoticeRaised))


@pytest.mark.parametrize(
    "source",
    [
        {"persistentVolumeClaim": "data"},
        {"ephemeral": "yes"},
        {"ephemeral": {"volumeClaimTemplate": {}}},
    ],
)
def test_a_malformed_claim_volume_is_refused(source):
    with pytest.raises(InputError, match="web"):
        play([node("n1"), pod("web", volumes=[{"name": "data", **source}])])
