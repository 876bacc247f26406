"""Selectors, the search for devices, and what is refused. See also the recorded decisions."""

import subprocess
import sys

import pytest

from k8sim_events.errors import InputError
from tests.devices.builders import GPU, OWN, TEMPLATE, claim, explained, gpus, selectors, using
from tests.support import node, pod

A100 = {
    "name": "gpu-0",
    "attributes": {"model": {"string": "a100"}, "driver": {"version": "1.10.0+build5"}},
    "capacity": {"memory": {"value": "40Gi"}},
}
OF_GPU, MEMORY = 'device.attributes["gpu.example.com"]', 'device.capacity["gpu.example.com"].memory'


def verdict(wanted, *devices):
    cluster = [node("n1"), GPU, gpus("n1", devices=devices or [A100])]
    return explained(*cluster, wanted, pod("user", **using("mine"))).verdicts[0]


@pytest.mark.parametrize(
    ("expression", "selected"),
    [
        (f'{MEMORY}.isGreaterThan(quantity("40G"))', True),
        (f'{MEMORY}.add(1).compareTo(quantity("40960Mi")) <= 0', False),
        (f'{OF_GPU}.driver.isGreaterThan(semver("1.9.0"))', True),
        (f'{OF_GPU}.driver == semver("v1.10", true)', True),
        ('has(device.attributes["nic.example.com"].speed)', False),
        ("""'device.attributes["a"]'.size() == 22""", True),
        ('isQuantity("lots") || isSemver("1.2")', False),
    ],
)
def test_a_selector_sees_attributes_and_capacity(expression, selected):
    assert bool(verdict(claim("mine", selectors=selectors(expression))).feasible) is selected


def test_a_selector_that_fails_on_a_device_ends_the_attempt():
    assert verdict(claim("mine", selectors=selectors(f"{OF_GPU}.ecc"))).message == (
        'running "DynamicResources" filter plugin: claim default/mine: selector #0:'
        " CEL runtime error: no such key: ecc"
    )


@pytest.mark.parametrize(
    ("ask", "problem"),
    [
        ({"selectors": selectors("device.driver ==")}, "compilation failed"),
        ({"selectors": selectors("device.atributes.x")}, "undefined field 'atributes'"),
        ({"selectors": selectors("1 + 1")}, "must evaluate to bool"),
        ({"selectors": selectors("true || " * 2000 + "true")}, "may not be more than 10240 bytes"),
        ({"allocationMode": "All", "count": 2}, "must not be specified"),
        ({"deviceClassName": ""}, "deviceClassName: Required value"),
    ],
)
def test_a_bad_request_is_refused(ask, problem):
    with pytest.raises(InputError, match=problem):
        verdict(claim("mine", **ask))


def test_a_hopeless_request_among_many_like_devices_is_turned_down_and_does_not_time_out():
    devices = [{"name": f"gpu-{i}", "attributes": {"id": {"int": i}}} for i in range(31)]
    assert "1 cannot allocate all claims" in verdict(claim("mine", count=32), *devices).message


def test_explain_makes_claims_from_templates_and_shows_the_devices():
    found = explained(node("n1"), node("n2"), GPU, TEMPLATE, gpus("n2"), pod("user", **OWN))
    assert found.verdicts[0].devices == {"n2": {"user:gpu": ["gpu=gpu.example.com/n2/gpu-0"]}}


def test_explain_names_the_claim_that_a_pod_waits_for():
    [waiting] = explained(node("n1"), pod("user", **using("mine"))).verdicts
    assert waiting.message == 'could not find ResourceClaim "default/mine"'


def test_an_alpha_field_is_ignored_and_named():
    tainted = gpus("n1", devices=[A100 | {"taints": [{"key": "broken", "effect": "NoSchedule"}]}])
    found = explained(node("n1"), GPU, TEMPLATE, tainted, pod("user", **OWN))
    assert found.verdicts[0].feasible == ["n1"]
    assert "DRADeviceTaints" in found.notices[0]


def test_the_first_beta_version_is_read():
    old = {"apiVersion": "resource.k8s.io/v1beta1"}
    ask = {"name": "gpu", "deviceClassName": "gpu", "selectors": selectors(f"has({MEMORY})")}
    published = gpus("n1", devices=[{"name": "gpu-0", "basic": {"capacity": A100["capacity"]}}])
    objects = [published | old, claim("mine", {"requests": [ask]}) | old]
    found = explained(node("n1"), GPU, *objects, pod("user", **using("mine")))
    assert found.verdicts[0].feasible == ["n1"]


def test_a_run_without_claims_does_not_load_the_cel_runtime():
    script = (
        "import sys; from tests.support import *; play([node('n1'), pod('web')]);"
        "sys.exit('cel_expr_python' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
