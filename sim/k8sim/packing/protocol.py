"""The cluster and the arrivals of one experiment, from the study's two lists."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from k8sim.packing.fgd import PodShape
from k8sim_events.errors import InputError
from k8sim_events.objects.container import Container, Resources
from k8sim_events.objects.gpus import GPU_MILLI, GPU_MODEL, WHOLE
from k8sim_events.objects.meta import Condition, ObjectMeta
from k8sim_events.objects.node import Node, NodeStatus
from k8sim_events.objects.placement import Affinity, NodeAffinity, NodeSelector, NodeSelectorTerm
from k8sim_events.objects.pod import Pod, PodSpec
from k8sim_events.objects.quantity import ResourceList
from k8sim_events.objects.selectors import Requirement

DEMAND_PERCENT = 130
MOST_PODS = 500_000
_PODS_A_NODE = "10000"
"""So many that it never decides: the study has no such limit."""


class Machine(NamedTuple):
    name: str
    cpu_milli: int
    memory_mib: int
    gpus: int
    model: str


class Task(NamedTuple):
    shape: PodShape
    memory_mib: int


class Lists(NamedTuple):
    machines: list[Machine]
    tasks: list[Task]
    left_out: dict[str, int]
    """Rows that could not be used, counted by reason."""

    @property
    def capacity(self) -> int:
        return WHOLE * sum(machine.gpus for machine in self.machines)


def read_lists(nodes_path: str | os.PathLike[str], pods_path: str | os.PathLike[str]) -> Lists:
    import polars as pl

    from k8sim.traces.formats.openb import node_list, pod_list
    from k8sim.traces.model import File, Remarks, distinct, object_name

    nodes_file, pods_file = (File(Path(path), Path(path).name) for path in (nodes_path, pods_path))
    remarks = Remarks()
    nodes = node_list(nodes_file, remarks).select(
        distinct(object_name(pl.col("sn"))), "cpu_milli", "memory_mib", "gpu", "model"
    )
    pods = pod_list(pods_file, remarks).select(
        "cpu_milli", pl.col("num_gpu") * pl.col("gpu_milli"), "gpu_spec", "memory_mib"
    )
    machines = [Machine(*row) for row in nodes.collect().rows()]
    tasks = [
        Task(PodShape(cpu, gpu, tuple(spec.split("|")) if spec and gpu else ()), memory)
        for cpu, gpu, spec, memory in pods.collect().rows()
    ]
    lists = Lists(machines, tasks, dict(remarks.dropped))
    if not lists.capacity:
        raise InputError(f"{Path(nodes_path).name}: no node has a GPU, so there is nothing to pack")
    demand = sum(task.shape.gpu_milli for task in tasks)
    if lists.capacity * DEMAND_PERCENT * len(tasks) >= 100 * demand * MOST_PODS:
        raise InputError(
            f"{Path(pods_path).name}: its pods ask for too little GPU to fill these nodes with "
            f"{MOST_PODS:,} of them; give pods with a num_gpu and a gpu_milli, or fewer nodes"
        )
    return lists


def arrivals(lists: Lists, chance: Random) -> list[Task]:
    """Shuffled, and then cut down or topped up to 130% of the GPUs."""
    target = lists.capacity * DEMAND_PERCENT // 100
    tasks = chance.sample(lists.tasks, len(lists.tasks))
    demand = sum(task.shape.gpu_milli for task in tasks)
    if demand > target:
        while demand > target:
            demand -= tasks.pop(chance.randrange(len(tasks))).shape.gpu_milli
        return tasks
    while True:
        drawn = chance.choice(lists.tasks)
        if demand + min(drawn.shape.gpu_milli, WHOLE) > target:  # the study counts one device here
            return tasks
        tasks.append(drawn)
        demand += drawn.shape.gpu_milli


def as_node(machine: Machine) -> Node:
    size: ResourceList = {
        "cpu": f"{machine.cpu_milli}m",
        "memory": f"{machine.memory_mib}Mi",
        "pods": _PODS_A_NODE,
        GPU_MILLI: str(WHOLE * machine.gpus),
    }
    labels = {GPU_MODEL: machine.model} if machine.model else {}
    ready = Condition("Ready", "True")
    return Node(
        metadata=ObjectMeta(machine.name, labels=labels),
        status=NodeStatus(capacity=size, allocatable=size, conditions=(ready,)),
    )


def as_pods(tasks: Sequence[Task]) -> list[Pod]:
    spec_of = cache(_spec)
    return [
        Pod(metadata=ObjectMeta(f"pod-{number}", "default"), spec=spec_of(task))
        for number, task in enumerate(tasks, 1)
    ]


def _spec(task: Task) -> PodSpec:
    shape = task.shape
    gpu: ResourceList = {GPU_MILLI: str(shape.gpu_milli)} if shape.gpu_milli else {}
    requests = gpu | {"cpu": f"{shape.cpu_milli}m", "memory": f"{task.memory_mib}Mi"}
    main = Container("main", image="task", resources=Resources(requests=requests, limits=gpu))
    term = NodeSelectorTerm((Requirement(GPU_MODEL, "In", shape.models),))
    affinity = Affinity(node_affinity=NodeAffinity(required=NodeSelector((term,))))
    return PodSpec(containers=(main,), affinity=affinity if shape.models else None)
