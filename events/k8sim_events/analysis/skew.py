"""How unevenly each workload's pods are spread over zones, nodes or any other domain."""

import polars as pl

from k8sim_events.analysis import lives, machines, workloads
from k8sim_events.analysis.source import Source, duration, ref_parts
from k8sim_events.analysis.spells import OPEN, add_up, changes_only, merged, overlap, stack, timed


def skew(source: Source, by: str) -> pl.DataFrame:
    """Pods stack up in each domain. The fullest domain holds as many pods as there are layers
    that any domain reaches, and the emptiest as many as all domains reach: so empty domains
    need no rows, and the cost is not workloads times domains.
    """
    nodes = machines.grouped(source, machines.lifetimes(source), by)
    nodes = nodes.rename({machines.heading(by): "domain"}).drop_nulls("domain")
    placed = overlap(
        overlap(machines.stays(source), lives.active(source), "pod"),
        workloads.replica_pods(source),
        "pod",
    )
    placed = placed.join(nodes.select("machine", "domain"), on="machine")
    layers = _layers(add_up(placed.with_columns(pods=1), ["workload", "domain"], ["pods"]))
    present = add_up(nodes.with_columns(nodes=1), ["domain"], ["nodes"]).filter(pl.col("nodes") > 0)
    everywhere = add_up(merged(present, "domain").with_columns(domains=1), [], ["domains"])
    parts = stack(
        layers.select("workload", "start", "end", most=1),
        overlap(layers, everywhere, "domains").select("workload", "start", "end", fewest=1),
    )
    figures = ["most", "fewest"]
    steps = timed(source, add_up(parts, ["workload"], figures))
    return changes_only(steps, ["workload"], figures).select(
        *ref_parts("workload"),
        duration("time_us").alias("time"),
        duration("length_us").alias("length"),
        *figures,
        skew=pl.col("most") - pl.col("fewest"),
    )


def _layers(counts: pl.DataFrame) -> pl.DataFrame:
    """Spells of how many `domains` hold at least `layer` pods of a `workload`."""
    now = pl.col("pods")
    before = pl.when(pl.col("end").shift() < OPEN).then(now.shift()).otherwise(0)
    moves = counts.select(
        "workload",
        "start",
        end=pl.lit(OPEN),
        layer=pl.int_ranges(pl.min_horizontal(now, before), pl.max_horizontal(now, before)),
        domains=(now - before).sign(),
    )
    sums = add_up(moves.explode("layer"), ["workload", "layer"], ["domains"])
    return sums.filter(pl.col("domains") > 0)
