"""The examples, each spoilt in a few places, either run or are refused with a message.

FUZZ_EXAMPLES=5000 makes a long search.
"""

import contextlib
import copy
import os
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

import k8sim
from k8sim.manifests import load_document, parse_document
from tests.support import slots

TRACES = Path(__file__).parents[2] / "traces"
EVERYTHING = """
start: 2026-03-01T00:00:00Z
pace: real
flags: {kube-api-qps: 20, kube-api-burst: 30, node-monitor-period: 5s, node-eviction-rate: 0.1,
  node-monitor-grace-period: 50s, default-unreachable-toleration-seconds: 30}
cluster:
  - {pool: a, count: 3, size: {cpu: 8, memory: 32Gi, pods: 30}, zones: [a, b], labels: {k: v},
     taints: ["t=v:PreferNoSchedule"], min: 1, max: 4, boot: 1m, price: 1, repair-after: 2m,
     out-of-stock: [{at: 1m, for: 1m, zones: [a]}]}
  - shop.yaml
node-autoscaler: {scan-interval: 10s, expander: least-waste, max-nodes-total: 9}
scheduler:
  percentageOfNodesToScore: 50
  clientConnection: {qps: 50, burst: 100}
  profiles:
    - schedulerName: default-scheduler
      plugins: {score: {enabled: [{name: NodeResourcesFit, weight: 2}]}}
      pluginConfig:
        - name: NodeResourcesFit
          args: {scoringStrategy: {type: MostAllocated, resources: [{name: cpu, weight: 1}]}}
descheduler:
  interval: 1m
  policy:
    apiVersion: descheduler/v1alpha2
    kind: DeschedulerPolicy
    profiles:
      - name: p
        pluginConfig: [{name: PodLifeTime, args: {maxPodLifeTimeSeconds: 200}}]
        plugins: {deschedule: {enabled: [PodLifeTime]}}
pods:
  - {selector: app=storefront, startup: {mean: 5s, distribution: weibull, shape: 2}, run-for: 2m,
     exit-code: 1, image-size: 1Gi, usage: {cpu: 100m, memory: 64Mi}}
faults:
  - {fail: {selector: pool=a, count: 1, flap: {down: 5s, up: 5s}}, mtbf: 3m, mttr: [30s], until: 4m}
timeline:
  - {at: 10s, name: first, fail: {kind: reclaim, nodes: [a-1], notice: 30s, for: 1m}}
  - {after: first, fail: {kind: memory-hog, selector: app=storefront, memory: 1Gi, count: 50%}}
  - {at: 1m, each-node: {selector: pool=a, at-once: 2}, steps: [{kubectl: cordon $node}, {sleep: 1s}]}
expect: [{availability: 99%, workloads: [storefront], minimum: 2}, {step: first, by: 5m}, {pending: 0}]
"""  # noqa: E501
EXAMPLES = [
    (path.parent, load_document(path, path.name)) for path in sorted(TRACES.glob("*/scenario.yaml"))
] + [(TRACES / "shop", parse_document(EVERYTHING, "everything"))] * 5
ODD = [
    *(None, True, 0, 1, -1, 0.5, 1e-300, 1e300, 2**31, 2**63, 10**30),
    *(
        "",
        " ",
        "0",
        "0s",
        "100y",
        "-1m",
        "1e9",
        "8Ei",
        "nan",
        "200%",
        "é\0",
        "a b",
        "[",
        ".",
        "x" * 300,
    ),
    *([], {}, [None], [[]], [{}], {"a": None}, {"mean": "0s"}, ["a", 1], {"kind": 1}),
]


@settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 60)))
@given(st.randoms(use_true_random=True))
def test_a_spoilt_scenario_runs_or_is_refused(chance):
    folder, scenario = copy.deepcopy(chance.choice(EXAMPLES))
    for _ in range(chance.choice([1, 1, 2])):
        found = list(slots(scenario))
        (holder, key), (other, other_key) = chance.choice(found), chance.choice(found)
        if chance.random() < 0.1:
            del holder[key]
        else:
            holder[key] = copy.deepcopy(chance.choice([*ODD, *[other[other_key]] * 5]))
    with contextlib.chdir(folder), contextlib.suppress(k8sim.InputError):
        run = k8sim.run(scenario | {"until": "5m"})
        assert run.info.finished
        assert list(run.summary().lines())
        run.objectives()
