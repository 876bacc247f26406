import pytest

from k8sim_events.errors import InputError
from k8sim_events.facts.pods import PodCreated
from k8sim_events.facts.workloads import RolloutCompleted, RolloutStalled, RolloutStarted
from k8sim_events.objects.storage import PersistentVolumeClaim
from k8sim_events.objects.workloads import ControllerRevision
from tests.controllers.workload_support import NODES, chain, find, images, moves, patch, script
from tests.support import events, obj, play, pods, seconds, state, workload

RELEASE = "set image sts/db main=db:v2"
DISKS = obj(
    "StorageClass",
    "disks",
    "storage.k8s.io/v1",
    provisioner="disks.example.com",
    volumeBindingMode="WaitForFirstConsumer",
)


def db(replicas=3, **spec):
    return workload("StatefulSet", "db", replicas, spec, startup="10s", shutdown="5s")


def with_disks(**retention):
    claim = {
        "storageClassName": "disks",
        "accessModes": ["ReadWriteOnce"],
        "resources": {"requests": {"storage": "1Gi"}},
    }
    templates = [{"metadata": {"name": "data"}, "spec": claim}]
    return db(volumeClaimTemplates=templates, persistentVolumeClaimRetentionPolicy=retention)


def claims(run, at=None):
    return [claim.name for claim in state(run, at).all(PersistentVolumeClaim)]


def test_pods_come_lowest_first_and_go_highest_first():
    run = play(NODES, ("1m", [db()]), ("3m", "scale sts/db --replicas=1"))
    assert moves(run) == [
        (60, "+db-0"),
        (70, "+db-1"),
        (80, "+db-2"),
        (180, "-db-2"),
        (185, "-db-1"),
    ]


def test_parallel_pods_do_not_wait_and_ordinals_may_start_anywhere():
    run = play(
        NODES,
        ("1m", [db(2, podManagementPolicy="Parallel", ordinals={"start": 5})]),
        ("3m", "scale sts/db --replicas=0"),
    )
    assert moves(run) == [(60, "+db-5"), (60, "+db-6"), (180, "-db-6"), (180, "-db-5")]


def test_an_update_goes_down_to_the_partition_and_lower_pods_come_back_as_they_were():
    run = play(
        [*NODES, db(updateStrategy={"rollingUpdate": {"partition": 1}}, minReadySeconds=7)],
        ("1m", RELEASE),
        ("3m", "delete pod db-0"),
        ("5m", patch("sts/db", updateStrategy={"rollingUpdate": {"partition": 0}})),
    )
    assert moves(run)[:4] == [(60, "-db-2"), (65, "+db-2"), (83, "-db-1"), (88, "+db-1")]
    assert images(run, "4m") == ["v1", "v2", "v2"]
    assert images(run) == ["v2"] * 3
    midway, done = (find(run, "StatefulSet", "db", at).status for at in ("4m", None))
    assert midway.current_revision != midway.update_revision == done.current_revision
    assert seconds(run, RolloutStarted) == [0, 60, 300]
    assert [int(time) for time in seconds(run, RolloutCompleted)] == [0, 106, 323]


def test_on_delete_updates_only_the_pods_that_are_deleted():
    run = play(
        [*NODES, db(updateStrategy={"type": "OnDelete"})],
        ("1m", RELEASE),
        ("2m", "delete pod db-1"),
        until="1h",
    )
    assert images(run) == ["v1", "v2", "v1"]
    assert not events(run, RolloutStalled)


def test_a_pod_that_never_gets_ready_blocks_even_the_undo_until_it_is_deleted():
    run = play(
        [*NODES, db()],
        ("1m", script("sts/db", startup="never")),
        ("15m", "rollout undo sts/db"),
        ("20m", "delete pod db-2"),
        until="30m",
    )
    assert moves(run) == [(60, "-db-2"), (65, "+db-2"), (1200, "-db-2"), (1205, "+db-2")]
    assert seconds(run, RolloutStalled) == [660]
    assert [event.revision for event in events(run, RolloutCompleted)] == [1, 3]


def test_a_pod_on_a_dead_node_is_not_replaced_until_its_object_is_gone():
    home = pods(play([*NODES, db(1)]))[0].node
    run = play(
        [*NODES, db(1)],
        {"at": "1m", "fail": {"nodes": [home]}},
        ("1h", "delete pod db-0 --force --grace-period=0"),
        until="2h",
    )
    assert seconds(run, PodCreated) == [0, 3600]
    assert "NodeFailed" in chain(run, events(run, PodCreated)[-1])


def test_each_pod_gets_its_own_claim_which_outlives_it():
    run = play(
        [*NODES, DISKS, with_disks()], ("1m", "scale sts/db --replicas=1"), ("5m", "delete sts db")
    )
    volume = {"name": "data", "persistentVolumeClaim": {"claimName": "data-db-2"}}
    assert pods(run, "0s")[2].spec.volumes == (volume,)
    assert claims(run) == ["data-db-0", "data-db-1", "data-db-2"]


def test_the_retention_policy_can_delete_claims_with_their_pods():
    run = play(
        [*NODES, DISKS, with_disks(whenScaled="Delete", whenDeleted="Delete")],
        ("1m", "scale sts/db --replicas=1"),
        ("3m", "delete pod db-0"),
        ("5m", "delete sts db"),
    )
    assert claims(run, "4m") == ["data-db-0"]
    assert claims(run) == []


def test_old_revisions_are_trimmed_to_the_history_limit():
    steps = [(f"{n}m", f"set image sts/db main=db:v{n}") for n in range(2, 6)]
    run = play([*NODES, db(1, revisionHistoryLimit=1)], *steps)
    assert [revision.revision for revision in state(run).all(ControllerRevision)] == [4, 5]


def test_a_set_made_again_over_its_orphans_restarts_nothing():
    run = play([*NODES, db()], ("1m", "delete sts db --cascade=orphan"), ("2m", [db()]))
    assert moves(run) == []
    assert {pod.workload for pod in pods(run)} == {"StatefulSet/default/db"}


def test_more_replicas_than_a_run_can_hold_are_refused_at_once():
    with pytest.raises(InputError, match="wants 2,000,000,000 pods; the limit is 1,000,000"):
        play([db()], ("1m", "scale sts/db --replicas=2000000000"))


@pytest.mark.parametrize(("strategy", "first"), [({}, "v2"), ({"type": "RollingUpdate"}, "v1")])
def test_with_no_partition_at_all_a_pod_not_yet_updated_comes_back_as_it_was(strategy, first):
    cluster = [*NODES, db(updateStrategy=strategy)]
    run = play(cluster, ("1m", RELEASE), ("66s", "delete pod db-0"))
    assert images(run, "72s") == [first, "v1", "v2"]
    assert images(run) == ["v2"] * 3
