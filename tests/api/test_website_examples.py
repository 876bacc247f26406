"""The examples of the Kubernetes documentation, each applied alone to a small cluster."""

import re

import k8sim
from k8sim_events.facts.run import StepFailed
from tests.support import events, node

# The real API server refuses these, for the namespace that their page creates first, and one more.
REFUSED = {
    "pods/qos/qos-pod": "qos-example",
    "pods/resource/cpu-request-limit": "cpu-example",
    "pods/resource/memory-request-limit": "mem-example",
}


def test_each_example_runs_or_is_refused_as_by_the_real_server(shared_data):
    folder = shared_data / "k8s-manifests" / "website"
    paths = sorted(folder.rglob("*.yaml"))
    assert len(paths) > 100
    for path in paths:
        name = path.relative_to(folder).as_posix()
        step = {"at": "1s", "kubectl": f"apply -f {path}"}
        scenario = {"until": "2m", "cluster": [node("n1"), node("n2")], "timeline": [step]}
        failures = [event.message for event in events(k8sim.run(scenario), StepFailed)]
        missing = REFUSED.get(re.sub(r"(-\d)?\.yaml", "", name))
        if missing:
            assert failures[0].endswith(f'namespaces "{missing}" not found'), name
        elif name == "controllers/hpa-rs.yaml":
            assert failures[0].endswith("apiVersion must specify API group")
        else:
            assert not failures, name
