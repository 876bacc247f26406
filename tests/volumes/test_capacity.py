"""Storage that runs out. The filter itself is held to recordings, in tests/conformance."""

from k8sim.controllers.volumes.capacity import Capacities
from k8sim_events.facts.pods import PodBound, PodUnschedulable
from k8sim_events.objects.node import HOSTNAME, ZONE
from tests.support import events, node, notices, obj, play, pod, pods, seconds
from tests.volumes.builders import claim, csi_driver, database, storage_class, stored, using

DRIVER = [storage_class(provisioner="topolvm.io"), csi_driver("topolvm.io", storageCapacity=True)]
CRAMPED = "node(s) did not have enough free storage"


def report(name, size, **more):
    body = {"storageClassName": "disk", "nodeTopology": {"matchLabels": {HOSTNAME: name}}}
    return obj("CSIStorageCapacity", name, "storage.k8s.io/v1", capacity=size, **body, **more)


def left(run, name, at=None):
    found = stored(run, name, "CSIStorageCapacity/default", at)
    return found.capacity, found.maximum_volume_size


def test_volumes_use_up_what_each_node_reported():
    reports = [report("n1", "12Gi", maximumVolumeSize="8Gi"), report("n2", "6Gi")]
    run = play([node("n1"), node("n2"), *DRIVER, *reports, database(4)])
    assert sorted(each.node for each in pods(run)) == ["", "n1", "n1", "n2"]
    assert f"2 {CRAMPED}" in events(run, PodUnschedulable)[-1].message
    assert [left(run, "n1"), left(run, "n2")] == [("2Gi", "2Gi"), ("1Gi", None)]


def test_a_deleted_volume_makes_room_for_a_waiting_pod():
    cluster = [node("n1"), *DRIVER, report("n1", "6Gi"), claim("a"), pod("a", volumes=using("a"))]
    late = ("10s", [claim("b", "4Gi"), pod("b", volumes=using("b"))])
    run = play(cluster, late, ("1m", "delete pod a"), ("2m", "delete pvc a"))
    assert seconds(run, PodBound, "Pod/default/b") == [120]
    assert left(run, "n1") == ("2Gi", None)


def test_two_claims_that_fit_only_one_at_a_time_leave_their_pod_pending():
    claims = [claim("a"), claim("b"), pod("both", volumes=using("a", "b"))]
    run = play([node("n1"), *DRIVER, report("n1", "6Gi"), *claims])
    assert CRAMPED in pods(run)[0].unschedulable
    assert [stored(run, name).status.phase for name in "ab"] == ["Bound", "Pending"]


def test_a_reclaimed_nodes_replacement_reports_as_much_as_it_did_at_first():
    reclaim = {"at": "1m", "fail": {"nodes": ["n1"], "kind": "reclaim", "for": "2m"}}
    cluster = [node("n1"), *DRIVER, report("n1", "6Gi"), database()]
    run = play(cluster, reclaim, ("10m", [claim("b"), pod("b", volumes=using("b"))]), until="11m")
    assert {each.name: each.node for each in pods(run)} == {"db-0": "", "b": "n1-r1"}


def test_a_driver_that_comes_without_its_reports_is_taken_to_have_room():
    run = play([node("n1"), *DRIVER, database()])
    assert pods(run)[0].node == "n1"
    assert "no CSIStorageCapacity from topolvm.io" in notices(run)


def test_a_driver_that_is_installed_later_has_no_room_until_it_reports():
    run = play([node("n1")], ("1m", [*DRIVER, database()]), ("2m", [report("n1", "6Gi")]))
    assert seconds(run, PodBound) == [120]


def test_a_report_that_is_made_anew_covers_only_its_new_nodes():
    moved = report("n1", "6Gi") | {"nodeTopology": {"matchLabels": {HOSTNAME: "n2"}}}
    run = play(
        [node("n1"), node("n2"), *DRIVER, report("n1", "1Gi"), database()],
        ("1m", "delete csistoragecapacity n1"),
        ("2m", [moved]),
    )
    assert [(e.time / 1e6, e.node) for e in events(run, PodBound)] == [(120, "n2")]


def test_a_new_volume_has_no_other_node_of_its_zone_looked_up_again(monkeypatch):
    asked, covering = [], Capacities.covering

    def counting(*args):
        asked.append(args)
        return covering(*args)

    monkeypatch.setattr(Capacities, "covering", counting)
    zonal = report("a", "100Gi") | {"nodeTopology": {"matchLabels": {ZONE: "a"}}}
    nodes = [node(f"n{number}", zone="a") for number in range(50)]
    run = play([*nodes, *DRIVER, zonal, database(21)])
    assert sum(each.serving for each in pods(run)) == 20
    assert len(asked) == 50 + 20
