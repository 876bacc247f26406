"""The other tables, on cases worked out on paper."""

import polars as pl
import pytest
from pytest import approx

import k8sim
from k8sim_events.analysis import TABLES, Runs, compare
from k8sim_events.errors import InputError
from k8sim_events.facts.containers import PodDisplaced, UsageChanged
from k8sim_events.facts.nodes import NodeDeleted
from k8sim_events.facts.objects import Annotated
from k8sim_events.facts.pods import (
    PodBound,
    PodCreated,
    PodDeleted,
    PodFinished,
    PodPreempted,
    PodRemoved,
    PodStarted,
    PodTaintEvicted,
    PodUnschedulable,
)
from tests.analysis.script import ONE_CORE, Script, rows, service, shape
from tests.support import budget, deployment, node, obj, play, template

GIB = 2**30


def job(name, exit_code=0, **spec):
    sim = {"run-for": "30s", "exit-code": str(exit_code)}
    pods = template(name, startup="0s", sim=sim, restartPolicy="Never")
    return obj("Job", name, "batch/v1", spec={"template": pods, **spec})


def eventful(store=None):
    """A run with a row in every table."""
    return play(
        [
            node("n1", zone="a"),
            node("n2", zone="b"),
            deployment("web", 2),
            deployment("huge", cpu="9"),
            service("web", {"app": "web"}),
            budget("web", minAvailable=1),
            job("batch"),
        ],
        ("1m", "drain n1"),
        load=[{"workload": "deployment/web", "rate": 10}],
        store=store,
    )


def test_empty_tables_keep_their_schema():
    empty, full = Script().run(10), eventful()
    for name in TABLES:
        assert not full.table(name).is_empty(), name
        assert empty.table(name).schema == full.table(name).schema, name
        assert pl.Null not in full.table(name).schema.values(), name


def test_a_store_gives_the_same_tables_as_memory(tmp_path):
    live = eventful()
    eventful(tmp_path / "run.db")
    stored = k8sim.open(tmp_path / "run.db")
    for name in TABLES:
        assert stored.table(name).to_dicts() == live.table(name).to_dicts(), name
    assert stored.summary() == live.summary()


def test_events_are_flat_and_can_be_asked_for_by_type():
    log = Script()
    log.create(node("a"))
    log.at(5).emit(log.pod("p", node="a"), PodDeleted("kubectl"))
    run = log.run(10)
    columns = ("time", "type", "kind", "namespace", "name", "node", "cause", "data")
    assert rows(run.events("PodTerminating"), *columns) == [
        (5, "PodDeleted", "Pod", "default", "p", "a", 1, '{"by":"kubectl"}')
    ]
    assert rows(run.events().filter(type="NodeJoined"), "namespace", "name") == [(None, "a")]
    with pytest.raises(InputError, match="'PodExploded' is not a type"):
        run.events("PodExploded")


def test_pods_that_share_a_name_have_a_row_each():
    log = Script()
    log.create(node("a"))
    pod = log.at(1).pod("p", spec=shape("250m", priority=7))
    log.at(3).bind(pod, "a")
    log.at(4).start(pod)
    log.at(8).emit(pod, PodFinished(exit_code=0))
    log.at(9).emit(pod, PodDeleted("kubectl"))
    log.emit(pod, PodRemoved())
    log.emit(log.pod("p"), PodUnschedulable("no room"))
    table = log.run(20).pods()
    assert rows(table, "created", "bound", "ready", "finished", "removed", "waited") == [
        (1, 3, 4, 8, 9, 2),
        (9, None, None, None, None, 11),
    ]
    assert rows(
        table, "node", "phase", "cpu_millis", "priority", "end_reason", "pending_reason"
    ) == [
        ("a", "Succeeded", 250, 7, "Completed", None),
        (None, "Pending", 1000, 0, None, "no room"),
    ]


def test_a_pod_of_a_dump_keeps_its_past():
    log = Script()
    log.create(node("a"))
    log.emit("Pod/default/old", PodCreated(ONE_CORE, since=-100_000_000))
    log.emit("Pod/default/old", PodBound(node="a", since=-90_000_000))
    log.emit("Pod/default/old", PodStarted(since=-80_000_000))
    log.at(20).emit("Pod/default/old", PodPreempted("Pod/default/vip"))
    run = log.run(30)
    assert rows(run.pods(), "created", "waited", "end_reason") == [(-100, 10, "Preempted")]
    assert rows(run.evictions(), "by", "work_lost") == [("Pod/default/vip", 100)]
    assert run.waits().is_empty()


def test_nodes_count_overlapping_faults_as_one_failure():
    log = Script()
    log.create(node("a", cpu="1500m", zone="z", labels={"pool": "spot"}))
    log.pod("p", node="a")
    log.at(10).fail("a")
    log.at(15).fail("a", "network")
    log.at(20).recover("a")
    log.at(30).recover("a", "network")
    log.at(50).fail("a")
    log.at(55).emit("Node/a", NodeDeleted())
    columns = ("zone", "pool", "cpu_millis", "deleted", "failures", "downtime", "pods_bound")
    assert rows(log.run(100).nodes(), *columns) == [("z", "spot", 1500, 55, 2, 25, 1)]


