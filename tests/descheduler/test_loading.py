import json

import pytest

import k8sim
from k8sim.scenario.inputs import Inputs
from k8sim.scenario.load import load_inputs
from k8sim_events.errors import InputError
from tests.conftest import ROOT
from tests.descheduler.builders import TAINTS, descheduled, policy
from tests.support import node, obj

LOW = "LowNodeUtilization"
LEVELS = {"thresholds": {"cpu": 20}, "targetThresholds": {"cpu": 50}}


def test_what_is_not_simulated_is_named_and_not_stored():
    provider = {"source": "Prometheus", "prometheus": {"url": "http://user:hunter2@metrics"}}
    args = LEVELS | {"metricsUtilization": {"source": "Prometheus"}}
    stated = policy(LOW, args, metricsProviders=[provider])
    stated["profiles"][0]["plugins"]["deschedule"] = {"enabled": ["RemoveFailedPods"]}
    scenario = {"until": "1m", "cluster": [node("n1")], "descheduler": {"policy": stated}}
    notices = "\n".join(k8sim.run(scenario).summary().notices)
    assert "option metricsProviders is not simulated" in notices
    assert f"option metricsUtilization of {LOW} is not simulated" in notices
    assert "plugin RemoveFailedPods is not simulated" in notices
    assert b"hunter2" not in load_inputs(scenario).encode()


def test_a_policy_is_read_from_its_config_map():
    config_map = obj("ConfigMap", "descheduler", data={"policy.yaml": json.dumps(policy(TAINTS))})
    direct, wrapped = (
        load_inputs({"until": "1m", "descheduler": {"policy": given}}).descheduler
        for given in (policy(TAINTS), config_map)
    )
    assert direct == wrapped
    assert type(direct.profiles[0].deschedule[0]).__name__ == TAINTS


@pytest.mark.parametrize("example", ["descheduler", "spot-fallback"])
def test_the_settings_survive_being_stored(example):
    inputs = load_inputs(ROOT / "traces" / example / "scenario.yaml")
    stored = Inputs.decode(inputs.encode())
    assert (stored.descheduler, stored.pools) == (inputs.descheduler, inputs.pools)
    assert stored.scenario.node_autoscaler == inputs.scenario.node_autoscaler


def misplaced():
    stated = policy(TAINTS)
    stated["profiles"][0]["plugins"] = {"balance": {"enabled": [TAINTS]}}
    return stated


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        (policy(TAINTS, apiVersion="descheduler/v1alpha1"), "descheduler/v1alpha2"),
        (policy(LOW), "thresholds"),
        (policy(LOW, LEVELS | {"thresholds": {"cpu": 60}}), "above its target"),
        (policy(LOW, LEVELS | {"thresholds": {"pods": 1}}), "must name the same resources"),
        (policy(LOW, LEVELS | {"thresholds": {"cpu": 101}}), "100"),
        (policy(TAINTS, {"namespaces": {"include": ["a"], "exclude": ["b"]}}), "not both"),
        (policy(TAINTS, evictor={"minPodAge": "old"}), "'old' is not a duration"),
        (policy("PodLifeTime"), "maxPodLifeTimeSeconds"),
        (misplaced(), f"enable {TAINTS} under `deschedule`"),
        ("absent.yaml", "absent.yaml: no such file"),
    ],
)
def test_a_bad_policy_is_refused_with_the_fix(stated, message):
    with pytest.raises(InputError) as raised:
        descheduled([], stated)
    assert "descheduler: " in str(raised.value)
    assert message in str(raised.value)
