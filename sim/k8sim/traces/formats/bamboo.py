"""Bamboo's traces of spot instances gained and lost."""

from collections.abc import Sequence

import polars as pl

from k8sim.traces.model import Contents, File, Remarks, last_time, object_name
from k8sim.traces.options import Trace
from k8sim.traces.tables import Table
from k8sim_events.durations import MILLISECOND

_COLUMNS = ("time", "change", "node")


def read(files: Sequence[File], trace: Trace, seed: int, remarks: Remarks) -> Contents:
    fix = "each line should be like 0,add,node1"
    table = Table(files[0], "a Bamboo trace", _COLUMNS, header=False, fix=fix)
    change, time = pl.col("change").str.to_lowercase(), pl.col("time_us")
    unknown = {"it is neither add nor remove": ~change.is_in(["add", "remove"])}
    rows = (
        table.usable(remarks, table.numbers("time"), _COLUMNS, unknown)
        .select(change, time_us=pl.col("time") * MILLISECOND, name=object_name(pl.col("node")))
        .sort(time, maintain_order=True)
    )
    lost = pl.when(change == "remove").then(time).backward_fill().over("name")
    nodes = rows.with_columns(duration_us=lost - time).filter(change == "add").drop("change")
    remarks.notices.append("A spot node is deleted without warning: the trace records none.")
    return Contents(last_time(rows, "time_us"), nodes)
