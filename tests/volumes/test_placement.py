"""Where a pod's volumes let it run."""

import pytest

from k8sim_events.facts.pods import PodBound
from k8sim_events.objects.node import OUT_OF_SERVICE, ZONE
from k8sim_events.objects.storage import PersistentVolume
from tests.support import node, notices, obj, play, pod, pods, seconds, state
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


@pytest.mark.parametrize(
    ("provisioner", "parameters", "reach"),
    [
        ("pd.csi.storage.gke.io", {"type": "pd-ssd"}, 1),
        ("pd.csi.storage.gke.io", {"replication-type": "regional-pd"}, 2),
        ("disk.csi.azure.com", {"skuName": "Premium_ZRS"}, 3),
    ],
)
def test_a_class_can_ask_for_a_disk_in_several_zones(provisioner, parameters, reach):
    run = play([*ZONES, storage_class(provisioner=provisioner, parameters=parameters), database()])
    assert len({each.labels[ZONE] for each in reaching(run)}) == reach


def test_a_drivers_registered_topology_is_believed_over_its_name():
    racks = [node(f"n{i}", zone="a", labels={"rack": f"r{i // 2}"}) for i in range(4)]
    driver = {"name": "ceph.example.com", "nodeID": "id", "topologyKeys": ["rack"]}
    registered = [
        obj("CSINode", f"n{i}", "storage.k8s.io/v1", spec={"drivers": [driver]}) for i in range(4)
    ]
    run = play([*racks, *registered, storage_class(provisioner="ceph.example.com"), database()])
    assert [each.name for each in reaching(run)] in (["n0", "n1"], ["n2", "n3"])
    assert not notices(run)


def reaching(run):
    """The nodes that can use the run's only volume."""
    [made], nodes = state(run).all(PersistentVolume), state(run).nodes.values()
    return [each for each in nodes if not made.reach or made.reach.matches(each.name, each.labels)]


def test_an_ephemeral_claim_that_a_quota_refused_is_made_when_there_is_room():
    quota = obj("ResourceQuota", "one", spec={"hard": {"persistentvolumeclaims": "1"}})
    scratch = {"name": "tmp", "ephemeral": {"volumeClaimTemplate": {"spec": claim()["spec"]}}}
    cluster = [node("n1"), storage_class(), quota, claim("other")]
    run = play(cluster, ("10s", [pod("web", volumes=[scratch])]), ("20s", "delete pvc other"))
    assert [pods(run, at)[0].node for at in ("19s", "40s")] == ["", "n1"]
    assert "exceeded quota" in notices(run)


def test_the_recycle_policy_is_named():
    assert "Recycle" in notices(play([volume("old", persistentVolumeReclaimPolicy="Recycle")]))
