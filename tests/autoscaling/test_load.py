import gzip
from datetime import timedelta

import pytest

import k8sim
from k8sim.scenario.load import load_inputs
from k8sim_events.durations import HOUR, MINUTE, SECOND
from k8sim_events.errors import InputError
from k8sim_events.facts.containers import ContainerExited, UsageChanged
from k8sim_events.facts.pods import PodUnready
from tests.autoscaling.builders import NODE, autoscaler, load, rescales, web
from tests.support import deployment, events, node, play, pods, seconds


def cpu(run, at):
    return sorted(pod.current_usage["cpu"] for pod in pods(run, at) if pod.serving)


def curve(text=None, **options):
    files = {} if text is None else {"load.csv": text}
    return load_inputs({"until": "1h", "load": load(**options), "files": files}).loads[0].curve


def steps(found):
    return [(time / SECOND, rate) for time, rate in zip(found.times, found.rates, strict=True)]


def lose_half(**options):
    outage = {"at": "1m", "fail": {"nodes": ["n2"], "for": "2m"}}
    steady = load(rate=60, idle={"cpu": "5m"}, **options)
    return play([NODE, node("n2", cpu=64), web(4)], outage, load=steady)


def test_dead_pods_lose_their_share_until_they_are_noticed_and_then_the_rest_take_it():
    run = lose_half()
    usages = [cpu(run, at) for at in ("0s", "1m", "2m", "4m")]
    assert usages == [[155] * 4, [155] * 2, [305] * 2, [155] * 4]
    total, noticed = run.requests().row(0, named=True), seconds(run, PodUnready)[0]
    assert total["unserved"] == pytest.approx(30 * (noticed - 60))
    assert total["served_share"] == pytest.approx(run.availability()["success"].item())


def test_with_retries_the_rest_take_the_load_at_once():
    run = lose_half(retries=True)
    assert [cpu(run, at) for at in ("0s", "1m", "4m")] == [[155] * 4, [305] * 2, [155] * 4]
    assert run.requests()["unserved"].item() == 0


def test_what_passes_the_cpu_limit_is_throttled_and_unserved():
    run = play([NODE, web(2, {"cpu": "300m"})], load=load(("0s", 10), ("1m", 100), ("3m", 10)))
    assert [(pod.usage["cpu"], pod.throttled_millis) for pod in pods(run, "2m")] == [(300, 200)] * 2
    assert run.load().select("rate", "served", "serving").rows() == [
        (10, 10, 2),
        (100, 60, 2),
        (10, 10, 2),
    ]
    total = run.requests().row(0, named=True)
    assert (total["requests"], total["unserved"]) == (100 * 120 + 10 * 480, 40 * 120)
    assert total["short_for"] == timedelta(minutes=2)
    assert "4,800 (28.6%), over 2m" in str(run.summary())


@pytest.mark.parametrize(
    ("options", "served", "used"),
    [({"capacity": 25}, 50, 250), ({}, 200, 1000), ({"cost": {"cpu": "250u"}}, 1000, 125)],
)
def test_without_a_limit_a_pod_is_held_by_its_capacity_or_its_node(options, served, used):
    run = play([node("n1", cpu=2), web()], load=load(rate=1000, **options))
    assert run.load()["served"].to_list() == [served]
    assert cpu(run, "1m") == [used] * 2


def test_pods_share_a_busy_node_by_their_requests_and_take_what_a_modest_one_leaves():
    cluster = [node("n1", cpu=4), web(1), deployment("hog", 1, cpu="600m"), deployment("calm", 1)]
    behaviours = [
        {"selector": "app=hog", "usage": {"cpu": 100}},
        {"selector": "app=calm", "usage": {"cpu": "400m"}},
    ]
    run = play(
        cluster,
        ("2m", "scale deployment/hog --replicas=0"),
        load=load(("0s", 50), ("1m", 200), ("3m", 500)),
        pods=behaviours,
    )
    assert cpu(run, "30s") == [400, 500, 3100]
    assert cpu(run, "90s") == [400, 900, 2700]
    assert cpu(run, "150s") == [400, 2000]
    assert cpu(run, "4m") == [400, 3600]
    assert run.load()["served"].to_list() == [50, 90, 200, 360]


