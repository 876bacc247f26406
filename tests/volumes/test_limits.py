"""Attach limits. The filter itself is held to recordings, in tests/conformance."""

import gzip
from collections import Counter
from pathlib import Path
from random import Random

import pytest

import k8sim
from k8sim.scheduler.plugins.node_volume_limits import NodeVolumeLimits
from k8sim_events.errors import InputError
from k8sim_events.facts.pods import PodBound, PodUnschedulable
from k8sim_events.facts.volumes import VolumeAttached, VolumeDetached
from tests.devices.builders import explained
from tests.node_autoscaler.builders import growth, pool, removals, scaled
from tests.support import deployment, events, node, notices, obj, play, pod, pods, seconds, template
from tests.volumes.builders import EBS, claim, csi_driver, database, storage_class, using, volume

LEFT_OUT = "csi_node_left_out.db.gz"
SCRATCH = [{"name": "tmp", "ephemeral": {"volumeClaimTemplate": {"spec": claim()["spec"]}}}]
FULL = "node(s) exceed max volume count"


def csi_node(name, count):
    drivers = [{"name": EBS, "nodeID": name, "allocatable": {"count": count}}]
    return obj("CSINode", name, "storage.k8s.io/v1", spec={"drivers": drivers})


def limited(count, limit, most=None, **options):
    return pool(count=count, most=most, attach_limits={EBS: limit}, **options)


def all_at_once(replicas, **options):
    made = database(replicas, **options)
    made["spec"]["podManagementPolicy"] = "Parallel"
    return made


def places(run, at=None):
    return sorted(each.node for each in pods(run, at))


@pytest.mark.parametrize(
    "given",
    [[storage_class()], [storage_class(provisioner="kubernetes.io/aws-ebs")], []],
    ids=["by the driver", "by the plugin that it replaced", "assumed"],
)
def test_a_pools_nodes_take_no_more_disks_than_their_limit(given):
    run = play([limited(2, 2), *given, all_at_once(5)])
    assert places(run) == ["", "general-1", "general-1", "general-2", "general-2"]
    assert f"2 {FULL}" in events(run, PodUnschedulable)[-1].message


def test_the_limit_of_another_driver_holds_nothing_back():
    run = play([limited(1, 1), storage_class(provisioner="pd.csi.storage.gke.io"), all_at_once(3)])
    assert places(run) == ["general-1"] * 3


def test_a_disk_keeps_its_slot_until_it_is_detached():
    real = {"startup": None, "shutdown": None}
    cluster = [limited(1, 1), storage_class(), claim("a"), claim("b")]
    first, second = pod("first", volumes=using("a"), **real), pod("second", volumes=using("b"))
    run = play([*cluster, first], ("10s", [second]), ("1m", "delete pod first"))
    [detached], [bound] = events(run, VolumeDetached), events(run, PodBound, "second")
    assert bound.unblocked_by == detached.seq
    assert 65e6 <= detached.time <= bound.time < detached.time + 10e6


@pytest.mark.parametrize(("managed", "victims"), [(False, ["default/old"]), (True, [])])
def test_explain_knows_that_a_victims_disk_would_stay_attached(managed, victims):
    host, high = node("n1"), obj("PriorityClass", "high", "scheduling.k8s.io/v1", value=10)
    if managed:
        key = "volumes.kubernetes.io/controller-managed-attach-detach"
        host["metadata"]["annotations"] = {key: "true"}
    bound = [claim(name, volumeName=name) | {"status": {"phase": "Bound"}} for name in "ab"]
    old = pod("old", volumes=using("a"), nodeName="n1")
    new = pod("new", volumes=using("b"), priorityClassName="high")
    found = explained(host, high, csi_node("n1", 1), volume("a"), volume("b"), *bound, old, new)
    assert found.verdicts[0].victims == victims


def test_waiting_pods_that_share_a_claim_take_one_freed_slot_together():
    cluster = [limited(1, 1), storage_class(), *map(claim, "abc"), pod("a", volumes=using("a"))]
    claims = {"first": "b", "other": "c", "second": "b"}
    waiting = [pod(name, volumes=using(each)) for name, each in claims.items()]
    run = play(cluster, ("10s", waiting), ("1m", "delete pod a"), until="2m")
    assert [each.name for each in pods(run) if each.node] == ["first", "second"]


def test_a_queue_for_slots_is_not_read_through_whenever_one_is_freed(monkeypatch):
    asked, real = [], NodeVolumeLimits.filter
    monkeypatch.setattr(NodeVolumeLimits, "filter", lambda *a: asked.append(1) or real(*a))
    each = template("batch", sim={"run-for": "{mean: 1m}"}, restartPolicy="Never", volumes=SCRATCH)
    spec = {"parallelism": 200, "completions": 200, "template": each}
    job = obj("Job", "batch", "batch/v1", spec=spec)
    run = play([limited(4, 2), storage_class(), job], until="2h")
    assert len(events(run, PodBound)) == 200
    assert len(asked) < 20 * 200


def test_disks_that_were_there_before_the_limit_count_against_it():
    cluster = [node("n1"), storage_class(), all_at_once(2)]
    run = play(cluster, ("1m", [csi_node("n1", 3)]), ("2m", "scale sts/db --replicas=4"))
    assert places(run) == ["", "n1", "n1", "n1"]


def test_the_disks_that_a_dump_leaves_out_count_too():
    running = pod("old", volumes=using("lost"), nodeName="n1") | {"status": {"phase": "Running"}}
    run = play([node("n1"), csi_node("n1", 2), running], ("1m", [all_at_once(2)]))
    assert places(run) == ["", "n1", "n1"]


