"""The formula and its timing are held to the real controller by the hpa-* timelines."""

import json
from random import Random

import pytest

import k8sim
from k8sim.controllers.horizontal_autoscaler import HorizontalAutoscalerController
from k8sim_events.errors import InputError
from k8sim_events.facts.autoscaling import AutoscalerAssessed, AutoscalerRescaled, LoadChanged
from k8sim_events.facts.run import StepStarted
from k8sim_events.views import as_json
from tests.autoscaling.builders import NODE, autoscaler, load, rescales, root_of, utilization, web
from tests.conftest import ROOT
from tests.support import events, node, notices, play, state, workload

HPA = "HorizontalPodAutoscaler/default/web"


def size(run, at=None, ref="Deployment/default/web"):
    return state(run, at).objects[ref].spec.replicas


def reasons(run, at=None):
    return [condition.reason for condition in state(run, at).objects[HPA].status.conditions]


@pytest.fixture
def syncs(monkeypatch):
    """The time of each sync. With `syncs.tick` set, none is slept through."""

    class Syncs(list):
        tick = False

    seen, sync = Syncs(), HorizontalAutoscalerController._sync

    def noted(controller, item):
        seen.append(controller._sim.now)
        done = sync(controller, item)
        if seen.tick:
            controller._sync_by(item, controller._sim.now)
        return done

    monkeypatch.setattr(HorizontalAutoscalerController, "_sync", noted)
    return seen


def test_the_starting_cluster_is_sized_for_its_load_whatever_the_policies():
    slow = {"scaleUp": {"policies": [{"type": "Pods", "value": 1, "periodSeconds": 600}]}}
    cluster = [NODE, web(1, {"cpu": "200m"}), autoscaler(behavior=slow)]
    run = play(cluster, load=load(("0s", 250)))
    assert size(run, "0s") == size(run) == 25
    assert run.requests()["unserved"].item() == 0


def test_it_doubles_on_its_grid_and_shrinks_five_minutes_after_its_last_high_advice():
    steps = load(("0s", 20), ("1d", 130), ("1d10m", 26))
    run = play([], ("0s", [NODE, web()]), ("7s", [autoscaler()]), load=steps, until="2d")
    after_a_day = [(time - 86400, replicas) for time, replicas in rescales(run)]
    assert after_a_day == [(22, 4), (37, 8), (52, 13), (607 + 300, 3)]


def test_each_rescale_goes_back_to_the_change_of_load_that_called_for_it():
    steps = load(("0s", 20), ("1m", 130), ("10m", 52), ("12m", 26))
    run = play([NODE, web(), autoscaler()], load=steps, until="30m")
    roots = [(e.replicas, root_of(run, e)) for e in events(run, AutoscalerRescaled)]
    assert all(isinstance(root, LoadChanged) for _, root in roots)
    assert [(n, root.rate) for n, root in roots] == [
        (4, 130),
        (8, 130),
        (13, 130),
        (6, 52),
        (3, 26),
    ]


def test_dead_pods_count_as_idle_so_the_survivors_burden_is_no_reason_to_scale():
    cluster = [NODE, node("n2", cpu=64), web(4), autoscaler()]
    outage = {"at": "10m", "fail": {"nodes": ["n2"]}}
    run = play(cluster, outage, load=load(("0s", 40)), until="14m")
    assert "cpu: 100%/50%" in str(run.at().get("hpa"))
    assert not rescales(run)


def test_a_rescale_for_lost_pods_goes_back_to_what_took_them():
    """Terminating pods are not counted at all, which takes the rest past the tolerance."""
    sticky = workload(
        "StatefulSet", "web", 4, cpu="200m", shutdown="55s", terminationGracePeriodSeconds=60
    )
    cluster = [NODE, node("n2", cpu=64), sticky, autoscaler(kind="StatefulSet")]
    run = play(cluster, ("10m", "drain n2"), load=load(("0s", 43), workload="sts/web"), until="14m")
    (rescaled,) = events(run, AutoscalerRescaled)
    assert rescaled.replicas == 5
    assert root_of(run, rescaled).text.endswith("drain n2")


