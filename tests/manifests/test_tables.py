"""Load curves, usage tables and traces, as spreadsheets and PowerShell save them."""

import gzip

import pytest

import k8sim
from k8sim.load.tables import rates
from k8sim.manifests.files import read_text
from k8sim_events.errors import InputError

CURVE = [(0, 1200.5), (90_000_000, 800)]


@pytest.mark.parametrize(
    "data",
    [
        b"time,value\n0,1200.5\n90,800\n",
        b"time\tvalue\r\n0\t1200.5\r\n90\t800\r\n",
        b"time;value\n0;1200,5\n90;800\n",
        "time,value\r\n0,1200.5\r\n90,800\r\n".encode("utf-16"),
        gzip.compress("time,value\n0,1200.5\n90,800\n".encode("utf-8-sig"), mtime=0),
    ],
    ids=["commas", "tabs", "semicolons", "utf-16", "gzip"],
)
def test_a_curve_is_the_same_however_it_was_saved(tmp_path, data):
    (tmp_path / "load.csv").write_bytes(data)
    assert rates(read_text(tmp_path / "load.csv", "load.csv"), "load.csv") == CURVE


def test_a_point_that_may_part_thousands_is_not_guessed_at():
    with pytest.raises(InputError, match=r"line 2: the point in 1\.200 may part thousands"):
        rates("time;value\n0;1.200\n", "load.csv")


def test_a_trace_with_thousands_separators_is_refused_and_does_not_lose_its_long_tasks(tmp_path):
    (tmp_path / "tasks.csv").write_text('time,cpu,duration\n0,1,20\n5,1,"1,698"\n')
    with pytest.raises(InputError, match="duration has thousands separators"):
        k8sim.replay("csv", tmp_path / "tasks.csv")
