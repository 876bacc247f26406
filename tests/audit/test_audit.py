import json
import os
import shlex
from datetime import timedelta

import pytest

import k8sim
from k8sim.audits import auditing
from k8sim.audits.survey import survey_here
from k8sim_events.objects.meta import make_ref
from k8sim_events.objects.node import HOSTNAME, ZONE
from tests.support import budget, deployment, node, obj, pod, template, workload


def on(*names):
    """Prefers these nodes, and so starts there, but may run anywhere."""
    term = {"matchExpressions": [{"key": HOSTNAME, "operator": "In", "values": list(names)}]}
    wish = [{"weight": 100, "preference": term}]
    return {"affinity": {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": wish}}}


def apart(app, *names):
    terms = [{"topologyKey": HOSTNAME, "labelSelector": {"matchLabels": {"app": app}}}]
    rule = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}}
    return {"affinity": rule | (on(*names)["affinity"] if names else {})}


def service(name, **selector):
    return obj("Service", name, spec={"selector": selector, "ports": [{"port": 80}]})


NODES = [node("a1", zone="a"), node("a2", zone="a"), node("b1", zone="b"), node("c1", zone="c")]
SHOP = [
    *NODES,
    deployment("solo", startup="30s", **on("a1")),
    service("solo", app="solo"),
    deployment("zonal", 2, nodeSelector={ZONE: "a"}, **apart("zonal")),
    deployment("twins", 2, **apart("twins", "b1", "c1")),
    deployment("guarded", 2, **apart("guarded", "a2", "c1")),
    budget("guarded", minAvailable=2),
    workload("StatefulSet", "db", 2, **apart("db", "a1", "b1")),
    service("first-db", **{"statefulset.kubernetes.io/pod-name": "db-0"}),
    workload("DaemonSet", "agent"),
    workload("DaemonSet", "gateway", nodeSelector={ZONE: "c"}),
    deployment("cache", volumes=[{"name": "scratch", "emptyDir": {}}], **on("a2")),
    deployment("huge", cpu="64"),
    pod("debug", nodeName="b1"),
    obj(
        "Job",
        "once",
        "batch/v1",
        spec={
            "backoffLimit": 0,
            "template": template("once", restartPolicy="Never", sim={"run-for": "5h"}, **on("c1")),
        },
    ),
]


@pytest.fixture(scope="module")
def shop():
    return k8sim.audit(SHOP, seed=3)


def found(audit, harm, name, action="lose", scope="node"):
    """The finding about `name`, and what it says of it; None if there is none."""
    matches = [
        (finding, effect)
        for finding in audit.findings
        for effect in finding.effects
        if (finding.harm, finding.action, finding.scope) == (harm, action, scope)
        and effect.subject.endswith(f"/{name}")
    ]
    assert len(matches) <= 1
    return matches[0] if matches else None


def assert_borne_out(audit, finding, run):
    """The trial's figures are the tables' own, and it missed no workload that went down."""
    trial = audit.trial_of(finding)
    rows = run.availability(audit.minimum).to_dicts()
    downtime = {make_ref(r["kind"], r["namespace"], r["name"]): r["downtime"] for r in rows}
    outages = [
        make_ref(*row) for row in run.outages(audit.minimum)["kind", "namespace", "name"].rows()
    ]
    told = {effect.subject: effect for effect in trial.effects if effect.serving is not None}
    ends = {make_ref(r["kind"], r["namespace"], r["name"]): r for r in run.replicas().to_dicts()}
    for ref, effect in told.items():
        assert downtime[ref] == timedelta(seconds=effect.down_seconds)
        assert outages.count(ref) == effect.outages
        assert ends[ref]["serving"] == effect.serving
        assert effect.desired in (None, ends[ref]["desired"])
    anyway = {effect.subject for effect in audit.already_broken}
    assert {ref for ref in outages if not ref.startswith("Service/")} <= told.keys() | anyway


def test_a_single_replica_is_down_until_it_is_evicted_and_started_elsewhere(shop):
    finding, effect = found(shop, "down", "solo")
    assert finding.targets == ["a1"]
    assert 40 + 300 + 30 < effect.down_seconds < 60 + 300 + 31
    assert found(shop, "down", "solo", "drain")[1].down_seconds == pytest.approx(30, abs=0.5)


def test_what_cannot_be_placed_again_is_named_with_the_schedulers_reason(shop):
    finding, effect = found(shop, "short", "zonal")
    assert sorted(finding.targets) == ["a1", "a2"]
    assert (effect.serving, effect.desired) == (1, 2)
    assert "1 node(s) didn't match pod anti-affinity rules" in effect.why


