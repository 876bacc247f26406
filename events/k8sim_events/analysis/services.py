"""Services as workloads: the pods that they select, and the replicas that they want."""

import numpy as np
import polars as pl

from k8sim_events.analysis import lives, selections, workloads
from k8sim_events.analysis.source import (
    LABELS,
    Source,
    at,
    decode,
    ref_parts,
    shared,
    struct,
)
from k8sim_events.analysis.spells import OPEN, overlap, stack, timed
from k8sim_events.facts.workloads import TemplateChanged, WorkloadCreated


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
