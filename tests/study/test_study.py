import json
import shlex
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import k8sim
from k8sim import edition
from k8sim.studies import api, trial
from tests import postgres
from tests.study.cases import REPLICAS, SHAKY

GRID = SHAKY | {"variants": {REPLICAS: [1, 2]}, "expect": [{"longest-outage": "1s"}]}


@pytest.fixture(scope="module")
def study():
    return k8sim.study(GRID, trials=24, seed=3)


@pytest.fixture
def played(monkeypatch):
    """The seeds that this process simulates. Put an error in `played.errors` to have it raised."""

    class Seeds(list):
        errors = {}

    seeds, simulate = Seeds(), trial.simulate

    def watched(inputs, seed):
        if seed in seeds.errors:
            raise seeds.errors.pop(seed)
        seeds.append(seed)
        return simulate(inputs, seed)

    monkeypatch.setattr(trial, "simulate", watched)
    return seeds


@pytest.fixture
def scenario(tmp_path):
    (tmp_path / "scenario.yaml").write_text(json.dumps(SHAKY))


def test_a_second_replica_is_clearly_better_and_costs_the_same(study):
    one, two = study.availability().to_dicts()
    assert one["low"] < one["availability"] < one["high"] < 1
    assert "100.0% (9" not in str(study).split("Objectives")[0]
    assert two["availability"] > one["availability"]
    gaps = {row["measure"]: row for row in study.differences().to_dicts()}
    gain = two["availability"] - one["availability"]
    assert gaps["availability"]["difference"] == pytest.approx(gain)
    assert gaps["outages"]["high"] < 0
    assert gaps["outages"]["clear"]
    assert (gaps["cost"]["difference"], gaps["cost"]["clear"]) == (0, False)
    assert study.totals().filter(measure="cost")["mean"].to_list() == [3 * 24 * 0.5] * 2


def test_variants_meet_the_same_failures(study):
    one, two = (study.rerun(3_000_001, n).events("NodeFailed")["time", "name"] for n in (1, 2))
    assert len(one) > 0
    assert_frame_equal(one, two)


def test_the_worst_trial_comes_out_the_same_alone(study):
    worst = study.worst(1).filter(variant="replicas=1").row(0, named=True)
    row = study.availability().row(0, named=True)
    assert (row["worst_seed"], row["downtime_max"]) == (worst["seed"], worst["downtime"])
    assert row["downtime_p50"] <= row["downtime_p95"] <= row["downtime_max"]
    for run in (
        study.rerun(worst["seed"], "replicas=1"),
        k8sim.run(SHAKY | {"warm-up": "1h"}, seed=worst["seed"]),
    ):
        assert run.availability()["downtime"].item() == worst["downtime"]
        assert len(run.outages()) == worst["outages"]


def test_objectives_are_met_by_the_trials_without_an_outage(study):
    down = study.trials().filter(pl.col("outages") > 0, variant="replicas=1")
    row = study.objectives().row(0, named=True)
    assert row["met"] == pytest.approx(1 - len(down) / 24)
    assert row["missed_seed"] == down["seed"].min()


def test_a_workload_that_never_went_down_is_not_called_perfect():
    study = k8sim.study(SHAKY | {"faults": []}, trials=3, workers=1)
    (row,) = study.availability().to_dicts()
    assert (row["availability"], row["high"], row["trials_down"]) == (1, 1, 0)
    assert row["low"] == pytest.approx(0.025 ** (1 / 3))
    assert "nothing fails at random" in str(study)


def test_a_study_stops_at_the_precision_or_says_that_it_did_not():
    loose = k8sim.study(SHAKY, precision="2%")
    assert (loose.info.trials, loose.precision < 0.02) == (50, True)
    assert "short of the 0.00010% asked for" in str(k8sim.study(SHAKY, 4, precision=1e-6))


