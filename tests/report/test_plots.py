import polars as pl
import pytest
import vl_convert

import k8sim
from k8sim.report.plots import heat_map
from k8sim.report.plots.style import TimeAxis
from tests.conftest import ROOT
from tests.support import deployment, node, play

PLOTS = ["replicas", "gantt", "utilisation", "waits", "downtime"]


@pytest.fixture(scope="module")
def shop():
    return k8sim.run(ROOT / "traces/shop/scenario.yaml")


@pytest.fixture(scope="module")
def stormy():
    pool = {"count": 60, "size": {"cpu": 4, "memory": "16Gi"}, "zones": ["a", "b"]}
    faults = [{"fail": {"selector": "pool"}, "mtbf": "1d", "mttr": "20m"}]
    apps = [deployment("many", 120), *(deployment(f"app-{n}") for n in range(12))]
    return play([pool, *apps], faults=faults, until="20d")


def drawn(chart):
    return vl_convert.vegalite_to_svg(chart.to_dict())


def rows(chart):
    return [row for table in chart.to_dict()["datasets"].values() for row in table]


@pytest.mark.parametrize(
    ("plot", "text"),
    [
        ("replicas", "at 8m: kubectl drain general-2"),
        ("replicas", "Symbol legend"),
        ("gantt", "general-6"),
        ("utilisation", "Share of cpu requested, by node"),
        ("waits", "still waiting"),
        ("downtime", "fail topology.kubernetes.io/zone=a for 15m"),
    ],
)
def test_a_plot_is_one_call(shop, plot, text):
    assert text in drawn(getattr(shop.plot, plot)())


@pytest.mark.parametrize("plot", PLOTS)
def test_a_plot_of_an_empty_run_says_why_it_is_blank(plot):
    svg = drawn(getattr(play([]).plot, plot)())
    assert "No " in svg or "has no" in svg


@pytest.mark.parametrize("plot", PLOTS)
def test_a_plot_of_a_long_run_stays_small(stormy, plot):
    assert 0 < len(rows(getattr(stormy.plot, plot)())) < 5000


def test_thinning_keeps_the_deepest_dip(stormy):
    exact = stormy.replicas().filter(name="many")
    shown = [row["serving"] for row in rows(stormy.plot.replicas("many")) if "serving" in row]
    assert len(shown) < len(exact) / 2
    assert min(shown) == exact["serving"].min()


def test_a_heat_map_cell_is_the_exact_mean_over_its_time():
    steps = pl.DataFrame(
        {"group": "n1", "time_us": [10, 15], "length_us": [5.0, 15.0], "requested": [4, 1]}
    ).with_columns(allocatable=4)
    cells = heat_map.mean_shares(steps, TimeAxis(30), 3)
    assert cells["share"].to_list() == [0.625, 0.25]


def test_an_unknown_name_is_refused():
    plot = play([node("n1"), deployment("web")]).plot
    with pytest.raises(k8sim.InputError, match="no workload is called 'wbe'"):
        plot.replicas("wbe")
    with pytest.raises(k8sim.InputError, match="there is no node 'n2'"):
        plot.gantt(["n2"])
