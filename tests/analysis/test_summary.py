"""The summary that ends a run, and `k8sim export`."""

import csv
import io
import json
import subprocess
import sys
from datetime import timedelta

import polars as pl
import pytest

from k8sim_events.analysis import TABLES
from k8sim_events.analysis.export import for_spreadsheets
from k8sim_events.facts.run import RUN, NoticeRaised
from tests.analysis.script import Script, service
from tests.analysis.test_tables import eventful, job
from tests.support import budget, deployment, node, obj, play, pod


def test_a_quiet_run_says_so():
    assert str(play([node("n1"), deployment("web", 2)]).summary()).splitlines() == [
        "Run 1 of scenario (seed 1): 10m simulated",
        "Loaded 1 Node, 1 Deployment.",
        "Ended with 1 node and 2 pods.",
        "",
        "WORKLOAD         NAMESPACE   FEWEST SERVING   AT END   DOWN   ROOT CAUSE",
        "deployment/web   default     2                2/2      0s",
        "",
        "No workload went down, no step failed and no pod is Pending.",
    ]


def test_the_worst_workloads_come_first_and_a_long_list_is_cut():
    log = Script()
    for number in range(15):
        log.create(node(f"n{number}"))
        log.pod(f"p{number}", log.create(deployment(f"app-{number}")), f"n{number}")
        log.create(service(f"app-{number}", {"app": f"app-{number}"}))
    for number in range(14, 1, -1):
        log.at(20 - number).fail(f"n{number}")
    summary = log.run(100).summary()
    assert [(w.name, w.down_seconds, w.root_cause) for w in summary.workloads[:2]] == [
        ("app-14", 94, "fail n14"),
        ("app-13", 93, "fail n13"),
    ]
    assert "... and 3 more, of which 1 went down" in str(summary)


def test_a_service_is_listed_when_it_alone_went_down():
    run = play(
        [
            node("n1"),
            deployment("web"),
            deployment("green", startup="never"),
            service("front", {"app": "web"}),
        ],
        ("9m", [service("front", {"app": "green"})]),
    )
    found = [(w.kind, w.name, w.down_seconds) for w in run.summary().workloads]
    assert found == [
        ("Deployment", "green", 600),
        ("Service", "front", 60),
        ("Deployment", "web", 0),
    ]


def test_steps_that_fail_or_hang_are_listed_with_what_blocked_them():
    run = play(
        [node("n1"), deployment("web"), budget("web", minAvailable=1)],
        ("1m", "scale deployment/nope --replicas=2"),
        ("2m", "drain n1"),
        ("3m", "rollout restart deployment/web"),
        ("4m", "rollout status deployment/web"),
    )
    missing, drain, status = run.summary().steps
    assert (missing.outcome, missing.at_seconds) == ("failed", 60)
    assert "not found" in missing.message
    assert drain.outcome == "never ended"
    assert drain.blocked_by[0] == (
        "PodDisruptionBudget/default/web, which ends the run with 1 healthy and needs 1"
    )
    assert status.blocked_by == ["the rollout of Deployment/web"]
    assert "is still under way" in str(run.summary())


def test_pending_pods_are_grouped_by_their_reason():
    gated = pod("gated", schedulingGates=[{"name": "example.com/wait"}])
    groups = play([node("n1"), deployment("huge", 3, cpu="9"), gated]).summary().pending
    assert [(group.owner, group.pods) for group in groups] == [
        ("Deployment/default/huge", 3),
        ("Pod/default/gated", 1),
    ]
    assert "1 Insufficient cpu" in groups[0].reason
    assert groups[1].reason == "held by the scheduling gate example.com/wait"


def test_a_quota_that_still_refuses_pods_is_named():
    quota = obj("ResourceQuota", "small", spec={"hard": {"pods": "1"}})
    cluster = [node("n1"), quota, deployment("web", 2)]
    (refusal,) = play(cluster).summary().refusals
    assert "exceeded quota: small" in refusal.message
    assert play(cluster, ("1m", "scale deployment/web --replicas=1")).summary().refusals == []


def test_failed_jobs_come_first():
    run = play([node("n1"), job("fine"), job("broken", exit_code=1, backoffLimit=0)])
    assert [(each.name, each.outcome) for each in run.summary().jobs] == [
        ("broken", "failed"),
        ("fine", "completed"),
    ]
    assert "failed: BackoffLimitExceeded" in str(run.summary())


def test_routing_that_the_figures_leave_out_is_named():
    run = play(
        [
            node("n1"),
            service("agent", {"app": "agent"}, type="NodePort", externalTrafficPolicy="Local"),
        ]
    )
    assert "`externalTrafficPolicy: Local`: Service/default/agent" in str(run.summary())


def test_text_stays_text():
    log = Script()
    log.emit(RUN, NoticeRaised("<script>[red]\x1b[2J"))
    run = log.run(1)
    assert r"<script>[red]\x1b[2J" in str(run.summary())
    assert "<script>" not in run._repr_html_()


def test_a_run_of_bare_pods_is_summed_up_without_polars():
    code = (
        "import sys; from tests.support import *; "
        "print(play([node('n1'), pod('a'), pod('b', cpu='9')]).summary().pending[0].owner, "
        "'polars' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout == "Pod/default/b False\n"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    path = tmp_path_factory.mktemp("stores") / "run.db"
    eventful(path)
    return path


def test_the_summary_of_a_stored_run_as_json(cli, store):
    code, out, _ = cli("summary", "--store", store, "-o", "json")
    assert (code, json.loads(out)["workloads"][0]["name"]) == (0, "huge")


def test_every_table_is_exported_in_both_formats(cli, store):
    for name in TABLES:
        for suffix in ("csv", "parquet"):
            assert cli("export", name, "--store", store, "--out", f"t.{suffix}")[0] == 0
        assert pl.read_csv("t.csv").height == pl.read_parquet("t.parquet").height > 0


def test_seconds_are_written_without_noise():
    table = pl.DataFrame({"at": [timedelta(milliseconds=100), timedelta(seconds=62.1)]})
    assert for_spreadsheets(table).write_csv() == "at_seconds\n0.1\n62.1\n"


def test_csv_has_seconds_and_takes_the_tables_options(cli, store):
    _, out, _ = cli("export", "availability", "--store", store, "--minimum", "3")
    assert {row["downtime_seconds"] for row in csv.DictReader(io.StringIO(out))} == {"600.0"}
    _, out, _ = cli("export", "cost", "--store", store, "--by", "cluster", "--price.n1=6")
    assert next(csv.DictReader(io.StringIO(out)))["cost"] == "1.0"


def test_a_spreadsheet_will_not_run_a_cell():
    table = for_spreadsheets(pl.DataFrame({"text": ["=1+1", " @x", "a=b"], "number": [-1, 0, 1]}))
    assert table.rows() == [("'=1+1", -1), ("' @x", 0), ("a=b", 1)]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["pdos"], "there is no table 'pdos'"),
        (["pods", "--out", "pods.xlsx"], "end the name in .parquet or .csv"),
        (["pods", "--out", "missing/pods.csv"], "cannot be written"),
        (["pods", "--by", "zone"], "--by does not apply to pods"),
    ],
)
def test_a_bad_export_is_refused(cli, store, arguments, complaint):
    code, _, err = cli("export", *arguments, "--store", store)
    assert code == 2
    assert complaint in err
