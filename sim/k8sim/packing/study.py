"""One experiment of the GPU packing study (Weng et al., USENIX ATC 2023).

It is an ordinary run whose starting cluster holds every pod. The queue hands them to the scheduler
in order, and since none ever leaves, one that fits nowhere stays Pending.
"""

import os
import random
from bisect import bisect_right
from itertools import accumulate
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from k8sim.garbage import rare_collections
from k8sim.manifests import Bundle, Document
from k8sim.packing.fgd import FGD, typical_pods
from k8sim.packing.gpu_share import GpuShare
from k8sim.packing.policies import BestFit, DotProd, GpuClustering, GpuPacking, OldestNode, Random
from k8sim.packing.protocol import DEMAND_PERCENT, Lists, arrivals, as_node, as_pods, read_lists
from k8sim.plugins import Plugin, find, registered
from k8sim_events.errors import InputError
from k8sim_events.objects.gpus import WHOLE
from k8sim_events.wording import did_you_mean

POLICIES: dict[str, type[Plugin]] = {
    kind.__name__.lower(): kind
    for kind in (Random, DotProd, GpuClustering, GpuPacking, BestFit, FGD)
}
_REPORTED = (80, 90, 100, DEMAND_PERCENT)
_POLICY_WEIGHT = 1000
"""One point of the policy outweighs all of OldestNode's hundred."""


class PackingResult(msgspec.Struct):
    """Percentages are of all the GPUs. Demand counts every pod that arrived, placed or not."""

    policy: str
    seed: int
    gpu_allocation_percent: float
    """At the end, when demand has reached 130%."""
    gpu_allocation_percent_at: dict[int, float]
    """When demand was 80, 90, 100 and 130%."""
    gpus: int
    pods: int
    pods_placed: int
    rows_left_out: dict[str, int]
    """Rows of the files that could not be used, by reason."""
    curve: list[float]
    """The allocation at each whole percent of demand, from 0 to 130."""

    def __str__(self) -> str:
        stages = (f"{v:.2f}% at {k}%" for k, v in self.gpu_allocation_percent_at.items())
        lines = [
            f"{self.policy}, seed {self.seed}: {self.gpu_allocation_percent:.2f}% of "
            f"{self.gpus:,} GPUs allocated, to {self.pods_placed:,} of {self.pods:,} pods",
            f"As demand grew: {', '.join(stages)}",
            *(f"Rows left out: {count:,}, {why}" for why, count in self.rows_left_out.items()),
        ]
        return "\n".join(lines)


def packing_study(
    nodes_path: str | os.PathLike[str],
    pods_path: str | os.PathLike[str],
    policy: str | type[Plugin],
    seed: int = 0,
    store: str | os.PathLike[str] | None = None,
) -> PackingResult:
    """Pack an openb pod list into an openb node list. A seed gives every policy the same arrivals.

    `policy` is a key of `POLICIES`, or a Score plugin: its class, or its name if it is registered.
    """
    from k8sim.runner import simulate
    from k8sim.scenario.load import load_inputs

    kind = _policy(policy)
    lists = read_lists(nodes_path, pods_path)
    with rare_collections(), registered(kind):
        chance = random.Random(f"{seed}/packing")
        nodes = map(as_node, chance.sample(lists.machines, len(lists.machines)))
        tasks = arrivals(lists, chance)
        pods = as_pods(tasks)
        documents = [Document(node, Path(nodes_path).name) for node in nodes]
        source = Path(pods_path).name
        documents += [Document(pod, source) for pod in pods]
        name = f"packing {source} by {kind.__name__}"
        inputs = load_inputs({"name": name, "until": "1s", "scheduler": _config(kind, lists)})
        _, state = simulate(replace(inputs, cluster=Bundle(documents)), seed, store)

    shares = [task.shape.gpu_milli for task in tasks]
    placed = [bool(state.pods[pod.ref].node) for pod in pods]
    demand = list(accumulate(shares))
    allocated = list(accumulate(map(int.__mul__, shares, placed), initial=0))
    counts = [bisect_right(demand, lists.capacity * p // 100) for p in range(DEMAND_PERCENT)]
    curve = [round(100 * allocated[count] / lists.capacity, 3) for count in (*counts, len(pods))]
    return PackingResult(
        policy=kind.__name__.lower(),
        seed=seed,
        gpu_allocation_percent=curve[-1],
        gpu_allocation_percent_at={percent: curve[percent] for percent in _REPORTED},
        gpus=lists.capacity // WHOLE,
        pods=len(pods),
        pods_placed=sum(placed),
        rows_left_out=lists.left_out,
        curve=curve,
    )


def _policy(given: str | type[Plugin]) -> type[Plugin]:
    if not isinstance(given, str):
        return given
    if kind := POLICIES.get(given) or find(given) or POLICIES.get(given.lower()):
        return kind
    fix = did_you_mean(given, POLICIES) or f"; choose one of {', '.join(POLICIES)}"
    raise InputError(f"there is no packing policy {given!r}{fix}")


def _config(policy: type[Plugin], lists: Lists) -> dict[str, Any]:
    """Filters for size, model and devices; one score on every node; no preemption."""
    name = policy.__name__
    filters = ["PrioritySort", "NodeAffinity", "NodeResourcesFit"]
    filters += [name] if issubclass(policy, GpuShare) else ["GpuShare", name]
    scores = [{"name": name, "weight": _POLICY_WEIGHT}, {"name": OldestNode.__name__}]
    all_others = [{"name": "*"}]
    plugins = {
        "multiPoint": {"enabled": [{"name": each} for each in filters], "disabled": all_others},
        "score": {"enabled": scores, "disabled": all_others},
    }
    args = {}
    if issubclass(policy, FGD):
        args["typicalPods"] = msgspec.to_builtins(typical_pods(t.shape for t in lists.tasks))
    profile = {"plugins": plugins, "pluginConfig": [{"name": name, "args": args}]}
    return {"percentageOfNodesToScore": 100, "profiles": [profile]}
