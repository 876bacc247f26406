"""A long queue is searched through an index, which must change no outcome."""

from random import Random

import pytest

from k8sim.scheduler import first_fit, parking
from k8sim_events.facts.pods import PodBound
from tests.scheduler.rig import priority_class
from tests.support import events, node, play, pod


def task(number, chance):
    size = {"cpu": f"{chance.randint(200, 3000)}m", "memory": f"{chance.randint(100, 7000)}Mi"}
    rules = chance.choice(
        [{}, {}, {"priorityClassName": "high"}, {"nodeSelector": {"disk": "ssd"}}]
    )
    made = pod(f"task-{number}", "task", restartPolicy="Never", **size, **rules)
    made["metadata"]["annotations"] = {"sim/run-for": f"{chance.randint(5, 60)}s"}
    return made


@pytest.mark.parametrize("seed", range(2))
def test_the_index_and_a_scan_of_the_whole_queue_bind_the_same_pods(seed, monkeypatch):
    chance = Random(seed)
    nodes = [node("n1", 4, "8Gi"), node("n2", 4, "8Gi", labels={"disk": "ssd"})]
    cluster = [priority_class("high", 10), *nodes, *(task(n, chance) for n in range(300))]

    def binds():
        return [(e.time, e.subject, e.node) for e in events(play(cluster, until="3h"), PodBound)]

    scanned = binds()
    monkeypatch.setattr(parking, "_LONGEST_SCANNED", 0)
    monkeypatch.setattr(first_fit, "_BLOCK", 4)
    assert len(scanned) == 300
    assert binds() == scanned