def test_a_steady_load_costs_nothing_for_a_year(syncs):
    run = play([NODE, web(), autoscaler()], load=load(("0s", 50)), until="365d")
    assert size(run) == 5
    assert len(syncs) < 10
    assert max(event.time for event in run.log.events()) < 6 * 60e6


def test_a_wave_costs_in_proportion_to_its_steps(syncs):
    def cost(period, step):
        syncs.clear()
        wave = {"low": 20, "high": 80, "period": period, "step": step}
        run = play([NODE, web(), autoscaler()], load=load(wave=wave), until=period)
        return len(syncs), sum(1 for _ in run.log.events())

    assert cost("24h", "1h") == cost("240d", "10d")


@pytest.mark.parametrize("seed", range(12))
def test_sleeping_changes_nothing_that_a_sync_every_period_would_do(syncs, seed):
    rng = Random(seed)

    def rules():
        kinds = rng.sample(["Pods", "Percent"], rng.randint(1, 2))
        return {
            "stabilizationWindowSeconds": rng.choice([0, 20, 45, 200]),
            "selectPolicy": rng.choice(["Max", "Min"]),
            "policies": [
                {"type": kind, "value": rng.choice([2, 30]), "periodSeconds": rng.randint(5, 150)}
                for kind in kinds
            ],
        }

    behavior = {"behavior": {"scaleUp": rules(), "scaleDown": rules()}} if seed % 3 else {}
    rps = {"metric": {"name": "rps"}, "target": {"type": "AverageValue", "averageValue": 10}}
    custom = [{"type": "Pods", "pods": rps}], [{"type": "External", "external": rps}]
    behavior["metrics"] = [[utilization(50)], *custom, [utilization(50)]][seed % 4]
    flags = {"metric-resolution": rng.choice(["15s", "10s", "1m"])}
    pods = web(3, {"cpu": "400m"}, startup=rng.choice(["2s", "40s"]))
    cluster = [NODE, node("n2", cpu=64), pods, autoscaler(**behavior)]
    steps = load(*((f"{t}s", rng.randint(0, 120)) for t in sorted(rng.sample(range(2400), 8))))
    steps[0] |= {"metrics": ["rps"], "metrics-window": rng.choice(["15s", "2m"])}
    outage = {"at": f"{rng.randrange(1800)}s", "fail": {"nodes": ["n2"], "for": "7m"}}

    def story():
        syncs.clear()
        run = play(cluster, outage, load=steps, until="1h", seed=seed, flags=flags)
        told = events(run, AutoscalerAssessed)
        return [(e.time, e.current, e.desired, e.metrics, e.conditions) for e in told], len(syncs)

    asleep, few = story()
    syncs.tick = True
    awake, many = story()
    assert asleep == awake
    assert few < many


def test_with_no_load_it_only_keeps_the_bounds_and_the_summary_says_so():
    steps = ("1m", "scale deployment web --replicas=9"), ("2m", "scale deployment web --replicas=4")
    run = play([NODE, web(1), autoscaler(minReplicas=3, maxReplicas=6)], *steps, until="1h")
    assert [size(run, at) for at in ("0s", "90s", "1h")] == [3, 6, 4]
    assert "only kept replicas within their bounds: default/web." in str(run.summary())


def test_a_dump_with_an_autoscaler_and_no_load_stays_as_it_was():
    first = state(play([NODE, web(), autoscaler()], load=load(("0s", 20), ("1m", 70))))
    dump = [as_json(first, record) for record in (*first.objects.values(), *first.pods.values())]
    listing = json.dumps({"apiVersion": "v1", "kind": "List", "items": dump})
    last = state(play(["dump.json"], files={"dump.json": listing}, until="1d"))
    assert list(last.pods) == list(first.pods)
    assert len(last.pods) == 7
    assert as_json(last, last.objects[HPA]) == as_json(first, first.objects[HPA])


