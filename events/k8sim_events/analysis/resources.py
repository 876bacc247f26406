"""What nodes offer, and how much of it is requested, used and stranded."""

import polars as pl

from k8sim_events.analysis import lives, machines
from k8sim_events.analysis.source import Source, decode, duration, ratio, shapes, shared
from k8sim_events.analysis.spells import (
    add_up,
    changes_only,
    overlap,
    stack,
    timed,
    until_next,
)
from k8sim_events.errors import InputError
from k8sim_events.facts.containers import UsageChanged
from k8sim_events.facts.pods import PodStarted

_AMOUNTS = pl.Map(pl.String, pl.Int64)
_BASIC = ("cpu", "memory")
_FIGURES = ["allocatable", "requested", "used", "stranded"]


def resources(source: Source, by: str, resource: str) -> pl.DataFrame:
    """The step function of one resource."""
    known = [*_names(source), "pods"]
    if resource not in known and not machines.allocatable(source, resource)["allocatable"].sum():
        raise InputError(f"no node or pod has the resource {resource!r}; try {', '.join(known)}")
    key = machines.heading(by)
    sums = add_up(machines.grouped(source, _by_machine(source, resource), by), [key], _FIGURES)
    return changes_only(timed(source, sums), [key], _FIGURES).select(
        key,
        duration("time_us").alias("time"),
        duration("length_us").alias("length"),
        pl.col(_FIGURES).name.suffix(f"_{_unit(resource)}"),
    )


def utilisation(source: Source, by: str) -> pl.DataFrame:
    """Shares of what was allocatable over the run, for each resource that a pod requests."""
    return shares(integrals(source, by), machines.heading(by))


def integrals(source: Source, by: str) -> pl.DataFrame:
    """`_FIGURES` times microseconds, for each `resource` and group of nodes."""
    return stack(*(_integrals(source, by, name) for name in _names(source)))


def shares(sums: pl.DataFrame, key: str) -> pl.DataFrame:
    return (
        sums.group_by(key, "resource", maintain_order=True)
        .agg(pl.col(_FIGURES).sum())
        .with_columns(
            ratio(pl.col(name), pl.col("allocatable")).alias(name) for name in _FIGURES[1:]
        )
        .drop("allocatable")
    )


def _names(source: Source) -> list[str]:
    requested = _requested(source)["requests"].map.keys().explode().drop_nulls().unique()
    return list(dict.fromkeys([*_BASIC, *requested.sort()]))


def _integrals(source: Source, by: str, resource: str) -> pl.DataFrame:
    key, steps = machines.heading(by), timed(source, _by_machine(source, resource))
    totals = steps.group_by("machine").agg(
        (pl.col(_FIGURES).cast(pl.Float64) * pl.col("length_us")).sum()
    )
    groups = machines.grouped(source, totals, by).group_by(key).agg(pl.col(_FIGURES).sum())
    return groups.sort(key).with_columns(resource=pl.lit(resource))


def _unit(resource: str) -> str:
    if resource == "cpu":
        return "millis"
    sized = resource in ("memory", "ephemeral-storage") or resource.startswith("hugepages-")
    return "bytes" if sized else "units"


@shared
def _requested(source: Source) -> pl.DataFrame:
    """The `requests` of each `shape`."""
    if source.whole:
        return _requested(source.whole)
    return shapes(source).select(pl.col("requests").str.json_decode(_AMOUNTS), shape="id")


@shared
def _stays(source: Source) -> pl.DataFrame:
    """Spells in which a `pod` of some `shape` holds room on a `machine`."""
    pods = lives.creations(source).select("pod", "shape").sort("pod")
    return machines.stays(source).sort("pod").join(pods, on="pod")


@shared
def _runs(source: Source) -> pl.DataFrame:
    """`_stays` from when the pod started, with its `usage` if that is not what it requests."""
    started = source.read(PodStarted, "born").filter(pl.col("born").is_first_distinct())
    changes = decode(source.read(UsageChanged, "born", "data"), usage=_AMOUNTS)
    usage = until_next(stack(started.select("born", seq="born"), changes), "born")
    running = _stays(source).join(started, left_on="pod", right_on="born")
    running = running.with_columns(start=pl.max_horizontal("start", "seq")).drop("seq")
    return overlap(running, usage.rename({"born": "pod"}), "pod")


def _by_machine(source: Source, resource: str) -> pl.DataFrame:
    """Spells of `_FIGURES` for each `machine`."""
    names = list(dict.fromkeys([*_BASIC, resource]))
    sums = _sums(source, names)

    def free(name: str) -> pl.Expr:
        return (pl.col(f"allocatable {name}") - pl.col(f"requested {name}")).clip(lower_bound=0)

    # Free room is stranded as far as it is out of proportion to the node's scarcest resource.
    fillable = pl.min_horizontal(ratio(free(n), pl.col(f"allocatable {n}")) for n in names)
    offered = pl.col(f"allocatable {resource}")
    return sums.select(
        "machine",
        "start",
        "end",
        allocatable=offered,
        requested=f"requested {resource}",
        used=pl.when(pl.col("dark") > 0).then(0).otherwise(f"used {resource}"),
        stranded=free(resource) - (fillable.fill_null(0) * offered).round().cast(pl.Int64),
    )


@shared
def _sums(source: Source, names: list[str]) -> pl.DataFrame:
    def asked(name: str) -> pl.Expr:
        return pl.lit(1) if name == "pods" else pl.col("requests").map.get(name)

    def used(name: str) -> pl.Expr:
        return pl.coalesce(pl.col("usage").map.get(name), f"requested {name}")

    where = ("machine", "start", "end")
    asks = _requested(source).select("shape", *(asked(n).alias(f"requested {n}") for n in names))
    parts = stack(
        *(
            machines.allocatable(source, name).rename({"allocatable": f"allocatable {name}"})
            for name in names
        ),
        _stays(source).join(asks, on="shape").drop("pod", "shape"),
        _runs(source)
        .join(asks, on="shape")
        .select(*where, *(used(name).alias(f"used {name}") for name in names)),
        machines.faults(source).filter(pl.col("fault") == "power").select(*where, dark=1),
    )
    return add_up(parts, ["machine"], [name for name in parts.columns if name not in where])