def test_a_failure_that_takes_no_time_still_counts():
    log = Script()
    log.create(node("a"))
    log.at(10).fail("a")
    log.recover("a")
    assert rows(log.run(100).nodes(), "failures", "downtime") == [(1, 0)]


def test_resources_that_are_requested_used_and_stranded():
    log = Script()
    log.create(node("a", cpu=4, memory="8Gi", room={"example.com/gpu": "2"}))
    pod = log.at(20).pod("p", node="a", spec=shape("1", "6Gi", **{"example.com/gpu": "1"}))
    log.at(60).emit(pod, UsageChanged({"cpu": 200, "memory": GIB}))
    log.at(80).emit(pod, PodFinished(exit_code=0))
    run = log.run(100)
    # A quarter of the memory is free, which is enough for one of the three free cores.
    cpu = ("time", "requested_millis", "used_millis", "stranded_millis")
    assert rows(run.resources(), *cpu) == [
        (0, 0, 0, 0),
        (20, 1000, 1000, 2000),
        (60, 1000, 200, 2000),
        (80, 0, 0, 0),
    ]
    assert run.resources("node", "memory")["requested_bytes"].max() == 6 * GIB
    assert run.resources("node", "pods")["requested_units"].to_list() == [0, 1, 0]
    assert rows(run.utilisation(), "resource", "requested", "used") == [
        ("cpu", approx(0.15), approx(0.11)),
        ("memory", approx(0.45), approx(0.325)),
        ("example.com/gpu", approx(0.3), approx(0.3)),
    ]
    with pytest.raises(InputError, match="no node has the label 'zoen'"):
        run.utilisation("zoen")
    with pytest.raises(InputError, match="no node or pod has the resource 'gpu'"):
        run.resources(resource="gpu")


def test_nodes_are_grouped_by_any_label_however_their_size_is_spelt():
    log = Script()
    log.create(node("a", labels={"machine": "big"}, room={"cpu": 2, "memory": 1e9}))
    log.create(obj("Node", "b", status={"allocatable": {"cpu": 0.5}}))
    run = log.run(10)
    assert rows(run.resources("machine"), "label", "allocatable_millis") == [
        (None, 500),
        ("big", 2000),
    ]
    assert run.nodes()["memory_bytes"].to_list() == [10**9, 0]


def test_a_run_of_no_length_has_counts_but_no_shares():
    run = play([node("n1"), deployment("web", 2)], until="0s")
    assert rows(run.availability(), "availability", "fewest_serving") == [(None, 2)]
    assert all(isinstance(run.table(name), pl.DataFrame) for name in TABLES)


def test_waits_count_the_pods_that_are_still_waiting():
    log = Script().at(0)
    log.create(node("a"))
    quick, slow, stuck = (log.pod(name) for name in ("quick", "slow", "stuck"))
    log.at(1).bind(quick, "a")
    for pod in (slow, stuck):
        log.emit(pod, PodUnschedulable("no room"))
    log.at(9).bind(slow, "a")
    run = log.run(20)
    assert rows(run.queue(), "time", "waiting", "unschedulable") == [
        (0, 3, 0),
        (1, 2, 2),
        (9, 1, 1),
    ]
    assert rows(run.waits("priority"), "pods", "still_waiting", "mean", "p50", "p99") == [
        (3, 1, 10, 9, 20)
    ]
    assert rows(run.pending(), "reason", "pods", "longest", "oldest") == [
        ("no room", 1, 20, "stuck")
    ]


def test_work_is_lost_from_the_start_until_the_node_died():
    log = Script()
    log.create(node("a"))
    log.create(node("b"))
    doomed = log.at(5).pod("doomed", node="a", spec=shape("2"))
    greedy = log.pod("greedy", node="b")
    log.at(15).fail("a")
    log.at(40).emit(doomed, PodTaintEvicted("unreachable"))
    log.at(45).step("leak").emit(greedy, PodDisplaced(reason="Evicted"))
    columns = ("name", "how", "work_lost", "cpu_seconds_lost", "root_cause")
    assert rows(log.run(50).evictions(), *columns) == [
        ("doomed", "TaintEvicted", 10, 20, "fail a"),
        ("greedy", "Displaced", 40, 40, "leak"),
    ]


def test_skew_counts_the_empty_zones():
    log = Script()
    for name in "abc":
        log.create(node(name, zone=name))
    web = log.create(deployment("web", 3))
    for number, name in enumerate("aab"):
        log.pod(f"web-{number}", web, name)
    log.at(10).emit("Node/c", NodeDeleted())
    log.at(20).emit("Pod/default/web-0", PodDeleted("kubectl"))
    assert rows(log.run(30).skew(), "time", "most", "fewest", "skew") == [
        (0, 2, 0, 2),
        (10, 2, 1, 1),
        (20, 1, 1, 0),
    ]


