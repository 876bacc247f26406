"""What the nodes cost. A node is paid for from joining to deletion, up or down."""

from collections.abc import Mapping
from typing import TypeAlias

import polars as pl

from k8sim_events.analysis import machines
from k8sim_events.analysis.source import LABELS, Source, at, decode, is_a, struct
from k8sim_events.analysis.spells import overlap, timed, until_next
from k8sim_events.durations import HOUR
from k8sim_events.errors import InputError
from k8sim_events.facts.nodes import NodeJoined
from k8sim_events.facts.objects import Annotated

PRICE = "sim/price"
Prices: TypeAlias = float | Mapping[str, float] | None


def cost(source: Source, by: str, prices: Prices) -> pl.DataFrame:
    spells = overlap(_annotated(source), machines.machines(source), "machine")
    spells = timed(source, spells).with_columns(
        price=pl.coalesce(_given(spells, prices), pl.col("price").cast(pl.Float64, strict=False)),
        text="price",
        hours=pl.col("length_us") / HOUR,
    )
    price = pl.col("price")
    sound = (price.is_finite() & (price >= 0)).fill_null(pl.col("text").is_null())
    for node, text, value in spells.filter(~sound).select("node", "text", "price").iter_rows():
        raise InputError(
            f"node {node}: {text if value is None else value!r} is not a price; "
            f"give {PRICE} or prices= as a number for an hour, such as 0.19"
        )
    return (
        machines.grouped(source, spells.select("machine", "price", "hours"), by)
        .group_by(machines.heading(by))
        .agg(
            nodes=pl.col("machine").n_unique().cast(pl.Int64),
            node_hours=pl.sum("hours"),
            cost=pl.when(price.count() > 0).then((price * pl.col("hours")).sum()),
            unpriced_hours=pl.col("hours").filter(price.is_null()).sum(),
        )
        .sort(machines.heading(by))
    )


def _annotated(source: Source) -> pl.DataFrame:
    """Spells of each machine's annotation, as `price`."""
    events = source.read((NodeJoined, Annotated), "type", "subject", "born", "data")
    events = decode(
        events.filter(pl.col("subject").str.starts_with("Node/")),
        changes=LABELS,
        manifest=struct(metadata=struct(annotations=LABELS)),
    ).filter(is_a(NodeJoined) | pl.col("changes").map.contains_key(PRICE))
    price = pl.coalesce(
        pl.col("changes").map.get(PRICE), at("manifest", "metadata", "annotations").map.get(PRICE)
    )
    return until_next(events.select("seq", machine="born", price=price), "machine")


def _given(nodes: pl.DataFrame, prices: Prices) -> pl.Expr:
    """One price for all, or prices by node name, instance type or pool, in that order."""
    if not isinstance(prices, Mapping):
        return pl.lit(prices, pl.Float64)
    names = [pl.col("node"), machines.label("node.kubernetes.io/instance-type"), pl.col("pool")]
    known = set(pl.concat(nodes.select(name.alias("name")) for name in names)["name"].unique())
    if unknown := [key for key in prices if key not in known]:
        raise InputError(f"prices: no node has the name, instance type or pool {unknown[0]!r}")
    table = {key: float(value) for key, value in prices.items()}
    return pl.coalesce(
        name.replace_strict(table, default=None, return_dtype=pl.Float64) for name in names
    )
