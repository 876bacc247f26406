"""Studies against what theory knows. tests/benchmarks/coverage.py does this at length."""

import numpy as np
import pytest

import k8sim
from k8sim.studies.intervals import estimate
from tests.study.closed_forms import erlang_wait, k_of_n, pinned


@pytest.mark.parametrize("needed", [1, 2, 3])
def test_pods_pinned_to_independent_nodes_have_k_of_n_availability(needed):
    study = k8sim.study(pinned(3, 4, 1, 100), trials=12, minimum=needed)
    (row,) = study.availability().to_dicts()
    assert row["low"] < k_of_n(needed, 3, 4, 1) < row["high"]
    assert row["high"] - row["low"] < 0.25
    assert row["capacity_low"] < k_of_n(1, 1, 4, 1) < row["capacity_high"]


def test_a_batch_queue_on_one_node_waits_as_long_as_mmc(tmp_path):
    """Tasks take hours, so the scheduler's backoff of seconds hardly counts."""
    chance, count, gap, service = np.random.default_rng(1), 6000, 3600, 5400
    arrivals, lengths = chance.exponential(gap, count).cumsum(), chance.exponential(service, count)
    rows = "".join(
        f"{at:.3f},{length:.3f},1\n" for at, length in zip(arrivals, lengths, strict=True)
    )
    (tmp_path / "tasks.csv").write_text(f"time,duration,cpu\n{rows}")
    run = k8sim.run(
        {
            "until": "300d",
            "cluster": [{"count": 1, "size": {"cpu": 3, "memory": "16Gi"}}],
            "traces": [{"format": "csv", "files": [tmp_path / "tasks.csv"]}],
        }
    )
    pods = run.pods().sort("created")
    waits = (pods["bound"] - pods["created"]).dt.total_seconds(fractional=True).to_numpy()

    # These very tasks, at three servers in order of arrival (Kiefer and Wolfowitz's recursion).
    free, ideal = [0, 0, 0], []
    for at, length in zip(arrivals, lengths, strict=True):
        ideal.append(max(0, free[0] - at))
        free = sorted([at + ideal[-1] + length, *free[1:]])
    assert waits.mean() == pytest.approx(np.mean(ideal), rel=0.03)

    _, low, high = estimate(waits.reshape(30, -1).mean(axis=1), ceiling=np.inf)
    assert low < erlang_wait(3, gap, service) < high
    assert high - low < erlang_wait(3, gap, service)