def priced():
    log = Script()
    for name in "abc":
        log.create(node(name, labels={"pool": "spot" if name == "c" else "base"}))
    log.emit("Node/a", Annotated({"sim/price": "0.5"}))
    log.at(3600).emit("Node/a", Annotated({"sim/price": "1.5"}))
    log.emit("Node/c", NodeDeleted())
    return log


def test_cost_follows_prices_and_says_what_has_none():
    run = priced().run(7200)
    columns = ("pool", "node_hours", "cost", "unpriced_hours")
    assert rows(run.cost("pool"), *columns) == [("base", 4, 2, 2), ("spot", 1, None, 1)]
    assert run.cost(prices={"spot": 0.1, "b": 2})["cost"].to_list() == [2, 4, 0.1]
    assert run.cost("cluster", prices=2)["cost"].item() == 10


def test_a_price_that_means_nothing_is_refused():
    log = priced()
    with pytest.raises(InputError, match="instance type or pool 'sopt'"):
        log.run(7200).cost(prices={"sopt": 1})
    log.emit("Node/b", Annotated({"sim/price": "$3"}))
    with pytest.raises(InputError, match=r"node b: '\$3' is not a price"):
        log.run(7200).cost()


def test_rollouts_complete_stall_and_supersede_each_other():
    spec = {"strategy": {"type": "Recreate"}, "progressDeadlineSeconds": 60}
    run = play(
        [node("n1"), deployment("web", 2, spec=spec, startup="10s", shutdown="5s")],
        ("1m", "set image deployment/web main=web:v2"),
        ("2m", "set image deployment/web main=web:v3"),
        ("2m8s", [deployment("web", 2, spec=spec, startup="never")]),
        pace="unlimited",
    )
    table = run.rollouts()
    assert rows(table, "start", "length", "outcome", "fewest_serving") == [
        (60, 15, "completed", 0),
        (120, 8, "superseded", 0),
        (128, 472, "stalled", 0),
    ]
    assert table["root_cause"][0] == "kubectl set image deployment/web main=web:v2"


def test_a_drain_names_the_budget_and_the_pods_that_held_it_up():
    run = play(
        [node("n1"), deployment("web", 2), deployment("free"), budget("web", minAvailable=1)],
        ("1m", "drain n1 --timeout=2m"),
        ("4m", [node("n2")]),
        ("5m", "drain n1"),
    )
    (survivor,) = [pod.name for pod in run.at("200s").state.pods.values() if pod.node]
    columns = ("start", "outcome", "pods", "evicted", "refused", "blocked_by", "pods_left")
    assert rows(run.drains(), *columns) == [
        (60, "failed", 3, 2, 1, ["PodDisruptionBudget/default/web"], [f"default/{survivor}"]),
        (300, "completed", 1, 1, 0, [], []),
    ]


def test_jobs_have_completion_times_instead_of_availability():
    jobs = [job("twice", completions=2), job("broken", exit_code=1, backoffLimit=0)]
    run = play([node("n1")], ("1m", jobs), ("9m50s", [job("late")]))
    assert sorted(rows(run.jobs(), "name", "outcome", "length", "succeeded", "failed")) == [
        ("broken", "failed", approx(30, abs=3), 0, 1),
        ("late", "running", 10, 0, 0),
        ("twice", "completed", approx(60, abs=5), 2, 0),
    ]
    assert run.availability().is_empty()


def down_from(seconds, *names):
    log = Script()
    log.create(node("a"))
    for name in names:
        log.pod(name, log.create(deployment(name)), "a")
    log.at(seconds).fail("a")
    return log.run(100)


def test_many_runs_make_one_table():
    early, late = down_from(20, "web"), down_from(70, "web")
    assert rows(Runs([early, late]).outages(), "run", "start") == [(1, 20), (2, 70)]
    named = Runs({"early": early, "late": late})
    assert rows(named.availability(minimum=2), "run", "downtime") == [("early", 100), ("late", 100)]


def test_two_runs_side_by_side():
    table = compare(down_from(20, "web"), down_from(70, "web", "new"))
    assert rows(table, "name", "availability_a", "availability_b", "downtime_change") == [
        ("new", None, approx(0.7), None),
        ("web", approx(0.2), approx(0.7), -50),
    ]
    same = down_from(100, "web")
    assert compare(same, same)["nines_change"].item() == 0
    assert compare(same, same, "cost", by="cluster", prices=36)["cost_b"].item() == approx(1)
    with pytest.raises(InputError, match="do not pair up"):
        compare(same, same, "events")


def test_a_run_shows_the_cluster_and_its_causes():
    run = down_from(20, "web")
    assert [run.at(time).state.pods["Pod/default/web"].serving for time in ("19s", "20s")] == [
        True,
        False,
    ]
    assert "fail a" in str(run.why("node/a"))
    assert repr(run) == "<Run 1 of script: seed 0, 1m40s>"
