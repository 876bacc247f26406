import json

import pytest

from k8sim_events.facts.workloads import RolloutStarted
from k8sim_events.views import as_json
from tests.controllers import respellings
from tests.support import events, play, state

REAL = json.loads(respellings.RECORDING.read_text())


@pytest.fixture(scope="module")
def run():
    cluster = [respellings.NODE, *respellings.manifests(0)]
    return play(cluster, ("1m", list(respellings.manifests(1))))


def objects(run, at):
    cluster = state(run, at)
    return [as_json(cluster, each) for each in (*cluster.pods.values(), *cluster.objects.values())]


def test_a_quantity_spelt_another_way_rolls_out_only_where_it_really_did(run):
    assert respellings.outcome(objects(run, "30s"), objects(run, "5m")) == REAL
    started = {e.subject.rpartition("/")[2] for e in events(run, RolloutStarted) if e.time > 0}
    assert started == {name for name, real in REAL.items() if real["replaced"]}


def test_pods_that_were_not_replaced_count_as_up_to_date(run):
    statuses = [each["status"] for each in objects(run, "5m") if each["kind"] in respellings.KINDS]
    updated = [s.get("updatedReplicas") or s.get("updatedNumberScheduled") for s in statuses]
    assert updated == [1] * len(REAL)
