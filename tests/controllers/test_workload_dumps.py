"""Workloads that come from a running cluster start as they were."""

import msgspec
import pytest

from k8sim_events.facts.jobs import JobCompleted, JobScheduled, JobStarted
from k8sim_events.facts.workloads import RolloutStarted
from k8sim_events.objects.batch import Job
from k8sim_events.objects.workloads import DaemonSet, Deployment, StatefulSet
from k8sim_events.views import as_json
from tests.controllers.workload_support import NODES, find, images, job, job_spec, moves
from tests.support import deployment, events, obj, play, pods, seconds, state, workload

SERVICES = [
    deployment("web", 3),
    workload("StatefulSet", "db", 3),
    workload("DaemonSet", "agent"),
]


def dump(run, at=None, without=()):
    """As kubectl would print the cluster, with hashes that no template here would give."""
    then = state(run, at)
    records = [r for r in (*then.objects.values(), *then.pods.values()) if r.kind not in without]
    text = msgspec.json.encode([as_json(then, record) for record in records]).decode()
    keys = ("pod-template-hash", "controller-revision-hash")
    hashes = {p.labels[k].split("-")[-1] for p in then.pods.values() for k in keys if k in p.labels}
    for known in sorted(hashes):
        text = text.replace(known, known[::-1])
    return msgspec.json.decode(text)


@pytest.mark.parametrize("without", [(), ("ControllerRevision",)])
def test_nothing_moves_until_a_template_changes(without):
    before = play([*NODES, *SERVICES], ("1m", "rollout restart deploy/web sts/db ds/agent"))
    run = play(
        dump(before, without=without), ("1h", "set image deploy,sts,ds --all main=x:v2"), until="2h"
    )
    assert len(pods(run, "59m")) == 9
    assert min(second for second, _ in moves(run)) == 3600
    assert seconds(run, RolloutStarted) == [3600] * 3
    assert images(run) == ["v2"] * 9


def test_a_canary_behind_a_partition_stays_a_canary():
    db = workload("StatefulSet", "db", 3, {"updateStrategy": {"rollingUpdate": {"partition": 2}}})
    before = play([*NODES, db], ("1m", "set image sts/db main=db:v2"))
    run = play(dump(before), ("1m", "delete pod db-0"))
    assert [name for _, name in moves(run)] == ["-db-0", "+db-0"]
    assert images(run) == ["v1", "v1", "v2"]


def test_a_rollout_that_was_under_way_carries_on():
    before = play(
        [*NODES, deployment("web", 8, startup="30s")], ("1m", "set image deploy/web main=web:v2")
    )
    assert images(play(dump(before, "100s"))) == ["v2"] * 8


@pytest.mark.parametrize("mode", ["NonIndexed", "Indexed"])
def test_a_job_carries_on_without_counting_a_pod_twice(mode):
    before = play(NODES, ("0s", [job(completions=5, completionMode=mode), job("done")]))
    run = play(dump(before, "25s"))
    assert find(run, "Job", "work").status.succeeded == 5
    assert len(moves(run)) == 2
    assert [event.subject for event in events(run, (JobStarted, JobCompleted))] == [
        "Job/default/work"
    ]


def test_a_cron_job_carries_on_from_its_last_run():
    spec = {"schedule": "*/10 * * * *", "jobTemplate": {"spec": job_spec()}}
    before = play([*NODES, obj("CronJob", "tick", "batch/v1", spec=spec)], until="25m")
    run = play(dump(before), until="15m")
    (scheduled,) = events(run, JobScheduled)
    assert state(run).calendar(scheduled.due) == state(before).calendar(30 * 60 * 10**6)
    assert len(state(run).all(Job)) == 3


@pytest.mark.parametrize(
    ("bundle", "replicas", "daemon_sets", "jobs"),
    [
        ("online-boutique.yaml", 12, 0, 0),
        ("kube-prometheus", 6, 1, 0),
        ("argocd-ha-namespace-install.yaml", 14, 0, 0),
        ("ingress-nginx-cloud.yaml", 1, 0, 2),
        ("bookinfo.yaml", 6, 0, 0),
        ("cockroachdb-statefulset.yaml", 3, 0, 0),
        ("cassandra", 3, 0, 0),
    ],
)
def test_published_bundles_run_to_their_replica_counts(
    shared_data, bundle, replicas, daemon_sets, jobs
):
    pool = {"count": 3, "size": {"cpu": "4", "memory": "16Gi"}}
    run = play([pool, str(shared_data / "k8s-manifests" / bundle)], until="1h")
    end = state(run)
    wanted = sum(w.spec.replicas for kind in (Deployment, StatefulSet) for w in end.all(kind))
    assert (wanted, len(end.all(DaemonSet)), len(events(run, JobStarted))) == (
        replicas,
        daemon_sets,
        jobs,
    )
    serving = [p for p in end.pods.values() if p.serving and not p.workload.startswith("Job/")]
    assert len(serving) == replicas + 3 * daemon_sets
