"""Services as workloads: the replicas that they want, and where their requests go."""

import numpy as np
import polars as pl

from k8sim_events.analysis import lives, machines, selections, workloads
from k8sim_events.analysis.source import (
    LABELS,
    Source,
    at,
    decode,
    ratio,
    ref_parts,
    shared,
    struct,
)
from k8sim_events.analysis.spells import OPEN, add_up, merged, overlap, stack, timed
from k8sim_events.facts.workloads import TemplateChanged, WorkloadCreated

_ZONAL = ("PreferSameZone", "PreferClose", "PreferSameNode")
_ONE = 2**40
"""Shares are summed as integers, in units of 1/_ONE, so that no error builds up over a run."""


@shared
def selectors(source: Source) -> pl.DataFrame:
    return selections.selectors(source).filter(selections.SERVICE).rename({"subject": "workload"})


@shared
def backends(source: Source) -> pl.DataFrame:
    """Spells in which a Service, as `workload`, selects a `pod` by a `selector`."""
    return selections.selected(source).filter(selections.SERVICE).rename({"subject": "workload"})


def demand(source: Source) -> pl.DataFrame:
    """Spells that add up to the replicas that each Service wants.

    It wants what each workload wants whose template it has selected (`desired`), and any other
    pod that it selects (`loose`). Once it has had one of those it always wants one (`expects`).
    """
    links = _templates(source)
    wanted = workloads.demand(source).rename({"workload": "behind"})
    chosen = overlap(links, selectors(source), ["namespace", "selector"])
    loose = overlap(_until_linked(source, links), lives.active(source), "pod")
    had = timed(source, loose).group_by("workload", "selector").agg(pl.min("start"))
    ever = (
        source.so_far("loose", had)
        .group_by("workload", "selector")
        .agg(pl.min("start"), end=pl.lit(OPEN))
    )
    expecting = overlap(ever, selectors(source), ["workload", "selector"])
    return stack(
        overlap(chosen, wanted, "behind").select("workload", "start", "end", "desired"),
        loose.select("workload", "start", "end", loose=1),
        expecting.select("workload", "start", "end", expects=1),
        selectors(source).select("workload", "start", "end"),
    )


def _until_linked(source: Source, links: pl.DataFrame) -> pl.DataFrame:
    """`backends`, until the pod is of a workload whose template the selector has matched."""
    owners = workloads.members(source).select("pod", behind="workload", owned="start")
    pods = backends(source).sort("pod")
    linked = (
        pods.with_row_index()
        .select("index", "pod", "selector")
        .join(owners.sort("pod"), on="pod")
        .join(links, on=["behind", "selector"])
        .select("index", since=pl.max_horizontal("owned", "start"))
    )
    ends = pods["end"].to_numpy(writable=True)
    np.minimum.at(ends, linked["index"].to_numpy(), linked["since"].to_numpy())
    return pods.with_columns(end=ends).filter(pl.col("start") < pl.col("end"))


def _templates(source: Source) -> pl.DataFrame:
    """From when each `selector` has matched a pod template of the workload `behind` it."""
    template = struct(metadata=struct(labels=LABELS))
    parts = workloads.controllers(source).select("born", behind="workload").unique()
    events = decode(
        source.read((WorkloadCreated, TemplateChanged), "subject", "born", "data"),
        template=template,
        manifest=struct(spec=struct(template=template)),
    ).select(
        "seq",
        "born",
        ref_parts("subject")[1],
        labels=pl.coalesce(
            at("template", "metadata", "labels"),
            at("manifest", "spec", "template", "metadata", "labels"),
        ),
    )
    return (
        selections.matching(source, events.join(parts, on="born"))
        .group_by("namespace", "selector", "behind")
        .agg(start=pl.min("seq"), end=pl.lit(OPEN))
    )


@shared
def preferences(source: Source) -> pl.DataFrame:
    """Spells in which a Service, as `workload`, keeps requests in their zone if it can."""
    spells = selections.setting(source, "trafficDistribution", "traffic_distribution")
    return spells.filter(pl.col("value").is_in(_ZONAL)).select(
        "start", "end", workload="subject", prefers=1
    )


def routing(source: Source, services: pl.DataFrame) -> pl.DataFrame:
    """Spells of the `success` and `cross_zone` shares of the requests to these Services.

    Requests come evenly from the zones that have a node up. Mirrors kube-proxy's
    CategorizeEndpoints: a zone that has a ready endpoint uses only its own, if all have a zone.
    """
    zones = machines.machines(source).select("machine", "zone")
    pods = backends(source).join(services, on="workload", how="semi")
    pods = (
        overlap(pods, lives.readiness(source), "pod")
        .join(machines.placements(source).select("pod", "machine"), on="pod")
        .join(zones, on="machine", how="left")
        .select("workload", "zone", "start", "end", "serving", "ready")
    )
    senders = _live_zones(source)
    sent = pods.select("workload", "zone").unique().join(senders, on="zone")
    ready, sends = pl.col("ready"), pl.col("sends")
    by_zone = add_up(stack(pods, sent), ["workload", "zone"], ["serving", "ready", "sends"])
    by_zone = by_zone.filter(ready > 0).select(
        "workload",
        "start",
        "end",
        "serving",
        "ready",
        homes=sends,
        at_home=sends * pl.col("serving") * _ONE // ready,
        near=sends * ready,
        unzoned=pl.col("zone").is_null(),
    )
    parts = stack(
        by_zone,
        services.select("workload").join(senders.drop("zone"), how="cross"),
        preferences(source).join(services, on="workload", how="semi"),
    )
    values = ["serving", "ready", "homes", "at_home", "near", "unzoned", "sends", "prefers"]
    anywhere = ratio(pl.col("serving"), ready).fill_null(0)
    abroad = sends - pl.col("homes")
    zonal = (pl.col("prefers") > 0) & (pl.col("unzoned") == 0) & (sends > 0)
    return add_up(parts, ["workload"], values).select(
        "workload",
        "start",
        "end",
        success=pl.when(zonal)
        .then((pl.col("at_home") / _ONE + abroad * anywhere) / sends)
        .otherwise(anywhere),
        cross_zone=pl.when(zonal & (ready > 0))
        .then(abroad / sends)
        .otherwise(1 - ratio(pl.col("near"), sends * ready)),
    )


@shared
def _live_zones(source: Source) -> pl.DataFrame:
    """Spells in which a `zone` `sends` requests."""
    nodes = machines.machines(source).drop_nulls("zone").select("machine", "zone", "start", "end")
    down = machines.downtimes(source).join(nodes.select("machine", "zone"), on="machine")
    up = add_up(stack(nodes.with_columns(up=1), down.with_columns(up=-1)), ["zone"], ["up"])
    return merged(up.filter(pl.col("up") > 0), "zone").with_columns(sends=1)
