"""Nodes for a workload that comes with none, sized so that nothing need wait."""

import math
from collections.abc import Iterator

import polars as pl
from msgspec.structs import replace

from k8sim.traces.machines import USUAL_SIZE
from k8sim.traces.options import Trace
from k8sim.traces.recording import Recording
from k8sim.traces.shaping import Shaped
from k8sim_events.objects.batch import CronJob
from k8sim_events.objects.gpus import GPU_MILLI
from k8sim_events.objects.kinds import Manifest
from k8sim_events.objects.pod import Pod, PodSpec
from k8sim_events.objects.quantity import Amounts, amounts, format_amount
from k8sim_events.objects.requests import pod_requests

_FEWEST, _MOST = 3, 10_000
_HEADROOM = 1.25
_COLUMNS = {"cpu": "cpu_millis", "memory": "memory_bytes", GPU_MILLI: "gpu_millis"}


def stand_ins(shaped: Shaped) -> tuple[list[str], Trace]:
    """Each node's GPU model, which may be empty, and options that give their size and labels."""
    trace, recording = shaped.trace, shaped.prepared.recording
    labels: dict[str, str] = {}
    if recording:
        largest, peak = _demand_of_objects(recording, labels)
    else:
        largest, peak = _demand_of_tasks(shaped.task_frame())
    if GPU_MILLI in largest:
        largest[GPU_MILLI] = 8000 * math.ceil(largest[GPU_MILLI] / 8000)
    size = amounts(USUAL_SIZE) | {"pods": 110}
    size |= {name: max(most, size.get(name, 0)) for name, most in largest.items() if most}
    size |= amounts(trace.size)
    needed = max(_HEADROOM * peak.get(name, 0) / room for name, room in size.items() if room)
    stated = {name: format_amount(name, room) for name, room in size.items()}
    options = replace(trace, size=stated, labels=labels | trace.labels)
    asked = shaped.task_frame().select(pl.col("gpu_models").str.extract("^([^|]+)").unique())
    models = sorted(asked.collect().to_series().drop_nulls()) or [""]
    return (models * min(_MOST, max(_FEWEST, math.ceil(needed))))[:_MOST], options


def _demand_of_tasks(tasks: pl.LazyFrame) -> tuple[Amounts, Amounts]:
    sizes = tasks.select("time_us", "duration_us", pods=1, **_COLUMNS)
    asked = pl.col("pods", *_COLUMNS)
    ends = sizes.drop_nulls().with_columns(-asked, pl.col("time_us") + pl.col("duration_us"))
    peak = pl.concat([ends, sizes]).sort("time_us", maintain_order=True)
    figures = sizes.select(asked.max()), peak.select(asked.cast(pl.Float64).cum_sum().max())
    largest, most = (each.fill_null(0).collect().row(0, named=True) for each in figures)
    return largest, most


def _demand_of_objects(recording: Recording, labels: dict[str, str]) -> tuple[Amounts, Amounts]:
    """Adds to `labels` those that pods select."""
    largest: Amounts = {}
    total: Amounts = {}
    peak: Amounts = {}
    held: dict[str, Amounts] = {}
    steps = [(doc.manifest, True) for doc in recording.cluster.documents]
    steps += [(change.manifest, change.verb == "apply") for change in recording.changes]
    for manifest, present in steps:
        for name, amount in held.pop(manifest.ref, {}).items():
            total[name] -= amount
        for spec, replicas in _pods_of(manifest) if present and not manifest.controller else ():
            labels.update(spec.node_selector)
            asked = pod_requests(spec) | {"pods": 1}
            held[manifest.ref] = {name: amount * replicas for name, amount in asked.items()}
            for name, amount in asked.items():
                total[name] = total.get(name, 0) + amount * replicas
                largest[name] = max(largest.get(name, 0), amount)
                peak[name] = max(peak.get(name, 0), total[name])
    return largest, peak


def _pods_of(manifest: Manifest) -> Iterator[tuple[PodSpec, int]]:
    if isinstance(manifest, Pod):
        yield manifest.spec, 1
        return
    holder = manifest.spec.job_template if isinstance(manifest, CronJob) else manifest
    spec = getattr(holder, "spec", None)
    if template := getattr(spec, "template", None):
        replicas = getattr(spec, "replicas", getattr(spec, "parallelism", None))
        yield template.spec, 1 if replicas is None else replicas
