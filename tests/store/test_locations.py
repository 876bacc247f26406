import sys

import pytest

import k8sim
from k8sim_events.store.database import StoreError
from tests import postgres
from tests.support import node, play


def test_a_file_that_is_no_store_is_refused_untouched(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("do not lose me\n" * 100)
    with pytest.raises(StoreError, match=r"notes\.txt: file is not a database"):
        play([node("n1")], store=path)
    assert path.read_text() == "do not lose me\n" * 100
    assert list(tmp_path.iterdir()) == [path]


def test_reading_a_missing_store_creates_nothing(tmp_path):
    with pytest.raises(StoreError, match="there is no store here"):
        k8sim.open(tmp_path / "typo.db")
    assert list(tmp_path.iterdir()) == []


def test_a_finished_store_is_one_file(tmp_path):
    play([node("n1")], store=f"sqlite:///{tmp_path}/run.db")
    assert [path.name for path in tmp_path.iterdir()] == ["run.db"]


@pytest.mark.parametrize("password", ["hunter2", "hun@ter2", "hun%40ter2"])
def test_a_password_never_shows_in_an_error(postgres_url, password):
    with pytest.raises(StoreError) as refusal:
        k8sim.open(postgres_url.replace(postgres.PASSWORD, password))
    assert "ter2" not in str(refusal.value)


@pytest.mark.parametrize("driver", ["psycopg", "adbc_driver_postgresql.dbapi"])
def test_either_missing_driver_says_how_to_get_it(postgres_url, monkeypatch, driver):
    play([node("n1")], store=postgres_url)
    monkeypatch.setitem(sys.modules, driver, None)
    with pytest.raises(StoreError, match=r"pip install '\.\[postgres\]'"):
        k8sim.open(postgres_url).pods()