def test_an_interrupted_study_resumes_and_can_grow(played, tmp_path):
    options = {"store": tmp_path / "s.db", "workers": 1}
    played.errors[3] = KeyboardInterrupt()
    with pytest.raises(KeyboardInterrupt):
        k8sim.study(SHAKY, 5, **options)
    assert "Only 3 of 5 trials have finished" in str(k8sim.open_study(options["store"]))
    resumed = k8sim.study(SHAKY, 6, **options)
    assert (played, resumed.reused) == ([0, 1, 2, 3, 4, 5], 3)
    assert resumed.records() == k8sim.study(SHAKY, 6).records()
    assert k8sim.study(SHAKY, 2, **options).finished == 2
    assert k8sim.study(SHAKY, 1, minimum=2, **options).reused == 0
    assert k8sim.study(SHAKY | {"until": "2d"}, 1, **options).reused == 0


def test_a_crash_is_reported_stored_and_tried_again(cli, scenario, played):
    played.errors[1] = ZeroDivisionError("oh")
    code, out, err = cli("study", "--trials", 3, "--workers", 1, "-o", "json")
    (row,) = json.loads(out)
    assert (code, row["trials"], row["crashed"]) == (1, 2, [1])
    assert "1 of 3 trials crashed" in err
    assert "ZeroDivisionError: oh" in str(k8sim.open_study())
    assert cli("study", "--trials", 3, "--workers", 1)[0] == 0
    assert played == [0, 2, 1]


def test_a_study_in_which_every_trial_crashes_warns_and_has_no_figures(played, tmp_path):
    played.errors[0] = RuntimeError()
    with pytest.warns(UserWarning, match="1 trials crashed"):
        study = k8sim.study(SHAKY, 1, workers=1)
    assert study.records() == []
    assert "RuntimeError" in study.report(tmp_path / "r.html").read_text()


def test_bad_input_that_only_a_trial_finds_stops_the_study(played, tmp_path):
    fault = {"fail": {"selector": "pool=nope"}, "mtbf": "1d", "mttr": "1h"}
    with pytest.raises(k8sim.InputError, match=r"variant base, seed 0: .*pool=nope"):
        k8sim.study(SHAKY | {"faults": [fault]}, 100, workers=1, store=tmp_path / "s.db")
    assert played == [0]
    assert not (tmp_path / "s.db").exists()


@pytest.mark.parametrize(
    "options",
    [
        ["--trials", 0],
        ["--trials", 10**7],
        ["--seed", 2**62],
        ["--precision", "close"],
        ["--workers", 0],
        ["--minimum", "web"],
        ["--vary", "until=1h", "--vary", "until=2h"],
        ["--workers", 2, "--dask", "tcp://127.0.0.1:8786"],
    ],
)
def test_a_wrong_option_is_refused(cli, scenario, options):
    code, out, err = cli("study", *options)
    assert (code, out, err.count("\n")) == (2, "", 1)


def test_the_printed_command_gives_the_worst_trials_log(cli, scenario):
    _, out, _ = cli("study", "--trials", 4, "--vary", f"{REPLICAS}=2,1", "--store", "a b.db")
    worst = k8sim.open_study("a b.db").worst(1).row(0, named=True)
    command = next(line for line in out.splitlines() if "k8sim trial" in line)
    assert cli(*shlex.split(command.partition("k8sim ")[2]))[0] == 0
    assert k8sim.open("a b.db").availability()["downtime"].item() == worst["downtime"]
    assert cli("trial", 99, "--store", "a b.db")[0] == 2


def test_a_report_is_of_whatever_was_stored_last(cli, scenario):
    def is_of_a_study(*options):
        assert cli("report", *options)[0] == 0
        return "Study 1 of" in Path("report.html").read_text()

    cli("study", "--trials", 2)
    assert is_of_a_study()
    cli("trial", 1)
    assert not is_of_a_study()
    assert is_of_a_study("--study", 1)
    assert "has no study 2" in cli("report", "--study", 2)[2]


def test_names_stay_text_in_a_report(tmp_path):
    study = k8sim.study(SHAKY, 3, vary={"x": {"<script>one": {}, "two": {REPLICAS: 2}}})
    page = study.report(tmp_path / "r.html").read_text()
    assert "<script>one" not in page
    assert page.count("<svg") == 4


