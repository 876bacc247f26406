"""The manual's examples run, and its links lead somewhere."""

import re
import shutil
import sqlite3
from contextlib import closing

import pytest

import k8sim
from k8sim.cli.app import COMMANDS
from k8sim_events.facts import EVENT_TYPES
from k8sim_events.facts.run import StepFailed
from tests.conftest import ROOT
from tests.support import events

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language, holding=""):
    return [
        pytest.param(block, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, block in enumerate(
            re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)
        )
        if re.search(holding, block, re.M)
    ]


@pytest.fixture
def starter(cli, tmp_path):
    """The working directory, after `k8sim init` and `k8sim run`, with the examples beside it."""
    assert cli("init")[0] == cli("run")[0] == 0
    (tmp_path / "dump.json").write_text(
        cli("get", "nodes,all", "-A", "-o", "json", "--at", "0s")[1]
    )
    shutil.copytree(ROOT / "traces", tmp_path / "traces")
    return tmp_path


@pytest.mark.parametrize("text", blocks("yaml", "^until:"))
def test_a_scenario_runs(starter, text):
    (starter / "example.yaml").write_text(text)
    assert events(k8sim.run("example.yaml"), StepFailed) == []


@pytest.mark.parametrize("code", blocks("python", "^import k8sim$"))
def test_python_runs(starter, code):
    names = {"__name__": "__main__"}
    exec(code, names)
    assert names["k8sim"] is k8sim


@pytest.mark.parametrize("query", blocks("sql"))
def test_a_query_gives_rows(starter, query):
    with closing(sqlite3.connect("k8sim.db")) as database:
        assert database.execute(query).fetchall()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_event_type_and_command_is_in_the_manual():
    listed = set(re.findall(r"`(\w+)`", (ROOT / "docs/events.md").read_text()))
    assert set(EVENT_TYPES) - listed == {"Event", "ObjectEvent", "PodEvent"}
    assert set(COMMANDS) <= set(re.findall(r"`(\w+)", (ROOT / "docs/cli.md").read_text()))


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_the_readme_shows_what_its_example_prints(cli):
    (shown,) = re.findall(r"```text\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    assert shown in cli("run", ROOT / "traces/shop/scenario.yaml")[1]
