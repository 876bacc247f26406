import pytest

from k8sim.manifests import parse_document
from k8sim_events.facts.containers import ContainerExited
from k8sim_events.views import Cluster, as_json, manifest_of
from tests.support import budget, deployment, events, node, play, pod, state, workload

INIT = [{"name": "setup", "image": "setup:v1"}]
SIDECAR = [{"name": "proxy", "image": "proxy:v1", "restartPolicy": "Always"}]


def cells(run, at, what="pods", *headings):
    (row,) = Cluster.at(run.log, at).get(what).rows()
    return tuple(row[heading] for heading in headings or ("READY", "STATUS", "RESTARTS"))


def test_a_pod_goes_through_kubectls_words():
    made = pod(
        "a", startup=None, shutdown="9s", initContainers=INIT, sim={"init": "20s", "pull": "0s"}
    )
    run = play([node("n1")], ("10s", [made]), ("2m", "delete pod a"))
    assert cells(run, "20s") == ("0/1", "Init:0/1", "0")
    assert cells(run, "1m") == ("1/1", "Running", "0")
    assert cells(run, "2m5s")[1] == "Terminating"
    meta = Cluster.at(run.log, "2m5s")["pod/a"].metadata
    assert (meta.deletion_timestamp - meta.creation_timestamp).seconds == 110 + 30


def test_a_sidecar_counts_among_the_ready():
    assert cells(play([node("n1"), pod("a", initContainers=SIDECAR)]), None)[0] == "2/2"


def test_an_image_that_cannot_be_pulled_shows_as_such():
    run = play([node("n1")], ("10s", [pod("a", startup=None, sim={"pull": "never"})]))
    assert cells(run, "15s") == ("0/1", "ErrImagePull", "0")
    assert cells(run, "5m") == ("0/1", "ImagePullBackOff", "0")


def test_a_crashing_container_shows_its_restarts_and_last_exit():
    run = play([node("n1")], ("10s", [pod("a", sim={"run-for": "4s", "exit-code": "7"})]))
    at = events(run, ContainerExited)[1].time + 5_000_000  # only the first restart comes at once
    assert cells(run, at) == ("0/1", "CrashLoopBackOff", "1 (5s ago)")
    (status,) = Cluster.at(run.log, at)["pod/a"].status.container_statuses
    assert status.last_state.terminated.exit_code == 7


def test_on_a_dead_node_a_pod_is_not_ready_while_its_containers_still_say_so():
    run = play(
        [node("n1"), node("n2"), pod("a", nodeName="n1")], {"at": "1m", "fail": {"nodes": ["n1"]}}
    )
    conditions = Cluster.at(run.log, "3m")["pod/a"].status.conditions
    assert {each.type: each.status for each in conditions}["Ready"] == "False"
    assert cells(run, "3m") == ("1/1", "Running", "0")


def test_a_pod_that_its_kubelet_killed_or_refused_shows_why():
    hog = pod("hog", sim={"usage": "{memory: 17Gi}"})
    run = play([node("n1")], ("10s", [hog, pod("wide", cpu="9", nodeName="n1")]))
    assert [row["STATUS"] for row in Cluster.at(run.log).pods.rows()] == ["Evicted", "OutOfcpu"]


def test_a_deployment_counts_its_pods_in_mid_rollout():
    web = deployment("web", 4, startup="10s", spec={"minReadySeconds": 20})
    run = play([node("n1"), web], ("1m", "set image deploy/web main=web:v2"))
    # One old pod goes and two new ones come. They are Ready at 70s and available at 90s.
    assert (
        Cluster.at(run.log, "80s").get("deploy/web").json()["status"].items()
        >= {
            "replicas": 5,
            "updatedReplicas": 2,
            "readyReplicas": 5,
            "availableReplicas": 3,
            "unavailableReplicas": 2,
        }.items()
    )


def test_a_stateful_set_tells_its_revisions_apart():
    db = workload("StatefulSet", "db", 3, {"updateStrategy": {"rollingUpdate": {"partition": 2}}})
    run = play([node("n1"), db], ("1m", "set image sts/db main=db:v2"))
    status = Cluster.at(run.log)["sts/db"].status
    assert (status.replicas, status.current_replicas, status.updated_replicas) == (3, 2, 1)


def test_a_daemon_set_counts_nodes():
    agent = workload("DaemonSet", "agent", startup="30s")
    run = play([node("n1"), node("n2"), agent], ("1m", "set image ds/agent main=agent:v2"))
    headings = ("DESIRED", "CURRENT", "READY", "UP-TO-DATE", "AVAILABLE")
    assert cells(run, "70s", "ds", *headings) == (2, 2, 1, 1, 1)


@pytest.fixture(scope="module")
def busy():
    odd = node("n2", labels={"a": "1e3", "b": "y", "c": "0o17", "d": "2026-01-01", "e": "null"})
    failed = pod("failed", restartPolicy="Never", sim={"run-for": "4s", "exit-code": "1"})
    done = pod("done", restartPolicy="Never", sim={"run-for": "4s"})
    others = [
        workload("StatefulSet", "db", 2),
        workload("DaemonSet", "agent"),
        pod("big", cpu="99"),
    ]
    cluster = [node("n1"), odd, deployment("web", 2), budget("web", minAvailable=1), *others]
    return play([*cluster, failed, done], ("1m", "set image deploy/web main=web:v2"), until="3m")


EVERYTHING = "nodes,deploy,rs,sts,ds,controllerrevisions,pdb,pods"


def test_json_has_no_nulls_and_spells_out_defaults(busy):
    tree = Cluster.at(busy.log).get("deploy/web").json()
    assert (tree["apiVersion"], tree["kind"]) == ("apps/v1", "Deployment")
    assert tree["spec"]["template"]["spec"]["terminationGracePeriodSeconds"] == 30
    assert ": null" not in Cluster.at(busy.log).get(EVERYTHING).formatted("json")


def test_printed_json_loads_again_as_the_same_cluster(busy):
    before = Cluster.at(busy.log)
    text = before.get(EVERYTHING).formatted("json")
    start = f"{before.state.calendar(before.state.now):%FT%TZ}"
    again = play(["dump.json"], files={"dump.json": text}, until="0s", start=start)
    assert Cluster.at(again.log).get(EVERYTHING).formatted("json").splitlines() == text.splitlines()


def test_yaml_quotes_text_that_would_be_read_as_something_else(busy):
    listing = Cluster.at(busy.log).get("node/n2")
    assert parse_document(listing.formatted("yaml"), "n2.yaml") == listing.json()


def test_changing_a_copy_leaves_the_state_alone(busy):
    then = state(busy)
    for ref in ("Deployment/default/web", "Pod/default/done"):
        before = as_json(then, then.find(ref))
        manifest_of(then, then.find(ref)).metadata.name = "other"
        as_json(then, then.find(ref))["metadata"]["labels"] = {}
        assert as_json(then, then.find(ref)) == before