def test_a_zone_is_blamed_only_for_what_none_of_its_nodes_does_alone(shop):
    finding, _ = found(shop, "stays-down", "zonal", scope="zone")
    assert finding.title == "Losing zone a takes deployment default/zonal down, with no recovery"
    assert found(shop, "down", "solo", scope="zone") is None
    assert "Deployment/default/solo" in {e.subject for e in shop.trial_of(finding).effects}


def test_a_stateful_pod_is_not_replaced_while_its_node_is_lost(shop):
    assert "stays Terminating" in found(shop, "short", "db")[1].why
    assert found(shop, "short", "db", "drain") is None


def test_a_service_is_named_only_when_it_goes_down_without_its_workload(shop):
    services = {e.subject for t in shop.trials for e in t.effects if "Service" in e.subject}
    assert services == {"Service/default/first-db"}


def test_a_daemon_set_is_a_finding_only_when_it_has_no_pod_left(shop):
    assert found(shop, "stays-down", "gateway")[0].targets == ["c1"]
    assert not any("agent" in e.subject for trial in shop.trials for e in trial.effects)


def test_one_budget_that_blocks_several_drains_is_one_finding(shop):
    finding, effect = found(shop, "drain-blocked", "guarded", "drain")
    assert sorted(finding.targets) == ["a2", "c1"]
    assert "needs 2 healthy pods and has 2" in effect.why
    (drain,) = shop.run(finding).drains().to_dicts()
    assert (drain["outcome"], drain["blocked_by"]) == ("failed", [effect.subject])


def test_what_a_drain_needs_flags_for_and_what_nothing_replaces(shop):
    assert found(shop, "needs-force", "debug", "drain")[0].targets == ["b1"]
    assert found(shop, "pod-lost", "debug")[0].targets == ["b1"]
    assert found(shop, "empty-dir", "cache", "drain")[0].targets == ["a2"]
    assert found(shop, "job-failed", "once")[0].targets == ["c1"]


def test_what_was_broken_before_is_blamed_on_no_fault(shop):
    (broken,) = shop.already_broken
    assert broken.subject == "Deployment/default/huge"
    assert "4 Insufficient cpu" in broken.why
    assert "huge" not in shop.effects()["name"]


def test_workloads_that_one_or_two_nodes_take_down_are_tried_so(shop):
    exposed = {each.workload.split("/")[-1]: each for each in shop.exposures}
    assert (exposed["solo"].nodes, exposed["solo"].recovers) == (("a1",), True)
    assert (exposed["twins"].nodes, exposed["twins"].recovers) == (("b1", "c1"), True)
    assert (exposed["db"].nodes, exposed["db"].recovers) == (("a1", "b1"), False)
    assert "agent" not in exposed


def test_the_worst_comes_first_and_two_nodes_at_once_late(shop):
    order = [(finding.harm, finding.scope == "pair") for finding in shop.findings]
    ranked = [("stays-down", False), ("drain-blocked", False), ("down", False), ("down", True)]
    assert sorted(ranked, key=order.index) == ranked
    assert order[-1] == ("empty-dir", False)


def test_every_figure_is_what_the_tables_say_of_the_findings_scenario(shop):
    assert shop.findings
    for finding in {shop.trial_of(each).target: each for each in shop.findings}.values():
        assert_borne_out(shop, finding, shop.run(finding))


def test_without_fork_the_cluster_is_settled_for_each_trial_to_the_same_end(shop, monkeypatch):
    monkeypatch.setattr(auditing, "survey", lambda *given: survey_here(*given, forking=False))
    assert k8sim.audit(SHOP, seed=3).to_dict() == shop.to_dict()


def test_a_minimum_makes_a_workload_down_with_pods_still_serving():
    audit = k8sim.audit(NODES, deployment("etcd", 3, **apart("etcd")), minimum=2, pairs=0)
    assert [(len(each.nodes), each.down_seconds) for each in audit.exposures] == [(2, None)]
    assert "1 by placement alone" in str(audit)
    audit = k8sim.audit(NODES, deployment("etcd", 3, **apart("etcd")), minimum=3, pairs=0)
    assert len(found(audit, "down", "etcd")[0].targets) == 3
    assert_borne_out(audit, 1, audit.run(1))