def test_a_reclaimed_nodes_replacement_has_its_limit():
    cluster = [node("n1"), csi_node("n1", 2), storage_class(), all_at_once(3)]
    reclaim = {"at": "1m", "fail": {"nodes": ["n1"], "kind": "reclaim", "for": "2m"}}
    assert places(play(cluster, reclaim, until="20m")) == ["", "n1-r1", "n1-r1"]


def test_the_autoscaler_learns_of_a_new_nodes_limit_only_once_it_has_joined():
    cluster = [limited(1, 2, most=10), storage_class(), all_at_once(0)]
    run = scaled(cluster, ("1m", "scale sts/db --replicas=6"), until="8m")
    assert growth(run) == [("general", 1), ("general", 1)]
    assert places(run) == [f"general-{number}" for number in (1, 1, 2, 2, 3, 3)]


@pytest.mark.parametrize(("limit", "removed"), [(1, 0), (2, 1)])
def test_the_autoscaler_keeps_a_node_whose_disk_has_no_other_slot(limit, removed):
    run = scaled([limited(2, limit, most=2), storage_class(), all_at_once(2)])
    assert len(removals(run)) == removed


@pytest.mark.parametrize(("stated", "limit"), [({}, 1), ({"attach-limits": {EBS: 2}}, 2)])
def test_a_groups_new_nodes_have_their_models_limit_unless_it_states_one(stated, limit):
    cluster = [node("n1", labels={"role": "db"}), csi_node("n1", 1), storage_class()]
    groups = [{"name": "db", "selector": "role=db", "max": 2, "boot": "1m", **stated}]
    run = scaled([*cluster, all_at_once(4)], groups=groups, until="5m")
    assert places(run) == [""] * (3 - limit) + ["db-2"] * limit + ["n1"]


def test_a_driver_that_attaches_nothing_makes_no_pod_wait_for_a_dead_node():
    cluster = [node("n1"), node("n2"), storage_class(), database()]
    run = play([*cluster, csi_driver(EBS, attachRequired=False)])
    assert not events(run, VolumeAttached)
    assert seconds(play(cluster), VolumeAttached) == [0]


def test_a_dump_that_leaves_out_its_limits_is_told_so_if_anything_has_a_claim():
    dumped = node("n1")
    dumped["metadata"]["annotations"] = {"csi.volume.kubernetes.io/nodeid": '{"ebs":"i-1"}'}
    assert "get csinodes" in notices(play([dumped, database()]))
    assert "get csinodes" not in notices(play([dumped, pod("plain")]))
    assert "get csinodes" not in notices(play([dumped, csi_node("n1", 25), database()]))


def test_get_lists_what_the_nodes_have_published(cli, tmp_path):
    play([limited(1, 25)], store=tmp_path / "run.db")
    _, out, _ = cli("get", "csinodes", "--store", tmp_path / "run.db")
    assert out.split() == ["NAME", "DRIVERS", "AGE", "general-1", "1", "10m"]


def test_a_run_stored_when_csi_nodes_were_left_out_still_forks_without_them(tmp_path):
    """The store has a node with a limit of one disk, and a StatefulSet of two."""
    store = tmp_path / "run.db"
    store.write_bytes(gzip.decompress(Path(__file__).with_name(LEFT_OUT).read_bytes()))
    fork = k8sim.open(store).fork("1m", ["scale sts/db --replicas=3"])
    assert places(fork) == ["n1"] * 3
    assert "CSINode is not simulated" in notices(fork)


def misspelt():
    made = node("n1")
    made["metadata"]["annotations"] = {"sim/attach-limits": "25"}
    return made


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        (limited(1, -1), "attach-limits"),
        (pool(most=None, attach_limits={"a=1,b": 2}), "attach-limits"),
        (misspelt(), "Node/n1: write the annotation sim/attach-limits as"),
        (csi_node("n1", -1), "allocatable.count: Invalid value: -1"),
    ],
)
def test_a_bad_limit_is_refused(given, complaint):
    with pytest.raises(InputError, match=complaint):
        play([given])


@pytest.mark.parametrize("seed", range(8))
def test_through_random_trouble_no_limit_is_passed_and_no_slot_is_left_idle(seed):
    rng = Random(seed)
    high = obj("PriorityClass", "high", "scheduling.k8s.io/v1", value=10)
    urgent = deployment("urgent", 0, volumes=SCRATCH, priorityClassName="high", startup=None)
    actions = [
        lambda: {"kubectl": f"scale sts/db --replicas={rng.randint(0, 12)}"},
        lambda: {"kubectl": f"scale deployment/urgent --replicas={rng.randint(0, 6)}"},
        lambda: {"fail": {"selector": "pool=general", "count": 1, "for": f"{rng.randint(1, 9)}m"}},
        lambda: {"fail": {"selector": "pool=general", "count": 1, "kind": "reclaim", "for": "2m"}},
    ]
    steps = [{"at": f"{rng.randrange(1800)}s", **rng.choice(actions)()} for _ in range(14)]
    cluster = [limited(3, 3), storage_class(), high, urgent, all_at_once(7, startup=None)]
    run = play(cluster, *steps, until="1h", seed=seed)
    for at in {event.time for event in events(run, PodBound)}:
        assert max(Counter(filter(None, places(run, f"{at}us"))).values()) <= 3
    assert len(list(filter(None, places(run)))) == min(9, len(pods(run)))
