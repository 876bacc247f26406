import pytest

from k8sim_events.durations import parse_duration
from k8sim_events.views.text import Text, human_duration, table


@pytest.mark.parametrize(
    ("duration", "shown"),
    [
        ("0", "0s"),
        ("119.9s", "119s"),
        ("2m", "2m"),
        ("9m59s", "9m59s"),
        ("10m59s", "10m"),
        ("2h59m", "179m"),
        ("3h", "3h"),
        ("7h59m", "7h59m"),
        ("47h30m", "47h"),
        ("49h", "2d1h"),
        ("8d5h", "8d"),
        ("731d", "2y1d"),
        ("3000d", "8y"),
    ],
)
def test_ages_lose_detail_as_they_grow(duration, shown):
    assert human_duration(parse_duration(duration)) == shown


def test_a_cell_cannot_steer_the_terminal_or_break_its_row():
    assert table([{"A": "\x1b[2Jx\ny", "B": 1}]).splitlines() == [
        "A             B",
        r"\x1b[2Jx\ny   1",
    ]


def test_text_stays_text_in_a_notebook():
    text = Text("<script>&")
    assert repr(text) == "<script>&"
    assert text._repr_html_() == "<pre>&lt;script&gt;&amp;</pre>"
