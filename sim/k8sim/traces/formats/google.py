"""Google's Borg trace of 2011: machine_events and task_events."""

from collections.abc import Sequence

import polars as pl

from k8sim.traces.model import GIB, Contents, File, Remarks, last_time
from k8sim.traces.options import Trace
from k8sim.traces.tables import Table
from k8sim_events.durations import SECOND
from k8sim_events.objects.quantity import amounts

OPENS = 600 * SECOND
"""When the trace's window does. Time 0 stands for anything before."""
LARGEST_MACHINE = {"cpu": 64_000, "memory": 256 * GIB}
SCALE = 0.7
"""Borg promises up to 117% of its CPU, with more in its queue. At 0.8 the cell is saturated."""

ADD, REMOVE, UPDATE = range(3)
SUBMIT, SCHEDULE, EVICT, FAIL, FINISH, KILL, LOST, UPDATE_PENDING, UPDATE_RUNNING = range(9)

_AFTER_THE_WINDOW = str(2**63 - 1)
_MACHINE_COLUMNS = ("time", "machine", "type", "platform", "cpu", "memory")
_TASK_COLUMNS = (
    *("time", "missing", "job", "index", "machine", "type", "user", "class"),
    *("priority", "cpu", "memory", "disk", "apart"),
)
_TYPE, _TIME = pl.col("type"), pl.col("time")


def machine_events(file: File, remarks: Remarks) -> pl.LazyFrame:
    table = Table(file, "Google's machine_events", _MACHINE_COLUMNS, header=False)
    values = table.numbers("time", "machine", "type", "cpu", "memory")
    faults = {"its type is unknown": _TYPE > UPDATE}
    rows = table.usable(remarks, values, ("time", "machine", "type"), faults)
    whole = pl.col("time", "machine", "type").cast(pl.Int64)
    return rows.select(whole, "cpu", "memory").sort("time", maintain_order=True)


def task_events(file: File, remarks: Remarks) -> pl.LazyFrame:
    table = Table(file, "Google's task_events", _TASK_COLUMNS, header=False)
    table.rows = table.rows.filter(_TIME.ne_missing(_AFTER_THE_WINDOW))
    whole = ("time", "job", "index", "type", "priority")
    values = table.numbers(*whole, "cpu", "memory", "apart")
    rows = table.usable(remarks, values, whole, {"its type is unknown": _TYPE > UPDATE_RUNNING})
    return rows.select(pl.col(whole).cast(pl.Int64), "cpu", "memory", pl.col("apart") > 0)


def histories(events: pl.LazyFrame) -> pl.LazyFrame:
    """Each task's events in order, with `until`, the time of its next, and the `life` of each.

    A life ends when the task fails, finishes, is killed or is lost. An eviction does not end it:
    that was Borg's decision, and the simulated scheduler makes its own.
    """
    same_task = (pl.col("job") == pl.col("job").shift()) & (
        pl.col("index") == pl.col("index").shift()
    )
    goes_on = same_task & (_TYPE.shift() <= EVICT) | same_task & (_TYPE > EVICT)
    return (
        events.filter(_TYPE < UPDATE_PENDING)
        .sort("job", "index", "time", maintain_order=True)
        .with_columns(
            until=pl.when(same_task.shift(-1)).then(_TIME.shift(-1)),
            life=(~goes_on.fill_null(False)).cum_sum(),
        )
    )


def read(files: Sequence[File], trace: Trace, seed: int, remarks: Remarks) -> Contents:
    nodes = _nodes(machine_events(files[0], remarks), trace, remarks)
    events = pl.concat([task_events(file, remarks) for file in files[1:]])
    runs = _TYPE == SCHEDULE
    lives = (
        histories(events)
        .group_by("life", maintain_order=True)
        .agg(
            pl.col("time", "job", "index", "priority").first(),
            *(
                pl.coalesce(pl.col(name).filter(runs).first(), pl.col(name).first())
                for name in ("cpu", "memory", "apart")
            ),
            ran=pl.when(runs).then(pl.col("until") - _TIME).sum(),
            first_run=pl.when(runs).then(_TIME).min(),
            ends=_TYPE.last() > EVICT,
        )
    )
    before = pl.col("first_run") == 0
    tasks = lives.select(
        "priority",
        "apart",
        time_us=pl.when(before).then(-1).otherwise(_TIME.replace(0, OPENS)),
        duration_us=pl.when("ends").then(pl.col("ran") + before.fill_null(False)),
        name=pl.format("job-{}-{}", "job", "index"),
        job=pl.col("job").cast(pl.String),
        **_sizes(trace),
    )
    remarks.notices.append(
        "A task runs for as long as Borg ran it in all, which is 0s if it was killed while pending,"
        " and asks for what it had when it first ran, or was submitted. Disk, scheduling"
        " classes, updates and the machines that Borg chose are not replayed."
    )
    return Contents(last_time(events, "time"), nodes, tasks, scale=SCALE)


def read_machines(files: Sequence[File], trace: Trace, seed: int, remarks: Remarks) -> Contents:
    events = machine_events(files[0], remarks)
    fleet = events.select(pl.n_unique("machine")).collect().item()
    return Contents(last_time(events, "time"), _nodes(events, trace, remarks), fleet=fleet)


def _sizes(trace: Trace) -> dict[str, pl.Expr]:
    largest = LARGEST_MACHINE | amounts(trace.size)
    return {
        "cpu_millis": pl.col("cpu") * largest["cpu"],
        "memory_bytes": pl.col("memory") * largest["memory"],
    }


def _nodes(events: pl.LazyFrame, trace: Trace, remarks: Remarks) -> pl.LazyFrame:
    """A machine that is removed has an outage, which lasts until it is next added."""
    largest = LARGEST_MACHINE | amounts(trace.size)
    remarks.notices.append(
        f"Google's sizes are shares of its largest machine, taken to have {largest['cpu'] / 1000:g}"
        f" cores and {largest['memory'] / GIB:g}Gi. A machine's removal is a power cut."
    )
    size = pl.col("cpu", "memory")
    rows = (
        events.with_columns(size.forward_fill().backward_fill().over("machine"))
        .with_columns(size.fill_null(size.median()))
        .with_columns(
            first=pl.col("machine").is_first_distinct(),
            resized=pl.any_horizontal((size != size.shift()).over("machine")),
            back=pl.when(_TYPE == ADD).then(_TIME).backward_fill().over("machine"),
        )
    )

    def changes(change: str, condition: pl.Expr, duration: pl.Expr | None = None) -> pl.LazyFrame:
        return rows.filter(condition).select(
            time_us="time",
            duration_us=pl.lit(None, pl.Int64) if duration is None else duration,
            name=pl.format("machine-{}", "machine"),
            change=pl.lit(change),
            **_sizes(trace),
        )

    return pl.concat(
        [
            changes("join", pl.col("first")),
            changes("resize", pl.col("resized")),
            changes("fail", _TYPE == REMOVE, pl.col("back") - _TIME),
        ]
    )
