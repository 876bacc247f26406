"""The `csv` format: a user's own tables, with a mapping of their columns to ours."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime

import polars as pl

from k8sim.traces.model import MIB, Contents, File, Remarks, distinct, last_time, object_name
from k8sim.traces.options import Trace
from k8sim.traces.tables import LARGEST, Table
from k8sim_events.durations import LONGEST, SECOND, parse_duration
from k8sim_events.errors import InputError, located
from k8sim_events.objects.quantity import millis
from k8sim_events.wording import did_you_mean

_TASK_COLUMNS = (
    *("time", "cpu", "name", "duration", "end", "memory"),
    *("gpus", "gpu_model", "priority", "job", "gang"),
)
_NODE_COLUMNS = ("cpu", "memory", "name", "gpus", "gpu_model", "zone")
_NEEDED = 2
"""The first of each list."""
_TIMES = ("time", "duration", "end")
_QUANTITIES = ("cpu", "memory", "gpus", "gang")
_NODE = "node."
_CALENDAR = LONGEST // 10
"""A first task that arrives later than this has a date, and not a time from the start."""


def read(files: Sequence[File], trace: Trace, seed: int, remarks: Remarks) -> Contents:
    known = [*_TASK_COLUMNS, *(_NODE + name for name in _NODE_COLUMNS)]
    for name in trace.columns:
        if name not in known:
            hint = did_you_mean(name, known)
            raise InputError(f"columns: {name!r} is not one of {', '.join(known)}{hint}")
    nodes = None
    if len(files) > 1:
        nodes = _rows(files[0], "node", _NODE_COLUMNS, trace, remarks).with_columns(
            gpus=pl.col("gpus") / 1000
        )
    rows = _rows(files[-1], "task", _TASK_COLUMNS, trace, remarks)
    first = rows.select(pl.min("time")).collect().item()
    if first > _CALENDAR:
        rows = rows.with_columns(pl.col("time", "end") - first)
        remarks.notices.append("0s is when the first task arrived.")
    tasks = rows.with_columns(
        time_us="time",
        duration_us=pl.coalesce("duration", pl.col("end") - pl.col("time")),
        job=object_name(pl.col("job")),
        gang=pl.col("gang") / 1000,
        gpu_millis="gpus",
        gpu_models="gpu_model",
    )
    return Contents(last_time(tasks, "time", pl.col("time") + pl.col("duration_us")), nodes, tasks)


def _rows(
    file: File, noun: str, ours: Sequence[str], trace: Trace, remarks: Remarks
) -> pl.LazyFrame:
    """Under our names, with times in microseconds and quantities in thousandths."""
    prefix = _NODE if noun == "node" else ""
    given = {name: trace.columns.get(prefix + name) for name in ours}
    theirs = {name: (text or name).partition(":")[0] for name, text in given.items()}
    units = {name: (text or "").partition(":")[2] for name, text in given.items()}
    needed = [theirs[name] for name in ours if name in ours[:_NEEDED] or given[name]]
    fix = f"name your columns as in --columns {prefix}cpu=cores, and give any node file first"
    table = Table(file, f"a table of {noun}s", needed, list(theirs.values()), fix=fix)
    table.rows = table.rows.select(**{name: pl.col(theirs[name]) for name in ours})
    with located("columns"):
        values = {name: _value(table, name, units[name]) for name in ours}
    faults = {"it is a total": pl.col("name").str.contains("(?i)^(grand )?(totals?|sum):?$")}
    faults["it has over 1,024 GPUs"] = pl.col("gpus") > 1_024_000
    if noun == "task":
        gpus = pl.col("gpus")
        faults |= {
            "it ends before it arrives": pl.col("end") < pl.col("time"),
            "it shares more than one GPU": (gpus > 1000) & (gpus % 1000 != 0),
            "it has a gang but no job": (pl.col("gang") > 1000) & pl.col("job").is_null(),
            "priority is beyond a billion": pl.col("priority").abs() > 10**9,
        }
    rows = table.usable(remarks, values, ours[:_NEEDED], faults)
    if 0 < (rows.select(pl.max("memory")).collect().item() or 0) < 1000 * MIB:
        raise InputError(
            f"{file.name}: no {noun} has even 1Mi of memory; "
            f"give its unit, as in --columns {prefix}memory={theirs['memory']}:Gi"
        )
    absent = [name for name in ours if theirs[name] not in table.present]
    if "memory" in absent:
        remarks.notices.append(f"{file.name} has no column memory, so tasks ask for none.")
    if "duration" in absent and "end" in absent:
        remarks.notices.append(f"{file.name} has no column duration or end, so no task ends.")
    numbered = pl.format(f"{noun}-{{}}", pl.int_range(1, pl.len() + 1))
    return rows.with_columns(
        name=object_name(pl.col("name")).fill_null(numbered),
        cpu_millis="cpu",
        memory_bytes=pl.col("memory") / 1000,
    ).with_columns(distinct(pl.col("name")))


def _value(table: Table, name: str, unit: str) -> pl.Expr:
    """A bare number counts in `unit`. Anything else must carry a unit of its own."""
    if name == "priority":
        return pl.col(name).cast(pl.Float64, strict=False).fill_nan(None)
    if name in _QUANTITIES:
        return _parsed(table, name, millis(f"1{unit}"), millis)
    if name == "gpu_model":  # as NVIDIA's node labels spell it
        return pl.col(name).str.replace_all(r"\s*\|\s*", "|").str.replace_all(" +", "-")
    if name not in _TIMES:
        return pl.col(name)
    per_unit = 0.001 if unit == "ns" else parse_duration(f"1{unit or 's'}")
    return _parsed(table, name, per_unit, parse_duration if name == "duration" else _moment)


def _parsed(table: Table, name: str, per_unit: float, parse: Callable[[str], int]) -> pl.Expr:
    def attempt(text: str) -> float | None:
        with suppress(InputError):
            return float(parse(text))
        return None

    def each_once(texts: pl.Series) -> pl.Series:
        parsed = {text: attempt(text) for text in texts.drop_nulls().unique()}
        return texts.replace_strict(parsed, default=None, return_dtype=pl.Float64)

    number = table.number(name)
    texts = pl.when(number.is_null()).then(name)
    spelt = texts.map_batches(each_once, pl.Float64, is_elementwise=True)
    value = pl.coalesce(number * per_unit, spelt)
    return pl.when(value.is_between(0, LARGEST)).then(value)


def _moment(text: str) -> int:
    try:
        moment = datetime.fromisoformat(text.removesuffix(" UTC"))
    except ValueError:
        return parse_duration(text)
    return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * SECOND)
