"""Completion is installed under a scratch home, and Tab is pressed in the real shell."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pexpect = pytest.importorskip("pexpect")

TYPED = {
    "capa": "capacity",
    "run zone-l": "run zone-loss.yaml",
    "run --verb": "run --verbose",
    "summary -o js": "summary -o json",
    "get --store night": "get --store nightly.db",
    "get statefuls": "get statefulsets",
    "replay synth": "replay synthetic",
    "replay csv zone-l": "replay csv zone-loss.yaml",
    "export avail": "export availability",
}
SHELLS = {
    "bash": ("--noprofile", "-i"),
    "zsh": ("--no-globalrcs", "-i"),
    "fish": ("-i",),
}


@pytest.mark.filterwarnings("ignore:.*forkpty")  # the child only starts the shell
@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_options_files_and_names(shell, tmp_path):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    path = os.pathsep.join((str(Path(sys.executable).parent), os.environ["PATH"]))
    env = {"HOME": str(tmp_path), "PATH": path, "TERM": "xterm", "LANG": "C.UTF-8"}
    for name in ("zone-loss.yaml", "nightly.db"):
        (tmp_path / name).touch()
    (tmp_path / ".zshrc").write_text("bindkey -e; autoload -U compinit; compinit -u\n")
    (tmp_path / ".local/share/fish/generated_completions").mkdir(parents=True)  # or it reads man
    subprocess.run(["k8sim", "--install-completion", "--shell", shell], env=env, check=True)
    program = shutil.which(shell)
    with pexpect.spawn(program, list(SHELLS[shell]), env=env, cwd=tmp_path, timeout=60) as terminal:
        terminal.sendline("echo 'rea'dy")
        terminal.expect("ready")
        for number, typed in enumerate(TYPED):
            # Ctrl-A goes back to put `echo` before the completed line, and Ctrl-E to its end.
            terminal.sendline(f"k8sim {typed}\t\x01echo \x05 >> lines; echo 'do'ne{number}")
            terminal.expect(f"done{number}")
    lines = (tmp_path / "lines").read_text().splitlines()
    assert lines == [f"k8sim {line}" for line in TYPED.values()]