def test_plots_show_the_tables_figures(study):
    (drawn,) = study.plot.differences("web").to_dict()["datasets"].values()
    gain = study.differences().filter(measure="availability")["difference"].item()
    assert [row["mean"] for row in drawn] == [pytest.approx(100 * gain)]
    with pytest.raises(k8sim.InputError, match="no workload is called 'db'"):
        study.plot.availability("db")


def test_sql_reads_a_trials_summary(tmp_path):
    study = k8sim.study(SHAKY, 3, store=tmp_path / "s.db")
    query = "SELECT summary ->> '$.availability[0]' FROM trials WHERE NOT crashed ORDER BY seed"
    with closing(sqlite3.connect(tmp_path / "s.db")) as database:
        assert [row[0] for row in database.execute(query)] == list(study.trials()["availability"])


@pytest.mark.parametrize("server", [False, True], ids=["sqlite", "postgresql"])
def test_many_studies_write_the_same_trials_at_once(server, request, tmp_path):
    store = request.getfixturevalue("postgres_url") if server else tmp_path / "s.db"
    with ThreadPoolExecutor(4) as pool:
        done = list(pool.map(lambda n: k8sim.study(SHAKY, n, store=store, workers=1), [3, 4, 4, 5]))
    assert sorted(each.info.id for each in done) == [1, 2, 3, 4]
    for each in done:
        assert k8sim.open_study(store, each.info.id).records() == each.records()
    assert "--store" in str(done[-1])
    assert postgres.PASSWORD not in str(done[-1])


def test_trials_that_other_code_stored_are_run_again_and_their_study_still_opens(
    played, tmp_path, monkeypatch
):
    options = {"store": tmp_path / "s.db", "workers": 1}
    with monkeypatch.context() as earlier:
        earlier.setattr(api, "edition", lambda: "0.1.0")
        old = k8sim.study(SHAKY, 2, **options)
    assert (k8sim.study(SHAKY, 2, **options).reused, played) == (0, [0, 1, 0, 1])
    assert k8sim.open_study(options["store"], 1).records() == old.records()


def test_any_edit_to_the_simulator_makes_another_edition(tmp_path, monkeypatch):
    for name in ("edition.py", "kubelet.py"):
        (tmp_path / name).write_text("PERIOD = 10")
    monkeypatch.setattr(edition, "__file__", str(tmp_path / "edition.py"))
    before = edition.edition.__wrapped__()
    assert before == edition.edition.__wrapped__()
    (tmp_path / "kubelet.py").write_text("PERIOD = 15")
    assert before != edition.edition.__wrapped__()
    assert before.startswith(f"{k8sim.__version__}+")


def test_a_stored_trial_that_comes_out_otherwise_today_says_so(cli, scenario, monkeypatch):
    with monkeypatch.context() as earlier:
        simulate = trial.simulate
        earlier.setattr(trial, "simulate", lambda inputs, seed: simulate(inputs, seed + 1))
        cli("study", "--trials", 4, "--workers", 1)
    seed = k8sim.open_study().worst(1)["seed"].item()
    with pytest.warns(UserWarning, match="came out otherwise in the study"):
        k8sim.open_study().rerun(seed)


def test_the_interval_allows_for_a_fault_that_no_trial_met():
    """Kills cost 0.003% of the time. The outage of every node, which none meets, costs 0.1%."""
    kills = {"fail": {"kind": "pod-kill", "selector": "app=web"}, "mtbf": "10h"}
    blackout = {"fail": {"selector": "pool", "count": "100%"}, "mtbf": "250d", "mttr": "6h"}
    study = k8sim.study(SHAKY | {"faults": [kills, blackout]}, 20, workers=1)
    (row,) = study.availability().to_dicts()
    assert row["low"] < 0.999 < 0.9999 < row["availability"]
    assert study.rare_faults().rows() == [("base", 2, 0)]
    assert "Fault 2 never struck" in str(study)
