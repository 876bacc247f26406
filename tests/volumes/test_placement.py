"""Where a pod's volumes let it run."""

import pytest

from k8sim_events.facts.pods import PodBound
from k8sim_events.objects.node import OUT_OF_SERVICE, ZONE
from tests.support import node, play, pod, pods, seconds
from tests.volumes.builders import ZONES, claim, database, storage_class, using, volume, zones

STATIC = storage_class(provisioner="kubernetes.io/no-provisioner")


def web(name="web", **options):
    return pod(name, volumes=using("data"), **options)


@pytest.mark.parametrize(
    ("storage", "why"),
    [
        ([], 'persistentvolumeclaim "data" not found'),
        ([claim()], "pod has unbound immediate PersistentVolumeClaims"),
        ([claim(), STATIC], "6 node(s) didn't find available persistent volumes to bind"),
        (
            [claim(), volume("far", zone="z")],
            "6 node(s) didn't match PersistentVolume's node affinity",
        ),
        ([claim(), volume("far", labels={ZONE: "z"})], "6 node(s) had no available volume zone"),
    ],
)
def test_a_pod_without_a_usable_volume_says_why(storage, why):
    [waiting] = pods(play([*ZONES, *storage, web()]))
    assert waiting.unschedulable.startswith(f"0/6 nodes are available: {why}.")


@pytest.mark.parametrize(
    ("early", "late"),
    [
        ([volume("disk")], claim()),
        ([claim()], volume("disk")),
        ([claim(), STATIC], volume("disk")),
        ([claim()], storage_class()),
    ],
)
def test_a_waiting_pod_is_woken_by_what_it_lacked(early, late):
    assert seconds(play([*ZONES, *early, web()], ("1m", [late])), PodBound) == [60]


def test_a_zone_label_can_name_several_zones_and_spares_nodes_without_one():
    storage = [claim(), volume("regional", labels={ZONE: "x__b"})]
    assert zones(play([*ZONES, *storage, web()])) == {"web": "b"}
    assert pods(play([node("bare"), *storage, web()]))[0].node == "bare"


def test_two_pods_at_once_do_not_count_on_the_same_volume():
    made = [pod(name, volumes=using(name)) for name in "xyz"]
    storage = [STATIC, volume("one", zone="a"), volume("two", zone="c"), *map(claim, "xyz")]
    assert sorted(zones(play([*ZONES, *storage], ("1s", made))).values()) == ["", "a", "c"]


def test_a_pod_with_two_claims_needs_a_node_that_reaches_two_volumes():
    volumes = [volume("a", zone="a"), volume("b1", zone="b"), volume("b2", zone="b")]
    cluster = [
        *ZONES,
        STATIC,
        *volumes,
        claim("x"),
        claim("y"),
        pod("web", volumes=using("x", "y")),
    ]
    assert zones(play(cluster)) == {"web": "b"}


def test_a_new_disk_is_made_where_the_class_allows():
    allowed = [{"matchLabelExpressions": [{"key": ZONE, "values": ["c"]}]}]
    run = play([*ZONES, storage_class(allowedTopologies=allowed), database(3)])
    assert set(zones(run).values()) == {"c"}


@pytest.mark.parametrize(
    ("provisioner", "homes"),
    [("rancher.io/local-path", []), ("ebs.csi.aws.com", ["a2"]), ("efs.csi.aws.com", ["a2", "b1"])],
)
def test_the_provisioner_decides_how_far_a_pod_can_move(provisioner, homes):
    def can_move_to(name):
        cluster = [node("a1", zone="a"), storage_class(provisioner=provisioner), database()]
        run = play(cluster, ("1s", [node(name, zone=name[0])]), ("1m", "drain a1"))
        return pods(run)[0].node == name

    assert [name for name in ("a2", "b1") if can_move_to(name)] == homes


def test_a_stateful_set_whose_disk_is_in_a_dead_zone_stays_pending():
    run = play(
        [*ZONES, volume("disk", zone="a"), database()],
        {"at": "1m", "fail": {"selector": f"{ZONE}=a", "for": "1h"}},
        ("3m", f"taint nodes a1 a2 {OUT_OF_SERVICE}=nodeshutdown:NoExecute"),
        ("62m", f"taint nodes a1 a2 {OUT_OF_SERVICE}-"),
        until="2h",
    )
    assert "4 node(s) didn't match PersistentVolume's" in pods(run, "1h")[0].unschedulable
    assert (zones(run), pods(run)[0].ready) == ({"db-0": "a"}, True)


def test_a_read_write_once_pod_claim_serves_one_pod_at_a_time():
    storage = [volume("disk", mode="ReadWriteOncePod"), claim(mode="ReadWriteOncePod")]
    run = play([*ZONES, *storage, web("first"), web("second")], ("1m", "delete pod first"))
    assert "6 node(s) unavailable due to PersistentVolumeClaim" in pods(run, "0s")[1].unschedulable
    assert seconds(run, PodBound) == [0, 61]


def test_a_more_important_pod_preempts_the_holder_of_a_read_write_once_pod_claim():
    storage = [volume("disk", mode="ReadWriteOncePod"), claim(mode="ReadWriteOncePod")]
    urgent = web("urgent", priorityClassName="system-cluster-critical")
    run = play([*ZONES, *storage, web("holder"), pod("bystander")], ("1m", [urgent]))
    assert [(each.name, each.ready) for each in pods(run)] == [
        ("bystander", True),
        ("urgent", True),
    ]
