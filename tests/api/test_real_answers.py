"""Requests that were put to a real API server must get its answers."""

import json
import re

import msgspec
import pytest

from k8sim.api import Refused
from k8sim.api.defaults import with_defaults
from k8sim.manifests import decode_manifest
from k8sim_events.views import as_json
from tests.conformance.api_answers.record import RECORDING

CASES = [json.loads(line) for line in RECORDING.read_text().splitlines()]
CHANCE = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}|(?<=web-)\w{5}(?=\")")
WHOLE_OBJECT = re.compile(r"(?<=value: )\{.*?\}(?=: [a-z`])")


def recorded(answer):
    cases = [case for case in CASES if answer in case]
    return pytest.mark.parametrize("case", cases, ids=lambda case: case["name"])


def request(server, case):
    given = [server.create(manifest) for manifest in case["given"]]
    if "create" in case:
        return server.create(case["create"])
    server.patch(given[-1], case["patch"])
    return given[-1]


def wording(message):
    """Without generated names, and the objects and diffs that Go prints in its own way."""
    return WHOLE_OBJECT.sub("{}", CHANCE.sub("?", message.partition("\n")[0]))


def essence(manifest):
    """Decoded with no defaulting of ours, so that a default we lack is missed."""
    obj = decode_manifest(manifest, "test")
    body = msgspec.to_builtins(getattr(obj, "spec", None) or obj)
    return json.loads(CHANCE.sub("?", json.dumps([obj.labels, body])))


@recorded("message")
def test_what_it_refused_is_refused_in_its_words(server, case):
    with pytest.raises(Refused) as refusal:
        request(server, case)
    assert refusal.value.reason == case["reason"]
    assert wording(refusal.value.message) == wording(case["message"])


@recorded("stored")
def test_what_it_accepted_is_stored_as_it_stored_it(server, case):
    ours = as_json(server.state, request(server, case))
    assert essence(ours) == essence(case["stored"])


@recorded("stored")
def test_defaulting_adds_nothing_to_what_it_stored(case):
    stored = decode_manifest(case["stored"], "test")
    assert with_defaults(stored) == stored
