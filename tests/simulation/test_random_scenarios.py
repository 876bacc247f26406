import os
import subprocess
import sys
from importlib import import_module

import pytest

import k8sim
from tests.conftest import ROOT
from tests.simulation.scenarios import random_scenario
from tests.simulation.soak import check

DIGESTS = """
import hashlib, k8sim
from tests.simulation.scenarios import random_scenario
for seed in range(40):
    frame = k8sim.run(random_scenario(seed), seed=seed).log.frame()
    print(hashlib.sha256(frame.write_csv().encode()).hexdigest())
"""


@pytest.mark.parametrize("seed", [*range(100), 4428])
def test_invariants_hold_and_the_stored_log_folds_to_the_live_state(seed, tmp_path):
    assert check(seed, tmp_path / "run.db").info.finished


def test_one_seed_gives_one_log_in_any_process():
    import_module("k8sim.devices.expressions")  # where it cannot be, only this process can skip

    def digests(hash_seed):
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        command = [sys.executable, "-c", DIGESTS]
        return subprocess.check_output(command, cwd=ROOT, env=environment, text=True).split()

    first = digests("1")
    assert len(set(first)) == 40
    assert first == digests("2")


def test_another_seed_gives_another_log():
    logs = [list(k8sim.run(random_scenario(1), seed=seed).log.events()) for seed in (1, 2)]
    assert logs[0] != logs[1]
