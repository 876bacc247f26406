"""No slip on the command line ends in a traceback, or touches the store."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import k8sim

FILES = ["folder", "empty", "binary", "word", "missing/x", "loop", "~nobody9/x", "x" * 300]
READERS = [
    "run {}",
    "explain -f {}",
    "audit -f {}",
    "capacity {}",
    "study {}",
    "replay csv {}",
    "replay watch {}",
    "fork --at 1m --steps {}",
]
STORES = [*(name for name in FILES if name != "empty"), "sqlite+x:///a", "sqlite://h/a", "''"]
SLIPS = [
    *(command.format(file) for command in READERS for file in FILES),
    *(f"{command} --store {store}" for command in ("run", "summary") for store in STORES),
    *(f"{command} --at 9d" for command in ("get pods", "top pods", "events", "why pod/a", "fork")),
    *("nope", "run --seed x", "run -o yaml", "run a b", "run app.yaml", "init", "trial 5"),
    *("summary --run 9", "get", "get pods -l ===", "report --out missing/r.html"),
    *("export pods --out missing/p.csv", "fork --at 1m --kubectl drain", "study --trials 0"),
]


def test_each_slip_exits_with_2_and_a_message(cli):
    assert cli("init")[0] == cli("run")[0] == 0
    Path("folder").mkdir()
    Path("empty").touch()
    Path("binary").write_bytes(bytes(range(256)) * 20)
    Path("word").write_text("hello, " * 200)
    Path("loop").symlink_to("loop")
    before = Path("k8sim.db").read_bytes()
    for slip in SLIPS:
        code, printed, message = cli(*shlex.split(slip))
        assert (slip, code, printed, bool(message)) == (slip, 2, "", True)
    assert Path("k8sim.db").read_bytes() == before


def test_json_is_utf8_whatever_the_locale(tmp_path):
    k8sim.run({"name": "Zoë 名", "until": "1s"}, store=tmp_path / "k8sim.db")
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "k8sim", "summary", "-o", "json"]
    printed = subprocess.check_output(command, cwd=tmp_path, env=ascii_only)
    assert json.loads(printed)["name"] == "Zoë 名"


def test_ctrl_c_while_the_command_loads_prints_nothing():
    child = """
import os, signal, sys
from k8sim.cli import script

def interrupt(event, arguments):
    if event == "import" and arguments[0] == "cyclopts":
        os.kill(os.getpid(), signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(interrupt)
script()
"""
    ended = subprocess.run([sys.executable, "-c", child, "--help"], capture_output=True)
    assert (ended.returncode, ended.stdout, ended.stderr) == (130, b"", b"")
