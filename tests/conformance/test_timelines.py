"""Each scenario under timelines/ was played against a real control plane."""

import json
from pathlib import Path

import pytest

import k8sim
from k8sim_events.durations import parse_duration
from k8sim_events.views import as_json
from tests.conformance.reference.observe import observe

FOLDERS = sorted(path.parent for path in Path(__file__).parent.glob("timelines/*/expected.json"))
OBSERVED = ("Pod", "Node", "Deployment", "PodDisruptionBudget", "HorizontalPodAutoscaler")


@pytest.mark.parametrize("seed", range(1, 6))
@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_the_cluster_is_as_the_real_one_was(folder, seed):
    group_by = json.loads((folder / "case.json").read_text())["group_by"]
    log = k8sim.run(folder / "scenario.yaml", seed=seed).log
    checkpoints = json.loads((folder / "expected.json").read_text())
    assert checkpoints
    for checkpoint in checkpoints:
        state = log.state_at(parse_duration(checkpoint["at"]))
        records = [*state.pods.values(), *state.objects.values()]
        counts = observe([as_json(state, r) for r in records if r.kind in OBSERVED], group_by)
        nearest = min(checkpoint["any_of"], key=lambda real: len(real.items() ^ counts.items()))
        assert counts == nearest, f"at {checkpoint['at']}"
