"""StepFun's InfiniteHBD trace of faults and repairs on GPU servers."""

from collections.abc import Sequence

import polars as pl

from k8sim.traces.model import Contents, File, Remarks, last_time, object_name
from k8sim.traces.options import Trace
from k8sim.traces.tables import Table
from k8sim_events.durations import DAY

FLEET = 400
"""The file leaves out the servers that never failed."""

_COLUMNS = ("node_id", "event_time", "event_type")


def read(files: Sequence[File], trace: Trace, seed: int, remarks: Remarks) -> Contents:
    table = Table(
        files[0], "a fault trace", _COLUMNS, ["fault_type"], fix="give fault_trace.json itself"
    )
    kind = pl.col("event_type")
    unknown = {"its event_type is unknown": ~kind.is_in(["fault_start", "fault_end"])}
    rows = table.usable(remarks, table.numbers("event_time"), _COLUMNS, unknown).select(
        kind, "fault_type", name=object_name(pl.col("node_id")), time_us=pl.col("event_time") * DAY
    )
    # Faults overlap, so the n-th repair of a kind on a server belongs to the n-th such fault.
    fault = ["name", "fault_type"]
    turns = rows.sort("time_us", maintain_order=True).with_columns(
        pl.col("time_us").round(), turn=pl.int_range(pl.len()).over(kind, *fault)
    )
    starts, ends = (turns.filter(kind == each) for each in ("fault_start", "fault_end"))
    faults = starts.join(
        ends, on=[*fault, "turn"], how="left", nulls_equal=True, maintain_order="left"
    ).select(
        "name",
        "time_us",
        change=pl.lit("fail"),
        duration_us=(pl.col("time_us_right") - pl.col("time_us")).clip(lower_bound=0),
    )
    failing = rows.select("name").unique(maintain_order=True).collect()["name"].to_list()
    names = failing + [f"sound-{n}" for n in range(1, FLEET - len(failing) + 1)]
    nodes = pl.concat([pl.LazyFrame({"name": names, "time_us": 0.0}), faults], how="diagonal")
    remarks.notices.append(
        f"Each fault, of hardware or not, cuts the power of one of {len(names)} servers."
    )
    return Contents(last_time(rows, "time_us"), nodes, fleet=len(names))
