"""Each file under device_decisions/ holds what the real scheduler made of 25 pods with claims."""

import gzip
import json
import re
from pathlib import Path

import pytest

from k8sim.scheduler.explain import explain

RECORDINGS = sorted(Path(__file__).parent.glob("device_decisions/*.json.gz"))


def split_pools(cluster):
    """The real scheduler takes the slices of one pool in no fixed order."""
    specs = [obj["spec"] for obj in cluster if obj["kind"] == "ResourceSlice"]
    pools = [(spec["driver"], spec["pool"]["name"], spec["pool"]["generation"]) for spec in specs]
    return [f"{pool[0]}/{pool[1]}/" for pool in pools if pools.count(pool) > 1]


def without_node(message):
    """Of errors on several nodes, the real scheduler reports whichever it meets first."""
    return message and re.sub(r"/node-\d+\S*", "/a node's", message)


def differences(recording):
    case = json.loads(gzip.decompress(recording.read_bytes()))
    split = split_pools(case["cluster"])
    for step in case["steps"]:
        real, items = step["expected"], [*case["cluster"], *step["present"], step["pod"]]
        [ours] = explain({"apiVersion": "v1", "kind": "List", "items": items}).verdicts
        pairs = [
            (sorted(ours.feasible), real["feasible"]),
            [without_node(ours.message), without_node(real.get("message"))],
        ]
        if real["feasible"] and sorted(ours.feasible) == real["feasible"]:
            for claim, allocation in real["allocations"].items():
                results = allocation["devices"]["results"]
                wanted = ["{request}={driver}/{pool}/{device}".format(**each) for each in results]
                sides = [ours.devices[real["node"]][claim], wanted]
                for pool in split:
                    sides = [[re.sub(f"({pool}).*", r"\1", one) for one in side] for side in sides]
                pairs.append(sides)
        yield from ((ours.name, *pair) for pair in pairs if pair[0] != pair[1])


@pytest.mark.parametrize("recording", RECORDINGS, ids=lambda path: path.name)
def test_devices_are_allocated_as_the_real_scheduler_did(recording):
    assert list(differences(recording)) == []
