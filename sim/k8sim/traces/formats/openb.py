"""Alibaba's GPU cluster trace of 2023."""

from collections.abc import Sequence

import polars as pl

from k8sim.traces.model import MIB, Contents, File, Remarks, distinct, last_time, object_name
from k8sim.traces.options import Trace
from k8sim.traces.tables import Table
from k8sim_events.durations import SECOND
from k8sim_events.errors import InputError

_NODE_SIZES = ("cpu_milli", "memory_mib", "gpu")
_POD_SIZES = ("cpu_milli", "memory_mib", "num_gpu", "gpu_milli")
_TIMES = ("creation_time", "deletion_time")


def node_list(file: File, remarks: Remarks) -> pl.LazyFrame:
    """The usable rows in the file's order, under the file's own column names."""
    table = Table(file, "an openb node list", ("sn", *_NODE_SIZES, "model"))
    rows = table.usable(remarks, table.numbers(*_NODE_SIZES), ("sn", *_NODE_SIZES))
    return rows.with_columns(pl.col(_NODE_SIZES).cast(pl.Int64), pl.col("model").fill_null(""))


def pod_list(file: File, remarks: Remarks, timed: bool = False) -> pl.LazyFrame:
    """Like `node_list`. Some lists have no times, and serve only to be packed."""
    times = _TIMES if timed else ()
    table = Table(file, "an openb pod list", ("name", *_POD_SIZES), ("gpu_spec", *times))
    devices, share = pl.col("num_gpu"), pl.col("gpu_milli")
    faults = {
        "gpu_milli is over 1000": share > 1000,
        "it shares more than one GPU": (devices > 1) & (share < 1000),
    }
    if timed:
        if not table.present.issuperset(_TIMES):
            why = "it has no creation_time and deletion_time, so it can only be packed"
            raise InputError(f"{table.name}: {why}; add --packing POLICY")
        faults["it is deleted before its creation"] = pl.col(_TIMES[1]) < pl.col(_TIMES[0])
    required = ("name", *_POD_SIZES, *times[:1])
    rows = table.usable(remarks, table.numbers(*_POD_SIZES, *times), required, faults)
    return rows.with_columns(pl.col(_POD_SIZES).cast(pl.Int64), pl.col("gpu_spec").fill_null(""))


def read(files: Sequence[File], trace: Trace, seed: int, remarks: Remarks) -> Contents:
    size = {"cpu_millis": pl.col("cpu_milli"), "memory_bytes": pl.col("memory_mib") * float(MIB)}
    nodes = node_list(files[0], remarks).select(
        name=distinct(object_name(pl.col("sn"))), gpus="gpu", gpu_model="model", **size
    )
    pods = pod_list(files[1], remarks, timed=True).with_columns(pl.col(_TIMES) * SECOND)
    tasks = pods.select(
        time_us="creation_time",
        duration_us=pl.col("deletion_time") - pl.col("creation_time"),
        name=distinct(object_name(pl.col("name"))),
        gpu_millis=pl.col("num_gpu") * pl.col("gpu_milli"),
        gpu_models="gpu_spec",
        **size,
    )
    remarks.notices.append(
        "Each pod runs for as long as it existed in the trace, even one that never left Pending"
        " there. All have one priority, whatever their qos."
    )
    return Contents(last_time(pods, *_TIMES), nodes, tasks)
