"""Replicas over time: desired, believed ready and truly serving."""

from collections.abc import Mapping
from typing import TypeAlias

import polars as pl

from k8sim_events.analysis import lives, services, workloads
from k8sim_events.analysis.source import Source, duration, ref_parts, shared
from k8sim_events.analysis.spells import add_up, changes_only, overlap, stack, timed
from k8sim_events.arguments import whole_number
from k8sim_events.errors import InputError
from k8sim_events.objects.kinds import find_kind
from k8sim_events.objects.meta import split_ref

Minimum: TypeAlias = int | Mapping[str, int]
COUNTS = ["desired", "ready", "serving"]


@shared
def pods_of(source: Source) -> pl.DataFrame:
    """Spells in which a `pod` belongs to a `workload`, Services included."""
    owned = workloads.replica_pods(source)
    if services.selectors(source).is_empty():
        return owned
    return stack(owned, services.backends(source).drop("selector"))


@shared
def counts(source: Source) -> pl.DataFrame:
    """Spells of `COUNTS` for each `workload`, in order, event by event."""
    parts = stack(
        workloads.demand(source), overlap(pods_of(source), lives.readiness(source), "pod")
    )
    if services.selectors(source).is_empty():
        return add_up(parts, ["workload"], COUNTS)
    sums = add_up(
        stack(parts, services.demand(source)), ["workload"], [*COUNTS, "loose", "expects"]
    )
    desired = pl.max_horizontal(pl.col("desired") + pl.col("loose"), "expects")
    return sums.with_columns(desired=desired).drop("loose", "expects")


@shared
def judged(source: Source, minimum: Minimum) -> pl.DataFrame:
    """`counts` with each workload's `minimum`, and whether it is `down`."""
    sums = counts(source)
    if isinstance(minimum, Mapping):
        refs = source.so_far("workloads", sums.select("workload").unique())["workload"].unique()
        stated = _by_ref(minimum, refs.to_list(), complete=source.last)
        needed = pl.col("workload").replace_strict(stated, default=1, return_dtype=pl.Int64)
    else:
        needed = pl.lit(_checked(minimum), pl.Int64)
    down = (pl.col("desired") > 0) & (pl.col("serving") < needed)
    return sums.with_columns(minimum=needed, down=down)


def replicas(source: Source) -> pl.DataFrame:
    steps = changes_only(timed(source, counts(source)), ["workload"], COUNTS)
    return steps.select(
        *ref_parts(steps["workload"]),
        duration("time_us").alias("time"),
        duration("length_us").alias("length"),
        *COUNTS,
    )


def _by_ref(minimum: Mapping[str, int], refs: list[str], complete: bool) -> dict[str, int]:
    """Keys are `web`, `deploy/web`, `shop/web` or `Deployment/shop/web`. Later keys win."""
    found: dict[str, int] = {}
    for key, count in minimum.items():
        named = [ref for ref in refs if names(key, ref)]
        if complete and not named:
            raise InputError(
                f"minimum: no workload is called {key!r}; write a name that availability() lists, "
                "as web, deployment/web or Deployment/shop/web"
            )
        found |= dict.fromkeys(named, _checked(count))
    return found


def names(key: str, ref: str) -> bool:
    """Whether a user means this workload by `key`."""
    kind, namespace, name = split_ref(ref)
    first, _, rest = key.partition("/")
    spelt = find_kind(first)
    if (spelt.__name__ if spelt else first).lower() == kind.lower() and rest:
        key = rest
    return key in (name, f"{namespace}/{name}")


def _checked(count: int) -> int:
    return whole_number("minimum", count, 1, 2**31 - 1)
