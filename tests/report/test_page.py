import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

import k8sim
from tests.conftest import ROOT
from tests.support import deployment, node, play, pods

HOSTILE = "</script><img src=x onerror=\"document.title='owned'\"><b id=injected>"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a run's report offline. It must raise no error, and ask for nothing else."""
    page, trouble = browser.new_page(offline=True), []
    page.on("pageerror", trouble.append)
    page.on("request", lambda request: request.url.startswith("file:") or trouble.append(request))

    def open_report(run):
        page.goto(run.report(tmp_path / "report.html").as_uri())
        return page

    yield open_report
    page.close()
    assert trouble == []


def test_the_verdict_comes_first_and_the_reader_picks_the_moment(visit):
    run = k8sim.run(ROOT / "traces/shop/scenario.yaml")
    page = visit(run)
    assert "fail topology.kubernetes.io/zone=a" in page.inner_text("h1 + .verdict")
    assert page.locator("figure svg").count() == 5
    assert page.locator(".node.down").count() == 2  # it opens at the longest outage
    for moment in "0s", "2m10s", "18m5s", "30m20s", "37m", "1h":
        page.fill("#typed", moment)
        truth = pods(run, moment)
        for state, names in {
            "serving": [p.name for p in truth if p.serving],
            "lost": [p.name for p in truth if p.ready and p.active and not p.serving],
            "terminating": [p.name for p in truth if p.terminating],
            "pending": [p.name for p in truth if not p.node],
        }.items():
            assert sorted(page.locator(f"#cluster .{state}").all_text_contents()) == sorted(names)
    page.click("#outages button")
    assert page.input_value("#typed") == "30m"


def test_a_failed_objective_heads_the_page_though_nothing_went_down(visit):
    expect = [{"fewest-serving": 3}, {"pending": 0}]
    cluster = [node("n1"), deployment("web", 2)]
    page = visit(k8sim.run({"until": "1m", "cluster": cluster, "expect": expect}))
    assert page.inner_text(".verdict.bad").startswith("1 of 2 objectives failed.")
    assert page.locator("#objectives td:first-child").all_inner_texts() == ["failed", "met"]


def test_users_text_stays_text(visit):
    step = {"name": HOSTILE, "at": "1m", "steps": [{"kubectl": "cordon n9"}]}
    page = visit(play([node("n1"), deployment("web")], step, name=HOSTILE))
    assert page.inner_text("h1") == HOSTILE
    assert page.locator("img, #injected").count() == 0
    assert page.title() != "owned"


def test_a_run_with_nothing_in_it_has_a_report(visit):
    assert "No workload went down" in visit(play([])).inner_text(".verdict")


def test_the_command_will_not_write_over_a_store(cli):
    play([node("n1")], store="k8sim.db")
    assert cli("report", "--out", "k8sim.db")[0] == 2
    assert cli("report")[:2] == (0, "Wrote report.html\n")