def test_with_no_pod_serving_nothing_is_served_from_the_workloads_creation_on():
    run = play([NODE], ("5m", [web(startup="30s")]), load=load(rate=10))
    assert run.requests().select("requests", "unserved").row(0) == (3000, 300)


def test_memory_that_follows_the_load_can_kill_the_survivors():
    cluster = [NODE, node("n2", cpu=64), web(2, {"memory": "100Mi"})]
    outage = {"at": "1m", "fail": {"nodes": ["n2"]}}
    run = play(cluster, outage, load=load(rate=120, cost={"memory": "1Mi"}), until="2m")
    assert seconds(run, ContainerExited)[0] == seconds(run, PodUnready)[0] > 100
    assert {event.reason for event in events(run, ContainerExited)} == {"OOMKilled"}


def test_no_pod_runs_out_of_memory_while_the_starting_cluster_is_sized():
    heavy = load(rate=80, cost={"cpu": "10m", "memory": "2Mi"})
    assert not events(
        play([NODE, web(1, {"memory": "100Mi"}), autoscaler()], load=heavy), ContainerExited
    )
    assert seconds(play([NODE, web(1, {"memory": "100Mi"})], load=heavy), ContainerExited)[0] == 0


@pytest.mark.parametrize("replicas", [100, 800])
def test_starting_many_pods_takes_a_bounded_number_of_usage_events_for_each(replicas):
    grow = ("1m", f"scale deployment web --replicas={replicas}")
    roomy = node("n1", cpu=64_000, memory="1Ti", room={"pods": "800"})
    run = play([roomy, web()], grow, load=load(rate=100 * replicas))
    assert cpu(run, "3m") == [1000] * replicas
    assert len(events(run, UsageChanged)) < 25 * replicas


@pytest.mark.parametrize("nodes", [5, 40])
def test_on_busy_nodes_too_the_usage_events_of_a_pod_do_not_grow_with_the_cluster(nodes):
    grow = ("1m", f"scale deployment web --replicas={10 * nodes}")
    cluster = [*(node(f"n{number}", cpu=2) for number in range(nodes)), web()]
    run = play(cluster, grow, load=load(rate=1000 * nodes))
    assert cpu(run, "3m") == [200] * 10 * nodes
    assert len(events(run, UsageChanged)) < 25 * 10 * nodes


def test_the_others_usage_falls_as_soon_as_a_pod_joins_them():
    steps = [(f"{60 + 2 * n}s", f"scale deployment web --replicas={3 + n}") for n in range(2)]
    run = play([NODE, web()], *steps, load=load(rate=120))
    assert [cpu(run, at) for at in ("61s", "63s")] == [[400] * 3, [300] * 4]


def test_a_run_can_be_forked_after_its_file_is_gone(tmp_path):
    path = tmp_path / "load.csv.gz"
    path.write_bytes(gzip.compress(b"time,value\n0,20\n300,40\n"))
    run = play([NODE, web(), autoscaler()], load=load(file=str(path)), store=tmp_path / "s.db")
    path.unlink()
    assert rescales(k8sim.open(tmp_path / "s.db").fork("1m")) == rescales(run) != []
    assert str(tmp_path).encode() not in run.log.inputs()


def test_a_wave_peaks_when_it_is_told_to_on_every_day():
    wave = curve(wave={"low": 100, "high": 300, "peak": "14h"})
    assert [wave.read(hour * HOUR)[0] for hour in (2, 8, 14, 26, 24_014)] == [
        100,
        200,
        300,
        100,
        300,
    ]
    assert wave.read(24 * HOUR - SECOND)[1] == SECOND


def test_steps_start_from_nothing_and_can_be_scaled_and_repeated():
    repeated = curve(rate=[{"at": "1m", "rate": 5}], scale=2, repeat="3m")
    assert [repeated.read(m * MINUTE) for m in (0, 2, 3)] == [
        (0, MINUTE),
        (10, MINUTE),
        (0, MINUTE),
    ]
    assert curve(rate=5, repeat="1m").read(0) == (5, None)


