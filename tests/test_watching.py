import sys

import IPython.display
import pytest

from k8sim import watching


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(watching, "_PATIENCE_SECONDS", -1)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)


def half_way():
    with watching.progress_bar("[red]<shop>", 10) as advance:
        advance(5, "30m")


def test_no_bar_is_drawn_where_nobody_watches(capsys):
    half_way()
    assert capsys.readouterr() == ("", "")


def test_a_terminal_gets_a_bar_on_stderr(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    half_way()
    out, err = capsys.readouterr()
    assert (out, "[red]<shop>: 30m" in err) == ("", True)


def test_a_notebook_gets_a_bar_that_is_cleared_at_the_end(monkeypatch):
    shown = []

    class Cell:
        def update(self, data, raw):
            shown.append(data.get("text/html"))

    monkeypatch.setitem(sys.modules, "ipykernel", None)
    monkeypatch.setattr(IPython.display, "display", lambda *_, **__: Cell())
    half_way()
    assert shown == ['<progress value="5" max="10"></progress> [red]&lt;shop&gt;: 30m', None]