def test_usage_given_under_pods_drives_it_too():
    usage = [{"at": "0s", "cpu": "100m"}, {"at": "5m", "cpu": "150m"}]
    run = play([NODE, web(), autoscaler(maxReplicas=5)], pods=[{"usage": usage}])
    assert [replicas for _, replicas in rescales(run)] == [3, 5]
    assert reasons(run)[-1] == "TooManyReplicas"
    assert not notices(run)


def test_a_metric_with_no_figures_is_named_and_stops_a_scale_down():
    scaler = autoscaler(metrics=[utilization(50), utilization(50, "memory")])
    run = play([NODE, web(), scaler], load=load(("0s", 20), ("1m", 40), ("2m", 0)), until="1h")
    assert size(run) == 4
    assert "default/web had no figures for memory, so it could scale up but not" in notices(run)


def test_an_external_metric_may_be_another_workloads_load():
    source = {"metric": {"name": "orders"}, "target": {"type": "AverageValue", "averageValue": 5}}
    scaler = autoscaler("mail", "mail", metrics=[{"type": "External", "external": source}])
    cluster = [NODE, web(), workload("Deployment", "mail"), scaler]
    run = play(cluster, load=load(("0s", 10), ("1h", 20), metrics=["orders"]), until="2h")
    assert [size(run, at, "Deployment/default/mail") for at in ("59m", "61m")] == [2, 4]


def test_two_autoscalers_of_the_same_pods_both_stop_until_one_goes():
    cluster = [NODE, web(), autoscaler(), autoscaler("twin")]
    run = play(cluster, ("5m", "delete hpa twin"), load=load(("0s", 40)))
    assert (size(run, "4m"), reasons(run, "4m")[1]) == (2, "AmbiguousSelector")
    assert size(run) == 4


def test_targets_that_are_missing_or_not_simulated_are_named():
    run = play([NODE, autoscaler(), autoscaler("canary", kind="Rollout")])
    assert "default/web did not find its target, Deployment web" in notices(run)
    assert "default/canary does nothing: scaling a Rollout is not simulated" in notices(run)


def test_the_controller_managers_flags_apply():
    flags = {
        "horizontal-pod-autoscaler-sync-period": "1m",
        "horizontal-pod-autoscaler-downscale-stabilization": "2m",
        "horizontal-pod-autoscaler-tolerance": 0.01,
    }
    steps = load(("0s", 21), ("4m30s", 9))
    run = play([NODE, web()], ("0s", [autoscaler()]), load=steps, flags=flags)
    assert rescales(run) == [(60, 3), (360, 1)]


def test_kubectl_autoscale_makes_one_and_its_events_read_as_the_real_ones():
    command = "autoscale deployment web --min=2 --max=9 --cpu=50% --memory=200"
    run = play([NODE, web()], ("1s", command), load=load(("0s", 40), idle={"memory": "50Mi"}))
    assert rescales(run) == [(16, 4)]
    assert isinstance(root_of(run, events(run, AutoscalerRescaled)[0]), StepStarted)
    assert "cpu: 50%/50%, memory: 50Mi/200Mi   2         9         4" in str(run.at().get("hpa"))
    said = "New size: 4; reason: cpu resource utilization (percentage of request) above target"
    assert said in str(run.at().describe("hpa/web"))


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        ("", "needs --max"),
        ("--max=2 --min=3", "at least --min"),
        ("--max=2 --cpu=lots", "not a quantity"),
        ("--max=2 --cpu=0%", "above 0"),
        ("--max=2 --cpu=5% --cpu-percent=5", "mutually exclusive"),
    ],
)
def test_a_bad_autoscale_step_stops_the_run_before_it_starts(flags, problem):
    with pytest.raises(InputError, match=problem):
        play([], ("1s", f"autoscale deployment web {flags}"))


def test_the_example_is_short_of_capacity_only_after_it_loses_a_zone():
    run = k8sim.run(ROOT / "traces" / "daily-wave" / "scenario.yaml")
    rows = run.load()
    short = rows.filter(rows["unserved"] > 0)["time"].dt.total_minutes()
    assert short.min() == 38 * 60
    assert short.max() < 38 * 60 + 10
    assert "1 workload left requests unserved" in str(run.summary())
    assert "unserved" in run.plot.load("api").to_json()