@pytest.mark.parametrize(
    "text",
    [
        "time,value\n0s,10\n1m30s,2.5\n",
        'Time,"req/s"\r\n\r\n0, 1e1\r\n"90",2.50\r\n,\r\n',
        "note,value,time,\nx,10,0,\ny,2.5,90,\n",
        "time,value\n1700000000,10\n1700000090,2.5",
        "time,value\n2026-03-01 09:00:00,10\n2026-03-01T10:01:30+01:00,2.5\n",
    ],
)
def test_a_file_may_give_its_times_in_several_ways(text):
    assert steps(curve(text, file="load.csv")) == [(0, 10), (90, 2.5)]


def test_arrivals_are_counted_by_the_clock_and_an_empty_stretch_is_no_load():
    text = "at,size\n2026-01-01 09:00:07.1234567,3\n2026-01-01 09:00:09,5\n2026-01-01 09:00:31,1\n"
    counted = curve(text, arrivals="load.csv", every="10s")
    assert steps(counted) == [(0, 0.2), (10, 0), (30, 0.1), (40, 0)]
    assert curve(text, arrivals="load.csv", every="10s", column="size").rates == [0.8, 0, 0.1, 0]


@pytest.mark.parametrize(
    ("name", "requests", "busiest", "minute", "empty", "tokens"),
    [
        ("conv", 19_366, 502, 43 - 15, 0, [22_361_870, 4_088_665]),
        ("code", 8_819, 585, 31 - 17, 13, [18_059_974, 245_896]),
    ],
)
def test_the_azure_inference_traces_read_as_published(
    shared_data, name, requests, busiest, minute, empty, tokens
):
    path = str(shared_data / "azure-llm-2023" / f"AzureLLMInferenceTrace_{name}.csv.gz")

    def by_minute(**options):
        found = curve(arrivals=path, **options)
        return [round(60 * found.read(time)[0]) for time in range(0, found.times[-1], MINUTE)]

    counts = by_minute()
    assert (sum(counts), max(counts), counts.count(0)) == (requests, busiest, empty)
    assert counts.index(busiest) == minute
    assert [sum(by_minute(column=c)) for c in ("ContextTokens", "GeneratedTokens")] == tokens


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "it has no rows"),
        ("0,10\n60,20\n", "line 1: the header is missing"),
        ("time|value\n0|10\n", "with a comma"),
        ("time,a,b\n0,1,2\n", "say which of 'time', 'a', 'b' is the rate"),
        ("time,value\n0,1,200\n", "line 2: it has 3 cells"),
        ('time,value\n0,"1,200"\n', "'1,200' is not a number"),
        ("time,value\n0,NaN\n", "'NaN' is not a number"),
        ("time,value\n0,-1\n", "'-1' is not a number from 0"),
        ("time,value\n01/02/2026,1\n", "is not a time"),
        ("time,value\n1700000000000,1\n", "taken as seconds"),
        ("time,value\n46082.375,1\n", "may be a spreadsheet's date"),
        ("time,value\n60,1\n60,2\n", "line 3: its time must be later"),
        ("time,value\n60,1\n2026-01-01,2\n", "in the same way as the first"),
    ],
)
def test_a_file_that_could_be_misread_is_refused(text, problem):
    with pytest.raises(InputError, match=f"load 1: load.csv: .*{problem}"):
        curve(text, file="load.csv")


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({}, "exactly one of"),
        ({"rate": 1, "file": "a"}, "exactly one of"),
        ({"rate": 1, "workload": "web"}, "as deployment/NAME"),
        ({"rate": 1, "workload": "deployment/wbe"}, "never was a Deployment/default/wbe"),
        ({"rate": 1, "cost": {"cpu": "10ms"}}, "cost.cpu: '10ms' is not a quantity"),
        ({"rate": 1, "metrics-window": "1m"}, "goes with `metrics`"),
        ({"rate": 1, "every": "1m"}, "goes with `arrivals`"),
        ({"rate": [{"at": "1m", "rate": 1}, {"at": "60s", "rate": 2}]}, "must come later"),
        ({"wave": {"low": 2, "high": 1}}, "swap them"),
        ({"wave": {"low": 1, "high": 2, "period": "365d", "step": "1s"}}, "1,000,000 steps"),
        ({"file": "absent.csv"}, "absent.csv: no such file"),
    ],
)
def test_a_mistake_in_a_load_is_named(options, problem):
    with pytest.raises(InputError, match=problem):
        play([NODE, web()], load=load(**options))
