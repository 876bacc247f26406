"""Time and peak memory of every feature, through the command line and through Python.

    python -m tests.benchmarks [CASE...] [--sizes small usual large] [--seed N] [--keep FOLDER]

Each figure is of a whole process, start-up included. `large` is ten times `usual`, and `growth`
is the ratio of their times. Inputs are drawn from the seed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from k8sim.garbage import rare_collections
from tests.benchmarks.feature_cases import CASES

SIZES = {"small": 1, "usual": 10, "large": 100}


def measure(command, folder):
    """Wall seconds, CPU seconds and peak MiB."""
    began = time.perf_counter()
    with (folder / "output.txt").open("w") as output:
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed:\n{(folder / 'output.txt').read_text()[-2000:]}")
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def prepare(name, percent, seed, folder):
    folder.mkdir(parents=True, exist_ok=True)
    with rare_collections():
        return CASES[name](percent, seed, folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", default=list(CASES), help=" ".join(CASES))
    parser.add_argument("--sizes", nargs="+", default=list(SIZES), choices=SIZES)
    parser.add_argument("--through", nargs="+", default=["cli", "python"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="leave the inputs in this folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        table(options, Path(options.keep or scratch).absolute())


def table(options, home):
    print(
        f"{'case':<14}{'input':<44}{'through':<8}{'wall s':>8}{'CPU s':>8}{'MiB':>7}{'growth':>8}"
    )
    for name in options.cases:
        earlier = {}
        for size in options.sizes:
            folder = home / f"{name}-{size}"
            # A child's peak memory starts from its parent's, so this process stays small.
            with ProcessPoolExecutor(1) as apart:
                work = apart.submit(prepare, name, SIZES[size], options.seed, folder).result()
            commands = {
                "cli": [sys.executable, "-m", "k8sim", *work.cli.split()],
                "python": [sys.executable, "-c", f"import k8sim; {work.python}"],
            }
            for through in options.through:
                wall, cpu, memory = measure(commands[through], folder)
                growth = f"{wall / earlier[through]:.1f}" if through in earlier else ""
                earlier[through] = wall
                print(
                    f"{name:<14}{work.what:<44}{through:<8}"
                    f"{wall:>8.2f}{cpu:>8.2f}{memory:>7.0f}{growth:>8}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