def test_the_page_and_the_plot_show_the_findings(shop, tmp_path):
    page = shop.report(tmp_path / "audit.html").read_text()
    assert all(finding.title in page for finding in shop.findings)
    (cells,) = shop.plot().to_dict()["datasets"].values()
    harms = {(cell["fault"], cell["subject"]): cell["harm"] for cell in cells}
    assert harms["drain a2", "budget default/guarded"] == "blocks the drain"
    assert harms["lose zone a", "deployment default/zonal"] == "down, and not back"


def test_a_written_scenario_runs_from_anywhere_with_the_audited_settings(cli, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/nodes.json").write_text(json.dumps(NODES[2:]))
    (tmp_path / "in/base.yaml").write_text(
        "until: 1m\ncluster: [nodes.json]\nflags: {default-unreachable-toleration-seconds: 20}\n"
        "timeline: [{at: 1s, kubectl: delete deployment solo}]"
    )
    (tmp_path / "app.json").write_text(json.dumps(deployment("solo")))

    code, out, _ = cli(
        *shlex.split("audit in/base.yaml -f app.json --seed 7 -o json --scenarios out/deep")
    )

    audit = json.loads(out)
    first = audit["findings"][0]
    assert code == 0
    assert 60 < first["effects"][0]["down_seconds"] < 82
    assert "an audit leaves out the scenario's timeline" in audit["notices"]
    path = tmp_path / first["scenario"]
    os.chdir(path.parent)
    command = path.read_text().splitlines()[1].removeprefix("# To see it: k8sim ")
    _, out, _ = cli(*shlex.split(command), "-o", "json")
    assert json.loads(out)["workloads"][0]["down_seconds"] == first["effects"][0]["down_seconds"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "say what to audit"),
        ("-f app.json", "there are no nodes to lose or drain: the files hold 1 Deployment"),
        ("-f missing.yaml", "missing.yaml"),
        ("-f app.json --watch 5m", "watch must be at least 15m"),
        ("-f app.json --minimum 0", "minimum is 0"),
    ],
)
def test_bad_input_gets_a_message(cli, tmp_path, arguments, message):
    (tmp_path / "app.json").write_text(json.dumps(deployment("solo")))
    code, out, err = cli("audit", *arguments.split())
    assert (code, out) == (2, "")
    assert message in err


def test_nothing_recovers_when_kurl_loses_its_only_control_plane_node(shared_data, tmp_path):
    audit = k8sim.audit(shared_data / "k8s-dumps/kurl-v1.23")
    first = audit.findings[0]
    assert (first.harm, first.targets) == ("control-plane", ["troubleshoot-demo-001"])
    assert "Nothing recovers from losing troubleshoot-demo-001." in str(audit)
    assert "node affinity" in found(audit, "stays-down", "ekc-operator", "drain")[1].why
    paths = zip(audit.findings, audit.write_scenarios(tmp_path), strict=True)
    for finding, path in {audit.trial_of(f).target: (f, path) for f, path in paths}.values():
        assert_borne_out(audit, finding, k8sim.run(path))
    outages = k8sim.run(first.scenario).outages()
    assert outages["ongoing"].all()
    assert "coredns" in outages["name"]


def test_a_written_scenario_holds_no_secret_of_the_one_that_was_audited(tmp_path):
    web = deployment("web")
    web["spec"]["template"]["spec"]["containers"][0]["env"] = [{"name": "A", "value": "marked"}]
    secret = obj("Secret", "db", stringData={"password": "marked"})
    scenario = {
        "until": "1h",
        "cluster": [node("n1"), node("n2"), secret, "web.json"],
        "pods": [{"selector": "app=web", "usage": "usage.csv"}],
        "files": {"web.json": web, "later.json": secret, "usage.csv": "at,cpu\n0s,50m\n"},
    }
    audit = k8sim.audit(scenario=scenario, workers=1)
    first, *_ = paths = audit.write_scenarios(tmp_path)
    assert not any("marked" in path.read_text() for path in paths)
    assert_borne_out(audit, audit.findings[0], k8sim.run(first))


def test_a_workload_that_keeps_crashing_is_never_said_to_stay_down_for_a_fault():
    flaky = deployment("flaky", sim={"run-for": "20s", "exit-code": "1"}, **on("b1"))
    audit = k8sim.audit(NODES[2:], flaky)
    assert [effect.subject for effect in audit.already_broken] == ["Deployment/default/flaky"]
    assert {finding.harm for finding in audit.findings} <= {"down"}
    assert all(finding.targets == ["b1"] for finding in audit.findings)


def test_it_says_that_nothing_goes_down_with_the_clusters_dns():
    found = k8sim.audit(*NODES[:2], deployment("coredns", namespace="kube-system"))
    assert any("coredns" in each and "taken to carry on" in each for each in found.notices)
