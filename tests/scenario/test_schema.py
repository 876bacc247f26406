import json

import jsonschema
import pytest

from k8sim.manifests import load_document
from tests.conftest import ROOT

SCENARIOS = [
    path
    for folder in ("traces", "sim/k8sim/starter", "tests/conformance/timelines")
    for path in sorted((ROOT / folder).rglob("*.yaml"))
    if any(line.startswith("until:") for line in path.read_text().splitlines())
]


@pytest.fixture
def validator(cli):
    return jsonschema.Draft202012Validator(json.loads(cli("schema")[1]))


def test_every_example_fits_the_schema(validator):
    assert len(SCENARIOS) > 40
    for path in SCENARIOS:
        validator.validate(load_document(path, path.name))


@pytest.mark.parametrize(
    "mistake", [{"timline": []}, {"cluster": [{"cuont": 3}]}, {"timeline": [{"kubctl": "x"}]}]
)
def test_the_schema_catches_a_misspelling(validator, mistake):
    assert not validator.is_valid({"until": "1h"} | mistake)
