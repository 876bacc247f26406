"""The main job on real input: an unedited application through a rollout, a drain and an outage."""

import json

import k8sim
from k8sim_events.facts.pods import PodBound
from k8sim_events.facts.run import StepFailed
from tests.support import events, pods


def test_why_walks_from_a_replacement_pod_back_to_the_zone_failure(cli, shared_data, tmp_path):
    scenario = {
        "until": "1h",
        "cluster": [
            {"count": 6, "size": {"cpu": 2, "memory": "8Gi"}, "zones": ["a", "b", "c"]},
            str(shared_data / "k8s-manifests/online-boutique.yaml"),
        ],
        "timeline": [
            {"at": "1m", "kubectl": "set image deployment/frontend server=frontend:v2"},
            {"at": "10m", "kubectl": "drain node-2 --delete-emptydir-data --timeout=5m"},
            {"at": "20m", "fail": {"selector": "topology.kubernetes.io/zone=a", "for": "15m"}},
        ],
    }
    (tmp_path / "scenario.yaml").write_text(json.dumps(scenario))
    assert cli("run")[0] == 0
    run = k8sim.open()
    assert events(run, StepFailed) == []
    assert run.rollouts().filter(revision=2).select("name", "outcome").rows() == [
        ("frontend", "completed")
    ]
    assert [pod.serving and pod.node != "node-2" for pod in pods(run)] == [True] * 12

    replacement = events(run, PodBound)[-1].subject.rsplit("/", 1)[1]
    story = cli("why", f"pod/{replacement}")[1]
    links = ["fail topology.kubernetes.io/zone=a", "lost power", "Ready=Unknown", "was evicted"]
    places = [story.index(link) for link in [*links, f"{replacement} was bound"]]
    assert places == sorted(places)
