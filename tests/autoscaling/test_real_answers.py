"""answers.json is from a real server; see tests/conformance/reference/record_autoscalers.py."""

import json
import re
from pathlib import Path

import pytest

from k8sim.manifests import decode_manifest
from k8sim_events.errors import InputError
from k8sim_events.state import State
from k8sim_events.views import as_json
from k8sim_events.views.columns import columns
from k8sim_events.views.describe import describe
from tests.autoscaling.builders import autoscaler
from tests.support import obj, play, state

ANSWERS = json.loads(Path(__file__).with_name("answers.json").read_text())
KIND = "HorizontalPodAutoscaler"


def decoded(version):
    header = {"apiVersion": f"autoscaling/{version}", "kind": KIND}
    return [
        decode_manifest(json.loads(json.dumps(item | header)), "dump")
        for item in ANSWERS[version]["items"]
    ]


def test_a_dump_in_v1_reads_as_the_same_objects_do_in_v2():
    for old, new in zip(decoded("v1"), decoded("v2"), strict=True):
        assert (old.metadata, old.status) == (new.metadata, new.status)
        assert sorted(map(repr, old.spec.metrics)) == sorted(map(repr, new.spec.metrics))
        old.spec.metrics = new.spec.metrics
        assert old.spec == new.spec


def test_get_and_describe_print_what_kubectl_did():
    empty = State()
    real_rows = [re.split(r"\s{2,}", line)[1:-1] for line in ANSWERS["get"].splitlines()[1:]]
    sheets = re.split(r"\n+(?=Name:)", ANSWERS["describe"].strip())
    for each, row, sheet in zip(decoded("v2"), real_rows, sheets, strict=True):
        assert list(map(str, columns(each, empty.start, wide=False).values()))[:-1] == row
        assert describe(empty, each, None).splitlines() == sheet.splitlines()


@pytest.mark.parametrize("case", ANSWERS["admission"], ids=range(len(ANSWERS["admission"])))
def test_it_is_stored_or_refused_as_the_real_server_did(case):
    given = obj(KIND, "web", "autoscaling/v2", spec=case["given"])
    if "stored" in case:
        final = state(play([given], until="0s"))
        assert as_json(final, final.objects[f"{KIND}/default/web"])["spec"] == case["stored"]
        return
    with pytest.raises(InputError) as refusal:
        play([given])
    for problem in case["refused"].partition("is invalid: ")[2].strip().split("\n"):
        assert problem.removeprefix("* ") in str(refusal.value)


def test_the_retired_betas_are_read():
    expected = decode_manifest(autoscaler(), "v2")
    assert decode_manifest(autoscaler() | {"apiVersion": "autoscaling/v2beta2"}, "f") == expected
    cpu = {"type": "Resource", "resource": {"name": "cpu", "targetAverageUtilization": 50}}
    oldest = autoscaler(metrics=[cpu]) | {"apiVersion": "autoscaling/v2beta1"}
    assert decode_manifest(oldest, "f") == expected


def test_v2s_fields_in_v1_are_refused():
    with pytest.raises(InputError, match=r"web: spec\.metrics is not in autoscaling/v1"):
        decode_manifest(autoscaler() | {"apiVersion": "autoscaling/v1"}, "f")
